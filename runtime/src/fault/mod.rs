//! Getting a fault from the device to every thread that must hear of it.
//!
//! The checked launches on a queue share a [`Watch`], whose record the first fault fills in. Memory
//! that such a launch writes becomes a [`Suspect`] of it, as does whatever is computed or copied
//! from that memory. A wait or read looks into its suspects. A clean record clears them; a filled
//! one closes the watch, and is reported once to each thread that meets it.

mod record;

pub(crate) use record::Origin;

use crate::driver::{RawMemory, RawQueue, lock};
use crate::{Device, Error, Queue, Result};
use bytemuck::Zeroable;
use cl_kernels_description::FaultRecord as Record;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};

/// A run of checked launches on one queue, counted from 1.
pub(crate) struct Watch {
    /// Its own reference, since suspects can outlive the `Queue`.
    queue: RawQueue,
    pub record: RawMemory,
    pub id: u64,
    launched: AtomicU64,
    /// The launches up to this one did not fault.
    cleared: AtomicU64,
    fault: OnceLock<Error>,
    threads: Mutex<Threads>,
    origins: Mutex<Vec<Arc<Origin>>>,
}

#[derive(Default)]
struct Threads {
    /// Those with launches that are not cleared, and the latest of each.
    launchers: Vec<(ThreadId, u64)>,
    told: Vec<ThreadId>,
}

fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|id| *id)
}

impl Watch {
    /// Notes a kernel that may fill in the record.
    pub fn expect(&self, origin: &Arc<Origin>) {
        let mut origins = lock(&self.origins);
        if !origins.iter().any(|known| Arc::ptr_eq(known, origin)) {
            origins.push(origin.clone());
        }
    }

    /// Counts a launch that has been enqueued.
    pub fn count_launch(self: Arc<Self>) -> Suspect {
        let launch = self.launched.fetch_add(1, Ordering::AcqRel) + 1;
        let thread = this_thread();
        let mut threads = lock(&self.threads);
        match threads.launchers.iter_mut().find(|(launcher, _)| *launcher == thread) {
            Some((_, latest)) => *latest = launch,
            None => threads.launchers.push((thread, launch)),
        }
        drop(threads);
        Suspect { watch: self, launch }
    }

    fn launched(&self) -> u64 {
        self.launched.load(Ordering::Acquire)
    }

    /// Whether some thread that `matters` has launched here and has not been told.
    fn owes(&self, matters: impl Fn(ThreadId) -> bool) -> bool {
        let threads = lock(&self.threads);
        threads.launchers.iter().any(|(thread, _)| matters(*thread) && !threads.told.contains(thread))
    }

    /// Reads a record that was taken after launch number `through`.
    fn inspect(&self, queue: &RawQueue, from: &RawMemory, through: u64) -> Result<()> {
        let mut record = Record::zeroed();
        let to = (&raw mut record).cast();
        // SAFETY: the read blocks, and any bytes make a record.
        unsafe { queue.read(from, 0, to, size_of::<Record>(), std::ptr::null_mut()) }?;
        if record.is_filled == 0 {
            self.cleared.fetch_max(through, Ordering::AcqRel);
            lock(&self.threads).launchers.retain(|&(_, latest)| latest > through);
        } else {
            self.fault.get_or_init(|| Error::Fault { message: record::describe(&record, &lock(&self.origins)) });
        }
        Ok(())
    }
}

/// A launch that may have faulted, or have followed one that did.
#[derive(Clone)]
pub(crate) struct Suspect {
    watch: Arc<Watch>,
    launch: u64,
}

impl Suspect {
    #[inline]
    pub fn is_cleared(&self) -> bool {
        self.launch <= self.watch.cleared.load(Ordering::Acquire)
    }

    /// Whether what this thread writes next still depends on it. Once the fault is known to this
    /// thread, or to all that could have caused it, going on is deliberate.
    #[inline]
    pub fn is_unsettled(&self) -> bool {
        let watch = &self.watch;
        let is_known = || {
            watch.fault.get().is_some() && (!watch.owes(|_| true) || lock(&watch.threads).told.contains(&this_thread()))
        };
        !self.is_cleared() && !is_known()
    }

