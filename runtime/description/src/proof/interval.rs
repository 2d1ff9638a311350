//! Sets of integers, as their least and greatest members and a power of two that divides them all.

use borsh::{BorshDeserialize, BorshSerialize};

/// Stands for no bound. It is larger than any value of C, and small enough that sums never overflow.
const INFINITY: i128 = 1 << 100;
const MOST_ZEROS: u8 = 64;

/// A set of integers. It is empty for a value on a path that no work-item takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Interval {
    low: i128,
    high: i128,
    /// How many of the lowest bits are zero in every member.
    zeros: u8,
}

/// An operation on unbounded integers. Its result holds that of any member of each operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Operation {
    /// The sum.
    Add,
    /// The product.
    Multiply,
    /// C's division, in which a divisor of zero counts as one.
    Divide,
    /// Its remainder.
    Remainder,
    /// Division by a positive number, rounding down.
    FloorDivide,
    /// Division by a positive number, of only those members that it divides.
    ExactDivide,
    /// Bitwise and.
    BitAnd,
    /// Bitwise or.
    BitOr,
    /// Bitwise exclusive or.
    BitXor,
    /// Two to the power of the left, taken modulo the right, which is a type's number of bits.
    PowerOfTwo,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// Either operand.
    Union,
    /// The left, which is known to be a member of the right.
    Intersect,
    /// The left, which is known to differ from the right.
    Except,
    /// The left, wrapped into the right, which is a type's range.
    Wrap,
    /// The left if the right is true, and otherwise anything.
    Provided,
    /// The left, or the right if the left is empty.
    Otherwise,
    /// The left, or nothing if the right is empty.
    Reached,
    /// True if the left lies within the right's bounds.
    IsWithin,
    /// True if the left never exceeds the right.
    IsAtMost,
    /// True if the left is a multiple of the right, which is a power of two.
    IsMultiple,
}

impl Interval {
    /// Every integer.
    pub const ANY: Self = Self { low: -INFINITY, high: INFINITY, zeros: 0 };
    /// No integer.
    pub const EMPTY: Self = Self { low: 1, high: 0, zeros: MOST_ZEROS };
    /// Zero and above.
    pub const NOT_NEGATIVE: Self = Self { low: 0, high: INFINITY, zeros: 0 };
    /// Zero and below.
    pub const NOT_POSITIVE: Self = Self { low: -INFINITY, high: 0, zeros: 0 };
    /// A claim that holds.
    pub const TRUE: Self = Self { low: 1, high: 1, zeros: 0 };
    /// A claim that may not.
    pub const UNPROVED: Self = Self { low: 0, high: 1, zeros: 0 };

    /// From `low` to `high`, both included.
    #[inline]
    pub fn new(low: i128, high: i128) -> Self {
        Self::multiples(low, high, 0)
    }

    /// One number.
    #[inline]
    pub fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    #[inline]
    fn multiples(low: i128, high: i128, zeros: u8) -> Self {
        if low > high {
            return Self::EMPTY;
        }
        let zeros = if low == high { zeros.max(low.trailing_zeros() as u8) } else { zeros };
        Self {
            low: low.clamp(-INFINITY, INFINITY - 1),
            high: high.clamp(1 - INFINITY, INFINITY),
            zeros: zeros.min(MOST_ZEROS),
        }
    }

    /// No member is less.
    pub fn low(self) -> i128 {
        self.low
    }

    /// No member is greater.
    pub fn high(self) -> i128 {
        self.high
    }

    /// Whether it has no member.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Whether a claim holds, as it does where no work-item goes.
    #[inline]
    pub fn is_true(self) -> bool {
        self.low > 0
    }

    /// Whether it lies within the bounds of `other`.
    #[inline]
    pub fn is_within(self, other: Self) -> bool {
        self.is_empty() || (other.low <= self.low && self.high <= other.high)
    }

    fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// For an operation that is monotonic in each operand.
    #[inline]
    fn corners(self, other: Self, zeros: u8, operation: impl Fn(i128, i128) -> i128) -> Self {
        let (a, b) = (operation(self.low, other.low), operation(self.high, other.high));
        let (c, d) = (operation(self.low, other.high), operation(self.high, other.low));
        Self::multiples(a.min(b).min(c).min(d), a.max(b).max(c).max(d), zeros)
    }

