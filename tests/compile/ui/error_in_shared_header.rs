//~ kernels/tests/compile/shared_header/helper.h:1:27
#[cl_kernels::cl_kernels("kernels/tests/compile/shared_header")]
mod kernels {}

fn main() {}
