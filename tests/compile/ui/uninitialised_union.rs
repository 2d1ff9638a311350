#[cl_kernels::cl_kernels("kernels/tests/attribute/types")]
mod kernels {}

fn main() {
    //~ has no field named `low`
    let _ = kernels::types::Word { low: 1 };
}
