//! Macros whose value the program chooses at run time.

use crate::output;
use cl_kernels::{Buffer, cl_kernels, global};

#[cl_kernels(
    "kernels/tests/attribute/constants",
    constants(RADIUS: u32 = 1, GAIN: f32 = 1, SHIFT: i8 = -2),
)]
mod kernels {}

fn window_sum(choose: impl FnOnce(kernels::WindowSum) -> kernels::WindowSum) -> f32 {
    output(1, |queue, sum| {
        let values = Buffer::from_slice(queue, &[1.0f32; 9])?;
        choose(kernels::WindowSum::new(queue)).values(&values).sum(sum).launch(global![1])
    })[0]
}

#[test]
fn each_value_has_its_own_program() {
    assert_eq!(window_sum(|kernel| kernel), 3.0);
    assert_eq!(window_sum(|kernel| kernel.radius(4).gain(0.5)), 4.5);
    assert_eq!(window_sum(|kernel| kernel.radius(1)), 3.0);
}

/// The argument `shift` keeps its name, so the constant's setter gets a suffix.
#[test]
fn a_constant_selects_a_branch() {
    let default = output(1, |queue, out| kernels::Choose::new(queue).out(out).shift(16).launch(global![1]));
    let chosen = output(1, |queue, out| kernels::Choose::new(queue).out(out).shift(16).shift_2(3).launch(global![1]));
    assert_eq!((default[0], chosen[0]), (4, 128));
}
