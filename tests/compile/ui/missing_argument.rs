use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, y: &mut Buffer<f32>) -> Result<()> {
    //~ argument `x` of kernel `saxpy` is not set
    kernels::Saxpy::new(queue).a(2.0).y(y).launch(global![64])
}

pub fn replace(queue: &Queue) {
    //~ argument `a` of kernel `saxpy` is not set
    kernels::Saxpy::new(queue).set_a(2.0);
}

fn main() {}
