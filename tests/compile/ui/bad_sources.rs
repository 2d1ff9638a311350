use cl_kernels::cl_kernels;

//~ bad_sources.rs:8:9: cannot find variable `ouptut`
#[cl_kernels(source = r#"
    kernel void fill(global int *output)
    {
        int i = get_global_id(0);
        ouptut[i] = 1;
    }
"#)]
mod raw {}

//~ bad_sources.rs:15:37: cannot find variable `one`
#[cl_kernels(source = "kernel void fill(global int *out)\n{\n\
                       \t*out = 1 + one;\n}")]
mod escaped {}

//~ the source defines no `__kernel` function
#[cl_kernels(source = "")]
mod empty {}

//~ the attribute takes one path or one `source`
#[cl_kernels("kernels/tests/compile/saxpy.cl", source = "")]
mod both {}

//~ `source` has no folder to pick files from
#[cl_kernels(source = "", exclude = ["old.cl"])]
mod picked {}

//~ cargo sets it only for a package that has a build script
//~ the variable `NO_SUCH_HEADERS` is not set at build time
#[cl_kernels("$OUT_DIR/field.cl", flags = ["-I$NO_SUCH_HEADERS/cl"])]
mod unset {}

fn main() {}
