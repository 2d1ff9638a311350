//! Which of a launch's memory is tracked, and for what.

use super::layout::{LINEAR, NORMALIZED, Needs, Tracked};
use crate::launch::argument::Argument;
use crate::launch::request::Request;
use crate::sampler::{Coordinates, Filter};
use crate::sanitize::Sanitize;
use cl_kernels_description::Id;
use cl_kernels_description::sanitized::{Home, Sanitized, SanitizedKernel, Shared};

/// What the probes count a pixel as.
const PIXEL_BYTES: u64 = 16;

/// `local_bytes` bounds the size of each `__local` variable.
pub(super) fn needs(
    request: &Request<'_>,
    form: &Sanitized,
    kernel: &SanitizedKernel,
    local_bytes: u64,
    extra: Sanitize,
) -> Needs {
    let argument = |shared: &Shared| match shared.home {
        Home::Argument(id) => Some((&request.arguments[id.index()], &request.signature.parameters[id])),
        Home::Local | Home::Global => None,
    };
    // Arguments that overlap in any other way have a copy between them.
    let identity = |shared: &Shared| match argument(shared) {
        Some((Argument::Buffer { view, .. }, _)) => Ok((view.memory.id, view.offset, view.len)),
        _ => Err(shared.object),
    };
    let (mut tracked, mut samplers) = (Vec::new(), Vec::new());
    let mut all: Vec<&Shared> = kernel.shared.iter().collect();
    all.sort_by_key(|shared| (identity(shared), shared.first_write.is_none()));
    for names in all.chunk_by(|a, b| identity(a) == identity(b)) {
        let (first, object) = (names[0], &form.code.objects[names[0].object]);
        let (mut granule, mut element_bytes) =
            (names.iter().fold(u64::MAX, |least, name| least.min(name.granule)), object.element_bytes);
        let (mut is_local, mut pixels) = (first.home == Home::Local, [0; 2]);
        let bytes = match argument(first) {
            None => object.bytes.unwrap_or(if is_local { local_bytes } else { 0 }),
            Some((Argument::Sampler(sampler), _)) => {
                let (linear, normalized) =
                    (sampler.filter == Filter::Linear, sampler.coordinates == Coordinates::Normalized);
                samplers.push((first.object, u64::from(linear) * LINEAR + u64::from(normalized) * NORMALIZED));
                continue;
            }
            Some((Argument::Image { image, .. }, _)) => {
                let [width, height, depth] = image.extent.map(|size| size as u64);
                (granule, element_bytes, pixels) = (PIXEL_BYTES, PIXEL_BYTES, [width, height]);
                width * height * depth * PIXEL_BYTES
            }
            Some((argument, parameter)) => {
                is_local = matches!(argument, Argument::Local(_));
                if let Argument::Buffer { view, .. } = argument {
                    granule = granule.min(view.alignment() as u64);
                }
                argument.bytes(parameter).unwrap_or(0) as u64
            }
        };
        if bytes == 0 || !is_local && first.first_write.is_none() {
            continue;
        }
        let is_output = extra.unwritten && !is_local && first.home != Home::Global;
        tracked.push(Tracked {
            objects: names.iter().map(|name| name.object).collect(),
            bytes,
            granule,
            is_local,
            may_race: !first.is_ordered_by_atomics,
            must_be_finite: extra.nan && !is_local,
            output: first.first_write.filter(|_| is_output).map(|probe| (element_bytes, probe)),
            pixels,
        });
    }
    Needs { object_count: form.code.objects.len(), orders_global: kernel.orders_global, tracked, samplers }
}
