//! The bugs for which `scripts/drivers` leaves tests out, shown with plain opencl3.
//!
//! Each test passes on a sound driver. The script leaves a test out only while the one here fails.

use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::Kernel;
use opencl3::memory::{CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_READ_ONLY};
use opencl3::program::Program;

fn context() -> Context {
    Context::from_device(&Device::new(get_all_devices(CL_DEVICE_TYPE_ALL).unwrap()[0])).unwrap()
}

fn kernel(context: &Context, source: &str) -> Kernel {
    Kernel::create(&Program::create_and_build_from_source(context, source, "").unwrap(), "run").unwrap()
}

#[test]
fn an_image_over_a_buffer_has_formats() {
    let formats = context().get_supported_image_formats(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE1D_BUFFER);
    assert!(!formats.unwrap().is_empty());
}

#[test]
fn a_required_local_size_is_reported() {
    let context = context();
    let kernel = kernel(&context, "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void run(global int *x) {}");
    assert_eq!(kernel.get_compile_work_group_size(context.default_device()).unwrap(), [4, 1, 1]);
}
