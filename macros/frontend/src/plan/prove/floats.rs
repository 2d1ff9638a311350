//! Floats that are clamped between whole numbers, as an index into a table often is.
//!
//! Nothing is assumed of a driver's arithmetic but that it adds small whole numbers exactly.

use super::Prover;
use super::sums::{Range, SumId};
use super::values::Value;
use crate::ir::*;
use crate::model::Scalar;
use cl_kernels_description::proof::Operation;

/// Whole numbers that a float lies between, unless it is NaN.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Float {
    low: Option<SumId>,
    high: Option<SumId>,
    is_never_nan: bool,
}

impl Float {
    fn exactly(sum: SumId) -> Self {
        Self { low: Some(sum), high: Some(sum), is_never_nan: true }
    }

    fn of(value: &Value) -> Self {
        if let Value::Float(float) = value { *float } else { Self::default() }
    }
}

impl Prover<'_> {
    /// A `float` or a `double` that is not a variable.
    pub(super) fn float(&mut self, expr: &Expr) -> Value {
        let mut operands = Vec::new();
        expr.node.each_operand(&mut |operand| operands.push(self.value(operand)));
        let float = match (&*expr.node, &operands[..]) {
            (&Node::Float(number), _) if number.abs() < Range::Float.interval().high() as f64 => {
                let [low, high] = [number.floor(), number.ceil()].map(|end| Some(self.bounds.sums.number(end as i128)));
                Float { low, high, is_never_nan: true }
            }
            (Node::Convert(operand), [value]) => match operand.ty.integer_lanes() {
                Some((scalar, _)) => {
                    let sum = self.exact(value.clone(), scalar);
                    Float::exactly(self.bounds.sums.exact(sum, Range::Float))
                }
                None => Float::of(value),
            },
            (Node::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), ..), [a, b]) => {
                self.shifted(Float::of(a), if *op == BinaryOp::Add { 1 } else { -1 }, Float::of(b)).unwrap_or_default()
            }
            (Node::Builtin(name, _), values) => {
                match (&**name, &values.iter().map(Float::of).collect::<Vec<_>>()[..]) {
                    ("floor" | "ceil" | "rint" | "round" | "trunc", &[only]) => only,
                    ("fmax", &[a, b]) => self.extreme(Operation::Max, a, b),
                    ("fmin", &[a, b]) => self.extreme(Operation::Min, a, b),
                    // With its ends crossed, a driver may give either.
                    ("clamp", &[_, a, b]) if a.is_never_nan && b.is_never_nan => {
                        let (low, high) =
                            (self.both(Operation::Min, a.low, b.low), self.both(Operation::Max, a.high, b.high));
                        Float { low, high, is_never_nan: false }
                    }
                    _ => Float::default(),
                }
            }
            _ => Float::default(),
        };
        if float == Float::default() { Value::Unknown } else { Value::Float(float) }
    }

    /// A whole number plus a multiple of a whole constant.
    fn shifted(&mut self, a: Float, sign: i128, b: Float) -> Option<Float> {
        let [a, b] = [a, b].map(|side| side.low.filter(|&low| side == Float::exactly(low)));
        let sums = &mut self.bounds.sums;
        let sum = sums.plus_number(a?, sign * sums.as_number(b?)?);
        Some(Float::exactly(sums.exact(sum, Range::Float)))
    }

    fn both(&mut self, operation: Operation, a: Option<SumId>, b: Option<SumId>) -> Option<SumId> {
        Some(self.bounds.sums.apply(operation, a?, b?))
    }

    /// `fmin` or `fmax`, which give one of their operands.
    fn extreme(&mut self, operation: Operation, a: Float, b: Float) -> Float {
        let (mut low, mut high) = (self.both(Operation::Min, a.low, b.low), self.both(Operation::Max, a.high, b.high));
        if let Some(limit) = [b, a].into_iter().find(|side| side.is_never_nan) {
            (low, high) = if operation == Operation::Max { (limit.low, high) } else { (low, limit.high) };
        }
        Float { low, high, is_never_nan: false }
    }

    /// The integer that a float becomes, however it is rounded.
    pub(super) fn integer_from(&mut self, operand: &Expr, scalar: Scalar) -> Value {
        let Value::Float(Float { low: Some(low), high: Some(high), .. }) = self.value(operand) else {
            return Value::Unknown;
        };
        let sums = &mut self.bounds.sums;
        // NaN gives zero.
        let (zero, any) = (sums.number(0), sums.unknown(scalar));
        let (low, high) = (sums.apply(Operation::Min, low, zero), sums.apply(Operation::Max, high, zero));
        let raised = sums.apply(Operation::Max, any, low);
        Value::Integers(vec![sums.apply(Operation::Min, raised, high)])
    }
}
