use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, text: &mut Buffer<u8>) -> Result<()> {
    //~ no method named `txet`
    kernels::HelloWorld::new(queue).txet(text).launch(global![1])
}

fn main() {}
