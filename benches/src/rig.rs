//! One device and context, as each library sees them.

use crate::Result;
use cl_kernels::{Device, DeviceKind, Queue};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use std::ffi::CStr;

pub const CACHE_VARIABLE: &str = "CL_KERNELS_CACHE";
/// The attribute's default.
pub const OPTIONS: &CStr = c"-cl-std=CL1.2";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Library {
    Ours,
    C,
    Opencl3,
    Ocl,
}

pub const LIBRARIES: [Library; 4] = [Library::Ours, Library::C, Library::Opencl3, Library::Ocl];

/// All but ocl, which cannot wrap a queue or a buffer, use the very same ones.
pub struct Rig {
    pub queue: Queue,
    pub context: Context,
    pub opencl3_queue: CommandQueue,
    pub ocl_queue: ocl::Queue,
}

impl Rig {
    pub fn new() -> Result<Self> {
        let device = Device::best()?;
        let (queue, context) = (Queue::new(&device)?, device.opencl3_context()?);
        // SAFETY: the context is live, and ocl takes a reference of its own.
        let shared = ocl::Context::from(unsafe { ocl::core::Context::from_raw_copied_ptr(context.get()) });
        Ok(Self {
            ocl_queue: ocl::Queue::new(&shared, shared.devices()[0], None)?,
            opencl3_queue: queue.to_opencl3(),
            queue,
            context,
        })
    }

    pub fn describe(&self) -> Result<String> {
        let device = self.queue.device();
        Ok(format!(
            "Device: {} ({}, driver {}, {} compute units)",
            device.name(),
            device.platform(),
            device.to_opencl3().driver_version()?,
            device.compute_units()
        ))
    }

    pub fn is_cpu(&self) -> bool {
        self.queue.device().kind() == DeviceKind::Cpu
    }

    /// Waits as a user of `library` would.
    pub fn finish(&self, library: Library) -> Result {
        match library {
            Library::Ours => self.queue.finish()?,
            Library::C | Library::Opencl3 => self.opencl3_queue.finish()?,
            Library::Ocl => self.ocl_queue.finish()?,
        }
        Ok(())
    }

    pub fn opencl3_kernel(&self, source: &str, name: &str) -> Result<opencl3::kernel::Kernel> {
        let program =
            opencl3::program::Program::create_and_build_from_source(&self.context, source, OPTIONS.to_str()?)?;
        Ok(opencl3::kernel::Kernel::create(&program, name)?)
    }

    pub fn ocl_program(&self, source: &str) -> Result<ocl::Program> {
        let context = self.ocl_queue.context();
        Ok(ocl::Program::builder().src(source).cmplr_opt(OPTIONS.to_str()?).build(&context)?)
    }

    pub fn ocl_buffer<T: ocl::OclPrm>(&self, data: &[T]) -> Result<ocl::Buffer<T>> {
        let buffer = ocl::Buffer::builder().queue(self.ocl_queue.clone()).len(data.len()).build()?;
        buffer.write(data).enq()?;
        Ok(buffer)
    }
}

pub fn ocl_to_vec<T: ocl::OclPrm>(buffer: &ocl::Buffer<T>) -> Result<Vec<T>> {
    let mut data = vec![T::default(); buffer.len()];
    buffer.read(&mut data).enq()?;
    Ok(data)
}
