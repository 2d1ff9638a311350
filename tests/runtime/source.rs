use crate::support::{assert_error, foreign_queue, queue, wrap};
use cl_kernels::*;

pub const SCALE: &str = "kernel void scale(global float *x, float a) {\n    x[get_global_id(0)] *= a + N;\n}";

/// It writes the sum of all that it is given, with each in a decimal place of its own.
const EVERY_KIND: &str = "
typedef struct { char tag; int value; } Pair;
typedef enum { LOW, HIGH } Level;
kernel void every_kind(uchar number, int2 vector, Pair pair, Level level, constant Pair *pairs, global const bool *flags,
                       global const char *text, global const void *any, global const int (*rows)[2],
                       global int *optional, local int *scratch, read_only image2d_t picture, sampler_t sampler,
                       write_only image2d_t result) {
    int digits[] = {number, vector.y, pair.value, level, pairs->value, *flags, *text - '0', *(global const int *)any,
                    rows[0][1], read_imagei(picture, sampler, (int2)(5, 5)).x};
    *scratch = 0;
    for (int i = 0; i < 10; i++) *scratch = *scratch * 10 + digits[i];
    if (optional) *optional = 1;
    write_imagei(result, (int2)(get_global_id(0), get_global_id(1)), *scratch);
}";

#[derive(Clone, Copy)]
#[repr(C)]
struct Pair {
    tag: [u8; 4],
    value: i32,
}

// SAFETY: its fields are integers, with no padding.
unsafe impl bytemuck::Zeroable for Pair {}
// SAFETY: as for `Zeroable`.
unsafe impl bytemuck::Pod for Pair {}

#[test]
fn text_is_launched_again_with_one_argument_changed_and_faults_at_its_line() -> Result<()> {
    let (queue, program) = (queue(), Program::compile(SCALE, &["-DN=4"])?);
    let mut x = Buffer::filled(&queue, 4, 1.0_f32)?;
    let scale = program.kernel(&queue, "scale")?.arg("a", -2.0_f32).arg("x", &mut x);
    scale.launch(global![4])?;
    let scale = scale.arg("a", -1.0_f32);
    scale.launch_with_event(global![4])?.wait()?;
    scale.launch(Global::unless_empty([0]))?;
    // SAFETY: the buffer has an element for each work-item.
    unsafe {
        scale.launch_unchecked(global![4])?;
        scale.launch_unchecked_with_event(global![4])?.wait()?;
    }
    assert_eq!(x.to_vec()?, [54.0; 4]);

    program.kernel(&queue, "scale")?.arg("x", &mut x.slice_mut(1..)?).arg("a", 0.0_f32).launch(global![4])?;
    drop(program);
    assert_error(x.to_vec(), &["kernel `scale`", "`x[3]`, but `x` has 3 elements (<source>:2:5, work-item 3)"]);
    assert_eq!(x.to_vec()?, [54.0, 216.0, 216.0, 216.0]);
    Ok(())
}

