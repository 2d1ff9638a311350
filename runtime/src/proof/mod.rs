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

/// The verdict depends on the inputs alone, so it stands until one of them changes.
pub(crate) struct Proof {
    /// The steps that ask about the launch, and those that combine others, each with its position.
    inputs: Vec<(usize, Entry)>,
    operations: Vec<(usize, Entry)>,
    claims: Vec<Entry>,
    /// Each step's interval in the latest launch.
    values: Vec<Interval>,
    verdict: Option<bool>,
}

type Entry = (u8, usize, usize);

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
        let (mut inputs, mut operations) = (Vec::new(), Vec::new());
        let (mut claims, mut values) = (Vec::new(), Vec::new());
        for entry in text.split_terminator(';') {
            let mut words = entry.split(' ');
            let op = *words.next()?.as_bytes().first()?;
            let (a, b) = (words.next()?, words.next()?);
            let entry = || -> Option<Entry> { Some((op, a.parse().ok()?, b.parse().ok()?)) };
            let mut value = Interval::UNDEFINED;
            match op {
                b'P' | b'E' | b'S' | b'D' => {
                    claims.push(entry()?);
                    continue;
                }
                b'c' => value = Interval::new(a.parse().ok()?, b.parse().ok()?),
                b'B' if is_for_pocl => return None,
                b'B' => continue,
                b'?' => {}
                _ if b"sukbiGLWglwo".contains(&op) => inputs.push((values.len(), entry()?)),
                // A later step would still hold its value from the last launch.
                _ => operations.push((values.len(), entry().filter(|&(_, a, b)| a.max(b) < values.len())?)),
            }
            values.push(value);
        }
        (values.len() <= MAX_STEPS).then_some(Self { inputs, operations, claims, values, verdict: None })
    }

    #[inline]
    pub fn holds(&mut self, launch: &impl Launch) -> bool {
        for &(position, input) in &self.inputs {
            let value = ask(launch, input).unwrap_or(Interval::UNDEFINED);
            if self.values[position] != value {
                self.verdict = None;
                self.values[position] = value;
            }
        }
        self.verdict.unwrap_or_else(|| self.evaluate())
    }

    fn evaluate(&mut self) -> bool {
        let values = &mut self.values[..];
        for &(position, (op, left, right)) in &self.operations {
            values[position] = values[left].apply(op, values[right]);
        }
        let is_met = |&(claim, left, right): &Entry| values[left].satisfies(claim, values[right]);
        *self.verdict.insert(self.claims.iter().all(is_met))
    }
}

#[inline]
fn ask(launch: &impl Launch, (op, a, b): Entry) -> Option<Interval> {
    let value = match op {
        b'u' => launch.integer(a)?.into(),
        b's' => (launch.integer(a)?.cast_signed() << (64 - b) >> (64 - b)).into(),
        b'k' => launch.constant(a)?,
        b'b' => launch.bytes(a)?.into(),
        b'i' => launch.image_size(a)?[b].into(),
        _ => return Some(launch.range().query(op, a)),
    };
    Some(Interval::new(value, value))
}

impl Range {
    #[inline]
    fn query(&self, query: u8, dimension: usize) -> Interval {
        let is_used = dimension < self.dimensions as usize;
        let size = if is_used { self.global[dimension] } else { 1 };
        let offset = i128::from(if is_used { self.offset[dimension] } else { 0 });
        // With no local size given, the driver may choose any.
        let (least, most) =
            self.local.filter(|_| is_used).map_or((1, size), |local| (local[dimension], local[dimension]));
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A signed argument, a buffer's bytes and a global size.
    struct Numbers(i32, u64, u64);

    impl Launch for Numbers {
        fn integer(&self, _: usize) -> Option<u64> {
            Some(self.0.cast_unsigned().into())
        }

        fn bytes(&self, _: usize) -> Option<u64> {
            Some(self.1)
        }

        fn image_size(&self, _: usize) -> Option<[u64; 3]> {
            None
        }

        fn constant(&self, _: usize) -> Option<i128> {
            None
        }

        fn range(&self) -> Range {
            Range { dimensions: 1, global: [self.2, 1, 1], offset: [0; 3], local: None }
        }
    }

    #[test]
    fn a_verdict_follows_every_change_of_input() {
        // For `bytes[get_global_id(0) + shift]`.
        let text = "s 0 32;b 1 0;G 0 0;c 1 1;+ 2 0;+ 4 3;P 4 0;E 5 1;";
        let mut proof = Proof::parse(text, false).unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let (shift, bytes, size) = (random.i32(-1..2), random.u64(1..4), random.u64(1..3));
            let fits = u64::try_from(shift).is_ok_and(|shift| shift + size <= bytes);
            assert_eq!(proof.holds(&Numbers(shift, bytes, size)), fits);
        }
    }
}
