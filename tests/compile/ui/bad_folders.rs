use cl_kernels::cl_kernels;

//~ did you mean `kernels/tests/compile/syntax`?
#[cl_kernels("kernels/tests/compile/sytnax/")]
mod missing {}

//~ has no `.cl` file
#[cl_kernels("kernels/tests/compile/empty")]
mod empty {}

//~ defines no `__kernel` function
#[cl_kernels("kernels/tests/compile/no_kernels")]
mod no_kernels {}

//~ expected the path of a folder or file first
#[cl_kernels]
mod no_path {}

//~ belongs on a module
#[cl_kernels("kernels/tests/compile/saxpy.cl")]
pub struct NotAModule;

fn main() {}
