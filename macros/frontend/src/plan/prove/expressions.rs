//! Expressions on symbols.

use super::Prover;
use super::claims::Obligation;
use super::facts::Comparison;
use super::sums::{Range, SumId};
use super::values::{Test, Value};
use crate::ir::*;
use crate::model::Scalar;
use cl_kernels_description::proof::{Input, Interval, Operation, Query};

fn single(sum: SumId) -> Value {
    Value::Integers(vec![sum])
}

impl Prover<'_> {
    /// Visits every part of `expr`, so that each check in it leaves its obligation.
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        self.work += 1;
        let shape = expr.ty.integer_lanes();
        match (&*expr.node, shape) {
            (Node::Variable(id), _) => self.variable(*id),
            (Node::Integer(value), Some(_)) => single(self.bounds.sums.number(*value)),
            (Node::Zero, Some((_, lanes))) => Value::Integers(vec![self.bounds.sums.number(0); lanes.into()]),
            (Node::Constant(id), Some((scalar, _))) => {
                single(self.bounds.sums.input(Input::Constant(*id), Range::Type(scalar).interval()))
            }
            (Node::Formula(id), _) => self.formula(*id),
            (Node::WorkItem(query, axis), _) => single(self.work_item(*query, *axis)),
            (Node::Pointer(address), _) => self.pointer(address).map_or(Value::Unknown, Value::Pointer),
            (Node::Binary(op, left, right, _), _) if op.is_logical() && expr.ty == Type::INT => {
                self.logical(*op, left, right)
            }
            (Node::Binary(op, left, right, check), Some(_)) if left.ty.integer_lanes().is_some() => {
                self.binary(*op, left, right, *check)
            }
            (Node::Unary(UnaryOp::Not, operand), Some((_, 1))) => Value::Test(self.test(operand).not()),
            (Node::Unary(UnaryOp::Complement, operand), Some((scalar, _))) => {
                let (lanes, minus_one) = (self.lanes_of(operand), self.bounds.sums.number(-1));
                Value::Integers(
                    lanes.into_iter().map(|lane| self.bounds.sums.wrapping_plus(minus_one, -1, lane, scalar)).collect(),
                )
            }
            (Node::Convert(operand), Some((to, _))) => self.convert(operand, to),
            (Node::ToInteger(operand, _), Some((scalar, 1))) => self.integer_from(operand, scalar),
            (Node::Index(operand, check), _) => self.index(operand, *check),
            (Node::Vector(parts), Some((_, count))) if parts.iter().all(|part| part.ty.integer_lanes().is_some()) => {
                let lanes: Vec<SumId> = parts.iter().flat_map(|part| self.lanes_of(part)).collect();
                Value::Integers(if let [only] = lanes[..] { vec![only; count.into()] } else { lanes })
            }
            (Node::Swizzle(vector, picked), Some(_)) => {
                let lanes = self.lanes_of(vector);
                picked
                    .iter()
                    .map(|&lane| lanes.get(usize::from(lane)).copied())
                    .collect::<Option<_>>()
                    .map_or(Value::Unknown, Value::Integers)
            }
            (Node::Select(condition, then, otherwise), _) => self.select(condition, then, otherwise),
            (Node::Builtin(name, arguments), Some(shape)) => self.builtin(name, arguments, shape),
            (Node::Offset(pointer), _) => match self.value(pointer) {
                Value::Pointer(pointer) => single(pointer.offset),
                _ => Value::Unknown,
            },
            (Node::SamePointer(left, right), _) => Value::Test(match (self.value(left), self.value(right)) {
                (Value::Pointer(a), Value::Pointer(b)) if a.object.is_some() && a.object == b.object => {
                    Test::Compare(Comparison {
                        op: BinaryOp::Equal,
                        left: a.offset,
                        right: b.offset,
                        scalar: Scalar::Long,
                    })
                }
                _ => Test::Unknown,
            }),
            _ if matches!(expr.ty, Type::Number(Scalar::Float | Scalar::Double, 1)) => self.float(expr),
            (node, _) => {
                node.each_operand(&mut |operand| drop(self.value(operand)));
                let is_test = matches!(node, Node::Binary(op, ..) if op.compares()) || matches!(node, Node::IsNull(_));
                if is_test && expr.ty == Type::INT { Value::Test(Test::Unknown) } else { Value::Unknown }
            }
        }
    }

    fn lanes_of(&mut self, expr: &Expr) -> Vec<SumId> {
        let value = self.value(expr);
        self.lanes(value, expr.ty.integer_lanes().unwrap_or((Scalar::Long, 1)))
    }

    /// An integer as a sum that equals it.
    pub(super) fn exact_value(&mut self, expr: &Expr) -> SumId {
        let value = self.value(expr);
        self.exact(value, expr.ty.integer_lanes().map_or(Scalar::Long, |(scalar, _)| scalar))
    }

    pub(super) fn test(&mut self, condition: &Expr) -> Test {
        let value = self.value(condition);
        condition.ty.integer_lanes().map_or(Test::Unknown, |(scalar, _)| self.truth(value, scalar))
    }

    fn formula(&mut self, id: FormulaId) -> Value {
        if let Some(known) = self.formulas.get(&id) {
            return known.clone();
        }
        let formula = &self.module.formulas[id];
        let value = Value::Integers(self.lanes_of(formula));
        self.formulas.insert(id, value.clone());
        value
    }

    fn work_item(&mut self, query: Query, axis: u8) -> SumId {
        let required = self.kernel.required_size(axis);
        let most = match query {
            Query::LocalSize | Query::LocalId => {
                required.unwrap_or(i32::MAX.into()) - i128::from(query == Query::LocalId)
            }
            _ => u64::MAX.into(),
        };
        match required.filter(|_| query == Query::LocalSize) {
            Some(size) => self.bounds.sums.number(size),
            None => self.bounds.sums.input(Input::WorkItem(query, axis), Interval::new(0, most)),
        }
    }

    /// Evaluates `expr` where `test` holds.
    fn given<T>(&mut self, test: &Test, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context();
        self.assume(test);
        let result = evaluate(self);
        self.state.iter_mut().for_each(|state| state.context = outer);
        result
    }

    fn logical(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        let first = self.test(left);
        Value::Test(match op {
            BinaryOp::And => first.clone().and(self.given(&first, |prover| prover.test(right))),
            _ => first.clone().or(self.given(&first.not(), |prover| prover.test(right))),
        })
    }

    fn select(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Value {
        let test = self.test(condition);
        let opposite = test.clone().not();
        let (a, b) =
            (self.given(&test, |prover| prover.named(then)), self.given(&opposite, |prover| prover.named(otherwise)));
        if then.ty.integer_lanes().is_none() || then.ty != otherwise.ty {
            return Value::Unknown;
        }
        let (a_facts, b_facts) = (self.facts_of(&test), self.facts_of(&opposite));
        self.either(&test, (&a, &a_facts), (&b, &b_facts))
    }

    /// The same as [`Self::value`], but an integer that is not known gets an atom, so that a test
    /// on it and a later use are about the same value.
    pub(super) fn named(&mut self, expr: &Expr) -> Value {
        match (self.value(expr), expr.ty.integer_lanes()) {
            (Value::Unknown, Some(shape)) => Value::Integers(self.lanes(Value::Unknown, shape)),
            (value, _) => value,
        }
    }

    fn convert(&mut self, operand: &Expr, to: Scalar) -> Value {
        match (self.value(operand), operand.ty.integer_lanes()) {
            (Value::Test(test), _) => Value::Test(test),
            (value, Some((from, count))) => {
                let lanes = self.lanes(value, (from, count)).into_iter();
                // Fewer bits of a sum are right if more of them are.
                let widen =
                    |lane| if to.size() > from.size() { self.bounds.sums.exact(lane, Range::Type(from)) } else { lane };
                Value::Integers(lanes.map(widen).collect())
            }
            _ => Value::Unknown,
        }
    }

    fn index(&mut self, operand: &Expr, check: CheckId) -> Value {
        let index = self.exact_value(operand);
        self.oblige(check, Obligation::Fits(vec![(index, Range::Index)]));
        single(self.bounds.sums.exact(index, Range::Index))
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, check: Option<CheckId>) -> Value {
        let Some(shape @ (scalar, count)) = left.ty.integer_lanes() else { return Value::Unknown };
        let (a, b) = (self.value(left), self.value(right));
        let is_zero = matches!(&b, Value::Integers(lanes) if self.bounds.sums.as_number(lanes[0]) == Some(0));
        match (op, &a, &b) {
            (BinaryOp::BitAnd, Value::Test(a), Value::Test(b)) => return Value::Test(a.clone().and(b.clone())),
            (BinaryOp::BitOr, Value::Test(a), Value::Test(b)) => return Value::Test(a.clone().or(b.clone())),
            (BinaryOp::NotEqual, Value::Test(a), _) if is_zero => return Value::Test(a.clone()),
            (BinaryOp::Equal, Value::Test(a), _) if is_zero => return Value::Test(a.clone().not()),
            _ => {}
        }
        let (xs, ys) = (self.lanes(a, shape), self.lanes(b, shape));
        match (op.compares(), count) {
            (true, 1) => Value::Test(Test::Compare(Comparison { op, left: xs[0], right: ys[0], scalar })),
            (true, _) => Value::Unknown,
            _ => {
                Value::Integers(xs.into_iter().zip(ys).map(|(x, y)| self.arithmetic(op, x, y, scalar, check)).collect())
            }
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, x: SumId, y: SumId, scalar: Scalar, check: Option<CheckId>) -> SumId {
        let (sums, range) = (&mut self.bounds.sums, Range::Type(scalar));
        let (result, obligation) = match op {
            BinaryOp::Add | BinaryOp::Subtract => {
                let sign = if op == BinaryOp::Add { 1 } else { -1 };
                let whole = check.and_then(|_| sums.plus(x, sign, y));
                (
                    sums.wrapping_plus(x, sign, y, scalar),
                    whole.map(|whole| Obligation::Fits(vec![(x, range), (y, range), (whole, range)])),
                )
            }
            BinaryOp::Multiply | BinaryOp::ShiftLeft => {
                let y = if op == BinaryOp::Multiply { y } else { self.power_of_two(y, scalar) };
                let (zero, sums) = (self.bounds.sums.number(0), &mut self.bounds.sums);
                let whole = match (sums.as_number(x), sums.as_number(y)) {
                    (Some(factor), _) => sums.plus(zero, factor, y),
                    (_, Some(factor)) => sums.plus(zero, factor, x),
                    _ => {
                        let (x, y) = (sums.exact(x, range), sums.exact(y, range));
                        let product = sums.wrapping_times(x, y, scalar);
                        check
                            .into_iter()
                            .for_each(|check| self.oblige(check, Obligation::Fits(vec![(product, range)])));
                        return product;
                    }
                };
                (
                    sums.wrapping_times(x, y, scalar),
                    whole.map(|whole| Obligation::Fits(vec![(x, range), (y, range), (whole, range)])),
                )
            }
            BinaryOp::ShiftRight => {
                let (x, divisor) = (sums.exact(x, range), self.power_of_two(y, scalar));
                return self.bounds.sums.apply(Operation::FloorDivide, x, divisor);
            }
            _ => {
                let operation = match op {
                    BinaryOp::Divide => Operation::Divide,
                    BinaryOp::Remainder => Operation::Remainder,
                    BinaryOp::BitAnd => Operation::BitAnd,
                    BinaryOp::BitOr => Operation::BitOr,
                    BinaryOp::BitXor => Operation::BitXor,
                    _ => return sums.unknown(scalar),
                };
                let (x, y) = (sums.exact(x, range), sums.exact(y, range));
                (sums.apply(operation, x, y), Some(Obligation::Positive(y)))
            }
        };
        check.into_iter().for_each(|check| self.oblige(check, obligation.clone().unwrap_or(Obligation::Never)));
        result
    }

    /// Two to the power of a shift count, which OpenCL takes modulo the width.
    fn power_of_two(&mut self, count: SumId, scalar: Scalar) -> SumId {
        let (sums, bits) = (&mut self.bounds.sums, i128::from(scalar.size()) * 8);
        match sums.as_number(count) {
            Some(count) => sums.number(1 << count.rem_euclid(bits)),
            None => {
                let (count, bits) = (sums.exact(count, Range::Type(scalar)), sums.number(bits));
                sums.apply(Operation::PowerOfTwo, count, bits)
            }
        }
    }

    fn builtin(&mut self, name: &str, arguments: &[Expr], (scalar, count): (Scalar, u8)) -> Value {
        let values: Vec<Value> = arguments.iter().map(|argument| self.named(argument)).collect();
        let range = Range::Type(scalar);
        match (name, &values[..]) {
            (_, &[Value::Image(parameter)]) => {
                let Some(shape) = arguments[0].ty.image_shape() else { return Value::Unknown };
                let axes = (0..shape.axes()).filter(|&axis| {
                    shape.size_function(axis) == name || (name == "get_image_dim" && count == 2 && axis < 2)
                });
                let sizes: Vec<SumId> = axes.map(|axis| self.image_size(parameter, axis)).collect();
                if sizes.len() == usize::from(count) { Value::Integers(sizes) } else { Value::Unknown }
            }
            ("min" | "max", [Value::Integers(xs), Value::Integers(ys)])
                if arguments.iter().all(|argument| argument.ty.lanes().is_some_and(|shape| shape.0 == scalar)) =>
            {
                let (sums, operation) =
                    (&mut self.bounds.sums, if name == "min" { Operation::Min } else { Operation::Max });
                let lanes = xs.iter().zip(ys.iter().cycle()).map(|(&x, &y)| {
                    let (x, y) = (sums.exact(x, range), sums.exact(y, range));
                    sums.apply(operation, x, y)
                });
                Value::Integers(lanes.collect())
            }
            ("select", [a @ Value::Integers(_), b @ Value::Integers(_), mask]) => {
                let test = match arguments[2].ty.integer_lanes() {
                    Some((scalar, 1)) => self.truth(mask.clone(), scalar),
                    _ => Test::Unknown,
                };
                let (holds, fails) = (self.facts_of(&test), self.facts_of(&test.clone().not()));
                self.either(&test, (b, &holds), (a, &fails))
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn image_size(&mut self, parameter: cl_kernels_description::ParameterId, axis: u8) -> SumId {
        self.bounds.sums.input(Input::ImageSize(parameter, axis), Interval::new(0, i32::MAX.into()))
    }
}
