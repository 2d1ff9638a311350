//! Loops that some driver miscompiles, unless the safe form takes care.

use super::{Case, ITEMS, N, each, listed};
use crate::harness::{Form, Launch};
use crate::queue;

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
