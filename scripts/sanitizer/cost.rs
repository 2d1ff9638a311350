//! The time and the memory that the sanitizer adds to the benchmark's kernels.

use cl_kernels::{Buffer, Device, Global, Local, LocalMem, Queue, Result, cl_kernels};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use tracing::field::{Field, Visit};
use tracing::{Event, Metadata, span};

#[cl_kernels("kernels/benchmarks/workloads/")]
mod kernels {}

const RUNS: usize = 5;
const GROUP: usize = 256;
/// The length of the sums in `matmul`.
const DEPTH: usize = 32;

/// The bytes of shadow memory that the latest launch took.
static SHADOW: AtomicU64 = AtomicU64::new(0);

struct ShadowSpans;

impl Visit for ShadowSpans {
    fn record_u64(&mut self, _: &Field, bytes: u64) {
        SHADOW.store(bytes, Ordering::Relaxed);
    }
    fn record_debug(&mut self, _: &Field, _: &dyn std::fmt::Debug) {}
}

impl tracing::Subscriber for ShadowSpans {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.name() == "shadow"
    }
    fn new_span(&self, span: &span::Attributes<'_>) -> span::Id {
        span.record(&mut Self);
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

/// Times a launch and the wait for it. Gives the first run, with its builds, and the median of the later ones.
fn time(queue: &Queue, runs: usize, mut launch: impl FnMut() -> Result<()>) -> Result<[Duration; 2]> {
    queue.finish()?;
    let once = |_| {
        let start = Instant::now();
        launch().and_then(|()| queue.finish()).map(|()| start.elapsed())
    };
    let mut times = (0..=runs).map(once).collect::<Result<Vec<_>>>()?;
    times[1..].sort();
    Ok([times[0], times[1 + runs / 2]])
}

/// For each kernel: its name, its times, and the bytes of its shadow memory.
fn measure(queue: &Queue, side: usize, is_as_written: bool) -> Result<Vec<(&'static str, [Duration; 2], u64)>> {
    let (count, runs, mut rows) = (side * side, if is_as_written { 1 } else { RUNS }, Vec::new());
    let line = Global::new([count])?.local(Local::new([GROUP])?);
    let square = Global::new([side, side])?.local(Local::new([16, 16])?);
    let (n, width) = (count as i32, side as i32);
    let (input, mut output) =
        (Buffer::filled(queue, count.max(side * DEPTH), 1.0f32)?, Buffer::<f32>::zeroed(queue, count)?);
    let bytes = Buffer::from_slice(queue, &Vec::from_iter((0..count).map(|index| (index * 7) as u8)))?;
    let (mut sums, mut bins) = (Buffer::zeroed(queue, count / GROUP)?, Buffer::zeroed(queue, 256)?);
    macro_rules! row {
        ($name:literal, $kernel:expr, $grid:expr) => {
            let launch = || match is_as_written {
                // SAFETY: every buffer is as large as the kernel's sizes say.
                true => unsafe { $kernel.launch_unchecked($grid) },
                false => $kernel.launch($grid),
            };
            rows.push(($name, time(queue, runs, launch)?, SHADOW.swap(0, Ordering::Relaxed)));
        };
    }
    row!("saxpy", kernels::Saxpy::new(queue).a(2.0).x(&input).y(&mut output).n(n), line);
    row!(
        "stencil",
        kernels::Stencil::new(queue).before(&input).after(&mut output).width(width).height(width).rate(0.1),
        square
    );
    row!(
        "reduce",
        kernels::Reduce::new(queue).input(&input).sums(&mut sums).scratch(LocalMem::elements(GROUP)).n(n),
        line
    );
    row!("histogram", kernels::Histogram::new(queue).data(&bytes).counts(&mut bins).n(n), line);
    row!(
        "matmul",
        kernels::Matmul::new(queue).a(&input).b(&input).c(&mut output).m(width).n(width).k(DEPTH as i32),
        square
    );
    Ok(rows)
}

/// `count` is rounded up to the square of a multiple of 16.
pub fn run(device: &Device, count: usize, is_as_written: bool) -> Result<()> {
    let (side, milliseconds) =
        ((count.max(1) - 1).isqrt().saturating_add(1).next_multiple_of(16), |time: Duration| time.as_secs_f64() * 1e3);
    println!("{} work-items on {}", side * side, device.name());
    let plain = measure(&Queue::new(device)?, side, is_as_written)?;
    if is_as_written {
        println!("{:10} {:>14} {:>14}", "kernel", "first ms", "as written ms");
        for (name, times, _) in plain {
            let [first, later] = times.map(milliseconds);
            println!("{name:10} {first:14.1} {later:14.3}");
        }
        return Ok(());
    }
    let sanitized =
        tracing::subscriber::with_default(ShadowSpans, || measure(&Queue::with_sanitizer(device)?, side, false))?;
    println!(
        "{:10} {:>14} {:>14} {:>10} {:>10} {:>10}",
        "kernel", "first ms", "sanitized ms", "safe ms", "slowdown", "shadow MiB"
    );
    for ((name, [_, safe], _), (_, times, shadow)) in plain.into_iter().zip(sanitized) {
        let ([first, later], safe, shadow) =
            (times.map(milliseconds), milliseconds(safe), shadow as f64 / f64::from(1 << 20));
        println!("{name:10} {first:14.1} {later:14.3} {safe:10.3} {:9.1}x {shadow:10.2}", later / safe);
    }
    Ok(())
}
