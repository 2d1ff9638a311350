//! The safe forms ask no more of a driver than the source as written does.

use super::{Case, ITEMS, N, each, listed, load};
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
fn a_loop_that_starts_at_an_argument_keeps_both_its_exits() {
    let expected: Vec<i32> = (0..N).map(|at| i32::from(at >= 40)).collect();
    for exits in [
        "if (at >= 48) break; if (++rounds > 300) break;",
        "switch (at) { case 48: return; } switch (++rounds) { case 300: return; }",
    ] {
        let body = format!("if (item == 0) for (int at = n, rounds = 0;; at++) {{ {exits} output[at] = 1; }}");
        let case = Case::new("", &body);
        for form in [Form::Safe, Form::Checked] {
            assert_eq!(case.outcome(form, N, 40), Ok(expected.clone()), "{form:?}: {exits}");
        }
    }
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
fn each_work_item_keeps_the_result_of_its_own_loop_past_a_barrier() {
    let loops = [
        "while (power > me) power /= 2;",
        "for (int round = 0; round < 8; round++) { if (power <= me) break; power /= 2; }",
        "back: if (power > me) { power /= 2; goto back; }",
        "power = halved(power, me);",
    ];
    let power = |me: i32| if me == 0 { 0 } else { 1 << me.ilog2() };
    for looped in loops {
        let case = Case::new(
            "uint halved(uint power, uint most) { while (power > most) power /= 2; return power; }",
            &format!(
                "uint me = get_local_id(0), power = 64; {looped}
                 uint rest = me - min(power, me);
                 barrier(CLK_LOCAL_MEM_FENCE);
                 output[item] = input[rest] + 100 * power;"
            ),
        );
        let expected = each(ITEMS, |item| item % 16 + 4 + 99 * power(item % 16));
        assert_eq!(case.output(ITEMS), expected, "{looped}");
    }
}

#[test]
fn a_jump_into_a_loop_may_follow_a_barrier() {
    let loops = [
        "if (item % 2) goto odd; while (count < item) { count++; odd: count++; }",
        "if (item % 2) goto odd; test: if (count < item) { count++; odd: count++; goto test; }",
        "switch (item % 2) while (count < item) { default: count += count < item; case 1: count += count < item; }",
    ];
    for looped in loops {
        let body = format!("int count = 0; barrier(CLK_GLOBAL_MEM_FENCE); {looped} output[count] = count;");
        let case = Case::new("", &body);
        assert_eq!(case.output(ITEMS), each(ITEMS, |item| item), "{looped}");
        assert_eq!(case.output(ITEMS - 1), None, "{looped}");
    }
}

#[test]
fn a_scalar_limits_every_lane_of_a_vector() {
    for limited in ["clamp(at, 0, n - 1)", "min(max(at, 0), n - 1)"] {
        let body = format!("int4 at = (int4)(item - 8); at = {limited}; output[item] = input[at.w];");
        assert_eq!(Case::new("", &body).output(ITEMS), each(ITEMS, |item| (item - 8).clamp(0, N - 1) + 4), "{limited}");
    }
}

#[test]
fn a_loop_whose_stride_is_the_id_keeps_its_guards() {
    let case = Case::new("", "barrier(CLK_LOCAL_MEM_FENCE); for (int at = 0; at < n; at++) output[at * item] = 1;");
    let (queue, margin, rounds) = (queue(), [super::CANARY; super::MARGIN], 8_i32);
    for (form, group) in [Form::Safe, Form::Checked].into_iter().flat_map(|form| [4, 8, 16].map(|size| (form, size))) {
        for len in [24, 57, 105, 106] {
            let arguments = vec![vec![0; 4], vec![0; 4 * len], rounds.to_ne_bytes().to_vec()];
            let launch = Launch { arguments, global: [16, 1, 1], local: Some([group, 1, 1]) };
            // SAFETY: the form is not the unchecked one.
            let (fault, buffers) = unsafe { case.0.run_between(&queue, 0, &launch, form, &margin) }.unwrap();
            assert!(buffers[1].ends_with(&margin), "{form:?} left {len} elements, in groups of {group}");
            assert_eq!(fault.is_none(), len == 106, "{form:?}, {len} elements, groups of {group}");
        }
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

/// PoCL puts barriers of its own in a loop that it thinks the whole group runs.
#[test]
fn work_items_go_their_own_ways_after_a_loop_that_they_share() {
    let shapes = [
        "if (n > 3) { for (int at = 0; at < (n & 3) + 2; at++) sum += input[at]; if (item < 20) output[item] = sum > 0; }",
        "if (n > 3) { for (int at = 0; at < (n & 3) + 2; at++) sum += input[at]; if (item < 20 && sum) output[item] = 1; }",
        "for (int at = 0; at < n; at++) sum += input[at] * (item < 20); if (sum > 0) output[item] = 1;",
        "if (n == 7 || item < 20) { for (int at = 0; at < n; at++) sum += input[at]; output[item] = sum > 0; }",
        "if (input[1] == 7 || item < 20) { for (int at = 0; at < (n & 3) + 2; at++) sum += input[at]; output[item] = sum > 0; }",
        "if (n > 3) { int at = 0; back: sum += input[at]; if (++at < n) goto back; if (item < 20) output[item] = sum > 0; }",
        "if (n > 3) { sum = total(input, n); if (item < 20) output[item] = sum > 0; }",
    ];
    let helper =
        "int total(global const int *from, int n) { int sum = 0; do sum += from[--n]; while (n); return sum; }";
    for start in ["", "barrier(CLK_LOCAL_MEM_FENCE);", "if (item == n + 99) return; barrier(CLK_LOCAL_MEM_FENCE);"] {
        for shape in shapes {
            let case = Case::new(helper, &format!("int sum = 0; {start} {shape}"));
            assert_eq!(case.output(20), each(20, |_| 1), "{start} {shape}");
        }
    }
}

#[test]
fn a_narrow_counter_stops_at_its_limit() {
    let loops = [
        "for (uchar at = 0; at <= n; at++) output[item * n + at] = 1;",
        "uchar at = 0; back: if (at <= n) { output[item * n + at] = 1; at++; goto back; }",
    ];
    for looped in loops {
        // The atomics keep Intel's compiler from vectorising the group's loop, so it turns to the kernel's own.
        let body = format!(
            "{looped}
             switch ((input[item % 8] + item) & 3) {{
                 case 0: atomic_or(output + 1, 1);
                 case 1: atomic_or(output + item, 1); break;
                 case 2: break;
                 default: atomic_or(output + n, 1);
             }}"
        );
        let case = Case::new("", &body);
        for n in [3, 11, 24, 40] {
            let len = ITEMS * n + 1;
            assert_eq!(case.outcome(Form::Safe, len, n), Ok(vec![1; len as usize]), "{n}: {looped}");
        }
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
fn a_fault_at_a_narrow_counter_is_reported() {
    let body = "for (short at = 0; at <= n; at += 7) { if (!(item & 1)) continue; output[at - 1] = 1; }
                uchar at = get_local_id(0);
                for (int row = 0; row <= 6; row++) {
                    for (int column = 0; column < n; column++) atomic_or(output + ++at, 1 << (item & 15));
                    at += n;
                }";
    let fault = Case::new("", body).outcome(Form::Safe, 256, 13).unwrap_err();
    assert!(fault.contains("`output[-1]`"), "{fault}");
}

#[test]
fn nested_branches_may_join_at_a_barrier_in_a_loop() {
    let body = "int kind = input[item % n], sum = 0;
                for (int round = 0; round < n; round++) {
                    if (kind & 1) { if (kind & 2) atomic_add(output + item, 2); else sum += input[round]; }
                    else if (kind & 4) output[item] += 3;
                    barrier(CLK_GLOBAL_MEM_FENCE);
                }
                output[item] += sum;";
    let expected = each(ITEMS, |item| match (item + 4) % 8 {
        3 | 7 => 2 * N,
        1 | 5 => (4..N + 4).sum(),
        4 | 6 => 3 * N,
        _ => 0,
    });
    assert_eq!(Case::new("", body).output(ITEMS), expected);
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
fn an_endless_loop_or_a_dead_end_that_nobody_enters_changes_nothing() {
    let loops = [
        "if (n == 999) for (;;);",
        "if (me < n && n == 999) for (;;) switch (item & 3) { case 0: sum ^= input[4]; case 1: atomic_or(output, sum); }",
        "if (n > 99) { int zero = 0; for (int at = 0; at < n; at++) atomic_inc(output); if (n / zero) sum = 2; }",
        "if (n == 0) { for (int at = 0; at < item; at++) atomic_inc(output); if (item / n) sum = 2; }",
        "while (me > n);",
        "if (n > 99) for (int at = 0; at < 8; at--) output[item] += 1;",
        "if (n > 99) for (int at = 0; at >= 0; at++);",
        "for (int at = 0; at < n - 48;) sum += input[at];",
        "for (ushort at = me; at < me; at++) sum++;",
        "if (n == 999) { back: goto back; }",
        "spin(me > n);",
    ];
    let barrier = "barrier(CLK_GLOBAL_MEM_FENCE);";
    for looped in loops {
        for (before, after) in [("", barrier), (barrier, ""), ("", "")] {
            let body = format!(
                "int me = get_local_id(0), sum = 1; {before} {looped} if (me < 3) output[item + 1] = sum; {after}"
            );
            let case = Case::new("void spin(int spins) { while (spins); }", &body);
            assert_eq!(case.output(ITEMS), each(ITEMS, |at| matches!(at % 16, 1..=3).into()), "{body}");
            assert_eq!(case.output(ITEMS - 13), None, "{body}");
        }
    }
}

#[test]
fn a_sum_in_a_loop_keeps_its_condition() {
    for counter in ["short", "int"] {
        let body = format!("int sum = 0; for ({counter} at = 0; at < n; at++) if (item < n - 9) sum += input[at];");
        let case = Case::new("", &format!("{body} output[item] = sum;"));
        assert_eq!(case.output(ITEMS), each(ITEMS, |item| (4..N + 4).filter(|_| item < N - 9).sum()), "{counter}");
    }
}

#[test]
fn a_switch_may_jump_into_a_loop() {
    let body = "int count = n - 41, rounds = (count + 3) / 4; global int *to = output + item * 7;
                switch (count % 4) do { case 0: *to++ = 1; case 3: *to++ = 2; case 2: *to++ = 3; case 1: *to++ = 4; }
                while (--rounds > 0);";
    assert_eq!(Case::new("", body).output(7 * ITEMS), each(7 * ITEMS, |at| (at % 7 + 1) % 4 + 1));
}

#[test]
fn a_loop_of_barriers_that_some_skip_may_stand_beside_sub_group_functions() {
    let helpers = "int swap(local int *tile, int me, int value) {
                       volatile int apart[2] = {0, 1};
                       if (!(me & 2)) return -1;
                       tile[me] = value;
                       for (int round = 0; round < 2; round++) barrier(CLK_LOCAL_MEM_FENCE);
                       return tile[me ^ apart[1]];
                   }
                   int zero(int rounds) {
                       int sum = 0;
                   #if IS_LISTED && defined(cl_intel_subgroups)
                       if (get_sub_group_local_id() > 1) return 0;
                       for (int round = 0; round < rounds; round++) sum += sub_group_broadcast(round, 0) - round;
                   #endif
                       return sum;
                   }";
    let body = "local int tile[16];
                output[item] = swap(tile, get_local_id(0), item);
                barrier(CLK_LOCAL_MEM_FENCE);
                output[item] += zero(n & 3);";
    let case = Case::new(&format!("{}\n{helpers}", listed("cl_intel_subgroups")), body);
    assert_eq!(case.output(ITEMS), each(ITEMS, |item| if item & 2 == 0 { -1 } else { item ^ 1 }));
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

#[test]
fn a_loop_of_barriers_may_be_dead_code() {
    let body = "int is_wanted = 0;
                if (is_wanted) for (int round = 0; round < 2; round++) {
                    output[item]++;
                    barrier(CLK_GLOBAL_MEM_FENCE);
                    output[item]++;
                }
                output[item] += item;";
    assert_eq!(Case::new("", body).output(ITEMS), each(ITEMS, |item| item));
}

#[test]
fn a_counter_may_move_away_from_its_limit_until_it_wraps() {
    for looped in [
        "for (uint i = last; i <= last; i--) sum += input[i];",
        "for (size_t e = last, i = e;; i--) { if (i > e) break; sum += input[i]; }",
        "for (uint i = last; last >= i && input[i]; i--) sum += input[i];",
        "uint i = ~last; do sum += input[~i]; while (++i >= ~last);",
        "for (uint i = last; i <= last ? 1 : 0; i--) sum += input[i];",
        "for (uint i = last; (min(i, last) == i) == 1; i--) sum += input[i];",
        "int step = -1; for (uint i = last; i <= last + 2; i += step) sum += input[i];",
    ] {
        let case = Case::new("", &format!("uint last = n, sum = 0; {looped} output[item] = sum;"));
        for form in [Form::Safe, Form::Checked] {
            assert_eq!(case.outcome(form, ITEMS, 3).ok(), each(ITEMS, |_| 4 + 5 + 6 + 7), "{looped}");
            assert!(case.outcome(form, ITEMS, N).unwrap_err().contains("read `input[48]`"), "{looped}");
        }
    }
}

#[test]
fn a_barrier_holds_after_a_jump_into_a_loop() {
    let jump = "if (me < 8) { int i = 0; if (group == 0) goto in; for (; i < n; i++) { sum = sum * 3 + 1; in:; } }";
    let trade = "for (int round = 0; round <= group; round++) for (int turn = 0; turn < n; turn++) {
                     tile[me] = sum; barrier(CLK_LOCAL_MEM_FENCE);
                     sum += tile[15 - me]; barrier(CLK_LOCAL_MEM_FENCE);
                 }";
    let start = "local int tile[16]; int me = get_local_id(0), group = get_group_id(0), sum = item;";
    let case = Case::new("", &format!("{start} {jump} {trade} output[item] = sum;"));
    let own = |item: i32| match item % 16 {
        8.. => item,
        _ => (i32::from(item < 16)..2).fold(item, |sum, _| sum * 3 + 1),
    };
    for form in [Form::Safe, Form::Checked] {
        let traded = each(ITEMS, |item| (own(item) + own(item ^ 15)) << (item / 16 * 2 + 1));
        assert_eq!(case.outcome(form, ITEMS, 2).ok(), traded);
    }
}

#[test]
fn atomics_go_to_their_own_places_after_a_loop_that_work_items_leave_at_different_times() {
    for (looped, end) in [
        ("do sum += input[input[i]]; while (i++ < item % 9);", ""),
        ("again: sum += input[input[i]]; if (i++ < item % 9) goto again;", ""),
        ("do { sum += input[input[i]]; if (sum == n) return; } while (i++ < item % 9);", ""),
        (
            "do { sum += input[input[i]]; if (sum == n) return; } while (i++ < item % 9);",
            "barrier(CLK_LOCAL_MEM_FENCE);",
        ),
    ] {
        let spread = "for (int bin = 0; bin < n; bin++) atomic_add(&output[bin], sum);";
        let case = Case::new("", &format!("int sum = 0, i = 0; {looped} {spread} {end}"));
        let total = (0..ITEMS).flat_map(|item| 8..=8 + item % 9).sum();
        for form in [Form::Safe, Form::Checked] {
            assert_eq!(case.outcome(form, 40, 40).ok(), each(40, |_| total), "{looped} {end}");
            assert!(case.outcome(form, 39, 40).unwrap_err().contains("`output[39]`"), "{looped} {end}");
        }
    }
}
