//! Evaluating a condition as far as it can be without a device.

use super::directive::Line;
use super::formula::{Formula, Test};
use super::integer::Integer;
use super::limits;
use super::operand::{Condition, Form, Operand};
use super::predefined::Meaning;
use super::run::{Binding, Run};
use crate::lex::{Lexeme, Symbol, symbol};
use crate::model::Number;
use crate::problem::Problem;
use crate::token::{Span, TokenKind};
use std::rc::Rc;

/// Each binary operator, its precedence, and what it becomes when a comparison's sides are swapped.
const OPERATORS: [(&str, u8, Option<&str>); 18] = [
    ("||", 1, None),
    ("&&", 2, None),
    ("==", 6, Some("==")),
    ("!=", 6, Some("!=")),
    ("<", 7, Some(">")),
    (">", 7, Some("<")),
    ("<=", 7, Some(">=")),
    (">=", 7, Some("<=")),
    ("|", 3, None),
    ("^", 4, None),
    ("&", 5, None),
    ("<<", 8, None),
    (">>", 8, None),
    ("+", 9, None),
    ("-", 9, None),
    ("*", 10, None),
    ("/", 10, None),
    ("%", 10, None),
];

impl Run<'_, '_> {
    pub fn evaluate(&mut self, line: &Line) -> Result<Condition, Problem> {
        self.reading(line.operands.clone(), |run| {
            let mut parser = Parser { run, next: None, span: line.span, depth: 0, tokens: 0, constant: None };
            parser.advance()?;
            let operand = parser.sequence(true)?;
            match parser.next {
                Some(_) => Err(parser.expected("an operator")),
                None => Ok(operand.into_condition(parser.constant)),
            }
        })
    }
}

/// In each method, `live` is false where the driver may never evaluate the operand.
struct Parser<'r, 'a, 'job> {
    run: &'r mut Run<'a, 'job>,
    next: Option<Lexeme>,
    /// Of the last token that was seen.
    span: Span,
    depth: usize,
    tokens: usize,
    constant: Option<usize>,
}

