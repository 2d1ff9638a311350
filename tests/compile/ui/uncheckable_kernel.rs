use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, out: &mut Buffer<i32>) -> Result<()> {
    //~ unsafe_because_it_uses_inline_assembly__at_kernels_tests_compile_saxpy_cl_line_
    kernels::UsesAssembly::new(queue).out(out).launch(global![1])
}

fn main() {}
