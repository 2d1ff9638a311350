//! Getting a program ready in a new process.

use crate::measure::{duration, median, ratio, row, table, verify};
use crate::rig::{CACHE_VARIABLE, LIBRARIES, Library, Rig, ocl_to_vec};
use crate::{Result, kernels, plain};
use cl_kernels::{Buffer, global};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::ClMem;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The argument with which this program runs itself.
pub const CHILD: &str = "--start";
const SOURCE: &str = include_str!("../../kernels/benchmarks/workloads/saxpy.cl");
/// Those of PoCL and NVIDIA. Another driver's "first ever" processes may find its cache warm.
const DRIVER_CACHE_VARIABLES: [&str; 2] = ["POCL_CACHE_DIR", "CUDA_CACHE_PATH"];
const NEXT_SOURCE: &str = include_str!("../../kernels/benchmarks/workloads/matmul.cl");
const LEN: usize = 1024;
const ROUNDS: usize = 5;

/// What a process finds on disk.
#[derive(Clone, Copy)]
enum Caches {
    /// Ours is off, and the driver's is empty.
    Neither,
    /// Ours is off, and the driver's is warm.
    Drivers,
    /// Both are as the round's earlier processes of this kind left them.
    Both,
}

/// The processes of a round, in order.
const PROCESSES: [(&str, Library, Caches); 6] = [
    ("C API, driver's cache warm", Library::C, Caches::Drivers),
    ("opencl3, driver's cache warm", Library::Opencl3, Caches::Drivers),
    ("ocl, driver's cache warm", Library::Ocl, Caches::Drivers),
    ("cl-kernels, first ever process, cache off", Library::Ours, Caches::Neither),
    ("cl-kernels, first ever process", Library::Ours, Caches::Both),
    ("cl-kernels, second process", Library::Ours, Caches::Both),
];

pub fn run(_: &Rig) -> Result {
    let warm = tempfile::tempdir()?;
    for library in [Library::C, Library::Opencl3, Library::Ocl] {
        spawn(library, warm.path(), "off".as_ref())?;
    }
    let mut samples = PROCESSES.map(|_| [const { Vec::new() }; 3]);
    for _ in 0..ROUNDS {
        let (empty, drivers, ours) = (tempfile::tempdir()?, tempfile::tempdir()?, tempfile::tempdir()?);
        for ((_, library, caches), samples) in PROCESSES.into_iter().zip(&mut samples) {
            let times = match caches {
                Caches::Neither => spawn(library, empty.path(), "off".as_ref()),
                Caches::Drivers => spawn(library, warm.path(), "off".as_ref()),
                Caches::Both => spawn(library, drivers.path(), ours.path()),
            }?;
            samples.iter_mut().zip(times).for_each(|(samples, time)| samples.push(time));
        }
    }
    let times = samples.map(|samples| samples.map(median));
    table(
        "Getting a program ready",
        &[
            "Process",
            "First program ready",
            "Speed against C",
            "Its first launch done",
            "Speed against C",
            "Next program ready",
            "Speed against C",
        ],
    );
    for ((name, ..), own) in PROCESSES.into_iter().zip(times) {
        row(name, own.into_iter().zip(times[0]).flat_map(|(own, c)| [duration(own), ratio(c, own)]));
    }
    Ok(())
}

fn spawn(library: Library, drivers_cache: &Path, cache: &Path) -> Result<Vec<f64>> {
    let output = Command::new(std::env::current_exe()?)
        .args([CHILD, &format!("{library:?}")])
        .env(CACHE_VARIABLE, cache)
        .envs(DRIVER_CACHE_VARIABLES.map(|name| (name, drivers_cache)))
        .stderr(Stdio::inherit())
        .output()?;
    verify(library, output.status.success())?;
    let text = String::from_utf8(output.stdout)?;
    text.split_whitespace().map(|word| Ok(word.parse()?)).collect()
}

