//! The form of a safe launch that GPUs get, run on any device.

use crate::escapes::{Case, ITEMS, each};
use crate::harness::Form;
use crate::support::{child, is_child, pass};

/// Runs a test of this file in that form. Oclgrind prints each access that would crash a GPU.
#[track_caller]
fn run_as_on_a_gpu(test: &str) {
    let printed = pass(child(&format!("gpu_forms::{test}")).env("CL_KERNELS_QUIRKS", "branches_slowly"));
    assert!(!printed.contains("Invalid"), "{printed}");
}

#[test]
fn a_clamped_read_is_aligned_even_if_its_table_is_not() {
    if !is_child() {
        return run_as_on_a_gpu("a_clamped_read_is_aligned_even_if_its_table_is_not");
    }
    for (ty, lane, sum) in [("int", "", 8 + 9 + 10), ("int4", ".y", 9 + 13 + 17)] {
        let body = format!(
            "global const {ty} *table = (global const {ty} *)((global const char *)input + n); int sum = 0;
             for (int at = 0; at < 3; at++) sum += table[input[at] - 4]{lane};
             output[item] = sum;"
        );
        let case = Case::new("", &body);
        for form in [Form::Safe, Form::Checked] {
            assert_eq!(case.outcome(form, ITEMS, 16).ok(), each(ITEMS, |_| sum), "{ty}");
            let fault = case.outcome(form, ITEMS, 17).unwrap_err();
            assert!(fault.contains("must be aligned"), "{fault}");
        }
    }
}

#[test]
fn neighbours_that_share_a_clamp_fault_at_their_own_ends() {
    if !is_child() {
        run_as_on_a_gpu("neighbours_that_share_a_clamp_fault_at_their_own_ends");
    }
    let case = |second: &str| {
        let round = format!("int near = input[at] - 4 + n; sum += input[near]; {second} sum += input[near + 2];");
        Case::new("", &format!("int sum = 0; for (int at = 0; at < 3; at++) {{ {round} }} output[item] = sum;"))
    };
    let (both, optional) = (case(""), case("if (near < 46)"));
    for form in [Form::Safe, Form::Checked] {
        assert_eq!(both.outcome(form, ITEMS, 43).ok(), each(ITEMS, |_| 47 + 48 + 49 + 49 + 50 + 51));
        assert_eq!(optional.outcome(form, ITEMS, 45).ok(), each(ITEMS, |_| 49 + 50 + 51 + 51));
        for (n, phrase) in [(44, "read `input[48]`"), (-1, "read `input[-1]`")] {
            let fault = both.outcome(form, ITEMS, n).unwrap_err();
            assert!(fault.contains(phrase), "{fault}");
        }
    }
}
