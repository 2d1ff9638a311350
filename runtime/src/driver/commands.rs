//! The calls on handles that several parts of the runtime make.

use super::{RawContext, RawEvent, RawMemory, RawQueue, call, create, profiler, query};
use crate::error::Result;
use crate::profile::{Transfer, Work};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// Where a command should put its event: null for none.
pub(crate) type EventOut = *mut *mut c_void;

impl RawEvent {
    /// Runs a command and takes its event.
    ///
    /// # Safety
    ///
    /// When `enqueue` succeeds, it must have stored a new event.
    pub(crate) unsafe fn of(enqueue: impl FnOnce(EventOut) -> Result<()>) -> Result<Self> {
        let mut event = null_mut();
        enqueue(&raw mut event)?;
        // SAFETY: the event is new, so its reference is ours.
        Ok(unsafe { Self::own(event) })
    }

    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the list is one live event.
        unsafe { call!(clWaitForEvents(1, &raw const self.0)) }
    }

    /// One of the command's times, in nanoseconds of the device's clock.
    pub(crate) fn timestamp(&self, name: u32) -> Result<u64> {
        // SAFETY: the event is live.
        unsafe { query!(clGetEventProfilingInfo(self.0, name)) }.map(|info| info.value())
    }

    /// Whether the command has ended, well or badly.
    pub(crate) fn has_ended(&self) -> bool {
        use cl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS};
        // SAFETY: the event is live.
        let status = unsafe { query!(clGetEventInfo(self.0, CL_EVENT_COMMAND_EXECUTION_STATUS)) };
        status.map_or(true, |status| status.value::<i32>() <= CL_COMPLETE)
    }
}

