//! Choosing a local size, and splitting a launch that has no good one.
//!
//! A local size must divide the global size, so for a prime one a driver runs groups of a single
//! work-item. If the kernel cannot tell, the bulk runs in full groups and the tail on its own.

use super::{KernelLimits, Plan};
use crate::device::{DeviceInfo, DeviceKind};
use crate::range::Grid;

/// The work-items in a group of our choosing.
const GROUP: usize = 256;
/// A CPU runs a group as one loop, which does better when longer, so long as each core has many.
const CPU_GROUP: usize = 4096;
const GROUPS_PER_CORE: usize = 8;
/// Below this many work-items, a second launch costs more than small groups do.
const SMALLEST: usize = 4096;
/// A group of our choosing takes at most this share of a stack. A compiler may keep several copies
/// of a helper's variables, and small groups cost little.
const STACK_SHARE: u64 = 16;

/// The dimension to split along, and the bulk's local size.
type Cut = (usize, [usize; 3]);

/// Plans a grid that has no local size, and whose work-items a `usize` can count.
pub(super) fn choose(device: &DeviceInfo, kernel: &KernelLimits, mut grid: Grid) -> Plan {
    let count = grid.global.iter().product::<usize>();
    let on_stack = device.group_stack().and_then(|stack| (stack / STACK_SHARE).checked_div(kernel.private_bytes));
    let most = on_stack.map_or(kernel.max_group, |items| items.min(kernel.max_group as u64) as usize).max(1);
    let room = GROUP.min(most);
    if kernel.is_splittable {
        if let (true, [size, 1, 1]) = (device.quirks.chooses_groups_slowly, grid.global)
            && let Some(size) = good_divisor(size, room.min(device.max_local[0]).min(size))
        {
            return Plan::Whole(Grid { local: Some([size, 1, 1]), ..grid });
        }
        if let Some(cut) = cut(device, grid.global, room).filter(|_| count >= SMALLEST) {
            let large = CPU_GROUP.min(most);
            let is_plenty =
                device.kind == DeviceKind::Cpu && count >= large * GROUPS_PER_CORE * device.compute_units as usize;
            let larger = is_plenty.then(|| self::cut(device, grid.global, large)).flatten();
            return split(device, grid, larger.unwrap_or(cut));
        }
    }
    let could_overflow = most < kernel.max_group.min(count);
    if could_overflow || (kernel.needs_uniform_groups && !kernel.is_splittable) {
        // Every core of a CPU should get a group.
        let share = if device.kind == DeviceKind::Cpu { count / device.compute_units.max(1) as usize } else { room };
        grid.local = Some(divisors(device, grid.global, room.min(share)));
    }
    Plan::Whole(grid)
}

fn split(device: &DeviceInfo, grid: Grid, (dimension, mut local): Cut) -> Plan {
    let rest = grid.global[dimension] % local[dimension];
    let (mut bulk, mut tail) = (grid, grid);
    bulk.global[dimension] -= rest;
    bulk.local = Some(local);
    tail.global[dimension] = rest;
    tail.offset[dimension] += bulk.global[dimension];
    // CPU drivers compile a kernel again for each local size, so their tails all get the same.
    local[dimension] = if device.kind == DeviceKind::Cpu { 1 } else { rest };
    tail.local = Some(local);
    Plan::Split([bulk, tail])
}

/// Groups take the first dimensions whole while they fit, and part of the next. A grid that divides
/// well gives `None`.
fn cut(device: &DeviceInfo, global: [usize; 3], mut room: usize) -> Option<Cut> {
    let mut local = [1; 3];
    for (dimension, size) in global.into_iter().enumerate() {
        let most = room.min(device.max_local[dimension]).max(1);
        if size > most {
            local[dimension] = most;
            return good_divisor(size, most).is_none().then_some((dimension, local));
        }
        local[dimension] = size;
        room /= size;
    }
    None
}

/// A local size of at most `room` work-items that divides the grid, largest in the first dimensions.
fn divisors(device: &DeviceInfo, global: [usize; 3], mut room: usize) -> [usize; 3] {
    std::array::from_fn(|dimension| {
        let most = room.min(device.max_local[dimension]).min(global[dimension]);
        let size = (1..=most).rev().find(|&divisor| global[dimension].is_multiple_of(divisor)).unwrap_or(1);
        room /= size;
        size
    })
}

/// The largest divisor of `size` from half of `most` to `most`.
fn good_divisor(size: usize, most: usize) -> Option<usize> {
    (most.div_ceil(2)..=most).rev().find(|&divisor| size.is_multiple_of(divisor))
}
