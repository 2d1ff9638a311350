#![deny(warnings)]

use cl_kernels::cl_kernels;

//~ `allow(printf_format)` in the attribute
#[cl_kernels("kernels/tests/compile/warning")]
mod warns {}

#[cl_kernels("kernels/tests/compile/warning", allow(printf_format))]
mod allowed {}

#[cl_kernels("kernels/tests/compile/warning", file("print.cl", allow(printf_format)))]
mod allowed_in_one_file {}

fn main() {}
