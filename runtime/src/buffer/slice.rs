//! Parts of a buffer, and its bytes as another type.

use super::{Buffer, View};
use crate::driver::{RawMemory, create};
use crate::error::{Result, invalid, unsupported};
use bytemuck::Pod;
use cl3::memory::CL_BUFFER_CREATE_TYPE_REGION;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};

/// A borrowed part of a [`Buffer`], which dereferences to one: pass `&slice` to a kernel.
pub struct Slice<'a, T>(Buffer<T>, PhantomData<&'a ()>);

/// A mutably borrowed part of a [`Buffer`], which dereferences to one: pass `&mut slice` to a kernel.
pub struct SliceMut<'a, T>(Buffer<T>, PhantomData<&'a mut ()>);

impl<T: Pod> Buffer<T> {
    /// Borrows a range of elements.
    ///
    /// It may start anywhere. Unless that is a multiple of [`Device::slice_alignment`](crate::Device::slice_alignment)
    /// bytes, a launch copies it on the device, and back again if the kernel writes it.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        Ok(Slice(self.part(range)?, PhantomData))
    }

    /// Mutably borrows a range of elements, as [`slice`](Self::slice) does.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        Ok(SliceMut(self.part(range)?, PhantomData))
    }

    /// Mutably borrows the elements before `middle`, and the rest.
    ///
    /// The two can go to one launch, or to different threads and queues, where their uses take turns.
    /// Mapping either copies its elements to the host.
    ///
    /// # Errors
    ///
    /// If `middle` is greater than the length.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>)> {
        let split = |part: Self| SliceMut(Self::from_view(View { is_split: true, ..part.view }), PhantomData);
        Ok((split(self.part(..middle)?), split(self.part(middle..)?)))
    }

    /// Borrows the same bytes as elements of `U`, such as `u8` for a kernel that takes `uchar *`.
    ///
    /// # Errors
    ///
    /// If the bytes are not a whole number of `U`.
    pub fn cast<U: Pod>(&self) -> Result<Slice<'_, U>> {
        Ok(Slice(self.reinterpreted()?, PhantomData))
    }

    /// Mutably borrows the same bytes as elements of `U`, as [`cast`](Self::cast) does.
    pub fn cast_mut<U: Pod>(&mut self) -> Result<SliceMut<'_, U>> {
        Ok(SliceMut(self.reinterpreted()?, PhantomData))
    }

    /// Borrows the buffer twice, to be both the input and the output of one launch.
    ///
    /// That is right for a kernel in which no work-item reads what another writes. For any
    /// other, the values are unspecified. A launch refuses it for a `restrict` parameter.
    pub fn in_place(&mut self) -> (Slice<'_, T>, SliceMut<'_, T>) {
        let alias = || Self::from_view(self.view.clone());
        (Slice(alias(), PhantomData), SliceMut(alias(), PhantomData))
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let len = self.len() as u128;
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            invalid!("{start}..{end} is not a range within a buffer of {len} elements");
        }
        Ok(Self::from_view(View {
            offset: self.view.offset + start as usize * size_of::<T>(),
            len: (end - start) as usize * size_of::<T>(),
            ..self.view.clone()
        }))
    }

    fn reinterpreted<U: Pod>(&self) -> Result<Buffer<U>> {
        let (bytes, size, name) = (self.view.len, size_of::<U>(), std::any::type_name::<U>());
        if !bytes.is_multiple_of(size) {
            invalid!("a buffer of {bytes} bytes is not a whole number of `{name}`, which takes {size} bytes");
        }
        Ok(Buffer::from_view(self.view.clone()))
    }
}

impl View {
    /// The root of its memory, and where it starts there: sub-buffers do not nest.
    fn in_root(&self) -> (&RawMemory, usize) {
        let (root, start) = self.memory.parent.as_ref().map_or((&self.memory.raw, 0), |(root, start)| (root, *start));
        (root, start + self.offset)
    }

    pub fn can_be_sub_buffer(&self) -> bool {
        self.in_root().1.is_multiple_of(self.queue.device().slice_alignment())
    }

    /// An OpenCL buffer for just these bytes, for the user to keep, or `None` if the memory's own will do.
    pub fn exported_sub_buffer(&self) -> Result<Option<RawMemory>> {
        self.sub_buffer(true)
    }

    /// The same for a launch that is being enqueued, which may drop it at once.
    pub fn sub_buffer_for_launch(&self) -> Result<Option<RawMemory>> {
        self.sub_buffer(false)
    }

    fn sub_buffer(&self, is_exported: bool) -> Result<Option<RawMemory>> {
        if self.len == self.memory.len || self.len == 0 {
            return Ok(None);
        }
        if !self.queue.device().quirks().races_on_sub_buffers {
            return self.new_sub_buffer().map(Some);
        }
        // It may outlive the memory, which must then have no older one left to free.
        if is_exported {
            self.memory.try_free_sub_buffers()?;
        }
        self.memory
            .kept_sub_buffer(self.offset..self.offset + self.len, is_exported, || self.new_sub_buffer())
            .map(Some)
    }

    fn new_sub_buffer(&self) -> Result<RawMemory> {
        let ((root, origin), device) = (self.in_root(), self.queue.device());
        if !self.can_be_sub_buffer() {
            unsupported!(
                "the slice starts at byte {origin}, but on {} a sub-buffer must start at a multiple of {} bytes; \
                 move the start, or copy it with `try_clone`",
                device.name(),
                device.slice_alignment()
            );
        }
        self.memory.place_on_device()?;
        let region = cl3::types::cl_buffer_region { origin, size: self.len };
        let region = (&raw const region).cast();
        // SAFETY: the buffer is live, the region is what this type of call reads, and the result is ours.
        unsafe { Ok(RawMemory::own(create!(clCreateSubBuffer(root.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, region))?)) }
    }
}

impl<T> Deref for Slice<'_, T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}

impl<T> Deref for SliceMut<'_, T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}

impl<T> DerefMut for SliceMut<'_, T> {
    fn deref_mut(&mut self) -> &mut Buffer<T> {
        &mut self.0
    }
}

impl<T: Pod> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Pod> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
