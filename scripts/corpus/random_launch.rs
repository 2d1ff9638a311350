//! Launches of real kernels with small buffers and random scalars.

use crate::harness::{IMAGE_SIDE, Launch};
use cl_kernels_frontend::model::{DataType, ImageShape, Kernel, ParameterKind, Scalar};
use fastrand::Rng;

pub const TRIALS: u32 = 4;
pub const LAST: u32 = TRIALS - 1;

fn element(ty: Option<&DataType>) -> Scalar {
    match ty {
        Some(DataType::Scalar(scalar) | DataType::Vector(scalar, _)) => *scalar,
        Some(DataType::Array(inner, _)) => element(Some(inner)),
        _ => Scalar::Int,
    }
}

fn numbers(len: u64, scalar: Scalar, mut integer: impl FnMut() -> i64) -> Vec<u8> {
    let one = |_| match (scalar, integer()) {
        (Scalar::Float, value) => (value as f32 * 0.37).to_ne_bytes().to_vec(),
        (Scalar::Double, value) => (value as f64 * 0.37).to_ne_bytes().to_vec(),
        (_, value) => value.to_le_bytes()[..scalar.size() as usize].to_vec(),
    };
    (0..len.div_ceil(scalar.size())).flat_map(one).take(len as usize).collect()
}

/// The first trials are gentle, so that many launches finish and can be compared. The rest have
/// small buffers and wilder scalars, and the last has zeros among them.
pub fn random_launch(rng: &mut Rng, kernel: &Kernel, trial: u32) -> Launch {
    let is_gentle = trial < TRIALS / 2;
    let scalars: &[i64] = match trial {
        _ if is_gentle => &[1, 4, 4, 8],
        LAST => &[-1, 0, 0, 1, 2, 5, 16],
        _ => &[-3, -1, 1, 2, 3, 7, 12, 23],
    };
    let arguments = kernel.parameters.iter().map(|parameter| {
        let size = parameter.metadata.layout.map_or(4, |layout| layout.size);
        let (count, limit) = if is_gentle { ((8192 / size).max(1), 4) } else { (rng.u64(1..40), 60) };
        match &parameter.kind {
            ParameterKind::Value(ty) => {
                let scalar = element(Some(ty));
                // As an unsigned count, a negative number would loop for hours.
                let fit = |value: i64| {
                    if scalar.is_unsigned() { value.abs() } else { value }
                };
                numbers(size, scalar, || fit(scalars[rng.usize(..scalars.len())]))
            }
            ParameterKind::Buffer { element: ty, .. } => {
                numbers(count * size, element(ty.as_ref()), || rng.i64(0..limit))
            }
            ParameterKind::Local(_) => vec![0; (count.min(256) * size) as usize],
            ParameterKind::Image { shape, .. } => {
                let pixels = IMAGE_SIDE.pow(if *shape == ImageShape::Image3d { 3 } else { 2 });
                numbers(pixels as u64 * 16, Scalar::Float, || rng.i64(0..4))
            }
            _ => Vec::new(),
        }
    });
    let arguments = arguments.collect();
    let dimensions = kernel.dimensions.unwrap_or(1).into();
    let required = kernel.required_local_size.map(|sizes| sizes.map(|size| size as usize));
    let local =
        required.unwrap_or(std::array::from_fn(|axis| if axis < dimensions { rng.choice([2, 4]).unwrap() } else { 1 }));
    let groups = if is_gentle { 1 } else { 3 };
    Launch { arguments, global: [local[0] * groups, local[1], local[2]], local: Some(local) }
}
