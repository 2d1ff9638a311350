//! Kernels in a string, and behind a build-time variable.

use crate::{answer, output};
use cl_kernels::{Buffer, Error, cl_kernels, global};

const LINE_BEFORE: u32 = line!();
#[cl_kernels(
    source = r#"
        #include "kernels/tests/attribute/options/vendor/bias.h"
        #include <scale.h>
        kernel void fill(global int *out) { out[get_global_id(0)] = BIAS + FACTOR; }
    "#,
    flags = ["-DFACTOR=3", "-I", "$CARGO_MANIFEST_DIR/kernels/tests/attribute/options/vendor"],
)]
mod inline {}

#[cl_kernels(
    "$CARGO_MANIFEST_DIR/kernels/tests/attribute/branches",
    file("${CARGO_MANIFEST_DIR}/kernels/tests/attribute/includes/add.cl")
)]
mod found {}

#[test]
fn a_string_is_a_program() {
    let out = output(2, |queue, out| inline::source::Fill::new(queue).out(out).launch(global![2]));
    assert_eq!(out, [103; 2]);
}

#[test]
fn a_fault_in_a_string_names_the_rust_files_line() {
    let queue = crate::queue();
    let mut out = Buffer::zeroed(&queue, 2).unwrap();
    inline::Fill::new(&queue).out(&mut out).launch(global![3]).unwrap();
    let error = out.to_vec().unwrap_err();
    assert!(matches!(error, Error::Fault { .. }), "{error}");
    assert!(error.to_string().contains(&format!("sources.rs:{}:45", LINE_BEFORE + 5)), "{error}");
}

#[test]
fn a_variable_starts_a_path() {
    assert_eq!(answer!(found::branches::SameSignature), 2);
    assert_eq!(answer!(found::add::Apply), 9);
}
