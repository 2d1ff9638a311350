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

#[cl_kernels("kernels/tests/attribute/required/grid.cl", constants(NX: u32, ORDER: u8, FORCE: bool, DAMP: bool = false))]
mod grid {}

#[cl_kernels("kernels/tests/attribute/required/width.cl", constants(NX: u32))]
mod taken {}

#[test]
fn a_bool_is_one_or_undefined() {
    for (force, expected) in [(false, [237, -1, 1]), (true, [237, 1, 0])] {
        let queue = crate::queue();
        let cells = || grid::Cells::new(&queue).nx(256).order(2).force(force).damp(!force);
        let mut out = Buffer::zeroed(&queue, 3).unwrap();
        cells().out(&mut out).launch(global![1]).unwrap();
        assert_eq!(out.to_vec().unwrap(), expected);

        out.fill(0).unwrap();
        // SAFETY: the kernel writes three `int`s, and the buffer has three.
        unsafe { cells().out(&mut out).launch_unchecked(global![1]).unwrap() };
        assert_eq!(out.to_vec().unwrap(), expected);
    }
}

#[test]
fn one_struct_holds_every_constant() {
    let constants = grid::Constants::new(256, 2, true);
    assert_eq!(constants, grid::Constants { nx: 256, order: 2, force: true, damp: false });
    let out = output(3, |queue, out| grid::Cells::new(queue).with_constants(&constants).out(out).launch(global![1]));
    assert_eq!(out, [237, 1, 0]);

    let chosen = kernels::Constants { radius: 4, gain: 0.5, ..Default::default() };
    assert_eq!(window_sum(|kernel| kernel.with_constants(&chosen)), 4.5);
}

#[test]
fn a_value_that_the_file_refuses_is_an_error() {
    let error = grid::Cells::new(&crate::queue()).nx(256).order(3).force(false).build().unwrap_err();
    assert!(error.to_string().contains("the order is 2 or 6"), "{error}");
}

#[test]
fn kernels_and_arguments_keep_their_names() {
    let constants = taken::Constants_2::new(5);
    let sum = output(1, |queue, out| {
        taken::Width::new(queue).with_constants(2).with_constants_2(&constants).out(out).launch(global![1])
    });
    let alone = output(1, |queue, out| taken::Constants::new(queue).nx(5).out(out).launch(global![1]));
    assert_eq!((sum[0], alone[0]), (7, 5));
}
