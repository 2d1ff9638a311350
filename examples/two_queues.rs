//! Overlaps transfers with compute: while one queue works on a chunk, the other moves the rest.
//!
//! No events are handled here: each buffer is used in program order, whichever queue uses it.

mod common;

use cl_kernels::{Buffer, Device, Pinned, Queue, Result, cl_kernels, global};

#[cl_kernels("kernels/examples/collatz.cl")]
mod kernels {}

const CHUNKS: usize = 4;
const CHUNK: usize = 1 << 16;

fn main() -> Result<()> {
    let device = Device::best()?;
    let (transfers, compute) = (Queue::new(&device)?, Queue::new(&device)?);
    let numbers: Vec<u32> = (1..).take(CHUNKS * CHUNK).collect();

    // Transfers run on the queue that their buffer was made on.
    let mut started = Vec::new();
    for chunk in numbers.chunks(CHUNK) {
        let mut buffer = Buffer::zeroed(&transfers, CHUNK)?;
        let upload = buffer.start_write(Pinned::from_slice(&transfers, chunk)?)?;
        kernels::Collatz::new(&compute).numbers(&mut buffer).launch(global![CHUNK])?;
        started.push((buffer, upload));
    }

    // An upload gives its pinned memory back, which then takes the chunk's results.
    let downloads = started.into_iter().map(|(buffer, upload)| buffer.start_read(upload.wait()?));
    let mut steps = Vec::new();
    for download in downloads.collect::<Result<Vec<_>>>()? {
        steps.extend_from_slice(&download.wait()?);
    }

    assert!(steps.iter().copied().eq(numbers.into_iter().map(common::collatz_steps)));
    println!("Counted {} Collatz sequences in {CHUNKS} chunks on {}", steps.len(), device.name());
    Ok(())
}
