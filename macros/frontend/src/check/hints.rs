//! What a function or a loop asks of the compiler, which safe code passes on.

use super::pragmas::words;
use super::{Checker, known_attributes};
use crate::syntax::{Attribute, Extent};
use crate::token::{Token, TokenKind};
use crate::typed::{Expr, FunctionId, Unroll};

impl Checker<'_> {
    /// `extent` with the attributes that stand right before it.
    pub(super) fn with_attributes(&self, extent: Extent) -> Extent {
        let first = self.attributes.before(extent.start).next();
        Extent { start: first.map_or(extent.start, |attribute| attribute.token), ..extent }
    }

    /// Notes the attributes in `extent`, which declares `function`.
    pub(super) fn keep_attributes(&mut self, function: FunctionId, extent: Extent) {
        let attributes: Vec<Attribute> = self.attributes.within(extent).cloned().collect();
        for attribute in attributes {
            let Some(name) = known_attributes::kept(&attribute.name) else { continue };
            let Some(arguments) = self.quiet_arguments(attribute.arguments) else { continue };
            let kept = &mut self.unit.functions[function].attributes;
            kept.retain(|earlier| earlier.0 != name);
            kept.push((name, arguments));
        }
    }

    /// The hint for the loop that starts at `token`.
    pub(super) fn unroll_hint(&mut self, token: usize) -> Option<Unroll> {
        let attribute = self.attributes.before(token).find(|attribute| &*attribute.name == "opencl_unroll_hint");
        if let Some(arguments) = attribute.map(|attribute| attribute.arguments) {
            return Some(self.quiet_expressions(arguments)?.pop().map_or(Unroll::Fully, Unroll::By));
        }
        let directive = self.unit.tokens[..token].last().filter(|last| last.kind == TokenKind::Directive)?.clone();
        let count = match words(&directive.text).get(2..)? {
            ["unroll"] | ["clang", "loop", "unroll", "(", "full" | "enable", ..] => return Some(Unroll::Fully),
            ["nounroll"] | ["clang", "loop", "unroll", "(", "disable", ..] => return Some(Unroll::Never),
            ["unroll", count @ ..] | ["GCC", "unroll", count @ ..] | ["clang", "loop", "unroll_count", count @ ..] => {
                count.to_vec()
            }
            _ => return None,
        };
        let start = self.unit.tokens.len();
        self.unit.tokens.extend(count.into_iter().map(|word| {
            let kind = match word.chars().next() {
                Some('0'..='9') => TokenKind::Number,
                Some(first) if first.is_alphabetic() || first == '_' => TokenKind::Identifier,
                _ => TokenKind::Punctuator,
            };
            Token { kind, text: word.into(), span: directive.span }
        }));
        self.quiet_expressions(Extent { start, end: self.unit.tokens.len() })?.pop().map(Unroll::By)
    }

    /// Constant expressions, or `None` if they are not.
    fn quiet_expressions(&mut self, extent: Extent) -> Option<Vec<Expr>> {
        self.quiet_arguments(extent).filter(|values| values.iter().all(|value| value.string().is_none()))
    }

    /// Constants and string literals, or `None` if they are not. A bad hint is for the driver to judge.
    fn quiet_arguments(&mut self, extent: Extent) -> Option<Vec<Expr>> {
        let before = self.problems.len();
        let values = self.side_expressions(extent).ok().filter(|_| self.problems.len() == before);
        self.problems.truncate(before);
        let is_fixed = |value: &Expr| self.unit.constant(value).is_some() || value.string().is_some();
        values.filter(|values| values.iter().all(is_fixed))
    }
}
