//! What the `#if` structure of a file shows without running it.

use crate::lex::{Directive, Lexed, Symbol, symbol};

/// The part that a directive plays in an `#if` group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Open,
    Alternative,
    Close,
    Other,
}

pub(super) fn role(directive: &Directive) -> Role {
    match directive.name {
        symbol::IF | symbol::IFDEF | symbol::IFNDEF => Role::Open,
        symbol::ELIF | symbol::ELIFDEF | symbol::ELIFNDEF | symbol::ELSE => Role::Alternative,
        symbol::ENDIF => Role::Close,
        _ => Role::Other,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// Every group that it opens it closes, and no other.
    pub balanced: bool,
    /// The macro whose definition empties the file.
    pub guard: Option<Symbol>,
}

impl Outline {
    pub fn of(file: &Lexed) -> Self {
        let depth = file.directives.iter().try_fold(0usize, |depth, directive| match role(directive) {
            Role::Open => Some(depth + 1),
            Role::Alternative => (depth > 0).then_some(depth),
            Role::Close => depth.checked_sub(1),
            Role::Other => Some(depth),
        });
        Self { balanced: depth == Some(0), guard: whole_file_guard(file) }
    }
}

/// The index of the `#elif`, `#else` or `#endif` that ends the block after directive `index`.
pub(super) fn end_of_block(file: &Lexed, index: usize) -> Option<usize> {
    let mut depth = 0;
    for (index, directive) in file.directives.iter().enumerate().skip(index + 1) {
        match role(directive) {
            Role::Open => depth += 1,
            Role::Alternative | Role::Close if depth == 0 => return Some(index),
            Role::Close => depth -= 1,
            Role::Alternative | Role::Other => {}
        }
    }
    None
}

/// The `X` of an `#ifndef X` that is followed at once by `#define X`. Around a whole file, the
/// value may be 1.
pub(super) fn guard_at(file: &Lexed, index: usize, outline: Outline) -> Option<Symbol> {
    let name = tested_for_absence(file, &file.directives[index])?;
    let next = file.directives.get(index + 1)?;
    let is_guard = match &file.tokens[next.start + 1..next.end] {
        [_, defined] => defined.symbol == name,
        [_, defined, value] => defined.symbol == name && value.symbol == symbol::ONE && outline.guard == Some(name),
        _ => false,
    };
    (is_guard && next.name == symbol::DEFINE).then_some(name)
}

fn whole_file_guard(file: &Lexed) -> Option<Symbol> {
    // A header may have both kinds of guard.
    let is_once =
        |line: &Directive| line.name == symbol::PRAGMA && line.end == 3 && file.tokens[2].symbol == symbol::ONCE;
    let (index, start) = if is_once(file.directives.first()?) { (1, 3) } else { (0, 0) };
    let first = file.directives.get(index).filter(|first| first.start == start)?;
    let name = tested_for_absence(file, first)?;
    let last = &file.directives[end_of_block(file, index)?];
    (last.name == symbol::ENDIF && last.end == file.tokens.len()).then_some(name)
}

fn tested_for_absence(file: &Lexed, directive: &Directive) -> Option<Symbol> {
    use symbol::{CLOSE, DEFINED, IF, IFNDEF, NOT, OPEN};
    let line = file.tokens[directive.start + 1..directive.end].iter().take(7);
    match line.map(|token| token.symbol).collect::<Vec<_>>()[..] {
        [IFNDEF, name] | [IF, NOT, DEFINED, name] | [IF, NOT, DEFINED, OPEN, name, CLOSE] => Some(name),
        _ => None,
    }
}
