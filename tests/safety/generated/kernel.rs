//! Puts a kernel together from a seed.

use super::grammar::{Expander, Mode};
use super::part::{Effect, Part};
use super::{bounds, defined, miscompiled, parting, undefined};
use fastrand::Rng;

pub const MAX_PARTS: usize = 6;

/// The arguments that come before the parts' own buffers.
const PARAMETERS: &str = "global uint *results, global const int *in, int n, int m, int step, int p, int q, uint u,
                long w, float f, Shape shape, int2 origin";

/// `results` has a row for failed expectations, then two for each part.
const PROLOGUE: &str =
    "    int x = get_global_id(0), y = get_global_id(1), me = get_local_id(0), group = get_group_id(0);
    int flat = get_local_id(1) * get_local_size(0) + me, largest = 0;
    int item = y * get_global_size(0) + x, items = get_global_size(0) * get_global_size(1);
    uint hash = x;
";

pub struct Kernel {
    pub seed: u64,
    pub source: String,
    pub flags: Vec<String>,
    /// The name of each part, and what it does to its buffer.
    pub parts: Vec<(&'static str, Mode)>,
    /// With tame arguments and no access out of bounds, C gives it one meaning.
    pub is_defined: bool,
    pub has_risky_barrier: bool,
    /// One size for all its launches, since PoCL compiles again for each.
    pub global: [usize; 3],
    pub local: [usize; 3],
}

pub fn all_parts() -> impl Iterator<Item = &'static Part> {
    [bounds::PARTS, defined::PARTS, miscompiled::PARTS, parting::PARTS, undefined::PARTS].into_iter().flatten()
}

impl Kernel {
    /// With `only`, every part comes from that template.
    pub fn new(seed: u64, only: Option<&Part>) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (parts, is_defined) = match only {
            Some(part) => {
                let is_defined = bounds::PARTS.iter().chain(defined::PARTS).any(|other| other.name == part.name);
                (vec![*part; rng.usize(1..=2)], is_defined)
            }
            None if seed % 20 == 19 => (choose_parts(rng, &[miscompiled::PARTS, bounds::PARTS, defined::PARTS]), false),
            None if seed % 10 == 9 => (choose_parts(rng, &[parting::PARTS, bounds::PARTS, defined::PARTS]), false),
            None if seed % 5 < 2 => (choose_parts(rng, &[bounds::PARTS, bounds::PARTS, defined::PARTS]), true),
            None => (choose_parts(rng, &[undefined::PARTS, undefined::PARTS, bounds::PARTS, defined::PARTS]), false),
        };
        let has = |effect| parts.iter().any(|part| part.effect == effect);
        let may_race = !is_defined && rng.u8(..8) == 0;
        let modes = [Mode::Read, Mode::Store, Mode::Store, if may_race { Mode::Race } else { Mode::Atomic }];
        let modes: Vec<_> = parts.iter().map(|_| modes[rng.usize(..modes.len())]).collect();
        let (width, height) = (16 << rng.u8(..3), 1 << rng.u8(..3));
        Self {
            seed,
            source: source(rng, &parts, &modes),
            flags: Vec::from_iter(has(Effect::FastMath).then(|| "-cl-fast-relaxed-math".to_owned())),
            parts: parts.iter().map(|part| part.name).zip(modes).collect(),
            is_defined,
            has_risky_barrier: has(Effect::RiskyBarrier),
            global: [width, height, 1],
            local: [4 << rng.u8(..3), height.min(1 << rng.u8(..2)), 1],
        }
    }

    pub fn races(&self) -> bool {
        self.parts.iter().any(|&(_, mode)| mode == Mode::Race)
    }

    /// Whether two builds must compute the same. Fast math lets each give its own numbers.
    pub fn is_repeatable(&self) -> bool {
        self.flags.is_empty()
    }
}

/// The first part is from the first list.
fn choose_parts(rng: &mut Rng, lists: &[&[Part]]) -> Vec<Part> {
    let mut parts = Vec::from_iter((0..rng.usize(2..=MAX_PARTS)).map(|index| {
        let list = lists[if index == 0 { 0 } else { rng.usize(..lists.len()) }];
        list[rng.usize(..list.len())]
    }));
    rng.shuffle(&mut parts);
    let has_barrier = |effect| matches!(effect, Effect::Barrier | Effect::RiskyBarrier | Effect::ReturnBeforeBarrier);
    if parts.iter().any(|part| has_barrier(part.effect)) {
        parts.sort_by_key(|part| (part.effect == Effect::DivergentReturn, part.effect == Effect::ReturnBeforeBarrier));
    }
    parts
}

fn source(rng: &mut Rng, parts: &[Part], modes: &[Mode]) -> String {
    let mut helpers = "typedef struct { int width, height, offset, stride; } Shape;\n".to_owned();
    let (mut parameters, mut body) = (PARAMETERS.to_owned(), PROLOGUE.to_owned());
    for (index, (part, &mode)) in parts.iter().zip(modes).enumerate() {
        let mut expander = Expander { rng, part: index, mode };
        if !part.helpers.is_empty() {
            helpers += &(expander.expand(part.helpers) + "\n");
        }
        parameters += &expander.expand(", $space int *$b");
        if part.body.contains("tile$k") {
            body += &expander.expand("    local int tile$k[64];\n");
        }
        body += &format!(
            "    {{ // {}\n        int fuel = 0;\n        {}\n    }}\n",
            part.name,
            expander.expand(part.body)
        );
        let row = 2 * index + 1;
        body += &format!("    results[{row} * items + item] = hash; results[{} * items + item] = largest;\n", row + 1);
    }
    format!("{helpers}\nkernel void generated({parameters}) {{\n{body}}}\n")
}
