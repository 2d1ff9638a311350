//! Carrying out a directive. Conditions, includes and pragmas have modules of their own.

use super::definition::Macro;
use super::embed::{Position, Site};
use super::outline::{Role, role};
use super::predefined::Meaning;
use super::run::{Binding, Run};
use super::substitute::escape;
use crate::Lint;
use crate::lex::{Lexeme, flag, symbol};
use crate::problem::Problem;
use crate::token::{Span, TokenKind};
use crate::typos::did_you_mean;
use std::rc::Rc;

const NAMES: [&str; 13] = [
    "#define", "#undef", "#include", "#if", "#ifdef", "#ifndef", "#elif", "#else", "#endif", "#line", "#error",
    "#warning", "#pragma",
];

/// One directive of one inclusion.
pub(super) struct Line {
    pub site: Site,
    /// The `#` and the directive's name.
    pub span: Span,
    /// The directive's name, or the `#` if it has none.
    pub name: Lexeme,
    pub operands: Vec<Lexeme>,
}

impl Run<'_, '_> {
    /// Directive `index` of the current file.
    pub fn line(&mut self, index: usize) -> Line {
        let frame = self.frame();
        let directive = frame.file.lexed.directives[index];
        let tokens = &frame.file.lexed.tokens[directive.start..directive.end];
        let mut name = *tokens.get(1).unwrap_or(&tokens[0]);
        name.span.file = frame.id;
        let mut operands = tokens.get(2..).unwrap_or_default().to_vec();
        for token in &mut operands {
            token.span.file = frame.id;
        }
        let span = Span { start: tokens[0].span.start, ..name.span };
        Line { site: (frame.id, index), span, name, operands }
    }

    pub fn directive(&mut self) {
        let frame = self.frame();
        let index = frame.next_directive;
        let directive = frame.file.lexed.directives[index];
        frame.seek(directive.end, index + 1);
        let line = self.line(index);
        self.spend(20, line.span);
        let result = match directive.name {
            _ if role(&directive) != Role::Other => self.conditional(&line, role(&directive)),
            symbol::DEFINE => self.define(&line),
            symbol::UNDEF => self.undefine(&line),
            symbol::INCLUDE | symbol::INCLUDE_NEXT => self.include(&line),
            symbol::PRAGMA => self.pragma(&line.operands, line.span),
            symbol::ERROR => {
                Err(Problem { is_error_directive: true, ..Problem::error(line.span, self.message("#error", &line)) })
            }
            symbol::WARNING => {
                Err(Problem::warning(Lint::WarningDirective, line.span, self.message("#warning", &line)))
            }
            symbol::LINE => self.renumber(line.operands, line.span, directive.end_offset),
            _ if line.name.kind == TokenKind::Number => {
                self.renumber([&[line.name], &line.operands[..]].concat(), line.span, directive.end_offset)
            }
            symbol::EMPTY | symbol::IDENT => Ok(()),
            _ => Err(self.unknown(&line)),
        };
        if let Err(problem) = result {
            self.report(problem);
        }
    }

    fn message(&mut self, directive: &str, line: &Line) -> String {
        format!("{directive} {}", self.spell(&line.operands)).trim_end().to_owned()
    }

    fn unknown(&self, line: &Line) -> Problem {
        let name = format!("#{}", self.text(&line.name));
        Problem { help: did_you_mean(&name, NAMES), ..Problem::error(line.span, format!("unknown directive `{name}`")) }
    }

    /// The name after `#define`, `#undef`, `#ifdef` and the like.
    pub fn macro_name(&self, line: &Line) -> Result<Lexeme, Problem> {
        match line.operands.first() {
            Some(name) if name.is_identifier() => Ok(*name),
            other => Err(Problem::error(
                other.map_or(line.span, |token| token.span),
                format!("`#{}` must be followed by a macro's name", self.text(&line.name)),
            )),
        }
    }

