//! `#if`s on a device's macros.

use crate::{answer, queue};
use cl_kernels::{Buffer, cl_kernels, global};

#[cl_kernels("kernels/tests/attribute/branches")]
mod kernels {}

#[test]
fn the_device_chooses_the_branch() {
    assert_eq!(answer!(kernels::SameSignature), 2);
}

#[test]
fn a_signature_that_differs_on_the_device_is_an_error() {
    let queue = queue();
    let mut out = Buffer::<i64>::zeroed(&queue, 1).unwrap();
    let kernel = kernels::OtherSignature::new(&queue).out(&mut out);
    // SAFETY: on either branch the kernel writes at most eight bytes.
    let unchecked = unsafe { kernel.launch_unchecked(global![1]) };
    for result in [kernel.launch(global![1]), unchecked] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains("other_signature") && error.contains("argument `out`"), "{error}");
    }
    assert_eq!(out.to_vec().unwrap(), [0]);
}
