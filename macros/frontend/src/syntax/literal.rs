//! The values and types of number, character and string literals.

use crate::model::{Number, Scalar};

pub(crate) fn number(text: &str) -> Result<Number, String> {
    let lower = text.to_ascii_lowercase();
    let (radix, digits) = match lower.as_bytes() {
        [b'0', b'x', ..] => (16, &lower[2..]),
        [b'0', b'b', ..] => (2, &lower[2..]),
        _ => (10, &*lower),
    };
    let exponent = if radix == 16 { b'p' } else { b'e' };
    let parsed = if radix != 2 && digits.bytes().any(|byte| byte == b'.' || byte == exponent) {
        float(digits, radix).map(Ok)
    } else {
        integer(digits, if radix == 10 && digits.starts_with('0') { 8 } else { radix })
    };
    match parsed {
        Some(Ok(number)) => Ok(number),
        Some(Err(TooLarge)) => Err(format!("`{text}` is too large for any integer type")),
        None => Err(format!("`{text}` is not a valid number")),
    }
}

struct TooLarge;

fn integer(text: &str, radix: u32) -> Option<Result<Number, TooLarge>> {
    let (digits, suffix) = text.split_at(text.find(['u', 'l']).unwrap_or(text.len()));
    let (unsigned, long) = match suffix {
        "" => (false, false),
        "u" => (true, false),
        "l" | "ll" => (false, true),
        "ul" | "lu" | "ull" | "llu" => (true, true),
        _ => return None,
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let Ok(value) = u64::from_str_radix(digits, radix) else { return Some(Err(TooLarge)) };
    let scalar = if !long && !unsigned && value <= i32::MAX as u64 {
        Scalar::Int
    } else if !long && (unsigned || radix != 10) && value <= u64::from(u32::MAX) {
        Scalar::Uint
    } else if !unsigned && value <= i64::MAX as u64 {
        Scalar::Long
    } else {
        Scalar::Ulong
    };
    Some(Ok(Number::Integer(scalar, value.into())))
}

fn float(text: &str, radix: u32) -> Option<Number> {
    let (scalar, digits) = match text.as_bytes().last()? {
        b'f' => (Scalar::Float, &text[..text.len() - 1]),
        b'h' => (Scalar::Half, &text[..text.len() - 1]),
        b'l' => (Scalar::Double, &text[..text.len() - 1]),
        _ => (Scalar::Double, text),
    };
    let value = match (radix, scalar) {
        (16, _) => hexadecimal_float(digits)?,
        (_, Scalar::Float) => digits.parse::<f32>().ok()?.into(),
        _ => digits.parse().ok()?,
    };
    Some(Number::Float(scalar, value))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut value = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        value = value * 16.0 + f64::from(digit.to_digit(16)?);
    }
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(i32::try_from(fraction.len() * 4).ok()?);
    // In two steps, as the power alone can underflow where the product does not.
    Some(value * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

pub(crate) fn character(text: &str) -> Result<i128, String> {
    match bytes(text)[..] {
        [] => Err("this character constant is empty".to_owned()),
        [byte] => Ok((byte as i8).into()),
        ref several => Ok(several.iter().fold(0_i32, |value, &byte| value << 8 | i32::from(byte)).into()),
    }
}

/// The bytes between a literal's quotes, with escapes resolved.
pub(crate) fn bytes(text: &str) -> Vec<u8> {
    let quoted = text.trim_start_matches(['L', 'u', 'U', '8']);
    let mut rest = quoted.as_bytes().get(1..quoted.len().saturating_sub(1)).unwrap_or_default();
    let mut bytes = Vec::new();
    while let [first, tail @ ..] = rest {
        let (byte, length) = match (first, tail) {
            (b'\\', [b'x', digits @ ..]) => {
                let (value, length) = leading_digits(digits, 16, usize::MAX);
                (value, length + 1)
            }
            (b'\\', [b'0'..=b'7', ..]) => leading_digits(tail, 8, 3),
            (b'\\', [escape, ..]) => {
                let control = b"abtnvfr".iter().zip(7..).find(|(letter, _)| *letter == escape);
                (control.map_or(*escape, |(_, code)| code), 1)
            }
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &tail[length..];
    }
    bytes
}

fn leading_digits(text: &[u8], radix: u8, most: usize) -> (u8, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix.into()));
    digits.fold((0, 0), |(value, length), digit| (value.wrapping_mul(radix).wrapping_add(digit as u8), length + 1))
}
