//! Which kernels get a safe launch, and the reason given for those that do not.

use cl_kernels_frontend::description::{KernelId, SafeKernel};
use cl_kernels_frontend::model::Program;
use cl_kernels_frontend::{Job, compile};

/// Compiles `helpers` and a kernel with this body, which starts on line 3.
fn program(helpers: &str, body: &str, flags: &[&str]) -> Program {
    let folder = tempfile::tempdir().unwrap();
    let source = format!(
        "{helpers}\nkernel void k(global int *p, local int *l, int n) {{ int id = get_local_id(0);\n{body}\n}}"
    );
    std::fs::write(folder.path().join("k.cl"), source).unwrap();
    let flags = flags.iter().map(|flag| flag.to_string()).collect();
    let compiled = compile(&Job { flags, ..Job::new(folder.path(), "k.cl") });
    assert!(!compiled.has_errors(), "{body}: {:#?}", compiled.diagnostics);
    compiled.program
}

fn reason(helpers: &str, body: &str) -> Option<String> {
    program(helpers, body, &[]).kernels.pop().unwrap().unsafe_because.map(|reason| reason.what)
}

fn safe_code(program: &Program, kernel: u32) -> Option<&SafeKernel> {
    program.description.branches[0].kernels[KernelId(kernel)].as_ref().unwrap().safe.as_ref()
}

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

#[test]
fn what_cannot_be_checked_keeps_an_unsafe_launch() {
    let cases = [
        ("", "asm volatile(\"exit;\");", "inline assembly"),
        ("", "*(global int *)(ulong)n = 1;", "pointer from an integer"),
        ("", "if (n) goto in; p[0] = p[1] + ({ in: ; 1; });", "jumps into a statement expression"),
        ("", "*(global int *global *)p = p;", "pointer in a buffer"),
        (
            "struct S { constant int *q; }; constant int c = 1; constant struct S s = {&c};",
            "struct S t = s; *p = *t.q;",
            "program-scope",
        ),
        ("int *leak(void) { int own = 1, *kept[1] = {&own}; return kept[0]; }", "*leak() = 2;", "may outlive `own`"),
        ("", "if (id) { event_t e = async_work_group_copy(l, p, 1, 0); wait_group_events(1, &e); }", "part of a group"),
        ("", "event_t e = async_work_group_copy(l, p + id, 1, 0); wait_group_events(1, &e);", "within a group"),
        ("", "if (id) *p = sub_group_non_uniform_reduce_add(1);", "part of a group"),
        ("", "intel_sub_group_block_write(p, 1);", "effects are not known"),
        ("", "if (n) __builtin_trap();", "effects are not known"),
        ("int elsewhere(global int *q);", "elsewhere(p);", "has no body"),
        ("", "int *q; { int inner = 1; q = &inner; } *q = 2;", "outlives `inner`"),
        ("int *same(int *q) { return q; }", "int *q; { int inner; q = same(&inner); } *q = 2;", "outlives `inner`"),
        ("int *leak(void) { int own = 1; return &own; }", "*leak() = 2;", "outlives `own`"),
        (
            "void set(const int *q) { *(int *)q = 1; }",
            "const int fixed[1] = {0}; set(fixed);",
            "writes to the constant",
        ),
        (
            "struct S { int a[2]; }; struct S make(void) { struct S s; return s; }",
            "int *q = make().a; p[0] = *q;",
            "temporary",
        ),
        ("", "int large[20000]; large[n] = 1;", "private variables"),
        ("", "printf(\"%s\", n);", "does not fit"),
        ("", "const sampler_t s = 0;", "sampler"),
        ("", "int x __attribute__((cleanup(f))) = 0;", "unknown attribute `cleanup`"),
        ("", "#ifdef __NV_CL_C_VERSION\nasm(\"exit;\");\n#endif", "inline assembly"),
    ];
    for (helpers, body, expected) in cases {
        let reason = reason(helpers, body).unwrap_or_else(|| panic!("taken as safe: {body}"));
        assert!(reason.contains(expected), "{body}: {reason}");
    }
}

