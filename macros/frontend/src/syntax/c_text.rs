//! Respells OpenCL C as the plain C that `lang-c` parses.
//!
//! The tree only supplies structure. Names, literals and qualifiers are read back from the tokens
//! by span, so they are emitted as stand-ins, which also lets equal shapes share one parse.

use super::Extent;
use super::limits::opens_record;
use super::words::{Word, classify};
use crate::token::{Token, TokenKind};
use lang_c::span::Span;
use std::fmt::Write;

/// A list of at least this many plain numbers is emitted as `{ 0 }`: tables can be megabytes long.
const LONG_TABLE: usize = 16;

/// What respelling depends on.
pub(crate) struct Dialect<'a> {
    pub tokens: &'a [Token],
    pub version: u32,
    pub is_type_name: &'a dyn Fn(&str) -> bool,
}

/// C text, and the tokens that each part of it stands for.
#[derive(Default)]
pub(crate) struct CText {
    text: String,
    /// For each byte of the text.
    stands_for: Vec<Extent>,
}

impl CText {
    /// Spells `code` between `open` and `close`, after a `typedef` of the type names in it.
    /// So the tree's last declaration is the one wanted.
    pub fn new(dialect: &Dialect<'_>, code: &[usize], open: &str, close: &str) -> Self {
        let mut speller = Speller {
            dialect,
            code,
            body: Self::default(),
            type_names: Vec::new(),
            shadowed: Vec::new(),
            brackets: Vec::new(),
            closers: Vec::new(),
            keeps_names: code.iter().skip(1).any(|&index| &*dialect.tokens[index].text == "typedef"),
        };
        let mut position = 0;
        while position < code.len() {
            position = speller.spell(position);
            while speller.closers.pop_if(|end| *end == position).is_some() {
                speller.emit(")", position - 1, position);
            }
        }
        let mut prefix = String::from("typedef int t");
        for name in &speller.type_names {
            let _ = write!(prefix, ",{}", c_name(name));
        }
        let _ = write!(prefix, ";{open}");
        let (first, last) = (code.first().unwrap_or(&0), code.last().unwrap_or(&0));
        let mut whole = Self::default();
        whole.push(&prefix, Extent::token(*first));
        whole.text.push_str(&speller.body.text);
        whole.stands_for.append(&mut speller.body.stands_for);
        whole.push(close, Extent { start: last + 1, end: last + 1 });
        whole
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The tokens behind a node of the tree.
    pub fn extent(&self, span: Span) -> Extent {
        let bytes = self.text.as_bytes();
        let start = self.at(span.start).start;
        let mut end = if span.end < bytes.len() { span.end } else { bytes.len() };
        while end > span.start && bytes[end - 1] == b' ' {
            end -= 1;
        }
        Extent { start, end: if end > span.start { self.stands_for[end - 1].end } else { start } }
    }

    /// The tokens behind the first word at or after `offset`.
    pub fn at(&self, mut offset: usize) -> Extent {
        let bytes = self.text.as_bytes();
        while offset < bytes.len() && bytes[offset] == b' ' {
            offset += 1;
        }
        self.stands_for[if offset < bytes.len() { offset } else { bytes.len() - 1 }]
    }

    fn push(&mut self, word: &str, extent: Extent) {
        self.text.push_str(word);
        self.text.push(' ');
        while self.stands_for.len() < self.text.len() {
            self.stands_for.push(extent);
        }
    }
}

/// A name that `lang-c` accepts and does not reserve.
fn c_name(name: &str) -> String {
    let mut spelled = String::from("n");
    for character in name.chars() {
        if character.is_ascii_alphanumeric() {
            spelled.push(character);
        } else {
            let _ = write!(spelled, "_{:x}_", u32::from(character));
        }
    }
    spelled
}

#[derive(PartialEq)]
enum Bracket {
    Round,
    Record,
    Other,
}

struct Speller<'a> {
    dialect: &'a Dialect<'a>,
    code: &'a [usize],
    body: CText,
    type_names: Vec<&'a str>,
    /// Type names that a parameter has taken, which `lang-c` does not notice.
    shadowed: Vec<&'a str>,
    brackets: Vec<Bracket>,
    /// Where the brackets that were added around operands end.
    closers: Vec<usize>,
    /// Local typedefs need `lang-c` to tell names apart.
    keeps_names: bool,
}

