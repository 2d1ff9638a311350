//! From C names and file names to Rust identifiers.

use cl_kernels_frontend::model::Scalar;
use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};
use std::collections::HashSet;

/// The keywords of every edition that a raw identifier can spell.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else", "enum",
    "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move",
    "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The keywords that it cannot.
const PATH_KEYWORDS: &[&str] = &["Self", "crate", "self", "super"];

#[derive(Clone, Copy)]
pub(crate) enum Case {
    /// Kernels and types.
    Camel,
    /// Modules, setters and fields.
    Snake,
    /// Constants.
    Upper,
}

impl Case {
    /// The name in this case, as the text of a valid identifier.
    pub fn convert(self, name: &str) -> String {
        let name = name.replace(|c| !unicode_ident::is_xid_continue(c), "_");
        let converted = match self {
            Self::Camel => name.to_upper_camel_case(),
            Self::Snake => name.to_snake_case(),
            // Word splitting would turn `CONV_3X3` and `M_2PI` into something else.
            Self::Upper if !name.contains(char::is_lowercase) && name != "_" => name,
            Self::Upper => name.to_shouty_snake_case(),
        };
        match converted.chars().next() {
            None => self.convert("unnamed"),
            Some(first) if first != '_' && !unicode_ident::is_xid_start(first) => {
                format!("_{converted}")
            }
            Some(_) if PATH_KEYWORDS.contains(&converted.as_str()) => converted + "_",
            Some(_) => converted,
        }
    }
}

/// The names in one Rust namespace.
#[derive(Default)]
pub(crate) struct Scope {
    reserved: &'static [&'static str],
    taken: HashSet<String>,
}

impl Scope {
    /// A scope in which each of `reserved` gets a trailing `_`.
    pub fn reserving(reserved: &'static [&'static str]) -> Self {
        Self { reserved, taken: HashSet::new() }
    }

    /// A scope in which these names are taken.
    pub fn holding(names: impl Iterator<Item = String>) -> Self {
        Self { reserved: &[], taken: names.collect() }
    }

    /// Takes exactly this name, if it is free.
    pub fn take(&mut self, name: &str) -> bool {
        !self.reserved.contains(&name) && self.taken.insert(name.to_owned())
    }

    /// Gives each of `names` its own identifier. Where several convert to one, it goes to the one
    /// that is already spelt so, else to the first; the others get `_2`, `_3` and so on.
    pub fn assign<S: AsRef<str>>(&mut self, case: Case, names: impl IntoIterator<Item = S>) -> Vec<Ident> {
        let names: Vec<_> = names.into_iter().collect();
        let wanted: Vec<_> = names.iter().map(|name| self.wanted(case, name.as_ref())).collect();
        let mut settled: Vec<_> =
            (names.iter().zip(&wanted)).map(|(name, wanted)| name.as_ref() == wanted && self.take(wanted)).collect();
        for (settled, wanted) in settled.iter_mut().zip(&wanted) {
            *settled = *settled || self.take(wanted);
        }
        (wanted.into_iter().zip(settled))
            .map(|(name, settled)| ident(&if settled { name } else { self.numbered(&name) }))
            .collect()
    }

    fn wanted(&self, case: Case, name: &str) -> String {
        let name = case.convert(name);
        if self.reserved.contains(&name.as_str()) { name + "_" } else { name }
    }

    fn numbered(&mut self, name: &str) -> String {
        let stem = name.trim_end_matches('_');
        let mut number = 2;
        while !self.take(&format!("{stem}_{number}")) {
            number += 1;
        }
        format!("{stem}_{number}")
    }
}

/// The identifier for a converted name, raw if it is a keyword.
pub(crate) fn ident(name: &str) -> Ident {
    if KEYWORDS.binary_search(&name).is_ok() {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// The name of the Rust type that holds a scalar.
pub(crate) fn primitive(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Char => "i8",
        Scalar::Uchar => "u8",
        Scalar::Short => "i16",
        Scalar::Ushort => "u16",
        Scalar::Int => "i32",
        Scalar::Uint => "u32",
        Scalar::Long => "i64",
        Scalar::Ulong => "u64",
        Scalar::Half => "f16",
        Scalar::Float => "f32",
        Scalar::Double => "f64",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assigned(case: Case, names: &[&str]) -> Vec<String> {
        let idents = Scope::reserving(&["launch"]).assign(case, names);
        idents.iter().map(Ident::to_string).collect()
    }

    #[test]
    fn any_text_becomes_an_identifier() {
        let names = ["2d-blur", "in", "self", "launch", "_", "a$b", "x²", "größe", "dstT"];
        let expected = ["_2d_blur", "r#in", "self_", "launch_", "unnamed", "a_b", "x", "größe", "dst_t"];
        assert_eq!(assigned(Case::Snake, &names), expected);
        assert_eq!(assigned(Case::Camel, &["self", "blur_3x3", "_3"]), ["Self_", "Blur3x3", "_3"]);
        assert_eq!(assigned(Case::Upper, &["M_2PI", "_N", "kTile", "_"]), ["M_2PI", "_N", "K_TILE", "UNNAMED"]);
    }

    #[test]
    fn a_suffix_never_takes_another_name() {
        assert_eq!(assigned(Case::Snake, &["N", "n", "n_2", "_n"]), ["n_3", "n", "n_2", "n_4"]);
        assert_eq!(assigned(Case::Snake, &["launch", "Launch"]), ["launch_", "launch_2"]);
    }

    #[test]
    fn keywords_are_sorted_for_searching() {
        assert!(KEYWORDS.is_sorted());
    }
}
