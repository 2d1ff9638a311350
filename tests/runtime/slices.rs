use crate::faults::scatter;
use crate::kernels::{Add, Churn, SumGroups};
use crate::queues::{churned, rounds};
use crate::support::{assert_error, child, pass, queue, scaled};
use cl_kernels::*;

const WIDTH: usize = 1000;

fn matrix(queue: &Queue) -> Result<(Buffer<u32>, Vec<u32>)> {
    let values = Vec::from_iter(0..3 * WIDTH as u32);
    Ok((Buffer::from_slice(queue, &values)?, values))
}

#[test]
fn any_row_is_an_argument_of_either_kind_of_launch() -> Result<()> {
    let queue = queue();
    let ((input, _), (mut output, mut expected)) = (matrix(&queue)?, matrix(&queue)?);
    let add = || Add::new(&queue).amount(5000);
    add().input(&input.slice(2 * WIDTH..)?).output(&mut output.slice_mut(WIDTH..2 * WIDTH)?).launch(global![4])?;
    expected[WIDTH..][..4].copy_from_slice(&[7000, 7001, 7002, 7003]);
    let (row, mut last) = (input.slice(WIDTH..2 * WIDTH)?, output.slice_mut(3 * WIDTH - 5..)?);
    // SAFETY: both slices have more than four elements.
    unsafe { add().input(&row).output(&mut last).launch_unchecked(global![4]) }?;
    expected[3 * WIDTH - 5..][..4].copy_from_slice(&[6000, 6001, 6002, 6003]);
    assert_eq!(output.to_vec()?, expected);
    Ok(())
}

#[test]
fn a_slice_need_not_be_aligned_for_its_elements_and_may_be_constant() -> Result<()> {
    let queue = queue();
    let words: &[u8] = bytemuck::cast_slice(&[1_u32, 2, 3, 4]);
    let input = Buffer::from_slice(&queue, &[&[9], words].concat())?;
    let mut sums = Buffer::filled(&queue, 7, 9_u8)?;
    SumGroups::new(&queue)
        .input(&input.slice(1..)?.cast()?)
        .scratch(LocalMem::elements(4))
        .sums(&mut sums.slice_mut(2..6)?.cast_mut()?)
        .launch(global![4].local(local![4]))?;
    assert_eq!(sums.to_vec()?, [&[9, 9], &10_u32.to_ne_bytes()[..], &[9]].concat());
    Ok(())
}

#[test]
fn a_row_is_updated_in_place_and_bounds_its_kernel() -> Result<()> {
    let queue = queue();
    let (mut buffer, mut expected) = matrix(&queue)?;
    let mut row = buffer.slice_mut(WIDTH..2 * WIDTH)?;
    let (input, mut output) = row.in_place();
    Add::new(&queue).input(&input).amount(1).output(&mut output).launch(global![4])?;
    expected[WIDTH..][..4].iter_mut().for_each(|value| *value += 1);
    scatter(&queue, WIDTH as i32, &mut row)?;
    assert_error(buffer.to_vec(), &["`output[1000]`, but `output` has 1000 elements"]);
    assert_eq!(buffer.to_vec()?, expected);
    Ok(())
}

#[test]
fn an_event_ends_after_its_slice_is_back() -> Result<()> {
    let (queue, other) = (queue(), queue());
    let (mut buffer, rounds) = (Buffer::<u32>::zeroed(&queue, 1 << 18)?, rounds(&queue));
    let (theirs, mut last) = (buffer.to_opencl3()?, [1]);
    let mut tail = buffer.slice_mut(1..)?;
    Churn::new(&queue).rounds(rounds).values(&mut tail).launch_with_event(global![4])?.to_opencl3().wait().unwrap();
    // SAFETY: the read blocks, and nothing writes the buffer once the event has ended.
    unsafe { other.to_opencl3().enqueue_read_buffer(&theirs, 1, 16, &mut last, &[]) }.unwrap();
    assert_eq!(last, [churned(0, rounds)]);
    Ok(())
}

#[test]
fn the_parts_of_a_split_go_to_one_launch_and_are_mapped_together() -> Result<()> {
    let queue = queue();
    let (mut buffer, mut expected) = matrix(&queue)?;
    let (mut top, mut rest) = buffer.split_at_mut(WIDTH)?;
    let (middle, mut bottom) = rest.split_at_mut(WIDTH)?;
    Add::new(&queue).input(&middle).amount(1).output(&mut top).launch(global![4])?;
    let (mut first, second) = (top.map_mut()?, middle.map()?);
    Add::new(&queue).input(&middle).amount(2).output(&mut bottom).launch(global![4])?;
    first[4] = first[0] + second[0];
    drop((first, second));
    expected[..5].copy_from_slice(&[1001, 1002, 1003, 1004, 2001]);
    expected[2 * WIDTH..][..4].copy_from_slice(&[1002, 1003, 1004, 1005]);
    assert_eq!(buffer.to_vec()?, expected);

    let (mut all, none) = buffer.split_at_mut(3 * WIDTH)?;
    assert!(none.map()?.is_empty());
    scatter(&queue, -1, &mut all)?;
    assert_error(all.map(), &["`output[-1]`"]);
    assert_error(buffer.split_at_mut(3001), &["3001", "3000 elements"]);
    Ok(())
}

