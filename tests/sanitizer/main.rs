//! The sanitizer: each mistake is reported, and its mended twin is not.

mod case;
mod global_races;
mod indices;
mod launches;
mod local_memory;
mod ordering;
mod results;
#[allow(dead_code, reason = "the runtime's tests use the rest")]
#[path = "../runtime/support.rs"]
mod support;

use cl_kernels::{Device, Queue};

fn queue() -> Queue {
    Queue::with_sanitizer(&Device::best().unwrap()).unwrap()
}
