//~ kernels/tests/compile/broken/hex.cl:1:
//~ kernels/tests/compile/broken/hex.cl:3:
#[cl_kernels::cl_kernels("kernels/tests/compile/broken")]
mod kernels {}

pub fn run(queue: &cl_kernels::Queue) {
    let _ = kernels::HexToBytes::new(queue).length(2);
}

fn main() {}
