//! Launching again with one value changed.

use crate::queue;
use cl_kernels::{Buffer, Error, cl_kernels, global};

#[cl_kernels(
    source = "kernel void put(uchar set_at, global int *out, int at, long value) { out[at] = value + set_at; }"
)]
mod kernels {}

/// The argument `set_at` keeps its name, so the method that replaces `at` gets a suffix.
#[test]
fn only_the_replaced_value_changes() {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 3).unwrap();
    let mut put = kernels::Put::new(&queue).value(10).at(0).set_at(1).out(&mut out);
    put.launch(global![1]).unwrap();
    put.set_at_2(1).launch(global![1]).unwrap();
    put.set_value(20).set_at_2(2).launch(global![1]).unwrap();
    assert_eq!(out.to_vec().unwrap(), [11, 11, 21]);
}

#[test]
fn a_replaced_value_is_proved_anew() {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 3).unwrap();
    let mut put = kernels::Put::new(&queue).value(10).at(0).set_at(1).out(&mut out);
    put.launch(global![1]).unwrap();
    put.set_at_2(3).launch(global![1]).unwrap();
    assert!(matches!(out.to_vec(), Err(Error::Fault { .. })));
}
