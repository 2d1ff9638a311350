//! Shows on the host that every access of a launch is in bounds.
//!
//! The front end writes a proof as entries of the form `op a b;`. Steps come first, and each gives
//! an interval; claims about them follow. Operands are numbers, or the positions of earlier steps.
//!
//! | Step | Interval |
//! |---|---|
//! | `c` | from `a` to `b` |
//! | `?` | undefined |
//! | `s`, `u` | argument `a`, a signed or unsigned integer of `b` bits |
//! | `k`, `b`, `i` | run-time constant `a`; argument `a`'s bytes; image `a`'s size on axis `b` |
//! | `G`, `L`, `W` | global, local and group ids in dimension `a` |
//! | `g`, `l`, `w`, `o` | global size, local size, group count and offset |
//! | others | an operation of [`Interval::apply`] |
//!
//! | Claim | Meaning |
//! |---|---|
//! | `P` | `a` is never negative |
//! | `E` | `a` never exceeds `b` |
//! | `S` | `a` lies within `b` |
//! | `D` | `a` is one number, and a multiple of `b` |
//!
//! A last entry `B` says that a group may skip one of the kernel's barriers.

mod interval;

use interval::Interval;

/// The front end writes no longer proof.
const MAX_STEPS: usize = 512;

pub(crate) struct Proof {
    steps: Vec<Step>,
    claims: Vec<(u8, usize, usize)>,
}

enum Step {
    Fixed(Interval),
    Entry(u8, usize, usize),
}

pub(crate) struct Range {
    pub dimensions: u32,
    pub global: [u64; 3],
    pub offset: [u64; 3],
    pub local: Option<[u64; 3]>,
}

/// What a proof can ask about a launch.
pub(crate) trait Launch {
    /// An integer argument's bits.
    fn integer(&self, parameter: usize) -> Option<u64>;
    fn bytes(&self, parameter: usize) -> Option<u64>;
    fn image_size(&self, parameter: usize) -> Option<[u64; 3]>;
    fn constant(&self, index: usize) -> Option<i128>;
    fn range(&self) -> Range;
}

impl Proof {
    /// PoCL can drop the conditions that follow a skipped barrier, so there they prove nothing.
    pub fn parse(text: &str, is_for_pocl: bool) -> Option<Self> {
        let (mut steps, mut claims) = (Vec::new(), Vec::new());
        for entry in text.split_terminator(';') {
            let mut words = entry.split(' ');
            let (op, a, b) = (
                *words.next()?.as_bytes().first()?,
                words.next()?,
                words.next()?,
            );
            match op {
                b'c' => steps.push(Step::Fixed(Interval::new(a.parse().ok()?, b.parse().ok()?))),
                b'B' if is_for_pocl => return None,
                b'B' => {}
                b'?' => steps.push(Step::Fixed(Interval::UNDEFINED)),
                b'P' | b'E' | b'S' | b'D' => claims.push((op, a.parse().ok()?, b.parse().ok()?)),
                _ => steps.push(Step::Entry(op, a.parse().ok()?, b.parse().ok()?)),
            }
        }
        (steps.len() <= MAX_STEPS).then_some(Self { steps, claims })
    }

    pub fn holds(&self, launch: &impl Launch) -> bool {
        // A launch must not allocate, and a short proof should not pay to clear a long table.
        match self.steps.len() {
            ..=24 => self.evaluate(launch, &mut [Interval::UNDEFINED; 24]),
            25..=96 => self.evaluate(launch, &mut [Interval::UNDEFINED; 96]),
            _ => self.evaluate(launch, &mut [Interval::UNDEFINED; MAX_STEPS]),
        }
    }

    fn evaluate(&self, launch: &impl Launch, values: &mut [Interval]) -> bool {
        let range = launch.range();
        let exactly = |value: Option<i128>| {
            value.map_or(Interval::UNDEFINED, |value| Interval::new(value, value))
        };
        for (position, step) in self.steps.iter().enumerate() {
            values[position] = match *step {
                Step::Fixed(interval) => interval,
                Step::Entry(b'u', parameter, _) => {
                    exactly(launch.integer(parameter).map(i128::from))
                }
                Step::Entry(b's', parameter, bits) => exactly(
                    launch
                        .integer(parameter)
                        .map(|raw| i128::from(raw) << (128 - bits) >> (128 - bits)),
                ),
                Step::Entry(b'k', index, _) => exactly(launch.constant(index)),
                Step::Entry(b'b', parameter, _) => exactly(launch.bytes(parameter).map(i128::from)),
                Step::Entry(b'i', parameter, axis) => {
                    exactly(launch.image_size(parameter).map(|size| size[axis].into()))
                }
                Step::Entry(
                    query @ (b'G' | b'L' | b'W' | b'g' | b'l' | b'w' | b'o'),
                    dimension,
                    _,
                ) => range.query(query, dimension),
                Step::Entry(op, left, right) => values[left].apply(op, values[right]),
            };
        }
        self.claims
            .iter()
            .all(|&(claim, left, right)| values[left].satisfies(claim, values[right]))
    }
}

impl Range {
    fn query(&self, query: u8, dimension: usize) -> Interval {
        let is_used = dimension < self.dimensions as usize;
        let size = if is_used { self.global[dimension] } else { 1 };
        let offset = i128::from(if is_used { self.offset[dimension] } else { 0 });
        // With no local size given, the driver may choose any.
        let (least, most) = self
            .local
            .filter(|_| is_used)
            .map_or((1, size), |local| (local[dimension], local[dimension]));
        let groups = |local: u64| i128::from(size.div_ceil(local.max(1)));
        match query {
            b'G' => Interval::new(offset, offset + i128::from(size) - 1),
            b'L' => Interval::new(0, i128::from(most) - 1),
            b'W' => Interval::new(0, groups(least) - 1),
            b'g' => Interval::new(size.into(), size.into()),
            b'l' => Interval::new(least.into(), most.into()),
            b'w' => Interval::new(groups(most), groups(least)),
            _ => Interval::new(offset, offset),
        }
    }
}
