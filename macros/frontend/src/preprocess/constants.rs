//! Whether a run-time constant is defined: a number always is, and a `bool` only when it is true.

use super::directive::Line;
use super::formula::{Formula, Test};
use super::library::Library;
use super::limits;
use super::operand::Condition;
use super::run::{Binding, Run};
use crate::Lint;
use crate::lex::{Lexeme, Symbol, symbol};
use crate::model::Number;
use crate::problem::Problem;
use crate::token::TokenKind;

impl Library<'_> {
    /// The default of the `bool` constant with this name, if there is one.
    pub fn bool_default(&self, name: Symbol) -> Option<bool> {
        let constant = &self.job.constants[self.constant(name)?];
        constant.is_bool.then_some(!matches!(constant.default, Number::Integer(_, 0)))
    }

    /// How many runs the files so far may take.
    pub fn most_runs(&self) -> usize {
        let bools = self.job.constants.iter().filter(|it| it.is_bool && self.names.contains(&it.name));
        bools.fold(limits::RUNS, |runs, _| (2 * runs).min(limits::RUNS_WITH_BOOLS))
    }

    /// The index of a `bool` constant that `formula` tests.
    pub fn bool_in(&self, formula: &Formula) -> Option<usize> {
        self.job
            .constants
            .iter()
            .position(|constant| constant.is_bool && formula.mentions(|name| name == constant.name))
    }
}

impl Run<'_, '_> {
    /// Whether `name` is a `bool` constant that is true. From here on, this run is for only one of its values.
    pub fn is_true_bool(&mut self, name: &Lexeme) -> bool {
        let (Binding::Untouched, Some(assumed)) = (self.binding(name.symbol), self.library.bool_default(name.symbol))
        else {
            return false;
        };
        let (formula, constant) = (Formula::Test(self.text(name), Test::Defined), self.library.constant(name.symbol));
        let is_true = self.decide(Condition { formula, assumed, constant }, name.span);
        if !is_true {
            self.bind(name.symbol, Binding::Undefined);
        }
        is_true
    }

    /// The `1` that a true `bool` constant expands to.
    pub fn value_of_bool(&mut self, name: &Lexeme) -> Option<Lexeme> {
        self.is_true_bool(name).then(|| Lexeme { flags: name.flags, ..self.make(TokenKind::Number, "1", name.span) })
    }

    /// Warns where a condition asks only whether a number is defined, which it is even at 0.
    pub fn warn_of_defined_numbers(&mut self, line: &Line) {
        let is_expression = matches!(line.name.symbol, symbol::IF | symbol::ELIF);
        for (position, token) in line.operands.iter().enumerate() {
            let Some(index) = self.library.constant(token.symbol) else { continue };
            let before = line.operands[..position].iter().rfind(|token| token.symbol != symbol::OPEN);
            let is_tested = before.map_or(!is_expression, |before| before.symbol == symbol::DEFINED);
            if is_tested && !self.library.job.constants[index].is_bool && !self.guards_value(line, token.symbol) {
                let name = self.text(token);
                let message = format!("the run-time constant `{name}` is a number, so it is defined even when it is 0");
                let help = format!("test its value with `#if {name}`, or make it `{name}: bool` in `constants(..)`");
                self.report(Problem::warning(Lint::IfdefConstant, token.span, message).help(help));
            }
        }
    }

    /// Whether the test only makes sure that there is a value, as `#ifndef N` does before `#define N 4` or `#error`.
    fn guards_value(&mut self, line: &Line, name: Symbol) -> bool {
        let lexed = &self.frame().file.lexed;
        let count = |tokens: &[Lexeme]| tokens.iter().filter(|token| token.symbol == name).count();
        let next = lexed.directives.get(line.site.1 + 1);
        let next = next.filter(|next| next.start == lexed.directives[line.site.1].end);
        count(&line.operands) > 1
            || next.is_some_and(|next| next.name == symbol::ERROR || count(&lexed.tokens[next.start..next.end]) > 0)
    }
}
