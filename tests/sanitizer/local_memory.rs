//! Unset `__local` memory, and reductions that lose a part.

use crate::case::{Case, case};

#[test]
fn a_read_of_unset_memory_is_reported() {
    let details = case(
        "local int tile[5];\nif (!wrong || g != 6) tile[l] = g;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[g] = tile[3 - l];",
    )
    .reports(&[
        "kernel `k` read `tile[2]`, which is `__local` memory that nothing has set (<source>:5:10, work-item 5)",
    ]);
    assert_eq!((details.index, details.is_write, details.races_with), ([2, 0, 0], false, None));
}

#[test]
fn an_atomic_reads_its_memory_unless_it_only_stores() {
    case("local int count;\nif (!wrong && l == 0) atomic_xchg(&count, 0);\nbarrier(CLK_LOCAL_MEM_FENCE);\natomic_inc(&count);")
        .reports(&["atomically updated `count`, which is `__local` memory that nothing has set"]);
}

#[test]
fn a_value_may_be_copied_whole_if_part_of_it_is_set() {
    case(
        "local int4 tile[5];\ntile[l].x = g;\nint4 copy = tile[wrong ? 4 : l];\ntile[l][g % 4] = 1;\nout[g] = copy.x;",
    )
    .reports(&["read `tile[4]`, which is `__local` memory"]);
}

#[test]
fn a_group_inherits_nothing_from_those_before_it() {
    case("local int tile[2];\nif (!wrong || g != 4001) tile[l] = g;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (tile[1 - l] == -1) out[0] = 1;")
        .sized(4096, 2)
        .reports(&["read `tile[1]`, which is `__local` memory that nothing has set (<source>:5:5, work-item 4000)"]);
}

#[test]
fn a_race_in_an_early_group_is_still_named_after_many_more() {
    case("local int tile[2];\ntile[l] = g;\nif (wrong && g == 2) out[0] = tile[1];\nbarrier(CLK_LOCAL_MEM_FENCE);\ntile[1 - l] = 0;")
        .sized(4096, 2)
        .reports(&["`tile[1]`: work-item 3 wrote it (<source>:3:1) and work-item 2 read it (<source>:4:31)"]);
}

#[test]
fn a_large_group_with_a_large_tile_is_tracked() {
    let size = crate::queue().device().to_opencl3().max_work_group_size().unwrap().min(1024);
    let body = "local uchar tile[16384];\nint last = get_local_size(0) - 1;\n\
                for (int i = l; i < 16384; i += last + 1) tile[i] = i;\nbarrier(CLK_LOCAL_MEM_FENCE);\n\
                if (g == 0) out[0] = tile[16383];\nif (l == last) tile[16382 + wrong] = 1;";
    let writer = format!("`tile[16383]`: work-item {} wrote it", size - 1);
    case(body).sized(2 * size, size).reports(&[&writer, "work-item 0 read it"]);
}

#[test]
fn stress_long_loops_keep_their_results() {
    let body = "local uchar tile[16384];\nfor (int i = 0; i < 16384; i++) tile[i] = 1;\nint sum = 0;\n\
                for (int i = 0; i < 40000; i++) sum += tile[i * in[2] % 16384];\nout[g] = sum;";
    assert_eq!(case(body).sized(16, 1).is_clean()[..16], [40000; 16]);
}

#[test]
fn halving_an_odd_stride_loses_a_partial_result() {
    let body = "local int sums[20];\nsums[l] = 1;\nbarrier(CLK_LOCAL_MEM_FENCE);\nfor (int count = 20; count > 1;) {\n\
                int rest = (count + !wrong) >> 1;\nif (l < rest && l + rest < count) sums[l] = sums[l] + sums[l + rest];\n\
                barrier(CLK_LOCAL_MEM_FENCE);\ncount = rest;\n}\nif (l == 0) out[0] = sums[0];";
    let case = case(body).sized(20, 20);
    case.reports(&["left a partial result in `sums[4]` and never read it: halving the odd stride 5 loses it (<source>:7:35, work-item 4)"]);
    assert_eq!(case.is_clean()[0], 20);
}

