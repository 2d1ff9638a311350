//! Raw calls into the driver, and handles that release themselves.
//!
//! The wrappers in `opencl3` make an event for every command and panic when a release fails, so the
//! runtime holds raw handles instead.

use crate::{Error, Result};
use bytemuck::Pod;
use cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The driver's functions.
///
/// # Safety
///
/// They are declared safe but are not: each call must follow the OpenCL specification.
#[inline]
pub(crate) unsafe fn functions() -> Option<&'static cl3::OpenClRuntime> {
    cl3::load_library().as_ref().ok()
}

#[inline]
pub(crate) fn check(function: &'static str, status: Option<i32>) -> Result<()> {
    match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        0 => Ok(()),
        code => Err(Error::Driver {
            function,
            code,
            kernel: None,
        }),
    }
}

/// Calls a function that returns a status.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::check(
            stringify!($function),
            match $crate::driver::functions() {
                Some(functions) => functions.$function($($argument),*),
                None => None,
            },
        )
    };
}

/// Calls a function that returns a pointer, and takes the address of a status last.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let pointer = match $crate::driver::functions() {
            Some(functions) => functions.$function($($argument,)* &raw mut status),
            None => None,
        };
        $crate::driver::check(stringify!($function), pointer.map(|_| status))
            .map(|()| pointer.unwrap_or(std::ptr::null_mut()))
    }};
}

/// Calls a `clGet…Info` function, and gives its [`Info`].
macro_rules! query {
    ($function:ident($($argument:expr),*)) => {
        $crate::driver::Info::read(|size, value, size_needed| {
            $crate::driver::call!($function($($argument,)* size, value, size_needed))
        })
    };
}

pub(crate) use {call, create, query};

/// The bytes of an answer from the driver.
pub(crate) struct Info(Vec<u8>);

impl Info {
    pub(crate) fn read(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Self> {
        let mut size = 0;
        ask(0, null_mut(), &raw mut size)?;
        // Drivers store whole words, so the room must be aligned for them.
        let mut words = vec![0_u64; size.div_ceil(8)];
        if size > 0 {
            ask(size, words.as_mut_ptr().cast(), null_mut())?;
        }
        Ok(Self(bytemuck::cast_slice(&words)[..size].to_vec()))
    }

    pub(crate) fn list<T: Pod>(&self) -> Vec<T> {
        self.0
            .chunks_exact(size_of::<T>())
            .map(bytemuck::pod_read_unaligned)
            .collect()
    }

    /// The first value, or zero if the driver gave none.
    pub(crate) fn value<T: Pod>(&self) -> T {
        self.0
            .get(..size_of::<T>())
            .map_or_else(T::zeroed, bytemuck::pod_read_unaligned)
    }

    pub(crate) fn handle(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.value())
    }

    pub(crate) fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.0);
        text.trim_matches(|c: char| c == '\0' || c.is_whitespace())
            .to_owned()
    }
}

macro_rules! handles {
    ($($name:ident: $retain:ident, $release:ident;)*) => {$(
        /// Owns one reference to an OpenCL object.
        #[derive(Debug)]
        pub(crate) struct $name(*mut c_void);

        // SAFETY: OpenCL calls are thread-safe, but for setting a kernel's arguments, which is done
        // under the device's lock.
        unsafe impl Send for $name {}
        // SAFETY: as for `Send`.
        unsafe impl Sync for $name {}

        impl $name {
            /// # Safety
            ///
            /// The caller gives up one reference to a live object of this kind.
            pub(crate) unsafe fn own(handle: *mut c_void) -> Self {
                Self(handle)
            }

            /// # Safety
            ///
            /// The handle must be a live object of this kind.
            pub(crate) unsafe fn retain(handle: *mut c_void) -> Self {
                // SAFETY: the object is live, which is also all that the call needs to succeed.
                let _ = unsafe { call!($retain(handle)) };
                Self(handle)
            }

            #[inline]
            pub(crate) fn get(&self) -> *mut c_void {
                self.0
            }
        }

        impl Clone for $name {
            fn clone(&self) -> Self {
                // SAFETY: `self` keeps the object alive.
                unsafe { Self::retain(self.0) }
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this reference is ours. Nothing can be done about a failure.
                let _ = unsafe { call!($release(self.0)) };
            }
        }
    )*};
}

