//! Who has used each piece of a device's memory: what orders queues, guards mappings and carries
//! faults to the reads that they spoil.

use crate::driver::RawEvent;
use crate::error::invalid;
use crate::fault::{Suspect, Watch, Watches};
use crate::memory::Memory;
use crate::{Queue, Result};
use slab::Slab;
use std::sync::Arc;

/// A command's use of one buffer or image.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub memory: &'a Memory,
    pub writes: bool,
}

#[derive(Default)]
pub(crate) struct Ledger {
    memories: Slab<Usage>,
    queues: Slab<Watches>,
    /// Kept between commands, so that they do not allocate.
    scratch: Vec<Suspect>,
}

#[derive(Default)]
struct Usage {
    host_readers: usize,
    host_writes: bool,
    /// The addresses of its mappings.
    mappings: Vec<usize>,
    /// `None` while only its home queue has used it, which needs no events.
    history: Option<History>,
    /// The checked launches that its contents depend on.
    suspects: Vec<Suspect>,
}

struct History {
    write: Mark,
    /// Each queue's latest read since that write.
    reads: Vec<Mark>,
}

/// A point in a queue.
struct Mark {
    queue: u64,
    event: RawEvent,
}

impl Ledger {
    pub fn add_queue(&mut self) -> usize {
        self.queues.insert(Watches::default())
    }

    pub fn remove_queue(&mut self, slot: usize) {
        self.queues.remove(slot);
    }

    pub fn add_memory(&mut self) -> usize {
        self.memories.insert(Usage::default())
    }

    /// Returns the mappings whose guards were forgotten.
    pub fn remove_memory(&mut self, slot: usize) -> Vec<usize> {
        self.memories.remove(slot).mappings
    }

    pub fn mappings(&mut self, memory: &Memory) -> &mut Vec<usize> {
        &mut self.memories[memory.slot].mappings
    }

    /// The watch for the next checked launch on `queue`.
    pub fn watch(&mut self, queue: &Queue) -> Result<Arc<Watch>> {
        self.queues[queue.slot()].current(queue)
    }

    /// Runs `command`, which enqueues work on `queue`, in order with the other queues. `watch` is
    /// given for a checked launch.
    #[inline]
    pub fn enqueue<'a, T>(
        &mut self,
        queue: &Queue,
        accesses: impl IntoIterator<Item = Access<'a>, IntoIter: Clone>,
        watch: Option<Arc<Watch>>,
        command: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let accesses = accesses.into_iter();
        let (mut shared, mut suspected) = (false, watch.is_some());
        for access in accesses.clone() {
            let usage = self.admit(queue, access)?;
            shared |= usage.history.is_some();
            suspected |= !usage.suspects.is_empty();
        }
        // Even a command that fails may have enqueued its first part.
        let result = command();
        if suspected {
            self.spread_suspicion(accesses.clone(), watch.map(Watch::count_launch));
        }
        if shared {
            self.mark(queue, accesses)?;
        }
        result
    }

    /// Starts a turn of the host's. It will have ended before any conflicting command is admitted.
    pub fn lend(&mut self, queue: &Queue, access: Access<'_>) -> Result<()> {
        let usage = self.admit(queue, access)?;
        if access.writes {
            usage.host_writes = true;
            usage.suspects.retain(Suspect::is_unsettled);
        } else {
            usage.host_readers += 1;
        }
        Ok(())
    }

    pub fn take_back(&mut self, access: Access<'_>) {
        let usage = &mut self.memories[access.memory.slot];
        if access.writes {
            usage.host_writes = false;
        } else {
            usage.host_readers -= 1;
        }
    }

    /// What a wait on `queue` that covers `accesses` must look into. They have been admitted.
    pub fn suspects<'a>(&self, queue: &Queue, accesses: impl IntoIterator<Item = Access<'a>>) -> Vec<Suspect> {
        let mut suspects = Vec::new();
        let of_memory = accesses.into_iter().flat_map(|access| &self.memories[access.memory.slot].suspects);
        for suspect in of_memory.cloned().chain(self.queues[queue.slot()].suspects()) {
            if !suspect.is_cleared() {
                suspect.add_to(&mut suspects);
            }
        }
        suspects
    }

    #[inline(always)]
    fn admit(&mut self, queue: &Queue, access: Access<'_>) -> Result<&mut Usage> {
        let Access { memory, writes } = access;
        let at_home = queue.id() == memory.home.id();
        if !at_home {
            same_device(queue, &memory.home)?;
        }
        let usage = &mut self.memories[memory.slot];
        if usage.host_writes || (writes && usage.host_readers > 0) {
            invalid!(
                "a buffer is still mapped, or is in a transfer on another thread; drop its mapping \
                 first (one that was forgotten never ends)"
            );
        }
        if !at_home || usage.history.is_some() {
            Self::wait_for_other_queues(usage, queue, access)?;
        }
        Ok(usage)
    }

    fn wait_for_other_queues(usage: &mut Usage, queue: &Queue, Access { memory, writes }: Access<'_>) -> Result<()> {
        if usage.history.is_none() {
            let write = Mark { queue: memory.home.id(), event: memory.home.raw().marker()? };
            usage.history = Some(History { write, reads: Vec::new() });
        }
        if let Some(History { write, reads }) = &usage.history {
            // A queue that has read since the write is already behind it.
            let behind_write = reads.iter().any(|read| read.queue == queue.id());
            let conflicts = reads.iter().filter(|_| writes).chain((!behind_write).then_some(write));
            for mark in conflicts.filter(|mark| mark.queue != queue.id()) {
                queue.raw().wait_for(&mark.event)?;
            }
        }
        Ok(())
    }

    /// Notes the end of a command in the history of each memory that has one.
    fn mark<'a>(&mut self, queue: &Queue, accesses: impl Iterator<Item = Access<'a>>) -> Result<()> {
        // With no event to order by, only an empty queue keeps the others safe.
        let event = queue.raw().marker().inspect_err(|_| drop(queue.raw().finish()))?;
        for Access { memory, writes } in accesses {
            let Some(history) = &mut self.memories[memory.slot].history else {
                continue;
            };
            let mark = Mark { queue: queue.id(), event: event.clone() };
            if writes {
                history.write = mark;
                history.reads.clear();
            } else if let Some(read) = history.reads.iter_mut().find(|read| read.queue == mark.queue) {
                *read = mark;
            } else {
                history.reads.retain(|read| !read.event.has_ended());
                history.reads.push(mark);
            }
        }
        Ok(())
    }

    /// Whatever a command writes depends on all that it uses, and on the command itself.
    fn spread_suspicion<'a>(&mut self, accesses: impl Iterator<Item = Access<'a>> + Clone, own: Option<Suspect>) {
        self.scratch.extend(own);
        for access in accesses.clone() {
            let suspects = &mut self.memories[access.memory.slot].suspects;
            suspects.retain(|suspect| !suspect.is_cleared());
            for suspect in suspects.iter().filter(|suspect| suspect.is_unsettled()) {
                suspect.add_to(&mut self.scratch);
            }
        }
        for access in accesses.filter(|access| access.writes) {
            self.memories[access.memory.slot].suspects.clone_from(&self.scratch);
        }
        self.scratch.clear();
    }
}

/// Refuses to use something that was made on `home` with a queue of another device.
#[inline]
pub(crate) fn same_device(queue: &Queue, home: &Queue) -> Result<()> {
    if queue.device() != home.device() {
        invalid!(
            "it belongs to another device or context ({}) than the queue ({}); make one on this \
             queue, and bring any data across with `copy_from`",
            home.device().name(),
            queue.device().name()
        );
    }
    Ok(())
}
