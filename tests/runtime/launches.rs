use crate::kernels::{Add, SeeGrouping, Visit};
use crate::support::{assert_error, queue};
use cl_kernels::*;

#[test]
fn sizes_come_from_constants_of_any_integer_type() -> Result<()> {
    const TILE: i32 = 16;
    const WIDTH: u64 = 640;
    assert_eq!(global![WIDTH, TILE * 2, 3_u8].size(), [640, 32, 3]);
    assert_eq!(local![TILE], Local::new([16])?);
    assert_error(Global::new([4, 0]), &["[4, 0]", "unless_empty"]);
    assert_error(Local::new([0]), &["zero"]);
    Ok(())
}

#[test]
fn ids_start_at_the_offset_and_an_empty_launch_is_skipped() -> Result<()> {
    let queue = queue();
    let input = Buffer::from_slice(&queue, &[10, 20, 30, 40])?;
    let mut output = Buffer::zeroed(&queue, 4)?;
    let add = Add::new(&queue).input(&input).amount(1).output(&mut output);
    add.launch(global![1])?;
    add.launch(global![1].offset(Offset::new([2])))?;
    add.launch(Global::unless_empty([0]))?;
    add.launch_with_event(Global::unless_empty([0]))?.wait()?;
    assert_eq!(output.to_vec()?, [11, 0, 31, 0]);
    Ok(())
}

#[test]
fn each_launch_sees_its_own_arguments() -> Result<()> {
    let queue = queue();
    // A driver often gives a new buffer the handle of the one just dropped.
    for (value, amount) in [(1, 5), (2, 5), (2, 0), (3, 5)] {
        let (input, mut output) = (Buffer::filled(&queue, 1, value)?, Buffer::zeroed(&queue, 1)?);
        Add::new(&queue).input(&input).amount(amount).output(&mut output).launch(global![1])?;
        assert_eq!(output.to_vec()?, [value + amount]);
    }
    Ok(())
}

#[test]
fn slices_casts_and_one_buffer_twice_are_arguments() -> Result<()> {
    let queue = queue();
    let step = queue.device().slice_alignment() / 4;
    let mut expected: Vec<u32> = (0..3 * step as u32).collect();
    let mut bytes = Buffer::<u8>::from_slice(&queue, bytemuck::cast_slice(&expected))?;
    let mut words = bytes.cast_mut::<u32>()?;
    let (input, mut output) = words.in_place();
    Add::new(&queue).input(&input).amount(1000).output(&mut output).launch(global![1])?;
    Add::new(&queue)
        .input(&*input.slice(..1)?)
        .amount(1)
        .output(&mut *output.slice_mut(step..2 * step)?)
        .launch(global![1])?;
    output.slice_mut(2 * step..=2 * step)?.write(&[70])?;
    Add::new(&queue)
        .input(&*input.slice(step..)?.slice(step..)?)
        .amount(1)
        .output(&mut *output.slice_mut(..1)?)
        .launch(global![1])?;
    (expected[0], expected[step], expected[2 * step]) = (71, 1001, 70);
    assert_eq!(input.to_vec()?, expected);

    Add::new(&queue).input(&input).amount(0).output(&mut *output.slice_mut(..0)?).launch(global![1])?;
    assert_error(queue.finish(), &["`output` has 0 elements"]);
    Ok(())
}

#[test]
fn a_mapped_buffer_is_not_launched_on() -> Result<()> {
    let queue = queue();
    let (input, mut output) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 1)?);
    std::mem::forget(output.map()?);
    assert_error(
        Add::new(&queue).input(&input).amount(1).output(&mut output).launch(global![1]),
        &["kernel `add`", "still mapped"],
    );
    Ok(())
}

