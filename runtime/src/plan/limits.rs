//! The limits on a launch's sizes.

use super::KernelLimits;
use crate::device::DeviceInfo;
use crate::error::{Error, Result, invalid, unsupported};
use crate::range::Grid;

/// Checks that the device gives every id as it is, and can count the work-items.
pub(super) fn check_ids(device: &DeviceInfo, grid: &Grid) -> Result<()> {
    let largest = |bits: u32| usize::MAX >> (usize::BITS - bits);
    let bits = device.address_bits.clamp(32, usize::BITS);
    let id_bits = if device.quirks.truncates_ids { 32 } else { bits };
    let (global, offset) = (&grid.global[..grid.dimensions], &grid.offset[..grid.dimensions]);
    if global
        .iter()
        .zip(offset)
        .any(|(size, offset)| size.checked_add(*offset).is_none_or(|end| end > largest(id_bits)))
    {
        invalid!("the offset {offset:?} plus the global size {global:?} overflows the device's {id_bits}-bit ids");
    }
    if global.iter().try_fold(1_usize, |count, size| count.checked_mul(*size)).is_none_or(|count| count > largest(bits))
    {
        invalid!("the global size {global:?} has more work-items than {bits} bits can count");
    }
    Ok(())
}

/// Checks that the driver loses no bit of an offset.
pub(super) fn check_offsets(device: &DeviceInfo, grid: &Grid) -> Result<()> {
    const MOST: usize = i32::MAX as usize;
    let fits = |axis: usize| {
        let (size, offset) = (grid.global[axis], grid.offset[axis]);
        let group = grid.local.map_or(1 << size.trailing_zeros().min(5), |local| local[axis]);
        // Only along the first axis can one launch have as many groups as an `int` counts.
        offset <= MOST && (offset + size - 1 <= MOST || (axis == 0 && size / group <= MOST))
    };
    if device.quirks.truncates_offsets && !(0..grid.dimensions).all(fits) {
        let (global, offset) = (&grid.global[..grid.dimensions], &grid.offset[..grid.dimensions]);
        invalid!("the offset {offset:?} with the global size {global:?} overflows the device's 32-bit ids");
    }
    Ok(())
}

/// Fills in a `reqd_work_group_size`.
pub(super) fn require_local(kernel: &KernelLimits, grid: &mut Grid) -> Result<()> {
    let (Some(required), used) = (kernel.required_local, grid.dimensions) else { return Ok(()) };
    if required[used..].iter().any(|&size| size != 1) {
        invalid!("its `reqd_work_group_size` is {required:?}, so its global size needs more than {used} dimension(s)");
    }
    if let Some(given) = grid.local.replace(required).filter(|given| *given != required) {
        invalid!(
            "the local size is {:?}, but its `reqd_work_group_size` is {:?}; leave the local size out",
            &given[..used],
            &required[..used]
        );
    }
    Ok(())
}

pub(super) fn check_local(device: &DeviceInfo, kernel: &KernelLimits, grid: &Grid) -> Result<()> {
    let Some(local) = &grid.local else { return check_stack(device, kernel, &[1]) };
    let (used, name) = (grid.dimensions, &device.name);
    let (global, local, max_local) = (&grid.global[..used], &local[..used], &device.max_local[..used]);
    // AMD reports 256 for the device, and more for a kernel that asks for more.
    let (count, most) = (group_size(local), device.max_group.max(kernel.max_group));
    if count > most {
        unsupported!("the local size {local:?} makes groups of {count} work-items, but {name} allows at most {most}");
    }
    if local.iter().zip(max_local).any(|(size, most)| size > most) {
        unsupported!("the local size is {local:?}, but {name} allows at most {max_local:?}");
    }
    if !device.quirks.understates_kernel_groups {
        check_kernel_group(device, kernel, local)?;
    }
    if global.iter().zip(local).any(|(global, local)| !global.is_multiple_of(*local)) {
        invalid!(
            "the global size {global:?} is not a multiple of the local size {local:?}; use \
             `Global::round_up` if the kernel tests its ids, or choose a local size that divides it"
        );
    }
    check_stack(device, kernel, local)
}

/// The most work-items in a group that is sure to run.
pub(crate) fn largest_group(device: &DeviceInfo, kernel: &KernelLimits) -> usize {
    kernel.max_group.min(largest_on_stack(device, kernel))
}

/// A quarter of the stack is left for the driver, and for what the compiler adds.
fn largest_on_stack(device: &DeviceInfo, kernel: &KernelLimits) -> usize {
    let items = device.group_stack().and_then(|stack| (stack / 4 * 3).checked_div(kernel.private_bytes));
    items.and_then(|items| items.try_into().ok()).unwrap_or(usize::MAX)
}

fn check_stack(device: &DeviceInfo, kernel: &KernelLimits, local: &[usize]) -> Result<()> {
    let most = largest_on_stack(device, kernel);
    if group_size(local) > most {
        let advice = if most == 0 { "" } else { "use a smaller local size, or " };
        unsupported!(
            "each work-item needs {} bytes of private memory, so the stack of {} holds groups of at most {most}, \
             not of {local:?}; {advice}keep large arrays in a buffer",
            kernel.private_bytes,
            device.name
        );
    }
    Ok(())
}

/// With no local size, the groups may be as small as one.
pub(super) fn check_group_count(device: &DeviceInfo, grid: &Grid) -> Result<()> {
    let groups = group_size(&grid.global) / grid.local.map_or(1, |local| group_size(&local));
    if device.quirks.truncates_group_counts && u32::try_from(groups).is_err() {
        unsupported!(
            "the global size {:?} makes up to {groups} work-groups, but {} runs at most {}; give a larger \
             local size, or launch it in parts",
            &grid.global[..grid.dimensions],
            device.name,
            u32::MAX
        );
    }
    Ok(())
}

/// Puts the numbers to a driver's refusal of a launch, if they explain it.
#[cold]
pub(crate) fn explain_refusal(device: &DeviceInfo, kernel: &KernelLimits, grid: &Grid, error: Error) -> Error {
    use cl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
    match (&error, &grid.local) {
        (Error::Driver { code: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, .. }, Some(local)) => {
            check_kernel_group(device, kernel, &local[..grid.dimensions]).err().unwrap_or(error)
        }
        _ => error,
    }
}

fn check_kernel_group(device: &DeviceInfo, kernel: &KernelLimits, local: &[usize]) -> Result<()> {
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
