//! The safe forms ask no more of a driver than the source as written does.

use super::{Case, ITEMS, N, each, load};
use crate::harness::{Form, Launch, Loaded};
use crate::queue;
use cl_kernels::Error;
use cl_kernels::half::f16;

/// Expects the first buffer to end as `expected`, or else an error from a device that lacks what the source needs.
fn check(loaded: &Loaded, arguments: Vec<Vec<u8>>, is_supported: bool, expected: &[u8]) {
    let launch = Launch { arguments, global: [1; 3], local: None };
    for form in [Form::Safe, Form::Checked] {
        // SAFETY: neither form is the unchecked one.
        match unsafe { loaded.run(&queue(), 0, &launch, form) } {
            Ok(buffers) => assert_eq!(buffers[0], expected, "{form:?}"),
            Err(Error::Unsupported { .. } | Error::Build { .. }) if !is_supported => {}
            Err(error) => panic!("{form:?}: {error}"),
        }
    }
}

#[test]
fn vectors_of_halves_are_loaded_and_stored() {
    let source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
                  kernel void test(global half *to, global const half *from) { vstore2(vload2(1, from), 0, to); }";
    let from = [1.0, 2.0, 3.0, 4.0].map(f16::from_f32);
    let from: &[u8] = bytemuck::cast_slice(&from);
    check(&load(source, &[]), vec![vec![0; 4], from.to_vec()], queue().device().has_fp16(), &from[4..]);
}

#[test]
fn opencl_3_does_not_imply_the_generic_address_space() {
    let source = "void add(int *to, int amount) { *to += amount; }
                  kernel void test(global uchar *bytes) {
                      int sums[2] = {10, 20};
                      add(sums + bytes[0], 3);
                      bytes[1] = sums[1];
                  }";
    let is_supported = queue().device().to_opencl3().version().unwrap().starts_with("OpenCL 3");
    check(&load(source, &["-cl-std=CL3.0"]), vec![vec![1, 0]], is_supported, &[1, 23]);
}

#[test]
fn a_char_divides_each_integer_type() {
    let signed: fn(i32) -> i32 = |by| 1000 / by + 1000 % by;
    let unsigned: fn(i32) -> i32 = |by| (1000 / by as u32 + 1000 % by as u32) as i32;
    for (ty, divide) in [("int", signed), ("long", signed), ("uint", unsigned)] {
        let body = format!("{ty} by = (char)(item - n); if (item < n + 8) output[item] = 1000 / by + 1000 % by;");
        let expected: Vec<i32> = (-40..8).map(|by| divide(if by == 0 { 1 } else { by })).collect();
        assert_eq!(Case::new("", &body).outcome(Form::Safe, N, 40), Ok(expected), "{ty}");
    }
}

#[test]
fn a_scalar_limits_every_lane_of_a_vector() {
    for limited in ["clamp(at, 0, n - 1)", "min(max(at, 0), n - 1)"] {
        let body = format!("int4 at = (int4)(item - 8); at = {limited}; output[item] = input[at.w];");
        assert_eq!(Case::new("", &body).output(ITEMS), each(ITEMS, |item| (item - 8).clamp(0, N - 1) + 4), "{limited}");
    }
}

/// Oclgrind's log must stay empty.
#[test]
fn later_rows_of_a_nested_array_are_in_bounds() {
    let body = "local int shared[16][3]; float4 own[4][2];
                for (int at = 0; at < 3; at++) shared[get_local_id(0)][at] = item + at;
                for (int at = 0; at < 8; at++) own[at / 2][at % 2] = at * n;
                barrier(CLK_LOCAL_MEM_FENCE);
                output[item] = shared[15][2] + (int)own[item % 4][1].w;";
    assert_eq!(Case::new("", body).output(ITEMS), each(ITEMS, |item| item / 16 * 16 + 17 + (item % 4 * 2 + 1) * N));
}

#[test]
fn an_id_that_is_scaled_in_fixed_point_keeps_its_scale() {
    for (id, count) in [("get_global_id(0)", ITEMS), ("get_local_id(0)", 16)] {
        let start = format!("barrier(CLK_LOCAL_MEM_FENCE); long at = {id} * (4L << 32);");
        let case = Case::new("", &format!("{start} output[item] = (at >> 32) * n >> 1;"));
        assert_eq!(case.output(ITEMS), each(ITEMS, |item| item % count * 2 * N), "{id}");
        let case = Case::new("", &format!("{start} vstore2((int2)(1), at >> 32, output);"));
        let len = 8 * count - 6;
        assert_eq!(case.output(len), each(len, |index| (index % 8 < 2).into()), "{id}");
        for short in [len - 1, 2 * count] {
            assert_eq!(case.output(short), None, "{id}");
        }
    }
}

