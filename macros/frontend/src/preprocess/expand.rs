//! Finding macro uses and rescanning their results.
//!
//! A macro is inactive again once reading has moved past its expansion, and a name that is met
//! while its macro is active is painted for good. This needs no set of names on each token.

use super::definition::Macro;
use super::limits;
use super::run::{Binding, Run};
use super::substitute::Call;
use crate::lex::{Lexeme, Symbol, flag, symbol};
use crate::problem::Problem;
use crate::token::TokenKind;

/// What starting an expansion costs, in steps.
const CALL_STEPS: usize = 12;

/// Tokens that are read before the rest of the file.
pub(super) struct Context {
    tokens: Vec<Lexeme>,
    next: usize,
    /// The macro that they came from. With none, reading ends at their end.
    source: Option<Symbol>,
}

impl Run<'_, '_> {
    /// Expands `tokens` as if nothing came after them.
    pub fn expand_all(&mut self, tokens: Vec<Lexeme>) -> Vec<Lexeme> {
        let mut expanded = Vec::with_capacity(tokens.len());
        self.reading(tokens, |run| {
            while let Some(mut token) = run.next_expanded() {
                token.flags |= flag::SCANNED;
                expanded.push(token);
            }
        });
        expanded
    }

    /// Calls `read` with `tokens` as the only input.
    pub fn reading<T>(&mut self, tokens: Vec<Lexeme>, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.contexts.len();
        self.contexts.push(Context { tokens, next: 0, source: None });
        let result = read(self);
        while self.contexts.len() > depth {
            self.pop_context();
        }
        self.pending_space = 0;
        result
    }

    fn pop_context(&mut self) {
        if let Some(Context { source: Some(name), .. }) = self.contexts.pop() {
            self.slots[name].active = false;
        }
    }

    pub fn next_unexpanded(&mut self) -> Option<Lexeme> {
        while !self.output.stopped {
            let [.., context] = self.contexts.as_mut_slice() else {
                return self.next_from_file();
            };
            let tokens = context.tokens.as_slice();
            if context.next < tokens.len() {
                let mut token = tokens[context.next];
                context.next += 1;
                let slots = self.slots.as_slice();
                if token.symbol < slots.len() && slots[token.symbol].active {
                    token.flags |= flag::PAINTED;
                }
                return Some(token);
            }
            context.source?;
            self.pop_context();
        }
        None
    }

    pub fn next_expanded(&mut self) -> Option<Lexeme> {
        loop {
            let Some(mut token) = self.next_unexpanded() else {
                break None;
            };
            token.flags |= self.pending_space;
            self.pending_space = 0;
            if self.expands_bools
                && let Some(one) = self.value_of_bool(&token)
            {
                return Some(one);
            }
            let slots = self.slots.as_slice();
            if token.symbol >= slots.len() || token.flags & flag::PAINTED != 0 {
                return Some(token);
            }
            match &slots[token.symbol].binding {
                Binding::Untouched | Binding::Undefined => return Some(token),
                Binding::Special => return Some(self.special(token)),
                Binding::Macro(definition) => {
                    let definition = definition.clone();
                    if definition.parameters.is_some() && !self.next_is_open_bracket() {
                        return Some(token);
                    }
                    self.expand(&definition, token);
                }
            }
        }
    }

    fn next_is_open_bracket(&mut self) -> bool {
        while let Some(context) = self.contexts.last() {
            if let Some(next) = context.tokens.get(context.next) {
                return next.symbol == symbol::OPEN;
            }
            if context.source.is_none() {
                return false;
            }
            self.pop_context();
        }
        self.frames.last().is_some_and(|frame| {
            frame.next_token < frame.text_end && frame.file.lexed.tokens[frame.next_token].symbol == symbol::OPEN
        })
    }

    fn expand(&mut self, definition: &Macro, name: Lexeme) {
        let arguments = match definition.parameters {
            Some(count) => self.arguments(definition, count, &name),
            None => Some(Vec::new()),
        };
        let Some(arguments) = arguments else { return };
        if !self.spend(CALL_STEPS + definition.body.len(), name.span) {
            return;
        }
        if definition.name.span.file == self.library.built_in {
            self.notes.standard_macros.insert(name.symbol);
        }
        let id = self.library.sources.add_expansion(self.text(&name), name.span);
        let mut tokens = self.substitute(Call::new(definition, id, arguments));
        match tokens.as_mut_slice() {
            [] => self.pending_space = name.flags & flag::SPACE,
            [first, ..] => {
                first.flags = first.flags & !flag::SPACE | name.flags & flag::SPACE;
                self.slots[name.symbol].active = true;
                self.contexts.push(Context { tokens, next: 0, source: Some(name.symbol) });
            }
        }
    }

    /// Reads a call from its `(` to its `)`.
    fn arguments(&mut self, definition: &Macro, count: usize, name: &Lexeme) -> Option<Vec<Vec<Lexeme>>> {
        self.next_unexpanded();
        let mut arguments = Vec::with_capacity(count);
        let mut current = Vec::new();
        let (mut depth, mut steps) = (0, 0);
        loop {
            let Some(token) = self.next_unexpanded() else {
                self.error(name.span, format!("the call of macro `{}` has no `)`", self.text(name)));
                return None;
            };
            steps += 1;
            match token.symbol {
                symbol::OPEN => depth += 1,
                symbol::CLOSE if depth == 0 => break,
                symbol::CLOSE => depth -= 1,
                symbol::COMMA if depth == 0 && !(definition.variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                _ => {}
            }
            current.push(token);
        }
        self.spend(steps, name.span);
        if count > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        let least = count - usize::from(definition.variadic);
        if (least..=count).contains(&arguments.len()) {
            return Some(arguments);
        }
        let message = format!(
            "macro `{}` takes {}{least} argument{}, but is given {}",
            self.text(name),
            if definition.variadic { "at least " } else { "" },
            if least == 1 { "" } else { "s" },
            arguments.len(),
        );
        let defined_at = self.library.sources.spelling_location(definition.name.span);
        self.report(Problem::error(name.span, message).help(format!("it is defined at {defined_at}")));
        None
    }

    pub fn expand_argument(&mut self, argument: &[Lexeme]) -> Vec<Lexeme> {
        let Some(first) = argument.first() else {
            return Vec::new();
        };
        if self.argument_depth == limits::ARGUMENT_DEPTH {
            let message = format!("macro calls are nested more than {} deep", limits::ARGUMENT_DEPTH);
            self.stop(Problem::error(first.span, message));
            return Vec::new();
        }
        self.argument_depth += 1;
        let expanded = self.expand_all(argument.to_vec());
        self.argument_depth -= 1;
        expanded
    }

    fn special(&mut self, name: Lexeme) -> Lexeme {
        let (kind, text) = match name.symbol {
            symbol::CURRENT_LINE => (TokenKind::Number, self.position().line.to_string()),
            symbol::CURRENT_FILE => (TokenKind::String, self.position().file),
            symbol::COUNTER => {
                self.counter += 1;
                (TokenKind::Number, (self.counter - 1).to_string())
            }
            _ => return name,
        };
        self.used_position = true;
        self.spend(CALL_STEPS, name.span);
        Lexeme { flags: name.flags, ..self.make(kind, &text, name.span) }
    }
}
