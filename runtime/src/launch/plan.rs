//! Choosing a local size, and splitting a launch that has no good one.
//!
//! A local size must divide the global size, so for a prime one a driver runs groups of a single
//! work-item. If the kernel cannot tell, the bulk runs in full groups and the tail on its own.

use crate::DeviceKind;
use crate::device::DeviceInfo;
use crate::range::Grid;

/// The work-items in a group of the bulk.
const GROUP: usize = 256;
/// A CPU runs a group as one loop, which does better when longer, so long as each core has many.
const CPU_GROUP: usize = 4096;
const GROUPS_PER_CORE: usize = 8;
/// Below this many work-items, a second launch costs more than small groups do.
const SMALLEST: usize = 4096;

pub(super) struct Planner {
    group: usize,
    /// A larger group, and the work-items from which it is used.
    large: Option<(usize, usize)>,
    max_local: [usize; 3],
    /// CPU drivers compile a kernel again for each local size, so their tails all get the same.
    tail_in_one_group: bool,
    /// NVIDIA's driver takes a tenth longer over a launch whose local size it must choose.
    chooses_even_groups: bool,
    /// The last global size and its plan, since looking for divisors is slow beside a launch.
    last: ([usize; 3], Plan),
}

#[derive(Clone, Copy)]
enum Plan {
    LeaveToDriver,
    Groups(usize),
    Split(Cut),
}

/// The dimension to split along, and the bulk's local size.
type Cut = (usize, [usize; 3]);

impl Planner {
    pub fn new(device: &DeviceInfo, max_group: usize) -> Self {
        Self {
            group: GROUP.min(max_group),
            large: (device.kind == DeviceKind::Cpu).then(|| {
                let group = CPU_GROUP.min(max_group);
                (group, group * GROUPS_PER_CORE * device.compute_units as usize)
            }),
            max_local: device.max_local,
            tail_in_one_group: device.kind != DeviceKind::Cpu,
            chooses_even_groups: device.is_nvidia(),
            last: ([0; 3], Plan::LeaveToDriver),
        }
    }

    /// The bulk and the tail of a grid with no local size. One that does well whole gives `None`,
    /// and may get a local size.
    #[inline]
    pub fn split(&mut self, grid: &mut Grid) -> Option<[Grid; 2]> {
        if self.last.0 != grid.global {
            self.last = (grid.global, self.plan(grid.global));
        }
        let (dimension, mut local) = match self.last.1 {
            Plan::LeaveToDriver => return None,
            Plan::Groups(size) => {
                grid.local = Some([size, 1, 1]);
                return None;
            }
            Plan::Split(cut) => cut,
        };
        let rest = grid.global[dimension] % local[dimension];
        let (mut bulk, mut tail) = (*grid, *grid);
        bulk.global[dimension] -= rest;
        bulk.local = Some(local);
        tail.global[dimension] = rest;
        tail.offset[dimension] += bulk.global[dimension];
        local[dimension] = if self.tail_in_one_group { rest } else { 1 };
        tail.local = Some(local);
        Some([bulk, tail])
    }

    fn plan(&self, global: [usize; 3]) -> Plan {
        let most = self.group.min(self.max_local[0]);
        let even = match global {
            [size, 1, 1] if self.chooses_even_groups => good_divisor(size, most.min(size)),
            _ => None,
        };
        even.map(Plan::Groups).or_else(|| self.cut(global).map(Plan::Split)).unwrap_or(Plan::LeaveToDriver)
    }

    fn cut(&self, global: [usize; 3]) -> Option<Cut> {
        let count = global.iter().product::<usize>();
        if count < SMALLEST {
            return None;
        }
        let cut = self.cut_into(global, self.group)?;
        let large = self.large.filter(|&(_, from)| count >= from);
        large.and_then(|(group, _)| self.cut_into(global, group)).or(Some(cut))
    }

    /// Groups take the first dimensions whole while they fit, and part of the next.
    fn cut_into(&self, global: [usize; 3], mut room: usize) -> Option<Cut> {
        let mut local = [1; 3];
        for (dimension, size) in global.into_iter().enumerate() {
            let most = room.min(self.max_local[dimension]).max(1);
            if size > most {
                local[dimension] = most;
                return good_divisor(size, most).is_none().then_some((dimension, local));
            }
            local[dimension] = size;
            room /= size;
        }
        None
    }
}