#[test]
fn a_test_of_a_mirrored_id_keeps_out_the_other_work_items() {
    let case = Case::new("", "int at = n - item; if (at > 0 && at < n) output[at] = 1;");
    assert_eq!(case.output(N), each(N, |index| (index > 0).into()));
    let case = Case::new("", "int at = 8 - (int)get_local_id(0); if (at > 0 && at < n) output[at] = 1;");
    assert_eq!(case.output(N), each(N, |index| (1..=8).contains(&index).into()));
}

#[test]
fn a_return_after_a_barrier_that_the_group_may_skip_is_obeyed() {
    let middles = [
        "",
        "for (int at = 0; at < (n & 3) + 2; at++) sum += input[at];",
        "int moved[2] = {1, 2}; moved[item & 1] = n / 2; sum += input[moved[1]];",
        "if (item & 1) sum = tile[0];
         for (int at = 0; at < (n & 3) + 2; at++) sum += input[at];
         int moved[2] = {1, 2}; moved[item & 1] = n / 2; sum += input[moved[1]];",
    ];
    for middle in middles {
        let body = format!(
            "local int tile[16]; int sum = 1;
             if (n == 7) return;
             tile[get_local_id(0)] = item;
             barrier(CLK_LOCAL_MEM_FENCE);
             {middle}
             if (item >= n - 5) return;
             output[item] = sum > -n;"
        );
        assert_eq!(Case::new("", &body).output(N - 5), each(N - 5, |_| 1), "{middle}");
    }
}

#[test]
fn a_helper_that_is_not_inlined_reads_the_kernels_local_array() {
    let window = "int sum = 0; for (int at = 0; at < count; at++) sum += tile[(from + at * at) % 8] * at; return sum;";
    let sum = |item: i32, count: i32| (0..count).map(|at| (item / 16 * 16 + (item + at * at) % 8) * at).sum::<i32>();
    for linkage in ["", "static", "__attribute__((noinline))", "static __attribute__((noinline))"] {
        let case = Case::new(
            &format!("{linkage} int window(local int *tile, int from, int count) {{ {window} }}"),
            "local int tile[16];
             tile[get_local_id(0)] = item;
             barrier(CLK_LOCAL_MEM_FENCE);
             output[item] = window(tile, item, n) + window(tile, item, n + 1) - window(tile, item, input[3]);",
        );
        let expected = each(ITEMS, |item| sum(item, N) + sum(item, N + 1) - sum(item, 7));
        assert_eq!(case.output(ITEMS), expected, "{linkage}");
    }
}

#[test]
fn a_loaded_value_outlasts_a_later_write_to_its_place() {
    let helper = "int share(local int *tile, int value) {
                      tile[get_local_id(0)] = value; barrier(CLK_LOCAL_MEM_FENCE);
                      int first = tile[0]; barrier(CLK_LOCAL_MEM_FENCE);
                      return first;
                  }";
    let reads = [
        "int first = share(tile, item); share(tile, 2050);",
        "tile[me] = item; WAIT; int first = tile[0]; WAIT; tile[me] = 2050; WAIT;",
        "tile[me] = item; WAIT; int first = vload2(0, tile).x; WAIT; tile[me] = 2050; WAIT;",
        "output[item] = item; WAIT; int first = output[get_group_id(0) * 16]; WAIT; output[item] = 2050; WAIT;",
    ];
    for read in reads {
        let read = read.replace("WAIT", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
        let body = format!("local int tile[16]; int me = get_local_id(0); {read} output[first + me] = first;");
        assert_eq!(Case::new(helper, &body).output(ITEMS), each(ITEMS, |item| item / 16 * 16), "{read}");
    }
}

#[test]
fn nested_helpers_with_a_barrier_get_each_work_items_own_arguments() {
    let helpers = "__attribute__((noinline)) int inner(int value) { barrier(CLK_LOCAL_MEM_FENCE); return value * 3; }
                   __attribute__((noinline)) int outer(int value) { return inner(value) + 1; }";
    assert_eq!(Case::new(helpers, "output[item] = outer(item);").output(ITEMS), each(ITEMS, |item| item * 3 + 1));
}

