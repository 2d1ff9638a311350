//! From text to preprocessing tokens.
//!
//! The loops index bytes by hand: this code runs unoptimised, where iterators cost a call a byte.

mod names;
mod splice;

pub(crate) use names::{Names, Symbol, symbol};
pub(crate) use splice::ends_in_backslash;

use crate::token::{FileId, Span, TokenKind};

/// The bits of [`Lexeme::flags`].
pub(crate) mod flag {
    /// White space comes before it.
    pub(crate) const SPACE: u8 = 1;
    /// It is the first token of its logical line.
    pub(crate) const LINE_START: u8 = 2;
    /// It was met inside the macro that it names, so it is never expanded.
    pub(crate) const PAINTED: u8 = 4;
    /// It came through the expansion of an argument, where the driver would have replaced it had
    /// it been one of the driver's macros.
    pub(crate) const SCANNED: u8 = 8;
    /// It is a string made from the name of a macro whose value only the driver knows.
    pub(crate) const GUESSED: u8 = 16;
}

/// A token inside the preprocessor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    pub flags: u8,
    pub symbol: Symbol,
    pub span: Span,
}

impl Lexeme {
    /// How it changes the depth of round brackets.
    pub fn depth_change(&self) -> i32 {
        i32::from(self.symbol == symbol::OPEN) - i32::from(self.symbol == symbol::CLOSE)
    }

    pub fn is_identifier(&self) -> bool {
        matches!(self.kind, TokenKind::Identifier)
    }
}

/// A line that starts with `#`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directive {
    /// The token after the `#`, if any.
    pub name: Symbol,
    /// The index of the `#` token.
    pub start: usize,
    /// The index of the first token after the line.
    pub end: usize,
    /// The offset of the byte after the line.
    pub end_offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Comment {
    pub start: u32,
    pub end: u32,
    /// A token comes before it on its logical line.
    pub trailing: bool,
    pub block: bool,
}

#[derive(Default)]
pub(crate) struct Lexed {
    /// Their spans name no file yet.
    pub tokens: Vec<Lexeme>,
    pub directives: Vec<Directive>,
    pub comments: Vec<Comment>,
    /// The offset of a `/*` that is never closed.
    pub open_comment: Option<u32>,
}

/// Splits a file whose lines end in `\n` alone.
pub(crate) fn lex(original: &str, names: &mut Names) -> Lexed {
    let splice::Spliced { mut text, shifts } = splice::splice(original);
    // Newlines at the end stop every scan, and leave room to look ahead.
    let length = text.len() + 1;
    text.push_str("\n\n\n\n");
    let bytes = text.as_bytes();
    let mut offsets = Offsets { shifts: &shifts, next: 0, shift: 0, original: original.as_bytes(), spliced: bytes };
    let mut lexed = Lexed::default();
    let mut directive = None;
    let mut flags = flag::LINE_START | flag::SPACE;
    let mut at = 0;
    while at < length {
        let start = at;
        match bytes[at] {
            b' ' | b'\t' | 0x0b | 0x0c => at += 1,
            b'\n' => {
                if let Some(first) = directive {
                    lexed.end_directive(first, offsets.after(at + 1));
                    directive = None;
                }
                flags |= flag::LINE_START;
                at += 1;
            }
            b'/' if matches!(bytes[at + 1], b'/' | b'*') => {
                let block = bytes[at + 1] == b'*';
                let start = offsets.before(start);
                at = comment_end(bytes, at + 2, block).unwrap_or_else(|| {
                    lexed.open_comment = Some(start);
                    length - 1
                });
                let trailing = flags & flag::LINE_START == 0;
                lexed.comments.push(Comment { start, end: offsets.after(at), trailing, block });
            }
            0x80.. if character_at(&text, at).is_whitespace() => {
                at += character_at(&text, at).len_utf8();
            }
            _ => {
                let (kind, end) = scan(&text, at);
                let symbol = names.intern(respell(&text[start..end], bytes[start]));
                if symbol == symbol::HASH && flags & flag::LINE_START != 0 {
                    directive = Some(lexed.tokens.len());
                }
                let span =
                    Span { file: FileId(0), start: offsets.before(start), end: offsets.after(end), expansion: None };
                lexed.tokens.push(Lexeme { kind, flags, symbol, span });
                flags = 0;
                at = end;
                continue;
            }
        }
        flags |= flag::SPACE;
    }
    lexed
}

/// The one token that `text` spells, if it spells exactly one.
pub(crate) fn single_token(text: &str, names: &mut Names) -> Option<(TokenKind, Symbol)> {
    let (kind, end) = scan(&format!("{text}\n\n\n\n"), 0);
    (end == text.len() && kind != TokenKind::Stray).then(|| (kind, names.intern(respell(text, text.as_bytes()[0]))))
}

