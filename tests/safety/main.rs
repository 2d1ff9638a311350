//! The safe launch: what faults, what does not, and what is proved beforehand.

mod accesses;
mod barriers;
mod device_branches;
mod escapes;
mod faults;
mod generated;
mod generated_kernels;
#[allow(dead_code, reason = "the scripts use the rest")]
mod harness;
mod proofs;
mod stored_pointers;
mod vendors;

use cl_kernels::{Device, Queue};

fn queue() -> Queue {
    Queue::new(&Device::best().unwrap()).unwrap()
}
