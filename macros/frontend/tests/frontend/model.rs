//! What the front end proves about kernels, which goes into their Rust types.

use crate::samples::{clang_errors, run, valid};
use cl_kernels_frontend::description::KernelFacts;
use cl_kernels_frontend::model::{Feature, Number, ParameterKind, Scalar, Shape};

/// The names of the buffers that the last kernel may write.
fn written(sample: &str) -> String {
    let kernel = valid(sample).program.kernels.pop().unwrap();
    let is_written = |kind: &ParameterKind| matches!(kind, ParameterKind::Buffer { written: true, .. });
    kernel.parameters.into_iter().filter(|parameter| is_written(&parameter.kind)).map(|buffer| buffer.name).collect()
}

fn facts(sample: &str) -> KernelFacts {
    valid(sample).program.description.branches[0].kernels.last().unwrap().clone().unwrap()
}

#[test]
fn a_buffer_is_written_if_any_path_writes_it() {
    let helpers = "void set(global int *p) { *p = 1; } int get(global int *p) { return *p; } \
        global int *next(global int *p) { return p + 1; } \
        __attribute__((overloadable)) void put(global int *p, int x) { *p = x; } \
        __attribute__((overloadable)) void put(global int *p, float x) { *p = x; }";
    for (body, expected) in [
        ("int x = *a + b[1] + get(a) + vload2(0, c).x;", ""),
        ("a[0] = b[0];", "a"),
        ("b[0]++;", "b"),
        ("set(a + get(b));", "a"),
        ("*next(b) = 1;", "b"),
        ("put(a, (short)1);", "a"),
        ("*(global char *)c = 1;", "c"),
        ("global int *p = *c ? a : b; *p = 1;", "ab"),
        ("global int *p = a; for (int i = 0; i < 2; i++) { *p = 1; p = b; }", "ab"),
        ("global int *all[2] = {a, b}; *all[*c] = 1;", "ab"),
        ("atomic_inc(a); vstore2((int2)1, 0, b);", "ab"),
        ("frexp(1.0f, b);", "b"),
        ("local int t[2]; async_work_group_copy(t, b, 2, 0); async_work_group_copy(a, t, 2, 0);", "a"),
        ("struct { global int *p; const global int *q; } s = {b, c}; *s.p = *s.q;", "b"),
        ("\n#ifndef cl_khr_fp64\n*b = 1;\n#endif\n", "b"),
    ] {
        let sample = format!("{helpers} kernel void k(global int *a, global int *b, const global int *c) {{{body}}}");
        assert_eq!(written(&sample), expected, "{body}");
    }
}

#[test]
fn a_buffer_that_escapes_counts_as_written() {
    for body in [
        "*(global int *)(ulong)o = 1;",
        "intel_sub_group_block_write(o, 1);",
        "__asm__(\"\" :: \"r\"(o));",
        "[2.0] void (^set)(void) = ^{ *o = 1; }; set();",
        "[unchecked] ",
    ] {
        assert_eq!(written(body), "o", "{body}");
        assert!(valid(body).program.kernels[0].unsafe_because.is_some(), "{body}");
    }
}

#[test]
fn dimensions_follow_the_ids_that_are_read() {
    for (sample, expected) in [
        ("i = 1;", None),
        ("i = get_global_id(0);", Some(1)),
        ("i = get_local_id(1);", Some(2)),
        ("enum { Z = 2 }; i = get_global_id(0) + get_group_id(Z);", Some(3)),
        ("i = get_global_id(0) + get_global_id(i);", None),
        ("int row(void) { return get_global_id(1); } kernel void k() { row(); }", Some(2)),
        ("int row(void) { return get_global_id(1); } kernel void k() { get_global_id(0); }", Some(1)),
        ("__attribute__((reqd_work_group_size(8, 8, 1))) kernel void k() { get_global_id(0); }", Some(2)),
        ("[unchecked] i = get_global_id(0);", None),
    ] {
        assert_eq!(valid(sample).program.kernels[0].dimensions, expected, "{sample}");
    }
}

#[test]
fn needs_cover_helpers_but_not_other_kernels() {
    for (sample, expected) in [
        ("f = f * 2.0;", &[][..]),
        ("double x = f;", &[Feature::Fp64]),
        ("float g(float x) { return convert_double(x); } kernel void k() { g(1); }", &[Feature::Fp64]),
        ("kernel void other(double x) {} kernel void k() {}", &[]),
        ("kernel void k(global half *h) { vload_half(0, h); }", &[]),
        ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half *h) { *h = 1; }", &[Feature::Fp16]),
        ("kernel void k(image2d_t a) {}", &[Feature::Images]),
    ] {
        let needs: Vec<Feature> = facts(sample).needs.iter().map(|need| need.feature).collect();
        assert_eq!(needs, expected, "{sample}");
    }
}

