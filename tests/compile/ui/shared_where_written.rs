use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, x: &Buffer<f32>, y: &Buffer<f32>) -> Result<()> {
    //~ types differ in mutability
    kernels::Saxpy::new(queue).a(2.0).x(x).y(y).launch(global![64])
}

fn main() {}
