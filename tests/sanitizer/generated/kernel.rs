//! Random kernels whose accesses depend only on ids, so that the host can list them.

use fastrand::Rng;
use std::fmt::{self, Write};

/// The size of `memory`, which is global, and of `tile`, which is `__local`.
pub const WORDS: usize = 512;
/// The line of the first step.
pub const FIRST_LINE: usize = 7;

/// It runs its steps `rounds` times.
#[derive(Clone)]
pub struct Kernel {
    pub groups: usize,
    pub group_size: usize,
    pub rounds: usize,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Barrier { local: bool, global: bool },
    Access(Access),
}

#[derive(Clone, Copy)]
pub struct Access {
    pub is_local: bool,
    pub kind: Kind,
    /// In bytes.
    pub width: usize,
    /// In units of the width, and wrapped into the array.
    pub index: Linear,
    /// It is made only if this is a multiple of `period`.
    pub condition: Linear,
    pub period: usize,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Read,
    Atomic,
    /// Every byte is set to the low byte of this.
    Write(Linear),
}

/// Multiples of the global id, the local id, the group and the round, and then a constant.
#[derive(Clone, Copy)]
pub struct Linear([usize; 5]);

impl Linear {
    fn random(rng: &mut Rng, most: usize) -> Self {
        let mut factors = [0, 0, 0, rng.choice([0, 0, 1, 4]).unwrap(), rng.usize(..most)];
        if let Some(factor) = factors[..3].get_mut(rng.choice([0, 0, 1, 1, 2, 3]).unwrap()) {
            *factor = rng.choice([1, 1, 1, 2, 3, 4 * WORDS - 1]).unwrap();
        }
        Self(factors)
    }

    pub fn at(self, values: [usize; 4]) -> usize {
        values.iter().zip(self.0).map(|(value, factor)| value * factor).sum::<usize>() + self.0[4]
    }
}

impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms = self.0.iter().zip(["g", "l", "group", "round"]).filter(|(factor, _)| **factor != 0);
        f.write_char('(')?;
        terms.try_for_each(|(factor, name)| write!(f, "{factor} * {name} + "))?;
        write!(f, "{})", self.0[4])
    }
}

impl Step {
    pub fn random(rng: &mut Rng) -> Self {
        if rng.u8(..5) == 0 {
            let (local, global) = rng.choice([(true, false), (true, false), (false, true), (true, true)]).unwrap();
            return Self::Barrier { local, global };
        }
        let value = Linear::random(rng, 2);
        let kind = rng.choice([Kind::Read, Kind::Read, Kind::Write(value), Kind::Write(value), Kind::Atomic]).unwrap();
        let width = if matches!(kind, Kind::Atomic) { 4 } else { rng.choice([1, 2, 4, 4, 4, 8, 16]).unwrap() };
        let (index, condition, period) =
            (Linear::random(rng, 6), Linear::random(rng, 8), rng.choice([1, 1, 2, 7, 31]).unwrap());
        Self::Access(Access { is_local: rng.bool(), kind, width, index, condition, period })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Access { is_local, kind, width, index, condition, period } = match *self {
            Self::Access(access) => access,
            Self::Barrier { local, global } => {
                let fences = [(local, "CLK_LOCAL_MEM_FENCE"), (global, "CLK_GLOBAL_MEM_FENCE")];
                let fences = Vec::from_iter(fences.into_iter().filter(|fence| fence.0).map(|fence| fence.1));
                return write!(f, "barrier({});", fences.join(" | "));
            }
        };
        let (space, array) = if is_local { ("local", "tile") } else { ("global", "memory") };
        let (index, ty) = (
            format!("{index} % {}", 4 * WORDS / width),
            ["uchar", "ushort", "uint", "uint2", "uint4"][width.ilog2() as usize],
        );
        let place = format!("(({space} {ty} *){array})[{index}]");
        write!(f, "if ({condition} % {period} == 0) ")?;
        match (kind, width) {
            (Kind::Atomic, _) => write!(f, "atomic_inc({array} + {index});"),
            (Kind::Read, 8) => write!(f, "sum += vload2({index}, {array}).xyxy;"),
            (Kind::Read, _) => write!(f, "sum += {place};"),
            (Kind::Write(value), 8) => write!(f, "vstore2((uint2)({value} % 256 * 0x01010101), {index}, {array});"),
            (Kind::Write(value), _) => write!(f, "{place} = ({ty})({value} % 256 * 0x01010101);"),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel void k(global uint *memory, global uint4 *sums) {{")?;
        writeln!(f, "local uint tile[{WORDS}] __attribute__((aligned(16))); uint4 sum = 0;")?;
        writeln!(f, "uint g = get_global_id(0), l = get_local_id(0), group = get_group_id(0);")?;
        writeln!(f, "for (uint i = l; i < {WORDS}; i += get_local_size(0)) tile[i] = 0;")?;
        writeln!(f, "barrier(CLK_LOCAL_MEM_FENCE);\nfor (uint round = 0; round < {}; round++) {{", self.rounds)?;
        self.steps.iter().try_for_each(|step| writeln!(f, "{step}"))?;
        writeln!(f, "}}\nsums[g] = sum;\n}}")
    }
}
