use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, out: &mut Buffer<i32>) -> Result<()> {
    //~ call to unsafe function
    kernels::UsesAssembly::new(queue).out(out).launch(global![1])
}

fn main() {}
