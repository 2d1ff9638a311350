use cl_kernels::{Buffer, Null, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/compile/saxpy.cl")]
mod kernels {}

pub fn null_is_only_an_argument(queue: &Queue, y: &mut Buffer<f32>) -> Result<()> {
    //~ expected a `Buffer<f32>` or a slice of one
    y.copy_from(&Null)?;
    //~ types differ in mutability
    kernels::Saxpy::new(queue).a(2.0).x(&Null).y(&Null).launch(global![64])
}

pub fn a_split_borrows_its_buffer(queue: &Queue, y: &mut Buffer<f32>) -> Result<()> {
    let (mut top, _) = y.split_at_mut(64)?;
    //~ cannot borrow `*y` as immutable
    kernels::Saxpy::new(queue).a(2.0).x(y).y(&mut top).launch(global![64])
}

pub fn a_lane_must_exist(vector: cl_kernels::Float3) -> f32 {
    //~ no method named `w`
    vector.w()
}

fn main() {}
