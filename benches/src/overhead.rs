//! The runtime's own part of a launch, on several threads. A driver that drops launches leaves nothing else.

use crate::measure::{median, row, table, verify};
use crate::rig::{Library, Rig};
use crate::{Result, kernels, unprovable};
use cl_kernels::{Buffer, Device, Queue, global};
use std::process::Command;
use std::sync::Barrier;
use std::thread;

/// The argument with which this program runs itself.
pub const CHILD: &str = "--overhead";
const IDLE_DRIVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/idle_driver.c");
const THREADS: [usize; 3] = [1, 2, 4];
const LAUNCHES: u32 = 200_000;
const ROUNDS: usize = 15;
const LEN: usize = 64;

pub fn run(_: &Rig) -> Result {
    let folder = tempfile::tempdir()?;
    let library = folder.path().join("idle.so");
    let link = ["-shared", "-fPIC", IDLE_DRIVER, "-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-o"];
    succeed(Command::new("cc").args(link).arg(&library))?;
    succeed(Command::new(std::env::current_exe()?).arg(CHILD).env("OPENCL_DYLIB_PATH", &library))
}

fn succeed(command: &mut Command) -> Result {
    let status = command.status()?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed: {status}").into()) }
}

pub fn child() -> Result {
    let device = Device::best()?;
    table("The runtime's own part of a launch", &["Threads, each with a queue", "Proved", "With device checks"]);
    let mut samples = THREADS.map(|_| [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for (threads, samples) in THREADS.into_iter().zip(&mut samples) {
            for (is_checked, samples) in [false, true].into_iter().zip(samples) {
                samples.push(on_threads(&device, threads, is_checked)?);
            }
        }
    }
    for (threads, samples) in THREADS.into_iter().zip(samples) {
        row(&threads.to_string(), samples.map(|samples| format!("{:.0} ns", median(samples) * 1e9)));
    }
    Ok(())
}

/// The mean seconds of one launch, while this many threads launch the same kernel.
fn on_threads(device: &Device, threads: usize, is_checked: bool) -> Result<f64> {
    let start = Barrier::new(threads);
    let work = &|index| {
        pin(index);
        start.wait();
        launches(device, is_checked)
    };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let spawned: Vec<_> = (0..threads).map(|index| scope.spawn(move || work(index))).collect();
        spawned.into_iter().map(|thread| thread.join().expect("a thread panicked")).collect()
    });
    let mut total = 0.0;
    for outcome in outcomes {
        let (seconds, sums) = outcome?;
        verify(Library::Ours, sums == [0; LEN])?;
        total += seconds;
    }
    Ok(total / threads as f64 / f64::from(LAUNCHES))
}

/// The processor time of one thread's launches, and the sums, which stay zero if the driver dropped them all.
fn launches(device: &Device, is_checked: bool) -> cl_kernels::Result<(f64, Vec<u32>)> {
    let queue = Queue::new(device)?;
    let (input, mut sums) = (Buffer::filled(&queue, LEN, 1)?, Buffer::zeroed(&queue, LEN)?);
    macro_rules! launch {
        ($module:ident, $step:ident) => {
            $module::Accumulate::new(&queue)
                .a(&input)
                .b(&input)
                .sums(&mut sums)
                .scale($step)
                .bias($step)
                .n(LEN as u32 - $step % 32)
                .launch(global![LEN])
        };
    }
    let mut launch = |step: u32| if is_checked { launch!(unprovable, step) } else { launch!(kernels, step) };
    launch(0)?;
    let before = processor_time();
    (0..LAUNCHES).try_for_each(launch)?;
    Ok((processor_time() - before, sums.to_vec()?))
}

/// Gives this thread a core of its own, while they last. The scheduler may leave short threads on one
/// core, where they cannot get in each other's way.
fn pin(index: usize) {
    // SAFETY: zeros are an empty set, and the calls are given its size.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&cores), &raw mut cores);
        let allowed: Vec<_> = (0..libc::CPU_SETSIZE as usize).filter(|&core| libc::CPU_ISSET(core, &cores)).collect();
        if let Some(&core) = allowed.iter().cycle().nth(index) {
            libc::CPU_ZERO(&mut cores);
            libc::CPU_SET(core, &mut cores);
            libc::sched_setaffinity(0, size_of_val(&cores), &raw const cores);
        }
    }
}

/// This thread's seconds so far. Unlike the clock's, they leave out waiting for a core.
fn processor_time() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only fills in `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
