//! A particle step, then a two-stage reduction in `__local` memory for the total energy.

use cl_kernels::{Buffer, Device, LocalMem, Queue, cl_kernels, global, local};

#[cl_kernels("kernels/examples/particles/")]
mod kernels {}

fn main() -> cl_kernels::Result<()> {
    let queue = Queue::new(&Device::best()?)?;
    let body = kernels::types::Body { mass: 2.0, ..Default::default() };
    let mut bodies = Buffer::filled(&queue, 10_000, body)?;
    let mut energies = Buffer::zeroed(&queue, 10_000)?;
    let (mut sums, mut total) = (Buffer::zeroed(&queue, 32)?, Buffer::zeroed(&queue, 1)?);

    kernels::Fall::new(&queue).bodies(&mut bodies).energies(&mut energies).dt(0.1).launch(global![10_000])?;
    let sum = || kernels::Sum::new(&queue).scratch(LocalMem::elements(64));
    sum().values(&energies).count(10_000).sums(&mut sums).launch(global![32 * 64].local(local![64]))?;
    sum().values(&sums).count(32).sums(&mut total).launch(global![64].local(local![64]))?;

    let (total, expected) = (total.to_vec()?[0], 10_000.0 * 0.5 * body.mass * 0.981_f32.powi(2));
    assert!((total / expected - 1.0).abs() < 1e-4, "{total} is not {expected}");
    println!("Kinetic energy: {total}");
    Ok(())
}