handles! {
    RawContext: clRetainContext, clReleaseContext;
    RawQueue: clRetainCommandQueue, clReleaseCommandQueue;
    RawMemory: clRetainMemObject, clReleaseMemObject;
    RawSampler: clRetainSampler, clReleaseSampler;
    RawProgram: clRetainProgram, clReleaseProgram;
    RawKernel: clRetainKernel, clReleaseKernel;
    RawEvent: clRetainEvent, clReleaseEvent;
}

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
        let event = unsafe {
            RawEvent::of(|event| call!(clEnqueueMarkerWithWaitList(self.0, 0, null(), event)))
        }?;
        self.flush()?;
        Ok(event)
    }

    /// Holds back later commands until `event` has ended.
    pub(crate) fn wait_for(&self, event: &RawEvent) -> Result<()> {
        // SAFETY: the queue is live, and the list is one live event.
        unsafe {
            call!(clEnqueueBarrierWithWaitList(
                self.0,
                1,
                &raw const event.0,
                null_mut()
            ))
        }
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
            call!(clEnqueueReadBuffer(
                self.0,
                from.0,
                blocks,
                offset,
                len,
                to.cast(),
                0,
                null(),
                event
            ))
        }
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
            call!(clEnqueueWriteBuffer(
                self.0,
                to.0,
                blocks,
                offset,
                len,
                from.cast(),
                0,
                null(),
                event
            ))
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
            call!(clEnqueueCopyBuffer(
                self.0,
                from.0.0,
                to.0.0,
                from.1,
                to.1,
                len,
                0,
                null(),
                event
            ))
        };
        match event {
            // SAFETY: the call stores an event.
            Some(event) => unsafe { RawEvent::of(enqueue) }.map(|new| *event = Some(new)),
            None => enqueue(null_mut()),
        }
    }

    /// Maps part of a buffer, and blocks until it is there.
    pub(crate) fn map(
        &self,
        buffer: &RawMemory,
        flags: u64,
        offset: usize,
        len: usize,
    ) -> Result<*mut u8> {
        // SAFETY: both objects are live, and the driver checks the range.
        unsafe {
            create!(clEnqueueMapBuffer(
                self.0,
                buffer.0,
                1,
                flags,
                offset,
                len,
                0,
                null(),
                null_mut()
            ))
        }
        .map(<*mut c_void>::cast)
    }

    /// # Safety
    ///
    /// `start` must be a mapping of `buffer` that is never used again.
    pub(crate) unsafe fn unmap(&self, buffer: &RawMemory, start: *mut u8) -> Result<()> {
        // SAFETY: the caller vouches for the mapping.
        unsafe {
            call!(clEnqueueUnmapMemObject(
                self.0,
                buffer.0,
                start.cast(),
                0,
                null(),
                null_mut()
            ))
        }
    }
}

impl RawMemory {
    /// A buffer whose contents are undefined.
    pub(crate) fn allocate(context: &RawContext, flags: u64, len: usize) -> Result<Self> {
        // SAFETY: the context is live, there is no host pointer, and the new buffer is ours.
        unsafe {
            Ok(Self::own(create!(clCreateBuffer(
                context.0,
                flags,
                len,
                null_mut()
            ))?))
        }
    }

    /// A buffer that holds a copy of `bytes`, of which there is at least one.
    pub(crate) fn with_bytes(context: &RawContext, bytes: &[u8]) -> Result<Self> {
        let flags = cl3::memory::CL_MEM_READ_WRITE | cl3::memory::CL_MEM_COPY_HOST_PTR;
        let start = bytes.as_ptr().cast_mut().cast();
        // SAFETY: the driver only reads the bytes, and only during the call.
        unsafe {
            Ok(Self::own(create!(clCreateBuffer(
                context.0,
                flags,
                bytes.len(),
                start
            ))?))
        }
    }
}

/// Locks a mutex even after a panic, so that dropping things never panics in turn.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
