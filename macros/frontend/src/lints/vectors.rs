//! Habits from scalar C that go wrong with vectors.

use super::Linter;
use crate::Lint;
use crate::builtins::Effect;
use crate::typed::{BinaryOp, Expr, ExprKind, Node, UnaryOp};

fn has_effect(value: &Expr) -> bool {
    Node::Expr(value).any(&|node| {
        let Node::Expr(expr) = node else { return true };
        match &expr.kind {
            ExprKind::Builtin { effect, .. } => !matches!(effect, Effect::Pure | Effect::WorkItem(_) | Effect::Load(_)),
            ExprKind::Assign(..) | ExprKind::Step { .. } | ExprKind::Call(..) | ExprKind::Opaque(_) => true,
            _ => false,
        }
    })
}

/// Whether each lane of a vector is 0 or -1.
fn is_mask(value: &Expr) -> bool {
    value.ty.is_vector()
        && match &value.kind {
            ExprKind::Binary(op, ..) => op.compares() || op.is_logical(),
            ExprKind::Unary(op, _) => *op == UnaryOp::Not,
            ExprKind::Builtin { name, arguments, .. } if name.starts_with("convert_") && !name.contains("_sat") => {
                arguments.iter().all(is_mask)
            }
            ExprKind::Builtin { name, .. } => name.starts_with("is") || &**name == "signbit",
            _ => false,
        }
}

impl Linter<'_> {
    pub(super) fn check_comma(&mut self, expr: &Expr) {
        let ExprKind::Comma(list) = &expr.kind else { return };
        let Some((last, dropped)) = list.split_last() else { return };
        let is_lost = |value: &Expr| value.ty.lanes().is_some() && !has_effect(value);
        if let Some((scalar, _)) = last.ty.lanes().filter(|_| dropped.iter().any(is_lost) && !has_effect(last)) {
            let lanes: u32 = list.iter().filter_map(|value| value.ty.lanes()).map(|shape| u32::from(shape.1)).sum();
            let lanes = if [2, 3, 4, 8, 16].contains(&lanes) { lanes } else { 4 };
            self.warn(
                Lint::CommaVector,
                expr.extent.start,
                "these commas make no vector: they keep only the last value",
                format!("put the vector's type first, as in `({}{lanes})(..)`", scalar.name()),
            );
        }
    }

    pub(super) fn check_vector_comparison(&mut self, expr: &Expr) {
        let (op, left, right) = match &expr.kind {
            ExprKind::Binary(op, left, right) | ExprKind::Assign(Some(op), left, right) => (*op, left, right),
            _ => return,
        };
        let Some((mask, other)) = [(right, left), (left, right)].into_iter().find(|pair| is_mask(pair.0)) else {
            return;
        };
        let number = match &other.kind {
            ExprKind::Convert(only) => self.unit.constant(only),
            ExprKind::VectorLiteral(parts) if parts.len() == 1 => self.unit.constant(&parts[0]),
            _ => self.unit.constant(other),
        };
        let is_negated = matches!(other.kind, ExprKind::Unary(UnaryOp::Minus, _));
        // `1 + (a < b)` and `-x * (a < b)` show that their author knows.
        let counts_as_one = match op {
            BinaryOp::Add => number.is_none(),
            BinaryOp::Multiply => !is_negated,
            BinaryOp::Equal | BinaryOp::NotEqual => number.and_then(|number| number.integer()) == Some(1),
            _ => false,
        };
        if counts_as_one {
            self.warn(
                Lint::VectorComparison,
                mask.extent.start,
                "a comparison of vectors gives -1 for true, not 1",
                "negate it to get 1, as in `-(a < b)`, or choose with `select`",
            );
        }
    }
}
