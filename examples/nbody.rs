//! Gravity between bodies. The struct and the constant are written once, in a C header.

use cl_kernels::{Buffer, Device, Queue, cl_kernels, global};
use kernels::types::Body;
use std::array::from_fn;

#[cl_kernels("kernels/examples/nbody.cl")]
mod kernels {}

const COUNT: u32 = 256;
const STEPS: usize = 10;
const DT: f32 = 0.001;

fn main() -> cl_kernels::Result<()> {
    let on_a_spiral = |t: f32| Body::new([t.cos(), t.sin(), 0.02 * t].into(), [0.0; 3].into(), 1.0);
    let mut expected: Vec<Body> = (0..COUNT).map(|i| on_a_spiral(i as f32)).collect();

    let queue = Queue::new(&Device::best()?)?;
    let mut bodies = Buffer::from_slice(&queue, &expected)?;
    let mut next = Buffer::zeroed(&queue, bodies.len())?;
    for _ in 0..STEPS {
        kernels::Advance::new(&queue).bodies(&bodies).next(&mut next).count(COUNT).dt(DT).launch(global![COUNT])?;
        std::mem::swap(&mut bodies, &mut next);
        expected = expected.iter().map(|body| advance_on_cpu(body, &expected)).collect();
    }

    for (body, expected) in bodies.to_vec()?.iter().zip(&expected) {
        assert!((0..3).all(|axis| (body.position[axis] - expected.position[axis]).abs() < 1e-4), "{body:?}");
    }
    println!("Moved {COUNT} bodies {STEPS} steps on {}", queue.device().name());
    Ok(())
}

fn advance_on_cpu(body: &Body, all: &[Body]) -> Body {
    let mut velocity = body.velocity.to_array();
    for other in all {
        let towards: [f32; 3] = from_fn(|axis| other.position[axis] - body.position[axis]);
        let squared = towards.iter().map(|x| x * x).sum::<f32>() + kernels::SOFTENING;
        velocity = from_fn(|axis| velocity[axis] + towards[axis] * other.mass * squared.powf(-1.5) * DT);
    }
    Body::new(from_fn(|axis| body.position[axis] + velocity[axis] * DT).into(), velocity.into(), body.mass)
}
