use crate::kernels::{Add, Peek, Scatter};
use crate::support::{assert_error, foreign_queue, queue, wrap};
use cl_kernels::*;
use std::thread;

/// Sets `output[place]` to 7.
pub fn scatter(queue: &Queue, place: i32, output: &mut Buffer<u32>) -> Result<()> {
    let places = Buffer::from_slice(queue, &[place])?;
    Scatter::new(queue).places(&places).value(7).output(output).launch(global![1])
}

fn faulted(queue: &Queue) -> Result<Buffer<u32>> {
    let mut output = Buffer::zeroed(queue, 4)?;
    scatter(queue, 4, &mut output)?;
    Ok(output)
}

const REPORT: &[&str] = &["`output[4]`"];

fn on_another_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn a_fault_is_reported_once_and_everything_stays_usable() -> Result<()> {
    let queue = queue();
    let mut output = faulted(&queue)?;
    assert_eq!(
        output.to_vec().unwrap_err().to_string(),
        "kernel `scatter` wrote `output[4]`, but `output` has 4 elements (kernels/tests/runtime/basic.cl:8:5, work-item 0)"
    );
    queue.finish()?;
    output.fill(0)?;
    scatter(&queue, 1, &mut output)?;
    assert_eq!(on_another_thread(|| output.to_vec())?, [0, 7, 0, 0]);
    scatter(&queue, -2, &mut output)?;
    assert_error(queue.finish(), &["`output[-2]`"]);
    output.to_vec().map(drop)
}

#[test]
fn every_way_to_the_data_reports_first() -> Result<()> {
    let (first, second, foreign) = (queue(), queue(), wrap(&foreign_queue().1));
    assert_error(faulted(&first)?.read(&mut [0; 4]), REPORT);
    assert_error(faulted(&first)?.map(), REPORT);
    assert_error(faulted(&first)?.map_mut(), REPORT);
    assert_error(faulted(&first)?.cast::<u8>()?.slice(1..2)?.to_vec(), REPORT);
    assert_error(faulted(&first)?.start_read(vec![0; 4])?.wait(), REPORT);
    assert_error(Buffer::zeroed(&foreign, 4)?.copy_from(&faulted(&first)?), REPORT);

    let mut copy = Buffer::zeroed(&second, 4)?;
    copy.copy_from(&faulted(&first)?)?;
    assert_error(copy.to_vec(), REPORT);
    Add::new(&second).input(&faulted(&first)?).amount(1).output(&mut copy).launch(global![4])?;
    assert_error(copy.start_read(vec![0; 4])?.wait(), REPORT);
    let mut image = Image1d::<[u32; 4]>::zeroed(&second, [1])?;
    image.copy_from_buffer(&*faulted(&first)?.cast()?)?;
    assert_error(image.to_vec(), REPORT);
    first.finish().and(second.finish())
}

#[test]
fn a_dropped_queue_does_not_take_its_fault_along() -> Result<()> {
    let mut output = Buffer::zeroed(&queue(), 4)?;
    scatter(&queue(), 4, &mut output)?;
    assert_error(output.to_vec(), REPORT);
    Ok(())
}

#[test]
fn other_queues_are_not_blamed() -> Result<()> {
    let (first, second) = (queue(), queue());
    let _output = faulted(&first)?;
    let mut innocent = Buffer::zeroed(&second, 1)?;
    scatter(&second, 0, &mut innocent)?;
    assert_eq!(innocent.to_vec()?, [7]);
    assert_error(first.finish(), REPORT);
    Ok(())
}

#[test]
fn another_thread_cannot_swallow_the_report() -> Result<()> {
    let queue = queue();
    let output = faulted(&queue)?;
    assert_error(on_another_thread(|| queue.finish()), REPORT);
    let mut copy = Buffer::zeroed(&self::queue(), 4)?;
    copy.copy_from(&output)?;
    assert_error(on_another_thread(|| output.to_vec()), REPORT);
    assert_error(copy.to_vec(), REPORT);
    output.to_vec()?;
    queue.finish()?;

    drop(faulted(&queue)?);
    assert_error(on_another_thread(|| queue.finish()), REPORT);
    on_another_thread(|| scatter(&queue, 0, &mut copy).and_then(|()| queue.finish()))?;
    assert_error(queue.finish(), REPORT);
    Ok(())
}

#[test]
fn an_event_answers_for_earlier_launches_only() -> Result<()> {
    let queue = queue();
    let mut output = Buffer::zeroed(&queue, 4)?;
    let mut start = |place| {
        let places = Buffer::from_slice(&queue, &[place])?;
        Scatter::new(&queue).places(&places).value(7).output(&mut output).launch_with_event(global![1])
    };
    let (good, bad) = (start(0)?, start(4)?);
    good.wait()?;
    assert_error(bad.wait(), REPORT);
    output.to_vec().map(drop)
}

