#![deny(warnings)]

use cl_kernels::cl_kernels;

//~ `allow(printf_format)` in the attribute
#[cl_kernels("kernels/tests/compile/warning")]
mod warns {}

#[cl_kernels("kernels/tests/compile/warning", allow(printf_format))]
mod allowed {}

#[cl_kernels("kernels/tests/compile/warning", file("print.cl", allow(printf_format)))]
mod allowed_in_one_file {}

//~ `FAST` is a number, so it is defined even when it is 0
#[cl_kernels(
    source = r"
        #ifndef N
        #define N 4
        #endif
        #if defined(N) && N > 2 && defined(FAST)
        kernel void f() {}
        #endif",
    constants(N: u32 = 4, FAST: u32 = 0)
)]
mod always_defined {}

//~ `allow(double_literal)` in the attribute
#[cl_kernels(source = "kernel void f(global float *x) { *x = 0.1; }", warn(double_literal))]
mod portable {}

#[cl_kernels(source = "kernel void f(global float *x) { *x = 0.1; }")]
mod not_asked {}

fn main() {}
