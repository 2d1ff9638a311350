//! Input just under each limit passes every stage, and input over it gets a located error.

use crate::samples::{report, run, valid};

#[track_caller]
fn assert_limit(sample: impl Fn(usize) -> String, under: usize, over: usize, expected: &str) {
    valid(&sample(under));
    let report = report(&run(&sample(over)));
    assert!(report.starts_with("error: main.cl:") && report.contains(expected), "{report}");
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn brackets() {
    for (open, core, close) in [("(", "i", ")"), ("o[", "0", "]"), ("abs(", "i", ")"), ("(int)(", "i", ")")] {
        assert_limit(|n| format!("i = {};", nest(open, core, close, n)), 250, 10_000, "more than 256 deep");
    }
    for open in ["{", "if (o[0]) {", "for (; i; i--) {"] {
        assert_limit(|n| nest(open, "o[i] = 1;", "}", n), 250, 10_000, "more than 256 deep");
    }
}

#[test]
fn statement_chains() {
    assert_limit(|n| "if (i) o[0] = 1; else ".repeat(n) + ";", 1000, 4100, "too long a chain");
    assert_limit(|n| "if (i) {} else ".repeat(n) + ";", 2800, 2900, "too long a chain");
    assert_limit(
        |n| format!("switch (i) {{ {} ; }}", (0..n).map(|n| format!("case {n}: ")).collect::<String>()),
        3900,
        4100,
        "too long a chain",
    );
}

#[test]
fn operator_chains() {
    assert_limit(|n| format!("o[0] = i{};", " + i".repeat(n)), 19_900, 20_100, "too long a chain");
    for (link, under) in [("- ", 3900), ("i = ", 3900), ("(int)", 3900), ("i ? 1 : ", 1900)] {
        assert_limit(|n| format!("o[0] = {}i;", link.repeat(n)), under, 4100, "too long a chain");
    }
}

#[test]
fn types_within_types() {
    let expected = "types nest more than 8 deep";
    assert_limit(|n| format!("i = {};", nest("sizeof(char[", "1", "])", n)), 8, 9, expected);
    assert_limit(|n| nest("struct { ", "int a;", " } a;", n), 8, 9, expected);
    assert_limit(|n| format!("{} a;", nest("__typeof__(", "int", ")", n)), 8, 9, expected);
    assert_limit(|n| format!("int {};", nest("(", "a", ")", n)), 250, 300, "more than 256 deep");
    assert_limit(|n| format!("int {}a;", "*".repeat(n)), 64, 65, "this type nests more than 64 deep");
    let structs = |n| (0..n).map(|n| format!("typedef struct {{ t{n} a; }} t{};", n + 1)).collect::<String>();
    let sample = |n| format!("typedef int t0; {} kernel void k(t{n} a) {{}}", structs(n));
    assert_limit(sample, 64, 65, "this type nests more than 64 deep");
}

#[test]
fn call_chains_have_no_limit() {
    let helpers: String =
        (0..3000).map(|n| format!("void f{}(global int *p) {{ f{n}(p); f{n}(p); }}", n + 1)).collect();
    valid(&format!("void f0(global int *p) {{ *p = 1; }} {helpers} kernel void k(global int *p) {{ f3000(p); }}"));
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    for line in ["i = v;", "printf(\"%d\");"] {
        assert_eq!(run(&format!("{line}\n").repeat(1000)).diagnostics.len(), 200);
    }
}
