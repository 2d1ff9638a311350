//! Timing contenders in turns, and printing the outcome.

use crate::Result;
use std::fmt::Debug;
use std::time::Instant;

/// Rounds go on for this many seconds, within the two limits below.
const SECONDS: f64 = 1.5;
const FEWEST_ROUNDS: usize = 15;
const MOST_ROUNDS: usize = 301;
/// A turn repeats its work until it lasts about this many seconds.
const TURN: f64 = 0.002;

/// The median seconds that one piece of work takes each contender.
///
/// `work(contender, count)` must do it `count` times and wait for the device. Each round gives every
/// contender a turn, in a new order, so that drift and noise fall on all alike.
pub fn medians<C: Copy, const N: usize>(
    contenders: [C; N],
    mut work: impl FnMut(C, u32) -> Result,
) -> Result<[f64; N]> {
    let mut time = |index: usize, count: u32| -> Result<f64> {
        let start = Instant::now();
        work(contenders[index], count)?;
        Ok(start.elapsed().as_secs_f64() / f64::from(count))
    };
    // The first turn builds programs and faults pages in.
    let mut counts = [1; N];
    for (index, count) in counts.iter_mut().enumerate() {
        time(index, 1)?;
        // The better of two, so that one stall does not settle on too small a count.
        while time(index, *count)?.min(time(index, *count)?) * f64::from(*count) < TURN {
            *count *= 2;
        }
    }
    // Waiting costs the same in each turn, so close rivals must spread it over equal counts.
    let most = counts.into_iter().max().unwrap_or(1);
    let counts = counts.map(|count| if count * 8 >= most { most } else { count });

    let mut samples = [const { Vec::new() }; N];
    let mut order: [usize; N] = std::array::from_fn(|index| index);
    let (start, mut random) = (Instant::now(), fastrand::Rng::with_seed(1));
    for round in 0..MOST_ROUNDS {
        if round >= FEWEST_ROUNDS && start.elapsed().as_secs_f64() > SECONDS {
            break;
        }
        random.shuffle(&mut order);
        for index in order {
            samples[index].push(time(index, counts[index])?);
        }
    }
    Ok(samples.map(median))
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-4 => format!("{:.2} µs", seconds * 1e6),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

pub fn ratio(a: f64, b: f64) -> String {
    format!("{:.2}x", a / b)
}

/// Starts a Markdown table.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |", columns.join(" | "));
    println!("|{}", "---|".repeat(columns.len()));
}

pub fn row(label: &str, cells: impl IntoIterator<Item = String>) {
    let cells: Vec<String> = cells.into_iter().collect();
    println!("| {label} | {} |", cells.join(" | "));
}

/// Fails unless the results that `who` gave are right.
pub fn verify(who: impl Debug, are_right: bool) -> Result {
    if are_right { Ok(()) } else { Err(format!("{who:?} gave a wrong result").into()) }
}
