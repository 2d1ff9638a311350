//! Splits one job over every device.

mod common;

use cl_kernels::{Buffer, Device, Global, Queue, Result, cl_kernels};

#[cl_kernels("kernels/examples/collatz.cl")]
mod kernels {}

fn main() -> Result<()> {
    let devices = Device::all()?;
    let numbers: Vec<u32> = (1..=100_000).collect();

    // A launch does not wait, so all the devices work at once.
    let mut shares = Vec::new();
    for (device, share) in devices.iter().zip(numbers.chunks(numbers.len().div_ceil(devices.len()))) {
        let queue = Queue::new(device)?;
        let mut buffer = Buffer::from_slice(&queue, share)?;
        kernels::Collatz::new(&queue).numbers(&mut buffer).launch(Global::new([share.len()])?)?;
        queue.flush()?;
        println!("{} numbers on {}", share.len(), device.name());
        shares.push(buffer);
    }

    let steps = shares.iter().map(Buffer::to_vec).collect::<Result<Vec<_>>>()?.concat();
    assert!(steps.into_iter().eq(numbers.into_iter().map(common::collatz_steps)));
    Ok(())
}