#[test]
fn only_a_kernel_that_cannot_tell_is_splittable() {
    assert!(facts("o[get_global_id(0)] = 1;").splittable);
    for sample in [
        "i = get_local_id(0);",
        "i = get_global_size(0);",
        "i = get_global_offset(0);",
        "barrier(CLK_GLOBAL_MEM_FENCE);",
        "local int t[2]; t[0] = 1;",
        "i = sub_group_reduce_add(i);",
        "int g(void) { return get_num_groups(0); } kernel void k() { g(); }",
        "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k() {}",
        "[unchecked] ",
    ] {
        assert!(!facts(sample).splittable, "{sample}");
    }
}

#[test]
fn members_sit_where_the_device_puts_them() {
    for (definition, offsets, size) in [
        ("struct s { char a; float3 b; short c; };", [0, 16, 32], 48),
        ("struct __attribute__((packed)) s { char a; float3 b; short c; };", [0, 1, 17], 19),
        ("struct s { char a; char b __attribute__((aligned(8))); int c[2]; };", [0, 8, 12], 24),
        ("#pragma pack(2)\nstruct s { char a; long b; char c; };", [0, 2, 10], 12),
    ] {
        let ty = valid(&format!("{definition} kernel void k() {{}}")).program.types.remove(0);
        let Shape::Struct(fields) = ty.shape else { panic!("{definition}") };
        assert_eq!(fields.iter().map(|field| field.offset).collect::<Vec<_>>(), offsets, "{definition}");
        assert_eq!(ty.layout.size, size, "{definition}");
    }
}

#[test]
fn what_has_no_safe_type_is_raw() {
    for sample in [
        "[2.0] kernel void k(read_only pipe int a) {}",
        "[2.0] kernel void k(queue_t a) {}",
        "struct s { global int *p; }; kernel void k(global struct s *a) {}",
        "kernel void k(global size_t *a) {}",
    ] {
        let kernel = valid(sample).program.kernels.remove(0);
        assert!(matches!(kernel.parameters[0].kind, ParameterKind::Raw(_)), "{sample}");
        assert!(kernel.unsafe_because.is_some(), "{sample}");
    }
}

#[test]
fn only_fixed_numbers_become_constants() {
    let sample =
        "[RADIUS] #define A (1u << 4)\n#define B (A / 32.0f)\n#define C sizeof(size_t)\n#define D (RADIUS + 1)\n";
    let defines = valid(sample).program.defines.into_iter().map(|define| (define.name, define.value));
    let expected = [("A", Number::Integer(Scalar::Uint, 16)), ("B", Number::Float(Scalar::Float, 0.5))];
    assert_eq!(defines.collect::<Vec<_>>(), expected.map(|(name, value)| (name.to_owned(), value)));
}

#[test]
fn a_branch_with_another_signature_cannot_be_launched() {
    let sample = "#ifdef cl_khr_fp64\n#define T double\n#else\n#define T float\n#endif\n\
        kernel void a(global T *p) {} kernel void b(global int *p) { T x; }";
    let branches = valid(sample).program.description.branches;
    let launchable: Vec<Vec<bool>> =
        branches.iter().map(|branch| branch.kernels.iter().map(Result::is_ok).collect()).collect();
    assert_eq!(launchable, [[true, true], [false, true]]);
}

#[test]
fn with_too_many_branches_the_driver_confirms_the_interface() {
    let branches: String = (0..8).map(|n| format!("#ifdef cl_vendor_{n}\nconstant int c{n} = 1;\n#endif\n")).collect();
    let program = valid(&format!(
        "{branches}#ifndef __FIELD\n#define __FIELD int\n#endif\n#ifndef __VALUE\n#define __VALUE int\n#endif\n\
         typedef enum {{ A }} mode; typedef struct {{ __FIELD a; float4 b[2]; mode c; union {{ int d; }}; }} s;\n\
         __attribute__((reqd_work_group_size(8, 1, 1)))\n\
         kernel void k(global const s *restrict p, __VALUE n, mode m, write_only image2d_t i, local int (*t)[2]) {{}}"
    ))
    .program;
    assert_eq!(clang_errors(&program.description.source.text, "-cl-std=CL1.2 -Dcl_vendor_3"), None);
    for change in ["-D__FIELD=float", "-D__VALUE=float"] {
        assert!(
            clang_errors(&program.description.source.text, &format!("-cl-std=CL1.2 {change}")).is_some(),
            "{change}"
        );
    }
}

#[test]
fn kernels_outlive_errors_so_that_callers_still_compile() {
    let compiled = run("kernel void a(int n) { if (n) { }\nkernel void b(int n) { n = ; }\nkernel void c() { x; }");
    assert_eq!(compiled.diagnostics.len(), 3);
    assert_eq!(compiled.program.kernels.iter().map(|kernel| &*kernel.name).collect::<String>(), "abc");
}
