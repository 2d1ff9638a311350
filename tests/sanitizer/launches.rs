//! The sanitizer with each kind of argument and launch, through the attribute.

use crate::queue;
use crate::support::assert_error;
use cl_kernels::*;

#[cl_kernels("kernels/tests/sanitizer/", constants(SIDE: u32 = 2))]
mod kernels {}

#[test]
fn a_buffer_in_place_races_with_itself() -> Result<()> {
    let queue = queue();
    let mut values = Buffer::from_slice(&queue, &[1, 2, 4, 8, 0, 0, 0, 0])?;
    let (from, mut to) = values.split_at_mut(4)?;
    kernels::Differences::new(&queue).from(&from).to(&mut to).launch(global![4])?;
    assert_eq!(to.to_vec()?, [1, 2, 4, 4]);

    let (from, mut to) = to.in_place();
    kernels::Differences::new(&queue).from(&from).to(&mut to).launch(global![4])?;
    let places = ["work-item 2 wrote it (kernels/tests/sanitizer/arguments.cl:4:5)", "work-item 3 read it"];
    assert_error(queue.finish(), &[&["on `to[2]`, whose buffer is also `from`: "], &places[..]].concat());
    Ok(())
}

#[test]
fn a_local_argument_is_tracked_and_the_queue_stays_usable() -> Result<()> {
    let queue = queue();
    for has_barrier in [0, 1, 0, 1] {
        let mut values = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6])?;
        let kernel = kernels::Reverse::new(&queue).values(&mut values).tile(LocalMem::elements(3));
        let event = kernel.has_barrier(has_barrier).launch_with_event(global![6].local(local![3]))?;
        match has_barrier {
            0 => assert_error(event.wait(), &["data race on `tile["]),
            _ => assert_eq!(event.wait().and_then(|()| values.to_vec())?, [3, 2, 1, 6, 5, 4]),
        }
    }
    Ok(())
}

#[test]
fn launches_do_not_race_with_each_other_and_a_finding_outlasts_later_ones() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 8)?;
    for (stray, outcome) in [(9, None), (5, Some("work-item 5 wrote another value"))] {
        for stray in [9, stray, 9] {
            kernels::Scatter::new(&queue).out(&mut out).stray(stray).launch(global![8])?;
        }
        outcome.map_or_else(|| queue.finish().unwrap(), |part| assert_error(queue.finish(), &[part]));
    }
    Ok(())
}

#[test]
fn an_access_out_of_bounds_is_still_skipped_and_comes_first() -> Result<()> {
    let queue = queue();
    let mut whole = Buffer::filled(&queue, 8, 77)?;
    kernels::Scatter::new(&queue).out(&mut whole.slice_mut(..4)?).stray(2).launch(global![5])?;
    assert_error(queue.finish(), &["wrote `out[4]`, but `out` has 4 elements"]);
    assert_eq!(whole.to_vec()?[4..], [77; 4]);
    Ok(())
}

#[test]
fn an_unchecked_launch_runs_as_written() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 4)?;
    // SAFETY: every index is below 4, and either value may win.
    unsafe { kernels::Scatter::new(&queue).out(&mut out).stray(2).launch_unchecked(global![4]) }?;
    assert_eq!(out.to_vec()?[1..], [1, 0, 3]);
    Ok(())
}

#[test]
fn work_items_keep_their_ids_under_an_offset_and_in_a_launch_that_is_split() -> Result<()> {
    let queue = queue();
    let mut bytes = Buffer::zeroed(&queue, 4)?;
    kernels::Number::new(&queue).out(&mut bytes).step(1).stray(102).launch(global![4].offset(Offset::new([100])))?;
    assert_error(queue.finish(), &["work-item 100 wrote it", "work-item 102 wrote another value"]);

    const PRIME: usize = 4099;
    let mut out = Buffer::zeroed(&queue, PRIME)?;
    kernels::Scatter::new(&queue).out(&mut out).stray(4098).launch(global![PRIME])?;
    assert_error(queue.finish(), &["work-item 0 wrote it", "work-item 4098 wrote another value"]);
    Ok(())
}

