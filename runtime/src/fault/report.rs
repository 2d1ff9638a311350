//! Which fault a wait returns.

use super::record::{self, Heard, Record};
use super::{Dependencies, FaultLog};
use crate::device::Device;
use crate::driver::RawEvent;
use crate::error::Result;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// A faulted record that a wait covers.
struct Candidate<'a> {
    record: &'a Record,
    is_news: bool,
    /// What the thread has heard of it if the wait returns its fault, and if it returns another's.
    if_returned: Heard,
    otherwise: Heard,
}

/// Returns the first fault that is news. The others are not returned by the next such wait in their turn.
fn report(candidates: &[Candidate<'_>]) -> Result<()> {
    let Some(first) = candidates.iter().find(|candidate| candidate.is_news) else { return Ok(()) };
    candidates.iter().for_each(|candidate| candidate.record.tell(candidate.otherwise));
    first.record.tell(first.if_returned);
    first.record.fault.get().cloned().map_or(Ok(()), Err)
}

fn has_fault(record: &&Record) -> bool {
    record.fault.get().is_some()
}

/// The faults of launches that the data was computed from.
fn in_data(data: &Dependencies) -> impl Iterator<Item = Candidate<'_>> {
    data.records().filter(has_fault).map(|record| Candidate {
        record,
        is_news: record.heard() < Heard::OfAnother,
        if_returned: Heard::Itself,
        otherwise: Heard::OfAnother,
    })
}

/// The faults of launches that only share the queue.
fn in_queue(records: &[Arc<Record>], if_returned: Heard, otherwise: Heard) -> impl Iterator<Item = Candidate<'_>> {
    let candidate = move |record| {
        let is_news = Record::is_news(record, |is_this_thread| is_this_thread);
        is_news.then_some(Candidate { record, is_news, if_returned, otherwise })
    };
    records.iter().map(|record| &**record).filter(has_fault).filter_map(candidate)
}

/// The log's records, but for those that a live event or transfer will report.
fn unowned(log: &FaultLog, last: u64) -> Vec<Arc<Record>> {
    let mut records = log.pending(last);
    records.retain(|record| record.owners.load(Ordering::Acquire) == 0);
    records
}

/// Waits for the launches with guards on a queue.
pub(crate) fn report_finish(log: &FaultLog) -> Result<()> {
    let records = log.pending(u64::MAX);
    record::inspect(records.iter().map(|record| &**record), None)?;
    report(&Vec::from_iter(in_queue(&records, Heard::Itself, Heard::OfAnother)))
}

/// Waits for the launches with guards that a blocking read of `data` comes after.
pub(crate) fn report_read(log: &FaultLog, data: &Dependencies) -> Result<()> {
    let others = unowned(log, u64::MAX);
    record::inspect(data.records().chain(others.iter().map(|record| &**record)), None)?;
    report(&Vec::from_iter(in_data(data).chain(in_queue(&others, Heard::Itself, Heard::InPassing))))
}

/// The launches that an event answers for. Its direct dependencies are its own.
pub(crate) struct EventFaults {
    data: Dependencies,
    /// The number of the last record that the queue had handed out.
    last: u64,
    /// The records can be read once these have ended.
    pub ends: Vec<RawEvent>,
}

impl EventFaults {
    /// For a command that has just been enqueued on the log's queue.
    pub fn new(log: &FaultLog, data: Dependencies) -> Result<Self> {
        let last = log.close()?;
        record::close(data.records())?;
        let mut ends: Vec<_> = data.records().filter_map(Record::end).collect();
        ends.dedup_by_key(|end| end.get());
        let faults = Self { data, last, ends };
        for record in faults.own() {
            record.owners.fetch_add(1, Ordering::AcqRel);
        }
        Ok(faults)
    }

    /// Its own fault comes first. One that it returns in passing is still reported with its own data,
    /// so that a task cannot swallow the fault of another on the same thread.
    pub fn report(&self, device: &Device, log: &FaultLog) -> Result<()> {
        let others = unowned(log, self.last);
        let mut records = self.data.records().chain(others.iter().map(|record| &**record)).peekable();
        if records.peek().is_none() {
            return Ok(());
        }
        record::inspect(records, Some(device.side_queue()?))?;
        let own = self.data.writers().map(|writer| &*writer.record).filter(has_fault).map(|record| Candidate {
            record,
            is_news: record.heard() < Heard::Itself,
            if_returned: Heard::Itself,
            otherwise: Heard::OfAnother,
        });
        let others = in_queue(&others, Heard::InPassing, Heard::InPassing);
        report(&Vec::from_iter(own.chain(in_data(&self.data)).chain(others)))
    }

    fn own(&self) -> impl Iterator<Item = &Record> {
        self.data.all().iter().filter(|dependency| dependency.is_direct).map(|dependency| &*dependency.record)
    }
}

impl Drop for EventFaults {
    fn drop(&mut self) {
        for record in self.own() {
            record.owners.fetch_sub(1, Ordering::AcqRel);
        }
    }
}
