//! Host memory that a GPU can reach directly.

use crate::driver::{RawMemory, RawQueue};
use crate::transfer::sealed::Stable;
use crate::{Device, Queue, Result};
use bytemuck::Pod;
use cl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// A slice in page-locked host memory, which a discrete GPU transfers several times faster.
///
/// Use it wherever a transfer takes a slice or a `Vec`. It is slow to allocate, so keep it.
pub struct Pinned<T> {
    block: Block,
    device: Device,
    /// The bytes before the first element, which align it.
    skipped: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Pinned<T> {
    /// Allocates `len` zeroed elements for the queue's device.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        let device = queue.device().clone();
        let block = Block::new(&device, device.allocation_size::<T>(len)? + align_of::<T>())?;
        // SAFETY: the block is that long, and nothing else uses it.
        unsafe { block.start.write_bytes(0, block.len) };
        device.staging().note_pinned(&block);
        let skipped = block.start.addr().wrapping_neg() % align_of::<T>();
        Ok(Self { block, device, skipped, len, element: PhantomData })
    }

    /// Allocates a copy of `data` for the queue's device.
    pub fn from_slice(queue: &Queue, data: &[T]) -> Result<Self> {
        let mut pinned = Self::zeroed(queue, data.len())?;
        pinned.copy_from_slice(data);
        Ok(pinned)
    }
}

impl<T> Pinned<T> {
    fn slice(&self) -> *mut [T] {
        std::ptr::slice_from_raw_parts_mut(self.block.start.wrapping_add(self.skipped).cast(), self.len)
    }
}

impl<T> Stable<T> for Pinned<T> {
    fn elements(&mut self) -> *mut [T] {
        self.slice()
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are aligned, initialised and ours, and a transfer that is running
        // either borrows or owns `self`.
        unsafe { &*self.slice() }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.slice() }
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        self.device.staging().forget_pinned(&self.block);
    }
}

impl<T: fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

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
    pub fn new(device: &Device, len: usize) -> Result<Self> {
        let buffer = RawMemory::allocate(device.context()?, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, len)?;
        let queue = device.side_queue()?.clone();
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