#[test]
fn stress_threads_use_the_parts_of_a_split_at_once() -> Result<()> {
    let (home, rounds) = (queue(), scaled(200) as u32);
    let mut buffer = Buffer::<u32>::zeroed(&home, 12)?;
    let (first, mut rest) = buffer.split_at_mut(4)?;
    let (second, third) = rest.split_at_mut(4)?;
    let count = |mut part: SliceMut<'_, u32>, queue: Queue| {
        part.set_queue(&queue)?;
        for round in 0..rounds {
            let (input, mut output) = part.in_place();
            Add::new(&queue).input(&input).amount(1).output(&mut output).launch(global![4])?;
            part.map_mut()?.iter_mut().for_each(|value| *value += 1);
            assert_eq!(part.to_vec()?, [3 * round + 2; 4]);
            part.write(&[3 * round + 3; 4])?;
        }
        Ok::<(), Error>(())
    };
    std::thread::scope(|scope| {
        let parts = [(first, home.clone()), (second, home.clone()), (third, queue())];
        let threads = parts.map(|(part, queue)| scope.spawn(move || count(part, queue)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    assert_eq!(buffer.to_vec()?, [3 * rounds; 12]);
    Ok(())
}

/// More sizes than a queue keeps spare buffers for, with no wait between the launches.
#[test]
fn stress_slices_of_many_sizes_lose_no_write() -> Result<()> {
    let (queue, len) = (queue(), 600);
    let mut buffer = Buffer::<u32>::zeroed(&queue, len + 3)?;
    for start in 0..len {
        let mut tail = buffer.slice_mut(start..)?;
        let (input, mut output) = tail.in_place();
        Add::new(&queue).input(&input).amount(1).output(&mut output).launch(global![4])?;
    }
    assert_eq!(buffer.to_vec()?, [&[1, 2, 3], &vec![4; len - 3][..], &[3, 2, 1]].concat());
    Ok(())
}

#[test]
fn a_buffer_is_launched_on_more_slices_than_it_keeps() -> Result<()> {
    let queue = queue();
    let step = queue.device().slice_alignment() / 4;
    let (input, mut rows) = (Buffer::filled(&queue, step, 5)?, Buffer::zeroed(&queue, 150 * step)?);
    for row in 0..150 {
        let mut output = rows.slice_mut(row * step..(row + 1) * step)?;
        Add::new(&queue).input(&input).amount(row as u32).output(&mut output).launch(Global::new([step])?)?;
    }
    assert_eq!(rows.to_vec()?, Vec::from_iter((0..150 * step).map(|index| (index / step + 5) as u32)));
    Ok(())
}

#[test]
fn nested_slices_outlive_each_other_in_any_order() -> Result<()> {
    let queue = queue();
    let step = queue.device().slice_alignment() / 4;
    let mut output = Buffer::zeroed(&queue, step)?;
    let mut first_of = |slice: &Buffer<u32>| {
        Add::new(&queue).input(slice).amount(0).output(&mut output).launch(Global::new([step])?)?;
        Ok::<usize, Error>(output.to_vec()?[0] as usize / step)
    };
    for drops_the_export_first in [false, true] {
        let buffer = Buffer::from_slice(&queue, &Vec::from_iter(0..200 * step as u32))?;
        assert_eq!(first_of(&*buffer.slice(step..)?)?, 1);
        let mut exported = Some(buffer.slice(2 * step..)?.to_opencl3()?);
        for start in 2..150 {
            assert_eq!(first_of(&*buffer.slice(start * step..)?)?, start);
            exported.take_if(|_| drops_the_export_first && start == 10);
        }
        drop(buffer);
        if let Some(exported) = exported {
            let mut first = [0];
            // SAFETY: the read blocks, and nothing writes the buffer.
            unsafe { queue.to_opencl3().enqueue_read_buffer(&exported, 1, 0, &mut first, &[]) }.unwrap();
            assert_eq!(first, [2 * step as u32]);
        }
    }
    Ok(())
}

#[test]
fn random_aligned_slices_of_a_new_buffer_agree_with_a_vector() -> Result<()> {
    let (queue, mut random) = (queue(), fastrand::Rng::with_seed(1));
    let step = queue.device().slice_alignment() / 4;
    for _ in 0..3 {
        let mut expected = Vec::from_iter(0..40 * step as u32);
        let mut buffer = Buffer::from_slice(&queue, &expected)?;
        for amount in 0..scaled(250) as u32 {
            let start = random.usize(1..40);
            let mut part = buffer.slice_mut(start * step..random.usize(start + 1..=40) * step)?;
            let (input, mut output) = part.in_place();
            Add::new(&queue).input(&input).amount(amount).output(&mut output).launch(global![4])?;
            expected[start * step..][..4].iter_mut().for_each(|value| *value += amount);
        }
        assert_eq!(buffer.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn copies_stand_in_for_every_slice_where_sub_buffers_are_broken() {
    let test = "launches::overlapping_slices_are_read_and_written_in_place";
    pass(child(test).env("CL_KERNELS_QUIRKS", "ignores_sub_buffer_origins"));
}

#[test]
fn a_clone_has_elements_of_its_own() -> Result<()> {
    let queue = queue();
    let mut buffer = Buffer::from_slice(&queue, &[1, 2, 3])?;
    let (whole, tail) = (buffer.try_clone()?, buffer.slice(1..)?.try_clone()?);
    buffer.fill(0)?;
    assert_eq!((whole.to_vec()?, tail.to_vec()?), (vec![1, 2, 3], vec![2, 3]));
    assert!(buffer.slice(..0)?.try_clone()?.is_empty());
    scatter(&queue, 3, &mut buffer)?;
    assert_error(buffer.try_clone()?.to_vec(), &["`output[3]`"]);
    Ok(())
}
