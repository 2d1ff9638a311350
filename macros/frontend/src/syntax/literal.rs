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

/// Whether a number has the suffix `LL` or `ULL`.
pub(crate) fn is_long_long(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit()) && (text.contains("ll") || text.contains("LL"))
}

pub(crate) fn character(text: &str) -> Result<i128, String> {
    let element = element_type(text);
    match elements(text, element)[..] {
        [] => Err("this character constant is empty".to_owned()),
        [.., last] if element != Scalar::Char => Ok(last.cast_signed().into()),
        [byte] => Ok((byte as i8).into()),
        ref several => Ok(several.iter().fold(0_i32, |value, &byte| value << 8 | byte.cast_signed()).into()),
    }
}

/// What a string or character literal is made of, going by its prefix.
pub(crate) fn element_type(text: &str) -> Scalar {
    match text.as_bytes() {
        [b'L', ..] => Scalar::Int,
        [b'U', ..] => Scalar::Uint,
        [b'u', b'"' | b'\'', ..] => Scalar::Ushort,
        _ => Scalar::Char,
    }
}

/// What stands between a literal's quotes, with escapes resolved, encoded in elements of this type.
pub(crate) fn elements(text: &str, element: Scalar) -> Vec<u32> {
    let quoted = text.trim_start_matches(['L', 'u', 'U', '8']);
    let mut rest = quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default();
    let mut elements = Vec::new();
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        let escape = rest.chars().next().filter(|_| first == '\\');
        let after_escape = &rest[escape.map_or(0, char::len_utf8)..];
        let (code, after) = match escape {
            None => (first.into(), rest),
            Some('0'..='7') => leading_digits(rest, 8, 3),
            Some('x') => leading_digits(after_escape, 16, usize::MAX),
            Some('u') => leading_digits(after_escape, 16, 4),
            Some('U') => leading_digits(after_escape, 16, 8),
            Some('e' | 'E') => (27, after_escape),
            Some(other) => ("abtnvfr".find(other).map_or(other.into(), |at| at as u32 + 7), after_escape),
        };
        rest = after;
        // A numeric escape is one element, whatever character has its number.
        match (char::from_u32(code).filter(|_| !matches!(escape, Some('0'..='7' | 'x'))), element.size()) {
            (Some(character), 1) => elements.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            (Some(character), 2) => {
                elements.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit)))
            }
            (_, bytes) => elements.push(code & (u32::MAX >> (32 - 8 * bytes))),
        }
    }
    elements
}

/// The number that `text` starts with, and what follows it.
fn leading_digits(text: &str, radix: u32, most: usize) -> (u32, &str) {
    let digits = text.chars().take(most).map_while(|digit| digit.to_digit(radix));
    let (value, length) =
        digits.fold((0_u32, 0), |(value, length), digit| (value.wrapping_mul(radix).wrapping_add(digit), length + 1));
    (value, &text[length..])
}
