use crate::kernels::{Add, Scatter};
use crate::support::{child, is_child, pass, queue, scaled};
use cl_kernels::*;
use std::sync::{Barrier, RwLock};
use std::thread;

#[test]
fn stress_sixteen_threads_start_at_once() {
    if !is_child() {
        // A GPU's driver takes a second to start.
        let runs = if queue().device().kind() == DeviceKind::Cpu { scaled(100) } else { 10 };
        for _ in 0..runs {
            pass(&mut child("threads::stress_sixteen_threads_start_at_once"));
        }
        return;
    }
    let start = Barrier::new(16);
    let work = |amount| {
        start.wait();
        let queue = Queue::new(&Device::best()?)?;
        let (input, mut output) = (Buffer::filled(&queue, 64, 100)?, Buffer::zeroed(&queue, 64)?);
        Add::new(&queue).input(&input).amount(amount).output(&mut output).launch(global![64])?;
        output.to_vec()
    };
    thread::scope(|scope| {
        for amount in 0..16 {
            scope.spawn(move || assert_eq!(work(amount).unwrap(), [100 + amount; 64]));
        }
    });
}

#[test]
fn stress_two_threads_map_one_buffer() -> Result<()> {
    let buffer = Buffer::filled(&queue(), 64, 3_u32)?;
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..3000).for_each(|_| assert_eq!(buffer.map().unwrap()[63], 3)));
        }
    });
    Ok(())
}

/// Half of the threads share a queue. Each buffer always holds one number throughout, which its lock remembers.
#[test]
fn stress_sixteen_threads_map_launch_and_read_shared_buffers() -> Result<()> {
    let home = queue();
    let step = home.device().slice_alignment() / 4;
    let (len, places) = (2 * step, Buffer::from_slice(&home, &Vec::from_iter(0..2 * step as i32))?);
    let shared = [(); 3].map(|()| RwLock::new((Buffer::<u32>::zeroed(&home, len).unwrap(), 0)));
    let work = |seed| {
        let queue = if seed % 2 == 0 { home.clone() } else { queue() };
        let (mut random, mut own) = (fastrand::Rng::with_seed(seed), Buffer::zeroed(&queue, len)?);
        for _ in 0..150 {
            let (pair, action) = (&shared[random.usize(..3)], random.u8(..10));
            if action < 3 {
                let (buffer, value) = &mut *pair.write().unwrap();
                *value += 1;
                match action {
                    0 => {
                        Scatter::new(&queue).places(&places).value(*value).output(buffer).launch(Global::new([len])?)?
                    }
                    1 => buffer.map_mut()?.iter_mut().for_each(|element| *element += 1),
                    _ => buffer.write(&vec![*value; len])?,
                }
                continue;
            }
            let (buffer, value) = &*pair.read().unwrap();
            let part = buffer.slice(if random.bool() { 0..len } else { step..len })?;
            let seen = match action {
                3..6 => part.map()?.to_vec(),
                6 => part.to_vec()?,
                7 => part.start_read(vec![0; part.len()])?.wait()?,
                _ => {
                    Add::new(&queue).input(&part).amount(0).output(&mut own).launch(Global::new([step])?)?;
                    own.slice(..step)?.to_vec()?
                }
            };
            assert!(seen.iter().all(|element| element == value), "action {action} saw {seen:?}, not {value}");
        }
        queue.finish()
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..16).map(|seed| scope.spawn(move || work(seed))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// Some drivers crash if a sub-buffer is freed while the rest of its buffer is in use.
#[test]
fn stress_threads_launch_on_many_slices_of_shared_and_short_lived_buffers() -> Result<()> {
    let home = queue();
    let step = home.device().slice_alignment() / 4;
    let counting = Vec::from_iter(0..200 * step as u32);
    let shared = Buffer::from_slice(&home, &counting)?;
    let work = |seed| {
        let queue = if seed % 2 == 0 { home.clone() } else { queue() };
        let (mut random, mut own) = (fastrand::Rng::with_seed(seed), Buffer::zeroed(&queue, step)?);
        for round in 0..60 {
            let brief = (round % 4 == 0).then(|| Buffer::from_slice(&queue, &counting)).transpose()?;
            let starts = [(); 4].map(|()| step * random.usize(..200));
            for start in starts {
                let part = brief.as_ref().unwrap_or(&shared).slice(start..start + step)?;
                Add::new(&queue).input(&part).amount(0).output(&mut own).launch(Global::new([step])?)?;
            }
            drop(brief);
            let seen =
                if random.bool() { own.to_vec()? } else { shared.slice(starts[3]..starts[3] + step)?.to_vec()? };
            assert_eq!(seen, counting[starts[3]..][..step]);
        }
        queue.finish()
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|seed| scope.spawn(move || work(seed))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