#[test]
fn a_fault_is_data_too() -> Result<()> {
    let queue = queue();
    let (places, mut output) = (Buffer::from_slice(&queue, &[0, 1, -3])?, Buffer::zeroed(&queue, 4)?);
    Scatter::new(&queue).places(&places).value(7).output(&mut output).launch(global![3])?;
    let Err(Error::Fault { details, .. }) = queue.finish() else { panic!("no fault") };
    assert_eq!((&*details.kernel, details.argument.as_deref(), details.is_write), ("scatter", Some("output"), true));
    assert_eq!((details.index, details.work_item), ([-3, 0, 0], [2, 0, 0]));
    assert_eq!((&*details.file, details.line, details.column), ("kernels/tests/runtime/basic.cl", 8, 5));
    Ok(())
}

fn start_scatter(queue: &Queue, place: i32, output: &mut Buffer<u32>) -> Result<Event> {
    let places = Buffer::from_slice(queue, &[place])?;
    Scatter::new(queue).places(&places).value(7).output(output).launch_with_event(global![1])
}

#[test]
fn each_event_reports_its_own_fault_in_any_order() -> Result<()> {
    let queue = queue();
    for seed in 0..12 {
        let places = [4, 0, 5, 6, 1];
        let mut outputs = places.iter().map(|_| Buffer::zeroed(&queue, 4)).collect::<Result<Vec<_>>>()?;
        let started = places
            .into_iter()
            .zip(&mut outputs)
            .map(|(place, output)| Ok((place, start_scatter(&queue, place, output)?)));
        let mut events = started.collect::<Result<Vec<_>>>()?;
        fastrand::Rng::with_seed(seed).shuffle(&mut events);
        for (place, event) in events {
            if place >= 4 {
                assert_error(event.wait(), &[&format!("`output[{place}]`")]);
            }
            event.wait()?;
        }
        outputs.iter().try_for_each(|output| output.to_vec().map(drop))?;
    }
    let mut output = Buffer::zeroed(&queue, 4)?;
    let (first, second) = (start_scatter(&queue, 4, &mut output)?, start_scatter(&queue, 5, &mut output)?);
    assert_error(second.wait(), &["`output[5]`"]);
    assert_error(first.wait(), &["`output[4]`"]);
    queue.finish()
}

#[test]
fn each_transfer_and_read_reports_the_fault_of_its_own_launch() -> Result<()> {
    let queue = queue();
    let launched = |place| {
        let mut output = Buffer::zeroed(&queue, 4)?;
        scatter(&queue, place, &mut output).map(|()| output)
    };
    let outputs = [launched(4)?, launched(1)?, launched(5)?];
    let [first, good, last] = outputs.each_ref().map(|output| output.start_read(vec![0; 4]));
    assert_error(last?.wait(), &["`output[5]`"]);
    assert_eq!(good?.wait()?, [0, 7, 0, 0]);
    assert_error(first?.wait(), &["`output[4]`"]);

    let outputs = [launched(4)?, launched(5)?];
    assert_error(outputs[1].to_vec(), &["`output[5]`"]);
    assert_error(outputs[0].to_vec(), &["`output[4]`"]);
    queue.finish()
}

#[test]
fn a_fault_that_another_task_met_is_still_reported_with_its_data() -> Result<()> {
    let queue = queue();
    let (output, mut other) = (faulted(&queue)?, Buffer::zeroed(&queue, 4)?);
    assert_error(start_scatter(&queue, 0, &mut other)?.wait(), REPORT);
    start_scatter(&queue, 0, &mut other)?.wait()?;
    assert_error(output.start_read(vec![0; 4])?.wait(), REPORT);
    queue.finish()
}

#[test]
fn an_event_leaves_its_fault_to_the_queue_when_dropped_and_does_not_repeat_it() -> Result<()> {
    let queue = queue();
    let (mut output, other) = (Buffer::zeroed(&queue, 4)?, Buffer::<u32>::zeroed(&queue, 4)?);
    let event = start_scatter(&queue, 4, &mut output)?;
    other.to_vec()?;
    drop(event);
    assert_error(other.to_vec(), REPORT);
    let event = start_scatter(&queue, 4, &mut output)?;
    assert_error(queue.finish(), REPORT);
    event.wait()
}

#[test]
fn a_kernel_that_writes_nothing_reports_too() -> Result<()> {
    let queue = queue();
    for place in [0, 0, 9, 0] {
        Peek::new(&queue).places(&Buffer::from_slice(&queue, &[place])?).launch(global![1])?;
    }
    assert_error(queue.finish(), &["`places[9]`"]);
    queue.finish()
}

#[test]
fn stress_a_fault_is_found_among_thousands_of_events_that_nobody_waits_for() -> Result<()> {
    let queue = queue();
    let mut output = Buffer::zeroed(&queue, 4)?;
    for index in 0..3000 {
        start_scatter(&queue, if index == 700 { 4 } else { 0 }, &mut output)?;
    }
    assert_error(output.to_vec(), REPORT);
    queue.finish()
}

#[test]
fn stress_each_of_many_threads_on_one_queue_hears_of_a_fault() {
    let queue = queue();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for _ in 0..200 {
                    assert_error(faulted(&queue).unwrap().to_vec(), REPORT);
                }
            });
        }
    });
}
