//! What a queue must wait for before it uses memory that other queues have used.

use crate::driver::RawEvent;
use crate::error::Result;
use crate::queue::Queue;
use crate::sync::lock;
use std::sync::Mutex;

pub(super) struct History {
    write: Mark,
    /// Each queue's latest read since that write. Readers share the memory's lock, so it has its own.
    reads: Mutex<Vec<Mark>>,
}

/// A point in a queue.
struct Mark {
    queue: u64,
    event: RawEvent,
}

impl History {
    /// Takes all the work so far on `queue` for a write.
    pub fn after(queue: &Queue) -> Result<Self> {
        Ok(Self { write: Mark { queue: queue.id(), event: queue.raw().marker()? }, reads: Mutex::default() })
    }

    /// Holds back `queue` until the commands that conflict with its next one have ended.
    pub fn order(&self, queue: &Queue, writes: bool) -> Result<()> {
        let reads = lock(&self.reads);
        // A queue that has read since the write is already behind it.
        let is_behind_write = reads.iter().any(|read| read.queue == queue.id());
        let conflicts = reads.iter().filter(|_| writes).chain((!is_behind_write).then_some(&self.write));
        conflicts.filter(|mark| mark.queue != queue.id()).try_for_each(|mark| queue.raw().wait_for(&mark.event))
    }

    /// Waits for every command so far.
    pub fn wait(&self) -> Result<()> {
        lock(&self.reads).iter().chain([&self.write]).try_for_each(|mark| mark.event.wait())
    }

    pub fn note_write(&mut self, queue: &Queue, event: RawEvent) {
        self.write = Mark { queue: queue.id(), event };
        lock(&self.reads).clear();
    }

    pub fn note_read(&self, queue: &Queue, event: RawEvent) {
        let mut reads = lock(&self.reads);
        if let Some(read) = reads.iter_mut().find(|read| read.queue == queue.id()) {
            let earlier = std::mem::replace(&mut read.event, event);
            // Releasing an event calls the driver, which the other readers need not wait for.
            drop(reads);
            drop(earlier);
            return;
        }
        if reads.len() >= 16 && reads.len().is_power_of_two() {
            reads.retain(|read| !read.event.has_ended());
        }
        reads.push(Mark { queue: queue.id(), event });
    }
}
