use cl_kernels::cl_kernels;

//~ no file uses the constant `RADIOS`
#[cl_kernels("kernels/tests/compile/window.cl", flags = ["-DTAPS=3", "-DRADIUS=1"], constants(RADIOS: u32 = 4))]
mod unused {}

//~ `TAPS`
#[cl_kernels("kernels/tests/compile/window.cl", constants(TAPS: u32 = 3, RADIUS: u32 = 4))]
mod changes_a_type {}

//~ expected `true` or `false`
#[cl_kernels("kernels/tests/compile/window.cl", constants(TAPS: bool = 1))]
mod not_a_bool {}

//~ test it with `#ifdef FAST`
#[cl_kernels(source = "kernel void f(global int *out) { *out = FAST; }", constants(FAST: bool = false))]
mod undefined_when_false {}

//~ `FORCE` would change a kernel's signature
#[cl_kernels(source = "kernel void f(\n#ifdef FORCE\nint force,\n#endif\nint n) {}", constants(FORCE: bool))]
mod changes_a_signature {}

fn main() {}
