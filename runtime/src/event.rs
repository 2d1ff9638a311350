//! Waiting for one command.

use crate::driver::{RawEvent, lock, query};
use crate::error::invalid;
use crate::fault::Snapshot;
use crate::ledger::{Access, Ledger};
use crate::{Error, Queue, Result};
use cl3::event::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// A launch or copy that may still be running.
///
/// [`wait`](Self::wait) for it, or `.await` it on any executor. Dropping it does not stop or wait
/// for the command, and events are never needed to order commands.
pub struct Event {
    queue: Queue,
    /// The first part of a command that was enqueued in two.
    first: Option<RawEvent>,
    last: RawEvent,
    snapshots: Vec<Snapshot>,
    waiter: Option<Arc<Mutex<Waiter>>>,
}

/// What a future shares with the thread that waits for it.
enum Waiter {
    Waiting(Waker),
    Done,
}

impl Event {
    /// Waits for the command, and for nothing later.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`] if it, or a launch before it, went out of bounds.
    pub fn wait(&self) -> Result<()> {
        self.last.wait()?;
        self.snapshots.iter().try_for_each(|snapshot| snapshot.report(self.queue.device()))
    }

    /// Whether the command has ended, so that [`wait`](Self::wait) would not block.
    pub fn is_done(&self) -> bool {
        self.parts().all(RawEvent::has_ended)
    }

    /// Waits for the command, and returns how long the device spent on it.
    ///
    /// # Errors
    ///
    /// As for [`wait`](Self::wait), and if the queue is not from [`Queue::with_profiling`].
    pub fn device_time(&self) -> Result<Duration> {
        self.wait()?;
        let time = |event: &RawEvent, name| {
            // SAFETY: the event is live.
            match unsafe { query!(clGetEventProfilingInfo(event.get(), name)) } {
                Err(Error::Driver { code: cl3::error_codes::CL_PROFILING_INFO_NOT_AVAILABLE, .. }) => {
                    invalid!("this event has no device time; make its queue with `Queue::with_profiling`")
                }
                info => Ok(info?.value::<u64>()),
            }
        };
        let mut nanoseconds = 0;
        for part in self.first.iter().chain([&self.last]) {
            let (start, end) = (time(part, CL_PROFILING_COMMAND_START)?, time(part, CL_PROFILING_COMMAND_END)?);
            nanoseconds += end.saturating_sub(start);
        }
        Ok(Duration::from_nanos(nanoseconds))
    }

    /// The event of a command that has just been through the ledger, in at most two parts. A
    /// command with nothing to do has none.
    pub(crate) fn new<'a>(
        ledger: &Ledger,
        queue: &Queue,
        accesses: impl IntoIterator<Item = Access<'a>>,
        [first, last]: [Option<RawEvent>; 2],
    ) -> Result<Self> {
        let (first, last) = match (first, last) {
            (first, Some(last)) => (first, last),
            (Some(only), None) => (None, only),
            (None, None) => (None, queue.raw().marker()?),
        };
        let suspects = ledger.suspects(queue, accesses).into_iter();
        let snapshots = suspects.map(|suspect| suspect.snapshot(queue.device())).collect::<Result<_>>()?;
        queue.flush()?;
        Ok(Self { queue: queue.clone(), first, last, snapshots, waiter: None })
    }

    pub(crate) fn raw(&self) -> &RawEvent {
        &self.last
    }

    fn parts(&self) -> impl Iterator<Item = &RawEvent> {
        self.snapshots.iter().map(|snapshot| &snapshot.taken).chain([&self.last])
    }

    /// A thread does the waiting, because drivers lose callbacks when a command fails.
    fn poll_ended(&mut self, waker: &Waker) -> Poll<()> {
        if let Some(waiter) = &self.waiter {
            return match &mut *lock(waiter) {
                Waiter::Done => Poll::Ready(()),
                Waiter::Waiting(old) => {
                    old.clone_from(waker);
                    Poll::Pending
                }
            };
        }
        if self.is_done() {
            return Poll::Ready(());
        }
        let waiter = Arc::new(Mutex::new(Waiter::Waiting(waker.clone())));
        self.waiter = Some(waiter.clone());
        let parts: Vec<_> = self.parts().cloned().collect();
        let thread = std::thread::Builder::new().name("cl-kernels event".into()).spawn(move || {
            for part in parts {
                // The future asks again, and reports any failure.
                let _ = part.wait();
            }
            let before = std::mem::replace(&mut *lock(&waiter), Waiter::Done);
            if let Waiter::Waiting(waker) = before {
                waker.wake();
            }
        });
        // With no thread to be had, the caller blocks instead.
        if thread.is_ok() { Poll::Pending } else { Poll::Ready(()) }
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.poll_ended(context.waker()).map(|()| self.wait())
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("is_done", &self.is_done()).finish_non_exhaustive()
    }
}
