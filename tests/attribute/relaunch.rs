//! Launching again with some arguments changed.

use crate::queue;
use cl_kernels::{Buffer, Error, cl_kernels, global};

#[cl_kernels(source = "
    kernel void put(uchar offset, global int *out, int at, long value) { out[at] = value + offset; }
    kernel void named(global int *out, int again) { out[again] = 1; }")]
mod kernels {}

#[test]
fn only_what_is_set_anew_changes() {
    let queue = queue();
    let [mut out, mut other] = [3, 1].map(|len| Buffer::zeroed(&queue, len).unwrap());
    let put = kernels::Put::new(&queue).value(10).at(0).offset(1).out(&mut out);
    put.again().value(20).at(2).launch(global![1]).unwrap();
    put.again().at(1).launch(global![1]).unwrap();
    put.again().out(&mut other).offset(5).launch(global![1]).unwrap();
    put.launch(global![1]).unwrap();
    assert_eq!((out.to_vec().unwrap(), other.to_vec().unwrap()), (vec![11, 11, 21], vec![15]));
}

/// The argument `again` keeps its name, so the method gets a suffix.
#[test]
fn a_new_value_is_proved_anew() {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 3).unwrap();
    let named = kernels::Named::new(&queue).again(2).out(&mut out);
    named.launch(global![1]).unwrap();
    named.again_2().again(3).launch(global![1]).unwrap();
    assert!(matches!(out.to_vec(), Err(Error::Fault { .. })));
}
