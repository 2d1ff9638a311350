//! Messages as the manual shows them.

/// Whether `message` is `pattern` with some text for each `…`.
pub fn fits(pattern: &str, message: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('…') else { return pattern == message };
    let Some(tail) = message.strip_prefix(first) else { return false };
    (0..=tail.len()).any(|at| tail.get(at..).is_some_and(|tail| fits(rest, tail)))
}