#[test]
fn every_case_of_a_choice_that_covers_all_values_is_taken() {
    // The two bits lie far apart, since Oclgrind misreads a `switch` that can be narrowed to them.
    fn spread(at: usize) -> usize {
        (at % 2) | (at / 2) << 31
    }
    let cases = ["output[item] = 1;", "output[item] = n;", "output[item] = input[3];", "atomic_add(output + item, 5);"];
    let listed = |form: fn(usize, &str) -> String| String::from_iter((0..4).map(|at| form(at, cases[at])));
    let choices = [
        format!("switch (chosen) {{ {} }}", listed(|at, case| format!("case {}u: {case} break;", spread(at)))),
        listed(|at, case| format!("if (chosen == {}u) {case}", spread(at))),
    ];
    for (choice, start) in choices.iter().flat_map(|choice| [(choice, ""), (choice, "barrier(CLK_LOCAL_MEM_FENCE);")]) {
        let case =
            Case::new("", &format!("{start} uint chosen = input[item % 8] * 0x40000001u & 0x80000001; {choice}"));
        assert_eq!(case.output(ITEMS), each(ITEMS, |item| [1, N, 7, 5][item as usize % 4]), "{start} {choice}");
    }
}

#[test]
fn sizes_and_ids_are_read_along_any_axis() {
    let queries = [
        ("get_num_groups", (|_| ITEMS / 16) as fn(i32) -> i32, 1),
        ("get_global_size", |_| ITEMS, 1),
        ("get_local_size", |_| 16, 1),
        ("get_global_id", |item| item, 0),
        ("get_group_id", |item| item / 16, 0),
        ("get_local_id", |item| item % 16, 0),
    ];
    for (query, first, others) in queries {
        for read in ["QUERY(item % 3)", "item % 3 ? QUERY(1) : QUERY(0)"].map(|read| read.replace("QUERY", query)) {
            let case = Case::new("", &format!("output[item] = ({read}) + get_global_offset(item % 3);"));
            let expected = each(ITEMS, |item| if item % 3 == 0 { first(item) } else { others });
            assert_eq!(case.output(ITEMS), expected, "{read}");
        }
    }
}

#[test]
fn private_arrays_of_an_inner_block_have_their_own_memory() {
    let body = "if (n > 0) {
                    int cells[8] = {0};
                    for (int at = 0; at < min(n, 8); at++) cells[at] = at;
                    output[item] = cells[item % 8];
                }
                if (n > 1) {
                    int steps[4] = {3, 1, 2, 0};
                    Cursor cursor = { input, steps };
                    global const int *starts[2] = { input, input + n / 2 };
                    cursor.at = starts[item & 1];
                    output[item] += cursor.at[cursor.steps[item & 3]];
                }";
    let case = Case::new("typedef struct { global const int *at; int *steps; } Cursor;", body);
    let expected = each(ITEMS, |item| item % 8 + 4 + item % 2 * N / 2 + [3, 1, 2, 0][item as usize % 4]);
    assert_eq!(case.output(ITEMS), expected);
}

#[test]
fn a_private_struct_outlives_the_first_work_item() {
    let body = "local int tile[256];
                int me = get_local_id(0), group = get_group_id(0), limit = me * 3;
                Pair pair = {item, {1, 2}};
                int4 lanes = (int4)(me, item, n, input[0]);
                for (int power = 1; power <= limit; power *= 2) {
                    if (me < n) {
                        uint count = 0;
                        back: if (++count < 7) goto back;
                        if (group < lanes.y) tile[999] = 1;
                    }
                }
                output[item] = pair.first + pair.rest[0] + pair.rest[1];";
    let case = Case::new("typedef struct { int first; short rest[2]; } Pair;", body);
    let launch =
        Launch { arguments: vec![vec![0; 4], vec![0; 16], vec![0; 4]], global: [4, 1, 1], local: Some([2, 1, 1]) };
    // SAFETY: the form is not the unchecked one.
    let buffers = unsafe { case.0.run(&queue(), 0, &launch, Form::Safe) }.unwrap();
    assert_eq!(buffers[1], bytemuck::cast_slice::<_, u8>(&[3_i32, 4, 5, 6]));
}
