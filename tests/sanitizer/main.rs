//! The sanitizer: each mistake is reported, and its mended twin is not.

mod case;
mod generated;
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

/// `scripts/sanitizer/compare.py` runs many more.
#[test]
fn generated_kernels_have_the_races_that_are_reported_and_no_others() {
    for seed in 0..8 {
        let kernel = generated::Kernel::new(seed);
        let report = kernel.judge(&queue()).unwrap_or_else(|problem| panic!("{problem}\n{kernel}"));
        assert_eq!(report.is_some(), seed % 2 == 1, "{kernel}");
    }
}
