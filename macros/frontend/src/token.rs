//! Preprocessed tokens, and where each came from.

use std::rc::Rc;

/// One inclusion of a file: a header included twice has two ids, each with its own chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(pub u32);

/// One use of a macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExpansionId(pub u32);

/// The bytes that spell a token, and the macro use that put it in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    pub expansion: Option<ExpansionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TokenKind {
    /// Keywords too.
    Identifier,
    /// A preprocessing number, not yet known to be a valid literal.
    Number,
    Character,
    String,
    /// Digraphs are respelled.
    Punctuator,
    /// Whole lines for the driver, such as a `#pragma`, without the last newline.
    Directive,
    /// A character that starts no token.
    Stray,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub text: Rc<str>,
    pub span: Span,
}
