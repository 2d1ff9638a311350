//! Sizes, arguments, events and faults.

use crate::{block_on, devices::explanation, implements, kernels, output, queue};
use cl_kernels::half::f16;
use cl_kernels::*;
use std::{fmt::Debug, time::Duration, time::Instant};

implements!(Global<1>, Local<2>, Offset<3>, LocalMem => Copy + Debug + Eq + Send + Sync);

#[test]
fn sizes_choose_the_work_items() -> Result<()> {
    const SHIFTED: Global<2> = global![2, 1u8,].local(local![1usize, 1i64,]).offset(Offset::new([0, 1]));
    const SIZES: ([usize; 2], [usize; 3]) = (SHIFTED.size(), local![1, 2, 3].size());
    assert_eq!(SIZES, ([2, 1], [1, 2, 3]));
    assert_eq!(Global::new([5])?.round_up(Local::new([4])?), global![8].local(local![4]));
    assert!(matches!((Global::new([0]), Local::new([0])), (Err(Error::Invalid { .. }), Err(Error::Invalid { .. }))));
    let queue = queue();
    let mut out = Buffer::zeroed(&queue, 8)?;
    let number = kernels::Number::new(&queue).out(&mut out).width(2).height(2);
    number.launch(Global::unless_empty([0, 1, 1]))?;
    number.launch(global![2, 1, 1].offset(Offset::new([0, 1, 0])))?;
    number.launch(Global::unless_empty([1, 1, 2]))?;
    assert_eq!(out.to_vec()?, [1, 0, 3, 4, 5, 0, 0, 0]);
    Ok(())
}

#[test]
fn every_launch_method_runs_the_kernel() -> Result<()> {
    let queue = Queue::with_profiling(&Device::best()?)?;
    kernels::Saxpy::new(&queue).build()?;
    assert!((1..=queue.device().max_local_size()).contains(&kernels::Saxpy::new(&queue).max_local_size()?));
    let (x, mut y) = (Buffer::filled(&queue, 4, 1.0)?, Buffer::zeroed(&queue, 4)?);
    let saxpy = kernels::basic::Saxpy::new(&queue).y(&mut y).a(2.0).x(&x);
    let start = Instant::now();
    saxpy.launch(global![4])?;
    let event: Event = saxpy.launch_with_event(global![3])?;
    queue.flush()?;
    event.wait()?;
    let time: Duration = event.device_time()?;
    assert!(event.is_done() && time <= start.elapsed());
    // SAFETY: both buffers have an element for each work-item.
    unsafe {
        saxpy.launch_unchecked(global![2])?;
        block_on(saxpy.launch_unchecked_with_event(global![1])?)?;
    }
    queue.finish()?;
    assert_eq!(y.to_vec()?, [8.0, 6.0, 4.0, 2.0]);
    Ok(())
}

#[test]
fn a_fault_is_an_error_and_the_queue_goes_on() -> Result<()> {
    let queue = queue();
    let (x, mut y) = (Buffer::filled(&queue, 5, 1.0)?, Buffer::zeroed(&queue, 5)?);
    let launched = kernels::Saxpy::new(&queue).a(1.0).x(&x).y(&mut y.slice_mut(..4)?).launch(global![5]);
    let error = launched.and_then(|()| queue.finish()).unwrap_err();
    assert!(matches!(error, Error::Fault { .. }) && explanation(error).contains("saxpy"));
    assert_eq!(y.to_vec()?[4], 0.0);
    Ok(())
}

#[test]
fn setters_take_every_kind_of_argument() -> Result<()> {
    let sum = output(|queue, sum| {
        let kernel = kernels::Numbers::new(queue).a(-1i8).b(2u8).c(-4i16).d(8u16).e(-16i32).f(32u32).g(-64i64).h(128u64);
        kernel.v(Int3::new([0, 0, 256])).sum(sum).launch(global![1])
    });
    assert_eq!(sum, 341i64);

    let queue = queue();
    const TILE: LocalMem = LocalMem::elements(kernels::TILE as usize);
    let mut values = Buffer::from_slice(&queue, &[1, 2, 3, 4, 5])?;
    kernels::Reverse::new(&queue).values(&mut values).tile(TILE).launch(global![4])?;
    assert_eq!(values.to_vec()?, [4, 3, 2, 1, 5]);

    let (table, text) = (Buffer::from_slice(&queue, &[0, 11])?, Buffer::from_slice(&queue, b"ab")?);
    let rows = Buffer::from_slice(&queue, &[[0.0; 4], [0.0, 0.0, 13.0, 0.0]])?;
    let halves = Buffer::from_slice(&queue, &[f16::ZERO, f16::from_f32(14.0)])?;
    let kernel = || kernels::Pointers::new(&queue).table(&table).rows(&rows).halves(&halves);
    kernel().text(&text).any(&table).out(&mut values).launch(global![1])?;
    assert_eq!(values.to_vec()?, [11, 98, 0, 13, 14]);
    kernel().text(&text.cast::<i8>()?).any(&text).out(&mut values).launch(global![1])?;
    assert_eq!(values.to_vec()?, [11, 98, 98, 13, 14]);
    Ok(())
}

#[test]
fn optional_types_run_or_are_refused() {
    let queue = queue();
    if queue.device().has_fp64() {
        let sum = output(|queue, out| kernels::AddDouble::new(queue).step(0.5f64).values(out).launch(global![1]));
        assert_eq!(sum, Double2::new([0.5; 2]));
    } else {
        assert!(matches!(kernels::AddDouble::new(&queue).build(), Err(Error::Unsupported { .. })));
    }
    if queue.device().has_fp16() {
        assert_eq!(output(|queue, out| kernels::PassHalf::new(queue).value(f16::ONE).out(out).launch(global![1])), f16::ONE);
    } else {
        assert!(matches!(kernels::PassHalf::new(&queue).build(), Err(Error::Unsupported { .. })));
    }
}
