use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, x: &Buffer<i32>, y: &mut Buffer<f32>) -> Result<()> {
    kernels::Saxpy::new(queue)
        //~ expected `f32`, found `f64`
        .a(2.0f64)
        //~ expected a `Buffer<f32>` or a slice of one
        .x(x)
        .y(y)
        .launch(global![64])
}

fn main() {}