    /// Adds it to a list that holds the latest launch of each watch.
    #[inline]
    pub fn add_to(&self, list: &mut Vec<Self>) {
        match list.iter_mut().find(|other| Arc::ptr_eq(&other.watch, &self.watch)) {
            Some(other) => other.launch = other.launch.max(self.launch),
            None => list.push(self.clone()),
        }
    }

    /// Copies the record at this point in the queue, for a wait that must not cover later work.
    pub fn snapshot(self, device: &Device) -> Result<Snapshot> {
        let Watch { queue, record, .. } = &*self.watch;
        let len = size_of::<Record>();
        let copy = RawMemory::allocate(device.context()?, cl3::memory::CL_MEM_READ_WRITE, len)?;
        queue.copy((record, 0), (&copy, 0), len, None)?;
        let taken = queue.marker()?;
        Ok(Snapshot { suspect: self, copy, taken })
    }

    /// The fault, unless this thread has been told of it. The record has been inspected.
    fn verdict(&self) -> Result<()> {
        let Some(fault) = self.watch.fault.get().filter(|_| !self.is_cleared()) else {
            return Ok(());
        };
        let told = &mut lock(&self.watch.threads).told;
        if told.contains(&this_thread()) {
            return Ok(());
        }
        told.push(this_thread());
        Err(fault.clone())
    }
}

/// Waits for the suspects, and returns the first fault that is news to this thread.
pub(crate) fn report(suspects: &[Suspect]) -> Result<()> {
    for suspect in suspects {
        let watch = &suspect.watch;
        if !suspect.is_cleared() && watch.fault.get().is_none() {
            watch.inspect(&watch.queue, &watch.record, watch.launched())?;
        }
        suspect.verdict()?;
    }
    Ok(())
}

/// A suspect, with its record as it stood when an event was made.
pub(crate) struct Snapshot {
    suspect: Suspect,
    copy: RawMemory,
    pub taken: crate::driver::RawEvent,
}

impl Snapshot {
    /// Like [`report`].
    pub fn report(&self, device: &Device) -> Result<()> {
        if !self.suspect.is_cleared() {
            self.taken.wait()?;
            self.suspect.watch.inspect(device.side_queue()?, &self.copy, self.suspect.launch)?;
        }
        self.suspect.verdict()
    }
}

/// A queue's watches: the closed ones that still owe a thread a report, then the current one.
#[derive(Default)]
pub(crate) struct Watches(Vec<Arc<Watch>>);

impl Watches {
    /// Threads that never come back must not make the list grow. Their buffers still tell them.
    const MOST_KEPT: usize = 64;

    pub fn current(&mut self, queue: &Queue) -> Result<Arc<Watch>> {
        if let Some(open) = self.0.last().filter(|watch| watch.fault.get().is_none()) {
            return Ok(open.clone());
        }
        self.0.retain(|watch| watch.owes(|_| true));
        if self.0.len() == Self::MOST_KEPT {
            self.0.remove(0);
        }
        let empty = Record::zeroed();
        let watch = Arc::new(Watch {
            queue: queue.raw().clone(),
            record: RawMemory::with_bytes(queue.device().context()?, bytemuck::bytes_of(&empty))?,
            id: crate::queue::unique_id(),
            launched: AtomicU64::new(0),
            cleared: AtomicU64::new(0),
            fault: OnceLock::new(),
            threads: Mutex::default(),
            origins: Mutex::default(),
        });
        self.0.push(watch.clone());
        Ok(watch)
    }

    /// The launches that nobody has looked into, and this thread's own that faulted.
    pub fn suspects(&self) -> impl Iterator<Item = Suspect> {
        self.0
            .iter()
            .filter(|watch| watch.fault.get().is_none() || watch.owes(|thread| thread == this_thread()))
            .map(|watch| Suspect { watch: watch.clone(), launch: watch.launched() })
    }
}
