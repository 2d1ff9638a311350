use crate::kernels::{Add, SeeGrouping, SumGroups, Visit};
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

    let result = Add::new(&queue).input(&*input.slice(1..)?).amount(0).output(&mut output).launch(global![1]);
    assert_error(result, &["kernel `add`", "argument `input`", "byte 4", &format!("multiple of {} bytes", step * 4)]);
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
fn limits_are_explained_with_their_numbers() -> Result<()> {
    let queue = queue();
    let device = queue.device();
    let input = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5, 6, 7, 8])?;
    let mut sums = Buffer::zeroed(&queue, 2)?;
    let mut sum = |input: &Buffer<u32>, scratch, global: Global<1>| {
        SumGroups::new(&queue).input(input).scratch(LocalMem::elements(scratch)).sums(&mut sums).launch(global)
    };
    let fitting = global![8].local(local![4]);
    assert_error(sum(&input, 4, global![10].local(local![4])), &["kernel `sum_groups`", "[10]", "[4]", "multiple"]);
    let too_many = device.max_local_size() * 2;
    let result = sum(&input, 4, Global::new([too_many])?.local(Local::new([too_many])?));
    assert_error(result, &[&too_many.to_string(), &format!("at most {}", device.max_local_size())]);
    assert_error(sum(&input, 4, fitting.offset(Offset::new([usize::MAX - 3]))), &["overflows"]);
    assert_error(sum(&input, 0, fitting), &["argument `scratch`", "zero"]);
    let room = device.local_memory();
    assert_error(
        sum(&input, room as usize, fitting),
        &[&format!("{} for `scratch`", room * 4), &format!("has {room}")],
    );
    assert_error(sum(&input, usize::MAX, fitting), &["local memory"]);
    let limit = device.to_opencl3().max_constant_buffer_size().unwrap();
    let large = Buffer::zeroed(&queue, limit as usize / 4 + 1)?;
    assert_error(sum(&large, 4, fitting), &["argument `input`", "constant memory", &limit.to_string()]);
    sum(&input, 4, fitting)?;
    assert_eq!(sums.to_vec()?, [10, 26]);
    Ok(())
}

#[test]
fn the_largest_group_that_the_device_allows_runs() -> Result<()> {
    let queue = queue();
    let size = queue.device().max_local_size();
    let (input, mut output) = (Buffer::zeroed(&queue, size)?, Buffer::zeroed(&queue, size)?);
    Add::new(&queue)
        .input(&input)
        .amount(3)
        .output(&mut output)
        .launch(Global::new([1])?.round_up(Local::new([size])?))?;
    assert_eq!(output.to_vec()?, vec![3; size]);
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
fn a_kernel_runs_at_its_own_largest_local_size() -> Result<()> {
    let queue = queue();
    let most = Add::new(&queue).max_local_size()?;
    assert!((64..=queue.device().max_local_size()).contains(&most));
    let (input, mut output) = (Buffer::filled(&queue, most, 1)?, Buffer::zeroed(&queue, most)?);
    let size = Global::new([most])?.local(Local::new([most])?);
    Add::new(&queue).input(&input).amount(1).output(&mut output).launch(size)?;
    assert_eq!(output.to_vec()?, vec![2; most]);
    Ok(())
}