/// Twelve elements, halved with `step`. The mistake rounds the stride down.
fn tree(start: &str, step: &str, result: &str) -> Case {
    let rounds = "for (int count = 12, rest; count > 1; count = rest) {\nrest = (count + !wrong) / 2;";
    let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    case(&format!("{start}\n{barrier}\n{rounds}\n{step}\n{barrier}\n}}\nif (l == 0) out[0] = {result};"))
        .after("typedef struct { int value, at; } Best;")
        .sized(12, 12)
}

#[test]
fn a_maximum_that_is_stored_under_a_condition_is_a_partial_result() {
    let lost = ["left a partial result in `best[2]`"];
    let step = "if (l < count / 2 && best[l + rest] > best[l]) best[l] = best[l + rest];";
    tree("local int best[12]; best[l] = l;", step, "best[0]").reports(&lost);
    let step = "if (l < count / 2) { if (best[l + rest].value > best[l].value) best[l] = best[l + rest]; }";
    tree("local Best best[12]; best[l] = (Best){l, l};", step, "best[0].at").reports(&lost);
}

#[test]
fn what_goes_along_with_a_maximum_is_not_read_when_it_loses() {
    // Element 5 wins at stride 3, and then loses to element 0.
    let start = "local Best best[12]; best[l] = (Best){l == 0 ? 9 : l == 5, l};";
    let wins = "best[l + rest].value > best[l].value";
    let wins_tie = "best[l + rest].value == best[l].value && best[l + rest].at < best[l].at";
    let by_member = "best[l].value = best[l + rest].value; best[l].at = best[l + rest].at;";
    for choice in [
        format!("if ({wins}) best[l] = best[l + rest];"),
        format!("if ({wins}) {{ {by_member} }}"),
        format!("if ({wins} || ({wins_tie})) {{ {by_member} }}"),
    ] {
        assert_eq!(tree(start, &format!("if (l < count / 2) {{ {choice} }}"), "best[0].value").is_clean()[0], 9);
    }
}

#[test]
fn a_work_item_reads_its_own_partial_results_with_no_barrier() {
    let body = "local int sums[12];\nsums[l] = 1;\nbarrier(CLK_LOCAL_MEM_FENCE);\n\
                if (l == 0) for (int count = 12, rest; count > 1; count = rest) {\nrest = (count + !wrong) / 2;\n\
                for (int i = 0; i < count / 2; i++) sums[i] += sums[i + rest];\n}\nif (l == 0) out[0] = sums[0];";
    case(body).sized(12, 12).reports(&["left a partial result in `sums[2]`"]);
}

#[test]
fn one_lane_of_a_partial_result_may_be_all_that_is_read() {
    let body = "local int4 sums[6];\nsums[l] = 1;\nbarrier(CLK_LOCAL_MEM_FENCE);\nint half_size = get_local_size(0) / 2;\n\
                if (l < half_size) sums[l] += sums[l + half_size];\nbarrier(CLK_LOCAL_MEM_FENCE);\n\
                if (l == 0) out[0] = sums[0].x + sums[1].x + (wrong ? 0 : sums[2].x);";
    case(body).sized(6, 6).reports(&["left a partial result in `sums[2]`"]);
}

#[test]
fn a_scan_may_leave_results_unread() {
    let body = "local int sums[12];\nsums[l] = 1;\nfor (int stride = 1; stride < 12; stride *= 2) {\nbarrier(CLK_LOCAL_MEM_FENCE);\n\
                int left = l >= stride ? sums[l - stride] : 0;\nbarrier(CLK_LOCAL_MEM_FENCE);\nsums[l] += left;\n}\n\
                if (l < 3) out[l] = sums[l];";
    assert_eq!(case(body).sized(12, 12).is_clean()[..4], [1, 2, 3, 0]);
}
