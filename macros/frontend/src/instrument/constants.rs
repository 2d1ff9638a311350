//! The types that run-time constants decide: `K` is an `int` at 31 and a `long` at 2654435761.

use super::Writer;
use crate::typed::{Expr, ExprKind, UnaryOp};

/// The operands whose types make up an integer expression's.
fn typing_operands(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        _ if expr.ty.integer().is_none() => vec![],
        ExprKind::Binary(op, left, _) if op.shifts() => vec![left],
        ExprKind::Binary(op, left, right) if !op.compares() && !op.is_logical() => vec![left, right],
        ExprKind::Unary(op, operand) if *op != UnaryOp::Not => vec![operand],
        ExprKind::Conditional(condition, then, otherwise) => vec![then.as_ref().unwrap_or(condition), otherwise],
        ExprKind::Comma(list) => list.last().into_iter().collect(),
        _ => vec![],
    }
}

pub(super) fn type_varies(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::RuntimeConstant(_) => expr.ty.integer().is_some(),
        _ => typing_operands(expr).into_iter().rev().any(type_varies),
    }
}

impl Writer<'_> {
    /// The type that holds `value`, whatever the run-time constants are.
    pub(super) fn type_of(&mut self, value: &Expr) -> String {
        if !type_varies(value) {
            return self.value_type(&value.ty);
        }
        // The result has the highest-ranking of its operands' types, so each is needed once.
        let (mut terms, mut pending) = (std::collections::BTreeSet::new(), vec![value]);
        while let Some(part) = pending.pop() {
            let operands = typing_operands(part);
            match part.kind {
                ExprKind::RuntimeConstant(index) => {
                    terms.insert(format!("({})", self.unit.constant_names[index]));
                }
                _ if operands.is_empty() || operands.iter().any(|operand| operand.ty.is_pointer()) => {
                    terms.insert(format!("({})0", self.value_type(&part.ty)));
                }
                _ => pending.extend(operands),
            }
        }
        format!("__typeof__({})", Vec::from_iter(terms).join(" | "))
    }
}