impl RawQueue {
    pub(crate) fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.0)) }
    }

    pub(crate) fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.0)) }
    }

    /// An event for everything enqueued so far, flushed so that other queues can wait for it.
    pub(crate) fn marker(&self) -> Result<RawEvent> {
        // SAFETY: the queue is live, and the call stores an event.
        let event = unsafe { RawEvent::of(|event| call!(clEnqueueMarkerWithWaitList(self.0, 0, null(), event))) }?;
        self.flush()?;
        Ok(event)
    }

    /// Holds back later commands until `event` has ended.
    pub(crate) fn wait_for(&self, event: &RawEvent) -> Result<()> {
        // SAFETY: the queue is live, and the list is one live event.
        unsafe { call!(clEnqueueBarrierWithWaitList(self.0, 1, &raw const event.0, null_mut())) }
    }

    /// Runs `enqueue`, which moves `bytes`, so that a profile sees it.
    ///
    /// # Safety
    ///
    /// As for [`profiler::on_device`].
    pub(crate) unsafe fn transfer(
        &self,
        (kind, bytes): (Transfer, usize),
        event: EventOut,
        enqueue: impl FnOnce(EventOut) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { profiler::on_device(self, || Work::Transfer(kind, bytes), event, enqueue) }
    }

    /// Copies from a buffer to the host. With no event, it blocks.
    ///
    /// # Safety
    ///
    /// `to` must be writable for `len` bytes, and unused, until the command ends.
    pub(crate) unsafe fn read(
        &self,
        from: &RawMemory,
        offset: usize,
        to: *mut u8,
        len: usize,
        event: EventOut,
    ) -> Result<()> {
        let blocks = u32::from(event.is_null());
        // SAFETY: the caller vouches for the host's side, and the driver checks the buffer's.
        unsafe {
            self.transfer((Transfer::Download, len), event, |event| {
                call!(clEnqueueReadBuffer(self.0, from.0, blocks, offset, len, to.cast(), 0, null(), event))
            })
        }
    }

    /// Fills each slice from the start of its buffer. It blocks only once.
    pub(crate) fn read_all<'a>(
        &self,
        reads: impl ExactSizeIterator<Item = (&'a RawMemory, &'a mut [u8])>,
    ) -> Result<()> {
        let last = reads.len().saturating_sub(1);
        let result = reads.enumerate().try_for_each(|(position, (from, to))| {
            let (blocks, len, to) = (u32::from(position == last), to.len(), to.as_mut_ptr().cast());
            // SAFETY: the slice is borrowed until the last read has ended, and the queue is in order.
            unsafe { call!(clEnqueueReadBuffer(self.0, from.0, blocks, 0, len, to, 0, null(), null_mut())) }
        });
        // The reads before a failed one must not outlive the borrow either.
        result.inspect_err(|_| drop(self.finish()))
    }

    /// Copies from the host to a buffer. With no event, it blocks.
    ///
    /// # Safety
    ///
    /// `from` must be readable for `len` bytes, and unchanged, until the command ends.
    pub(crate) unsafe fn write(
        &self,
        to: &RawMemory,
        offset: usize,
        from: *const u8,
        len: usize,
        event: EventOut,
    ) -> Result<()> {
        let blocks = u32::from(event.is_null());
        // SAFETY: the caller vouches for the host's side, and the driver checks the buffer's.
        unsafe {
            self.transfer((Transfer::Upload, len), event, |event| {
                call!(clEnqueueWriteBuffer(self.0, to.0, blocks, offset, len, from.cast(), 0, null(), event))
            })
        }
    }

    /// Copies `len` bytes between buffers, each given with an offset.
    pub(crate) fn copy(
        &self,
        from: (&RawMemory, usize),
        to: (&RawMemory, usize),
        len: usize,
        event: Option<&mut Option<RawEvent>>,
    ) -> Result<()> {
        // SAFETY: no host memory is involved, and the driver checks the ranges.
        let enqueue = |event| unsafe {
            self.transfer((Transfer::Copy, len), event, |event| {
                call!(clEnqueueCopyBuffer(self.0, from.0.0, to.0.0, from.1, to.1, len, 0, null(), event))
            })
        };
        match event {
            // SAFETY: the call stores an event.
            Some(event) => unsafe { RawEvent::of(enqueue) }.map(|new| *event = Some(new)),
            None => enqueue(null_mut()),
        }
    }

    /// Maps part of a buffer, and blocks until it is there.
    pub(crate) fn map(&self, buffer: &RawMemory, flags: u64, offset: usize, len: usize) -> Result<*mut u8> {
        let mut start = null_mut();
        // SAFETY: both objects are live, and the driver checks the range.
        unsafe {
            self.transfer((Transfer::Map, len), null_mut(), |event| {
                start = create!(clEnqueueMapBuffer(self.0, buffer.0, 1, flags, offset, len, 0, null(), event))?;
                Ok(())
            })
        }?;
        Ok(start.cast())
    }

    /// # Safety
    ///
    /// `start` must be a mapping of `buffer` that is never used again.
    pub(crate) unsafe fn unmap(&self, buffer: &RawMemory, start: *mut u8) -> Result<()> {
        // SAFETY: the caller vouches for the mapping.
        unsafe { call!(clEnqueueUnmapMemObject(self.0, buffer.0, start.cast(), 0, null(), null_mut())) }
    }
}

impl RawMemory {
    /// A buffer whose contents are undefined.
    pub(crate) fn allocate(context: &RawContext, flags: u64, len: usize) -> Result<Self> {
        // SAFETY: the context is live, there is no host pointer, and the new buffer is ours.
        unsafe { Ok(Self::own(create!(clCreateBuffer(context.0, flags, len, null_mut()))?)) }
    }

    /// A buffer that holds a copy of `bytes`, of which there is at least one.
    pub(crate) fn with_bytes(context: &RawContext, bytes: &[u8]) -> Result<Self> {
        let flags = cl3::memory::CL_MEM_READ_WRITE | cl3::memory::CL_MEM_COPY_HOST_PTR;
        let start = bytes.as_ptr().cast_mut().cast();
        // SAFETY: the driver only reads the bytes, and only during the call.
        unsafe { Ok(Self::own(create!(clCreateBuffer(context.0, flags, bytes.len(), start))?)) }
    }
}
