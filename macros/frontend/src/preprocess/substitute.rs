//! Putting a call's arguments into a macro's body: parameters, `#`, `##` and `__VA_OPT__`.

use super::definition::{Macro, Part, PartKind};
use super::predefined::Meaning;
use super::run::{Binding, Run};
use crate::lex::{Lexeme, flag, single_token, symbol};
use crate::problem::Problem;
use crate::token::{ExpansionId, Span, TokenKind};

/// What finding out whether a name is a driver's costs, in steps.
const LOOKUP_STEPS: usize = 8;

pub(super) struct Call<'a> {
    definition: &'a Macro,
    id: ExpansionId,
    /// As written. The variadic one is absent if the call left it out.
    arguments: Vec<Vec<Lexeme>>,
    /// Each is expanded when first needed.
    expanded: Vec<Option<Vec<Lexeme>>>,
    has_placeholders: bool,
}

impl<'a> Call<'a> {
    pub fn new(definition: &'a Macro, id: ExpansionId, arguments: Vec<Vec<Lexeme>>) -> Self {
        Self { definition, id, arguments, expanded: Vec::new(), has_placeholders: false }
    }

    fn written(&self, index: usize) -> &[Lexeme] {
        self.arguments.get(index).map_or(&[], Vec::as_slice)
    }

    fn variadic_index(&self) -> Option<usize> {
        self.definition.parameters.filter(|_| self.definition.variadic).map(|count| count - 1)
    }

    fn span(&self, part: &Part) -> Span {
        Span { expansion: Some(self.id), ..part.token.span }
    }
}

impl Run<'_, '_> {
    pub fn substitute(&mut self, mut call: Call) -> Vec<Lexeme> {
        let body = call.definition.body.as_slice();
        let mut tokens = Vec::with_capacity(body.len());
        self.add_parts(body, &mut call, &mut tokens);
        if call.has_placeholders {
            remove_placeholders(&mut tokens);
        }
        tokens
    }

    fn add_parts(&mut self, parts: &[Part], call: &mut Call, out: &mut Vec<Lexeme>) {
        let mut pending_paste: Option<&Part> = None;
        let mut index = 0;
        while index < parts.len() && !self.output.stopped {
            let part = &parts[index];
            index += 1;
            let start = out.len();
            match part.kind {
                PartKind::Paste => {
                    pending_paste = Some(part);
                    continue;
                }
                PartKind::Token => {
                    let mut token = part.token;
                    token.span.expansion = Some(call.id);
                    out.push(token);
                }
                // GNU C: `, ## __VA_ARGS__` pastes nothing, and drops the comma if the argument is left out.
                PartKind::Parameter(parameter)
                    if pending_paste.is_some()
                        && call.variadic_index() == Some(parameter)
                        && out[start - 1].symbol == symbol::COMMA =>
                {
                    if parameter == call.arguments.len() {
                        out[start - 1].symbol = symbol::EMPTY;
                        call.has_placeholders = true;
                    }
                    self.spend(call.written(parameter).len(), call.span(part));
                    out.extend_from_slice(call.written(parameter));
                    pending_paste = None;
                }
                _ => {
                    let is_pasted = pending_paste.is_some()
                        || (index < parts.len() && matches!(parts[index].kind, PartKind::Paste));
                    self.add_operand(part, is_pasted, call, out);
                    if out.len() == start {
                        out.push(Lexeme { symbol: symbol::EMPTY, ..part.token });
                        call.has_placeholders = true;
                    }
                    let first = &mut out[start];
                    first.flags = first.flags & !flag::SPACE | part.token.flags & flag::SPACE;
                }
            }
            if let Some(operator) = pending_paste {
                pending_paste = None;
                if let Some(joined) = self.paste(out[start - 1], out[start], call.span(operator)) {
                    out[start - 1] = joined;
                    out.remove(start);
                }
            }
        }
    }

    fn add_operand(&mut self, part: &Part, as_written: bool, call: &mut Call, out: &mut Vec<Lexeme>) {
        let span = call.span(part);
        match &part.kind {
            &PartKind::Parameter(index) => {
                let tokens = if as_written { call.written(index) } else { self.expanded(index, call) };
                if self.spend(tokens.len(), span) {
                    out.extend_from_slice(tokens);
                }
            }
            PartKind::Optional(parts) => {
                self.spend(parts.len(), span);
                if call.variadic_index().is_some_and(|index| !self.expanded(index, call).is_empty()) {
                    self.add_parts(parts, call, out);
                }
            }
            PartKind::Stringify(operand) => {
                let mut tokens = Vec::new();
                self.add_operand(operand, true, call, &mut tokens);
                remove_placeholders(&mut tokens);
                out.push(self.stringify(&tokens, span));
            }
            PartKind::Token | PartKind::Paste => {}
        }
    }

