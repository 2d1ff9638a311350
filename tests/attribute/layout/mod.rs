//! Random structs and unions have the same layout in Rust as on the device.
//!
//! The generated files are committed, so that the test binary runs where there is no cargo. After
//! changing the generator, run this test once with `UPDATE_LAYOUT_CASES=1`.

mod generator;

use crate::output;
use cl_kernels::{cl_kernels, global};

#[cl_kernels("kernels/tests/attribute/layout")]
mod kernels {}

/// Each type's size and then its fields' offsets, in the order in which the kernel writes them.
macro_rules! measure {
    ($($ty:ident { $($field:ident)* })*) => {
        [$(
            (concat!("the size of ", stringify!($ty)), size_of::<kernels::types::$ty>()),
            $((
                concat!("the offset of ", stringify!($ty), ".", stringify!($field)),
                std::mem::offset_of!(kernels::types::$ty, $field),
            ),)*
        )*]
    };
}

#[test]
fn the_device_agrees_on_every_size_and_offset() {
    let in_rust = include!("cases.in");
    let on_device = output::<u32>(in_rust.len(), |queue, out| {
        // SAFETY: the kernel writes one number for each of `in_rust`, and reads nothing.
        unsafe { kernels::Measure::new(queue).out(out).launch_unchecked(global![1]) }
    });
    for ((what, in_rust), on_device) in in_rust.into_iter().zip(on_device) {
        assert_eq!(in_rust, on_device as usize, "{what}");
    }
}

#[test]
fn the_committed_cases_are_the_generators() {
    let cases = generator::cases(0x00c1_2024, 150);
    if std::env::var_os("UPDATE_LAYOUT_CASES").is_some() {
        std::fs::write("kernels/tests/attribute/layout/random.cl", &cases.kernel).unwrap();
        std::fs::write("tests/attribute/layout/cases.in", &cases.rust).unwrap();
        return;
    }
    let kernel = include_str!("../../../kernels/tests/attribute/layout/random.cl");
    assert!(kernel.lines().eq(cases.kernel.lines()), "random.cl is stale");
    assert!(include_str!("cases.in").lines().eq(cases.rust.lines()), "cases.in is stale");
}
