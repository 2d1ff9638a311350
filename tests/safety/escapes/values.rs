//! What C leaves open has one meaning in a safe launch, whichever checks the launch needs.

use super::{Case, ITEMS, N, each, ones};

#[test]
fn a_constant_zero_divisor_counts_as_one() {
    let case = Case::new("#define GAP (4 - 4)", "if (item % GAP == 0) output[item] = item / GAP;");
    assert_eq!(case.output(ITEMS), each(ITEMS, |item| item));
    assert_eq!(case.output(N), None);
}

#[test]
fn a_division_says_nothing_about_how_its_divisor_was_chosen() {
    let body = "int parts = item < 48 ? 2 : 0, slot = item < 48 ? item : 0;
                atomic_add(&output[slot], n / parts);";
    let first = N / 2 + (ITEMS - N) * N;
    assert_eq!(Case::new("", body).output(N), each(N, |slot| if slot == 0 { first } else { N / 2 }));
}

#[test]
fn a_divisor_that_is_zero_once_inlined_still_gives_an_index() {
    // An optimiser may fold such a division away, and the address that is made from it.
    let helpers = "uint block(uint cell, uint depth) { return cell / (7u / (1u << depth)); }
                   void count(volatile global int *total) { atomic_inc(total); }";
    let case = Case::new(helpers, "count(&output[block(item, 4)]);");
    assert_eq!(case.output(ITEMS), each(ITEMS, |_| 1));
    assert_eq!(case.output(N), None);
}

#[test]
fn the_smallest_integer_over_minus_one_wraps() {
    let body = "int by = n - 49; if (item < 2) output[item] = item ? INT_MIN % by : INT_MIN / by;";
    assert_eq!(Case::new("", body).output(2), Some(vec![i32::MIN, 0]));
}

#[test]
fn a_mask_holds_after_an_overflow() {
    let body = "int state = (item & 0xfff) * 134775813 + 1;
                output[(state & INT_MAX) / (1 << 26)] = 1;";
    let slot = |item: i32| (item.wrapping_mul(134_775_813).wrapping_add(1) & i32::MAX) >> 26;
    assert_eq!(Case::new("", body).output(32), ones(32, (0..ITEMS).map(slot)));
}

#[test]
fn a_guard_holds_after_an_overflowing_sum() {
    let body = "int far = (item & 0xff) + (INT_MAX - 7); if (far > 0) output[item] = 1;";
    assert_eq!(Case::new("", body).output(8), each(8, |_| 1));
}

#[test]
fn floats_saturate_when_converted() {
    let body = "float reals[3] = {n * 1e9f, n * -1e9f, NAN}; if (item < 3) output[item] = (int)reals[item];";
    assert_eq!(Case::new("", body).output(3), Some(vec![i32::MAX, i32::MIN, 0]));
}

#[test]
fn an_unset_float_keeps_the_guard_after_it() {
    let body = "float area; if (item < n) area = input[item] * input[item];
                float side = sqrt(area); if (item < n) output[item] = side + 0.5f;";
    assert_eq!(Case::new("", body).output(N), each(N, |item| item + 4));
}

#[test]
fn an_unset_variable_starts_at_zero() {
    let body = "int lowest, highest;
                for (int at = 0; at < 3; at++) { lowest = min(lowest, input[at]); highest = max(highest, input[at]); }
                output[item % 48] = 100 * lowest + highest;";
    assert_eq!(Case::new("", body).output(N), each(N, |_| 6));
}

#[test]
fn local_memory_starts_at_zero() {
    let body = "local int cells[16]; if (item & 1) cells[item & 15] = 5;
                barrier(CLK_LOCAL_MEM_FENCE); output[item] = cells[15 - (item & 15)] + 1;
                barrier(CLK_LOCAL_MEM_FENCE); ((volatile local int *)cells)[item & 15] = 70;";
    assert_eq!(Case::new("", body).output(ITEMS), each(ITEMS, |item| if item % 2 == 0 { 6 } else { 1 }));
}

