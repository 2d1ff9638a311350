//! Each workload's data, launch and reference. A CPU gets smaller sizes where the work is heavy.

use super::{Outcome, Way, compare};
use crate::{Result, Rig};
use cl_kernels::{Buffer, Float4, Global, LocalMem, Uchar4, global, local};
use fastrand::Rng;

type Case = fn(&Rig) -> Result<(String, Outcome)>;

pub const ALL: [Case; 8] = [saxpy, reduce, matmul, stencil, histogram, spmv, nbody, blur];

/// Launches `Kernel(queue).setter(value)…` in one of the three ways.
macro_rules! launch {
    ($way:expr, $global:expr, $kernel:ident($queue:expr) $(.$setter:ident($value:expr))*) => {
        match $way {
            Way::Unchecked => {
                let (call, global) = (crate::kernels::$kernel::new($queue)$(.$setter($value))*, $global);
                // SAFETY: each case's sizes match its buffers, as its two safe launches confirm.
                unsafe { call.launch_unchecked(global) }
            }
            Way::Safe => crate::kernels::$kernel::new($queue)$(.$setter($value))*.launch($global),
            Way::Unprovable => crate::unprovable::$kernel::new($queue)$(.$setter($value))*.launch($global),
        }
    };
}

fn random<T>(seed: u64, len: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut random = Rng::with_seed(seed);
    (0..len).map(|_| make(&mut random)).collect()
}

fn is_close(got: f32, expected: f32) -> bool {
    (got - expected).abs() <= 1e-3 * expected.abs().max(1.0)
}

/// The first, the last and a spread of other indices, for references that are slow to compute.
fn some_of(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by((len / 1000) | 1).chain([len - 1])
}

fn saxpy(rig: &Rig) -> Result<(String, Outcome)> {
    const N: usize = 1 << 24;
    let input = random(1, N, Rng::f32);
    let x = Buffer::from_slice(&rig.queue, &input)?;
    let outcome = compare(
        rig,
        "saxpy",
        N,
        |way, y| launch!(way, global![N].local(local![256]), Saxpy(&rig.queue).a(2.0).x(&x).y(y).n(N as i32)),
        |y| y.iter().zip(&input).all(|(&y, x)| y == 2.0 * x),
    )?;
    Ok(("saxpy, 2^24 floats".into(), outcome))
}

fn reduce(rig: &Rig) -> Result<(String, Outcome)> {
    let (n, groups) = if rig.is_cpu() { (1 << 24, 4096) } else { (1 << 26, 1024) };
    let data = random(2, n, Rng::f32);
    let input = Buffer::from_slice(&rig.queue, &data)?;
    let mut expected = vec![0.0; groups];
    for (index, share) in data.chunks(256).enumerate() {
        expected[index % groups] += share.iter().sum::<f32>();
    }
    let (global, scratch) = (Global::new([groups * 256])?.local(local![256]), LocalMem::elements(256));
    let outcome = compare(
        rig,
        "reduce",
        groups,
        |way, sums| launch!(way, global, Reduce(&rig.queue).input(&input).sums(sums).scratch(scratch).n(n as i32)),
        |sums| sums.iter().zip(&expected).all(|(&got, &sum)| is_close(got, sum)),
    )?;
    Ok((format!("reduction, 2^{} floats", n.ilog2()), outcome))
}

fn matmul(rig: &Rig) -> Result<(String, Outcome)> {
    let n = if rig.is_cpu() { 500 } else { 2000 };
    let (left, right) = (random(3, n * n, Rng::f32), random(4, n * n, Rng::f32));
    let (a, b) = (Buffer::from_slice(&rig.queue, &left)?, Buffer::from_slice(&rig.queue, &right)?);
    let (global, side) = (Global::new([n, n])?.round_up(local![16, 16]), n as i32);
    let product = |at: usize| (0..n).map(|k| left[at / n * n + k] * right[k * n + at % n]).sum();
    let outcome = compare(
        rig,
        "matmul",
        n * n,
        |way, c| launch!(way, global, Matmul(&rig.queue).a(&a).b(&b).c(c).m(side).n(side).k(side)),
        |c| some_of(n * n).all(|at| is_close(c[at], product(at))),
    )?;
    Ok((format!("tiled matrix product, {n} x {n}"), outcome))
}

fn stencil(rig: &Rig) -> Result<(String, Outcome)> {
    const N: usize = 4096;
    let heat = random(5, N * N, Rng::f32);
    let before = Buffer::from_slice(&rig.queue, &heat)?;
    let (global, side) = (global![N, N].local(local![32, 8]), N as i32);
    let step = |at: usize| {
        if [at % N, at / N].iter().any(|axis| [0, N - 1].contains(axis)) {
            return heat[at];
        }
        heat[at] + 0.2 * (heat[at - 1] + heat[at + 1] + heat[at - N] + heat[at + N] - 4.0 * heat[at])
    };
    let outcome = compare(
        rig,
        "stencil",
        N * N,
        |way, after| {
            launch!(way, global, Stencil(&rig.queue).before(&before).after(after).width(side).height(side).rate(0.2))
        },
        |after| (0..N * N).all(|at| is_close(after[at], step(at))),
    )?;
    Ok((format!("five-point stencil, {N} x {N}"), outcome))
}

