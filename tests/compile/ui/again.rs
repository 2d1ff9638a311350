use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn a_copy_sets_each_argument_once(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
    let saxpy = kernels::Saxpy::new(queue).a(1.0).x(x).y(y);
    //~ argument `a` of kernel `saxpy` is set twice
    saxpy.again().a(2.0).a(3.0).launch(global![64])
}

pub fn a_copy_keeps_its_buffers_borrowed(queue: &Queue, x: &Buffer<f32>, y: &mut Buffer<f32>) -> Result<()> {
    let saxpy = kernels::Saxpy::new(queue).a(1.0).x(x).y(y);
    let copy = saxpy.again();
    //~ cannot borrow `*y` as immutable
    let mapped = y.map()?;
    copy.launch(global![64])?;
    drop(mapped);
    Ok(())
}

fn main() {}
