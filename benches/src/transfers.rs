//! Blocking uploads and downloads.

use crate::measure::{duration, medians, ratio, row, table, verify};
use crate::rig::{LIBRARIES, Library, Rig};
use crate::{Result, plain};
use cl_kernels::{Buffer, Pinned};
use opencl3::memory::ClMem;
use opencl3::types::CL_BLOCKING;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

pub fn ordinary(rig: &Rig) -> Result {
    table(
        "Transfers from and to an ordinary slice",
        &["Transfer", "cl-kernels", "C API", "opencl3", "ocl", "Speed against opencl3"],
    );
    for len in [4 * KIB, 256 * KIB, 4 * MIB, 16 * MIB, 64 * MIB, 256 * MIB] {
        measure(rig, &mut [&mut vec![0; len]], Library::Opencl3)?;
    }
    Ok(())
}

pub fn pinned(rig: &Rig) -> Result {
    table(
        "Transfers from and to pinned memory",
        &["Transfer", "cl-kernels", "C API", "opencl3", "ocl", "Speed against C"],
    );
    for len in [MIB, 256 * MIB] {
        let mut ours = Pinned::zeroed(&rig.queue, len)?;
        plain::with_pinned(rig, len, |theirs| measure(rig, &mut [&mut ours, theirs], Library::C))?;
    }
    Ok(())
}

/// Prints a row for each direction. We use the first of `hosts`, and the others use the last.
fn measure(rig: &Rig, hosts: &mut [&mut [u8]], rival: Library) -> Result {
    let len = hosts[0].len();
    let last = hosts.len() - 1;
    let host_of = |library| if library == Library::Ours { 0 } else { last };
    let mut buffers = Buffers::new(rig, len)?;

    let mut random = fastrand::Rng::with_seed(2);
    let mut data = vec![0; len];
    for library in LIBRARIES {
        let host = &mut *hosts[host_of(library)];
        random.fill(&mut data);
        host.copy_from_slice(&data);
        buffers.upload(library, host)?;
        host.fill(0);
        buffers.download(if library == Library::Ocl { library } else { Library::C }, host)?;
        verify((library, "upload"), *host == *data)?;
        host.fill(0);
        buffers.download(library, host)?;
        verify((library, "download"), *host == *data)?;
    }

    for direction in ["Upload", "Download"] {
        let times = medians(LIBRARIES, |library, count| {
            let host = &mut *hosts[host_of(library)];
            (0..count).try_for_each(|_| match direction {
                "Upload" => buffers.upload(library, host),
                _ => buffers.download(library, host),
            })?;
            rig.finish(library)
        })?;
        let (size, unit) = if len < MIB { (len / KIB, "KiB") } else { (len / MIB, "MiB") };
        let cells = times.map(|time| match len {
            ..MIB => duration(time),
            _ => format!("{:.1} GB/s", len as f64 / time / 1e9),
        });
        let speed = ratio(times[rival as usize], times[Library::Ours as usize]);
        row(&format!("{direction} {size} {unit}"), cells.into_iter().chain([speed]));
    }
    Ok(())
}

struct Buffers<'a> {
    rig: &'a Rig,
    ours: Buffer<u8>,
    shared: opencl3::memory::Buffer<u8>,
    ocl: ocl::Buffer<u8>,
}

impl<'a> Buffers<'a> {
    fn new(rig: &'a Rig, len: usize) -> Result<Self> {
        let ours = Buffer::zeroed(&rig.queue, len)?;
        Ok(Self { rig, shared: ours.to_opencl3()?, ours, ocl: rig.ocl_buffer(&vec![0; len])? })
    }

    fn upload(&mut self, library: Library, host: &[u8]) -> Result {
        let queue = &self.rig.opencl3_queue;
        match library {
            Library::Ours => self.ours.write(host)?,
            // SAFETY: the handles are live.
            Library::C => unsafe { plain::write(queue.get(), self.shared.get(), host)? },
            // SAFETY: the call blocks.
            Library::Opencl3 => unsafe {
                queue.enqueue_write_buffer(&mut self.shared, CL_BLOCKING, 0, host, &[])?;
            },
            Library::Ocl => self.ocl.write(host).enq()?,
        }
        Ok(())
    }

    fn download(&self, library: Library, host: &mut [u8]) -> Result {
        let queue = &self.rig.opencl3_queue;
        match library {
            Library::Ours => self.ours.read(host)?,
            // SAFETY: the handles are live.
            Library::C => unsafe { plain::read(queue.get(), self.shared.get(), host)? },
            // SAFETY: the call blocks.
            Library::Opencl3 => unsafe {
                queue.enqueue_read_buffer(&self.shared, CL_BLOCKING, 0, host, &[])?;
            },
            Library::Ocl => self.ocl.read(host).enq()?,
        }
        Ok(())
    }
}
