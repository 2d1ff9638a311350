//! Asynchronous copies whose events are misused. Oclgrind logs any that is left, or is waited for twice.

use crate::escapes::{Case, ITEMS, each};
use crate::harness::Form;

fn case(body: &str) -> Case {
    let body = body.replace("COPY", "async_work_group_copy(tile, input + n, 16, 0)");
    Case::new("", &format!("local int tile[16]; {body} output[item] = tile[item % 16];"))
}

#[test]
fn a_copy_is_complete_however_it_is_waited_for() {
    let bodies = [
        "COPY; barrier(CLK_LOCAL_MEM_FENCE);",
        "event_t copied = COPY; for (int round = 0; round < n; round++) wait_group_events(1, &copied);",
        "event_t copied[2]; copied[0] = COPY; wait_group_events(2, copied);",
        "event_t copied = 0;
         for (int round = 0; round < n; round++) {
             barrier(CLK_LOCAL_MEM_FENCE);
             copied = async_work_group_copy(tile, input + n, 16, copied); wait_group_events(1, &copied);
         }",
    ];
    for body in bodies {
        assert_eq!(case(body).outcome(Form::Safe, ITEMS, 2).ok(), each(ITEMS, |item| 6 + item % 16), "{body}");
    }
}

#[test]
fn a_fault_before_the_wait_leaves_no_copy_under_way() {
    let case = case(
        "event_t copied = COPY; output[item] = input[n * 2]; wait_group_events(1, &copied);
         if (item >= 90) return;
         barrier(CLK_LOCAL_MEM_FENCE);",
    );
    for (n, phrase) in [(30, "read `input[60]`"), (33, "read `input[33..49]`")] {
        let fault = case.outcome(Form::Checked, ITEMS, n).unwrap_err();
        assert!(fault.contains(phrase), "{fault}");
    }
}

#[test]
fn a_short_copy_is_made_in_each_round_of_a_loop() {
    let case = Case::new(
        "",
        "local int tile[4];
         int sum = 0;
         for (int round = 0; round < n; round++) {
             event_t copied = async_work_group_copy(tile, input + round * 4, 4, 0);
             wait_group_events(1, &copied);
             sum += tile[item & 3];
             barrier(CLK_LOCAL_MEM_FENCE);
         }
         output[item] = sum;",
    );
    for form in [Form::Safe, Form::Checked] {
        assert_eq!(case.outcome(form, ITEMS, 2).ok(), each(ITEMS, |item| 12 + 2 * (item & 3)), "{form:?}");
    }
}
