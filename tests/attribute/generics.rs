//! `generic(..)`.

use crate::{answer, queue};
use cl_kernels::{Buffer, Error, Null, cl_kernels, global};
use kernels::types::{Body, Pick, Plain, Planet, Wide, World};
use kernels::{Index, Real};

#[cl_kernels("kernels/tests/attribute/generics", generic(REAL = [f32, f64], INDEX = [u8, u64]), constants(STEPS: u32))]
mod kernels {}

/// A number that only `f64` can add to 1.
const TINY: f32 = 1e-12;

fn drift<T: Real + From<f32>>() -> World<T> {
    let queue = queue();
    let bodies = [Body { mass: T::from(1.0), ..Default::default() }, Planet::default()];
    let mut world = Buffer::from_slice(&queue, &[World { bodies, ..Default::default() }]).unwrap();
    let tiny = Buffer::from_slice(&queue, &[T::from(TINY)]).unwrap();
    let velocity: T::Vector3 = [1.0, 2.0, 3.0].map(T::from).into();
    let drift = kernels::Drift::<T>::new(&queue).steps(4).world(&mut world).velocity(velocity).tiny(&tiny);
    drift.dt(T::from(0.5)).launch(global![1]).unwrap();

    let world = world.to_vec().unwrap()[0];
    assert_eq!(*world.bodies[1].position, [2.0, 4.0, 6.0].map(T::from));
    assert_eq!({ world.tight.last }, T::from(0.5));
    assert_eq!(world.plain, Plain { count: size_of::<T>() as i32 });
    world
}

#[test]
fn one_function_runs_each_type() {
    let (single, double) = (drift::<f32>(), drift::<f64>());
    assert_eq!((single.bodies[1].mass, double.bodies[1].mass), (1.0, 1.0 + f64::from(TINY)));
    assert_eq!((single.word.bits(), double.word.bits()), (1u32 << 31, 1u64 << 63));
    assert_eq!((single.wide, double.wide), (Wide::new([0.0, 0.5, 0.0, 0.0]), Wide::new([0.0, 0.5])));
}

fn gather<T: Real + From<f32>, I: Index + From<u8>>(at: u8) -> cl_kernels::Result<T> {
    let queue = queue();
    let bodies = Buffer::from_slice(&queue, &[1.0, 2.0].map(|mass| Body::new(0, T::from(mass), Default::default())))?;
    let mut out = Buffer::zeroed(&queue, 1)?;
    let pick = Pick::new(I::from(at), T::from(3.0));
    kernels::Gather::new(&queue).bodies(&bodies).pick(pick).bias(&Null).out(&mut out).launch(global![1])?;
    Ok(out.to_vec()?[0])
}

#[test]
fn two_generics_combine() {
    assert_eq!((gather::<f32, u64>(1).unwrap(), gather::<f64, u8>(1).unwrap()), (6.0, 6.0));
    assert!(matches!(gather::<f64, u8>(2), Err(Error::Fault { .. })));
}

#[test]
fn what_does_not_use_a_generic_is_plain() {
    assert_eq!((answer!(kernels::T), kernels::AXES), (7, 3));
}
