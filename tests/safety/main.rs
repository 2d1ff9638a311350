//! The safe launch: what faults, what does not, and what is proved beforehand.

mod accesses;
mod faults;
mod harness;
mod proofs;

use cl_kernels::{Device, Queue};

fn queue() -> Queue {
    Queue::new(&Device::best().unwrap()).unwrap()
}
