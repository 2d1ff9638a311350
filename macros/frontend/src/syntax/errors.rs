//! Syntax errors in plain words.

use super::mistakes::Failed;
use super::words::{Word, classify};
use super::{CText, Dialect, Failure};
use crate::problem::Problem;
use crate::token::{Token, TokenKind};
use std::rc::Rc;

/// Names in `code` that stand where only a type can. Parsing again with these as types turns
/// a puzzling syntax error into "unknown type".
pub(crate) fn likely_type_names(dialect: &Dialect<'_>, code: &[usize]) -> Vec<Rc<str>> {
    let token = |position: usize| code.get(position).map(|&index| &dialect.tokens[index]);
    let text = |position| token(position).map_or("", |token| &*token.text);
    let is_identifier = |position| token(position).is_some_and(|t| t.kind == TokenKind::Identifier);
    let is_qualifier = |position| {
        matches!(
            classify(text(position), dialect.version),
            Some(Word::Qualifier | Word::OpenClQualifier | Word::Kernel)
        )
    };
    let is_name = |position| {
        is_identifier(position)
            && classify(text(position), dialect.version).is_none()
            && !(dialect.is_type_name)(text(position))
    };
    let body = (0..code.len()).find(|&position| matches!(text(position), "{" | "=")).unwrap_or(code.len());
    let mut names: Vec<Rc<str>> = Vec::new();
    for position in (0..code.len()).filter(|&position| is_name(position)) {
        let qualified = position > 0 && is_qualifier(position - 1);
        let before = if position == 0 { ";" } else { text(position - 1) };
        let stands_as_type = (qualified || matches!(before, ";" | "{" | "}" | "(" | ","))
            && match text(position + 1) {
                "*" => qualified || position < body || text(position + 2) == ")",
                ")" => before == "(" && is_name(position + 2) && position >= 2 && !is_identifier(position - 2),
                _ => is_name(position + 1) || is_qualifier(position + 1),
            };
        let name = &dialect.tokens[code[position]].text;
        if stands_as_type && !names.contains(name) && names.len() < 64 {
            names.push(Rc::clone(name));
        }
    }
    names
}

pub(crate) fn explain(dialect: &Dialect<'_>, code: &[usize], text: &CText, failure: &Failure) -> Problem {
    let stopped_at = failure.token(text);
    let position = code.partition_point(|&index| index < stopped_at);
    let token = |position: usize| &dialect.tokens[code[position]];
    let open = innermost_open(dialect.tokens, &code[..position]);
    let expects = |word| failure.expected.contains(&word);
    if position == code.len() {
        return match open {
            Some((open, close)) => Problem::error(open.span, format!("this `{}` is never closed", open.text))
                .help(format!("add the missing `{close}`")),
            None => missing(";", token(position - 1)),
        };
    }
    let found = token(position);
    if found.kind == TokenKind::Stray
        && let Some(quote) = found.text.chars().find(|character| matches!(character, '"' | '\''))
    {
        return Problem::error(found.span, "this quote is never closed").help(format!("add `{quote}` on this line"));
    }
    if found.kind == TokenKind::Stray || found.text.starts_with('#') {
        return Problem::error(found.span, format!("stray `{}` in the code", found.text.escape_debug()))
            .help("outside comments and strings, OpenCL C has no use for this character");
    }
    if let Some(problem) = (Failed { dialect, code, position }).known_mistake(open.map(|open| open.1)) {
        return problem;
    }
    let Some(previous) = position.checked_sub(1).map(token) else {
        return Problem::error(found.span, format!("expected a declaration, found `{}`", found.text));
    };
    let is_opencl_word =
        |token: &Token| matches!(classify(&token.text, dialect.version), Some(Word::OpenClQualifier | Word::Kernel));
    let ends_name = matches!(&*found.text, "=" | ";" | "," | "[" | ")" | ".");
    if let Some(word) = [Some(found), ends_name.then_some(previous)].into_iter().flatten().find(|t| is_opencl_word(t))
        && (ends_name || !expects(";"))
    {
        return Problem::error(word.span, format!("`{}` is a keyword of OpenCL C, and cannot stand here", word.text))
            .help("if it is meant as a name, choose another");
    }
    if &*previous.text == "else" && !expects("{") {
        return Problem::error(previous.span, "this `else` has no `if`")
            .help("look for a `;` after the condition, or for missing braces");
    }
    let ends_statement = matches!(&*found.text, ";" | "{" | "}" | ")" | "]");
    match open {
        Some((_, close)) if close != "}" && ends_statement && expects(close) => missing(close, previous),
        _ if expects(";") && !matches!(&*previous.text, ";" | "{") && !matches!(&*found.text, ")" | "]") => {
            missing(";", previous)
        }
        Some((_, close)) if expects(close) && expects(",") => {
            Problem::error(found.span, format!("expected `,` or `{close}`, found `{}`", found.text))
        }
        _ if expects("(") && expects("-") && !expects(";") && previous.kind == TokenKind::Punctuator => {
            Problem::error(found.span, format!("expected an expression, found `{}`", found.text))
        }
        _ => Problem::error(found.span, format!("unexpected `{}` after `{}`", found.text, previous.text)),
    }
}

fn missing(word: &str, after: &Token) -> Problem {
    Problem::error(after.span, format!("expected `{word}` after `{}`", after.text))
        .help(format!("add the missing `{word}`"))
}

/// The last bracket that `code` leaves open, and what would close it.
fn innermost_open<'a>(tokens: &'a [Token], code: &[usize]) -> Option<(&'a Token, &'static str)> {
    let mut open = Vec::new();
    for token in code.iter().map(|&index| &tokens[index]) {
        match &*token.text {
            "(" => open.push((token, ")")),
            "[" => open.push((token, "]")),
            "{" => open.push((token, "}")),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}
