//! What orders two accesses.

use crate::case::{case, has_extension};

#[test]
fn a_barrier_orders_only_the_memory_that_its_fence_names() {
    case("local int tile[4];\ntile[l] = in[g];\nbarrier(WRONG ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);\nout[g] = tile[3 - l];")
        .reports(&["data race on `tile[", "wrote it (<source>:3:1)", "read it (<source>:5:10)"]);
    case("out[g] = 1;\nbarrier(WRONG ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);\nout[8 + g] = out[g ^ 1];")
        .reports(&["data race on `out[", "wrote it (<source>:2:1)", "read it (<source>:4:14)"]);
}

#[test]
fn a_fence_is_no_barrier() {
    case("local int tile[4];\ntile[l] = in[g];\nif (WRONG) mem_fence(CLK_LOCAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE);\nout[g] = tile[3 - l];")
        .reports(&["data race on `tile["]);
}

#[test]
fn no_barrier_orders_two_groups() {
    case("out[g] = 1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nif (g == 2) out[8] = out[wrong ? 5 : 3];")
        .reports(&["`out[5]`: work-item 5 wrote it (<source>:2:1) and work-item 2 read it"]);
}

#[test]
fn a_group_races_with_itself_between_two_barriers() {
    case("out[g] = 1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nif (g == 6) out[7] = 2;\nif (g == 5) out[8] = out[wrong ? 7 : 4];\n\
          barrier(CLK_GLOBAL_MEM_FENCE);\nout[g] = 3;")
        .reports(&["`out[7]`: work-item 6 wrote it (<source>:4:13) and work-item 5 read it (<source>:5:22)"]);
}

#[test]
fn a_loop_needs_a_barrier_before_it_writes_again() {
    let body = "local int tile[4];\nfor (int round = 0; round < 3; round++) {\ntile[l] = in[g + round];\n\
                barrier(CLK_LOCAL_MEM_FENCE);\nout[g] += tile[3 - l];\nif (!WRONG) barrier(CLK_LOCAL_MEM_FENCE);\n}";
    case(body).reports(&["data race on `tile[", "wrote it (<source>:4:1)", "read it (<source>:6:11)"]);
    assert_eq!(case(body).is_clean()[..8], [15, 12, 9, 6, 27, 24, 21, 18]);
}

#[test]
fn a_barrier_that_the_group_skips_orders_nothing() {
    case("local int tile[4];\ntile[l] = in[g];\nif (!wrong) sync();\nout[g] = tile[3 - l];")
        .after("void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }")
        .reports(&["data race on `tile["]);
}

#[test]
fn work_items_that_leave_a_helper_early_keep_count_of_its_barriers() {
    case("local int tile[4];\ntile[l] = 0;\nshift(tile, l);\nif (l == 3) tile[3] = 5;\nif (l == 0) out[g] = tile[wrong ? 3 : 1];")
        .after("void shift(local int *tile, int l) { if (l == 3) return; barrier(CLK_LOCAL_MEM_FENCE); }")
        .reports(&["`tile[3]`", "wrote it (<source>:5:13)"]);
}

#[test]
fn one_value_may_be_written_by_all_in_each_round() {
    case(
        "local int flag;\nfor (int round = 0; round < 3; round++) {\nflag = round + (wrong && round == 2 ? l : 0);\n\
          barrier(CLK_LOCAL_MEM_FENCE);\nout[g] += flag;\nbarrier(CLK_LOCAL_MEM_FENCE);\n}",
    )
    .reports(&["data race on `flag`: ", "wrote another value (<source>:4:1)"]);
}

#[test]
fn an_asynchronous_copy_is_ordered_by_a_barrier_before_it_and_a_wait_after_it() {
    let start = "local int tile[4];\nint first = g - l;\n";
    let group = "4 * get_group_id(0)";
    case(&format!(
        "{start}event_t copy = async_work_group_copy(tile, in + {group}, 4, 0);\nif (wrong) out[g] = tile[l];\n\
                   wait_group_events(1, &copy);\nout[g] = tile[3 - l];"
    ))
    .reports(&["data race on `tile[", "wrote it (<source>:4:16)", "read it (<source>:5:"]);
    case(&format!("{start}tile[l] = g;\nif (!WRONG) barrier(CLK_LOCAL_MEM_FENCE);\n\
                   event_t copy = async_work_group_strided_copy(out + get_group_id(0), tile, 4, 2, 0);\nwait_group_events(1, &copy);"))
        .reports(&["data race on `tile[", "wrote it (<source>:4:1)", "read it (<source>:6:16)"]);
}

#[test]
fn a_fence_and_a_counter_hand_results_to_the_last_work_item() {
    case(
        "volatile global int *parts = out + 8;\nparts[g] = in[g];\n#if !WRONG\nmem_fence(CLK_GLOBAL_MEM_FENCE);\n#endif\n\
          if (atomic_inc(out) == 7) for (int i = 0; i < 8; i++) out[1] += parts[i];",
    )
    .reports(&["data race on `out[", "wrote it (<source>:3:1)"]);
}

/// On a device with no sub-groups, the whole group stands in for one.
#[test]
fn a_sub_group_barrier_orders_a_sub_group() {
    let body = "local int tile[4];\ntile[l] = in[g];\n#if WRONG\nout[g] = tile[0];\n#else\n\
                sub_group_barrier(CLK_LOCAL_MEM_FENCE);\nout[g] = tile[l - get_sub_group_local_id()];\n#endif";
    let case = match has_extension("cl_khr_subgroups") || has_extension("cl_intel_subgroups") {
        true => case(body).flag("-cl-std=CL3.0"),
        false => case(body).flag("-Dsub_group_barrier=barrier").flag("-Dget_sub_group_local_id()=l"),
    };
    case.reports(&["data race on `tile[0]`"]);
}
