use cl_kernels::{Buffer, Queue, Result, cl_kernels};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn run(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
    //~ takes 1 argument but 0 arguments were supplied
    kernels::Saxpy::new(queue).a(2.0).x(x).y(y).launch()?;
    //~ needs a `Global<1>`
    kernels::Saxpy::new(queue).a(2.0).x(x).y(y).launch(1024usize)
}

fn main() {}
