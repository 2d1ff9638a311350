//! Transfers that run while the host does something else.

use crate::driver::{EventOut, RawEvent};
use crate::error::Result;
use crate::event::Event;
use crate::memory::{Access, Command};
use crate::queue::Queue;
use bytemuck::Pod;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

/// Host memory that a [`Transfer`] can own: a `Vec<T>` or a [`Pinned<T>`](crate::Pinned).
pub trait HostMemory<T>: sealed::Stable<T> {}

impl<T: Pod> HostMemory<T> for Vec<T> {}

pub(crate) mod sealed {
    /// Owns elements that stay where they are when it moves.
    pub trait Stable<T> {
        fn elements(&mut self) -> *mut [T];
    }

    impl<T> Stable<T> for Vec<T> {
        fn elements(&mut self) -> *mut [T] {
            std::ptr::slice_from_raw_parts_mut(self.as_mut_ptr(), self.len())
        }
    }
}

/// An upload or download that may still be running.
///
/// It owns the host's memory meanwhile, and gives it back from [`wait`](Self::wait) or `.await`.
/// Dropping it waits, since the device may still be using that memory.
#[must_use = "dropping a transfer waits for it"]
pub struct Transfer<H> {
    event: Event,
    /// `None` once it has been given back.
    host: Option<H>,
}

impl<H> Transfer<H> {
    /// Waits for the transfer, and gives the host's memory back.
    ///
    /// # Errors
    ///
    /// As for [`Event::wait`].
    pub fn wait(mut self) -> Result<H> {
        self.event.wait()?;
        Ok(self.take())
    }

    /// The transfer's event, which knows whether it is done and how long it took.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Enqueues `command`, which is skipped if `is_empty`.
    ///
    /// # Safety
    ///
    /// `command` must store an event when it succeeds, and use no host memory but `host`'s.
    pub(crate) unsafe fn start(
        queue: &Queue,
        access: Access<'_>,
        host: H,
        is_empty: bool,
        command: impl FnOnce(EventOut) -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: the command stores an event.
        let enqueue = || (!is_empty).then(|| unsafe { RawEvent::of(command) }).transpose();
        let event = Command::new(queue).admit([access]).and_then(|ordered| {
            let event = ordered.run(enqueue)?;
            Event::new(ordered, [None, event])
        });
        // After a failure the command may be running all the same, and `host` is about to go.
        let event = event.inspect_err(|_| drop(queue.raw().finish()))?;
        Ok(Self { event, host: Some(host) })
    }

    fn take(&mut self) -> H {
        self.host.take().expect("a transfer was polled after it had finished")
    }
}

impl<H> Drop for Transfer<H> {
    fn drop(&mut self) {
        if self.host.is_some() {
            let _ = self.event.raw().wait();
        }
    }
}

impl<H> Unpin for Transfer<H> {}

impl<H> Future for Transfer<H> {
    type Output = Result<H>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<H>> {
        Pin::new(&mut self.event).poll(context).map_ok(|()| self.take())
    }
}

impl<H> fmt::Debug for Transfer<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer").field("event", &self.event).finish_non_exhaustive()
    }
}
