#[cl_kernels::cl_kernels(
    "kernels/tests/compile/syntax",
    //~ did you mean `flags`?
    flag = ["-DN=1"],
    //~ -cl-mad-enable
    flags = ["-cl-mad-enabel"],
    //~ write it as `exclude = ["old.cl"]`
    exclude = "first.cl",
    //~ did you mean `printf_format`?
    allow(printf_fromat),
    //~ did you mean `module`?
    file("first.cl", modul = one),
    constants(
        //~ a constant cannot be a `usize`
        COUNT: usize = 1,
        //~ expected a number that fits `u8`
        LEVEL: u8 = 256,
        //~ write it as `RADIUS: u32 = 4`
        RADIUS = 4,
    ),
    //~ did you mean `second.cl`?
    exclude = ["secnod.cl"],
    //~ `first.cl` is given twice
    file("first.cl"),
    //~ `third.cl` does not exist
    file("third.cl"),
    //~ there is already a module called `types`
    file("second.cl", module = types),
)]
mod kernels {}

pub fn run(queue: &cl_kernels::Queue) {
    let _ = kernels::First::new(queue);
}

fn main() {}
