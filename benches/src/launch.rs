//! The cost of launching a kernel that has six arguments and next to no work.

use crate::measure::{duration, medians, ratio, row, table, verify};
use crate::rig::{Library, Rig, ocl_to_vec};
use crate::{Result, allocations, kernels, plain, unprovable};
use cl_kernels::{Buffer, global};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::ClMem;

const SOURCE: &str = include_str!("../../kernels/benchmarks/accumulate.cl");
const LEN: usize = 64;
const A: u32 = 3;
const B: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    C,
    /// Sets only what changed, and gives a local size.
    TunedC,
    Ours,
    OursWithDeviceChecks,
    Opencl3,
    Ocl,
}

const WAYS: [(Way, Library, &str); 6] = [
    (Way::C, Library::C, "C API"),
    (Way::TunedC, Library::C, "C API, tuned by hand"),
    (Way::Ours, Library::Ours, "`launch`"),
    (Way::OursWithDeviceChecks, Library::Ours, "`launch`, with device checks"),
    (Way::Opencl3, Library::Opencl3, "opencl3"),
    (Way::Ocl, Library::Ocl, "ocl"),
];

pub fn run(rig: &Rig) -> Result {
    let (same, changing) = (measure(rig, false)?, measure(rig, true)?);
    table("Launch cost", &["Way", "Same arguments", "Against C", "Changing scalars", "Against C", "Allocations"]);
    for (index, (_, _, name)) in WAYS.into_iter().enumerate() {
        let times = [same, changing].map(|(times, _)| [duration(times[index]), ratio(times[index], times[0])]);
        let allocations = same.1[index].max(changing.1[index]);
        row(name, times.into_iter().flatten().chain([allocations.to_string()]));
    }
    Ok(())
}

/// Each way's seconds and allocations for one launch.
fn measure(rig: &Rig, scalars_change: bool) -> Result<([f64; 6], [f64; 6])> {
    let queue = &rig.queue;
    let (a, b) = (Buffer::filled(queue, LEN, A)?, Buffer::filled(queue, LEN, B)?);
    let mut sums = Buffer::<u32>::zeroed(queue, LEN)?;
    let shared = [a.to_opencl3()?, b.to_opencl3()?, sums.to_opencl3()?];
    let own = [rig.ocl_buffer(&[A; LEN])?, rig.ocl_buffer(&[B; LEN])?, rig.ocl_buffer(&[0; LEN])?];

    let c = plain::Kernel::build(&rig.context, SOURCE, c"accumulate")?;
    let opencl3 = rig.opencl3_kernel(SOURCE, "accumulate")?;
    let ocl = ocl::Kernel::builder()
        .program(&rig.ocl_program(SOURCE)?)
        .name("accumulate")
        .queue(rig.ocl_queue.clone())
        .global_work_size(LEN)
        .arg(&own[0])
        .arg(&own[1])
        .arg(&own[2])
        .arg(0_u32)
        .arg(0_u32)
        .arg(0_u32)
        .build()?;

    let mut launch = |way, [scale, bias, n]: [u32; 3], is_first: bool| -> Result {
        match way {
            Way::Ours => kernels::Accumulate::new(queue)
                .a(&a)
                .b(&b)
                .sums(&mut sums)
                .scale(scale)
                .bias(bias)
                .n(n)
                .launch(global![LEN])?,
            Way::OursWithDeviceChecks => unprovable::Accumulate::new(queue)
                .a(&a)
                .b(&b)
                .sums(&mut sums)
                .scale(scale)
                .bias(bias)
                .n(n)
                .launch(global![LEN])?,
            // SAFETY: the arguments fit, and the buffers are as long as the launch.
            Way::C | Way::TunedC => unsafe {
                if way == Way::C || is_first {
                    (0..).zip(&shared).try_for_each(|(index, buffer)| c.set(index, buffer.get()))?;
                }
                if way == Way::C || is_first || scalars_change {
                    (3..).zip([scale, bias, n]).try_for_each(|(index, value)| c.set(index, value))?;
                }
                c.enqueue(rig.opencl3_queue.get(), LEN, (way == Way::TunedC).then_some(&LEN))?;
            },
            // SAFETY: as for C.
            Way::Opencl3 => unsafe {
                ExecuteKernel::new(&opencl3)
                    .set_arg(&shared[0])
                    .set_arg(&shared[1])
                    .set_arg(&shared[2])
                    .set_arg(&scale)
                    .set_arg(&bias)
                    .set_arg(&n)
                    .set_global_work_size(LEN)
                    .enqueue_nd_range(&rig.opencl3_queue)?;
            },
            // SAFETY: as for C.
            Way::Ocl => unsafe {
                (0_u32..).zip(&own).try_for_each(|(index, buffer)| ocl.set_arg(index, buffer))?;
                (3_u32..).zip([scale, bias, n]).try_for_each(|(index, value)| ocl.set_arg(index, value))?;
                ocl.enq()?;
            },
        }
        Ok(())
    };

    let scalars = |step: u32| {
        let step = if scalars_change { step } else { 0 };
        [step + 2, step + 7, LEN as u32 - step % 32]
    };
    let (mut turns, mut allocated) = (Vec::new(), [0.0; 6]);
    let times = medians(WAYS, |(way, library, _), count| {
        let before = allocations::so_far();
        (0..count).try_for_each(|step| launch(way, scalars(step), step == 0))?;
        allocated[way as usize] = (allocations::so_far() - before) as f64 / f64::from(count);
        turns.push((library, count));
        rig.finish(library)
    })?;

    let mut expected = [[0_u32; LEN]; 2];
    for (library, count) in turns {
        for [scale, bias, n] in (0..count).map(scalars) {
            for sum in &mut expected[usize::from(library == Library::Ocl)][..n as usize] {
                *sum = sum.wrapping_add(scale * A + B + bias);
            }
        }
    }
    verify([Library::Ours, Library::C, Library::Opencl3], sums.to_vec()? == expected[0])?;
    verify(Library::Ocl, ocl_to_vec(&own[2])? == expected[1])?;
    Ok((times, allocated))
}
