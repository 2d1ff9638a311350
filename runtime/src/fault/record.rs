//! The device memory that a fault is written to, and who has heard of it.

use super::describe::{Origin, describe};
use crate::device::Device;
use crate::driver::{RawEvent, RawMemory, RawQueue};
use crate::error::{Error, Result};
use crate::sync::{lock, unique_id};
use cl_kernels_description::FaultRecord;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::{self, ThreadId};

/// The record of some launches on one queue, which are counted from 1.
pub(crate) struct Record {
    pub buffer: RawMemory,
    pub id: u64,
    /// Its own reference, since a dependency can outlive the `Queue`.
    pub(super) queue: RawQueue,
    launched: AtomicU64,
    /// The launches up to this one did not fault.
    cleared: AtomicU64,
    pub(super) fault: OnceLock<Error>,
    /// How many live events and transfers will report it as their own.
    pub(super) owners: AtomicUsize,
    is_heard: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// No more launches may use it until it is cleared and handed out again.
    is_closed: bool,
    /// A point in its queue after its last launch, once it is closed.
    end: Option<RawEvent>,
    /// The kernels and threads that have launched with it since it was handed out.
    origins: Vec<Arc<Origin>>,
    launchers: Vec<ThreadId>,
    heard: Vec<(ThreadId, Heard)>,
}

/// What a thread knows of a record's fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heard {
    Nothing,
    /// A call that had no use for the launch's data returned a fault.
    InPassing,
    /// A call that covered the launch's data returned another launch's fault.
    OfAnother,
    /// This very fault was returned.
    Itself,
}

/// A record that takes one launch. It is locked, so that it is not closed meanwhile.
pub(crate) struct OpenRecord<'a> {
    pub(super) record: &'a Record,
    state: MutexGuard<'a, State>,
}

fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|id| *id)
}

impl Record {
    pub(super) fn new(device: &Device, queue: &RawQueue) -> Result<Self> {
        Ok(Self {
            buffer: RawMemory::with_bytes(device.context()?, bytemuck::bytes_of(&FaultRecord::default()))?,
            id: unique_id(),
            queue: queue.clone(),
            launched: AtomicU64::new(0),
            cleared: AtomicU64::new(0),
            fault: OnceLock::new(),
            owners: AtomicUsize::new(0),
            is_heard: AtomicBool::new(false),
            state: Mutex::default(),
        })
    }

    #[inline]
    pub(super) fn launched(&self) -> u64 {
        self.launched.load(Ordering::Acquire)
    }

    #[inline]
    pub(super) fn is_cleared(&self, launch: u64) -> bool {
        launch <= self.cleared.load(Ordering::Acquire)
    }

    /// Opens it for a launch that follows an earlier one, unless that is cleared or the record is closed.
    #[inline]
    pub(super) fn open_after(&self, launch: u64) -> Option<OpenRecord<'_>> {
        let state = lock(&self.state);
        (!state.is_closed && !self.is_cleared(launch)).then_some(OpenRecord { record: self, state })
    }

    /// Opens a record that is new, or whose launches are all cleared.
    pub(super) fn open_afresh(&self) -> OpenRecord<'_> {
        let mut state = lock(&self.state);
        state.is_closed = false;
        OpenRecord { record: self, state }
    }

    /// Forgets its launches if they are all cleared, and says whether they were.
    pub(super) fn reset(&self) -> bool {
        let mut state = lock(&self.state);
        let is_clear = self.is_cleared(self.launched());
        if is_clear {
            state.end = None;
            state.origins.clear();
            state.launchers.clear();
        }
        is_clear
    }

    pub(super) fn end(&self) -> Option<RawEvent> {
        lock(&self.state).end.clone()
    }

    pub(super) fn heard(&self) -> Heard {
        lock(&self.state).heard_by(this_thread())
    }

    pub(super) fn tell(&self, what: Heard) {
        let (mut state, thread) = (lock(&self.state), this_thread());
        match state.heard.iter_mut().find(|(other, _)| *other == thread) {
            Some((_, heard)) => *heard = what.max(*heard),
            None => state.heard.push((thread, what)),
        }
        self.is_heard.store(true, Ordering::Release);
    }

    /// Whether nobody has heard of its fault, or a launcher that `matters` has not.
    pub(super) fn is_news(&self, matters: impl Fn(bool) -> bool) -> bool {
        let state = lock(&self.state);
        let is_unaware =
            |&thread: &ThreadId| matters(thread == this_thread()) && state.heard_by(thread) == Heard::Nothing;
        state.heard.is_empty() || state.launchers.iter().any(is_unaware)
    }

    /// Whether its fault is known to this thread, or to all that could have caused it. Going on is then deliberate.
    #[inline]
    pub(super) fn is_acknowledged(&self) -> bool {
        self.is_heard.load(Ordering::Acquire) && {
            let state = lock(&self.state);
            let knows = |thread| state.heard_by(thread) >= Heard::OfAnother;
            knows(this_thread()) || state.launchers.iter().copied().all(knows)
        }
    }

    /// Takes in what the record held after launch number `through`.
    fn update(&self, contents: &FaultRecord, through: u64) {
        let mut state = lock(&self.state);
        // Another thread was first, and the contents may already be those of a later use.
        if self.is_cleared(through) {
            return;
        }
        if contents.is_filled == 0 {
            self.cleared.fetch_max(through, Ordering::AcqRel);
        } else {
            self.fault.get_or_init(|| describe(contents, &state.origins));
            state.is_closed = true;
        }
    }
}

