//! Transfers between a buffer and the host.

use super::{Buffer, View};
use crate::driver::staging::{Direction, Job};
use crate::error::{Result, unsupported};
use crate::memory::{Access, HostAccess, enqueue};
use crate::trace::span;
use crate::transfer::{HostMemory, Transfer};
use bytemuck::Pod;

impl<T: Pod> Buffer<T> {
    /// Waits for the work that writes the buffer, and returns its elements.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`](crate::Error::Fault) if a kernel went out of bounds. A second read then
    /// returns whatever the kernel left.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = reserve::<T>(self.len())?;
        // SAFETY: the vector has room for the bytes, and once they are there they are valid `T`s.
        unsafe {
            self.view.download(data.as_mut_ptr().cast())?;
            data.set_len(self.len());
        }
        Ok(data)
    }

    /// Like [`to_vec`](Self::to_vec), into a slice of the same length.
    pub fn read(&self, into: &mut [T]) -> Result<()> {
        self.expect_len("the slice", into.len())?;
        // SAFETY: the slice is as long as the buffer, and any bytes are valid `T`s.
        unsafe { self.view.download(into.as_mut_ptr().cast()) }
    }

    /// Replaces the elements with those of a slice of the same length.
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        self.expect_len("the slice", data.len())?;
        self.view.upload(bytemuck::cast_slice(data))
    }

    /// Starts a [`read`](Self::read) and returns at once. To overlap with kernels on a GPU, use
    /// [`Pinned`](crate::Pinned) memory and another queue than theirs.
    pub fn start_read<H: HostMemory<T>>(&self, mut into: H) -> Result<Transfer<H>> {
        let host = into.elements();
        self.expect_len("the host's memory", host.len())?;
        let View { memory, queue, offset, len, .. } = &self.view;
        span!("download", bytes = len);
        // SAFETY: the transfer owns the elements, which are as long as the buffer, until it ends.
        unsafe {
            Transfer::start(queue, memory.reading(), into, *len == 0, |event| {
                queue.raw().read(&memory.raw, *offset, host.cast(), *len, event)
            })
        }
    }

    /// Starts a [`write`](Self::write) and returns at once. Later work sees the new elements.
    pub fn start_write<H: HostMemory<T>>(&mut self, mut data: H) -> Result<Transfer<H>> {
        let host = data.elements();
        self.expect_len("the host's memory", host.len())?;
        let View { memory, queue, offset, len, .. } = &self.view;
        span!("upload", bytes = len);
        // SAFETY: the transfer owns the elements, which are as long as the buffer, until it ends.
        unsafe {
            Transfer::start(queue, memory.writing(), data, *len == 0, |event| {
                queue.raw().write(&memory.raw, *offset, host.cast(), *len, event)
            })
        }
    }
}

/// An empty vector with room for `len` elements.
pub(crate) fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut data = Vec::new();
    if data.try_reserve_exact(len).is_err() {
        unsupported!("the host has no room for {len} elements of {} bytes", size_of::<T>());
    }
    Ok(data)
}

impl View {
    /// # Safety
    ///
    /// `to` must be writable for the view's length.
    unsafe fn download(&self, to: *mut u8) -> Result<()> {
        span!("download", bytes = self.len);
        // SAFETY: the caller vouches for the pointer.
        self.in_turn(self.memory.reading(), || unsafe { self.transfer(Direction::Download, to, self.len) })
    }

    /// Writes the start of the view.
    pub(super) fn upload(&self, bytes: &[u8]) -> Result<()> {
        span!("upload", bytes = bytes.len());
        let from = bytes.as_ptr().cast_mut();
        // SAFETY: an upload only reads the slice.
        self.in_turn(self.memory.writing(), || unsafe { self.transfer(Direction::Upload, from, bytes.len()) })
    }

    /// Runs a blocking transfer after all that conflicts with it. A read first reports faults.
    fn in_turn(&self, access: Access<'_>, transfer: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.is_split {
            if !access.writes {
                self.memory.report_faults(&self.queue)?;
            }
            // This holds the memory's lock, so the users of its other parts wait, where a `HostAccess` refuses them.
            return enqueue(&self.queue, [access], transfer);
        }
        let _host = match access.writes {
            true => HostAccess::new(&self.queue, access)?,
            false => HostAccess::after_faults(&self.queue, access)?,
        };
        transfer()
    }

    /// # Safety
    ///
    /// `host` must be valid for `len` bytes: to read for an upload, and to write for a download.
    unsafe fn transfer(&self, direction: Direction, host: *mut u8, len: usize) -> Result<()> {
        let job = Job { direction, queue: self.queue.raw(), buffer: &self.memory.raw, offset: self.offset, host, len };
        let device = self.queue.device();
        // SAFETY: the caller's promise is the same.
        unsafe {
            if device.stages(len) {
                job.run_staged(device.staging(), |len| device.pinned_block(len))
            } else {
                job.run()
            }
        }
    }
}
