//! What a launch must fit, checked here because drivers crash on it or give only a number.

use super::Request;
use super::compiled::Compiled;
use crate::device::DeviceInfo;
use crate::error::{invalid, unsupported};
use crate::range::Grid;
use crate::{Error, Result};
use cl_kernels_description::{Parameter, ParameterKind as Kind};

/// Checks that every id, and the number of work-items, fits the device's `size_t`.
#[inline]
pub(super) fn check_ids(grid: &Grid, device: &DeviceInfo) -> Result<()> {
    let bits = device.address_bits.clamp(32, usize::BITS);
    let most = usize::MAX >> (usize::BITS - bits);
    let (global, offset) = (&grid.global[..grid.dimensions], &grid.offset[..grid.dimensions]);
    if global.iter().zip(offset).any(|(size, offset)| size.checked_add(*offset).is_none_or(|end| end > most)) {
        invalid!("the offset {offset:?} plus the global size {global:?} overflows the device's {bits}-bit ids");
    }
    if global.iter().try_fold(1_usize, |count, size| count.checked_mul(*size)).is_none_or(|count| count > most) {
        invalid!("the global size {global:?} has more work-items than {bits} bits can count");
    }
    Ok(())
}

/// Fills in a required local size, and checks whichever the launch has.
#[inline]
pub(super) fn settle_local(grid: &mut Grid, kernel: &Compiled, device: &DeviceInfo) -> Result<()> {
    let used = grid.dimensions;
    if let Some(required) = kernel.required_local {
        if required[used..].iter().any(|&size| size != 1) {
            invalid!(
                "its `reqd_work_group_size` is {required:?}, so its global size needs more than {used} dimension(s)"
            );
        }
        if let Some(given) = grid.local.replace(required).filter(|given| *given != required) {
            invalid!(
                "the local size is {:?}, but its `reqd_work_group_size` is {:?}; leave the local size out",
                &given[..used],
                &required[..used]
            );
        }
    }
    let Some(local) = &grid.local else {
        return Ok(());
    };
    let (global, local, max_local, name) =
        (&grid.global[..used], &local[..used], &device.max_local[..used], &device.name);
    let count = group_size(local);
    if count > device.max_group {
        unsupported!(
            "the local size {local:?} makes groups of {count} work-items, but {name} allows at most {}",
            device.max_group
        );
    }
    if local.iter().zip(max_local).any(|(size, most)| size > most) {
        unsupported!("the local size is {local:?}, but {name} allows at most {max_local:?}");
    }
    // NVIDIA reports 256 for kernels that run well with 1024, so there its own refusal decides.
    if !device.is_nvidia() {
        check_kernel_group(local, kernel, device)?;
    }
    if global.iter().zip(local).any(|(global, local)| !global.is_multiple_of(*local)) {
        invalid!(
            "the global size {global:?} is not a multiple of the local size {local:?}; use \
             `Global::round_up` if the kernel tests its ids, or choose a local size that divides it"
        );
    }
    Ok(())
}

/// PoCL counts work-groups in 32 bits. With no local size, the groups may be as small as one.
#[inline]
pub(super) fn check_group_count(grid: &Grid, device: &DeviceInfo) -> Result<()> {
    let groups = || grid.global.iter().product::<usize>() / grid.local.map_or(1, |local| group_size(&local));
    if device.is_pocl() && u32::try_from(groups()).is_err() {
        unsupported!(
            "the global size {:?} makes up to {} work-groups, but {} runs at most {}; give a larger \
             local size, or launch it in parts",
            &grid.global[..grid.dimensions],
            groups(),
            device.name,
            u32::MAX
        );
    }
    Ok(())
}

/// Puts the numbers to a driver's refusal of a launch, if they explain it.
#[cold]
pub(super) fn explain_refusal(error: Error, grid: &Grid, kernel: &Compiled, device: &DeviceInfo) -> Error {
    use cl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
    match (&error, &grid.local) {
        (Error::Driver { code: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, .. }, Some(local)) => {
            check_kernel_group(&local[..grid.dimensions], kernel, device).err().unwrap_or(error)
        }
        _ => error,
    }
}

fn check_kernel_group(local: &[usize], kernel: &Compiled, device: &DeviceInfo) -> Result<()> {
    let (count, most) = (group_size(local), kernel.max_group);
    if count > most {
        unsupported!(
            "the local size {local:?} makes groups of {count} work-items, but {} allows this kernel at most {most}",
            device.name
        );
    }
    Ok(())
}

fn group_size(local: &[usize]) -> usize {
    local.iter().fold(1, |count, size| count.saturating_mul(*size))
}

/// The kernel has `own` bytes of `__local` variables, and its form `added` more.
#[inline]
pub(super) fn check_local_memory(request: &Request<'_>, own: u64, added: u64, device: &DeviceInfo) -> Result<()> {
    let locals = || {
        let all = request.signature.parameters.iter().zip(request.arguments);
        all.filter(|(parameter, _)| matches!(parameter.kind, Kind::Local { .. }))
            .map(|(parameter, argument)| (&parameter.name, argument.bytes(parameter).unwrap_or(0) as u64))
    };
    let total = locals().fold(own, |total, (_, bytes)| total.saturating_add(bytes));
    let (name, limit) = (&device.name, device.local_memory);
    if total > limit {
        let parts: String = locals().map(|(name, bytes)| format!("{bytes} for `{name}`, ")).collect();
        unsupported!(
            "it needs {total} bytes of local memory ({parts}{own} for its own variables), but {name} has {limit}"
        );
    }
    if added > limit - total {
        unsupported!(
            "its {total} bytes of local memory fit in the {limit} of {name}, but a safe launch adds {added} of its \
             own; leave that much free, or use `launch_unchecked`"
        );
    }
    Ok(())
}

/// More than this is a mistake in a constant, and building it can crash a driver.
const MOST_PRIVATE_BYTES: u64 = 256 << 10;

#[inline]
pub(super) fn check_private_memory(bytes: u64) -> Result<()> {
    if bytes > MOST_PRIVATE_BYTES {
        unsupported!(
            "each work-item needs {bytes} bytes of private memory, but a safe launch allows {MOST_PRIVATE_BYTES}; \
             keep large arrays in a buffer"
        );
    }
    Ok(())
}

pub(super) fn check_constant_count(parameters: &[Parameter], device: &DeviceInfo) -> Result<()> {
    let count =
        parameters.iter().filter(|parameter| matches!(parameter.kind, Kind::Buffer { is_constant: true, .. })).count();
    // PoCL reports the least that OpenCL allows, but has no limit.
    if count > device.max_constant_arguments as usize && !device.is_pocl() {
        unsupported!(
            "it has {count} `__constant` parameters, but {} allows {}; make some `__global const`",
            device.name,
            device.max_constant_arguments
        );
    }
    Ok(())
}
