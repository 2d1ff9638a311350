//! Matches a `printf` format with its arguments.

use super::Checker;
use crate::Lint;
use crate::model::{AddressSpace, Scalar};
use crate::typed::{Expr, ExprKind, Type};

/// One `%` conversion.
struct Specifier<'a> {
    text: &'a str,
    lanes: u8,
    /// `hh`, `h`, `hl`, `l` or nothing.
    length: &'a str,
    letter: char,
}

/// Reads the conversion at the start of `text`, which starts with `%`.
fn specifier(text: &str) -> Option<Specifier<'_>> {
    let digit = |c: char| c.is_ascii_digit();
    let mut rest =
        text[1..].trim_start_matches(['-', '+', ' ', '#']).trim_start_matches(|c| digit(c) || matches!(c, '.' | '-'));
    let mut lanes = 1;
    if let Some(vector) = rest.strip_prefix('v') {
        rest = vector.trim_start_matches(digit);
        lanes = vector[..vector.len() - rest.len()].parse().ok()?;
    }
    let end = rest.trim_start_matches(['h', 'l']);
    let letter = end.chars().next().filter(|letter| "diouxXfFeEgGaAcsp%".contains(*letter))?;
    Some(Specifier { text: &text[..=text.len() - end.len()], lanes, length: &rest[..rest.len() - end.len()], letter })
}

impl Specifier<'_> {
    fn fits(&self, argument: &Expr) -> bool {
        let bytes = match self.length {
            "hh" => 1,
            "h" => 2,
            "" | "hl" => 4,
            _ => 8,
        };
        let wants_float = "fFeEgGaA".contains(self.letter);
        match (self.letter, argument.ty.lanes()) {
            ('s', _) => is_constant_text(&argument.ty),
            ('p', _) => argument.ty.is_pointer(),
            (_, Some((scalar, lanes))) if lanes == self.lanes && scalar.is_float() == wants_float => match lanes {
                1 => wants_float || (scalar.size() == 8) == (bytes == 8),
                _ => scalar.size() == bytes,
            },
            _ => false,
        }
    }
}

fn is_constant_text(ty: &Type) -> bool {
    ty.pointee().is_some_and(|text| text.space() == AddressSpace::Constant && text.scalar() <= Some(Scalar::Uchar))
}

fn string_literal(value: &Expr) -> Option<Vec<u8>> {
    match &value.kind {
        ExprKind::Decay(array) => string_literal(array),
        ExprKind::String(bytes) => Some(bytes.iter().map(|&byte| byte as u8).collect()),
        _ => None,
    }
}

impl Checker<'_> {
    pub(super) fn check_printf(&mut self, token: usize, arguments: &[Expr]) {
        let is_format = |ty: &Type| ty.is_unknown() || is_constant_text(ty);
        let Some((format, mut values)) = arguments.split_first().filter(|(format, _)| is_format(&format.ty)) else {
            return self.error(token, "`printf` needs a format string first", "start with a string literal");
        };
        let Some(format) = string_literal(format) else {
            return self.uncheckable("calls `printf` with a format that is not a literal", token);
        };
        let format = String::from_utf8_lossy(&format);
        let mut rest = &*format;
        while let Some(start) = rest.find('%') {
            let Some(specifier) = specifier(&rest[start..]) else {
                let shown: String = rest[start..].chars().take(4).flat_map(char::escape_debug).collect();
                return self.bad_format(token, format!("OpenCL's `printf` has no conversion like `{shown}`"), true);
            };
            rest = &rest[start + specifier.text.len()..];
            if specifier.letter == '%' {
                continue;
            }
            let Some((value, others)) = values.split_first() else {
                return self.bad_format(token, format!("this format has no argument for `{}`", specifier.text), true);
            };
            values = others;
            if !specifier.fits(value) && !value.ty.is_unknown() {
                let message = format!("`{}` does not fit this `{}`", specifier.text, self.unit.describe(&value.ty));
                // A wrong number prints nonsense, but a wrong string or width reads stray memory.
                let reads_memory = rest.contains("%s")
                    || specifier.letter == 's'
                    || value.ty.lanes().is_none_or(|(_, lanes)| lanes != specifier.lanes);
                self.bad_format(value.extent.start, message, reads_memory);
            } else if specifier.letter == 's' && string_literal(value).is_none() {
                self.uncheckable("prints a string that is not a literal", token);
            }
        }
        if let Some(extra) = values.first() {
            self.bad_format(extra.extent.start, "this format has no conversion for this argument".to_owned(), false);
        }
    }

    fn bad_format(&mut self, token: usize, message: String, reads_memory: bool) {
        let help =
            "`%d` takes an `int`, `%lu` a `ulong` or `size_t`, `%f` a `float`, `%v4hlf` a `float4`, `%s` a literal";
        self.warn(Lint::PrintfFormat, token, message, help);
        if reads_memory {
            self.uncheckable("calls `printf` with a format that does not fit its arguments", token);
        }
    }
}