#[test]
fn what_lowering_defines_has_a_safe_launch() {
    let bodies = [
        "p[0] = *(global bool *)p;",
        "global int *both[2] = {p, p}; both[1]++;",
        "global int *both[2] = {p, p}; *(int *)&both[1] = 1;",
        "int a, b, *both[2] = {&a, &b}; both[n][0] = 1;",
        "switch (n) { case 0: do { p[0]++; case 1: p[1]++; } while (--n > 0); }",
        "switch (n) { case 0: ; global int *q = p; case 1: *q = 1; }",
        "if (n) goto end; int at = 1; end: p[at] = 1;",
        "int clk__test = 1, state = 2; p[clk__test] = state;",
    ];
    for body in bodies {
        assert_eq!(reason("", body), None, "{body}");
    }
}

#[test]
fn the_reason_names_its_place_and_spares_other_kernels() {
    let program = program("kernel void other(global int *p) { *p = 1; }", "  asm(\"exit;\");", &[]);
    assert_eq!(program.kernels[0].unsafe_because, None);
    assert_eq!(program.kernels[1].unsafe_because.as_ref().unwrap().location.to_string(), "k.cl:3:3");
    assert!(safe_code(&program, 0).is_some() && safe_code(&program, 1).is_none());
}

#[test]
fn a_file_that_opts_out_of_checking_is_unsafe() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.cl"), "kernel void k(global int *p) { *p = 1; }").unwrap();
    let program = compile(&Job { check_bodies: false, ..Job::new(folder.path(), "k.cl") }).program;
    assert!(program.kernels[0].unsafe_because.as_ref().unwrap().what.contains("not checked"));
    assert!(safe_code(&program, 0).is_none());
}

#[test]
fn a_group_that_may_part_meets_at_its_barriers() {
    let helpers = format!(
        "void wait(void) {{ {BARRIER} }} int mine(void) {{ return get_global_id(0); }} void set(int *q, int v) {{ *q = v; }} \
         int waits_if(int v) {{ {BARRIER} if (v) return 1; return 0; }}"
    );
    let bodies = [
        "if (id >= n) return; B",
        "if (id) { B }",
        "if (id) wait();",
        "for (int i = id; i < n; i += 4) { B }",
        "for (int i = 0; i < n; i++) { B if (i == id) break; }",
        "for (int i = 0; i < n; i++) { if (i == id) continue; B }",
        "for (int i = 0; i < n; i++) { B if (i == id) return; }",
        "int m = 1; if (id) m = 2; while (m--) { B }",
        "int a = 0, b = 0; for (int i = 0; i < n; i++) { if (b) { B } b = a; a = id; }",
        "if (mine() < n) { B }",
        "int m; set(&m, id); if (m) { B }",
        "int m[2] = {0, 0}; m[id] = 1; if (m[0]) { B }",
        "if (p[id]) { B }",
        "if (atomic_inc(p)) { B }",
        "switch (id) { case 0: B }",
        "int m = 0; switch (id) { case 0: m = 1; } if (m) { B }",
        "if (id) goto end; B end: ;",
        "int m = 0; if (id) goto end; m = 1; end: if (m) { B }",
        "int m = id; if (n) goto end; m = 1; end: if (m) { B }",
        "if (id) goto end; return; end: B",
        "if (id) goto inside; if (n) { inside: B }",
        "for (int i = 0; i < n; i++) { B if (i == id) goto end; } end: ;",
        "again: B if (id < n--) goto again;",
        "if (waits_if(p[0])) { B } p[id] = waits_if(id);",
    ];
    for body in bodies {
        assert!(meets(&program(&helpers, &body.replace('B', BARRIER), &[]), 0), "taken as uniform: {body}");
    }
}

fn meets(program: &Program, kernel: u32) -> bool {
    let pieces = &program.description.branches[0].code.pieces;
    safe_code(program, kernel).unwrap().pieces.iter().any(|&piece| pieces[piece] == "#define CLK__MAY_PART\n")
}

#[test]
fn a_kernel_meets_too_if_it_would_need_a_vote_in_a_helper_of_one_that_meets() {
    let file = |condition: &str| {
        let helper = format!("void wait(int v) {{ if (v) {BARRIER} }}");
        let others =
            format!("kernel void a(global int *p, int n) {{ wait({condition}); }} kernel void b() {{ {BARRIER} }}");
        let program = program(&(helper + &others), "wait(id);", &[]);
        [0, 1, 2].map(|kernel| meets(&program, kernel))
    };
    assert_eq!(file("n"), [false, false, true]);
    assert_eq!(file("*p"), [true, false, true]);
}

