//! Indices that are in bounds and still wrong.

use crate::case::case;

const TABLE: &str = "typedef struct { int slots[3]; int count; } Table;";

#[test]
fn a_member_array_ends_before_the_next_member() {
    let details = case("global Table *tables = (global Table *)out;\ntables[g].slots[g == 5 ? 2 + wrong : 0] = 1;")
        .after(TABLE)
        .reports(&[
            "kernel `k` wrote `tables[..].slots[3]`, but `tables[..].slots` has 3 elements (<source>:3:1, work-item 5)",
        ]);
    assert_eq!((details.index, details.is_write), ([3, 0, 0], true));
    case("global Table *table = (global Table *)out;\natomic_inc(&table->slots[2 + wrong]);")
        .after(TABLE)
        .reports(&["`table->slots[3]`, but `table->slots` has 3 elements"]);
}

#[test]
fn a_row_ends_before_the_next_row() {
    case("int rows[3][2] = {{1, 2}, {3, 4}, {5, 6}};\nout[g] = rows[1][g == 2 ? -wrong : 1];")
        .reports(&["read `rows[..][-1]`, but `rows[..]` has 2 elements (<source>:3:10, work-item 2)"]);
}

#[test]
fn an_address_may_lie_past_its_array_and_a_short_member_may_run_on() {
    let body = "global Table *table = (global Table *)in;\nfor (global int *at = table->slots; at < &table->slots[3]; at++) out[g] += *at;\n\
                out[g] += ((global Open *)in)->rest[g];\nout[g] += g < 3 ? table->slots[g] : 0;";
    let out = case(body).after(TABLE).after("typedef struct { int count; int rest[1]; } Open;").is_clean();
    assert_eq!(out[..4], [9, 11, 13, 11]);
}

#[test]
fn an_index_must_not_wrap() {
    let step = "uint step = wrong ? 0x40000001u : 1, row = g == 4 ? 4 : 0;\n";
    let wrapped = "read `in[4]` at an index that wrapped around in 32 bits; compute it in `ulong`";
    case(&format!("{step}out[g] = in[row * step];")).reports(&[wrapped, "(<source>:3:10, work-item 4)"]);
    case(&format!("{step}uint at = row * step;\nglobal const int *start = in + at;\nout[g] = *start;"))
        .reports(&[wrapped]);
    case(&format!("{step}uint at = (size_t)row * step;\nout[g] = in[at];")).reports(&[wrapped]);
    case(&format!("{step}out[g] = get(in, times(row, step));"))
        .after("int times(int a, int b) { return a * b; } int get(global const int *p, size_t at) { return p[at]; }")
        .reports(&[wrapped]);
}

#[test]
fn hashes_and_negative_steps_are_meant_to_wrap() {
    let body = "uint hash = (g + 1) * 2654435761u, back = -1, slot = hash * 31 + 7;\nslot &= 15;\n\
                out[g] = in[slot] + in[hash * 3 % 7] + in[hash * 5 >> 28] + in[(uchar)(hash * 9)] + in[hash - hash / 9 * 9];\n\
                out[g] += in[g + 1 + back] + in[16 + back * 8] + in[(uint)((ulong)hash << 32 | g)];";
    assert!(case(body).is_clean()[..8].iter().all(|&sum| sum > 0));
}

#[test]
fn the_factors_of_mul24_have_24_bits() {
    case("out[g] = mul24(g == 3 ? -8388608 - wrong : 8388607, 2);").reports(&[
        "passed -8388609 to `mul24`, which is defined only for factors from -8388608 to 8388607 (<source>:2:10, work-item 3)",
    ]);
    case("out[g] = mad24((uint2)1, (uint2)(1, 16777215 + wrong), (uint2)0x7fffffff).y;")
        .reports(&["passed 16777216 to `mad24`, which is defined only for factors from 0 to 16777215"]);
    case("int big = in[g] << 24;\nout[g] = big < 100 || wrong ? mul24(big, 2) : 0;").reports(&["to `mul24`"]);
}
