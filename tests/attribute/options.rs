//! `flags`, `exclude` and `file(..)`.

use crate::output;
use cl_kernels::{Buffer, cl_kernels, global};
use kernels::{sum, sum_i64};

#[cl_kernels(
    "kernels/tests/attribute/options/src/",
    flags = [
        "-DFACTOR=2",
        "-Ikernels/tests/attribute/options/vendor",
        "-include", "kernels/tests/attribute/options/vendor/bias.h",
        "-cl-mad-enable",
    ],
    exclude = ["templates/skeleton.cl"],
    file("sum.cl", flags = ["-DT=float"]),
    file("sum.cl", module = sum_i64, flags = ["-DT=long"]),
    file("unchecked.cl", check = false),
)]
mod kernels {}

/// The other files of this folder would not compile without their flags.
#[cl_kernels("kernels/tests/attribute/options/src/", only = [], file("unchecked.cl", flags = ["-DFACTOR=3", "-DBIAS=0"], check = false))]
mod named_alone {}

#[cl_kernels("kernels/tests/attribute/", only = ["branches"])]
mod picked {}

#[test]
fn only_leaves_the_rest_of_the_folder_alone() {
    assert_eq!(named_alone::FACTOR, 3);
    assert_eq!(crate::answer!(picked::SameSignature), 2);
}

#[test]
fn one_file_gives_a_module_for_each_set_of_flags() {
    let floats = output(1, |queue, summary| {
        let values = Buffer::from_slice(queue, &[0.25f32, 0.5])?;
        sum::Sum::new(queue).values(&values).count(2).summary(summary).launch(global![1])
    });
    assert_eq!(floats, [sum::types::Summary::new(101.5, 2)]);

    let longs = output(1, |queue, summary| {
        let values = Buffer::from_slice(queue, &[1i64 << 40, 1])?;
        sum_i64::Sum::new(queue).values(&values).count(2).summary(summary).launch(global![1])
    });
    assert_eq!(longs, [sum_i64::types::Summary::new((1 << 41) + 102, 2)]);
}

#[test]
fn types_that_flags_make_different_get_a_suffix() {
    assert_eq!(size_of::<kernels::types::Summary>(), 8);
    assert_eq!(size_of::<kernels::types::Summary_2>(), 16);
}

#[test]
fn a_flags_define_is_a_constant() {
    assert_eq!((kernels::FACTOR, kernels::BIAS), (2, 100));
}

#[test]
#[forbid(unused_unsafe)]
fn a_file_that_opts_out_of_checking_runs_unsafely() {
    let out = output(1, |queue, out| {
        // SAFETY: the kernel writes one `int`, and the buffer has one.
        unsafe { kernels::OptedOut::new(queue).out(out).launch(global![1]) }
    });
    assert_eq!(out, [102]);
}
