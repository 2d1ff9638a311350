//! Raw calls into the driver, and handles that release themselves.
//!
//! The wrappers in `opencl3` make an event for every command and panic when a release fails, so the
//! runtime holds raw handles instead.

mod commands;
mod fill;
mod pinned;
pub(crate) mod profiler;
mod spares;
pub(crate) mod staging;

pub(crate) use commands::EventOut;
pub(crate) use pinned::Block;
pub(crate) use spares::Spares;

use crate::error::{Error, Result};
use bytemuck::Pod;
use cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use std::ffi::c_void;
use std::ptr::null_mut;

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
        code => Err(Error::Driver { function, code, kernel: None }),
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
        self.0.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    /// The first value, or zero if the driver gave none.
    pub(crate) fn value<T: Pod>(&self) -> T {
        self.0.get(..size_of::<T>()).map_or_else(T::zeroed, bytemuck::pod_read_unaligned)
    }

    pub(crate) fn handle(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.value())
    }

    pub(crate) fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.0);
        text.trim_matches(|c: char| c == '\0' || c.is_whitespace()).to_owned()
    }
}

macro_rules! handles {
    ($($name:ident: $retain:ident, $release:ident;)*) => {$(
        /// Owns one reference to an OpenCL object.
        #[derive(Debug)]
        pub(crate) struct $name(*mut c_void);

        // SAFETY: OpenCL calls are thread-safe, but for setting a kernel's arguments, which is done
        // through `&mut`.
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
