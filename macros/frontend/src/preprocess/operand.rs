//! The values inside a condition, some of which only a driver knows.

use super::formula::{Formula, Test};
use super::integer::Integer;
use super::predefined::{DEVICE_VERSION, Meaning};
use super::run::{Binding, Run};
use crate::lex::Symbol;
use std::rc::Rc;

pub(super) struct Condition {
    /// What is left for the driver to decide.
    pub formula: Formula,
    /// Its outcome on the device that bindings assume, with constants at their defaults.
    pub assumed: bool,
    /// A run-time constant whose value it uses.
    pub constant: Option<usize>,
}

impl Condition {
    pub fn fixed(truth: bool) -> Self {
        Self { formula: Formula::Fixed(truth), assumed: truth, constant: None }
    }
}

pub(super) struct Operand {
    /// Its value under the same assumptions as [`Condition::assumed`].
    pub value: Integer,
    pub form: Form,
}

pub(super) enum Form {
    /// The same everywhere.
    Fixed,
    /// A driver's macro or a run-time constant.
    Variable(Rc<str>),
    /// One if this holds, else zero.
    Truth(Formula),
    /// Other arithmetic on variables, in brackets.
    Text(String),
}

impl Operand {
    pub fn fixed(value: impl Into<i128>) -> Self {
        Self { value: Integer::signed(value), form: Form::Fixed }
    }

    pub fn truth(assumed: bool, formula: Formula) -> Self {
        match formula {
            Formula::Fixed(truth) => Self::fixed(truth),
            _ => Self { value: Integer::signed(assumed), form: Form::Truth(formula) },
        }
    }

    pub fn negated(self) -> Self {
        Self::truth(self.value.bits == 0, self.into_formula().negated())
    }

    pub fn into_condition(self, constant: Option<usize>) -> Condition {
        Condition { assumed: self.value.bits != 0, formula: self.into_formula(), constant }
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.form, Form::Fixed)
    }

    pub fn into_formula(self) -> Formula {
        match self.form {
            Form::Fixed => Formula::Fixed(self.value.bits != 0),
            Form::Variable(name) => Formula::Test(name, Test::Compare("!=", 0)),
            Form::Truth(formula) => formula,
            Form::Text(text) => Formula::Test(text.into(), Test::Holds),
        }
    }

    pub fn text(&self) -> String {
        match &self.form {
            Form::Fixed => self.value.to_string(),
            Form::Variable(name) => name.to_string(),
            Form::Truth(formula) => format!("({formula})"),
            Form::Text(text) => text.clone(),
        }
    }

    /// The value, if comparing a variable with it means the same whatever the variable's type.
    pub fn plain_bound(&self) -> Option<i128> {
        let is_plain = self.is_fixed() && !self.value.unsigned && (0..=i64::MAX.into()).contains(&self.value.bits);
        is_plain.then_some(self.value.bits)
    }
}

impl Run<'_, '_> {
    pub fn is_defined(&mut self, name: Symbol) -> Operand {
        let assumed = match self.binding(name) {
            Binding::Undefined => return Operand::fixed(false),
            Binding::Special => {
                self.used_position = true;
                return Operand::fixed(true);
            }
            Binding::Macro(definition) => {
                if definition.name.span.file == self.library.built_in {
                    self.notes.standard_macros.insert(name);
                }
                return Operand::fixed(true);
            }
            Binding::Untouched => match self.tested_meaning(name) {
                Meaning::Nothing => return Operand::fixed(false),
                Meaning::Always(_) => return Operand::fixed(true),
                Meaning::Constant(_) => match self.library.bool_default(name) {
                    Some(default) => default,
                    None => return Operand::fixed(true),
                },
                Meaning::Sometimes(value) => value.is_some(),
                Meaning::Reserved | Meaning::Alias => false,
            },
        };
        Operand::truth(assumed, Formula::Test(self.library.text(name).clone(), Test::Defined))
    }

    /// The meaning of a name in a condition, noting what the embedded text must then make sure of.
    pub fn tested_meaning(&mut self, name: Symbol) -> Meaning {
        let meaning = self.library.meaning(name);
        if meaning == Meaning::Nothing {
            self.notes.assumed_undefined.insert(name);
        }
        self.notes.tests_device_version |= **self.library.text(name) == *DEVICE_VERSION;
        meaning
    }
}
