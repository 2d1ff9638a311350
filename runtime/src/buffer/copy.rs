//! Fills and copies, which stay on the device.

use super::{AsBuffer, Buffer, View};
use crate::driver::{RawEvent, call};
use crate::error::{Result, invalid};
use crate::event::Event;
use crate::memory::{Command, enqueue};
use crate::profile::Transfer;
use crate::queue::same_device;
use crate::trace::span;
use bytemuck::Pod;
use std::ptr::{null, null_mut};

/// Where a rectangle lies in a buffer that holds rows one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    origin: [usize; 2],
    row_len: usize,
}

impl Rect {
    /// A rectangle whose first element is at column `x` of row `y`, in rows of `row_len` elements.
    pub const fn at([x, y]: [usize; 2], row_len: usize) -> Self {
        Self { origin: [x, y], row_len }
    }

    /// The column and row of its first element.
    pub const fn origin(&self) -> [usize; 2] {
        self.origin
    }

    /// The number of elements in each row of the buffer.
    pub const fn row_len(&self) -> usize {
        self.row_len
    }

    /// The index of its first element, if it fits a buffer of `len` elements. It is not empty.
    fn first(self, [width, height]: [usize; 2], len: usize, role: &str) -> Result<usize> {
        let Self { origin: [x, y], row_len } = self;
        let end = || {
            let right = x.checked_add(width).filter(|&right| right <= row_len)?;
            y.checked_add(height - 1)?.checked_mul(row_len)?.checked_add(right)
        };
        if end().is_none_or(|end| end > len) {
            invalid!(
                "a rectangle of {width} x {height} at ({x}, {y}) does not fit the {role}, which has \
                 {len} elements in rows of {row_len}"
            );
        }
        Ok(y * row_len + x)
    }
}

impl<T: Pod> Buffer<T> {
    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.view.fill(bytemuck::bytes_of(&value))
    }

    /// Replaces the elements with those of a buffer of the same length.
    ///
    /// On one device this only enqueues the copy. Between devices it goes through the host, and
    /// waits.
    pub fn copy_from(&mut self, source: &impl AsBuffer<T>) -> Result<()> {
        let source = source.as_buffer();
        self.expect_len("the source", source.len())?;
        if source.queue().device() != self.queue().device() {
            return self.write(&source.to_vec()?);
        }
        let (from, to) = (&source.view, &self.view);
        let accesses = [from.memory.reading(), to.memory.writing()];
        enqueue(&to.queue, accesses, || to.copy(from, None))
    }

    /// Like [`copy_from`](Self::copy_from) on one device, and returns an event.
    pub fn copy_from_with_event(&mut self, source: &impl AsBuffer<T>) -> Result<Event> {
        let source = source.as_buffer();
        self.expect_len("the source", source.len())?;
        same_device(self.queue(), source.queue()).map_err(|error| error.within("the source"))?;
        let (from, to) = (&source.view, &self.view);
        let accesses = [from.memory.reading(), to.memory.writing()];
        let (mut command, mut event) = (Command::new(&to.queue), None);
        command.admit(accesses)?.run(|| to.copy(from, Some(&mut event)))?;
        Event::new(&command, [None, event])
    }

    /// Copies a rectangle of `[width, height]` elements from a buffer on the same device.
    ///
    /// ```no_run
    /// # use cl_kernels::{Buffer, Rect};
    /// # fn crop(photo: &Buffer<f32>, tile: &mut Buffer<f32>) -> cl_kernels::Result<()> {
    /// // From (100, 50) in a photo 640 wide, to the corner of a tile 16 wide.
    /// tile.copy_rect_from(Rect::at([0, 0], 16), photo, Rect::at([100, 50], 640), [16, 16])
    /// # }
    /// ```
    pub fn copy_rect_from(&mut self, to: Rect, source: &impl AsBuffer<T>, from: Rect, size: [usize; 2]) -> Result<()> {
        let source = source.as_buffer();
        same_device(self.queue(), source.queue()).map_err(|error| error.within("the source"))?;
        let [width, height] = size;
        if width == 0 || height == 0 {
            return Ok(());
        }
        let element = size_of::<T>();
        let from_start = source.view.offset + from.first(size, source.len(), "source")? * element;
        let to_start = self.view.offset + to.first(size, self.len(), "destination")? * element;
        let (queue, from_memory, to_memory) = (self.queue(), &source.view.memory, &self.view.memory);
        if from_memory.id == to_memory.id {
            invalid!("a rectangle cannot be copied within one buffer; copy it through another");
        }
        span!("copy", bytes = width * height * element);
        let accesses = [from_memory.reading(), to_memory.writing()];
        enqueue(queue, accesses, || {
            let (from_raw, to_raw) = (&from_memory.raw, &to_memory.raw);
            if height == 1 {
                return queue.raw().copy((from_raw, from_start), (to_raw, to_start), width * element, None);
            }
            let (from_origin, to_origin) = ([from_start, 0, 0], [to_start, 0, 0]);
            let region = [width * element, height, 1];
            // SAFETY: the arrays have three entries, and both rectangles fit their buffers.
            unsafe {
                queue.raw().transfer((Transfer::Copy, width * height * element), null_mut(), |event| {
                    call!(clEnqueueCopyBufferRect(
                        queue.raw().get(),
                        from_raw.get(),
                        to_raw.get(),
                        from_origin.as_ptr(),
                        to_origin.as_ptr(),
                        region.as_ptr(),
                        from.row_len * element,
                        0,
                        to.row_len * element,
                        0,
                        0,
                        null(),
                        event
                    ))
                })
            }
        })
    }
}

