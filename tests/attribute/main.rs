//! What the attribute generates, run on a device.

mod booleans;
mod branches;
mod classic;
mod constants;
mod derives;
mod generics;
mod includes;
mod layout;
mod names;
mod options;
mod relaunch;
mod sources;
mod types;

use cl_kernels::bytemuck::Pod;
use cl_kernels::{Buffer, Device, Queue, Result};

fn queue() -> Queue {
    Queue::new(&Device::best().unwrap()).unwrap()
}

/// What `launch` leaves in a zeroed buffer of this length.
fn output<T: Pod>(len: usize, launch: impl FnOnce(&Queue, &mut Buffer<T>) -> Result<()>) -> Vec<T> {
    let queue = queue();
    let mut buffer = Buffer::zeroed(&queue, len).unwrap();
    launch(&queue, &mut buffer).unwrap();
    buffer.to_vec().unwrap()
}

/// The number that a kernel of one work-item writes to its only argument, `out`.
macro_rules! answer {
    ($kernel:ty) => {
        crate::output::<i32>(1, |queue, out| <$kernel>::new(queue).out(out).launch(cl_kernels::global![1]))[0]
    };
}
use answer;
