use crate::kernels::{Add, Churn};
use crate::support::{assert_error, child, foreign_queue, is_child, pass, queue, wrap};
use cl_kernels::*;

/// Enough rounds of `churn` to take a moment.
pub fn rounds(queue: &Queue) -> u32 {
    if queue.device().platform() == "Oclgrind" { 20 } else { 200_000 }
}

pub fn churned(value: u32, rounds: u32) -> u32 {
    (0..rounds).fold(value, |value, _| value.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
}

#[test]
fn random_work_on_two_queues_agrees_with_vectors() -> Result<()> {
    let queues = [queue(), queue()];
    let rounds = rounds(&queues[0]);
    // `churn` is `value * factor + term`.
    let term = churned(0, rounds);
    let factor = churned(1, rounds).wrapping_sub(term);
    let step = queues[0].device().slice_alignment() / 4;
    let len = 2 * step;
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pairs = Vec::new();
        for index in 0..3 {
            pairs.push((Buffer::<u32>::zeroed(&queues[index % 2], len)?, vec![0; len]));
        }
        let (mut uploads, mut downloads) = (Vec::new(), Vec::new());
        for _ in 0..60 {
            random.shuffle(&mut pairs);
            let [(target, model), (source, source_model), _] = &mut pairs[..] else { unreachable!() };
            let (queue, value) = (&queues[random.usize(..2)], random.u32(..));
            let start = random.usize(..=len);
            let range = start..random.usize(start..=len);
            let first = [0, 1, step - 1, step][random.usize(..4)];
            match random.u8(..10) {
                0 => {
                    target.slice_mut(range.clone())?.fill(value)?;
                    model[range].fill(value);
                }
                1 => {
                    model[range.clone()].fill_with(|| random.u32(..));
                    match random.bool() {
                        true => target.slice_mut(range.clone())?.write(&model[range])?,
                        false => uploads.push(target.slice_mut(range.clone())?.start_write(model[range].to_vec())?),
                    }
                }
                2 => {
                    target.slice_mut(range.clone())?.copy_from(&*source.slice(..range.len())?)?;
                    model[range.clone()].copy_from_slice(&source_model[..range.len()]);
                }
                3 | 4 => {
                    Churn::new(queue).rounds(rounds).values(&mut *target.slice_mut(first..)?).launch(global![4])?;
                    for value in &mut model[first..][..4] {
                        *value = value.wrapping_mul(factor).wrapping_add(term);
                    }
                }
                5 => {
                    Add::new(queue)
                        .input(&*source.slice(first..)?)
                        .amount(value)
                        .output(target)
                        .launch(Global::new([step])?)?;
                    for (output, input) in model.iter_mut().zip(&source_model[first..][..step]) {
                        *output = input.wrapping_add(value);
                    }
                }
                6 => {
                    target.slice_mut(range.clone())?.map_mut()?.reverse();
                    model[range].reverse();
                }
                7 => downloads.push((target.start_read(vec![0; len])?, model.clone())),
                8 => target.set_queue(queue)?,
                _ => assert_eq!(target.slice(range.clone())?.to_vec()?, model[range], "seed {seed}"),
            }
        }
        for (download, expected) in downloads {
            assert_eq!(download.wait()?, expected, "seed {seed}");
        }
        for (buffer, model) in pairs {
            assert_eq!(*buffer.map()?, *model, "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn two_devices_keep_their_data_apart() -> Result<()> {
    if !is_child() && std::env::var_os("POCL_DEVICES").is_none() {
        // PoCL 3 and PoCL 7 both know their threaded CPU driver by this name.
        pass(child("queues::two_devices_keep_their_data_apart").env("POCL_DEVICES", "pthread pthread"));
        return Ok(());
    }
    let first = queue();
    // With only one device, a context of its own makes a second.
    let second = match Device::all()?.iter().find(|device| *device != first.device()) {
        Some(other) => Queue::new(other)?,
        None => wrap(&foreign_queue().1),
    };
    let (input, mut middle) = (Buffer::filled(&first, 64, 1)?, Buffer::zeroed(&first, 64)?);
    let (mut moved, mut output) = (Buffer::zeroed(&second, 64)?, Buffer::zeroed(&second, 64)?);
    Add::new(&first).input(&input).amount(10).output(&mut middle).launch(global![64])?;
    let result = Add::new(&second).input(&middle).amount(100).output(&mut output).launch(global![64]);
    assert_error(result, &["kernel `add`", "argument `input`", "another device", "copy_from"]);
    moved.copy_from(&middle)?;
    Add::new(&second).input(&moved).amount(100).output(&mut output).launch(global![64])?;
    assert_eq!(output.to_vec()?, [111; 64]);
    Ok(())
}
