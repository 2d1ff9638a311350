use cl_kernels::{Buffer, Queue, cl_kernels};

#[cl_kernels(source = "kernel void scale(REAL a, global REAL *x) { *x *= a; }", generic(REAL = [f32, f64]))]
mod kernels {}

pub fn run(queue: &Queue, x: &mut Buffer<f32>) {
    //~ expected a `Buffer<f64>`
    let _ = kernels::Scale::<f64>::new(queue).x(x);
    //~ `REAL` cannot be `i32`
    step(1i32);
}

fn step<T: kernels::Real>(_: T) {}

//~ a generic cannot be a `float`
//~ `f32` is given twice
//~ a generic needs at least two types
//~ write it as `D = [f32, f64]`
//~ write it as `derive(serde::Serialize)`
#[cl_kernels(source = "", generic(A = [float, double], B = [f32, f32], C = [f32], D = f32), derive("Hash"))]
mod options {}

//~ no file uses the generic `RAEL`
#[cl_kernels(source = "typedef float REAL; kernel void f(REAL a) {}", generic(RAEL = [f32, f64]))]
mod unused {}

//~ `REAL` is generic, so it cannot be defined here
#[cl_kernels(source = "#define REAL float\nkernel void f(REAL a) {}", generic(REAL = [f32, f64]))]
mod redefined {}

//~ this is where `T` is `f32`
#[cl_kernels(source = "kernel void f(global T *x) { *x %= 2; }", generic(T = [i32, f32]))]
mod wrong_for_one_type {}

//~ the kernel `sum_float` is not the same where `T` is `f64`
#[cl_kernels(source = "#define P(t) sum_##t\n#define N(t) P(t)\nkernel void N(T)() {}", generic(T = [f32, f64]))]
mod renamed {}

//~ cannot find derive macro `Serialise`
#[cl_kernels(source = "typedef struct { int a; } S; kernel void f(S s) {}", derive(Serialise))]
mod unknown_derive {}

fn main() {}