impl View {
    fn copy(&self, from: &Self, event: Option<&mut Option<RawEvent>>) -> Result<()> {
        if self.len == 0 {
            return Ok(());
        }
        if self.memory.id == from.memory.id && self.offset.abs_diff(from.offset) < self.len {
            invalid!("the source and destination of a copy overlap; copy through another buffer");
        }
        span!("copy", bytes = self.len);
        self.queue.raw().copy((&from.memory.raw, from.offset), (&self.memory.raw, self.offset), self.len, event)
    }

    fn fill(&self, element: &[u8]) -> Result<()> {
        if self.len == 0 {
            return Ok(());
        }
        span!("fill", bytes = self.len);
        // OpenCL's patterns are powers of two up to 128 bytes that divide the offset and length.
        let fits = |size: &usize| {
            let repeats = || element.iter().enumerate().all(|(index, byte)| *byte == element[index % size]);
            let tiles = size.is_multiple_of(element.len()) || (element.len().is_multiple_of(*size) && repeats());
            tiles && (self.offset | self.len).is_multiple_of(*size)
        };
        match [4, 8, 16, 2, 1, 32, 64, 128].into_iter().find(fits) {
            Some(size) => self.fill_with_pattern(&element.iter().copied().cycle().take(size).collect::<Vec<_>>()),
            None => self.fill_by_doubling(element),
        }
    }

    fn fill_with_pattern(&self, pattern: &[u8]) -> Result<()> {
        let Self { memory, queue, offset, len, .. } = self;
        enqueue(queue, [memory.writing()], || queue.raw().fill(&memory.raw, pattern, *offset, *len))
    }

    fn fill_by_doubling(&self, element: &[u8]) -> Result<()> {
        let Self { memory, queue, offset, len, .. } = self;
        let seed = element.repeat(((*len).min(1 << 16) / element.len()).max(1));
        self.upload(&seed)?;
        enqueue(queue, [memory.writing()], || {
            let mut done = seed.len();
            while done < *len {
                let step = done.min(len - done);
                queue.raw().copy((&memory.raw, *offset), (&memory.raw, offset + done), step, None)?;
                done += step;
            }
            Ok(())
        })
    }
}