    fn wrapped(self, range: Self) -> Self {
        if self.is_within(range) {
            return self;
        }
        let count = range.high - range.low + 1;
        let shift = (self.low - range.low).div_euclid(count) * count;
        let zeros = self.zeros.min(count.trailing_zeros() as u8);
        let is_unbroken = self.low > -INFINITY && self.high < INFINITY && self.high - shift <= range.high;
        if is_unbroken { Self::multiples(self.low - shift, self.high - shift, zeros) } else { Self { zeros, ..range } }
    }

    fn remainder(self, divisor: Self) -> Self {
        let most = divisor.high.max(-divisor.low).max(1);
        let zeros = self.zeros.min(divisor.zeros);
        match (self.single(), divisor.single()) {
            (Some(value), Some(divisor)) => Self::exactly(value.checked_rem(divisor).unwrap_or(0)),
            _ if self.low >= 0 && self.high < divisor.low => self,
            _ if most == INFINITY => Self::multiples(self.low.min(0), self.high.max(0), zeros),
            _ => Self::multiples(self.low.clamp(1 - most, 0), self.high.clamp(0, most - 1), zeros),
        }
    }

    fn bit_and(self, other: Self) -> Self {
        let zeros = self.zeros.max(other.zeros);
        // A mask such as `~3` only rounds down.
        let rounds = |value: Self, mask: Self| {
            let mask = mask.single().filter(|&mask| mask < 0 && (-mask).count_ones() == 1)?;
            Some(Self::multiples(value.low & mask, value.high & mask, zeros))
        };
        let exact = self.single().zip(other.single()).map(|(a, b)| Self::exactly(a & b));
        match (exact.or(rounds(self, other)).or(rounds(other, self)), self.low >= 0, other.low >= 0) {
            (Some(known), ..) => known,
            (_, true, true) => Self::multiples(0, self.high.min(other.high), zeros),
            (_, true, false) => Self::multiples(0, self.high, zeros),
            (_, false, true) => Self::multiples(0, other.high, zeros),
            (_, false, false) => Self { zeros, ..Self::ANY },
        }
    }

    /// For `|` and `^`, neither of which gives more than the sum, or a higher bit.
    fn bit_mix(self, other: Self, exact: impl Fn(i128, i128) -> i128) -> Self {
        match self.single().zip(other.single()) {
            Some((a, b)) => Self::exactly(exact(a, b)),
            None if self.low < 0 || other.low < 0 => Self::ANY,
            None => {
                let ones = ((self.high | other.high) as u128 + 1).next_power_of_two() as i128 - 1;
                Self::multiples(0, ones.min(self.high + other.high), self.zeros.min(other.zeros))
            }
        }
    }
}

impl Operation {
    /// The result for these operands.
    #[inline]
    pub fn apply(self, a: Interval, b: Interval) -> Interval {
        let truth = |holds| if holds { Interval::TRUE } else { Interval::UNPROVED };
        let zeros = a.zeros.min(b.zeros);
        match self {
            Self::Union | Self::Otherwise if a.is_empty() => b,
            Self::Union if b.is_empty() => a,
            Self::Provided if !b.is_true() => Interval::ANY,
            Self::Provided | Self::Otherwise => a,
            Self::IsWithin => truth(a.is_within(b)),
            _ if a.is_empty() || b.is_empty() => Interval::EMPTY,
            Self::Add => {
                let low = if a.low.min(b.low) == -INFINITY { -INFINITY } else { a.low + b.low };
                let high = if a.high.max(b.high) == INFINITY { INFINITY } else { a.high + b.high };
                Interval::multiples(low, high, zeros)
            }
            Self::Multiply => a.corners(b, a.zeros + b.zeros, product),
            Self::Divide if b.low >= 0 => a.corners(b, 0, |a, b| unless_infinite(a, a / b.max(1))),
            Self::Divide => Interval::new(a.low.min(-a.high), a.high.max(-a.low)),
            Self::Remainder => a.remainder(b),
            Self::FloorDivide if b.low > 0 => a.corners(b, 0, |a, b| unless_infinite(a, a.div_euclid(b))),
            Self::ExactDivide if b.low > 0 && b.low == b.high => {
                let [low, high] = [-a.low, a.high].map(|end| unless_infinite(end, end.div_euclid(b.low)));
                Interval::new(-low, high)
            }
            Self::FloorDivide | Self::ExactDivide => Interval::ANY,
            Self::BitAnd => a.bit_and(b),
            Self::BitOr => a.bit_mix(b, |a, b| a | b),
            Self::BitXor => a.bit_mix(b, |a, b| a ^ b),
            Self::PowerOfTwo if a.low >= 0 && a.high < b.low.min(64) => {
                Interval::multiples(1 << a.low, 1 << a.high, a.low as u8)
            }
            Self::PowerOfTwo => Interval::new(1, 1 << (b.high.clamp(1, 64) - 1)),
            Self::Min => Interval::multiples(a.low.min(b.low), a.high.min(b.high), zeros),
            Self::Max => Interval::multiples(a.low.max(b.low), a.high.max(b.high), zeros),
            Self::Union => Interval::multiples(a.low.min(b.low), a.high.max(b.high), zeros),
            Self::Intersect => Interval::multiples(a.low.max(b.low), a.high.min(b.high), a.zeros.max(b.zeros)),
            Self::Except if b.low == b.high => {
                Interval::multiples(a.low + i128::from(a.low == b.low), a.high - i128::from(a.high == b.low), a.zeros)
            }
            Self::Except | Self::Reached => a,
            Self::Wrap => a.wrapped(b),
            Self::IsAtMost => truth(a.high <= b.low),
            Self::IsMultiple => truth(b.low == b.high && a.zeros >= b.zeros),
        }
    }
}

