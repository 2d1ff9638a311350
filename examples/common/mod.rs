//! The CPU's answer for collatz.cl.

pub fn collatz_steps(start: u32) -> u32 {
    let next = |&n: &u64| (n > 1).then_some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
    std::iter::successors(Some(start.into()), next).count() as u32 - 1
}
