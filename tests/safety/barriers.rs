//! Barriers that not every work-item reaches. `n` decides whether a group of 16 stays together.

use crate::escapes::{Case, ITEMS, each, listed, safe_code};
use crate::harness::Form;

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";

/// The body starts on line 4.
fn case(helpers: &str, body: &str) -> Case {
    Case::new(&helpers.replace("BARRIER", BARRIER), &body.replace("BARRIER", BARRIER))
}

fn run(case: &Case, len: i32, n: i32) -> Result<Vec<i32>, String> {
    case.outcome(Form::Checked, len, n)
}

#[track_caller]
fn assert_fault(outcome: Result<Vec<i32>, String>, phrases: &[&str]) {
    let message = outcome.unwrap_err();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
}

#[test]
fn a_work_item_that_has_returned_attends_barriers_and_touches_nothing() {
    let case = case(
        "",
        "local int tile[16]; int me = get_local_id(0);
         if (item >= n) return;
         tile[me] = item;
         for (int apart = 8; apart; apart /= 2) { BARRIER if (me < apart) tile[me] += tile[me + apart]; }
         BARRIER output[item] = tile[0];",
    );
    let sums = |n: i32| move |item: i32| if item < n { (item / 16 * 16..n.min(item / 16 * 16 + 16)).sum() } else { 0 };
    for n in [ITEMS, 41, 0] {
        assert_eq!(run(&case, ITEMS, n).ok(), each(ITEMS, sums(n)), "{n}");
    }
    assert_eq!(case.outcome(Form::Safe, 41, 41).ok(), each(41, sums(41)));
    assert_fault(run(&case, 40, 41), &["wrote `output[40]`"]);
}

#[test]
fn a_work_item_that_returns_from_a_helper_goes_on_in_its_caller() {
    let case = case(
        "int first(local int *tile, int item, int n) { if (item >= n) return -1; \
         tile[item % 16] = item; BARRIER return tile[0]; }",
        "local int tile[16]; int got = first(tile, item, n); BARRIER output[item] = got;",
    );
    assert_eq!(run(&case, ITEMS, 41).ok(), each(ITEMS, |item| if item < 41 { item / 16 * 16 } else { -1 }));
}

#[test]
fn the_edge_of_a_tile_is_a_fault_only_where_it_parts_a_group() {
    let case = case(
        "",
        "local int tile[16];
         if (item < n) { tile[item % 16] = item;
         BARRIER output[item] = tile[15 - item % 16]; }",
    );
    assert_eq!(run(&case, ITEMS, 32).ok(), each(ITEMS, |item| if item < 32 { item ^ 15 } else { 0 }));
    let parted = "kernel `test` has a barrier that only part of a group reached (test.cl:6:10, missed by work-item 47)";
    assert_eq!(run(&case, ITEMS, 47), Err(parted.to_owned()));
    assert_fault(run(&case, 31, 32), &["wrote `output[31]`"]);
}

#[test]
fn a_group_that_parts_in_a_loop_or_a_jump_faults_and_never_hangs() {
    let bodies = [
        "for (int at = item % 16; at < n; at += 16) { BARRIER rounds++; }",
        "int at = item % 16; back: BARRIER rounds++; at += 16; if (at < n) goto back;",
        // Those that wait would wait for ever, for a work-item that is not among them.
        "local int go; if (item % 16 >= n % 16) for (; n % 16 ? !go : rounds < 2; rounds++) BARRIER else go = 1;",
    ];
    for body in bodies {
        let case = case("", &format!("int rounds = 0; {body} output[item] = rounds;"));
        assert_eq!(run(&case, ITEMS, 32).ok(), each(ITEMS, |_| 2), "{body}");
        assert_fault(run(&case, ITEMS, 33), &["only part of a group", "test.cl:4:"]);
    }
}

#[test]
fn a_group_is_polled_only_where_it_may_have_changed() {
    for (between, polls) in [
        ("if (p[0]) p[1]++;", 1),
        ("p[1] = plain(p[0]);", 1),
        ("if (p[0]) return;", 2),
        ("if (p[0]) { BARRIER BARRIER }", 3),
        ("waits();", 3),
    ] {
        let source = format!(
            "int plain(int n) {{ return n; }} void waits(void) {{ BARRIER }}
             kernel void test(global int *p) {{ if (p[get_local_id(0)]) return; BARRIER {between} BARRIER BARRIER }}"
        );
        let code = safe_code(&source.replace("BARRIER", BARRIER));
        assert_eq!(code.matches("\nCLK__MEET_GROUP(").count(), polls, "{between}");
    }
}

/// The poll at the round's first barrier decides on another round, so it learns of the fault one round late.
#[test]
fn a_fault_after_the_last_poll_of_a_round_ends_the_loop() {
    let case = case(
        "",
        "local int go; if (item % 16 > 12) return;
         int rounds = 0;
         do { rounds++; BARRIER if (item % 16 == 3) go = input[n] == input[0] ? 0 : 1; BARRIER } while (go);
         output[item] = rounds;",
    );
    assert_eq!(run(&case, ITEMS, 0).ok(), each(ITEMS, |item| i32::from(item % 16 <= 12)));
    assert_fault(run(&case, ITEMS, 48), &["read `input[48]`"]);
}

