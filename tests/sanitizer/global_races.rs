//! What is a race in global memory, and what is not.

use crate::case::case;

#[test]
fn a_report_names_both_places_both_work_items_and_the_element() {
    let body = "int seen = g == 6 && wrong ? out[2] : 0;\nout[g] = seen + 1;";
    let details = case(body)
        .reports(&["kernel `k` has a data race on `out[2]`: work-item 2 wrote it (<source>:3:1) and \
         work-item 6 read it (<source>:2:30), with no barrier that orders the two"]);
    let other = details.races_with.as_deref().unwrap();
    assert_eq!((details.argument.as_deref(), details.index), (Some("out"), [2, 0, 0]));
    assert_eq!((details.is_write, details.line, details.work_item), (true, 3, [2, 0, 0]));
    assert_eq!((other.is_write, other.line, other.work_item), (false, 2, [6, 0, 0]));
}

#[test]
fn writes_race_only_if_their_values_differ() {
    case("if (g == 1 || g == 5) out[3] = wrong ? g : 7;")
        .reports(&["`out[3]`: work-item 1 wrote it", "work-item 5 wrote another value"]);
}

#[test]
fn a_write_races_with_any_of_many_reads() {
    // The writer is the first, then one in the middle, and then the last to read.
    for writer in [0, 3, 7] {
        let body = format!("int seen = out[100];\nout[g] = seen;\nif (wrong && g == {writer}) out[100] = 1;");
        let details = case(&body).reports(&[&format!("`out[100]`: work-item {writer} wrote it (<source>:4:")]);
        assert_ne!(details.races_with.unwrap().work_item, [writer, 0, 0]);
    }
}

#[test]
fn a_sum_needs_an_atomic() {
    case("if (wrong) out[0] += in[g]; else atomic_add(out, in[g]);").reports(&["data race on `out[0]`"]);
}

#[test]
fn an_atomic_races_with_a_plain_access() {
    case("atomic_inc(out);\nif (g == 7) out[1] = out[wrong ? 0 : 2];").reports(&[
        "`out[0]`",
        "atomically updated it (<source>:2:1)",
        "work-item 7 read it (<source>:3:",
    ]);
    case("if (g == 0) out[wrong] = 0;\natomic_inc(out + 1);")
        .reports(&["`out[1]`: work-item 0 wrote it", "atomically updated"]);
}

#[test]
fn the_first_guess_of_an_atomic_is_no_race() {
    let body = "int old = out[0], seen;\nwhile ((seen = atomic_cmpxchg(out, old, old + in[g])) != old) old = seen;\n\
                if (in[g] > out[1]) atomic_max(out + 1, in[g]);";
    assert_eq!(case(body).is_clean()[..2], [36, 8]);
}

#[test]
fn neighbouring_bytes_are_apart() {
    case("global uchar *bytes = (global uchar *)out;\nbytes[wrong && g == 5 ? 6 : g] = g;")
        .reports(&["`out[1]`: work-item 5 wrote it", "work-item 6 wrote another value"]);
}

#[test]
fn accesses_of_different_widths_meet() {
    case("if (g == 0) vstore4((int4)(1, 2, 3, 4), 0, out + 8);\nif (g == 4) ((global ushort *)out)[wrong ? 23 : 24] = 9;")
        .reports(&["`out[11]`", "work-item 0 wrote it (<source>:2:13)"]);
    // Little-endian: the short is the low half of the 4.
    case("if (g == 0) vstore4((int4)(1, 2, 3, 4), 0, out + 8);\nif (g == 4) ((global ushort *)out)[22] = 4;")
        .is_clean();
    case("out[g] = g;\nif (g == 0) out[100] = vload2(0, out + (wrong ? 7 : 8)).x;")
        .reports(&["`out[7]`: work-item 7 wrote it"]);
}

#[test]
fn the_lanes_of_a_vector_are_apart() {
    case("global int4 *v = (global int4 *)out;\nif (g == 0) v->xz = (int2)(1, 2);\nif (g == 4) v->y = wrong ? v->z : v->w;")
        .reports(&["`out[2]`: work-item 0 wrote it", "work-item 4 read it"]);
}

#[test]
fn the_members_of_a_struct_are_apart() {
    case("global Pair *p = (global Pair *)out;\nPair own = {1, 2};\nif (g == 0) p[wrong ? 1 : 2] = own;\nif (g == 1) p[1].a = 1;\nif (g == 2) p[1].b = 3;")
        .after("typedef struct { int a, b; } Pair;")
        .reports(&["`out[3]`: work-item 0 wrote it (<source>:4:13) and work-item 2 wrote another value (<source>:6:13)"]);
}

#[test]
fn built_ins_that_store_have_values_too() {
    case("float whole = wrong ? g : 2;\nfract(whole + 0.1f * g, (global float *)out);")
        .reports(&["`out[0]`", "another value"]);
    case("fract((float16)(wrong ? g : 2), (global float16 *)out);").reports(&["`out[0]`", "another value"]);
}

#[test]
fn pointers_are_followed_through_helpers_and_memory() {
    case("Cursor cursor = {out + 1};\nput(&cursor, wrong && g == 2 ? 3 : g, g);")
        .after("typedef struct { global int *at; } Cursor; void put(Cursor *cursor, int i, int value) { cursor->at[i] = value; }")
        .reports(&["`out[4]`: work-item 2 wrote it (<source>:1:", "work-item 3 wrote another value"]);
}

#[test]
fn an_old_language_version_is_sanitized_too() {
    case("out[wrong ? 0 : g] = g;").flag("-cl-std=CL1.1").reports(&["data race on `out[0]`"]);
}

#[test]
fn work_items_are_named_in_three_dimensions() {
    let is = |x, y, z| format!("(g == {x} && get_global_id(1) == {y} && get_global_id(2) == {z})");
    for barrier in ["", "barrier(CLK_GLOBAL_MEM_FENCE);"] {
        case(&format!("{barrier} if {} out[0] = 1;\nif {} out[!wrong] = 2;", is(1, 4, 1), is(3, 5, 3)))
            .on_grid([4, 6, 4], [2, 3, 2])
            .reports(&["work-item (1, 4, 1) wrote it", "work-item (3, 5, 3) wrote another value"]);
    }
}
