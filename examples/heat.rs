//! One simulation struct for `f32` and `f64`, which keeps its constants between launches.

use cl_kernels::{Buffer, Device, Global, Queue, Result, cl_kernels};
use kernels::{Constants, Real};

#[cl_kernels("kernels/examples/heat.cl", generic(REAL = [f32, f64]), constants(NX: u32, COLD_ENDS: bool = false))]
mod kernels {}

struct Simulation<T: Real> {
    queue: Queue,
    constants: Constants,
    heat: Buffer<T>,
    next: Buffer<T>,
}

impl<T: Real> Simulation<T> {
    fn new(queue: &Queue, start: &[T]) -> Result<Self> {
        Ok(Self {
            queue: queue.clone(),
            constants: Constants::new(start.len() as u32),
            heat: Buffer::from_slice(queue, start)?,
            next: Buffer::zeroed(queue, start.len())?,
        })
    }

    fn step(&mut self, rate: T) -> Result<()> {
        kernels::Diffuse::<T>::new(&self.queue)
            .with_constants(&self.constants)
            .before(&self.heat)
            .after(&mut self.next)
            .rate(rate)
            .launch(Global::new([self.heat.len()])?)?;
        std::mem::swap(&mut self.heat, &mut self.next);
        Ok(())
    }
}

/// How much of one unit of heat, which should stay in the rod, is gained or lost to rounding.
fn drift<T: Real + From<f32> + Into<f64>>(queue: &Queue) -> Result<f64> {
    let mut start = [T::default(); 64];
    start[20] = T::from(1.0);
    let mut simulation = Simulation::new(queue, &start)?;
    for _ in 0..500 {
        simulation.step(T::from(0.3))?;
    }
    let heat: Vec<f64> = simulation.heat.to_vec()?.into_iter().map(T::into).collect();
    assert!(heat[20] < 0.1, "the heat has not spread");
    Ok((heat.iter().sum::<f64>() - 1.0).abs())
}

fn main() -> Result<()> {
    let queue = Queue::new(&Device::best()?)?;
    let single = drift::<f32>(&queue)?;
    println!("With f32, the total heat drifts by {single:.1e}");
    assert!(single < 1e-4);
    if queue.device().has_fp64() {
        let double = drift::<f64>(&queue)?;
        println!("With f64, it drifts by {double:.1e}");
        assert!(double < 1e-12);
    }
    Ok(())
}
