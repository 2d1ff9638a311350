//! `#if`s on the device: which kernels they leave safe, and the flags that settle them.

use crate::escapes::{Case, ITEMS, each, load};

const KERNEL: &str = "kernel void test(global const int *input, global int *output, int n)";

/// `block` under each of ten independent conditions, with `@` as its number.
fn ten(block: &str) -> String {
    (0..10).map(|n| format!("#ifdef __VENDOR_{n}\n{}\n#endif\n", block.replace('@', &n.to_string()))).collect()
}

fn safe_kernels(source: &str) -> Vec<String> {
    let kernels = load(source, &["-cl-std=CL2.0"]).program.kernels.into_iter();
    kernels.filter(|kernel| kernel.unsafe_because.is_none()).map(|kernel| kernel.name).collect()
}

fn flags_for(source: &str) -> Vec<String> {
    load(source, &[]).program.kernels.remove(0).unsafe_because.unwrap().safe_with
}

#[test]
fn the_flags_in_a_reason_give_a_safe_launch() {
    let source = format!(
        "{KERNEL} {{ int item = get_global_id(0), lane = 5;
         #if defined(__clang__) || __GFX_LEVEL__ > 9
             asm(\"mov %0, 1;\" : \"=r\"(lane));
         #elif defined(cl_intel_printf)
             lane = 5 + 0;
         #endif
         output[item] = lane; }}"
    );
    assert_eq!(flags_for(&source), ["-U__GFX_LEVEL__", "-U__clang__"]);
    let case = Case(load(&source, &["-U__GFX_LEVEL__", "-U__clang__"]));
    assert_eq!(case.output(ITEMS), each(ITEMS, |_| 5));
    assert_eq!(case.output(ITEMS - 1), None);
}

#[test]
fn a_reason_names_only_flags_that_are_needed_and_enough() {
    let flags = |condition: &str| flags_for(&format!("{KERNEL} {{\n#if {condition}\nasm(\"exit;\");\n#endif\n}}"));
    assert_eq!(flags("defined __A && defined __B"), ["-U__A"]);
    for condition in ["1", "!defined __A", "defined __A || __has_builtin(__b)", "__A || __OPENCL_VERSION__ > 120"] {
        assert_eq!(flags(condition), [""; 0], "{condition}");
    }
}

#[test]
fn conditions_that_cannot_change_a_kernel_leave_it_safe() {
    let unrelated = ten("#define TUNING_@ 1\nint helper_@(int item) { return item; }");
    // The device takes a branch that the bindings do not assume, in the company of others.
    let related = "#ifdef __clang__\n#define STEP 3\n#else\n#define STEP 4\n#endif";
    let others = "#ifdef __clang_major__\n#define MAJOR\n#endif\n#ifdef __llvm__\n#define LLVM\n#endif";
    let helpers = format!("{unrelated}{others}\n{related}\nint scaled(int item) {{ return STEP * item; }}");
    let case = Case::new(&helpers, "output[item] = scaled(item);");
    assert_eq!(case.output(ITEMS), each(ITEMS, |item| 3 * item));
    assert_eq!(case.output(ITEMS - 1), None);
}

#[test]
fn too_many_conditions_matter_to_the_kernels_that_they_reach() {
    let sum = |term: &str| (0..10).map(|n| format!(" + {}", term.replace('@', &n.to_string()))).collect::<String>();
    let ways = [
        (String::new(), format!("\n{}", ten("+ @"))),
        (format!("int helper(void) {{ return 0\n{}; }}", ten("+ @")), "+ helper()".to_owned()),
        (format!("constant int table[] = {{\n{} 0 }};", ten("@,")), "+ table[0]".to_owned()),
        (format!("enum {{\n{} LAST }};", ten("E@,")), "+ LAST".to_owned()),
        (
            format!("typedef struct __attribute__((packed)) {{ int a;\n{} }} S;", ten("int m@;")),
            "+ sizeof(S)".to_owned(),
        ),
        (ten("#define A@ 1\n#else\n#define A@ 2"), sum("A@")),
        (ten("#define A@ 1\n#else\n#define A@ 2") + "#define GET(n) A ## n", sum("GET(@)")),
        (ten("typedef long T@;\n#else\ntypedef int T@;"), sum("sizeof(T@)")),
        (ten("#define HAS_@") + &ten("#define X").replace("__VENDOR", "HAS"), "\n#ifdef X\n+ 1\n#endif\n".to_owned()),
    ];
    for (declarations, term) in ways {
        let source = format!(
            "{declarations}\nkernel void changed(global int *out) {{ *out = 0 {term}; }}
             kernel void plain(global int *out) {{ *out = 1; }}"
        );
        assert_eq!(safe_kernels(&source), ["plain"], "{source}");
    }
}

#[test]
fn a_pragma_or_a_macro_that_declares_can_change_any_kernel() {
    for declarations in
        [ten("#pragma pack(push, 1)"), format!("#define DECLARE(n) constant int c##n = 1;\n{}", ten("DECLARE(@);"))]
    {
        assert_eq!(safe_kernels(&format!("{declarations}kernel void plain(global int *out) {{ *out = 1; }}")), [""; 0]);
    }
}

#[test]
fn a_program_scope_variable_is_not_shared_with_an_unexplored_kernel() {
    let source = format!(
        "global int count;
         kernel void changed(global int *out) {{\n{} }}
         kernel void reads(global int *out) {{ *out = count; }}
         kernel void plain(global int *out) {{ *out = 1; }}",
        ten("count += @;")
    );
    assert_eq!(safe_kernels(&source), ["plain"]);
}

#[test]
fn flags_can_bring_too_many_conditions_within_the_limit() {
    let source = format!("{KERNEL} {{\n{} }}", ten("output[@] = 1;"));
    let flags = flags_for(&source);
    assert!((1..10).contains(&flags.len()), "{flags:?}");
    let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
    assert_eq!(load(&source, &flags).program.kernels[0].unsafe_because, None);
}
