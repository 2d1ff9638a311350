use crate::kernels::{DoubleHalves, SeeFp16, ShowConstants, ShowGroup, UseRow};
use crate::support::{assert_error, queue};
use cl_kernels::half::f16;
use cl_kernels::*;

#[test]
fn constants_reach_the_device_exactly() -> Result<()> {
    let queue = queue();
    let (mut integers, mut real) = (Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, 1)?);
    for (shift, huge, gain) in [(-5, u64::MAX, -0.1), (i64::MAX, 1 << 40, f32::INFINITY), (-5, u64::MAX, -0.1)] {
        ShowConstants::new(&queue)
            .shift(shift)
            .huge_count(huge)
            .gain(gain)
            .integers(&mut integers)
            .real(&mut real)
            .launch(global![1])?;
        assert_eq!((integers.to_vec()?, real.to_vec()?), (vec![1 - shift, huge as i64], vec![gain]));
    }
    Ok(())
}

#[test]
fn a_required_local_size_follows_its_constant() -> Result<()> {
    let queue = queue();
    let mut sizes = Buffer::zeroed(&queue, 8)?;
    ShowGroup::new(&queue).sizes(&mut sizes).launch(global![8])?;
    assert_eq!(sizes.to_vec()?, [4; 8]);
    let show = ShowGroup::new(&queue).group(2).sizes(&mut sizes);
    show.launch(global![8])?;
    assert_error(show.launch(global![8].local(local![4])), &["[4]", "`reqd_work_group_size` is [2]"]);
    assert_error(show.launch(global![7]), &["[7]", "[2]"]);
    assert_eq!(sizes.to_vec()?, [2; 8]);
    Ok(())
}

#[test]
fn the_device_takes_its_own_branch() -> Result<()> {
    let queue = queue();
    let mut answers = [Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 1)?];
    SeeFp16::new(&queue).build()?;
    SeeFp16::new(&queue).answer(&mut answers[0]).launch(global![1])?;
    // SAFETY: the kernel writes one element.
    unsafe { SeeFp16::new(&queue).answer(&mut answers[1]).launch_unchecked(global![1]) }?;
    assert_eq!(answers[0].to_vec()?, answers[1].to_vec()?);
    assert_ne!(answers[0].to_vec()?, [0]);
    Ok(())
}

#[test]
fn a_missing_feature_is_named_before_any_build() -> Result<()> {
    let queue = queue();
    let mut values = Buffer::filled(&queue, 1, f16::ONE)?;
    let result = DoubleHalves::new(&queue).build();
    if !queue.device().has_fp16() {
        assert!(matches!(result, Err(Error::Unsupported { .. })));
        assert_error(result, &["kernel `double_halves`", "fp16", "halves.cl:"]);
    } else if queue.device().platform() == "Oclgrind" {
        // It builds `half` arithmetic, but cannot run it.
        result?;
    } else {
        DoubleHalves::new(&queue).values(&mut values).launch(global![1])?;
        assert_eq!(values.to_vec()?, [f16::from_f32(2.0)]);
    }
    Ok(())
}

#[test]
fn a_failed_build_points_at_the_users_line() -> Result<()> {
    let queue = queue();
    let mut output = Buffer::zeroed(&queue, 1)?;
    let result = UseRow::new(&queue).row_length(-1).output(&mut output).launch(global![1]);
    assert_error(result, &["refused.cl failed to build", "kernels/tests/runtime/refused.h:3:", "negative"]);
    UseRow::new(&queue).output(&mut output).launch(global![1])?;
    assert_eq!(output.to_vec()?, [5]);
    Ok(())
}

#[cl_kernels(
    "kernels/tests/flags/",
    file("groups.cl", module = oldest, flags = ["-cl-std=CL1.0", "-g"]),
    file("groups.cl", module = unoptimised, flags = ["-O0"]),
    file("groups.cl", module = optimised, flags = ["-O2"]),
    file("groups.cl", module = second, flags = ["-cl-std=CL2.0"]),
    file("groups.cl", module = third, flags = ["-cl-std=CL3.0"]),
    file("groups.cl", module = newest, flags = ["-cl-std=CL3.1"])
)]
mod flagged {}

#[test]
fn flags_that_only_some_drivers_take_work_on_all() -> Result<()> {
    let queue = queue();
    macro_rules! run {
        ($($module:ident),*) => {$(
            let mut sizes = Buffer::zeroed(&queue, 8)?;
            let kernel = flagged::$module::SeeGroup::new(&queue).sizes(&mut sizes);
            kernel.build().and_then(|()| kernel.launch(global![8])).expect(stringify!($module));
            assert_eq!(sizes.to_vec()?, [1; 8]);
        )*};
    }
    run!(oldest, optimised, unoptimised);
    Ok(())
}

#[test]
fn the_newest_standard_runs_or_is_refused_by_the_driver() -> Result<()> {
    let queue = queue();
    let mut sizes = Buffer::zeroed(&queue, 8)?;
    match flagged::newest::SeeGroup::new(&queue).sizes(&mut sizes).launch(global![8]) {
        Ok(()) => assert_eq!(sizes.to_vec()?, [1; 8]),
        refused => {
            assert_error(refused, &["groups.cl failed to build", "it is in OpenCL C 3.1, but the device has only"])
        }
    }
    Ok(())
}

#[test]
fn groups_are_uniform_where_the_language_allows_otherwise() -> Result<()> {
    let queue = queue();
    let mut sizes = Buffer::zeroed(&queue, 8209)?;
    // PoCL 7 has only OpenCL C 3.0, and Oclgrind only 2.0.
    if let refused @ Err(_) = flagged::third::SeeGroup::new(&queue).sizes(&mut sizes).launch(global![8209]) {
        assert_error(refused, &["is in OpenCL C 3.0, but the device has only"]);
        flagged::second::SeeGroup::new(&queue).sizes(&mut sizes).launch(global![8209])?;
    }
    assert_eq!(sizes.to_vec()?, [1; 8209]);
    Ok(())
}
