//! Input past a limit gets a located error.

use super::super::limits;
use super::{Project, assert_has};

#[track_caller]
fn assert_refused(project: &Project, expected: &str) {
    let problems = project.problems();
    assert_has(&problems, expected);
    assert!(problems.lines().next().unwrap().contains(":1: ") || problems.starts_with("main.cl:"), "{problems}");
    assert!(problems.len() < 10_000, "{problems}");
}

/// Macros `M0` to `M40`, each twice the one before, and a use of the last.
fn doubling(first: &str) -> String {
    let rest: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    format!("#define M0 {first}\n{rest}M40")
}

#[test]
fn includes() {
    assert_refused(&Project::new("#include \"main.cl\""), "includes are nested more than 200 deep");
    let many = "#include \"a.h\"\n".repeat(limits::INCLUSIONS + 1);
    assert_refused(&Project::new(&many).file("a.h", ""), "more than 10000 files are included");
    assert_refused(&Project::new(&many).file("a.h", " ".repeat(1 << 16)), "more than 32 MiB");
    let huge = " ".repeat(limits::FILE_BYTES as usize + 1);
    assert_refused(&Project::new("#include \"a.h\"").file("a.h", huge), "larger than 8 MiB");
}

#[test]
fn expansion() {
    assert_refused(&Project::new(doubling("")), "steps");
    assert_refused(&Project::new(doubling(&"x ".repeat(100))), "more than 2000000 tokens");
    assert_refused(&Project::new(doubling(&"x".repeat(100_000))), "32 MiB");
    let nested = |name: &str| format!("{}x{}", format!("{name}(").repeat(60), ")".repeat(60));
    let macros = "#define C(a) a ## a\n#define PASTE(a) C(a)\n#define COPY(a) a a\n";
    assert_refused(&Project::new(format!("{macros}{}", nested("PASTE"))), "steps");
    assert_refused(&Project::new(format!("{macros}{}", nested("COPY"))), "steps");
}

#[test]
fn device_conditions() {
    let text: String = (0..=limits::FORKS).map(|n| format!("#if __V{n}\nv\n#endif\n")).collect();
    assert_refused(&Project::new(text), "more than 1000 conditions");
}

#[test]
fn nesting() {
    let nested = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    assert_eq!(Project::new(format!("#define F(a) a\n{}", nested("F(", 200))).problems(), "");
    assert_refused(&Project::new(format!("#define F(a) a\n{}", nested("F(", 1000))), "more than 256 deep");
    assert_refused(&Project::new(format!("#if {}\n#endif", nested("(", 10_000))), "more than 256 deep");
    assert_refused(&Project::new(format!("#if {}1\n#endif", "__A + ".repeat(10_000))), "more than 10000 tokens");
    assert_refused(&Project::new("#if 1\n".repeat(10_000)), "more than 256 deep");
}
