use crate::faults::scatter;
use crate::kernels::{Add, Scatter};
use crate::support::{assert_error, child, foreign_queue, is_child, pass, queue, scaled, wrap};
use cl_kernels::opencl3::{command_queue::CommandQueue, context::Context};
use cl_kernels::*;
use cl_kernels_frontend::{Job, compile};
use std::alloc::{GlobalAlloc, Layout, System};
use std::any::Any;
use std::cell::Cell;

thread_local! {
    /// How many allocations this thread has made, and how many bytes it holds.
    static HEAP: Cell<(usize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: it hands everything on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (count, bytes) = HEAP.get();
        HEAP.set((count + 1, bytes + layout.size() as isize));
        // SAFETY: the caller's promise is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let (count, bytes) = HEAP.get();
        HEAP.set((count, bytes - layout.size() as isize));
        // SAFETY: the caller's promise is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_launch_does_not_allocate() -> Result<()> {
    let queue = queue();
    let (input, places) = (Buffer::zeroed(&queue, 4)?, Buffer::zeroed(&queue, 1)?);
    let mut output = Buffer::zeroed(&queue, 4)?;
    let mut launch = |value| {
        Add::new(&queue).input(&input).amount(value).output(&mut output).launch(global![4])?;
        Add::new(&queue)
            .input(&input.slice(1..)?)
            .amount(value)
            .output(&mut output.slice_mut(3..)?)
            .launch(global![1])?;
        Scatter::new(&queue).places(&places).value(value).output(&mut *output.slice_mut(..1)?).launch(global![1])
    };
    (0..2).try_for_each(&mut launch)?;
    let before = HEAP.get();
    (0..100).try_for_each(&mut launch)?;
    assert_eq!(HEAP.get(), before);
    assert_eq!(output.to_vec()?, [99; 4]);
    Ok(())
}

#[cfg(feature = "runtime-source")]
#[test]
fn a_launch_by_names_does_not_allocate() -> Result<()> {
    let (queue, program) = (queue(), Program::compile(crate::source::SCALE, &["-DN=4"])?);
    let mut x = Buffer::filled(&queue, 4, 1.0_f32)?;
    let mut launch = |a: f32| program.kernel(&queue, "scale")?.arg("x", &mut x).arg("a", a).launch(global![4]);
    launch(-3.0)?;
    let before = HEAP.get();
    (0..10).try_for_each(|_| launch(-2.0))?;
    assert_eq!(HEAP.get(), before);
    assert_eq!(x.to_vec()?, [1024.0; 4]);
    Ok(())
}

#[test]
fn things_drop_in_any_order() -> Result<()> {
    for seed in 0..20 {
        let (first, second) = (queue(), queue());
        let (input, mut output) = (Buffer::zeroed(&first, 4)?, Buffer::zeroed(&second, 4)?);
        let mut survivor = Buffer::zeroed(&second, 4)?;
        let event = Add::new(&first).input(&input).amount(3).output(&mut output).launch_with_event(global![4])?;
        survivor.copy_from(&output)?;
        scatter(&queue(), 9, &mut output)?;
        let mut things: Vec<Box<dyn Any>> = vec![
            Box::new(output.start_read(Pinned::zeroed(&first, 4)?)?),
            Box::new(Image2d::<Float4>::zeroed(&first, [2, 2])?),
            Box::new(Sampler::new(&first, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?),
            Box::new(first.device().clone()),
            Box::new(event),
            Box::new(input),
            Box::new(output),
            Box::new(first),
            Box::new(second),
        ];
        fastrand::Rng::with_seed(seed).shuffle(&mut things);
        drop(things);
        assert_eq!(survivor.to_vec()?, [3; 4]);
    }
    Ok(())
}

/// The process's memory in KiB, which counts the driver's.
#[cfg(target_os = "linux")]
fn resident() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// Runs `round` this many times, after warming up, in a process where nothing else runs.
#[cfg(target_os = "linux")]
fn assert_flat(rounds: usize, mut round: impl FnMut() -> Result<()>) -> Result<()> {
    (0..rounds / 10).try_for_each(|_| round())?;
    let (mut process, heap) = (u64::MAX, HEAP.get().1);
    // A leak shows in both halves, where a driver's new thread or pool shows in one.
    for _ in 0..2 {
        let before = resident();
        (0..rounds / 2).try_for_each(|_| round())?;
        process = process.min(resident().saturating_sub(before));
    }
    let heap = HEAP.get().1 - heap;
    assert!(
        process < 2048 && heap < 4096,
        "each half added {process} KiB or more, and Rust's heap grew by {heap} bytes"
    );
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn stress_a_million_launches_leave_memory_flat() -> Result<()> {
    if !is_child() {
        pass(&mut child("lifetimes::stress_a_million_launches_leave_memory_flat"));
        return Ok(());
    }
    let queue = queue();
    let (mut count, places) = (Buffer::zeroed(&queue, 1)?, Buffer::zeroed(&queue, 1)?);
    let mut other = Buffer::zeroed(&queue, 1)?;
    let rounds = scaled(5000);
    assert_flat(rounds, || {
        let (input, mut output) = count.in_place();
        for value in 0..100 {
            Add::new(&queue).input(&input).amount(1).output(&mut output).launch(global![1])?;
            Scatter::new(&queue).places(&places).value(value).output(&mut other).launch(global![1])?;
        }
        queue.finish()
    })?;
    assert_eq!(count.to_vec()?, [110 * rounds as u32]);
    Ok(())
}

/// Five buffers and much else live and die, on good paths and bad.
fn buffer_lifetimes(first: &Queue, second: &Queue, kept: &Buffer<u32>) -> Result<()> {
    let (mut a, mut b) = (Buffer::zeroed(first, 4)?, Buffer::from_slice(second, &[1; 4])?);
    let mut c = Buffer::zeroed(second, 4)?;
    Add::new(first).input(&*kept.slice(..4)?).amount(1).output(&mut a).launch_with_event(global![4])?;
    c.copy_from(&a)?;
    assert_eq!(*c.map()?, [1; 4]);
    Add::new(first).input(&*kept.slice(..4)?).amount(1).output(&mut *a.slice_mut(1..)?).launch(global![1])?;
    let uneven = Add::new(first).input(kept).amount(1).output(&mut a).launch(global![4].local(local![3]));
    assert_error(uneven, &["is not a multiple of the local size"]);
    scatter(first, 4, &mut b)?;
    assert_error(b.start_read(vec![0; 4])?.wait(), &["wrote `output[4]`"]);
    std::mem::forget(Buffer::<u8>::zeroed(first, 1)?.map_mut()?);
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn stress_a_hundred_thousand_buffers_leave_memory_flat() -> Result<()> {
    if !is_child() {
        pass(&mut child("lifetimes::stress_a_hundred_thousand_buffers_leave_memory_flat"));
        return Ok(());
    }
    let (first, second) = (queue(), queue());
    let kept = Buffer::zeroed(&first, 8)?;
    assert_flat(scaled(20_000), || buffer_lifetimes(&first, &second, &kept))
}

#[cfg(target_os = "linux")]
#[test]
fn stress_a_queue_for_each_launch_on_one_unread_buffer_leaves_memory_flat() -> Result<()> {
    if !is_child() {
        pass(&mut child("lifetimes::stress_a_queue_for_each_launch_on_one_unread_buffer_leaves_memory_flat"));
        return Ok(());
    }
    let mut output = Buffer::zeroed(&queue(), 4)?;
    assert_flat(scaled(2000), || scatter(&queue(), 1, &mut output))?;
    assert_eq!(output.to_vec()?, [0, 7, 0, 0]);
    Ok(())
}

#[test]
fn a_program_made_at_run_time_is_freed_when_it_is_dropped() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.cl"), "kernel void a(global int *x) { x[x[0]] = 1; }").unwrap();
    let bytes = compile(&Job::new(folder.path(), "a.cl")).program.description.encode();
    let queue = queue();
    let run = |bytes: &[u8]| {
        // SAFETY: the front end derived the description from the source, and a part of it does not decode.
        let (program, mut x) =
            (unsafe { __private::Program::owned(bytes.to_vec()) }, Buffer::<i32>::zeroed(&queue, 1)?);
        __private::Call::<1, 0>::new(&queue, &program, 0).buffer_mut(0, &mut x).launch(global![1])?;
        assert_eq!(x.to_vec()?, [1]);
        queue.finish()
    };
    assert_error(run(&bytes[..bytes.len() - 1]), &["cannot be read"]);
    (0..2).try_for_each(|_| run(&bytes))?;
    let before = HEAP.get().1;
    (0..5).try_for_each(|_| run(&bytes))?;
    // The built programs and kernels are owned by what is on the heap.
    assert!(HEAP.get().1 - before < bytes.len() as isize, "the heap grew by {}", HEAP.get().1 - before);
    Ok(())
}

#[test]
fn no_handle_is_left_behind() -> Result<()> {
    let (context, their_queue) = foreign_queue();
    let references = || context.reference_count().unwrap();
    let before = references();
    {
        let first = wrap(&their_queue);
        let second = Queue::new(first.device())?;
        let kept = Buffer::zeroed(&first, 8)?;
        (0..20).try_for_each(|_| buffer_lifetimes(&first, &second, &kept))?;
        Pinned::<u8>::zeroed(&first, 4)?;
        Image2d::<Float4>::zeroed(&first, [2, 2])?;
        Sampler::new(&first, Coordinates::Pixels, Addressing::ClampToEdge, Filter::Nearest)?;
        // In PoCL, every object holds a reference to its context. Elsewhere, at least the device does.
        assert!(references() > before);
    }
    await_references(&context, &their_queue, before);
    Ok(())
}

/// The driver's own threads let go of a command a moment after it ends.
#[track_caller]
pub fn await_references(context: &Context, queue: &CommandQueue, expected: u32) {
    queue.finish().unwrap();
    for _ in 0..1000 {
        if context.reference_count().unwrap() == expected {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("the context has {} references, not {expected}", context.reference_count().unwrap());
}
