//! The host's use of memory: a blocking transfer or a mapping.

use super::Access;
use super::command::{admit, lock_exclusively};
use crate::error::Result;
use crate::fault::{Dependencies, report_read};
use crate::queue::Queue;
use crate::sync::write;

/// While this lasts, whatever conflicts with it is refused, so the host can wait without a lock.
/// If it is forgotten, it lasts for ever.
pub(crate) struct HostAccess<'a> {
    queue: &'a Queue,
    access: Access<'a>,
    mapped: Option<usize>,
}

impl<'a> HostAccess<'a> {
    /// Orders `queue` after the conflicting work on other queues.
    pub fn new(queue: &'a Queue, access: Access<'a>) -> Result<Self> {
        Ok(Self::with_dependencies(queue, access)?.0)
    }

    /// Like [`Self::new`], for a use that shows the contents to the user: faults come first.
    pub fn after_faults(queue: &'a Queue, access: Access<'a>) -> Result<Self> {
        let (host, dependencies) = Self::with_dependencies(queue, access)?;
        report_read(queue.faults(), &dependencies).map(|()| host)
    }

    fn with_dependencies(queue: &'a Queue, access: Access<'a>) -> Result<(Self, Dependencies)> {
        let mut usage = lock_exclusively(queue, access.memory)?;
        admit(queue, &usage, access.writes)?;
        if access.writes {
            usage.host_writes = true;
            usage.dependencies.prune();
        } else {
            usage.host_readers += 1;
        }
        let mut dependencies = Dependencies::default();
        dependencies.include(&usage.dependencies, false);
        Ok((Self { queue, access, mapped: None }, dependencies))
    }

    /// Maps some bytes for as long as this lasts.
    pub fn map(&mut self, offset: usize, len: usize) -> Result<*mut u8> {
        use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
        let (Access { memory, writes }, quirks) = (self.access, self.queue.device().quirks());
        let flags = CL_MAP_READ | if writes { CL_MAP_WRITE } else { 0 };
        let held = quirks.confuses_mappings.then(|| write(&memory.usage));
        let start = self.queue.raw().map(&memory.raw, flags, offset, len)?;
        let address = *self.mapped.insert(start.expose_provenance());
        held.unwrap_or_else(|| write(&memory.usage)).mappings.push(address);
        Ok(start)
    }
}

impl Drop for HostAccess<'_> {
    fn drop(&mut self) {
        let Self { queue, access: Access { memory, writes }, mapped } = *self;
        let mut usage = write(&memory.usage);
        if writes {
            usage.host_writes = false;
        } else {
            usage.host_readers -= 1;
        }
        if let Some(position) = usage.mappings.iter().position(|&address| Some(address) == mapped) {
            let start = std::ptr::with_exposed_provenance_mut(usage.mappings.swap_remove(position));
            // SAFETY: whatever points into the mapping is borrowed from `self`.
            let _ = unsafe { queue.raw().unmap(&memory.raw, start) };
        }
        // An unmap has not ended yet, and a blocking write need only have taken its data.
        if let Some(history) = usage.history.as_mut().filter(|_| writes || mapped.is_some()) {
            match queue.raw().marker() {
                Ok(end) if writes => history.note_write(queue, end),
                Ok(end) => history.note_read(queue, end),
                Err(_) => drop(queue.raw().finish()),
            }
        }
    }
}