#[test]
fn every_work_item_of_an_awkward_size_runs_once() -> Result<()> {
    let queue = queue();
    let mut random = fastrand::Rng::with_seed(11);
    // Few shapes, since a CPU driver compiles the kernel for each.
    for size in [[4099, 1, 1], [257, 17, 1], [4, 1031, 1], [2, 2, 1031], [8209, 1, 1], [521, 3, 3]] {
        let offset = size.map(|_| random.usize(..3));
        let [width, height, depth] = [0, 1, 2].map(|d| offset[d] + size[d] + 1);
        let mut visits = Buffer::zeroed(&queue, width * height * depth)?;
        Visit::new(&queue)
            .width(width as u32)
            .height(height as u32)
            .visits(&mut visits)
            .launch(Global::new(size)?.offset(Offset::new(offset)))?;
        for (index, count) in visits.to_vec()?.into_iter().enumerate() {
            let id = [index % width, index / width % height, index / width / height];
            let inside = (0..3).all(|d| (offset[d]..offset[d] + size[d]).contains(&id[d]));
            assert_eq!(count, u32::from(inside), "{id:?} of {size:?} at {offset:?}");
        }
    }
    Ok(())
}

#[test]
fn a_kernel_that_could_tell_is_never_split() -> Result<()> {
    let queue = queue();
    let mut seen = Buffer::zeroed(&queue, 4099)?;
    SeeGrouping::new(&queue).seen(&mut seen).launch(global![4099])?;
    assert_eq!(seen.to_vec()?, [4099; 4099]);
    Ok(())
}

/// PoCL 7 crashes here unless the runtime chooses when sub-buffers are freed.
#[test]
fn stress_slices_come_and_go_while_their_buffer_is_in_use() -> Result<()> {
    let queue = queue();
    let step = queue.device().slice_alignment() / 4;
    let input = Buffer::filled(&queue, 2 * step, 1)?;
    let mut output = Buffer::zeroed(&queue, 2 * step)?;
    std::thread::scope(|scope| {
        scope.spawn(|| (0..2000).for_each(|_| assert_eq!(input.to_vec().unwrap()[step], 1)));
        (0..2000).try_for_each(|amount| {
            Add::new(&queue).input(&input).amount(amount).output(&mut output).launch(global![1])?;
            let (input, mut output) = (input.slice(step..)?, output.slice_mut(step..)?);
            Add::new(&queue).input(&input).amount(amount).output(&mut output).launch(global![1])
        })
    })?;
    assert_eq!(output.to_vec()?[step], 2000);
    Ok(())
}

#[test]
fn restrict_parameters_share_only_memory_that_is_not_written() -> Result<()> {
    let queue = queue();
    let (mut values, mut sum) = (Buffer::from_slice(&queue, &[1, 2])?, Buffer::zeroed(&queue, 2)?);
    let add = || crate::kernels::AddRestricted::new(&queue);
    add().a(&values).b(&values).sum(&mut sum).launch(global![2])?;
    assert_eq!(sum.to_vec()?, [2, 4]);
    let (input, mut output) = values.in_place();
    let aliased = add().a(&sum).b(&input).sum(&mut output).launch(global![2]);
    assert_error(aliased, &["argument `b`", "`restrict`", "`sum`"]);
    Ok(())
}

#[test]
fn overlapping_slices_are_read_and_written_in_place() -> Result<()> {
    let queue = queue();
    let step = queue.device().slice_alignment() / 4;
    let mut expected: Vec<u32> = (0..4 * step as u32).collect();
    let mut buffer = Buffer::from_slice(&queue, &expected)?;
    let two_steps = Global::new([2 * step])?;

    let mut middle = buffer.slice_mut(step..3 * step)?;
    let (input, mut output) = middle.in_place();
    Add::new(&queue).input(&input).amount(1000).output(&mut output).launch(two_steps)?;
    expected[step..3 * step].iter_mut().for_each(|value| *value += 1000);

    let (input, mut output) = buffer.in_place();
    let (input, mut output) = (input.slice(step..3 * step)?, output.slice_mut(2 * step..)?);
    Add::new(&queue).input(&input).amount(0).output(&mut output).launch(two_steps)?;
    expected.copy_within(step..3 * step, 2 * step);
    assert_eq!(buffer.to_vec()?, expected);
    Ok(())
}
