//! Host memory that a GPU can reach directly.

use crate::device::Device;
use crate::driver::Block;
use crate::error::Result;
use crate::queue::Queue;
use crate::transfer::HostMemory;
use crate::transfer::sealed::Stable;
use bytemuck::Pod;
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
        let block = device.pinned_block(device.allocation_size(len, size_of::<T>())? + align_of::<T>())?;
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

impl<T: Pod> HostMemory<T> for Pinned<T> {}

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
