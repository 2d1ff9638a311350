//! Adds one typed kernel to a program that is written with opencl3.

mod common;

use cl_kernels::{Buffer, Queue, cl_kernels, global};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::memory::{self, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::CL_BLOCKING;
use std::error::Error;

#[cl_kernels("kernels/examples/collatz.cl")]
mod kernels {}

const COUNT: usize = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    // The program as it was.
    let device = Device::new(*get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("no device")?);
    let context = Context::from_device(&device)?;
    let their_queue = CommandQueue::create_default(&context, 0)?;
    let mut numbers: Vec<u32> = (1..).take(COUNT).collect();
    let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    // SAFETY: `numbers` holds `COUNT` elements, which are copied during the call.
    let their_buffer = unsafe { memory::Buffer::<u32>::create(&context, flags, COUNT, numbers.as_mut_ptr().cast()) }?;

    // The new kernel, on the same queue and buffer.
    // SAFETY: the queue is live and in order, and the buffer is initialised and used on no other.
    let (queue, mut buffer) = unsafe {
        let queue = Queue::from_opencl3(&their_queue)?;
        let buffer = Buffer::from_opencl3(&queue, &their_buffer)?;
        (queue, buffer)
    };
    kernels::Collatz::new(&queue).numbers(&mut buffer).launch(global![COUNT])?;
    // opencl3's reads know nothing of faults, so ask for any here.
    queue.finish()?;

    // The program goes on as it did.
    let mut steps = vec![0; COUNT];
    // SAFETY: the read blocks, and `steps` is as long as the buffer.
    unsafe { their_queue.enqueue_read_buffer(&their_buffer, CL_BLOCKING, 0, &mut steps, &[]) }?;
    assert!(steps.into_iter().eq(numbers.into_iter().map(common::collatz_steps)));
    println!("Ran a typed kernel on opencl3's queue, on {}", device.name()?);
    Ok(())
}