#[test]
fn a_barrier_that_the_whole_group_reaches_is_safe() {
    // With whether the group must vote, because the condition comes from memory.
    let bodies = [
        ("if (get_group_id(0) >= n) return; B", false),
        ("if (id < n) l[id] = 1; B", false),
        ("int i; for (i = id; i < n; i += 4) p[i] = 0; for (i = get_local_size(0); i; i /= 2) { B }", false),
        ("for (int i = 0; i < n; i++) { B if (id > i) continue; l[id]++; }", false),
        ("for (int i = 0; i < n; i++) { for (int j = 0; j < n; j++) if (j == id) break; B }", false),
        ("if (id >= n) goto meet; l[id] = 1; meet: B", false),
        ("for (int i = 0; i < n; i++) { if (id > i) goto next; l[id]++; next: B }", false),
        ("p[id] = n && (({ B }), 1);", false),
        ("while (1) { B if (--n == 0) break; }", true),
        ("for (int i = p[get_group_id(0)]; i < n; i++) { B }", true),
        ("if (id == 0) l[0] = p[0]; B if (l[0]) return; B", true),
    ];
    for (body, votes) in bodies {
        let program = program("", &body.replace('B', BARRIER), &[]);
        assert_eq!(program.kernels[0].unsafe_because, None, "{body}");
        assert!(!meets(&program, 0), "{body}");
        assert_eq!(safe_code(&program, 0).unwrap().added_local_bytes > 0, votes, "{body}");
    }
}

#[test]
fn generic_pointers_are_checked_until_they_are_cast_back() {
    let unsafe_because =
        |body| program("void set(int *q) { *q = 1; }", body, &["-cl-std=CL2.0"]).kernels.remove(0).unsafe_because;
    assert_eq!(unsafe_because("int own; set(p); set(l); set(&own);"), None);
    assert!(unsafe_because("int *q = l; *(global int *)q = 1;").unwrap().what.contains("generic"));
}

#[test]
fn kernels_that_share_a_program_scope_variable_run_in_one_program() {
    let flags = ["-cl-std=CL2.0"];
    let counter = "global int count; int next(void) { return count++; }";
    let has_proof = |program: Program| !safe_code(&program, 0).unwrap().switches.is_empty();
    assert!(has_proof(program("global const int fixed = 1;", "p[0] = fixed;", &flags)));
    assert!(!has_proof(program("", "static int calls; p[0] = calls++;", &flags)));
    let counting = program(counter, "p[0] = next();", &flags);
    assert_eq!(counting.kernels[0].unsafe_because, None);
    assert!(!has_proof(counting));

    let with_unsafe = format!("{counter} kernel void reset(void) {{ asm(\"exit;\"); count = 0; }}");
    let unsafe_because = |body| program(&with_unsafe, body, &flags).kernels.remove(1).unsafe_because;
    assert!(unsafe_because("p[0] = next();").unwrap().what.contains("program-scope"));
    assert_eq!(unsafe_because("p[0] = 1;"), None);
}

#[test]
fn a_bool_spread_over_a_vector_is_not_proved_to_be_an_index() {
    let always_guards = |body| safe_code(&program("", body, &[]), 0).unwrap().always_guards;
    assert!(always_guards("int t[2]; bool b = n; int4 v = (int4)b; t[v.x] = 1;"));
    assert!(!always_guards("int t[2]; bool b = n; t[b] = 1;"));
}

/// Under a race, a second load could give another step than the one that was tested.
#[test]
fn the_fast_copy_of_a_loop_uses_the_step_that_was_tested() {
    let program = program("", "local uint step; int t[64]; for (uint i = 0; i < 64; i += step) t[i] = p[i];", &[]);
    let pieces = &program.description.branches[0].code.pieces;
    let text: String = safe_code(&program, 0).unwrap().pieces.iter().map(|&piece| pieces[piece].as_str()).collect();
    let (before, rest) = text.split_once("int last, fits").unwrap();
    let (copy, guarded) = rest.split_once("\nrepeat").unwrap();
    let test = before.rsplit_once("#if").unwrap().1;
    assert_eq!([test, copy, guarded].map(|part| part.matches("_step)").count()), [1, 0, 1], "{text}");
}
