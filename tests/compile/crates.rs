//! Users' own crates, outside the checkout.

use crate::scratch::{self, Scratch};
use std::fs;
use std::process::Command;

pub const FIRST_PROGRAM: &str = r#"
use cl_kernels::{cl_kernels, global, Buffer, Device, Queue};

#[cl_kernels("kernels/")]
mod kernels {}

fn main() -> cl_kernels::Result<()> {
    let queue = Queue::new(&Device::best()?)?;
    let input = Buffer::from_slice(&queue, &[2.0f32; 1024])?;
    let mut output = Buffer::<f32>::zeroed(&queue, 1024)?;

    kernels::Square::new(&queue)
        .input(&input)
        .output(&mut output)
        .count(1024)
        .launch(global![1024])?;

    assert_eq!(output.to_vec()?, [4.0; 1024]);
    Ok(())
}
"#;

pub const SQUARE: &str = "
__kernel void square(__global const float *input, __global float *output, uint count)
{
    size_t i = get_global_id(0);
    if (i < count)
        output[i] = input[i] * input[i];
}
";

fn build_first_program(name: &str) -> Scratch {
    let scratch = Scratch::package(name, "2024", "");
    scratch.write("src/main.rs", FIRST_PROGRAM);
    scratch.write("kernels/square.cl", SQUARE);
    scratch.succeed(&["build"]);
    scratch
}

#[test]
fn the_first_program_runs_without_its_sources() {
    drop(build_first_program("first"));
    let output = Command::new(scratch::target().join("debug/first")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn without_its_feature_the_sanitizer_is_an_error_and_is_not_in_the_program() {
    let _scratch = build_first_program("unsanitized");
    let program = scratch::target().join("debug/unsanitized");
    let output = Command::new(&program).env("CL_KERNELS_SANITIZE", "1").output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && error.contains("turn on the feature `sanitize` of cl-kernels"), "{error}");
    let text = String::from_utf8_lossy(&fs::read(program).unwrap()).into_owned();
    assert!(text.contains("clk__state") && !text.contains("clk__sanitizer"));
}

#[test]
fn a_workspace_member_can_rename_the_crate() {
    let scratch = Scratch::new();
    let workspace = format!(
        "[workspace]\nmembers = [\"member\"]\nresolver = \"2\"\n[workspace.dependencies]\n\
         my-gpu = {{ package = \"cl-kernels\", path = {:?} }}\n",
        scratch::runtime()
    );
    scratch.write("Cargo.toml", &workspace);
    let member = "[package]\nname = \"member\"\nedition = \"2021\"\n[dependencies]\nmy-gpu.workspace = true\n";
    scratch.write("member/Cargo.toml", member);
    let program = FIRST_PROGRAM.replace("cl_kernels::", "my_gpu::");
    scratch.write("member/src/main.rs", &program);
    scratch.write(
        "member/kernels/square.cl",
        &format!("struct unused {{ char a; half *b; }}; struct padded {{ char a; int4 b; }};{SQUARE}"),
    );
    scratch.succeed(&["run", "--package", "member"]);
}

#[test]
fn an_edit_to_any_file_that_was_read_rebuilds() {
    let scratch = Scratch::package("edited", "2024", "");
    let program = "#[cl_kernels::cl_kernels(\"kernels\")] mod kernels {} fn main() { print!(\"{}\", kernels::SUM); }";
    scratch.write("src/main.rs", program);
    let kernel = |own| format!("#include \"../other.h\"\n#define SUM ({own} + OTHER)\n{SQUARE}");
    scratch.write("kernels/sum.cl", &kernel(10));
    scratch.write("other.h", "#define OTHER 1");
    assert_eq!(scratch.succeed(&["run"]), "11");

    scratch.write("kernels/sum.cl", &kernel(20));
    assert_eq!(scratch.succeed(&["run"]), "21");

    scratch.write("other.h", "#define OTHER 2");
    assert_eq!(scratch.succeed(&["run"]), "22");

    fs::remove_file(scratch.path("other.h")).unwrap();
    let stderr = scratch.cargo(&["build"]).stderr;
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(stderr.contains("kernels/sum.cl:1:") && stderr.contains("other.h"), "{stderr}");
}

#[test]
fn a_build_script_can_write_the_kernels() {
    let scratch = Scratch::package("generated", "2024", "");
    let script = |value: i32| {
        let kernel = "#include <value.h>\nkernel void put(global int *out) { *out = VALUE; }";
        format!(
            r##"fn main() {{
                let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
                std::fs::write(out.join("put.cl"), {kernel:?}).unwrap();
                std::fs::write(out.join("value.h"), "#define VALUE {value}").unwrap();
            }}"##
        )
    };
    let program = r#"
        use cl_kernels::*;
        #[cl_kernels("$OUT_DIR/put.cl", flags = ["-I$OUT_DIR"])]
        mod kernels {}
        fn main() -> Result<()> {
            let queue = Queue::new(&Device::best()?)?;
            let mut out = Buffer::zeroed(&queue, 1)?;
            kernels::put::Put::new(&queue).out(&mut out).launch(global![1])?;
            Ok(print!("{:?}", out.to_vec()?))
        }"#;
    scratch.write("src/main.rs", program);
    for value in [7, 8] {
        scratch.write("build.rs", &script(value));
        assert_eq!(scratch.succeed(&["run"]), format!("[{value}]"));
    }

    scratch.write("build.rs", &script(9).replace("*out = VALUE;", "*(global int *)(size_t)out = VALUE;"));
    let stderr = scratch.cargo(&["check"]).stderr;
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(stderr.contains("__at_OUT_DIR_put_cl_line_2,"), "{stderr}");
}

