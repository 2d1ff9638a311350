//! Getting a fault from the device to everyone who must hear of it.
//!
//! A launch with guards is given a [`Record`], which its first fault fills in. Launches share a record
//! only if they write the same memory. That memory then has a [`Dependency`] on the record, as does
//! whatever is computed or copied from it. A wait or read looks at the records that its data depends
//! on, and at the others in its queue's [`FaultLog`], and returns a fault that is news to its thread.

mod dependency;
mod describe;
#[cfg(feature = "sanitize")]
mod finding;
mod log;
mod record;
mod report;

pub(crate) use dependency::{Dependencies, Dependency};
pub(crate) use describe::Origin;
#[cfg(feature = "sanitize")]
pub(crate) use finding::Finding;
pub(crate) use log::{FaultLog, collect_finished};
pub(crate) use record::Record;
pub(crate) use report::{EventFaults, report_finish, report_read};
