//! The values that a generated kernel is launched with.

use super::grammar::Mode;
use super::kernel::Kernel;
use fastrand::Rng;
use std::fmt;

/// Enough elements for nearly every part, if the arguments are tame.
pub const ROOMY: usize = 4096;

const EXTREMES: [i32; 10] = [i32::MAX, i32::MAX - 1, i32::MIN, i32::MIN + 1, -1, 0, 1 << 30, 1 << 24, 65536, 255];

#[derive(Clone)]
pub struct Arguments {
    /// Tame arguments are so small that only the undefined parts overflow.
    pub is_tame: bool,
    /// The elements of each part's buffer.
    pub lens: Vec<usize>,
    input: Vec<i32>,
    /// `n`, `m`, `step`, `p`, `q` and `u`. The first three count rounds of loops, and so are always small.
    scalars: [i32; 6],
    w: i64,
    f: f32,
    shape: [i32; 4],
    origin: [i32; 2],
}

impl Arguments {
    pub fn new(rng: &mut Rng, kernel: &Kernel, is_tame: bool) -> Self {
        let fewest = if is_tame { 4 } else { 0 };
        let [n, m, height] = [24, 24, 6].map(|most| rng.i32(fewest..=most));
        let step = rng.i32(1..=4);
        let mut any = |most: i32| match if is_tame { 0 } else { rng.u8(..5) } {
            0..=2 => rng.i32(1..=most),
            3 => rng.i32(-3..=1),
            _ => EXTREMES[rng.usize(..EXTREMES.len())],
        };
        Self {
            is_tame,
            lens: vec![ROOMY; kernel.parts.len()],
            input: (0..64).map(|_| any(40)).collect(),
            scalars: [n, m, step, any(12), any(4), any(40)],
            shape: [any(24), height, any(8), any(32)],
            origin: [any(6), any(3)],
            w: match any(40) {
                i32::MAX => i64::MAX,
                i32::MIN => i64::MIN,
                other => other.into(),
            },
            f: if is_tame { 1.5 } else { [f32::NAN, f32::INFINITY, -1e30, 3e9, -0.5, 0.0][rng.usize(..6)] },
        }
    }

    pub fn with_len(&self, part: usize, len: usize) -> Self {
        let mut changed = self.clone();
        changed.lens[part] = len;
        changed
    }

    /// The bytes of each argument, in the kernel's order.
    pub fn bytes(&self, kernel: &Kernel) -> Vec<Vec<u8>> {
        let bytes = |values: &[i32]| bytemuck::cast_slice(values).to_vec();
        let items: usize = kernel.global.iter().product();
        let mut all = vec![vec![0; 4 * items * (1 + 2 * kernel.parts.len())], bytes(&self.input)];
        all.extend(self.scalars.map(|scalar| bytes(&[scalar])));
        all.extend([self.w.to_ne_bytes().into(), self.f.to_ne_bytes().into(), bytes(&self.shape), bytes(&self.origin)]);
        let pattern = bytes(&Vec::from_iter((0..61).map(|index| index * 7 % 61)));
        all.extend(kernel.parts.iter().zip(&self.lens).map(|(&(_, mode), &len)| match mode {
            Mode::Read => pattern.repeat(len.div_ceil(61))[..4 * len].to_vec(),
            _ => vec![0; 4 * len],
        }));
        all
    }
}

impl fmt::Display for Arguments {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lens, scalars: [n, m, step, p, q, u], w, f, shape, origin, .. } = self;
        write!(
            out,
            "lens={lens:?} n={n} m={m} step={step} p={p} q={q} u={u} w={w} f={f} shape={shape:?} origin={origin:?}"
        )
    }
}