#[test]
fn every_kind_of_argument_arrives() -> Result<()> {
    let (queue, program) = (queue(), Program::compile(EVERY_KIND, &[])?);
    let pair = |value| Pair { tag: [0; 4], value };
    let mut result = Image2d::<[i32; 4]>::zeroed(&queue, [1, 1])?;
    program
        .kernel(&queue, "every_kind")?
        .arg("number", 1_u8)
        .arg("vector", Int2::new([0, 2]))
        .arg("pair", pair(3))
        .arg("level", 1)
        .arg("pairs", &Buffer::filled(&queue, 1, pair(5))?)
        .arg("flags", &Buffer::filled(&queue, 1, 200_u8)?)
        .arg("text", &mut Buffer::from_slice(&queue, b"7")?)
        .arg("any", &Buffer::filled(&queue, 1, 8)?)
        .arg("rows", &Buffer::filled(&queue, 1, [0, 9])?)
        .arg("optional", &mut Null)
        .arg("scratch", LocalMem::elements(1))
        .arg("picture", &Image2d::<[i32; 4]>::from_slice(&queue, [1, 1], &[[4; 4]])?)
        .arg("sampler", &Sampler::new(&queue, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?)
        .arg("result", &mut result)
        .launch(global![1, 1])?;
    assert_eq!(result.to_vec()?, [[1_231_517_894; 4]]);
    Ok(())
}

#[test]
fn an_argument_of_the_wrong_type_is_an_error() -> Result<()> {
    let (queue, program) = (queue(), Program::compile(EVERY_KIND, &[])?);
    let (ints, longs) = (Buffer::<i32>::zeroed(&queue, 2)?, Buffer::<i64>::zeroed(&queue, 1)?);
    let (flat, mut deep) = (Image2d::<[i32; 4]>::zeroed(&queue, [1, 1])?, Image3d::<[i32; 4]>::zeroed(&queue, [2; 3])?);
    macro_rules! refused {
        ($($name:literal, $value:expr => $message:literal;)*) => {$(
            let result = program.kernel(&queue, "every_kind")?.arg($name, $value).launch(global![1, 1]);
            assert!(matches!(result, Err(Error::Invalid { .. })), "{result:?}");
            assert_error(result, &[concat!("kernel `every_kind`: argument `", $name, "`"), $message]);
        )*};
    }
    refused! {
        "number", 1_i8 => "`uchar number` takes `u8`, not `i8`";
        "number", &ints => "takes `u8`, not a buffer of `i32`";
        "number", &Null => "not `Null`";
        "vector", Uint2::default() => "takes `Int2`, not `Uint2`";
        "vector", [0, 0] => "takes `Int2`, not `[i32; 2]`";
        "pair", [0_u8; 5] => "takes a `Pod` struct of 8 bytes, not `[u8; 5]`, of 5 bytes";
        "pair", 0_u64 => "not `u64`";
        "level", 1.0_f32 => "takes `i32` or `u32` or a `Pod` struct of 4 bytes, not `f32`";
        "pairs", &longs => "takes a buffer of a `Pod` struct of 8 bytes, not a buffer of `i64`";
        "flags", &ints => "takes a buffer of `u8`, not a buffer of `i32`; if its bytes are right";
        "text", &ints => "takes a buffer of `i8` or `u8`";
        "any", 0_u64 => "takes a buffer, not `u64`";
        "rows", &longs.cast::<[f32; 2]>()? => "takes a buffer of `[i32; 2]`, not a buffer of `[f32; 2]`";
        "optional", &ints => "pass it as `&mut`";
        "optional", LocalMem::elements(1) => "not a `LocalMem`";
        "scratch", &Null => "takes a `LocalMem`";
        "picture", &ints => "takes an `image2d_t`";
        "sampler", &flat => "takes a `Sampler`, not an `image2d_t`";
        "sampler", 0_u64 => "takes a `Sampler`";
        "result", &flat => "pass it as `&mut`";
        "result", &mut deep => "takes an `image2d_t`, not an `image3d_t`";
    }
    Ok(())
}

#[test]
fn after_a_mistake_nothing_runs() -> Result<()> {
    let (queue, program) = (queue(), Program::compile(SCALE, &["-DN=4"])?);
    let mut x = Buffer::filled(&queue, 4, 1.0_f32)?;
    assert_error(program.kernel(&queue, "Scale"), &["no kernel `Scale`, only `scale`"]);
    let scale = || program.kernel(&queue, "scale");
    assert_error(scale()?.launch(Global::unless_empty([0])), &["arguments `x`, `a` of kernel `scale` are not set"]);
    assert_error(scale()?.arg("x", &mut x).launch(global![4]), &["argument `a` of kernel `scale` is not set"]);
    assert_error(scale()?.arg("x", &mut x).arg("a", 2.0).launch(global![4]), &["takes `f32`, not `f64`"]);
    let complete = scale()?.arg("x", &mut x).arg("a", 2.0_f32);
    assert_error(complete.launch(global![2, 2]), &["1-dimensional", "not a `Global<2>`"]);
    let misnamed = complete.arg("b", 2.0_f32).arg("a", 0);
    // SAFETY: the buffer has an element for each work-item.
    assert_error(unsafe { misnamed.launch_unchecked(global![4]) }, &["no argument `b`, only `x`, `a`"]);
    assert_eq!(x.to_vec()?, [1.0; 4]);
    Ok(())
}

#[test]
fn a_kernel_that_cannot_be_checked_launches_only_unchecked() -> Result<()> {
    let text = "kernel void forge(global int *x) { *(global int *)(size_t)x = 7; }
                kernel void vendors(global int *x) {\n#ifdef __NV_CL_C_VERSION\nasm(\"\");\n#endif\n}
                kernel void raw(global size_t *x) { *x = 0; }";
    let (queue, program) = (queue(), Program::compile(text, &[])?);
    let mut x = Buffer::<i32>::zeroed(&queue, 2)?;
    let vendors = program.kernel(&queue, "vendors")?.arg("x", &mut x);
    assert_error(vendors.launch_with_event(global![1]), &["no safe launch", "assembly", "-U__NV_CL_C_VERSION"]);
    let forge = program.kernel(&queue, "forge")?.arg("x", &mut x);
    assert_error(forge.launch(global![1]), &["kernel `forge` has no safe launch", "<source>:1:"]);
    // SAFETY: the pointer is that of the buffer's first element.
    unsafe { forge.launch_unchecked(global![1]) }?;
    assert_eq!(x.to_vec()?, [7, 0]);

    assert_error(program.kernel(&queue, "raw")?.arg("x", &mut x).launch(global![1]), &["`raw_arg`"]);
    let theirs = x.to_opencl3()?;
    let handle = opencl3::memory::ClMem::get(&theirs);
    // SAFETY: the handle is that of a live buffer of eight bytes on the same queue.
    unsafe {
        let raw = program.kernel(&queue, "raw")?.raw_arg("x", &handle);
        assert_error(raw.launch(global![1]), &["no safe launch"]);
        raw.launch_unchecked(global![1])?;
        assert_error(program.kernel(&queue, "forge")?.raw_arg("x", &handle).build(), &["use `arg`"]);
    }
    assert_eq!(x.to_vec()?, [0, 0]);
    Ok(())
}

#[test]
fn a_program_tells_which_kernels_are_safe_with_no_device() -> Result<()> {
    let text = "kernel void plain(global int *x) { *x = 1; }\nkernel void tuned() {\n#if FAST\nasm(\"\");\n#endif\n}";
    let program = Program::compile(text, &["-DFAST"])?;
    assert_eq!(Vec::from_iter(program.kernel_names()), ["plain", "tuned"]);
    program.check_safe("plain")?;
    assert_error(program.check_safe("tuned"), &["kernel `tuned` has no safe launch", "assembly", "<source>:4:"]);
    assert_error(program.check_safe("plane"), &["no kernel `plane`, only `plain`, `tuned`"]);
    Program::compile(text, &[])?.check_safe("tuned")
}

#[test]
fn errors_and_warnings_are_the_front_ends() -> Result<()> {
    let broken =
        Program::compile("\u{feff}kernel void k(global int *out) {\r\n    ouut[0] = 1;\r\n    *out = y;\r\n}", &[]);
    assert!(matches!(broken, Err(Error::Build { .. })));
    assert_error(broken, &["<source>:2:5: ", "ouut[0] = 1;", "did you mean `out`?", "<source>:3:12: "]);
    assert_error(Program::compile(SCALE, &["-DN=4", "-cl-fast-relaxed-maths"]), &["`-cl-fast-relaxed-math`?"]);
    assert_error(Program::compile("", &[]), &["defines no `__kernel`"]);
    assert_error(Program::compile("#include \"absent.h\"", &[]), &["<source>:1:", "absent.h"]);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scale.cl"), format!("#warning slow\n{SCALE}")).unwrap();
    let program = Program::compile("#include <scale.cl>", &["-DN=4", "-I", folder.path().to_str().unwrap()])?;
    let [warning] = program.warnings() else { panic!("{:?}", program.warnings()) };
    assert!(warning.contains("scale.cl:1:") && warning.contains("slow"), "{warning}");
    assert_eq!(format!("{program:?}"), r#"Program { kernels: ["scale"], .. }"#);
    Ok(())
}

#[test]
fn threads_share_a_program_whose_kernel_has_many_arguments() -> Result<()> {
    let names = Vec::from_iter((0..40).map(|index| format!("a{index}")));
    let (parameters, sum) = (names.join(", long "), names.join(" + "));
    let program =
        Program::compile(&format!("kernel void sum(global long *x, long {parameters}) {{ *x = {sum}; }}"), &[])?;
    let run = || {
        let queue = queue();
        let mut x = Buffer::<i64>::zeroed(&queue, 1)?;
        let kernel = program.kernel(&queue, "sum")?.arg("x", &mut x);
        (0_i64..).zip(&names).fold(kernel, |kernel, (value, name)| kernel.arg(name, value)).launch(global![1])?;
        x.to_vec()
    };
    // In turn, since Oclgrind is wrong when threads use it at once.
    assert_eq!(std::thread::scope(|scope| scope.spawn(run).join().unwrap())?, [780]);
    assert_eq!(run()?, [780]);
    Ok(())
}

#[test]
fn dropping_a_program_frees_the_drivers_objects() -> Result<()> {
    let (context, their_queue) = foreign_queue();
    let queue = wrap(&their_queue);
    // Not `filled`, whose command would hold a reference for a moment.
    let mut x = Buffer::from_slice(&queue, &[1.0_f32; 4])?;
    let before = context.reference_count().unwrap();
    let program = Program::compile(SCALE, &["-DN=4"])?;
    let scale = program.kernel(&queue, "scale")?;
    scale.build()?;
    scale.arg("x", &mut x).arg("a", 0.0_f32).launch(global![4])?;
    // In PoCL, a program holds a reference to its context.
    let is_counted = queue.device().platform() == "Portable Computing Language";
    assert!(!is_counted || context.reference_count().unwrap() > before);
    drop(program);
    assert_eq!(x.to_vec()?, [4.0; 4]);
    crate::lifetimes::await_references(&context, &their_queue, before);
    Ok(())
}

#[test]
fn a_struct_with_no_members_is_passed_or_refused_by_name() -> Result<()> {
    let text = "struct Empty {}; kernel void take(struct Empty empty, global int *x) { *x = 1; }";
    let (queue, program) = (queue(), Program::compile(text, &[])?);
    let mut x = Buffer::<i32>::zeroed(&queue, 1)?;
    match program.kernel(&queue, "take")?.arg("empty", ()).arg("x", &mut x).launch(global![1]) {
        Ok(()) => assert_eq!(x.to_vec()?, [1]),
        // OpenCL C has no such structs, so a driver may refuse one itself.
        Err(Error::Driver { .. } | Error::Build { .. }) => assert_eq!(x.to_vec()?, [0]),
        refused => assert_error(refused, &["kernel `take`", "`empty` has no bytes"]),
    }
    Ok(())
}
