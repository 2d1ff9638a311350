//! `long long`, which has 64 bits in a safe launch, as its author means, and 128 for clang.
//!
//! The low 64 bits of a sum or a product are the same either way. So a warning is due only where a
//! value that may not fit them is shifted down, divided, compared or kept.

use super::Checker;
use crate::Lint;
use crate::model::Scalar;
use crate::typed::{BinaryOp, Expr, ExprKind, Type, UnaryOp, integer_range};

/// How far down an expression its range is worked out. Below that, it is its type's.
const DEPTH: usize = 16;

fn is_long_long(ty: &Type) -> bool {
    ty.alias.as_ref().is_some_and(|alias| alias.name.ends_with("long long"))
}

/// Whether clang computes it in 128 bits.
fn is_wide(value: &Expr, depth: usize) -> bool {
    is_long_long(&value.ty)
        || depth > 0
            && match &value.kind {
                ExprKind::Binary(op, left, right) if !op.compares() && !op.is_logical() => {
                    (!op.shifts() && is_wide(right, depth - 1)) || is_wide(left, depth - 1)
                }
                _ => false,
            }
}

impl Checker<'_> {
    pub(super) fn long_long(&mut self, scalar: Scalar) -> Type {
        self.has_long_long = true;
        Type::device_sized(if scalar.is_unsigned() { "unsigned long long" } else { "long long" }, scalar)
    }

    pub(super) fn check_long_long_operands(&mut self, op: BinaryOp, left: &Expr, right: &Expr, token: usize) {
        use BinaryOp::*;
        let Some((a, b)) = left.ty.integer().zip(right.ty.integer()).filter(|_| self.has_long_long) else { return };
        let differs = match op {
            ShiftRight => is_wide(left, DEPTH) && !self.fits(left, a),
            Divide | Remainder | Less | Greater | LessOrEqual | GreaterOrEqual | Equal | NotEqual => {
                (is_wide(left, DEPTH) || is_wide(right, DEPTH))
                    && !(self.fits(left, a.common(b)) && self.fits(right, a.common(b)))
            }
            _ => false,
        };
        if differs {
            self.warn_of_width(token, format!("the result of this `{}`", op.symbol()));
        }
    }

    pub(super) fn check_long_long_conversion(&mut self, value: &Expr, to: &Type) {
        let keeps_high_bits = || is_long_long(to) || to.lanes().is_some_and(|(scalar, _)| scalar.is_float());
        if let Some(scalar) = value.ty.integer().filter(|_| self.has_long_long && keeps_high_bits())
            && is_wide(value, DEPTH)
            && !self.fits(value, scalar)
        {
            self.warn_of_width(value.extent.start, "this value".to_owned());
        }
    }

    pub(super) fn check_long_long_size(&mut self, ty: &Type, token: usize) {
        if is_long_long(ty) {
            self.warn_of_width(token, "this size".to_owned());
        }
    }

    fn warn_of_width(&mut self, token: usize, what: String) {
        self.warn(
            Lint::LongLong,
            token,
            format!("{what} depends on the width of `long long`: 64 bits for `launch`, but 128 for most drivers"),
            "write `long` and `ulong`, and the suffixes `L` and `UL`, which have 64 bits everywhere",
        );
    }

    fn fits(&self, value: &Expr, scalar: Scalar) -> bool {
        let ((low, high), (least, greatest)) = (self.wide_range(value, DEPTH), integer_range(scalar));
        least <= low && high <= greatest
    }

    /// The values that clang can give an integer expression.
    fn wide_range(&self, value: &Expr, depth: usize) -> (i128, i128) {
        let own = integer_range(value.ty.integer().unwrap_or(Scalar::Long));
        let range = |operand: &Expr| self.wide_range(operand, depth - 1);
        match &value.kind {
            ExprKind::Constant(constant) => constant.integer().map_or(own, |value| (value, value)),
            _ if depth == 0 || !is_wide(value, depth) => own,
            ExprKind::Convert(operand) if operand.ty.integer().is_some() => range(operand),
            ExprKind::Unary(op @ (UnaryOp::Minus | UnaryOp::Complement), operand) => {
                let ((low, high), shift) = (range(operand), i128::from(*op == UnaryOp::Complement));
                (high.saturating_neg().saturating_sub(shift), low.saturating_neg().saturating_sub(shift))
            }
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (range(left), range(right));
                let corners = |apply: fn(i128, i128) -> i128| {
                    let all = [apply(a.0, b.0), apply(a.0, b.1), apply(a.1, b.0), apply(a.1, b.1)];
                    all.into_iter().fold((i128::MAX, i128::MIN), |(low, high), end| (low.min(end), high.max(end)))
                };
                match op {
                    BinaryOp::Add => corners(i128::saturating_add),
                    BinaryOp::Subtract => corners(i128::saturating_sub),
                    BinaryOp::Multiply => corners(i128::saturating_mul),
                    BinaryOp::ShiftLeft => corners(|value, count| value.saturating_mul(1 << count.clamp(0, 63))),
                    BinaryOp::BitAnd if a.0 >= 0 && b.0 >= 0 => (0, a.1.min(b.1)),
                    BinaryOp::BitAnd if a.0 >= 0 || b.0 >= 0 => (0, if a.0 >= 0 { a.1 } else { b.1 }),
                    BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => (a.0.min(b.0).min(0), a.1.max(b.1)),
                    BinaryOp::ShiftRight if b.0 == b.1 && (0..64).contains(&b.0) => {
                        (a.0.max(own.0) >> b.0, a.1.min(own.1) >> b.0)
                    }
                    _ => own,
                }
            }
            _ => own,
        }
    }
}
