//! The numbers of `#if`. They have 128 bits, as in clang, where that is OpenCL's `intmax_t`.

use std::fmt;

#[derive(Clone, Copy, Debug)]
pub(super) struct Integer {
    pub bits: i128,
    pub unsigned: bool,
}

impl Integer {
    pub fn signed(value: impl Into<i128>) -> Self {
        Self { bits: value.into(), unsigned: false }
    }

    pub fn parse(literal: &str) -> Option<Self> {
        let literal = literal.to_ascii_lowercase();
        let digits = literal.trim_end_matches(['u', 'l']);
        let suffix = &literal[digits.len()..];
        let (digits, radix) = match digits.as_bytes() {
            [b'0', b'x', ..] => (&digits[2..], 16),
            [b'0', b'b', ..] => (&digits[2..], 2),
            [b'0', ..] => (digits, 8),
            _ => (digits, 10),
        };
        let bits = u128::from_str_radix(digits, radix).ok()? as i128;
        matches!(suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu")
            .then_some(Self { bits, unsigned: suffix.contains('u') || bits < 0 })
    }

    pub fn parse_character(literal: &str) -> Option<Self> {
        let is_wide = literal.starts_with('L');
        let mut rest = literal[1 + usize::from(is_wide)..literal.len() - 1].chars().peekable();
        let (mut value, mut count) = (0u32, 0);
        while let Some(character) = rest.next() {
            let mut code = u32::from(character);
            if character == '\\' {
                let (radix, most) = match rest.next_if_eq(&'x') {
                    Some(_) => (16, 8),
                    None => (8, 3),
                };
                let digits: String = std::iter::from_fn(|| rest.next_if(|c| c.is_digit(radix))).take(most).collect();
                code = if digits.is_empty() && radix == 8 {
                    let letter = rest.next()?;
                    "abtnvfr".find(letter).map_or(letter.into(), |index| index as u32 + 7)
                } else {
                    u32::from_str_radix(&digits, radix).ok()?
                };
            }
            value = value << 8 | code;
            count += 1;
        }
        match count {
            0 => None,
            1 if !is_wide => Some(Self::signed(value as i8)),
            _ => Some(Self::signed(value as i32)),
        }
    }

    /// Applies an arithmetic or comparison operator; `None` for a division by zero.
    pub fn apply(self, operator: &str, other: Self) -> Option<Self> {
        let unsigned = self.unsigned || other.unsigned;
        let (a, b) = (self.bits, other.bits);
        let order = if unsigned { (a as u128).cmp(&(b as u128)) } else { a.cmp(&b) };
        if let Some(truth) = holds(operator, order) {
            return Some(Self::signed(truth));
        }
        let shift = u32::try_from(b).unwrap_or(u32::MAX);
        let bits = match operator {
            "<<" => {
                return Some(Self { bits: a.checked_shl(shift).unwrap_or(0), ..self });
            }
            ">>" if self.unsigned => {
                return Some(Self { bits: (a as u128 >> shift.min(127)) as i128, ..self });
            }
            ">>" => {
                return Some(Self { bits: a >> shift.min(127), ..self });
            }
            "/" | "%" if b == 0 => return None,
            "/" if unsigned => (a as u128 / b as u128) as i128,
            "%" if unsigned => (a as u128 % b as u128) as i128,
            "/" => a.wrapping_div(b),
            "%" => a.wrapping_rem(b),
            "*" => a.wrapping_mul(b),
            "+" => a.wrapping_add(b),
            "-" => a.wrapping_sub(b),
            "&" => a & b,
            "^" => a ^ b,
            "|" => a | b,
            _ => return Some(other),
        };
        Some(Self { bits, unsigned })
    }
}

/// Whether a comparison holds of operands in this order; `None` for any other operator.
pub(super) fn holds(operator: &str, order: std::cmp::Ordering) -> Option<bool> {
    Some(match operator {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        _ => return None,
    })
}

/// Text that means the same whether a driver's `intmax_t` has 64 bits or 128.
impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = if self.unsigned { "u" } else { "" };
        if self.bits < 0 {
            write!(f, "(-{}{suffix})", self.bits.unsigned_abs())
        } else {
            write!(f, "{}{suffix}", self.bits)
        }
    }
}
