use cl_kernels::{Buffer, Queue, Result, cl_kernels, global, local};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
    //~ kernel `saxpy` is 1-dimensional
    kernels::Saxpy::new(queue).a(2.0).x(x).y(y).launch(global![8, 8])?;
    //~ expected `1`, found `2`
    let size = global![64].local(local![8, 8]);
    kernels::Saxpy::new(queue).a(2.0).x(x).y(y).launch(size)
}

fn main() {}
