use cl_kernels::{Buffer, Queue, Result, cl_kernels, global, local};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
    //~ expected `Offset<1>`, found `Local<1>`
    let size = global![64].offset(local![1]);
    kernels::Saxpy::new(queue).a(2.0).x(x).y(y).launch(size)
}

fn main() {}
