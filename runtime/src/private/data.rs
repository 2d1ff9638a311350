//! What generated structs need in order to be generic, or to be serialised.

use bytemuck::{Pod, Zeroable};
use std::fmt::Debug;

/// What every type that crosses to the device has.
pub trait Data: Pod + Debug + PartialEq + Send + Sync {}

impl<T: Pod + Debug + PartialEq + Send + Sync> Data for T {}

/// [`Zeroable::zeroed`] for a `const fn`.
pub const fn zeroed<T: Zeroable>() -> T {
    // SAFETY: `Zeroable` promises that zeros are a value of the type.
    unsafe { std::mem::zeroed() }
}

/// Sees `field` as a row of `L`, and takes the first `lanes` of every `stride`.
pub fn lanes<L: Pod, F: Pod>(field: &F, lanes: usize, stride: usize) -> Vec<L> {
    let (bytes, size) = (bytemuck::bytes_of(field), size_of::<L>().max(1));
    let vectors = bytes.chunks(stride * size).map(|vector| &vector[..lanes * size]);
    vectors.flat_map(|vector| vector.chunks(size)).map(bytemuck::pod_read_unaligned).collect()
}

/// The reverse of [`lanes`], with zeros in the lanes that it leaves out.
pub fn from_lanes<L: Pod, F: Pod>(values: Vec<L>, lanes: usize, stride: usize) -> Result<F, String> {
    let (mut field, size) = (F::zeroed(), size_of::<L>().max(1));
    let expected = size_of::<F>() / (stride * size) * lanes;
    if values.len() != expected {
        return Err(format!("expected {expected} elements, found {}", values.len()));
    }
    for (vector, values) in bytemuck::bytes_of_mut(&mut field).chunks_mut(stride * size).zip(values.chunks(lanes)) {
        vector[..lanes * size].copy_from_slice(bytemuck::cast_slice(values));
    }
    Ok(field)
}
