use cl_kernels::{Buffer, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/tests/attribute/required/width.cl", constants(NX: u32))]
mod kernels {}

pub fn run(queue: &Queue, out: &mut Buffer<i32>) -> Result<()> {
    //~ constant `NX` of kernel `width` is not set
    kernels::Width::new(queue).build()?;
    //~ constant `NX` of kernel `constants` is not set
    kernels::Constants::new(queue).out(out).launch(global![1])?;
    //~ constant `NX` of kernel `width` is set twice
    kernels::Width::new(queue).nx(1).nx(2).build()
}

fn main() {}