    fn expanded<'c>(&mut self, index: usize, call: &'c mut Call) -> &'c [Lexeme] {
        while call.expanded.len() <= index {
            call.expanded.push(None);
        }
        let written = call.arguments.get(index).map_or(&[][..], Vec::as_slice);
        call.expanded[index].get_or_insert_with(|| self.expand_argument(written))
    }

    fn stringify(&mut self, tokens: &[Lexeme], span: Span) -> Lexeme {
        let mut text = String::from('"');
        let mut flags = 0;
        for (index, token) in tokens.iter().enumerate() {
            let spelling = self.text(token);
            if !self.spend(spelling.len() + LOOKUP_STEPS, span) {
                break;
            }
            if index > 0 && token.flags & flag::SPACE != 0 {
                text.push(' ');
            }
            if matches!(token.kind, TokenKind::String | TokenKind::Character) || spelling.contains('"') {
                text.push_str(&escape(&spelling));
            } else {
                text.push_str(&spelling);
            }
            if token.flags & flag::GUESSED != 0 || self.replaced_by_driver(token).is_some() {
                flags = flag::GUESSED;
            }
        }
        // A lone backslash at the end would escape the closing quote.
        if (text.len() - text.trim_end_matches('\\').len()) % 2 == 1 {
            text.pop();
        }
        text.push('"');
        Lexeme { flags, ..self.make(TokenKind::String, &text, span) }
    }

    fn paste(&mut self, left: Lexeme, right: Lexeme, span: Span) -> Option<Lexeme> {
        let space = left.flags & flag::SPACE;
        if right.symbol == symbol::EMPTY {
            return Some(left);
        }
        if left.symbol == symbol::EMPTY {
            return Some(Lexeme { flags: right.flags & !flag::SPACE | space, ..right });
        }
        for side in [left, right] {
            match self.replaced_by_driver(&side) {
                Some(Meaning::Constant(_)) => {
                    let message = format!(
                        "run-time constant `{}` is pasted into a token, so its value would change a name or a type",
                        self.text(&side)
                    );
                    let help = "bind the file once for each value, with `file(.., module = .., flags = [\"-D..\"])`";
                    self.report(Problem::error(span, message).help(help));
                }
                // A driver that renames a built-in function does so wherever the name is used.
                None | Some(Meaning::Alias) => {}
                Some(_) => {
                    let why = format!("pastes `{}`, which a driver may define, into a token", self.text(&side));
                    self.output.unchecked.get_or_insert((why, span));
                }
            }
        }
        let text = [&*self.text(&left), &*self.text(&right)].concat();
        self.spend(text.len() + 2 * LOOKUP_STEPS, span);
        let Some((kind, symbol)) = single_token(&text, &mut self.library.names) else {
            let (left, right) = (self.text(&left), self.text(&right));
            let message = format!("pasting `{left}` and `{right}` does not give one token");
            self.report(Problem::error(span, message).help("remove the `##` if they are meant to stay apart"));
            return None;
        };
        Some(Lexeme { kind, flags: space | right.flags & flag::GUESSED, symbol, span })
    }

    /// What a token is, if the driver may have put a value that we do not know in its place.
    fn replaced_by_driver(&self, token: &Lexeme) -> Option<Meaning> {
        let is_exposed = token.flags & flag::SCANNED != 0
            && token.is_identifier()
            && matches!(self.binding(token.symbol), Binding::Untouched);
        is_exposed.then(|| self.library.meaning(token.symbol)).filter(|meaning| *meaning != Meaning::Nothing)
    }
}

/// `text` as the inside of a string literal.
pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// Removes the stand-ins for empty arguments, handing their white space on.
fn remove_placeholders(tokens: &mut Vec<Lexeme>) {
    let mut space = 0;
    tokens.retain_mut(|token| {
        token.flags |= space;
        let is_placeholder = token.symbol == symbol::EMPTY;
        space = if is_placeholder { token.flags & flag::SPACE } else { 0 };
        !is_placeholder
    });
}