#[test]
fn arrays_may_have_the_length_of_a_run_time_constant() -> Result<()> {
    let queue = queue();
    let (mut values, grid) = (Buffer::from_slice(&queue, &Vec::from_iter(0..9))?, global![3, 3].local(local![3, 3]));
    kernels::Transpose::new(&queue).side(3).values(&mut values).overrun(0).launch(grid)?;
    assert_eq!(values.to_vec()?, [0, 3, 6, 1, 4, 7, 2, 5, 8]);
    kernels::Transpose::new(&queue).side(3).values(&mut values).overrun(1).launch(grid)?;
    assert_error(queue.finish(), &["read `rows[..][3]`, but `rows[..]` has 3 elements", "work-item (0, 2)"]);
    Ok(())
}

#[test]
fn a_sampler_must_suit_the_read_that_is_made() -> Result<()> {
    let queue = queue();
    let (picture, mut out) = (Image2d::<[u8; 4]>::from_slice(&queue, [1, 1], &[[7; 4]])?, Buffer::zeroed(&queue, 1)?);
    let mut read = |coordinates, filter, is_by_index| {
        let sampler = Sampler::new(&queue, coordinates, Addressing::ClampToEdge, filter)?;
        let kernel = kernels::Sample::new(&queue).picture(&picture).sampler(&sampler).out(&mut out);
        kernel.is_by_index(is_by_index).launch(global![1])?;
        out.to_vec()
    };
    assert_eq!(read(Coordinates::Pixels, Filter::Nearest, 1)?, [7]);
    assert_eq!(read(Coordinates::Normalized, Filter::Nearest, 0)?, [7]);
    let linear = "called `read_imageui` on `picture` with a sampler that filters linearly, which is undefined for integer pixels";
    assert_error(read(Coordinates::Pixels, Filter::Linear, 0), &[linear, "arguments.cl:31:12"]);
    assert_error(
        read(Coordinates::Normalized, Filter::Nearest, 1),
        &["is normalized, which is undefined for integer coordinates"],
    );
    Ok(())
}

#[test]
fn writes_to_one_pixel_race() -> Result<()> {
    let queue = queue();
    let mut picture = Image2d::<[u8; 4]>::from_slice(&queue, [4, 2], &[[0; 4]; 8])?;
    kernels::Paint::new(&queue).picture(&mut picture).most(3).launch(global![4, 2])?;
    queue.finish()?;
    kernels::Paint::new(&queue).picture(&mut picture).most(2).launch(global![4, 2])?;
    assert_error(
        queue.finish(),
        &["on pixel (2, 1) of `picture`: work-item (2, 1) wrote it", "work-item (3, 1) wrote another"],
    );
    Ok(())
}

#[test]
fn too_many_work_items_are_refused() -> Result<()> {
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 1)?;
    let launch = kernels::Scatter::new(&queue).out(&mut out).stray(0).launch(global![1 << 30].local(local![64]));
    assert_error(launch, &["it has 1073741824 work-items, but the sanitizer can tell apart at most 536870912"]);
    Ok(())
}

#[test]
fn stress_one_race_among_16_million_work_items() -> Result<()> {
    const COUNT: usize = 1 << 24;
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, COUNT)?;
    kernels::Scatter::new(&queue).out(&mut out).stray(u32::MAX).launch(global![COUNT])?;
    assert!(out.to_vec()?.into_iter().eq(0..COUNT as u32));
    kernels::Scatter::new(&queue).out(&mut out).stray(16_777_215).launch(global![COUNT])?;
    assert_error(queue.finish(), &["`out[0]`: work-item 0 wrote it", "work-item 16777215 wrote another value"]);
    Ok(())
}

/// Its shadow would take 20 bytes for each of its own, which is more than the device can allocate.
#[test]
fn stress_a_huge_buffer_is_tracked_where_it_is_touched() -> Result<()> {
    let queue = queue();
    let device = queue.device().to_opencl3();
    let len = device.max_mem_alloc_size().unwrap().min(device.global_mem_size().unwrap() / 4) / 19;
    let mut out = Buffer::zeroed(&queue, len as usize)?;
    kernels::Number::new(&queue).out(&mut out).step(len / 4096).stray(u64::MAX).launch(global![4096])?;
    queue.finish()?;
    kernels::Number::new(&queue).out(&mut out).step(len / 4096).stray(4000).launch(global![4096])?;
    assert_error(queue.finish(), &["`out[0]`: work-item 0 wrote it", "work-item 4000 wrote another value"]);

    // One byte in every page is too much.
    kernels::Number::new(&queue).out(&mut out).step(256).stray(u64::MAX).launch(Global::new([len as usize / 256])?)?;
    assert_error(queue.finish(), &["touched more of `out` than the sanitizer has room to track"]);
    Ok(())
}
