//! Page-locked host memory.

use super::{RawContext, RawMemory, RawQueue};
use crate::error::Result;
use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};

/// Uninitialised pinned bytes: a buffer in host memory that stays mapped, and that no command uses.
pub(crate) struct Block {
    pub start: *mut u8,
    pub len: usize,
    buffer: RawMemory,
    queue: RawQueue,
}

// SAFETY: a block owns its bytes, as a `Box` does.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Block {
    /// `queue` should be idle, since this and the drop wait for it.
    pub fn new(context: &RawContext, queue: &RawQueue, len: usize) -> Result<Self> {
        let buffer = RawMemory::allocate(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, len)?;
        let queue = queue.clone();
        let start = queue.map(&buffer, CL_MAP_READ | CL_MAP_WRITE, 0, len)?;
        Ok(Self { start, len, buffer, queue })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: this is the block's mapping, and the block is going.
        let _ = unsafe { self.queue.unmap(&self.buffer, self.start) };
        let _ = self.queue.finish();
    }
}
