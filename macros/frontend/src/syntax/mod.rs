//! From preprocessed tokens to `lang-c` trees, one top-level item at a time, so that a syntax
//! error stays inside its function.

mod c_text;
mod errors;
mod items;
mod limits;
pub(crate) mod literal;
mod mistakes;
pub(crate) mod words;

pub(crate) use c_text::{CText, Dialect};
pub(crate) use errors::{explain, likely_type_names};
pub(crate) use items::{Attribute, Item, outline};
pub(crate) use limits::check_nesting;

use lang_c::ast::TranslationUnit;
use lang_c::driver::{Config, parse_preprocessed};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A run of tokens, by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Extent {
    pub start: usize,
    pub end: usize,
}

impl Extent {
    pub fn token(index: usize) -> Self {
        Self { start: index, end: index + 1 }
    }

    pub fn indices(self) -> std::ops::Range<usize> {
        self.start..self.end
    }
}

/// Where `lang-c` gave up, and what it would have taken there.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    offset: usize,
    expected: Vec<&'static str>,
}

impl Failure {
    /// The token that could not be parsed.
    pub fn token(&self, text: &CText) -> usize {
        text.at(self.offset).start
    }
}

pub(crate) type Parse = Result<Arc<TranslationUnit>, Failure>;

/// Parses each distinct text once. Files share headers and branches share almost everything,
/// and `lang-c` is the slowest stage when Cargo leaves it unoptimised.
#[derive(Default)]
pub(crate) struct Parser {
    parsed: Mutex<FxHashMap<String, Arc<OnceLock<Parse>>>>,
}

impl Parser {
    pub fn parse(&self, text: &CText) -> Parse {
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(parsed.entry(text.as_str().to_owned()).or_default());
        drop(parsed);
        slot.get_or_init(|| {
            parse_preprocessed(&Config::with_clang(), text.as_str().to_owned())
                .map(|parse| Arc::new(parse.unit))
                .map_err(|error| Failure { offset: error.offset, expected: error.expected.into_iter().collect() })
        })
        .clone()
    }
}
