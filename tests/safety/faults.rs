//! Faults as a user meets them, through the attribute.

use crate::queue;
use cl_kernels::{Buffer, Image1dBuffer, Image2d, Image2dArray, Image3d, Result, cl_kernels, global, local};

#[cl_kernels("kernels/tests/safety/faults.cl", constants(WIDTH: u32 = 4))]
mod kernels {}

#[cl_kernels("kernels/tests/safety/constants.cl", constants(size: u32 = 4, offset: u32 = 4000000000))]
mod constants {}

#[track_caller]
fn assert_fault<T: std::fmt::Debug>(result: Result<T>, what: &str, line: u32) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(what) && message.contains(&format!("faults.cl:{line}:")), "{message}");
}

#[test]
fn a_fault_is_reported_once_and_spares_the_elements_in_bounds() -> Result<()> {
    let queue = queue();
    let x = Buffer::filled(&queue, 1025, 1.0_f32)?;
    let mut y = Buffer::filled(&queue, 1024, 1.0_f32)?;
    kernels::Saxpy::new(&queue).a(2.0).x(&x).y(&mut y).launch(global![1025])?;
    assert_eq!(
        y.to_vec().unwrap_err().to_string(),
        "kernel `saxpy` wrote `y[1024]`, but `y` has 1024 elements (kernels/tests/safety/faults.cl:5:5, work-item 1024)"
    );
    kernels::Saxpy::new(&queue).a(2.0).x(&x).y(&mut y).launch(global![1024])?;
    assert_eq!(y.to_vec()?, [5.0; 1024]);
    Ok(())
}

#[test]
fn a_slice_is_the_object_that_a_kernel_may_touch() -> Result<()> {
    let queue = queue();
    let x = Buffer::filled(&queue, 8, 1.0_f32)?;
    let mut y = Buffer::zeroed(&queue, 8)?;
    kernels::Saxpy::new(&queue).a(1.0).x(&x).y(&mut y.slice_mut(..4)?).launch(global![5])?;
    assert_fault(queue.finish(), "wrote `y[4]`, but `y` has 4 elements", 5);
    assert_eq!(y.to_vec()?, [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn writes_outside_an_image_fault() -> Result<()> {
    let queue = queue();
    let mut picture = Image2d::<f32>::zeroed(&queue, [3, 2])?;
    kernels::Paint::new(&queue).picture(&mut picture).x(3).launch(global![1])?;
    assert_fault(queue.finish(), "wrote pixel (3, 1) of `picture`, but `picture` has 3 x 2 pixels", 9);
    kernels::Paint::new(&queue).picture(&mut picture).x(2).launch(global![1])?;
    assert_eq!(picture.to_vec()?, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);

    let mut layers = Image2dArray::<f32>::zeroed(&queue, [1, 1, 2])?;
    kernels::PaintLayer::new(&queue).layers(&mut layers).layer(2).launch(global![1])?;
    assert_fault(queue.finish(), "wrote pixel (0, 0, 2) of `layers`", 13);
    kernels::PaintLayer::new(&queue).layers(&mut layers).layer(1).launch(global![1])?;
    assert_eq!(layers.to_vec()?, [0.0, 1.0]);
    Ok(())
}

#[test]
fn reads_outside_an_image_fault_unless_the_sampler_defines_them() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 2)?;
    let volume = Image3d::<f32>::from_slice(&queue, [2, 2, 2], &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])?;
    kernels::Fetch::new(&queue).volume(&volume).z(-1).out(&mut out).launch(global![1])?;
    assert_fault(out.to_vec(), "read pixel (1, 1, -1) of `volume`", 17);
    kernels::Fetch::new(&queue).volume(&volume).z(1).out(&mut out).launch(global![1])?;
    assert_eq!(out.to_vec()?[0], 7.0);

    let picture = Image2d::<f32>::from_slice(&queue, [4, 1], &[1.0, 2.0, 3.0, 4.0])?;
    kernels::Sample::new(&queue).picture(&picture).x(1.3).out(&mut out).launch(global![1])?;
    assert_fault(out.to_vec(), "read pixel (5, 0) of `picture`", 25);
    kernels::Sample::new(&queue).picture(&picture).x(0.3).out(&mut out).launch(global![1])?;
    assert_eq!(out.to_vec()?, [4.0, 2.0]);
    Ok(())
}

#[test]
fn run_time_constants_are_checked_at_their_chosen_value() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 2)?;
    kernels::Window::new(&queue).width(2).out(&mut out).i(3).launch(global![1])?;
    assert_fault(out.to_vec(), "read `recent[3]`, but `recent` has 2 elements", 34);
    kernels::Window::new(&queue).width(6).out(&mut out).i(3).launch(global![1])?;
    assert_fault(out.to_vec(), "read `recent[7]`, but `recent` has 6 elements", 32);
    kernels::Window::new(&queue).width(8).out(&mut out).i(3).launch(global![1])?;
    assert_eq!(out.to_vec()?, [3, 7]);
    let refusal = kernels::Window::new(&queue).width(1 << 24).out(&mut out).i(3).launch(global![1]).unwrap_err();
    assert!(refusal.to_string().contains("bytes of private memory, but a safe launch allows"), "{refusal}");
    Ok(())
}

#[test]
fn the_branch_that_the_device_selects_is_the_one_checked() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 1)?;
    kernels::OnThisDevice::new(&queue).out(&mut out).i(0).launch(global![1])?;
    let line = if out.to_vec()? == [2] { 41 } else { 43 };
    kernels::OnThisDevice::new(&queue).out(&mut out).i(1).launch(global![1])?;
    assert_fault(out.to_vec(), "wrote `out[1]`", line);
    Ok(())
}

#[test]
fn an_image_over_a_buffer_is_checked() -> Result<()> {
    let queue = queue();
    let table = Image1dBuffer::<[u32; 4]>::from_slice(&queue, [2], &[[10; 4], [20; 4]])?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    kernels::LookUp::new(&queue).table(&table).at(2).out(&mut out).launch(global![1])?;
    assert_fault(out.to_vec(), "of `table`, but `table` has 2 pixels", 48);
    kernels::LookUp::new(&queue).table(&table).at(1).out(&mut out).launch(global![1])?;
    assert_eq!(out.to_vec()?, [22]);
    Ok(())
}

#[test]
fn a_run_time_constant_has_the_type_of_its_chosen_value() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 4)?;
    constants::Scale::new(&queue).size(3_000_000_000).offset(2).out(&mut out).by(-3).launch(global![1])?;
    assert_eq!(out.to_vec()?, [-9_000_000_000, 2_999_999_997, 3, (1 << 32) - 6]);
    Ok(())
}

#[test]
fn a_guard_past_a_barrier_that_may_be_skipped_holds() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 4)?;
    kernels::Guarded::new(&queue).out(&mut *out.slice_mut(..2)?).groups(1).n(2).launch(global![4].local(local![4]))?;
    assert_eq!(out.to_vec()?, [1, 1, 0, 0]);
    Ok(())
}
