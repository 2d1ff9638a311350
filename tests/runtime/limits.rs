use crate::kernels::{Add, SeeIds, ShareLocally, ShufflePrivately, SumGroups};
use crate::support::{assert_error, queue};
use cl_kernels::*;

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

#[test]
fn ids_past_32_bits_are_right_or_refused() -> Result<()> {
    let queue = queue();
    let (first, mut ids) = ((1 << 32) - 1, Buffer::zeroed(&queue, 2)?);
    match SeeIds::new(&queue).ids(&mut ids).launch(global![2].local(local![2]).offset(Offset::new([first]))) {
        Ok(()) => assert_eq!(ids.to_vec()?, [first as u64, first as u64 + 1]),
        refused => assert_error(refused, &["32-bit ids"]),
    }
    Ok(())
}

#[test]
fn stress_large_private_arrays_do_not_overflow_a_stack() -> Result<()> {
    let queue = queue();
    let (places, mut output) = (Buffer::from_slice(&queue, &[1, 8])?, Buffer::zeroed(&queue, 65536)?);
    for words in [512, 4096] {
        let shuffle = ShufflePrivately::new(&queue).private_words(words).places(&places).output(&mut output);
        shuffle.launch(global![65536])?;
        // SAFETY: the indices are taken modulo the array's length, and the output has room.
        unsafe { shuffle.launch_unchecked(global![65536]) }?;
        let (promised, largest) = (shuffle.max_local_size()?, queue.device().max_local_size());
        shuffle.launch(Global::new([8 * promised])?.local(Local::new([promised])?))?;
        if let refused @ Err(_) = shuffle.launch(Global::new([largest])?.local(Local::new([largest])?)) {
            assert_error(refused, &[&format!("at most {promised}")]);
        }
        assert!(output.to_vec()?.into_iter().eq(7..65536 + 7));
    }
    Ok(())
}

#[test]
fn absurd_constants_are_refused_before_any_build() -> Result<()> {
    let queue = queue();
    let (places, mut output) = (Buffer::zeroed(&queue, 2)?, Buffer::zeroed(&queue, 1)?);
    let shuffle = ShufflePrivately::new(&queue).private_words(1 << 28).places(&places).output(&mut output);
    assert_error(shuffle.launch(global![1]), &["private memory"]);

    let mut output = Buffer::zeroed(&queue, 1)?;
    let share = ShareLocally::new(&queue).local_words(1 << 30).output(&mut output);
    // SAFETY: the kernel reads the element that it has just written.
    for result in [share.build(), share.launch(global![1]), unsafe { share.launch_unchecked(global![1]) }] {
        assert_error(result, &["4294967296 bytes of local memory"]);
    }
    ShareLocally::new(&queue).output(&mut output).launch(global![1])?;
    assert_eq!(output.to_vec()?, [5]);
    Ok(())
}
