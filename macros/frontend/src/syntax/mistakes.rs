//! Common mistakes, which show only in the words before the place where parsing stopped.

use super::Dialect;
use super::words::{Word, classify};
use crate::problem::Problem;
use crate::token::{Token, TokenKind};
use crate::typos::did_you_mean;

/// The keywords that can stand right before a name.
const LEADING_KEYWORDS: &str = "kernel __kernel global __global local __local constant __constant private __private \
    read_only __read_only write_only __write_only const volatile static inline typedef struct unsigned return";

/// Code whose token at `position` could not be parsed.
pub(super) struct Failed<'a> {
    pub dialect: &'a Dialect<'a>,
    pub code: &'a [usize],
    pub position: usize,
}

impl Failed<'_> {
    /// `close` is what would close the innermost open bracket.
    pub fn known_mistake(&self, close: Option<&str>) -> Option<Problem> {
        let start = (0..self.position).rfind(|&at| !self.is_word(at)).map_or(0, |at| at + 1);
        let words = start..self.position + usize::from(self.is_word(self.position));
        let before = start.checked_sub(1).map_or(";", |at| self.text(at));
        let first = self.token(start);
        if matches!(before, ";" | "{" | "}" | "(" | ",")
            && let Some(problem) =
                words.clone().find(|&at| !self.is_qualifier(at)).and_then(|at| self.misspelt_keyword(at))
        {
            return Some(problem);
        }
        if before == "}" && close.is_none() && words.len() > 1 {
            return Some(
                Problem::error(self.token(start - 1).span, "expected `;` after `}`").help("add the missing `;`"),
            );
        }
        let is_declaration = self.is_type(start) || self.is_qualifier(start);
        let follows_label = before == ":" || (before == ")" && self.follows_condition(start - 1));
        if is_declaration && follows_label && close == Some("}") && words.len() > 1 {
            let message = "a declaration cannot stand right after a label or a condition";
            return Some(Problem::error(first.span, message).help("put braces around it and the code that uses it"));
        }
        let names = words.clone().filter(|&at| !self.is_qualifier(at));
        if self.is_qualifier(start)
            && matches!(before, ";" | "{" | "}" | "(" | ",")
            && !words.clone().any(|at| self.is_type(at))
            && names.count() == usize::from(self.text(self.position) != "*")
        {
            let help = "add one, such as `int`; a kernel's is `void`";
            return Some(Problem::error(first.span, "this declaration names no type").help(help));
        }
        let name = self.opening(self.position.checked_sub(1)?)?.checked_sub(1)?;
        let is_header = self.is_word(name) && self.is_type(name.checked_sub(1)?);
        (is_header && self.text(self.position) == "{" && close == Some("}")).then(|| {
            Problem::error(self.token(name).span, "a function cannot be defined inside another")
                .help("look for a missing `}` before it")
        })
    }

    fn misspelt_keyword(&self, at: usize) -> Option<Problem> {
        let word = self.text(at);
        let is_followed = self.is_word(at + 1) || self.is_number(at + 1);
        if !is_followed || self.class(at).is_some() || self.is_type(at) {
            return None;
        }
        let help = did_you_mean(word, LEADING_KEYWORDS.split(' '))
            .or_else(|| self.is_type(at + 1).then(|| format!("if it is a macro, add `-D{word}=..` to `flags`")))?;
        Some(Problem::error(self.token(at).span, format!("`{word}` is not a keyword or a type")).help(help))
    }

    fn follows_condition(&self, close: usize) -> bool {
        let keyword = self.opening(close).and_then(|open| open.checked_sub(1));
        keyword.is_some_and(|at| matches!(self.text(at), "if" | "for" | "while"))
    }

    /// The `(` that matches a `)` at `close`.
    fn opening(&self, close: usize) -> Option<usize> {
        let mut depth = 0;
        let open = (0..=close).rfind(|&at| {
            depth += i32::from(self.text(at) == ")") - i32::from(self.text(at) == "(");
            depth <= 0
        });
        open.filter(|&open| open < close)
    }

    fn token(&self, at: usize) -> &Token {
        &self.dialect.tokens[self.code[at]]
    }

    fn text(&self, at: usize) -> &str {
        if at < self.code.len() { &self.token(at).text } else { "" }
    }

    fn class(&self, at: usize) -> Option<Word> {
        classify(self.text(at), self.dialect.version)
    }

    fn is_word(&self, at: usize) -> bool {
        at < self.code.len() && self.token(at).kind == TokenKind::Identifier
    }

    fn is_number(&self, at: usize) -> bool {
        at < self.code.len() && self.token(at).kind == TokenKind::Number
    }

    fn is_type(&self, at: usize) -> bool {
        self.class(at) == Some(Word::Type) || (self.dialect.is_type_name)(self.text(at))
    }

    fn is_qualifier(&self, at: usize) -> bool {
        matches!(self.class(at), Some(Word::Qualifier | Word::OpenClQualifier | Word::Kernel))
    }
}
