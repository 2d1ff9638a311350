//! An element-wise kernel launched with no local size, at prime and round global sizes.

use crate::measure::{duration, medians, ratio, row, table, verify};
use crate::rig::{LIBRARIES, Library, Rig, ocl_to_vec};
use crate::{Result, kernels, plain};
use cl_kernels::{Buffer, Global};
use opencl3::kernel::ExecuteKernel;
use opencl3::memory::ClMem;

const SOURCE: &str = include_str!("../../kernels/benchmarks/workloads/saxpy.cl");

pub fn run(rig: &Rig) -> Result {
    table("No local size given", &["Work-items", "`launch`", "C API", "opencl3", "ocl", "Speed against opencl3"]);
    for (len, name) in [
        (16_777_213, "16,777,213 (prime)"),
        (1_000_003, "1,000,003 (prime)"),
        (16_777_216, "16,777,216"),
        (10_000_000, "10,000,000"),
    ] {
        let times @ [ours, _, opencl3, _] = measure(rig, len)?;
        row(name, times.map(duration).into_iter().chain([ratio(opencl3, ours)]));
    }
    Ok(())
}

fn measure(rig: &Rig, len: usize) -> Result<[f64; 4]> {
    let (queue, n) = (&rig.queue, i32::try_from(len)?);
    // Small whole numbers, whose sums are exact.
    let input: Vec<f32> = (0..len).map(|index| (index % 7 + 1) as f32).collect();
    let (x, mut y) = (Buffer::from_slice(queue, &input)?, Buffer::zeroed(queue, len)?);
    let shared = [x.to_opencl3()?, y.to_opencl3()?];
    let own = [rig.ocl_buffer(&input)?, rig.ocl_buffer(&vec![0.0; len])?];

    let c = plain::Kernel::build(&rig.context, SOURCE, c"saxpy")?;
    let opencl3 = rig.opencl3_kernel(SOURCE, "saxpy")?;
    let ocl = ocl::Kernel::builder()
        .program(&rig.ocl_program(SOURCE)?)
        .name("saxpy")
        .queue(rig.ocl_queue.clone())
        .global_work_size(len)
        .arg(1.0_f32)
        .arg(&own[0])
        .arg(&own[1])
        .arg(n)
        .build()?;

    let mut launches = [0; 2];
    let times = medians(LIBRARIES, |library, count| {
        for _ in 0..count {
            match library {
                Library::Ours => kernels::Saxpy::new(queue).a(1.0).x(&x).y(&mut y).n(n).launch(Global::new([len])?)?,
                // SAFETY: the arguments fit, and the buffers are as long as the launch.
                Library::C => unsafe {
                    c.set(0, 1.0_f32)?;
                    c.set(1, shared[0].get())?;
                    c.set(2, shared[1].get())?;
                    c.set(3, n)?;
                    c.enqueue(rig.opencl3_queue.get(), len, None)?;
                },
                // SAFETY: as for C.
                Library::Opencl3 => unsafe {
                    ExecuteKernel::new(&opencl3)
                        .set_arg(&1.0_f32)
                        .set_arg(&shared[0])
                        .set_arg(&shared[1])
                        .set_arg(&n)
                        .set_global_work_size(len)
                        .enqueue_nd_range(&rig.opencl3_queue)?;
                },
                // SAFETY: as for C.
                Library::Ocl => unsafe { ocl.enq()? },
            }
        }
        launches[usize::from(library == Library::Ocl)] += count;
        rig.finish(library)
    })?;

    let is_right = |sums: Vec<f32>, launches: u32| sums.into_iter().eq(input.iter().map(|x| x * launches as f32));
    verify(&LIBRARIES[..3], is_right(y.to_vec()?, launches[0]))?;
    verify(Library::Ocl, is_right(ocl_to_vec(&own[1])?, launches[1]))?;
    Ok(times)
}