    fn changeable_name(&mut self, line: &Line) -> Result<Lexeme, Problem> {
        let name = self.macro_name(line)?;
        if name.symbol == symbol::DEFINED {
            return Err(Problem::error(name.span, "`defined` cannot be a macro's name"));
        }
        let is_in_a_file = name.span.file != self.library.command_line && name.span.file != self.library.built_in;
        let text = self.text(&name);
        let is_generic = self.library.job.generics.iter().any(|generic| **generic == *text);
        let (kind, option) = if is_generic && matches!(self.binding(name.symbol), Binding::Macro(_)) {
            ("generic", "generic")
        } else if self.library.constant(name.symbol).is_none()
            || (is_in_a_file && self.library.bool_default(name.symbol).is_some() && !self.is_true_bool(&name))
        {
            return Ok(name);
        } else {
            ("a run-time constant", "constants")
        };
        let help = if name.span.file == self.library.command_line {
            format!("remove either the flag or `{text}` from `{option}(..)`")
        } else if name.span.file == self.library.built_in {
            "give the constant a name that is not a standard macro's".to_owned()
        } else {
            format!("put this line between `#ifndef {text}` and `#endif`")
        };
        let verb = if line.name.symbol == symbol::DEFINE { "defined" } else { "undefined" };
        let message = format!("`{text}` is {kind}, so it cannot be {verb} here");
        Err(Problem::error(name.span, message).help(help))
    }

    fn define(&mut self, line: &Line) -> Result<(), Problem> {
        let name = self.changeable_name(line)?;
        let definition = Macro::parse(name, &line.operands[1..])?;
        self.spend(line.operands.len() * (definition.parameters.unwrap_or(0) / 4), name.span);
        if definition.parameters.is_none() && !definition.body.is_empty() && name.span.file != self.library.built_in {
            self.defined.push(name);
        }
        self.bind(name.symbol, Binding::Macro(Rc::new(definition)));
        Ok(())
    }

    fn undefine(&mut self, line: &Line) -> Result<(), Problem> {
        let name = self.changeable_name(line)?;
        let is_the_drivers = match self.binding(name.symbol) {
            Binding::Untouched => self.library.meaning(name.symbol) != Meaning::Nothing,
            Binding::Macro(definition) => definition.name.span.file == self.library.built_in,
            Binding::Undefined | Binding::Special => false,
        };
        if is_the_drivers {
            self.forward(&format!("#undef {}", self.text(&name)), line.span);
        }
        self.bind(name.symbol, Binding::Undefined);
        Ok(())
    }

    /// `#line` changes `__LINE__` and `__FILE__`. Diagnostics still name the real place.
    fn renumber(&mut self, operands: Vec<Lexeme>, span: Span, next_line: u32) -> Result<(), Problem> {
        let operands = self.expand_all(operands);
        let number = operands.first().and_then(|number| self.text(number).parse::<u32>().ok());
        let name = operands.get(1);
        let Some(number) = number.filter(|_| name.is_none_or(|name| name.kind == TokenKind::String)) else {
            return Err(Problem::error(span, "`#line` takes a line number, and then perhaps a file name in quotes"));
        };
        let name = name.map(|name| self.text(name));
        let frame = self.frame();
        frame.line_shift = i64::from(number) - i64::from(frame.file.line(next_line).0);
        frame.presumed_name = name.or(frame.presumed_name.take());
        Ok(())
    }

    /// The values of `__LINE__` and `__FILE__` at the last token that was read from a file.
    ///
    /// The embedded text sets them before each logical line that needs them, so such a line has
    /// one value throughout.
    pub fn position(&mut self) -> Position {
        let Some(frame) = self.frames.last() else {
            return Position::default();
        };
        let tokens = &frame.file.lexed.tokens[..frame.next_token];
        let Some(last) = tokens.last() else {
            return Position::default();
        };
        // A directive between a macro's name and its `(` would undo the call.
        let starts_line = |&index: &usize| {
            tokens[index].flags & flag::LINE_START != 0
                && !(tokens[index].symbol == symbol::OPEN && index > 0 && tokens[index - 1].is_identifier())
        };
        let text_start = match frame.file.lexed.directives[..frame.next_directive].last() {
            Some(directive) if directive.end < tokens.len() => directive.end,
            Some(directive) => directive.start,
            None => 0,
        };
        let first = (text_start..tokens.len()).rev().find(starts_line).unwrap_or(text_start);
        self.output.work += tokens.len() - first;
        let position = self.notes.positions.entry((frame.id.0, tokens[first].span.start)).or_insert_with(|| Position {
            line: i64::from(frame.file.line(last.span.start).0) + frame.line_shift,
            file: match &frame.presumed_name {
                Some(name) => name.to_string(),
                None => format!("\"{}\"", escape(&frame.file.name).replace(['\n', '\r', '?'], "_")),
            },
        });
        self.output.work += position.file.len();
        position.clone()
    }
}
