//! Planning a launch: pure functions from a device's limits, a kernel's and a launch's sizes to what
//! is enqueued, or to the reason why nothing can be.
//!
//! The limits are checked here because drivers crash on them, or give only a number.

mod bindings;
mod groups;
mod limits;
mod memory;
#[cfg(test)]
mod tests;

pub(crate) use bindings::{Binding, Region, binding};
pub(crate) use limits::{explain_refusal, largest_group};
pub(crate) use memory::{check_local_memory, check_parameters, check_safe_form, check_safe_kernel};

use crate::device::DeviceInfo;
use crate::error::Result;
use crate::range::Grid;

/// What a plan needs to know of one built form of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KernelLimits {
    /// The driver's figure for the work-items in a group.
    pub max_group: usize,
    pub required_local: Option<[usize; 3]>,
    /// The bytes of one work-item's private memory.
    pub private_bytes: u64,
    /// It cannot observe its grouping, global size or offset, and takes no `__local` memory.
    pub is_splittable: bool,
    /// Its proof takes groups of one size for granted, but its OpenCL C version lets a driver choose otherwise.
    pub needs_uniform_groups: bool,
}

/// The grids to enqueue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Plan {
    Whole(Grid),
    /// The bulk in full groups, and the tail.
    Split([Grid; 2]),
}

impl Plan {
    #[inline]
    pub fn grids(&self) -> &[Grid] {
        match self {
            Self::Whole(grid) => std::slice::from_ref(grid),
            Self::Split(grids) => grids,
        }
    }
}

pub(crate) fn plan(device: &DeviceInfo, kernel: &KernelLimits, mut grid: Grid) -> Result<Plan> {
    limits::check_ids(device, &grid)?;
    limits::require_local(kernel, &mut grid)?;
    let plan = match grid.local {
        Some(_) => Plan::Whole(grid),
        None => match groups::choose(device, kernel, grid) {
            Plan::Split([_, tail]) if limits::check_offsets(device, &tail).is_err() => Plan::Whole(grid),
            chosen => chosen,
        },
    };
    for part in plan.grids() {
        limits::check_local(device, kernel, part)?;
        limits::check_group_count(device, part)?;
        limits::check_offsets(device, part)?;
    }
    Ok(plan)
}
