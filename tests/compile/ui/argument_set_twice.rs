use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
    //~ argument `a` of kernel `saxpy` is set twice
    kernels::Saxpy::new(queue).a(2.0).x(x).y(y).a(3.0).launch(global![64])
}

fn main() {}