fn histogram(rig: &Rig) -> Result<(String, Outcome)> {
    let n = if rig.is_cpu() { 1 << 23 } else { 1 << 26 };
    let bytes = random(6, n, |random| random.u8(..));
    let data = Buffer::from_slice(&rig.queue, &bytes)?;
    let mut expected = [0_u32; 256];
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    let global = global![1024 * 256].local(local![256]);
    let outcome = compare(
        rig,
        "histogram",
        256,
        |way, counts| launch!(way, global, Histogram(&rig.queue).data(&data).counts(counts).n(n as i32)),
        |counts| counts == expected,
    )?;
    Ok((format!("histogram, 2^{} bytes", n.ilog2()), outcome))
}

/// Rows of 5 to 27 entries near the diagonal, as a mesh gives.
fn spmv(rig: &Rig) -> Result<(String, Outcome)> {
    const ROWS: i32 = 1_000_000;
    let (mut starts, mut indices, mut shape) = (vec![0], Vec::new(), Rng::with_seed(7));
    for row in 0..ROWS {
        let start = indices.len();
        indices.extend((0..shape.u32(5..=27)).map(|_| (row + shape.i32(-2000..=2000)).rem_euclid(ROWS)));
        indices[start..].sort_unstable();
        starts.push(indices.len() as i32);
    }
    let (entries, vector) = (random(8, indices.len(), Rng::f32), random(9, ROWS as usize, Rng::f32));
    let queue = &rig.queue;
    let (row_starts, columns) = (Buffer::from_slice(queue, &starts)?, Buffer::from_slice(queue, &indices)?);
    let (values, x) = (Buffer::from_slice(queue, &entries)?, Buffer::from_slice(queue, &vector)?);
    let global = global![ROWS].round_up(local![256]);
    let product =
        |row: &[i32]| (row[0] as usize..row[1] as usize).map(|at| entries[at] * vector[indices[at] as usize]).sum();
    let outcome = compare(
        rig,
        "spmv",
        ROWS as usize,
        |way, y| {
            launch!(
                way,
                global,
                Spmv(queue).row_starts(&row_starts).columns(&columns).values(&values).x(&x).y(y).rows(ROWS)
            )
        },
        |y| y.iter().zip(starts.windows(2)).all(|(&y, row)| is_close(y, product(row))),
    )?;
    Ok(("sparse product, 10^6 rows of about 16".into(), outcome))
}

fn nbody(rig: &Rig) -> Result<(String, Outcome)> {
    const SOFTENING: f32 = 0.01;
    let n = if rig.is_cpu() { 4000 } else { 65_000 };
    let points = random(10, n, |random| [random.f32(), random.f32(), random.f32(), 1.0 / n as f32]);
    let bodies: Vec<_> = points.iter().copied().map(Float4::new).collect();
    let bodies = Buffer::from_slice(&rig.queue, &bodies)?;
    let (global, tile) = (Global::new([n])?.round_up(local![256]), LocalMem::elements(256));
    let pull = |own: [f32; 4]| {
        points.iter().fold([0.0; 3], |sum, other| {
            let d = [0, 1, 2].map(|axis| other[axis] - own[axis]);
            let square = d.iter().map(|d| d * d).sum::<f32>() + SOFTENING;
            [0, 1, 2].map(|axis| sum[axis] + d[axis] * other[3] / (square * square.sqrt()))
        })
    };
    let outcome = compare(
        rig,
        "nbody",
        n,
        |way, out| {
            launch!(
                way,
                global,
                Nbody(&rig.queue).bodies(&bodies).accelerations(out).tile(tile).n(n as i32).softening(SOFTENING)
            )
        },
        |out| {
            some_of(n)
                .all(|at| <[f32; 4]>::from(out[at]).into_iter().zip(pull(points[at])).all(|(a, b)| is_close(a, b)))
        },
    )?;
    Ok((format!("n-body, {n} bodies"), outcome))
}

fn blur(rig: &Rig) -> Result<(String, Outcome)> {
    let (width, height) = if rig.is_cpu() { (1920, 1080) } else { (3840, 2160) };
    let pixels = random(11, width * height, |random| random.u32(..).to_le_bytes());
    let taps = [1.0, 4.0, 6.0, 4.0, 1.0];
    let square: Vec<f32> = taps.iter().flat_map(|y| taps.map(|x| x * y / 256.0)).collect();
    let input: Vec<_> = pixels.iter().copied().map(Uchar4::new).collect();
    let (input, weights) = (Buffer::from_slice(&rig.queue, &input)?, Buffer::from_slice(&rig.queue, &square)?);
    let global = Global::new([width, height])?.round_up(local![16, 16]);
    let blurred = |at: usize, channel: usize| {
        let near = |centre: usize, tap: usize, size: usize| (centre + tap).saturating_sub(2).min(size - 1);
        let pixel = |tap: usize| pixels[near(at / width, tap / 5, height) * width + near(at % width, tap % 5, width)];
        (0..25).map(|tap| square[tap] * f32::from(pixel(tap)[channel])).sum::<f32>().round_ties_even() as u8
    };
    let outcome = compare(
        rig,
        "blur",
        pixels.len(),
        |way, output| {
            launch!(
                way,
                global,
                Blur(&rig.queue)
                    .input(&input)
                    .output(output)
                    .weights(&weights)
                    .width(width as i32)
                    .height(height as i32)
                    .radius(2)
            )
        },
        |output| {
            some_of(pixels.len())
                .all(|at| <[u8; 4]>::from(output[at]) == [0, 1, 2, 3].map(|channel| blurred(at, channel)))
        },
    )?;
    Ok((format!("5 x 5 blur, {width} x {height}"), outcome))
}