impl<'a> Speller<'a> {
    fn text(&self, position: usize) -> &'a str {
        if position < self.code.len() { &self.dialect.tokens[self.code[position]].text } else { "" }
    }

    fn kind(&self, position: usize) -> Option<TokenKind> {
        self.code.get(position).map(|&index| self.dialect.tokens[index].kind)
    }

    /// Emits `word` for the code from `position` up to `end`, and returns `end`.
    fn emit(&mut self, word: &str, position: usize, end: usize) -> usize {
        self.body.push(word, Extent { start: self.code[position], end: self.code[end - 1] + 1 });
        end
    }

    fn spell(&mut self, position: usize) -> usize {
        match self.dialect.tokens[self.code[position]].kind {
            TokenKind::Identifier => self.word(position),
            TokenKind::Number | TokenKind::Character => self.emit("0", position, position + 1),
            TokenKind::String => self.emit("\"\"", position, position + 1),
            TokenKind::Punctuator if !self.text(position).starts_with('#') => self.punctuator(position),
            _ => self.emit("@", position, position + 1),
        }
    }

    fn word(&mut self, position: usize) -> usize {
        let text = self.text(position);
        let spelled = match classify(text, self.dialect.version) {
            Some(Word::OpenClQualifier) => "_Nonnull",
            Some(Word::Kernel) => "_Noreturn",
            // `lang-c` would stop at the type of a compound literal.
            Some(Word::TypeQuery) => {
                let literal = self.closed(position + 1, "(", ")").and_then(|brace| self.closed(brace, "{", "}"));
                self.closers.extend(literal);
                if literal.is_some() { "sizeof (" } else { "sizeof" }
            }
            Some(word @ (Word::Asm | Word::TypeBuiltin)) => {
                let mut open = position + 1;
                while matches!(self.text(open), "volatile" | "__volatile__" | "__volatile" | "inline") {
                    open += 1;
                }
                match self.closed(open, "(", ")") {
                    Some(end) if word == Word::Asm && self.brackets.is_empty() => return end,
                    Some(end) => return self.emit("0", position, end),
                    None => "x",
                }
            }
            Some(_) => text,
            None if text.starts_with("__attribute") => "@",
            None => return self.name(position),
        };
        self.emit(spelled, position, position + 1)
    }

    fn name(&mut self, position: usize) -> usize {
        let text = self.text(position);
        let mut is_type = (self.dialect.is_type_name)(text);
        if is_type && self.names_parameter(position) {
            self.shadowed.push(text);
        }
        is_type = is_type && !self.shadowed.contains(&text);
        if is_type && !self.type_names.contains(&text) {
            self.type_names.push(text);
        }
        if is_type || (self.keeps_names && !self.shadowed.contains(&text)) {
            self.emit(&c_name(text), position, position + 1)
        } else {
            self.emit("x", position, position + 1)
        }
    }

    fn names_parameter(&self, position: usize) -> bool {
        if self.brackets != [Bracket::Round] || !matches!(self.text(position + 1), "," | ")" | "[") {
            return false;
        }
        let mut before = (0..position).rev().map(|at| self.text(at)).skip_while(|word| {
            matches!(classify(word, self.dialect.version), Some(Word::Qualifier | Word::OpenClQualifier))
        });
        before.next().is_some_and(|word| !matches!(word, "(" | "," | "struct" | "union" | "enum"))
    }

    fn punctuator(&mut self, position: usize) -> usize {
        let text = self.text(position);
        match text {
            "(" if self.opens_typeof_type(position) => {
                self.brackets.push(Bracket::Round);
                return self.emit("( _Nullable", position, position + 1);
            }
            "(" => self.brackets.push(Bracket::Round),
            "[" => self.brackets.push(Bracket::Other),
            "{" => {
                if let Some(close) = self.table_end(position) {
                    self.emit("{", position, position + 1);
                    self.emit("0", position + 1, close);
                    return self.emit("}", close, close + 1);
                }
                let is_record = opens_record(&|at| self.text(at), position);
                self.brackets.push(if is_record { Bracket::Record } else { Bracket::Other });
            }
            "}" if self.brackets.last() == Some(&Bracket::Record) && !matches!(self.text(position - 1), ";" | "{") => {
                self.brackets.pop();
                return self.emit("; }", position, position + 1);
            }
            // The type in `enum name : type {`.
            ":" if (position.saturating_sub(2)..position).any(|at| self.text(at) == "enum") => {
                let end = (position + 1..).find(|&at| self.kind(at) != Some(TokenKind::Identifier));
                if let Some(brace) = end.filter(|&end| end > position + 1 && self.text(end) == "{") {
                    return brace;
                }
            }
            ")" | "]" | "}" => drop(self.brackets.pop()),
            ";" if self.brackets.last() == Some(&Bracket::Record) && matches!(self.text(position - 1), ";" | "{") => {
                return position + 1;
            }
            "?" if self.text(position + 1) == ":" => return self.emit("? 0", position, position + 1),
            "^" => {
                if let Some(end) = self.block_end(position) {
                    return self.emit("0", position, end);
                }
            }
            _ => {}
        }
        self.emit(text, position, position + 1)
    }

    /// Whether `typeof` has a type here that `lang-c` would take for an expression, unless a
    /// qualifier leads it. A lone name is left to the checker, which knows the scopes.
    fn opens_typeof_type(&self, position: usize) -> bool {
        let is_typeof = |at| matches!(self.text(at), "__typeof" | "__typeof__");
        let first = self.text(position + 1);
        let is_named = (self.dialect.is_type_name)(first) && !self.shadowed.contains(&first);
        position > 0
            && is_typeof(position - 1)
            && (is_typeof(position + 1) || is_named && self.text(position + 2) != ")")
    }

    /// The closing brace of a long list of numbers that opens at `position`.
    fn table_end(&self, position: usize) -> Option<usize> {
        if position == 0 || !matches!(self.text(position - 1), "=" | "," | "{") {
            return None;
        }
        let (mut at, mut count) = (position + 1, 0);
        while self.text(at) != "}" {
            at += usize::from(matches!(self.text(at), "-" | "+"));
            if self.kind(at)? != TokenKind::Number || !matches!(self.text(at + 1), "," | "}") {
                return None;
            }
            at += if self.text(at + 1) == "," { 2 } else { 1 };
            count += 1;
        }
        (count >= LONG_TABLE).then_some(at)
    }

    /// The end of a block literal, `^ type (parameters) { .. }`, that starts at `position`.
    fn block_end(&self, position: usize) -> Option<usize> {
        if !matches!(self.text(position.checked_sub(1)?), "=" | "(" | "," | "return" | "{" | ";" | "}") {
            return None;
        }
        let mut at = position + 1;
        while self.kind(at)? == TokenKind::Identifier || self.text(at) == "*" {
            at += 1;
        }
        self.closed(self.closed(at, "(", ")").unwrap_or(at), "{", "}")
    }

    /// The position after the bracket that matches the `open` at `position`.
    fn closed(&self, position: usize, open: &str, close: &str) -> Option<usize> {
        if self.text(position) != open {
            return None;
        }
        let mut depth = 0;
        (position..self.code.len()).find_map(|at| {
            depth += i32::from(self.text(at) == open) - i32::from(self.text(at) == close);
            (depth == 0).then_some(at + 1)
        })
    }
}
