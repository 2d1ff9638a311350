//! The C API, called directly, with no events.

use crate::Result;
use cl_sys::*;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

pub fn check(status: cl_int) -> Result {
    match status {
        0 => Ok(()),
        _ => Err(format!("the C API returned {status}").into()),
    }
}

pub struct Kernel {
    program: cl_program,
    kernel: cl_kernel,
}

impl Kernel {
    pub fn build(context: &opencl3::context::Context, source: &str, name: &CStr) -> Result<Self> {
        let (text, len, mut status) = (source.as_ptr().cast(), source.len(), 0);
        let options = crate::rig::OPTIONS.as_ptr();
        // SAFETY: the context is live, and each list and string is as long as it is said to be.
        unsafe {
            let program = clCreateProgramWithSource(context.get(), 1, &text, &len, &mut status);
            check(status)?;
            check(clBuildProgram(program, 0, null(), options, None, null_mut()))?;
            let kernel = clCreateKernel(program, name.as_ptr(), &mut status);
            check(status)?;
            Ok(Self { program, kernel })
        }
    }

    /// # Safety
    ///
    /// `value` must fit the parameter.
    pub unsafe fn set<T>(&self, index: u32, value: T) -> Result {
        let value = (&raw const value).cast();
        // SAFETY: the caller vouches for the value.
        check(unsafe { clSetKernelArg(self.kernel, index, size_of::<T>(), value) })
    }

    /// # Safety
    ///
    /// The queue must be live, and the kernel must stay in bounds.
    pub unsafe fn enqueue(&self, queue: cl_command_queue, size: usize, local: Option<&usize>) -> Result {
        let (kernel, local) = (self.kernel, local.map_or(null(), std::ptr::from_ref));
        // SAFETY: the caller vouches for the launch.
        check(unsafe { clEnqueueNDRangeKernel(queue, kernel, 1, null(), &size, local, 0, null(), null_mut()) })
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        // SAFETY: both references are ours.
        unsafe {
            clReleaseKernel(self.kernel);
            clReleaseProgram(self.program);
        }
    }
}

/// # Safety
///
/// The handles must be live.
pub unsafe fn write(queue: cl_command_queue, buffer: cl_mem, data: &[u8]) -> Result {
    let (len, from) = (data.len(), data.as_ptr().cast());
    // SAFETY: the call blocks, and the driver checks the buffer's length.
    check(unsafe { clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, len, from, 0, null(), null_mut()) })
}

/// # Safety
///
/// The handles must be live.
pub unsafe fn read(queue: cl_command_queue, buffer: cl_mem, into: &mut [u8]) -> Result {
    let (len, to) = (into.len(), into.as_mut_ptr().cast());
    // SAFETY: the call blocks, and the driver checks the buffer's length.
    check(unsafe { clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, len, to, 0, null(), null_mut()) })
}

/// Lends `len` zeroed bytes of pinned memory, made as C programs make it.
pub fn with_pinned(rig: &crate::Rig, len: usize, work: impl FnOnce(&mut [u8]) -> Result) -> Result {
    let (context, queue, mut status) = (rig.context.get(), rig.opencl3_queue.get(), 0);
    let access = CL_MAP_READ | CL_MAP_WRITE;
    // SAFETY: the rig's handles are live, and the bytes are mapped for as long as they are lent.
    unsafe {
        let buffer = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, len, null_mut(), &mut status);
        check(status)?;
        let start = clEnqueueMapBuffer(queue, buffer, CL_TRUE, access, 0, len, 0, null(), null_mut(), &mut status);
        check(status)?;
        start.cast::<u8>().write_bytes(0, len);
        let result = work(std::slice::from_raw_parts_mut(start.cast(), len));
        check(clEnqueueUnmapMemObject(queue, buffer, start, 0, null(), null_mut()))?;
        check(clReleaseMemObject(buffer))?;
        result
    }
}
