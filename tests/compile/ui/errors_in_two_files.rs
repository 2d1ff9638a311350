//~ kernels/tests/compile/syntax/first.cl:
//~ kernels/tests/compile/syntax/second.cl:3:12
#[cl_kernels::cl_kernels("kernels/tests/compile/syntax")]
mod kernels {}

pub fn run(queue: &cl_kernels::Queue) {
    let _ = kernels::First::new(queue);
    let _ = kernels::second::Second::new(queue).value(1);
}

fn main() {}