#[cfg(unix)]
#[test]
fn links_and_editors_leavings_bind_nothing_twice() {
    let scratch = Scratch::package("linked", "2024", "");
    scratch.write("src/main.rs", FIRST_PROGRAM);
    scratch.write("kernels/square.cl", SQUARE);
    scratch.write("kernels/._square.cl", "\0 not OpenCL");
    std::os::unix::fs::symlink(".", scratch.path("kernels/cycle")).unwrap();
    std::os::unix::fs::symlink("square.cl", scratch.path("kernels/twin.cl")).unwrap();
    std::os::unix::fs::symlink("nowhere", scratch.path("kernels/dangling.cl")).unwrap();
    scratch.succeed(&["build"]);
}

#[cfg(unix)]
#[test]
fn the_documented_build_script_notices_a_moved_link_and_a_shadowing_header() {
    let scratch = Scratch::package("watched", "2024", "");
    scratch.write("build.rs", "fn main() { println!(\"cargo::rerun-if-changed=kernels\"); }");
    let attribute = "#[cl_kernels::cl_kernels(\"kernels\", flags = [\"-Ivendor\"])]";
    scratch
        .write("src/main.rs", &format!("{attribute} mod kernels {{}} fn main() {{ print!(\"{{}}\", kernels::SUM); }}"));
    scratch.write("vendor/other.h", "#define OTHER 1");
    scratch.write("kernels/unrelated.h", "");
    for own in [10, 20] {
        let kernel = format!("#include \"other.h\"\n#define SUM ({own} + OTHER)\n{SQUARE}");
        scratch.write(&format!("versions/{own}.cl"), &kernel);
    }
    let link = scratch.path("kernels/sum.cl");
    std::os::unix::fs::symlink("../versions/10.cl", &link).unwrap();
    assert_eq!(scratch.succeed(&["run"]), "11");

    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("../versions/20.cl", &link).unwrap();
    assert_eq!(scratch.succeed(&["run"]), "21");

    scratch.write("kernels/other.h", "#define OTHER 2");
    assert_eq!(scratch.succeed(&["run"]), "22");
}
