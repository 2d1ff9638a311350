//! The checks that `CL_KERNELS_SANITIZE` asks for by name, and the variable itself.

use crate::case::case;
use crate::support::{assert_error, child, is_child, pass};
use cl_kernels::*;

/// Runs `test`, which is the caller, again with this value of the variable. Returns whether this is that run.
fn runs_with(value: &str, test: &str) -> bool {
    if !is_child() {
        pass(child(&format!("results::{test}")).env("CL_KERNELS_SANITIZE", value));
    }
    is_child()
}

const ROOT: &str = "global float *roots = (global float *)out;\nroots[g] = sqrt(g == 6 && wrong ? -1.0f : g);";
const GAP: &str = "for (int i = g; i < 256 - 3 * wrong; i += 8) out[i] = 1;";

#[test]
fn the_first_nan_or_infinity_is_reported() {
    if !runs_with("nan", "the_first_nan_or_infinity_is_reported") {
        return;
    }
    case(ROOT).reports(&["kernel `k` wrote NaN to `out[6]` (<source>:3:1, work-item 6)"]);
    case("Body body = {g, {1, 2, 1.0f / (g - (wrong ? 2 : 9))}};\n((global Body *)out)[g] = body;")
        .after("typedef struct { int id; float at[3]; } Body;")
        .reports(&["wrote an infinity to `out[11]`"]);
    case("vstore_half(wrong && g == 7 ? 1e5f : 1e4f, g, (global half *)out);")
        .reports(&["wrote an infinity to `out[3]`"]);
    case("((global float *)out)[g] = INFINITY;").is_clean();
}

#[test]
fn an_output_that_is_partly_written_is_reported() {
    if !runs_with("unwritten", "an_output_that_is_partly_written_is_reported") {
        return;
    }
    case(GAP).reports(&[
        "wrote only 253 of the 256 elements of `out` (<source>:2:46); the first that it left out is `out[253]`",
    ]);
    case("if (g < 7 + !wrong) for (int i = g; i < 256; i += 8) { out[i] = 0; out[i] += in[i]; }")
        .reports(&["wrote only 224 of the 256", "left out is `out[7]`"]);
    // One whose old contents are used, or that is not written at all, is no output of this launch.
    case("atomic_inc(out + g % 2);").is_clean();
    case("out[g] += 1;").is_clean();
    case("if (in[g] < 0) out[g] = 1;").is_clean();
}

#[test]
fn all_asks_for_both() {
    if runs_with("all", "all_asks_for_both") {
        case(&format!("{GAP}\n((global float *)out)[g] = sqrt((float)-wrong);")).reports(&["wrote NaN"]);
        case(GAP).reports(&["wrote only 253"]);
    }
}

#[test]
fn neither_is_reported_unless_it_is_asked_for() {
    if runs_with("1", "neither_is_reported_unless_it_is_asked_for") {
        assert!(f32::from_bits(case(&ROOT.replace("wrong", "!wrong")).is_clean()[6] as u32).is_nan());
    }
}

#[test]
fn the_variable_turns_it_on_for_every_queue() {
    let program = Program::compile("kernel void k(global int *out) { out[0] = get_global_id(0); }", &[]).unwrap();
    let is_on = runs_with("1", "the_variable_turns_it_on_for_every_queue");
    let device = Device::best().unwrap();
    for queue in [Queue::new(&device).unwrap(), Queue::with_profiling(&device).unwrap()] {
        let mut out = Buffer::<i32>::zeroed(&queue, 1).unwrap();
        program.kernel(&queue, "k").unwrap().arg("out", &mut out).launch(global![2]).unwrap();
        match is_on {
            true => assert_error(queue.finish(), &["has a data race on `out[0]`"]),
            false => queue.finish().unwrap(),
        }
    }
}

#[test]
fn another_value_is_an_error() {
    if runs_with("yes", "another_value_is_an_error") {
        let parts = ["CL_KERNELS_SANITIZE is \"yes\", but it must be 0, 1, nan, unwritten or all"];
        assert_error(Queue::new(&Device::best().unwrap()), &parts);
    }
}