fn unless_infinite(dividend: i128, quotient: i128) -> i128 {
    if dividend.abs() == INFINITY { dividend } else { quotient }
}

#[inline]
fn product(a: i128, b: i128) -> i128 {
    // Checked 128-bit multiplication is a library call, and nearly every factor is small.
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => i128::from(a) * i128::from(b),
        _ => a.saturating_mul(b),
    }
}

#[cfg(test)]
mod tests {
    use super::{Interval, Operation, Operation::*};

    fn holds(set: Interval, value: i128) -> bool {
        (set.low..=set.high).contains(&value) && (value == 0 || value.trailing_zeros() >= set.zeros.into())
    }

    /// A set and one of its members.
    fn sample(random: &mut fastrand::Rng) -> (Interval, i128) {
        let (zeros, bits) = (random.u8(0..4), random.choice([1, 2, 5, 31, 32, 58]).unwrap());
        let least = -(1 << bits) / random.i128(1..40);
        let mut members = [(); 3].map(|()| random.i128(least..=1 << bits) << zeros);
        members.sort_unstable();
        let [low, member, high] = if random.u8(0..4) == 0 { [members[1]; 3] } else { members };
        (Interval::multiples(low, high, zeros), member)
    }

    #[test]
    fn a_result_holds_that_of_any_members() {
        type Meaning = fn(i128, i128) -> Option<i128>;
        let operations: [(Operation, Meaning); 14] = [
            (Add, |a, b| Some(a + b)),
            (Multiply, |a, b| Some(a * b).filter(|product| product.abs() < super::INFINITY)),
            (Divide, |a, b| a.checked_div(b).or(Some(a))),
            (Remainder, |a, b| a.checked_rem(b).or(Some(0))),
            (FloorDivide, |a, b| (b > 0).then(|| a.div_euclid(b))),
            (ExactDivide, |a, b| (b > 0 && a % b == 0).then(|| a / b)),
            (BitAnd, |a, b| Some(a & b)),
            (BitOr, |a, b| Some(a | b)),
            (BitXor, |a, b| Some(a ^ b)),
            (Min, |a, b| Some(a.min(b))),
            (Max, |a, b| Some(a.max(b))),
            (Union, |a, b| Some(if a % 3 == 0 { a } else { b })),
            (Intersect, |a, b| (a == b).then_some(a)),
            (Except, |a, b| (a != b).then_some(a)),
        ];
        let (mut random, int) = (fastrand::Rng::with_seed(1), Interval::new(i32::MIN.into(), i32::MAX.into()));
        for _ in 0..30_000 {
            let ((left, a), (right, b)) = (sample(&mut random), sample(&mut random));
            for (operation, meaning) in operations {
                let result = operation.apply(left, right);
                assert!(
                    meaning(a, b).is_none_or(|value| holds(result, value)),
                    "{operation:?} {a} {b} {left:?} {right:?}"
                );
            }
            assert!(holds(Wrap.apply(left, int), (a as i32).into()), "{a} {left:?}");
            assert!(holds(PowerOfTwo.apply(left, Interval::exactly(32)), 1 << (a & 31)), "{a} {left:?}");
            assert!(!IsAtMost.apply(left, right).is_true() || a <= b);
            assert!(!IsMultiple.apply(left, Interval::exactly(4)).is_true() || a % 4 == 0);
        }
    }
}
