//! The records of one queue.

use super::record::{self, Record};
use super::{Dependency, Origin};
use crate::device::Device;
use crate::driver::RawQueue;
use crate::error::Result;
use crate::sync::lock;
use std::sync::{Arc, Mutex};

/// Each time that a queue which nobody waits for has this many more records, the finished ones are read.
const COLLECT_EVERY: usize = 1024;
/// Threads that never come back must not make the log grow. Their buffers still tell them.
const MOST_FAULTS: usize = 64;

/// The records of a queue that are not cleared or whose fault is still news, and spare ones.
#[derive(Default)]
pub(crate) struct FaultLog(Mutex<State>);

#[derive(Default)]
struct State {
    /// In the order that they were handed out, each with its number in that order.
    pending: Vec<(u64, Arc<Record>)>,
    handed_out: u64,
    /// Those up to this number are closed.
    closed: u64,
    spare: Vec<Arc<Record>>,
    /// The latest launch that wrote no memory.
    without_output: Option<Dependency>,
}

impl FaultLog {
    /// Runs `launch`, which enqueues a kernel with guards on `queue`. It shares the record of the first
    /// of `earlier` that allows it, or else gets one of its own.
    #[inline]
    pub fn launch<'a, T>(
        &self,
        (device, queue): (&Device, &RawQueue),
        earlier: impl Iterator<Item = &'a Dependency>,
        origin: &Arc<Origin>,
        launch: impl FnOnce(&Record) -> T,
    ) -> Result<(T, Dependency)> {
        let mut on_queue = earlier.filter(|earlier| earlier.record.queue.get() == queue.get());
        let shared = on_queue.find_map(|earlier| Some((&earlier.record, earlier.record.open_after(earlier.launch)?)));
        let fresh;
        let (record, open) = match shared {
            Some(shared) => shared,
            None => {
                let mut state = self.with_room(device)?;
                fresh = match state.spare.pop() {
                    Some(spare) => spare,
                    None => Arc::new(Record::new(device, queue)?),
                };
                state.handed_out += 1;
                let number = state.handed_out;
                state.pending.push((number, fresh.clone()));
                // Opened under the log's lock, so that nobody takes it for a cleared one.
                (&fresh, fresh.open_afresh())
            }
        };
        let result = launch(open.record);
        Ok((result, Dependency { launch: open.count(origin), record: record.clone(), is_direct: true }))
    }

    /// A launch that writes no memory has no buffer to remember its record, so the log does.
    pub fn swap_without_output(&self, latest: Option<Dependency>) -> Option<Dependency> {
        std::mem::replace(&mut lock(&self.0).without_output, latest)
    }

    /// Reads every record, so that memory which outlives the queue need not keep the cleared ones.
    pub fn inspect_all(&self) -> Result<()> {
        record::inspect(self.pending(u64::MAX).iter().map(|record| &**record), None)
    }

    /// Closes the records so far, and returns the number of the last.
    pub(super) fn close(&self) -> Result<u64> {
        let mut state = lock(&self.0);
        let open = state.pending.partition_point(|(number, _)| *number <= state.closed);
        record::close(state.pending[open..].iter().map(|(_, record)| &**record))?;
        state.closed = state.handed_out;
        Ok(state.closed)
    }

    /// The records up to this number that are not cleared, or whose fault is news to someone.
    pub(super) fn pending(&self, last: u64) -> Vec<Arc<Record>> {
        let mut state = lock(&self.0);
        state.tidy(last);
        state.pending.iter().take_while(|(number, _)| *number <= last).map(|(_, record)| record.clone()).collect()
    }

    #[cold]
    fn with_room(&self, device: &Device) -> Result<std::sync::MutexGuard<'_, State>> {
        let mut state = lock(&self.0);
        let len = state.pending.len();
        if state.spare.is_empty() && len.is_power_of_two() {
            state.tidy(u64::MAX);
        }
        if state.pending.is_empty() || !state.pending.len().is_multiple_of(COLLECT_EVERY) {
            return Ok(state);
        }
        drop(state);
        collect_finished(device, self.pending(u64::MAX).iter().map(|record| &**record))?;
        let mut state = lock(&self.0);
        state.tidy(u64::MAX);
        Ok(state)
    }
}

impl State {
    fn tidy(&mut self, last: u64) {
        let mut faults = self
            .pending
            .iter()
            .take_while(|(number, _)| *number <= last)
            .filter(|(_, record)| record.fault.get().is_some())
            .count();
        self.pending.retain(|(number, record)| {
            if *number > last {
                return true;
            }
            if record.fault.get().is_some() {
                faults = faults.saturating_sub(1);
                return faults < MOST_FAULTS && record.is_news(|_| true);
            }
            let is_clear = record.reset();
            if is_clear && self.spare.len() < COLLECT_EVERY {
                self.spare.push(record.clone());
            }
            !is_clear
        });
    }
}

/// Reads the records whose launches have ended, and closes the rest so that a later call can tell.
pub(crate) fn collect_finished<'a>(device: &Device, records: impl Iterator<Item = &'a Record> + Clone) -> Result<()> {
    record::close(records.clone())?;
    let finished = records.filter(|record| record.end().is_some_and(|end| end.has_ended()));
    record::inspect(finished, Some(device.side_queue()?))
}