impl State {
    fn heard_by(&self, thread: ThreadId) -> Heard {
        self.heard.iter().find(|(other, _)| *other == thread).map_or(Heard::Nothing, |(_, heard)| *heard)
    }
}

impl OpenRecord<'_> {
    /// Counts a launch that has been enqueued, and returns its number.
    #[inline]
    pub(super) fn count(mut self, origin: &Arc<Origin>) -> u64 {
        let (state, thread) = (&mut *self.state, this_thread());
        if !state.origins.iter().any(|known| Arc::ptr_eq(known, origin)) {
            state.origins.push(origin.clone());
        }
        if !state.launchers.contains(&thread) {
            state.launchers.push(thread);
        }
        let launch = self.record.launched() + 1;
        self.record.launched.store(launch, Ordering::Release);
        launch
    }
}

/// Keeps later launches out of the records and gives each an end, so that it can be read without
/// waiting for later work.
pub(super) fn close<'a>(mut records: impl Iterator<Item = &'a Record>) -> Result<()> {
    close_each(&mut records)
}

/// It is not generic, since each copy of a sort adds to every user's build.
fn close_each<'a>(records: &mut dyn Iterator<Item = &'a Record>) -> Result<()> {
    let close = |record: &'a Record| {
        let mut state = lock(&record.state);
        state.is_closed = true;
        (state.end.is_none() && record.fault.get().is_none()).then(|| (record, record.launched()))
    };
    let mut closed: Vec<_> = records.filter_map(close).collect();
    closed.sort_by_key(|(record, _)| record.queue.get());
    for on_queue in closed.chunk_by(|(a, _), (b, _)| a.queue.get() == b.queue.get()) {
        let end = on_queue[0].0.queue.marker()?;
        for &(record, launched) in on_queue {
            let mut state = lock(&record.state);
            // One that was cleared meanwhile may be in use again.
            if !record.is_cleared(launched) {
                state.end.get_or_insert_with(|| end.clone());
            }
        }
    }
    Ok(())
}

/// Waits for the records' launches, and reads the records. With an idle queue to read on, one that
/// has an end waits for nothing past it.
pub(super) fn inspect<'a>(mut records: impl Iterator<Item = &'a Record>, idle: Option<&RawQueue>) -> Result<()> {
    inspect_each(&mut records, idle)
}

/// It is not generic, for the same reason as [`close_each`].
fn inspect_each(records: &mut dyn Iterator<Item = &Record>, idle: Option<&RawQueue>) -> Result<()> {
    let mut reads = Vec::new();
    for record in records.filter(|record| record.fault.get().is_none()) {
        let (through, end) = {
            let state = lock(&record.state);
            (record.launched(), idle.and_then(|_| state.end.clone()))
        };
        if !record.is_cleared(through) {
            end.as_ref().map_or(Ok(()), RawEvent::wait)?;
            reads.push((record, through, end.and(idle).unwrap_or(&record.queue), FaultRecord::default()));
        }
    }
    reads.sort_by_key(|(record, _, queue, _)| (queue.get(), record.id));
    reads.dedup_by_key(|(record, ..)| record.id);
    for on_queue in reads.chunk_by_mut(|(_, _, a, _), (_, _, b, _)| a.get() == b.get()) {
        let queue = on_queue[0].2;
        queue.read_all(
            on_queue.iter_mut().map(|(record, _, _, contents)| (&record.buffer, bytemuck::bytes_of_mut(contents))),
        )?;
        on_queue.iter().for_each(|(record, through, _, contents)| record.update(contents, *through));
    }
    Ok(())
}
