//! `#pragma` and `_Pragma`.

use super::predefined::Meaning;
use super::run::Run;
use crate::lex::{Lexeme, ends_in_backslash, flag, lex, symbol};
use crate::problem::Problem;
use crate::token::{Span, TokenKind};
use std::rc::Rc;

impl Run<'_, '_> {
    pub fn pragma(&mut self, operands: &[Lexeme], span: Span) -> Result<(), Problem> {
        match operands.first().map(|first| first.symbol) {
            None => {}
            Some(symbol::ONCE) => _ = self.include_once(),
            Some(symbol::PUSH_MACRO | symbol::POP_MACRO) => self.push_or_pop_macro(operands, span)?,
            Some(_) => {
                let text = self.pragma_text(operands);
                self.forward(&text, span);
            }
        }
        Ok(())
    }

    /// Marks the current file, and returns its number among the files so marked.
    fn include_once(&mut self) -> Option<usize> {
        let file = self.frames.last()?.file.clone();
        let number = self.notes.once_number(&file).unwrap_or_else(|| {
            self.notes.once.push((file.clone(), false));
            self.notes.once.len() - 1
        });
        if !self.once.iter().any(|known| Rc::ptr_eq(known, &file)) {
            self.once.push(file);
        }
        Some(number)
    }

    fn push_or_pop_macro(&mut self, operands: &[Lexeme], span: Span) -> Result<(), Problem> {
        let name = match operands {
            [_, open, name, _, ..] if open.symbol == symbol::OPEN && name.kind == TokenKind::String => self.text(name),
            _ => {
                return Err(Problem::error(span, "expected a macro's name, as `(\"NAME\")`"));
            }
        };
        let name = self.library.names.intern(name.trim_matches('"'));
        if operands[0].symbol == symbol::PUSH_MACRO {
            let binding = self.binding(name).clone();
            self.pushed_macros.entry(name).or_default().push(binding);
        } else if let Some(binding) = self.pushed_macros.get_mut(&name).and_then(Vec::pop) {
            self.bind(name, binding);
        }
        // An `#undef` of a driver's macro is passed on, so what undoes it must be too.
        if self.library.meaning(name) != Meaning::Nothing {
            let text = self.pragma_text(operands);
            self.forward(&text, span);
        }
        Ok(())
    }

    /// The line for a driver that has none of the user's macros.
    pub fn pragma_text(&mut self, operands: &[Lexeme]) -> String {
        let words: Vec<_> = operands.iter().take(2).map(|word| self.text(word)).collect();
        let literal_words = match words.iter().map(|word| &**word).collect::<Vec<_>>()[..] {
            ["unroll" | "nounroll" | "unroll_and_jam" | "pack" | "message", ..] => 1,
            ["clang", "loop"] | ["GCC", "unroll"] => 2,
            _ => operands.len(),
        };
        let mut tokens = operands[..literal_words].to_vec();
        let mut after_bracket = false;
        for mut token in self.expand_all(operands[literal_words..].to_vec()) {
            // Tokens from different macros must not run together.
            if !after_bracket && !matches!(token.symbol, symbol::OPEN | symbol::CLOSE | symbol::COMMA) {
                token.flags |= flag::SPACE;
            }
            after_bracket = token.symbol == symbol::OPEN;
            tokens.push(token);
        }
        let mut text = format!("#pragma {}", self.spell(&tokens));
        if ends_in_backslash(&text) {
            text.push_str("/**/");
        }
        text
    }

    pub fn pragma_operator(&mut self, operator: Lexeme) {
        let string = self
            .next_expanded()
            .filter(|open| open.symbol == symbol::OPEN)
            .and_then(|_| self.next_expanded())
            .filter(|string| string.kind == TokenKind::String)
            .filter(|_| self.next_expanded().is_some_and(|close| close.symbol == symbol::CLOSE));
        let Some(string) = string else {
            return self.error(operator.span, "`_Pragma` takes one string in brackets");
        };
        let text = unquote(&self.text(&string));
        self.spend(text.len() + 20, operator.span);
        let mut operands = lex(&text, &mut self.library.names).tokens;
        for token in &mut operands {
            token.span = operator.span;
        }
        if operands.first().is_some_and(|first| first.symbol == symbol::ONCE) {
            if let Some(number) = self.include_once() {
                self.notes.once[number].1 = true;
            }
        } else if let Err(problem) = self.pragma(&operands, operator.span) {
            self.report(problem);
        }
    }
}

fn unquote(literal: &str) -> String {
    let literal = literal.trim_start_matches('L');
    let pieces = literal[1..literal.len() - 1].split("\\\\");
    pieces.map(|piece| piece.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