/// Prints the seconds until a kernel was ready, until its first launch had ended, and then for
/// another program, which finds the driver's compiler loaded.
pub fn child(name: &str) -> Result {
    let library = LIBRARIES.into_iter().find(|library| format!("{library:?}") == name).ok_or("no such library")?;
    let rig = Rig::new()?;
    let (queue, n) = (&rig.queue, LEN as i32);
    let (x, mut y) = (Buffer::filled(queue, LEN, 3.0_f32)?, Buffer::filled(queue, LEN, 1.0_f32)?);
    let shared = [x.to_opencl3()?, y.to_opencl3()?];
    let own = [rig.ocl_buffer(&[3.0_f32; LEN])?, rig.ocl_buffer(&[1.0; LEN])?];
    queue.finish()?;

    let start = Instant::now();
    let wait = || rig.finish(library).map(|()| start.elapsed());
    let (ready, done);
    match library {
        Library::Ours => {
            let saxpy = kernels::Saxpy::new(queue);
            saxpy.build()?;
            ready = start.elapsed();
            saxpy.a(2.0).x(&x).y(&mut y).n(n).launch(global![LEN])?;
            done = wait()?;
        }
        Library::C => {
            let kernel = plain::Kernel::build(&rig.context, SOURCE, c"saxpy")?;
            ready = start.elapsed();
            // SAFETY: the arguments fit, and the buffers are as long as the launch.
            unsafe {
                kernel.set(0, 2.0_f32)?;
                kernel.set(1, shared[0].get())?;
                kernel.set(2, shared[1].get())?;
                kernel.set(3, n)?;
                kernel.enqueue(rig.opencl3_queue.get(), LEN, None)?;
            }
            done = wait()?;
        }
        Library::Opencl3 => {
            let kernel = rig.opencl3_kernel(SOURCE, "saxpy")?;
            ready = start.elapsed();
            // SAFETY: as for C.
            unsafe {
                ExecuteKernel::new(&kernel)
                    .set_arg(&2.0_f32)
                    .set_arg(&shared[0])
                    .set_arg(&shared[1])
                    .set_arg(&n)
                    .set_global_work_size(LEN)
                    .enqueue_nd_range(&rig.opencl3_queue)?;
            }
            done = wait()?;
        }
        Library::Ocl => {
            let kernel = ocl::Kernel::builder()
                .program(&rig.ocl_program(SOURCE)?)
                .name("saxpy")
                .queue(rig.ocl_queue.clone())
                .global_work_size(LEN)
                .arg(2.0_f32)
                .arg(&own[0])
                .arg(&own[1])
                .arg(n)
                .build()?;
            ready = start.elapsed();
            // SAFETY: as for C.
            unsafe { kernel.enq()? };
            done = wait()?;
        }
    }
    let result = if library == Library::Ocl { ocl_to_vec(&own[1])? } else { y.to_vec()? };
    verify(library, result == [7.0; LEN])?;
    let next = build_next(&rig, library)?;
    for time in [ready, done, next] {
        println!("{}", time.as_secs_f64());
    }
    Ok(())
}

fn build_next(rig: &Rig, library: Library) -> Result<Duration> {
    let start = Instant::now();
    // Each kernel lives until the clock has been read.
    Ok(match library {
        Library::Ours => kernels::Matmul::new(&rig.queue).build().map(|()| start.elapsed())?,
        Library::C => plain::Kernel::build(&rig.context, NEXT_SOURCE, c"matmul").map(|_kernel| start.elapsed())?,
        Library::Opencl3 => rig.opencl3_kernel(NEXT_SOURCE, "matmul").map(|_kernel| start.elapsed())?,
        Library::Ocl => {
            let program = rig.ocl_program(NEXT_SOURCE)?;
            ocl::core::create_kernel(&program, "matmul").map(|_kernel| start.elapsed())?
        }
    })
}
