//! Sets of integers, as their least and greatest members.

/// Larger than any value of C, and small enough that sums never overflow.
const LIMIT: i128 = 1 << 100;

/// Empty, when `low > high`, for a value on a path that no work-item takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    low: i128,
    high: i128,
}

impl Interval {
    /// The result of an overflow or the like. No condition narrows it, and it satisfies no claim.
    pub const UNDEFINED: Self = Self { low: -LIMIT, high: LIMIT };
    const EMPTY: Self = Self { low: 1, high: 0 };

    #[inline]
    pub fn new(low: i128, high: i128) -> Self {
        if low > high {
            Self::EMPTY
        } else if low <= -LIMIT || high >= LIMIT {
            Self::UNDEFINED
        } else {
            Self { low, high }
        }
    }

    fn is_empty(self) -> bool {
        self.low > self.high
    }

    fn is_undefined(self) -> bool {
        self.high == LIMIT
    }

    fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// For an operation that is monotonic in each operand.
    fn corners(self, other: Self, operation: impl Fn(i128, i128) -> i128) -> Self {
        let [a, b, c, d] = [
            operation(self.low, other.low),
            operation(self.low, other.high),
            operation(self.high, other.low),
            operation(self.high, other.high),
        ];
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// | `op` | Result |
    /// |---|---|
    /// | `+ * / % &`, `m`, `M` | as in C, on unbounded integers; minimum; maximum |
    /// | `_`, `p` | division rounding down; two to the power `self`, which must be below `other` |
    /// | `\|`, `^` | union; intersection |
    /// | `<`, `>`, `!` | the part that can be at most, at least, or other than `other` |
    /// | `f`, `r` | `self` if it lies within `other`; else undefined, or `other` |
    #[inline]
    pub fn apply(self, op: u8, other: Self) -> Self {
        let Self { low, high } = self;
        match op {
            b'|' if self.is_empty() => other,
            b'|' if other.is_empty() => self,
            _ if self.is_empty() || other.is_empty() => Self::EMPTY,
            b'f' | b'r' if self.is_within(other) => self,
            b'r' => other,
            _ if self.is_undefined() => Self::UNDEFINED,
            b'^' => Self::new(low.max(other.low), high.min(other.high)),
            b'<' => Self::new(low, high.min(other.high)),
            b'>' => Self::new(low.max(other.low), high),
            b'!' if other.low == other.high => {
                Self::new(low + i128::from(low == other.low), high - i128::from(high == other.low))
            }
            b'!' => self,
            _ if other.is_undefined() => Self::UNDEFINED,
            b'+' => Self::new(low + other.low, high + other.high),
            b'*' => self.corners(other, product),
            b'|' => Self::new(low.min(other.low), high.max(other.high)),
            b'm' => Self::new(low.min(other.low), high.min(other.high)),
            b'M' => Self::new(low.max(other.low), high.max(other.high)),
            b'/' if other.low > 0 => self.corners(other, |a, b| a / b),
            b'_' if other.low > 0 => self.corners(other, i128::div_euclid),
            b'%' if other.low > 0 => Self::new(low.min(0).max(1 - other.high), high.max(0).min(other.high - 1)),
            b'&' => match (low >= 0, other.low >= 0) {
                (true, true) => Self::new(0, high.min(other.high)),
                (true, false) => Self::new(0, high),
                (false, true) => Self::new(0, other.high),
                (false, false) => Self::UNDEFINED,
            },
            b'p' if low >= 0 && high < other.low.min(64) => Self::new(1 << low, 1 << high),
            _ => Self::UNDEFINED,
        }
    }

    pub fn satisfies(self, claim: u8, other: Self) -> bool {
        match claim {
            _ if self.is_empty() => true,
            _ if self.is_undefined() => false,
            b'P' => self.low >= 0,
            _ if other.is_empty() || other.is_undefined() => false,
            b'E' => self.high <= other.low,
            b'S' => self.is_within(other),
            _ => self.low == self.high && self.low.checked_rem(other.low) == Some(0),
        }
    }
}

fn product(a: i128, b: i128) -> i128 {
    // Checked 128-bit multiplication is a library call, and nearly every factor is small.
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => i128::from(a) * i128::from(b),
        _ => a.saturating_mul(b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_intervals() -> impl Iterator<Item = Interval> {
        (-5..=5).flat_map(|low| (low..=5).map(move |high| Interval::new(low, high)))
    }

    fn concrete(op: u8, a: i128, b: i128) -> Option<i128> {
        match op {
            b'+' => Some(a + b),
            b'*' => Some(a * b),
            b'/' => a.checked_div(b),
            b'_' => a.checked_div_euclid(b),
            b'%' => a.checked_rem(b),
            b'&' => Some(a & b),
            b'p' => (0..b).contains(&a).then(|| 1 << a),
            b'm' => Some(a.min(b)),
            b'M' => Some(a.max(b)),
            b'|' => Some(if (a + b) % 2 == 0 { a } else { b }),
            b'^' => (a == b).then_some(a),
            b'<' => (a <= b).then_some(a),
            b'>' => (a >= b).then_some(a),
            _ => (a != b).then_some(a),
        }
    }

    #[test]
    fn every_operation_covers_all_its_results() {
        for &op in b"+*/_%&pmM|^<>!" {
            for (x, y) in small_intervals().flat_map(|x| small_intervals().map(move |y| (x, y))) {
                let result = x.apply(op, y);
                for (a, b) in (x.low..=x.high).flat_map(|a| (y.low..=y.high).map(move |b| (a, b))) {
                    let covered = concrete(op, a, b).is_none_or(|value| (result.low..=result.high).contains(&value));
                    assert!(covered, "{a} {} {b} is outside {result:?}", op as char);
                }
            }
        }
    }

    #[test]
    fn an_overflow_stays_undefined_whatever_is_tested_later() {
        let overflowed = Interval::new(0, 300).apply(b'f', Interval::new(0, 255));
        let narrowed = overflowed.apply(b'<', Interval::new(3, 3)).apply(b'>', Interval::new(0, 0));
        assert!(!narrowed.satisfies(b'E', Interval::new(1000, 1000)));
        let huge = Interval::new(0, u64::MAX.into());
        assert_eq!(huge.apply(b'*', huge), Interval::UNDEFINED);
    }
}
