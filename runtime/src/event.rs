//! Waiting for one command.

use crate::driver::RawEvent;
use crate::error::{Result, invalid};
use crate::fault::EventFaults;
use crate::memory::Command;
use crate::queue::Queue;
use crate::sync::lock;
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
    /// What copies a launch's slices back after it. It does not count as device time.
    end: Option<RawEvent>,
    faults: EventFaults,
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
    /// [`Error::Fault`](crate::Error::Fault) if it, or a launch before it, went out of bounds. Its own
    /// fault comes first, and it leaves alone an unrelated one that another live event will report.
    pub fn wait(&self) -> Result<()> {
        self.parts().try_for_each(RawEvent::wait)?;
        self.faults.report(self.queue.device(), self.queue.faults())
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
        // Some drivers give zero instead of an error.
        if !self.queue.is_profiling() {
            invalid!("this event has no device time; make its queue with `Queue::with_profiling`");
        }
        let mut nanoseconds = 0;
        for part in self.first.iter().chain([&self.last]) {
            let (start, end) = (part.timestamp(CL_PROFILING_COMMAND_START)?, part.timestamp(CL_PROFILING_COMMAND_END)?);
            nanoseconds += end.saturating_sub(start);
        }
        Ok(Duration::from_nanos(nanoseconds))
    }

    /// The event of a command that has just been run, in at most two parts. A command with nothing
    /// to do has none.
    pub(crate) fn new(command: &Command<'_>, [first, last]: [Option<RawEvent>; 2]) -> Result<Self> {
        let queue = command.queue();
        let (first, last) = match (first, last) {
            (first, Some(last)) => (first, last),
            (Some(only), None) => (None, only),
            (None, None) => (None, queue.raw().marker()?),
        };
        let faults = EventFaults::new(queue.faults(), command.dependencies())?;
        queue.flush()?;
        Ok(Self { queue: queue.clone(), first, last, end: None, faults, waiter: None })
    }

    pub(crate) fn ending_with(self, end: Option<RawEvent>) -> Self {
        Self { end, ..self }
    }

    pub(crate) fn raw(&self) -> &RawEvent {
        self.end.as_ref().unwrap_or(&self.last)
    }

    fn parts(&self) -> impl Iterator<Item = &RawEvent> {
        self.faults.ends.iter().chain([self.raw()])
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
