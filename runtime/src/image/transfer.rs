//! Uploads and downloads of images.

use super::shape::Shape;
use super::{Image, ORIGIN, Pixel, Untyped, expect_pixels};
use crate::buffer::{Buffer, reserve};
use crate::driver::{EventOut, call};
use crate::error::Result;
use crate::memory::HostAccess;
use crate::profile;
use crate::trace::span;
use crate::transfer::{HostMemory, Transfer};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

impl<S: Shape, P: Pixel> Image<S, P> {
    /// Waits for the work that writes the image, and returns its pixels.
    ///
    /// # Errors
    ///
    /// As for [`Buffer::to_vec`](crate::Buffer::to_vec).
    pub fn to_vec(&self) -> Result<Vec<P::Data>> {
        let count = self.untyped.extent.iter().product();
        let mut pixels = reserve(count)?;
        pixels.resize(count, bytemuck::Zeroable::zeroed());
        self.read(&mut pixels)?;
        Ok(pixels)
    }

    /// Like [`to_vec`](Self::to_vec), into a slice with as many pixels.
    pub fn read(&self, into: &mut [P::Data]) -> Result<()> {
        expect_pixels(self.size.as_ref(), "the slice", into.len())?;
        let _host = HostAccess::after_faults(self.queue(), self.untyped.memory.reading())?;
        // SAFETY: the slice has room for every pixel, and the command blocks.
        unsafe { self.untyped.read(into.as_mut_ptr().cast(), null_mut()) }
    }

    /// Replaces every pixel.
    pub fn write(&mut self, pixels: &[P::Data]) -> Result<()> {
        expect_pixels(self.size.as_ref(), "the slice", pixels.len())?;
        let _host = HostAccess::new(self.queue(), self.untyped.memory.writing())?;
        // SAFETY: the slice holds every pixel, and the command blocks.
        unsafe { self.untyped.write(pixels.as_ptr().cast_mut().cast(), null_mut()) }
    }

    /// Sets every pixel to `pixel`, and waits for that.
    pub fn fill(&mut self, pixel: P::Data) -> Result<()> {
        // Drivers' own fills are wrong for some formats, and this too keeps the pixels off the bus.
        self.copy_from_buffer(&Buffer::filled(self.queue(), self.untyped.extent.iter().product(), pixel)?)?;
        // Otherwise a loop of fills could pile up buffers that the driver has yet to free.
        self.queue().raw().finish()
    }

    /// Starts a [`read`](Self::read) and returns at once.
    pub fn start_read<H: HostMemory<P::Data>>(&self, mut into: H) -> Result<Transfer<H>> {
        let (image, host) = (&self.untyped, into.elements());
        expect_pixels(self.size.as_ref(), "the host's memory", host.len())?;
        // SAFETY: the transfer owns room for every pixel until it ends.
        unsafe {
            Transfer::start(self.queue(), image.memory.reading(), into, false, |event| image.read(host.cast(), event))
        }
    }

    /// Starts a [`write`](Self::write) and returns at once. Later work sees the new pixels.
    pub fn start_write<H: HostMemory<P::Data>>(&mut self, mut pixels: H) -> Result<Transfer<H>> {
        let (image, host) = (&self.untyped, pixels.elements());
        expect_pixels(self.size.as_ref(), "the host's memory", host.len())?;
        // SAFETY: the transfer owns every pixel until it ends.
        unsafe {
            Transfer::start(self.queue(), image.memory.writing(), pixels, false, |event| {
                image.write(host.cast(), event)
            })
        }
    }
}

impl Untyped {
    /// With no event, it blocks.
    ///
    /// # Safety
    ///
    /// `to` must be writable for every pixel until the command ends.
    unsafe fn read(&self, to: *mut c_void, event: EventOut) -> Result<()> {
        span!("download", bytes = self.memory.len);
        let (queue, image, blocks) = (self.queue.raw().get(), self.memory.raw.get(), event.is_null().into());
        // SAFETY: the arrays have three entries, and the caller vouches for the pointer.
        unsafe {
            self.queue.raw().transfer((profile::Transfer::Download, self.memory.len), event, |event| {
                call!(clEnqueueReadImage(
                    queue,
                    image,
                    blocks,
                    ORIGIN.as_ptr(),
                    self.extent.as_ptr(),
                    0,
                    0,
                    to,
                    0,
                    null(),
                    event
                ))
            })
        }
    }

    /// With no event, it blocks.
    ///
    /// # Safety
    ///
    /// `from` must be readable for every pixel until the command ends.
    unsafe fn write(&self, from: *mut c_void, event: EventOut) -> Result<()> {
        span!("upload", bytes = self.memory.len);
        let (queue, image, blocks) = (self.queue.raw().get(), self.memory.raw.get(), event.is_null().into());
        // SAFETY: the arrays have three entries, and the caller vouches for the pointer.
        unsafe {
            self.queue.raw().transfer((profile::Transfer::Upload, self.memory.len), event, |event| {
                call!(clEnqueueWriteImage(
                    queue,
                    image,
                    blocks,
                    ORIGIN.as_ptr(),
                    self.extent.as_ptr(),
                    0,
                    0,
                    from,
                    0,
                    null(),
                    event
                ))
            })
        }
    }
}