#[test]
fn a_missing_return_gives_zero() {
    let helper = "int doubled(int value, int limit) { if (value < limit) return 2 * value; }";
    let case = Case::new(
        helper,
        "int value = doubled(item, n); if (item < n) output[item] = value; else output[48] = value + 1;",
    );
    assert_eq!(case.output(N + 1), each(N + 1, |item| if item < N { 2 * item } else { 1 }));
}

#[test]
fn a_long_long_literal_has_64_bits() {
    let case = Case::new("", "output[((ulong)(item & 31) * 0xD6E8FEB86659FD93ULL) >> 59] = 1;");
    let slot = |key: i32| ((key as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 59) as i32;
    assert_eq!(case.output(32), ones(32, (0..32).map(slot)));
}

#[test]
fn a_malformed_pragma_packs_nothing() {
    let helpers = "#pragma pack(2);\ntypedef struct { short kind; int amount; } Entry;";
    let case = Case::new(helpers, "if (item < 32) ((global Entry *)output)[item].amount = 1;");
    assert_eq!(case.output(64), each(64, |index| index % 2));
    // Packed entries would fit in this.
    assert_eq!(case.output(48), None);
}

#[test]
fn a_struct_assignment_finds_its_place_first() {
    let body = "int at = n / 8; if (item == 0) ((global Span *)output)[at] = ((global const Span *)input)[--at];";
    let case = Case::new("typedef struct { int from, to; } Span;", body);
    assert_eq!(case.output(14), each(14, |index| if index < 12 { 0 } else { index + 2 }));
    assert_eq!(case.output(12), None);
}

#[test]
fn a_scalar_assignment_finds_its_value_first() {
    let helper = "int draw(uint *state) { *state = *state * 5 + 3; return *state % 32; }";
    let case = Case::new(helper, "uint state = 0; if (item == 0) output[draw(&state)] = draw(&state);");
    // The first size is proved, and the second is not.
    for len in [32, 31] {
        assert_eq!(case.output(len), each(len, |index| if index == 18 { 3 } else { 0 }));
    }
}

#[test]
fn a_universal_character_takes_its_bytes_in_utf8() {
    let read = |count: &str| {
        let body = format!("if (item < {count}) output[item] = (uchar)word[item] + 1000;");
        Case::new(r#"constant char word[] = "\u00e9x";"#, &body).output(6)
    };
    assert_eq!(read("sizeof(word)"), Some(vec![1000 + 0xc3, 1000 + 0xa9, 1000 + i32::from(b'x'), 1000, 0, 0]));
    assert_eq!(read("5"), None);
}

#[test]
fn a_lane_out_of_range_faults() {
    for access in ["output[item] = lanes[LANE];", "lanes[LANE] = item + 7; output[item] = lanes[item];"] {
        let body = format!("int4 lanes = (int4)(7, 8, 9, 10); if (item < 4) {{ {access} }}");
        assert_eq!(Case::new("#define LANE item", &body).output(4), each(4, |item| item + 7));
        assert_eq!(Case::new("#define LANE (item + n / 48)", &body).output(4), None);
    }
}

#[test]
fn whole_groups_may_skip_a_barrier() {
    let body = "local int cells[16];
                if (get_group_id(0) < n / 16) {
                    cells[get_local_id(0)] = input[item];
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (get_local_id(0) == 0) {
                        int total = 0;
                        for (int at = 0; at < 16; at++) total += cells[at];
                        output[get_group_id(0)] = total;
                    }
                }";
    let case = Case::new("", body);
    assert_eq!(case.output(3), each(3, |group| (0..16).map(|at| group * 16 + at + 4).sum()));
    assert_eq!(case.output(2), None);
}

#[test]
fn a_magnitude_within_a_maximum_is_not_negative() {
    let case = Case::new("", "output[item] = max((int)abs(n - item), item - 2 * n);");
    assert_eq!(case.output(ITEMS), each(ITEMS, |item| (N - item).abs()));
}

#[test]
fn nested_loops_after_a_barrier_make_their_own_rounds() {
    let body = "barrier(CLK_LOCAL_MEM_FENCE);
                for (int row = 0; row <= 7 - (item & 7); row++)
                    for (int column = 0; column < row; column++) atomic_inc(&output[item]);";
    assert_eq!(Case::new("", body).output(ITEMS), each(ITEMS, |item| (0..=7 - (item & 7)).sum()));
}
