//! A fault ends the loops that it would otherwise leave with no way out.

use super::{Case, N};

#[test]
fn a_loop_of_barriers_ends_when_its_step_cannot_be_read() {
    for step in ["steps[3]", "lanes[n]"] {
        let body = format!(
            "int4 lanes = (int4)(1, 2, 4, 8);
             for (int at = 0; at < n; at += {step}) barrier(CLK_GLOBAL_MEM_FENCE);"
        );
        assert_eq!(Case::new("constant int steps[3] = {1, 2, 4};", &body).output(N), None, "{step}");
    }
}

#[test]
fn a_lock_is_not_waited_for_once_its_holder_has_faulted() {
    let work = "for (int at = 1; at < n * 100; at++) output[at]++; atomic_xchg(output, 0);";
    let locks = [
        format!(
            "for (int tries = 0, done = 0; !done; tries++) if (!atomic_cmpxchg(output, 0, 1)) {{ {work} done = 1; }}"
        ),
        format!("retry: if (atomic_cmpxchg(output, 0, 1)) goto retry; {work}"),
    ];
    for lock in locks {
        // On a GPU, work-items that run in step would deadlock with no fault at all.
        let lock = format!("if (get_local_id(0)) return; {lock}");
        assert_eq!(Case::new("", &lock).output(N), None, "{lock}");
    }
}