/// The largest divisor of `size` from half of `most` to `most`.
fn good_divisor(size: usize, most: usize) -> Option<usize> {
    (most.div_ceil(2)..=most).rev().find(|&divisor| size.is_multiple_of(divisor))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_parts_tile_the_grid_in_legal_groups() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut splits = 0;
        for _ in 0..20_000 {
            let mut planner = Planner {
                group: random.usize(1..=GROUP),
                large: random.bool().then(|| (random.usize(GROUP..=CPU_GROUP), 1 << 20)),
                max_local: [1024, random.usize(1..300), random.usize(1..65)],
                tail_in_one_group: random.bool(),
                chooses_even_groups: false,
                last: ([0; 3], Plan::LeaveToDriver),
            };
            let global = [(); 3].map(|()| {
                let bits = random.u32(0..14);
                random.usize(1..=1 << bits)
            });
            let mut grid = Grid { dimensions: 3, global, offset: [(); 3].map(|()| random.usize(..9)), local: None };
            let Some([bulk, tail]) = planner.split(&mut grid) else {
                continue;
            };
            splits += 1;
            for part in [bulk, tail] {
                let local = part.local.unwrap();
                assert!(local.iter().product::<usize>() <= planner.large.map_or(planner.group, |large| large.0));
                assert!(
                    (0..3).all(|d| part.global[d] > 0
                        && part.global[d] % local[d] == 0
                        && local[d] <= planner.max_local[d])
                );
            }
            let cut: Vec<_> = (0..3).filter(|&d| bulk.global[d] != global[d]).collect();
            let [d] = cut[..] else { panic!("{grid:?} was cut along {cut:?}") };
            let (mut rest, mut after) = (global, grid.offset);
            rest[d] -= bulk.global[d];
            after[d] += bulk.global[d];
            assert_eq!((bulk.offset, tail.offset, tail.global), (grid.offset, after, rest));
        }
        assert!(splits > 1000, "only {splits} grids were split");
    }

    #[test]
    fn round_sizes_are_left_to_the_driver() {
        let planner = Planner {
            group: GROUP,
            large: None,
            max_local: [1024; 3],
            tail_in_one_group: true,
            chooses_even_groups: false,
            last: ([0; 3], Plan::LeaveToDriver),
        };
        for round in [[1 << 24, 1, 1], [1_000_000, 1, 1], [1920, 1080, 1], [1021, 1, 1]] {
            assert_eq!(planner.cut(round), None);
        }
        assert_eq!(planner.cut([16_777_213, 1, 1]), Some((0, [256, 1, 1])));
        assert_eq!(planner.cut([4, 100_003, 1]), Some((1, [4, 64, 1])));
    }

    #[test]
    fn a_chosen_local_size_divides_the_global_size() {
        let mut planner = Planner {
            group: GROUP,
            large: None,
            max_local: [1024; 3],
            tail_in_one_group: true,
            chooses_even_groups: true,
            last: ([0; 3], Plan::LeaveToDriver),
        };
        for (global, local) in [
            ([1, 1, 1], Some(1)),
            ([61, 1, 1], Some(61)),
            ([1 << 24, 1, 1], Some(256)),
            ([1_000_000, 1, 1], Some(250)),
            ([1021, 1, 1], None),
            ([1920, 1080, 1], None),
        ] {
            let mut grid = Grid { dimensions: 2, global, offset: [0; 3], local: None };
            assert_eq!(planner.split(&mut grid), None);
            assert_eq!((grid.global, grid.local), (global, local.map(|size| [size, 1, 1])));
        }
    }

    #[test]
    fn a_cpu_gets_large_groups_only_when_there_are_many() {
        let planner = Planner {
            group: GROUP,
            large: Some((CPU_GROUP, 1 << 19)),
            max_local: [4096; 3],
            tail_in_one_group: false,
            chooses_even_groups: false,
            last: ([0; 3], Plan::LeaveToDriver),
        };
        assert_eq!(planner.cut([16_777_213, 1, 1]), Some((0, [4096, 1, 1])));
        assert_eq!(planner.cut([100_003, 1, 1]), Some((0, [256, 1, 1])));
        assert_eq!(planner.cut([256 * 10_007, 1, 1]), None);
    }
}
