//! Built-ins with no effect. Those that C leaves undefined for some arguments, or that drivers
//! write with arithmetic that can overflow, are spelt out.

use super::Lowerer;
use super::arithmetic::common_type;
use crate::builtins::{self, Conversion};
use crate::ir::*;
use crate::model::Scalar;
use cl_kernels_description::proof::Query;
use std::rc::Rc;

impl Lowerer<'_> {
    pub(super) fn pure(&mut self, name: &Rc<str>, mut ty: Type, mut values: Vec<Expr>) -> Expr {
        if matches!(&**name, "__builtin_expect" | "ATOMIC_VAR_INIT") && !values.is_empty() {
            return values.swap_remove(0);
        }
        if values.iter().any(|value| value.ty == Type::Foreign) {
            return self.make(ty, Node::Builtin(Rc::clone(name), values));
        }
        if let (Some(conversion), [value]) = (builtins::conversion(name), &values[..]) {
            return self.named_conversion(name, &conversion, value.clone());
        }
        let is_extreme = matches!(&**name, "min" | "max" | "clamp");
        // With run-time constants alone for arguments, their values choose the overload.
        if is_extreme && values.iter().all(|value| matches!(value.ty, Type::Chosen(_))) {
            ty = values.iter().fold(Type::INT, |ty, value| common_type(&ty, &value.ty));
            values = values.into_iter().map(|value| self.convert(value, &ty)).collect();
        } else {
            values = values.into_iter().map(|value| self.with_fixed_type(value)).collect();
        }
        if ty.integer_lanes().is_none() {
            return self.make(ty, Node::Builtin(Rc::clone(name), values));
        }
        // Oclgrind's `min` and `max` of a vector and a scalar are wrong past the first lane, and proofs rely on them.
        if is_extreme && ty.is_vector() {
            values = values.into_iter().map(|value| self.convert(value, &ty)).collect();
        }
        match (&**name, &values[..]) {
            ("mul24", [a, b]) => self.binary(BinaryOp::Multiply, a.clone(), b.clone()),
            ("mad24", [a, b, c]) => {
                let product = self.binary(BinaryOp::Multiply, a.clone(), b.clone());
                self.binary(BinaryOp::Add, product, c.clone())
            }
            ("mad_hi", [a, b, c]) => {
                let high = self.integer_function("mul_hi", a.clone(), b.clone());
                self.binary(BinaryOp::Add, high, c.clone())
            }
            ("clamp", [value, low, high]) => {
                let raised = self.integer_function("max", value.clone(), low.clone());
                self.integer_function("min", raised, high.clone())
            }
            ("abs", [value]) if value.ty == ty => value.clone(),
            ("abs", [value]) => {
                let value = self.simple(value.clone());
                let negated = self.binary(BinaryOp::Subtract, Expr::zero(&value.ty), value.clone());
                // Not as a `max`: within another, NVIDIA's assembler drops the negation. Nor with `?:`, which
                // becomes an instruction that Oclgrind lacks.
                let is_negative = self.binary(BinaryOp::Less, value.clone(), Expr::zero(&value.ty));
                let (own, is_negative) = (value.ty.clone(), self.convert(is_negative, &value.ty));
                let magnitude = self.make(own, Node::Builtin("select".into(), vec![value, negated, is_negative]));
                self.convert(magnitude, &ty)
            }
            ("abs_diff", [a, b]) => {
                let (a, b) = (self.simple(a.clone()), self.simple(b.clone()));
                let [larger, smaller] = ["max", "min"].map(|name| {
                    let extreme = self.integer_function(name, a.clone(), b.clone());
                    self.convert(extreme, &ty)
                });
                self.binary(BinaryOp::Subtract, larger, smaller)
            }
            _ => self.make(ty, Node::Builtin(Rc::clone(name), values)),
        }
    }

    /// `value` in the type for which its built-in's overload was chosen.
    pub(super) fn with_fixed_type(&mut self, value: Expr) -> Expr {
        match &value.ty {
            Type::Chosen(chosen) => {
                let ty = chosen.default.into();
                self.convert(value, &ty)
            }
            _ => value,
        }
    }

    fn integer_function(&mut self, name: &str, a: Expr, b: Expr) -> Expr {
        self.make(a.ty.clone(), Node::Builtin(name.into(), vec![a, b]))
    }

    fn named_conversion(&mut self, name: &Rc<str>, conversion: &Conversion, value: Expr) -> Expr {
        let ty = Type::Number(conversion.scalar, conversion.lanes);
        let (from_float, to_float) = (value.ty.is_float(), conversion.scalar.is_float());
        let is_same_shape = value
            .ty
            .lanes()
            .is_some_and(|(from, lanes)| (from.size(), lanes) == (conversion.scalar.size(), conversion.lanes));
        if conversion.reinterprets && (from_float || to_float || !is_same_shape) {
            let value = self.with_fixed_type(value);
            let value = if conversion.lanes == 3 { value } else { self.padded(value) };
            let lanes = if conversion.lanes == 1 { String::new() } else { conversion.lanes.to_string() };
            return self.make(ty, Node::Builtin(format!("as_{}{lanes}", conversion.scalar.name()).into(), vec![value]));
        }
        match (from_float, to_float) {
            (true, false) => self.float_to_integer(value, &ty, conversion.rounding),
            (_, true) if conversion.rounding.is_empty() => self.convert(value, &ty),
            (false, false) if !conversion.saturates => self.convert(value, &ty),
            _ => self.make(ty, Node::Builtin(Rc::clone(name), vec![value])),
        }
    }

    /// Drivers differ past the third axis, so no such axis reaches them.
    pub(super) fn work_item(&mut self, query: Query, axis: Expr) -> Expr {
        let is_count = matches!(query, Query::GlobalSize | Query::LocalSize | Query::GroupCount);
        let beyond = Expr::literal(Scalar::Ulong, is_count.into());
        let along = |axis: u8| Expr::new(Type::ULONG, Node::WorkItem(query, axis));
        let axis = self.convert(axis, &Scalar::Uint.into());
        let fixed = axis.integer().map(|axis| axis.min(3) as u8);
        self.current().queries.push((query, fixed));
        match fixed {
            Some(axis @ 0..3) => along(axis),
            Some(_) => beyond,
            None => {
                let axis = self.simple(axis);
                (0..3).rev().fold(beyond, |others, candidate| {
                    let is_it =
                        self.binary(BinaryOp::Equal, axis.clone(), Expr::literal(Scalar::Uint, candidate.into()));
                    self.select(is_it, along(candidate), others)
                })
            }
        }
    }
}