impl Lexed {
    fn end_directive(&mut self, start: usize, end_offset: u32) {
        let name = self.tokens.get(start + 1).map_or(symbol::EMPTY, |name| name.symbol);
        self.directives.push(Directive { name, start, end: self.tokens.len(), end_offset });
    }
}

/// Maps rising offsets in the spliced text back to the original.
struct Offsets<'a> {
    shifts: &'a [(usize, usize)],
    next: usize,
    shift: usize,
    original: &'a [u8],
    spliced: &'a [u8],
}

impl Offsets<'_> {
    /// The offset of the byte at `at`.
    fn before(&mut self, at: usize) -> u32 {
        while self.next < self.shifts.len() && self.shifts[self.next].0 <= at {
            self.shift = self.shifts[self.next].1;
            self.next += 1;
        }
        if at + self.shift < self.original.len() { (at + self.shift) as u32 } else { self.original.len() as u32 }
    }

    /// The offset after the byte before `end`, which leaves out a continuation that follows.
    fn after(&mut self, end: usize) -> u32 {
        let last = self.before(end - 1) as usize;
        let is_trigraph = self.next < self.shifts.len()
            && self.shifts[self.next].0 == end
            && self.original[last..].starts_with(b"??")
            && self.spliced[end - 1] != b'?';
        let end = last + if is_trigraph { 3 } else { 1 };
        if end < self.original.len() { end as u32 } else { self.original.len() as u32 }
    }
}

fn comment_end(bytes: &[u8], mut at: usize, block: bool) -> Option<usize> {
    if !block {
        while bytes[at] != b'\n' {
            at += 1;
        }
        return Some(at);
    }
    while at + 1 < bytes.len() {
        if bytes[at] == b'*' && bytes[at + 1] == b'/' {
            return Some(at + 2);
        }
        at += 1;
    }
    None
}

fn character_at(text: &str, at: usize) -> char {
    text[at..].chars().next().unwrap_or('\n')
}

/// The kind and the end of the token at `at`, in a text that ends in four newlines.
fn scan(text: &str, at: usize) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let (first, second) = (bytes[at], bytes[at + 1]);
    let length = match (first, second) {
        (b'"' | b'\'', _) => return quoted(bytes, at),
        (b'L', b'"' | b'\'') => return quoted(bytes, at + 1),
        (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => return (TokenKind::Number, number_end(text, at)),
        (b'%', b':') if bytes[at + 2] == b'%' && bytes[at + 3] == b':' => 4,
        (b'.', b'.') if bytes[at + 2] == b'.' => 3,
        (b'<', b'<') | (b'>', b'>') if bytes[at + 2] == b'=' => 3,
        (b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=')
        | (b'-' | b':' | b'%', b'>')
        | (b'<', b':' | b'%')
        | (b'%', b':') => 2,
        (b'<' | b'>' | b'+' | b'-' | b'&' | b'|' | b'#', _) if first == second => 2,
        (b'!' | b'#' | b'%'..=b'/' | b':'..=b'?' | b'[' | b']' | b'^' | b'{'..=b'~', _) => 1,
        _ => {
            let end = name_end(text, at);
            return if end > at {
                (TokenKind::Identifier, end)
            } else {
                (TokenKind::Stray, at + character_at(text, at).len_utf8())
            };
        }
    };
    (TokenKind::Punctuator, at + length)
}

fn name_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at += match bytes[at] {
            b'a'..=b'z' | b'_' | b'A'..=b'Z' | b'0'..=b'9' | b'$' => 1,
            b'\\' if matches!(bytes[at + 1], b'u' | b'U') && bytes[at + 2].is_ascii_hexdigit() => 2,
            0x80.. if character_at(text, at).is_alphanumeric() => character_at(text, at).len_utf8(),
            _ => return at,
        };
    }
}

fn number_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at = name_end(text, at);
        match bytes[at] {
            b'.' => at += 1,
            b'+' | b'-' if matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
            _ => return at,
        }
    }
}

/// A quote that is never closed takes the rest of its line, so prose can sit in skipped text.
fn quoted(bytes: &[u8], mut at: usize) -> (TokenKind, usize) {
    let quote = bytes[at];
    loop {
        at += 1;
        match bytes[at] {
            b'\n' => return (TokenKind::Stray, at),
            b'\\' if bytes[at + 1] != b'\n' => at += 1,
            b'"' if quote == b'"' => return (TokenKind::String, at + 1),
            b'\'' if quote == b'\'' => return (TokenKind::Character, at + 1),
            _ => {}
        }
    }
}

fn respell(text: &str, first: u8) -> &str {
    if !matches!(first, b'<' | b':' | b'%') {
        return text;
    }
    match text {
        "<:" => "[",
        ":>" => "]",
        "<%" => "{",
        "%>" => "}",
        "%:" => "#",
        "%:%:" => "##",
        _ => text,
    }
}
