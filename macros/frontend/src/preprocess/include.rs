//! `#include` and `__has_include`.

use super::directive::Line;
use super::embed::Outcome;
use super::library::HeaderName;
use super::limits;
use super::run::{Binding, Run};
use crate::lex::{Lexeme, symbol};
use crate::problem::Problem;
use crate::token::{FileId, Span, TokenKind};
use std::rc::Rc;

/// What looking for a file costs, in steps.
const SEARCH_STEPS: usize = 200;

impl Run<'_, '_> {
    pub fn include(&mut self, line: &Line) -> Result<(), Problem> {
        let included = self.resolve(line);
        let outcome = included.as_ref().map_or(Outcome::Missing, |&id| Outcome::File(id));
        self.output.outcomes.push((line.site, outcome));
        let id = included?;

        let file = self.library.sources.file(id);
        let guard = self.library.inclusion(id).outline.guard;
        if guard.is_some_and(|guard| matches!(self.binding(guard), Binding::Macro(_)))
            || self.once.iter().any(|once| Rc::ptr_eq(once, file))
        {
            return Ok(());
        }
        if self.frames.len() > limits::INCLUDE_DEPTH {
            let message = format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH);
            let help = "if files include each other, start each with `#pragma once`";
            self.stop(Problem::error(line.span, message).help(help));
        } else if self.notes.entered.insert(id)
            && let Err(why) = self.library.count_bytes(id)
        {
            self.stop(Problem::error(line.span, why));
        } else {
            self.enter(id);
        }
        Ok(())
    }

    fn resolve(&mut self, line: &Line) -> Result<FileId, Problem> {
        let header = self.header_name(&line.operands, line.name.symbol == symbol::INCLUDE_NEXT, line.span)?;
        let end = line.operands.last().map_or(line.span.end, |last| last.span.end);
        let span = Span { end, ..line.span };
        let found = self.library.find(&header, span.file).map_err(|searched| {
            let looked = match searched.as_slice() {
                [] => "a name in `<>` is looked for only in `-I` folders".to_owned(),
                folders => format!("looked in `{}`", folders.join("`, `")),
            };
            let help = match &*header.name {
                "math.h" | "stdio.h" | "stdlib.h" | "stdint.h" | "stdbool.h" | "float.h" | "limits.h" => {
                    "remove it: OpenCL C has no standard headers, and its own functions are built in".to_owned()
                }
                _ => format!("{looked}; add its folder with `flags = [\"-Ifolder\"]`"),
            };
            Problem::error(span, format!("cannot find the included file `{}`", header.name)).help(help)
        })?;
        self.library.include(found, span).map_err(|why| {
            let problem = Problem::error(span, why);
            self.stop(problem.clone());
            problem
        })
    }

    /// Reads the bracketed operand of `__has_include`, and looks for it.
    pub fn has_include(&mut self, operator: &Lexeme) -> Result<bool, Problem> {
        self.used_position = true;
        let mut tokens = Vec::new();
        let mut depth = 0;
        while let Some(token) = self.next_unexpanded() {
            depth += token.depth_change();
            tokens.push(token);
            if depth <= 0 {
                break;
            }
        }
        let ([_, operand @ .., _], 0) = (tokens.as_slice(), depth) else {
            return Err(Problem::error(operator.span, "expected a file name in brackets"));
        };
        let header = self.header_name(operand, operator.symbol == symbol::HAS_INCLUDE_NEXT, operator.span)?;
        let from = self.frame().id;
        Ok(self.library.find(&header, from).is_ok())
    }

    fn header_name(&mut self, operands: &[Lexeme], next: bool, span: Span) -> Result<HeaderName, Problem> {
        self.spend(SEARCH_STEPS, span);
        let operands = match operands.first() {
            Some(first) if first.is_identifier() => self.expand_all(operands.to_vec()),
            _ => operands.to_vec(),
        };
        let close = operands.iter().position(|token| token.symbol == symbol::GREATER);
        let (name, quoted) = match (operands.first(), close) {
            (Some(first), _) if first.kind == TokenKind::String => {
                (self.text(first).trim_matches('"').to_owned(), true)
            }
            (Some(first), Some(close)) if first.symbol == symbol::LESS => (self.spell(&operands[1..close]), false),
            _ => (String::new(), false),
        };
        if name.is_empty() {
            return Err(Problem::error(span, "expected a file name, as `\"name\"` or `<name>`"));
        }
        Ok(HeaderName { name, quoted, next })
    }
}
