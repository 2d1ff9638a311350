use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, y: &mut Buffer<f32>) -> Result<()> {
    //~ argument `x` of kernel `saxpy` is not set
    kernels::Saxpy::new(queue).a(2.0).y(y).launch(global![64])
}

pub fn repeat(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    //~ argument `a` of kernel `saxpy` is not set
    let _ = kernels::Saxpy::new(queue).x(x).y(y).again();
}

fn main() {}