impl Parser<'_, '_, '_> {
    fn advance(&mut self) -> Result<(), Problem> {
        self.next = self.run.next_expanded();
        self.span = self.next.map_or(self.span, |next| next.span);
        self.tokens += 1;
        // The text of a condition that is left to the driver is copied as it grows.
        let length = self.next.map_or(0, |next| self.run.library.text(next.symbol).len());
        self.run.spend(8 + length + self.tokens / 16, self.span);
        if self.tokens > limits::CONDITION_TOKENS {
            let message = format!("the condition has more than {} tokens", limits::CONDITION_TOKENS);
            return Err(Problem::error(self.span, message));
        }
        Ok(())
    }

    fn eat(&mut self, symbol: Symbol) -> Result<bool, Problem> {
        let found = self.next.is_some_and(|next| next.symbol == symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn expected(&self, what: &str) -> Problem {
        let message = match &self.next {
            Some(found) => format!("expected {what} in the condition, found `{}`", self.run.text(found)),
            None => format!("expected {what}, but the condition ends here"),
        };
        Problem::error(self.span, message)
    }

    fn nested(
        &mut self,
        live: bool,
        parse: fn(&mut Self, bool) -> Result<Operand, Problem>,
    ) -> Result<Operand, Problem> {
        if self.depth == limits::CONDITION_DEPTH {
            let message = format!("the condition is nested more than {} deep", limits::CONDITION_DEPTH);
            return Err(Problem::error(self.span, message));
        }
        self.depth += 1;
        let operand = parse(self, live);
        self.depth -= 1;
        operand
    }

    fn sequence(&mut self, live: bool) -> Result<Operand, Problem> {
        let mut last = self.choice(live)?;
        while self.eat(symbol::COMMA)? {
            last = self.choice(live)?;
        }
        Ok(last)
    }

    fn choice(&mut self, live: bool) -> Result<Operand, Problem> {
        let test = self.binary(0, live)?;
        if !self.eat(symbol::QUESTION)? {
            return Ok(test);
        }
        let (live, truth) = (live && test.is_fixed(), test.value.bits != 0);
        let yes = self.nested(live && truth, Self::sequence)?;
        if !self.eat(symbol::COLON)? {
            return Err(self.expected("`:`"));
        }
        let no = self.nested(live && !truth, Self::choice)?;
        let bits = if truth { yes.value.bits } else { no.value.bits };
        let value = Integer { bits, unsigned: yes.value.unsigned || no.value.unsigned };
        let form = if test.is_fixed() && yes.is_fixed() && no.is_fixed() {
            Form::Fixed
        } else {
            Form::Text(format!("({} ? {} : {})", test.text(), yes.text(), no.text()))
        };
        Ok(Operand { value, form })
    }

    fn binary(&mut self, above: u8, live: bool) -> Result<Operand, Problem> {
        let mut left = self.unary(live)?;
        while let Some(token) = self.next {
            let text = self.run.text(&token);
            let found = OPERATORS.iter().find(|(operator, precedence, _)| **operator == *text && *precedence > above);
            let Some(&(operator, precedence, swapped)) = found else {
                break;
            };
            self.advance()?;
            if let "&&" | "||" = operator {
                let (is_and, first) = (operator == "&&", left.value.bits != 0);
                let right = self.binary(precedence, live && left.is_fixed() && first == is_and)?;
                let assumed = if first == is_and { right.value.bits != 0 } else { first };
                left = Operand::truth(assumed, Formula::join(is_and, left.into_formula(), right.into_formula()));
                continue;
            }
            let right = self.binary(precedence, live)?;
            let value = match left.value.apply(operator, right.value) {
                Some(value) => value,
                None if live && right.is_fixed() => {
                    return Err(Problem::error(token.span, "the condition divides by zero"));
                }
                None => Integer { bits: 0, unsigned: left.value.unsigned || right.value.unsigned },
            };
            let compare = |name: &Rc<str>, operator, bound| {
                Form::Truth(Formula::Test(name.clone(), Test::Compare(operator, bound)))
            };
            let form = match (&left.form, &right.form, swapped) {
                (Form::Fixed, Form::Fixed, _) => Some(Form::Fixed),
                (Form::Variable(name), _, Some(_)) => right.plain_bound().map(|bound| compare(name, operator, bound)),
                (_, Form::Variable(name), Some(swapped)) => {
                    left.plain_bound().map(|bound| compare(name, swapped, bound))
                }
                _ => None,
            };
            let form = form.unwrap_or_else(|| Form::Text(format!("({} {operator} {})", left.text(), right.text())));
            left = Operand { value, form };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Operand, Problem> {
        let Some(token) = self.next else {
            return Err(self.expected("a value"));
        };
        let text = self.run.text(&token);
        let literal = match (token.kind, &*text) {
            (TokenKind::Identifier, _) => return self.name(token),
            (TokenKind::Number, _) => Integer::parse(&text),
            (TokenKind::Character, _) => Integer::parse_character(&text),
            (_, "(") => {
                self.advance()?;
                let inner = self.nested(live, Self::sequence)?;
                return if self.eat(symbol::CLOSE)? { Ok(inner) } else { Err(self.expected("`)`")) };
            }
            (_, "!" | "+" | "-" | "~") => {
                self.advance()?;
                let operand = self.nested(live, Self::unary)?;
                let bits = match &*text {
                    "!" => return Ok(operand.negated()),
                    "+" => return Ok(operand),
                    "-" => operand.value.bits.wrapping_neg(),
                    _ => !operand.value.bits,
                };
                let form =
                    if operand.is_fixed() { Form::Fixed } else { Form::Text(format!("({text}{})", operand.text())) };
                return Ok(Operand { value: Integer { bits, ..operand.value }, form });
            }
            _ => return Err(self.expected("a value")),
        };
        let value = literal.ok_or_else(|| self.expected("an integer"))?;
        self.advance()?;
        Ok(Operand { value, form: Form::Fixed })
    }

    fn name(&mut self, token: Lexeme) -> Result<Operand, Problem> {
        let text = self.run.text(&token);
        let operand = match token.symbol {
            symbol::DEFINED => self.defined(token.span)?,
            symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT => Operand::fixed(self.run.has_include(&token)?),
            name if matches!(self.run.binding(name), Binding::Untouched) && !matches!(&*text, "true" | "false") => {
                self.variable(&token)?
            }
            _ => Operand::fixed(&*text == "true"),
        };
        self.advance()?;
        if self.next.is_none_or(|next| next.symbol != symbol::OPEN) {
            return Ok(operand);
        }
        if operand.is_fixed() {
            let problem = Problem::error(token.span, format!("`{text}` is not a function-like macro"));
            return Err(problem.help("a condition can use only macros and integers: no functions, casts or `sizeof`"));
        }
        self.drivers_call(&text)
    }

    fn variable(&mut self, token: &Lexeme) -> Result<Operand, Problem> {
        let name = self.run.text(token);
        let assumed = match self.run.tested_meaning(token.symbol) {
            Meaning::Nothing => return Ok(Operand::fixed(0)),
            Meaning::Always(value) | Meaning::Sometimes(Some(value)) => value,
            Meaning::Sometimes(None) | Meaning::Reserved | Meaning::Alias => 0,
            Meaning::Constant(index) => {
                self.constant.get_or_insert(index);
                let Number::Integer(_, default) = self.run.library.job.constants[index].default else {
                    let message = format!("run-time constant `{name}` is not an integer, so a condition cannot use it");
                    return Err(Problem::error(token.span, message));
                };
                default
            }
        };
        Ok(Operand { value: Integer::signed(assumed), form: Form::Variable(name) })
    }

    /// Reads the arguments of `__has_builtin` or the like, which only the driver can answer.
    fn drivers_call(&mut self, name: &str) -> Result<Operand, Problem> {
        let (mut tokens, mut depth) = (Vec::new(), 0);
        while let Some(token) = self.next {
            tokens.push(token);
            self.advance()?;
            depth += token.depth_change();
            if depth == 0 {
                let words: Vec<_> = tokens[1..tokens.len() - 1].iter().map(|token| self.run.text(token)).collect();
                return Ok(Operand {
                    value: Integer::signed(0),
                    form: Form::Text(format!("{name}({})", words.join(" "))),
                });
            }
        }
        Err(self.expected("`)`"))
    }

    fn defined(&mut self, span: Span) -> Result<Operand, Problem> {
        let mut name = self.run.next_unexpanded();
        if name.is_some_and(|open| open.symbol == symbol::OPEN) {
            name = self.run.next_unexpanded();
            name = name.filter(|_| self.run.next_unexpanded().is_some_and(|close| close.symbol == symbol::CLOSE));
        }
        match name.filter(Lexeme::is_identifier) {
            Some(name) => Ok(self.run.is_defined(name.symbol)),
            None => Err(Problem::error(span, "`defined` takes a macro's name, as `defined(NAME)`")),
        }
    }
}
