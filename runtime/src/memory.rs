//! The allocation under a buffer or image, and the host's turns at it.

use crate::driver::RawMemory;
use crate::ledger::Access;
use crate::queue::unique_id;
use crate::{Queue, Result, fault};

/// An initialised OpenCL memory object, entered in its device's ledger.
pub(crate) struct Memory {
    pub raw: RawMemory,
    /// The queue that it was made on.
    pub home: Queue,
    pub id: u64,
    /// Its place in the ledger.
    pub slot: usize,
    /// Its size in bytes.
    pub len: usize,
    /// The buffer that it is part of, and where it starts there.
    pub parent: Option<(RawMemory, usize)>,
    /// Its address on the device is a multiple of this.
    pub alignment: usize,
    /// False for a wrapped `CL_MEM_READ_ONLY` buffer.
    pub kernels_may_write: bool,
}

impl Memory {
    pub fn new(home: &Queue, raw: RawMemory, len: usize) -> Self {
        Self {
            raw,
            home: home.clone(),
            id: unique_id(),
            slot: home.device().lock().ledger.add_memory(),
            len,
            parent: None,
            alignment: home.device().slice_alignment(),
            kernels_may_write: true,
        }
    }

    pub fn reading(&self) -> Access<'_> {
        Access { memory: self, writes: false }
    }

    pub fn writing(&self) -> Access<'_> {
        Access { memory: self, writes: true }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let forgotten = self.home.device().lock().ledger.remove_memory(self.slot);
        for address in forgotten {
            let start = std::ptr::with_exposed_provenance_mut(address);
            // SAFETY: the mapping's guard borrowed this memory, so it can no longer be used.
            let _ = unsafe { self.home.raw().unmap(&self.raw, start) };
        }
    }
}

/// The host's turn at some memory: a blocking transfer or a mapping.
///
/// While it lasts, the ledger refuses whatever conflicts with it, so the host can wait without the
/// device's lock. If it is forgotten, it lasts for ever.
pub(crate) struct Lease<'a> {
    queue: &'a Queue,
    access: Access<'a>,
    mapped: Option<usize>,
}

impl<'a> Lease<'a> {
    /// Orders `queue` after the conflicting work on other queues.
    pub fn new(queue: &'a Queue, access: Access<'a>) -> Result<Self> {
        access.memory.home.device().lock().ledger.lend(queue, access)?;
        Ok(Self { queue, access, mapped: None })
    }

    /// Like [`Lease::new`], for a turn that shows the contents to the user: faults come first.
    pub fn to_look(queue: &'a Queue, access: Access<'a>) -> Result<Self> {
        let suspects = {
            let ledger = &mut access.memory.home.device().lock().ledger;
            ledger.lend(queue, access)?;
            ledger.suspects(queue, [access])
        };
        let lease = Self { queue, access, mapped: None };
        fault::report(&suspects)?;
        Ok(lease)
    }

    /// Maps some bytes until the lease ends.
    pub fn map(&mut self, offset: usize, len: usize) -> Result<*mut u8> {
        use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
        let Access { memory, writes } = self.access;
        let flags = CL_MAP_READ | if writes { CL_MAP_WRITE } else { 0 };
        let gate = self.queue.device().host_gate().read();
        let start = self.queue.raw().map(&memory.raw, flags, offset, len)?;
        drop(gate);
        let address = *self.mapped.insert(start.expose_provenance());
        self.queue.device().lock().ledger.mappings(memory).push(address);
        Ok(start)
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Self { queue, access, mapped } = *self;
        let ledger = &mut queue.device().lock().ledger;
        ledger.take_back(access);
        let Some(address) = mapped else { return };
        let mappings = ledger.mappings(access.memory);
        if let Some(index) = mappings.iter().position(|&mapping| mapping == address) {
            mappings.swap_remove(index);
        }
        let start = std::ptr::with_exposed_provenance_mut(address);
        // SAFETY: whatever points into the mapping is borrowed from this lease.
        let _ = ledger.enqueue(queue, [access], None, || unsafe { queue.raw().unmap(&access.memory.raw, start) });
    }
}
