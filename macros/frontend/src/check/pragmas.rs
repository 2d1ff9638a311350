//! The pragmas that hold from where they stand: packing, extensions and contraction.

use super::Checker;
use crate::Lint;
use crate::model::Number;
use crate::syntax::{Extent, literal};
use crate::token::{Token, TokenKind};

#[derive(Default)]
pub(super) struct Pragmas {
    /// The `#pragma pack` value from each token on.
    packing: Vec<(usize, Option<u64>)>,
    /// The values that `#pragma pack(push)` has saved, with their labels.
    saved: Vec<(Option<String>, Option<u64>)>,
    /// Each `#pragma pack` that is malformed.
    ignored: Vec<usize>,
    /// Whether products may be fused with sums, from each token on.
    contraction: Vec<(usize, bool)>,
    fp16_enabled_at: Option<usize>,
    pub extensions: Vec<String>,
}

/// A directive's names and numbers, and each other character on its own.
pub(super) fn words(directive: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let (mut words, mut rest) = (Vec::new(), directive.trim_start());
    while let Some(first) = rest.chars().next() {
        let word = rest.len() - rest.trim_start_matches(is_in_word).len();
        let (word, after) = rest.split_at(word.max(first.len_utf8()));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

impl Pragmas {
    pub fn new(tokens: &[Token]) -> Self {
        let mut pragmas = Self::default();
        let mut depth = 0_usize;
        // A pragma inside a block holds only to the block's end.
        let mut outer_contraction = None;
        for (index, token) in tokens.iter().enumerate() {
            match (token.kind, &*token.text) {
                (TokenKind::Punctuator, "{") => depth += 1,
                (TokenKind::Punctuator, "}") => depth = depth.saturating_sub(1),
                (TokenKind::Directive, text) => {
                    let before = pragmas.contraction.last().is_none_or(|change| change.1);
                    pragmas.read(index, &words(text));
                    if depth > 0 {
                        outer_contraction.get_or_insert(before);
                    }
                }
                _ => {}
            }
            if depth == 0 {
                pragmas.contraction.extend(outer_contraction.take().map(|allowed| (index, allowed)));
            }
        }
        pragmas
    }

    fn read(&mut self, token: usize, words: &[&str]) {
        let ["#", "pragma", words @ ..] = words else { return };
        match words {
            ["pack", arguments @ ..] => match self.pack(arguments) {
                Some(packing) => self.packing.push((token, packing)),
                None => self.ignored.push(token),
            },
            ["OPENCL" | "STDC", "FP_CONTRACT", setting, ..] | ["clang", "fp", "contract", "(", setting, ..] => {
                self.contraction.push((token, !setting.eq_ignore_ascii_case("off")));
            }
            ["OPENCL", "EXTENSION", name, rest @ ..] => {
                if matches!(*name, "cl_khr_fp16" | "all") {
                    self.fp16_enabled_at.get_or_insert(token);
                }
                if rest.contains(&"enable") && !self.extensions.iter().any(|known| known == name) {
                    self.extensions.push((*name).to_owned());
                }
            }
            _ => {}
        }
    }

    /// The packing after a `#pragma pack` with these words, or `None` if clang ignores it.
    fn pack(&mut self, words: &[&str]) -> Option<Option<u64>> {
        let ["(", arguments @ .., ")"] = words else { return None };
        let current = self.packing.last().and_then(|change| change.1);
        let is_number = |word: &str| word.starts_with(|first: char| first.is_ascii_digit());
        let (action, label, number) = match *arguments {
            [] => return Some(None),
            ["show"] => return Some(current),
            [number] if is_number(number) => (None, None, Some(number)),
            [action] => (Some(action), None, None),
            [action, ",", number] if is_number(number) => (Some(action), None, Some(number)),
            [action, ",", label] => (Some(action), Some(label), None),
            [action, ",", label, ",", number] => (Some(action), Some(label), Some(number)),
            _ => return None,
        };
        let given = match number.map(literal::number) {
            None => None,
            Some(Ok(Number::Integer(_, 0))) => Some(None),
            Some(Ok(Number::Integer(_, value @ (1 | 2 | 4 | 8 | 16)))) => Some(Some(value as u64)),
            Some(_) => return None,
        };
        let restored = match action {
            None => None,
            Some("push") => {
                self.saved.push((label.map(str::to_owned), current));
                None
            }
            Some("pop") => {
                let at = self.saved.iter().rposition(|saved| label.is_none() || saved.0.as_deref() == label);
                at.and_then(|at| self.saved.drain(at..).next()).map(|saved| saved.1)
            }
            Some(_) => return None,
        };
        Some(given.or(restored).unwrap_or(current))
    }

    pub fn packing_at(&self, token: usize) -> Option<u64> {
        self.packing[..self.packing.partition_point(|change| change.0 < token)].last()?.1
    }

    pub fn fp16_is_enabled_at(&self, token: usize) -> bool {
        self.fp16_enabled_at.is_some_and(|enabled| enabled < token)
    }

    /// Whether products may be fused with sums all through `extent`.
    pub fn may_contract(&self, extent: Extent) -> bool {
        let first = self.contraction.partition_point(|change| change.0 < extent.start).saturating_sub(1);
        self.contraction[first..].iter().take_while(|change| change.0 < extent.end).all(|change| change.1)
    }
}

impl Checker<'_> {
    pub(super) fn report_ignored_pragmas(&mut self) {
        for token in std::mem::take(&mut self.pragmas.ignored) {
            self.warn(
                Lint::IgnoredPragma,
                token,
                "compilers ignore this malformed `#pragma pack`, so it packs nothing",
                "write it as `#pragma pack(1)` or `#pragma pack(push, 1)`, with nothing after the bracket",
            );
        }
    }
}