#[test]
fn a_fault_that_parts_a_group_is_the_one_reported() {
    let case = case("", "if (input[item % 16 + n]) BARRIER output[item] = 1;");
    assert_eq!(run(&case, ITEMS, 32).ok(), each(ITEMS, |_| 1));
    assert_fault(run(&case, ITEMS, 33), &["read `input[48]`"]);
}

#[test]
fn the_result_of_a_helper_in_which_a_group_parted_is_never_used() {
    let case = case("int late(int waits) { if (waits) BARRIER return 1000; }", "output[late(item < n) - 1000] = 1;");
    assert_eq!(case.outcome(Form::Safe, 1, 32), Ok(vec![1]));
    assert_fault(case.outcome(Form::Safe, 1, 33), &["only part of a group"]);
}

/// Without sub-groups, the kernel's other branch gives what they should.
#[test]
fn only_a_sub_group_needs_to_agree_on_its_functions() {
    let case = case(
        &listed("_subgroups"),
        "#if IS_LISTED && (defined(cl_intel_subgroups) || defined(cl_khr_subgroups))
         int lane = get_sub_group_local_id(), wrong = 0;
         output[item] = 1;
         if (lane > 1) return;
         for (int round = get_sub_group_id(); round < 2; round++)
             if (lane < n) wrong |= sub_group_reduce_add(1) != 2 || sub_group_reduce_min(5.0f + lane) != 5;
         output[item] = wrong ? -1 : 1;
         #else
         output[item] = n < 2 ? input[-1] : 1;
         #endif",
    );
    assert_eq!(run(&case, ITEMS, 2).ok(), each(ITEMS, |_| 1));
    let fault = run(&case, ITEMS, 1).unwrap_err();
    assert!(fault.contains("only part of a sub-group reached (test.cl:9:") || fault.contains("input[-1]"), "{fault}");
}

/// Without shuffles, the kernel's other branch gives what they should.
#[test]
fn part_of_a_sub_group_may_shuffle() {
    let case = case(
        &listed("cl_intel_subgroups"),
        "#if IS_LISTED && defined(cl_intel_subgroups)
         if (item % 4 < n) output[item] = intel_sub_group_shuffle_xor(item, 1);
         #else
         if (item % 4 < n) output[item] = item ^ 1;
         #endif",
    );
    assert_eq!(run(&case, ITEMS, 2).ok(), each(ITEMS, |item| if item % 4 < 2 { item ^ 1 } else { 0 }));
    assert_fault(run(&case, 93, 2), &["wrote `output[93]`"]);
}

/// Only the driver knows the type of such a result. Without shuffles, the kernel's other branch gives what they should.
#[test]
fn part_of_a_sub_group_may_pass_on_the_result_of_a_shuffle() {
    let case = case(
        &(listed("cl_intel_subgroups") + "\n#define SWAP(value) intel_sub_group_shuffle_xor(value, 1)"),
        "#if IS_LISTED && defined(cl_intel_subgroups)
         int right = 1;
         if (item % 4 < n) right = SWAP(SWAP(item)) == item;
         if (item % 4 >= n) return;
         right &= sub_group_reduce_min(SWAP(5)) == 5;
         right &= sub_group_reduce_max(SWAP(-5)) == -5;
         right &= sub_group_reduce_min(SWAP(UINT_MAX - 1)) == UINT_MAX - 1;
         right &= sub_group_reduce_max(SWAP(-2.5f)) == -2.5f;
         output[item] = right;
         #else
         output[item] = item % 4 < n;
         #endif",
    );
    assert_eq!(run(&case, ITEMS, 2).ok(), each(ITEMS, |item| (item % 4 < 2).into()));
}

#[test]
fn the_flags_of_a_barrier_need_not_be_constants() {
    for flags in ["CLK_LOCAL_MEM_FENCE", "item % 2 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE"] {
        let case = case(
            "void wait(cl_mem_fence_flags flags) { barrier(flags); }",
            &format!(
                "local int tile[16]; if (item >= n) return;
                 tile[item % 16] = item; wait({flags}); output[item] = tile[item % 16 ^ 1];"
            ),
        );
        assert_eq!(run(&case, ITEMS, 42).ok(), each(ITEMS, |item| if item < 42 { item ^ 1 } else { 0 }), "{flags}");
    }
}

#[test]
fn a_group_copies_together_before_part_of_it_returns() {
    let case = case(
        "",
        "local int tile[16];
         event_t copied = async_work_group_copy(tile, input + n - 16, 16, 0); wait_group_events(1, &copied);
         if (item >= n) return;
         BARRIER output[item] = tile[item % 16];",
    );
    assert_eq!(run(&case, ITEMS, 41).ok(), each(ITEMS, |item| if item < 41 { 29 + item % 16 } else { 0 }));
    assert_fault(run(&case, 40, 41), &["wrote `output[40]`"]);
}
