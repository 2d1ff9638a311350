//! The values of run-time constants, and how C spells them.

use borsh::{BorshDeserialize, BorshSerialize};
use std::fmt;

/// The value of a run-time constant. Floats are held as their bits, so that values can be keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Number {
    /// Any signed integer.
    Signed(i64),
    /// Any unsigned integer.
    Unsigned(u64),
    /// The bits of an `f32`.
    Float(u32),
    /// The bits of an `f64`.
    Double(u64),
    /// A macro that is 1, or else undefined.
    Bool(bool),
}

impl Number {
    /// Its value, if it is an integer.
    pub fn integer(self) -> Option<i128> {
        match self {
            Self::Signed(value) => Some(value.into()),
            Self::Unsigned(value) => Some(value.into()),
            Self::Bool(value) => Some(value.into()),
            Self::Float(_) | Self::Double(_) => None,
        }
    }
}

macro_rules! numbers {
    ($($type:ty => |$value:ident| $number:expr;)*) => {$(
        impl From<$type> for Number {
            #[inline]
            fn from($value: $type) -> Self {
                $number
            }
        }
    )*};
}

numbers! {
    i8 => |value| Self::Signed(value.into());
    i16 => |value| Self::Signed(value.into());
    i32 => |value| Self::Signed(value.into());
    i64 => |value| Self::Signed(value);
    u8 => |value| Self::Unsigned(value.into());
    u16 => |value| Self::Unsigned(value.into());
    u32 => |value| Self::Unsigned(value.into());
    u64 => |value| Self::Unsigned(value);
    bool => |value| Self::Bool(value);
    f32 => |value| Self::Float(value.to_bits());
    f64 => |value| Self::Double(value.to_bits());
}

/// The number as one word of C, with exactly its value.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            // Its magnitude is not a `long`.
            Self::Signed(i64::MIN) => write!(f, "({}-1)", i64::MIN + 1),
            Self::Signed(value) if value < 0 => write!(f, "({value})"),
            Self::Signed(value) => write!(f, "{value}"),
            // Without a suffix, only a hexadecimal literal can be unsigned.
            Self::Unsigned(value) if i64::try_from(value).is_err() => write!(f, "{value:#x}"),
            Self::Unsigned(value) => write!(f, "{value}"),
            Self::Bool(value) => write!(f, "{}", u8::from(value)),
            Self::Float(bits) => write_float(f, f32::from_bits(bits).into(), "f"),
            Self::Double(bits) => write_float(f, f64::from_bits(bits), ""),
        }
    }
}

fn write_float(f: &mut fmt::Formatter<'_>, value: f64, suffix: &str) -> fmt::Result {
    let cast = if suffix.is_empty() { "(double)" } else { "" };
    if value.is_nan() {
        return write!(f, "({cast}NAN)");
    }
    let (open, close) = if value.is_sign_negative() { ("(-", ")") } else { ("", "") };
    if value.is_infinite() {
        return write!(f, "{open}({cast}INFINITY){close}");
    }
    let bits = value.abs().to_bits();
    let (exponent, fraction) = ((bits >> 52) as i32, bits & ((1 << 52) - 1));
    let (lead, exponent) = match (exponent, fraction) {
        (0, 0) => (0, 0),
        (0, _) => (0, -1022),
        _ => (1, exponent - 1023),
    };
    write!(f, "{open}0x{lead}.{fraction:013x}p{exponent}{suffix}{close}")
}
