use cl_kernels::cl_kernels;

//~ no file uses the constant `RADIOS`
#[cl_kernels("kernels/tests/compile/window.cl", flags = ["-DTAPS=3", "-DRADIUS=1"], constants(RADIOS: u32 = 4))]
mod unused {}

//~ `TAPS`
#[cl_kernels("kernels/tests/compile/window.cl", constants(TAPS: u32 = 3, RADIUS: u32 = 4))]
mod changes_a_type {}

fn main() {}
