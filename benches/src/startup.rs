//! Getting a program ready in a new process, with the driver's own cache warm.

use crate::measure::{duration, median, ratio, row, table, verify};
use crate::rig::{CACHE_VARIABLE, LIBRARIES, Library, Rig, ocl_to_vec};
use crate::{Result, kernels, plain};
use cl_kernels::{Buffer, global};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::ClMem;
use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::time::Instant;

/// The argument with which this program runs itself.
pub const CHILD: &str = "--start";
const SOURCE: &str = include_str!("../../kernels/benchmarks/workloads/saxpy.cl");
const LEN: usize = 1024;
const ROUNDS: usize = 5;

/// The processes of a round, in order: a name, a library, and whether it has the round's cache.
const PROCESSES: [(&str, Library, bool); 7] = [
    ("C API", Library::C, false),
    ("opencl3", Library::Opencl3, false),
    ("ocl", Library::Ocl, false),
    ("cl-kernels, cache off", Library::Ours, false),
    ("cl-kernels, first process", Library::Ours, true),
    ("cl-kernels, second process", Library::Ours, true),
    ("cl-kernels, third process", Library::Ours, true),
];

pub fn run(_: &Rig) -> Result {
    let mut samples = PROCESSES.map(|_| [Vec::new(), Vec::new()]);
    // Round 0 warms the driver's cache.
    for round in 0..=ROUNDS {
        let cache = tempfile::tempdir()?;
        for ((_, library, has_cache), samples) in PROCESSES.into_iter().zip(&mut samples) {
            let times = spawn(
                library,
                if has_cache {
                    cache.path().as_os_str()
                } else {
                    "off".as_ref()
                },
            )?;
            if round > 0 {
                samples
                    .iter_mut()
                    .zip(times)
                    .for_each(|(samples, time)| samples.push(time));
            }
        }
    }
    let times = samples.map(|samples| samples.map(median));
    table(
        "Getting a program ready",
        &[
            "Process",
            "Kernel ready",
            "Speed against C",
            "First launch done",
            "Speed against C",
        ],
    );
    for ((name, ..), own) in PROCESSES.into_iter().zip(times) {
        row(
            name,
            own.into_iter()
                .zip(times[0])
                .flat_map(|(own, c)| [duration(own), ratio(c, own)]),
        );
    }
    Ok(())
}

fn spawn(library: Library, cache: &OsStr) -> Result<Vec<f64>> {
    let output = Command::new(std::env::current_exe()?)
        .args([CHILD, &format!("{library:?}")])
        .env(CACHE_VARIABLE, cache)
        .stderr(Stdio::inherit())
        .output()?;
    verify(library, output.status.success())?;
    let text = String::from_utf8(output.stdout)?;
    text.split_whitespace()
        .map(|word| Ok(word.parse()?))
        .collect()
}

/// Prints the seconds until the kernel was ready, and until its first launch had ended.
pub fn child(name: &str) -> Result {
    let library = LIBRARIES
        .into_iter()
        .find(|library| format!("{library:?}") == name)
        .ok_or("no such library")?;
    let rig = Rig::new()?;
    let (queue, n) = (&rig.queue, LEN as i32);
    let (x, mut y) = (
        Buffer::filled(queue, LEN, 3.0_f32)?,
        Buffer::filled(queue, LEN, 1.0_f32)?,
    );
    let shared = [x.to_opencl3()?, y.to_opencl3()?];
    let own = [
        rig.ocl_buffer(&[3.0_f32; LEN])?,
        rig.ocl_buffer(&[1.0; LEN])?,
    ];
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
                kernel.enqueue(rig.opencl3_queue.get(), LEN)?;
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
    let result = if library == Library::Ocl {
        ocl_to_vec(&own[1])?
    } else {
        y.to_vec()?
    };
    verify(library, result == [7.0; LEN])?;
    println!("{} {}", ready.as_secs_f64(), done.as_secs_f64());
    Ok(())
}
