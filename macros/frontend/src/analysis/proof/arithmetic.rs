//! C's operators on symbols.

use super::steps::Operation;
use super::symbols::Symbol;
use super::values::{Pointer, Test, Value, pack};
use super::{Outcome, Prover};
use crate::model::Scalar;
use crate::typed::{BinaryOp, Expr, ExprKind, Type, UnaryOp, integer_range};
use std::rc::Rc;

type Operand<'t> = (Value, &'t Type);

impl Prover<'_> {
    pub(super) fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: &Expr) -> Outcome<Value> {
        match op {
            UnaryOp::Not if !expr.ty.is_vector() => Ok(Value::Test(Test::Not(Rc::new(self.test(operand)?)))),
            UnaryOp::Plus => self.value_as(operand, &expr.ty),
            UnaryOp::Minus => {
                let (zero, value) = (Value::Integer(self.symbols.constant(0)), self.value(operand)?);
                Ok(self.binary(BinaryOp::Subtract, (zero, &Scalar::Char.into()), (value, &operand.ty))?.0)
            }
            _ => self.value(operand).map(|_| Value::Unknown),
        }
    }

    /// The result and its type.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand<'_>, right: Operand<'_>) -> Outcome<(Value, Type)> {
        let unknown = (Value::Unknown, Type::unknown());
        let (a, b) = match (left.1.lanes(), right.1.lanes()) {
            (Some(a), Some(b)) if !a.0.is_float() && !b.0.is_float() => (a, b),
            (None, Some(_)) if left.1.is_pointer() => {
                return Ok((self.moved(op, left.clone(), right)?, left.1.clone()));
            }
            (Some(_), None) if right.1.is_pointer() => {
                return Ok((self.moved(op, right.clone(), left)?, right.1.clone()));
            }
            _ => return Ok(unknown),
        };
        let shape = match (a.1, b.1) {
            (1, 1) if op.shifts() => (a.0.promoted(), 1),
            (1, 1) => (a.0.common(b.0), 1),
            (1, _) => b,
            _ => a,
        };
        let ty = Type::with_lanes(shape.0, shape.1);
        let [xs, ys] = [left, right].map(|(value, from)| {
            let value = self.convert(value, from, &ty);
            self.lanes(value, shape)
        });
        if op.compares() || op.is_logical() {
            return Ok(if shape.1 == 1 {
                (Value::Test(Test::Compare(op, xs[0], ys[0])), Scalar::Int.into())
            } else {
                unknown
            });
        }
        let lanes = xs.into_iter().zip(ys).map(|(x, y)| self.arithmetic(op, x, y, shape.0));
        Ok((pack(lanes.collect()), ty))
    }

    fn arithmetic(&mut self, op: BinaryOp, x: Symbol, y: Symbol, scalar: Scalar) -> Symbol {
        let (symbols, bits) = (&mut self.symbols, i128::from(scalar.size()) * 8);
        let (operation, x, y) = match op {
            BinaryOp::Add => (Operation::Add, x, y),
            BinaryOp::Subtract => (Operation::Add, x, symbols.with_constant(Operation::Multiply, y, -1)),
            BinaryOp::Multiply => (Operation::Multiply, x, y),
            BinaryOp::Divide => (Operation::Divide, x, y),
            BinaryOp::ShiftLeft => (Operation::Multiply, x, symbols.with_constant(Operation::PowerOfTwo, y, bits)),
            BinaryOp::ShiftRight if scalar.is_unsigned() => {
                (Operation::Floor, symbols.wrapped(x, scalar), symbols.with_constant(Operation::PowerOfTwo, y, bits))
            }
            BinaryOp::ShiftRight => (Operation::Floor, x, symbols.with_constant(Operation::PowerOfTwo, y, bits)),
            BinaryOp::Remainder if scalar.is_unsigned() => (Operation::Remainder, symbols.wrapped(x, scalar), y),
            BinaryOp::Remainder => (Operation::Remainder, x, y),
            BinaryOp::BitAnd => (Operation::BitAnd, symbols.wrapped(x, scalar), symbols.wrapped(y, scalar)),
            _ => return symbols.any(integer_range(scalar)),
        };
        let result = symbols.apply(operation, x, y);
        let can_overflow = matches!(operation, Operation::Add | Operation::Multiply);
        if can_overflow { symbols.fit(result, integer_range(scalar)) } else { result }
    }

    /// A pointer plus or minus a count of elements.
    pub(super) fn moved(&mut self, op: BinaryOp, pointer: Operand<'_>, count: Operand<'_>) -> Outcome<Value> {
        let (Value::Pointer(start), Some(pointee), Some(scalar)) = (pointer.0, pointer.1.pointee(), count.1.integer())
        else {
            return Ok(Value::Unknown);
        };
        let (count, size) = (self.integer(count.0, scalar), self.size_of(pointee)?);
        let bytes = self.symbols.apply(Operation::Multiply, count, size);
        let bytes =
            if op == BinaryOp::Subtract { self.symbols.with_constant(Operation::Multiply, bytes, -1) } else { bytes };
        Ok(Value::Pointer(Pointer { offset: self.symbols.apply(Operation::Add, start.offset, bytes), ..start }))
    }

    /// Returns the target's old and new values.
    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        target: &Expr,
        given: Operand<'_>,
    ) -> Outcome<(Value, Value)> {
        let old = self.value(target)?;
        let (result, ty) = match op {
            Some(op) => self.binary(op, (old.clone(), &target.ty), given)?,
            None => (given.0, given.1.clone()),
        };
        let new = self.convert(result, &ty, &target.ty);
        match (&target.kind, target.root().variable()) {
            (ExprKind::Variable(id), _) => self.set(*id, new.clone()),
            (ExprKind::Swizzle { base, lanes, .. }, Some(id)) if base.variable().is_some() => {
                if let (Value::Lanes(mut all), Some(shape)) = (self.variable(id), target.ty.lanes()) {
                    for (&lane, symbol) in lanes.iter().zip(self.lanes(new.clone(), shape)) {
                        all.get_mut(usize::from(lane)).into_iter().for_each(|slot| *slot = symbol);
                    }
                    self.set(id, Value::Lanes(all));
                }
            }
            (_, Some(id)) => self.set(id, Value::Unknown),
            _ => {}
        }
        Ok((old, new))
    }
}
