//! Splitting a launch whose size has no good local size.
//!
//! A local size must divide the global size, so for a prime one a driver runs groups of a single
//! work-item. If the kernel cannot tell, the bulk runs in full groups and the tail on its own.

use crate::DeviceKind;
use crate::device::DeviceInfo;
use crate::range::Grid;

/// The work-items in a group of the bulk.
const GROUP: usize = 256;
/// Below this many work-items, a second launch costs more than small groups do.
const SMALLEST: usize = 4096;

pub(super) struct Planner {
    group: usize,
    max_local: [usize; 3],
    /// CPU drivers compile a kernel again for each local size, so their tails all get the same.
    tail_in_one_group: bool,
    /// The last global size and its cut, since looking for divisors is slow beside a launch.
    last: ([usize; 3], Option<Cut>),
}

/// The dimension to split along, and the bulk's local size.
type Cut = (usize, [usize; 3]);

impl Planner {
    pub fn new(device: &DeviceInfo, max_group: usize) -> Self {
        Self {
            group: GROUP.min(max_group),
            max_local: device.max_local,
            tail_in_one_group: device.kind != DeviceKind::Cpu,
            last: ([0; 3], None),
        }
    }

    /// The bulk and the tail of a grid with no local size, or `None` if the driver will do well.
    #[inline]
    pub fn split(&mut self, grid: &Grid) -> Option<[Grid; 2]> {
        if self.last.0 != grid.global {
            self.last = (grid.global, self.cut(grid.global));
        }
        let (dimension, mut local) = self.last.1?;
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

    /// Groups take the first dimensions whole while they fit, and part of the next.
    fn cut(&self, global: [usize; 3]) -> Option<Cut> {
        if global.iter().product::<usize>() < SMALLEST {
            return None;
        }
        let mut local = [1; 3];
        let mut room = self.group;
        for (dimension, size) in global.into_iter().enumerate() {
            let most = room.min(self.max_local[dimension]).max(1);
            if size > most {
                local[dimension] = most;
                let divides_well = (most.div_ceil(2)..=most)
                    .rev()
                    .any(|divisor| size.is_multiple_of(divisor));
                return (!divides_well).then_some((dimension, local));
            }
            local[dimension] = size;
            room /= size;
        }
        None
    }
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
                max_local: [1024, random.usize(1..300), random.usize(1..65)],
                tail_in_one_group: random.bool(),
                last: ([0; 3], None),
            };
            let global = [(); 3].map(|()| {
                let bits = random.u32(0..14);
                random.usize(1..=1 << bits)
            });
            let grid = Grid {
                dimensions: 3,
                global,
                offset: [(); 3].map(|()| random.usize(..9)),
                local: None,
            };
            let Some([bulk, tail]) = planner.split(&grid) else {
                continue;
            };
            splits += 1;
            for part in [bulk, tail] {
                let local = part.local.unwrap();
                assert!(local.iter().product::<usize>() <= planner.group);
                assert!((0..3).all(|d| part.global[d] > 0
                    && part.global[d] % local[d] == 0
                    && local[d] <= planner.max_local[d]));
            }
            let cut: Vec<_> = (0..3).filter(|&d| bulk.global[d] != global[d]).collect();
            let [d] = cut[..] else {
                panic!("{grid:?} was cut along {cut:?}")
            };
            let (mut rest, mut after) = (global, grid.offset);
            rest[d] -= bulk.global[d];
            after[d] += bulk.global[d];
            assert_eq!(
                (bulk.offset, tail.offset, tail.global),
                (grid.offset, after, rest)
            );
        }
        assert!(splits > 1000, "only {splits} grids were split");
    }

    #[test]
    fn round_sizes_are_left_to_the_driver() {
        let planner = Planner {
            group: GROUP,
            max_local: [1024; 3],
            tail_in_one_group: true,
            last: ([0; 3], None),
        };
        for round in [
            [1 << 24, 1, 1],
            [1_000_000, 1, 1],
            [1920, 1080, 1],
            [1021, 1, 1],
        ] {
            assert_eq!(planner.cut(round), None);
        }
        assert_eq!(planner.cut([16_777_213, 1, 1]), Some((0, [256, 1, 1])));
        assert_eq!(planner.cut([4, 100_003, 1]), Some((1, [4, 64, 1])));
    }
}
