//! Copies between images, and between an image and a buffer.

use super::shape::Shape;
use super::{Image, ORIGIN, Pixel, Untyped, expect_pixels};
use crate::buffer::{AsBuffer, AsBufferMut, Buffer};
use crate::driver::{RawMemory, call};
use crate::error::{Error, Result, invalid};
use crate::memory::{Memory, enqueue};
use crate::profile;
use crate::queue::{Queue, same_device};
use crate::range::pad;
use crate::trace::span;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

impl<S: Shape, P: Pixel> Image<S, P> {
    /// Replaces the pixels with those of an image of the same size, on any device.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        if source.size != self.size {
            invalid!(
                "the image has size {:?}, but the source has {:?}; use `copy_region_from`",
                self.size,
                source.size
            );
        }
        if source.queue().device() != self.queue().device() {
            return self.write(&source.to_vec()?);
        }
        self.untyped.copy(ORIGIN, &source.untyped, ORIGIN, self.untyped.extent)
    }

    /// Copies a region of this `size` from position `from` in an image on the same device, to
    /// position `to` in this one.
    pub fn copy_region_from(&mut self, to: S::Size, source: &Self, from: S::Size, size: S::Size) -> Result<()> {
        for (role, origin, whole) in [("destination", to, self.size), ("source", from, source.size)] {
            let mut sides = origin.as_ref().iter().zip(size.as_ref()).zip(whole.as_ref());
            if sides.any(|((origin, size), whole)| origin.saturating_add(*size) > *whole) {
                invalid!("a region of size {size:?} at {origin:?} does not fit the {role}, whose size is {whole:?}");
            }
        }
        if size.as_ref().contains(&0) {
            return Ok(());
        }
        self.untyped.copy(pad(to.as_ref(), 0), &source.untyped, pad(from.as_ref(), 0), pad(size.as_ref(), 1))
    }

    /// Replaces the pixels with the elements of a buffer on the same device.
    pub fn copy_from_buffer(&mut self, source: &impl AsBuffer<P::Data>) -> Result<()> {
        let source = source.as_buffer();
        expect_pixels(self.size.as_ref(), "the buffer", source.len())?;
        let (image, view) = (&self.untyped, source.view());
        if view.offset != 0 && self.queue().device().quirks().misplaces_image_copies {
            same_device(self.queue(), source.queue()).map_err(|error| error.within("the source"))?;
            let mut whole = Buffer::zeroed(self.queue(), source.len())?;
            whole.copy_from(source)?;
            return self.copy_from_buffer(&whole);
        }
        let copied = copy_between(&image.queue, &view.memory, &image.memory, |queue, from, to| {
            if let Some(backing) = image.backing() {
                return image.queue.raw().copy((&view.memory.raw, view.offset), (backing, 0), view.len, None);
            }
            // SAFETY: the arrays have three entries, and the buffer holds every pixel.
            unsafe {
                image.queue.raw().transfer((profile::Transfer::Copy, view.len), null_mut(), |event| {
                    call!(clEnqueueCopyBufferToImage(
                        queue,
                        from,
                        to,
                        view.offset,
                        ORIGIN.as_ptr(),
                        image.extent.as_ptr(),
                        0,
                        null(),
                        event
                    ))
                })
            }
        });
        if is_refusal(&copied) { self.write(&source.to_vec()?) } else { copied }
    }

    /// Replaces the elements of a buffer on the same device with the pixels.
    pub fn copy_to_buffer(&self, destination: &mut impl AsBufferMut<P::Data>) -> Result<()> {
        let destination = destination.as_buffer_mut();
        expect_pixels(self.size.as_ref(), "the buffer", destination.len())?;
        let (image, view) = (&self.untyped, destination.view());
        if view.offset != 0 && self.queue().device().quirks().misplaces_image_copies {
            let mut whole = Buffer::zeroed(destination.queue(), destination.len())?;
            self.copy_to_buffer(&mut whole)?;
            return destination.copy_from(&whole);
        }
        let copied = copy_between(&view.queue, &image.memory, &view.memory, |queue, from, to| {
            if let Some(backing) = image.backing() {
                return view.queue.raw().copy((backing, 0), (&view.memory.raw, view.offset), view.len, None);
            }
            // SAFETY: the arrays have three entries, and the buffer has room for every pixel.
            unsafe {
                view.queue.raw().transfer((profile::Transfer::Copy, view.len), null_mut(), |event| {
                    call!(clEnqueueCopyImageToBuffer(
                        queue,
                        from,
                        to,
                        ORIGIN.as_ptr(),
                        image.extent.as_ptr(),
                        view.offset,
                        0,
                        null(),
                        event
                    ))
                })
            }
        });
        if is_refusal(&copied) { destination.write(&self.to_vec()?) } else { copied }
    }
}

/// NVIDIA refuses some valid copies between an image and a buffer, which then go through the host.
fn is_refusal(result: &Result<()>) -> bool {
    matches!(result, Err(Error::Driver { code: cl3::error_codes::CL_INVALID_VALUE, .. }))
}

/// Gives `command` the handles of the queue, the source and the destination.
fn copy_between(
    queue: &Queue,
    from: &Memory,
    to: &Memory,
    command: impl FnOnce(*mut c_void, *mut c_void, *mut c_void) -> Result<()>,
) -> Result<()> {
    same_device(queue, &from.home).map_err(|error| error.within("the source"))?;
    span!("copy", bytes = from.len.min(to.len));
    let run = || command(queue.raw().get(), from.raw.get(), to.raw.get());
    enqueue(queue, [from.reading(), to.writing()], run)
}

impl Untyped {
    /// The buffer under an `image1d_buffer_t`. Copies use it, since PoCL 3 crashes on the image.
    fn backing(&self) -> Option<&RawMemory> {
        self.memory.parent.as_ref().map(|(buffer, _)| buffer)
    }

    /// The region fits both images.
    fn copy(&self, at: [usize; 3], source: &Self, from: [usize; 3], region: [usize; 3]) -> Result<()> {
        let pixel = self.memory.len / self.extent.iter().product::<usize>();
        let bytes = pixel * region.iter().product::<usize>();
        if let (Some(source_buffer), Some(buffer)) = (source.backing(), self.backing()) {
            let queue = self.queue.raw();
            return copy_between(&self.queue, &source.memory, &self.memory, |_, _, _| {
                queue.copy((source_buffer, from[0] * pixel), (buffer, at[0] * pixel), bytes, None)
            });
        }
        // SAFETY: the arrays have three entries.
        copy_between(&self.queue, &source.memory, &self.memory, |queue, source, to| unsafe {
            self.queue.raw().transfer((profile::Transfer::Copy, bytes), null_mut(), |event| {
                call!(clEnqueueCopyImage(
                    queue,
                    source,
                    to,
                    from.as_ptr(),
                    at.as_ptr(),
                    region.as_ptr(),
                    0,
                    null(),
                    event
                ))
            })
        })
    }
}
