//! Expressions on symbols.

use super::flow::RESULT;
use super::steps::{Operation, Step};
use super::symbols::{Facts, Symbol};
use super::{Outcome, Prover, Unprovable};
use crate::model::{AddressSpace, Scalar};
use crate::typed::{BinaryOp, Expr, ExprKind, FILE_SCOPE, Kind, Node, Type, VariableId, Varies, integer_range};
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    /// Any value of its type.
    Unknown,
    Integer(Symbol),
    /// One or zero.
    Test(Test),
    /// A vector of integers.
    Lanes(Vec<Symbol>),
    Pointer(Pointer),
    /// The kernel's parameter at this position.
    Image(usize),
    Sampler {
        handles_edges: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pointer {
    /// Of the object, in bytes.
    pub size: Symbol,
    /// Of the object's start.
    pub align: u64,
    pub offset: Symbol,
}

#[derive(Clone)]
pub(super) enum Test {
    Unknown,
    Compare(BinaryOp, Symbol, Symbol),
    Not(Rc<Test>),
    And(Rc<(Test, Test)>),
    Or(Rc<(Test, Test)>),
}

/// By identity: tests share parts, so comparing their contents could take exponential time.
impl PartialEq for Test {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Compare(a, b, c), Self::Compare(d, e, f)) => (a, b, c) == (d, e, f),
            (Self::Not(a), Self::Not(b)) => Rc::ptr_eq(a, b),
            (Self::And(a), Self::And(b)) | (Self::Or(a), Self::Or(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Prover<'_> {
    /// The value of a variable that has not been given one.
    pub(super) fn indeterminate(&mut self, ty: &Type) -> Value {
        match ty.lanes() {
            Some((scalar, _)) if scalar.is_float() => Value::Unknown,
            Some((_, 1)) => Value::Integer(self.symbols.undefined()),
            Some((_, lanes)) => Value::Lanes((0..lanes).map(|_| self.symbols.undefined()).collect()),
            None => Value::Unknown,
        }
    }

    pub(super) fn integer(&mut self, value: Value, scalar: Scalar) -> Symbol {
        match value {
            Value::Integer(symbol) => symbol,
            Value::Test(_) => self.symbols.any((0, 1)),
            _ => self.symbols.any(integer_range(scalar)),
        }
    }

    /// A symbol for each lane of an integer or a vector of them.
    pub(super) fn lanes(&mut self, value: Value, (scalar, count): (Scalar, u8)) -> Vec<Symbol> {
        match value {
            Value::Lanes(lanes) => lanes,
            Value::Unknown => (0..count).map(|_| self.integer(Value::Unknown, scalar)).collect(),
            single => vec![self.integer(single, scalar); count.into()],
        }
    }

    pub(super) fn set(&mut self, id: VariableId, value: Value) {
        let variable = &self.unit.variables[id];
        let is_shared = matches!(variable.ty.space(), AddressSpace::Local | AddressSpace::Global);
        // What a pointer can reach can change unseen.
        if variable.addressed || variable.scope == FILE_SCOPE || variable.ty.qualifiers.is_volatile || is_shared {
            return;
        }
        match (value, variable.ty.lanes()) {
            (_, Some((scalar, _))) if scalar.is_float() => {}
            // Named now, so that a test on it and a later use are about the same value.
            (Value::Unknown, Some(shape)) => {
                let value = pack(self.lanes(Value::Unknown, shape));
                self.state.variables.insert(id, value);
            }
            (value, _) => drop(self.state.variables.insert(id, value)),
        }
    }

    pub(super) fn variable(&mut self, id: VariableId) -> Value {
        let variable = &self.unit.variables[id];
        let fixed =
            variable.value.filter(|constant| constant.varies == Varies::No).and_then(|constant| constant.integer());
        match (self.state.variables.get(&id), fixed, variable.sampler) {
            (Some(value), ..) => value.clone(),
            (_, Some(constant), _) => Value::Integer(self.symbols.constant(constant)),
            (.., Some(flags)) => Value::Sampler { handles_edges: flags.handles_edges },
            _ => Value::Unknown,
        }
    }

    /// A value that is `a` on one path and `b` on another.
    pub(super) fn either(&mut self, a: Value, a_facts: Facts, b: &Value, b_facts: Facts) -> Value {
        let mut union = |a: Symbol, b: Symbol| {
            if a == b {
                return a;
            }
            let (a, b) = (self.symbols.interval(a, a_facts), self.symbols.interval(b, b_facts));
            let both = self.symbols.steps.apply(Operation::Union, a, b);
            self.symbols.fresh(both)
        };
        match (a, b) {
            (a, b) if a == *b => a,
            (Value::Integer(a), Value::Integer(b)) => Value::Integer(union(a, *b)),
            (Value::Lanes(a), Value::Lanes(b)) => {
                Value::Lanes(a.into_iter().zip(b).map(|(a, b)| union(a, *b)).collect())
            }
            // The union hides the offsets' common factors, so only byte accesses stay provable.
            (Value::Pointer(a), Value::Pointer(b)) if (a.size, a.align) == (b.size, b.align) => {
                Value::Pointer(Pointer { offset: union(a.offset, b.offset), ..a })
            }
            (Value::Test(_), Value::Test(_)) => Value::Test(Test::Unknown),
            (Value::Integer(known), Value::Test(_)) | (Value::Test(_), &Value::Integer(known)) => {
                let (known, truth) = (self.symbols.interval(known, None), self.symbols.steps.add(Step::Range(0, 1)));
                let both = self.symbols.steps.apply(Operation::Union, known, truth);
                Value::Integer(self.symbols.fresh(both))
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn assume(&mut self, test: &Test, holds: bool) {
        self.symbols.work += 1;
        match test {
            _ if self.symbols.work > super::BUDGET => {}
            Test::Not(inner) => self.assume(inner, !holds),
            Test::And(both) | Test::Or(both) if holds == matches!(test, Test::And(_)) => {
                self.assume(&both.0, holds);
                self.assume(&both.1, holds);
            }
            &Test::Compare(op, a, b) => match (op, holds) {
                (BinaryOp::Less, true) | (BinaryOp::GreaterOrEqual, false) => self.assume_order(a, b, 1),
                (BinaryOp::LessOrEqual, true) | (BinaryOp::Greater, false) => self.assume_order(a, b, 0),
                (BinaryOp::Greater, true) | (BinaryOp::LessOrEqual, false) => self.assume_order(b, a, 1),
                (BinaryOp::GreaterOrEqual, true) | (BinaryOp::Less, false) => self.assume_order(b, a, 0),
                (BinaryOp::Equal, true) | (BinaryOp::NotEqual, false) => {
                    self.assume_each(a, b, [(Operation::Within, 0); 2])
                }
                _ => self.assume_each(a, b, [(Operation::Except, 0); 2]),
            },
            _ => {}
        }
    }

    /// `low + gap <= high`.
    fn assume_order(&mut self, low: Symbol, high: Symbol, gap: i128) {
        self.assume_each(low, high, [(Operation::AtMost, -gap), (Operation::AtLeast, gap)]);
    }

    /// Narrows each of two values by the other, shifted.
    fn assume_each(&mut self, a: Symbol, b: Symbol, rules: [(Operation, i128); 2]) {
        let before = self.state.facts;
        for ((own, other), (operation, shift)) in [(a, b), (b, a)].into_iter().zip(rules) {
            let (other, shift) = (self.symbols.interval(other, before), self.symbols.steps.constant(shift));
            let bound = self.symbols.steps.apply(Operation::Add, other, shift);
            self.state.facts = self.symbols.narrow(self.state.facts, own, operation, bound);
        }
    }

    pub(super) fn test(&mut self, condition: &Expr) -> Outcome<Test> {
        let value = self.value(condition)?;
        Ok(self.truth(value))
    }

    fn truth(&mut self, value: Value) -> Test {
        match value {
            Value::Test(test) => test,
            Value::Integer(symbol) => Test::Compare(BinaryOp::NotEqual, symbol, self.symbols.constant(0)),
            _ => Test::Unknown,
        }
    }

    pub(super) fn value_as(&mut self, expr: &Expr, ty: &Type) -> Outcome<Value> {
        let value = self.value(expr)?;
        Ok(self.convert(value, &expr.ty, ty))
    }

    pub(super) fn convert(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        match (from.lanes(), to.lanes()) {
            _ if matches!(to.kind, Kind::Bool) => Value::Test(self.truth(value)),
            // Spread over a vector, `true` becomes -1.
            _ if matches!(from.kind, Kind::Bool) && to.is_vector() => Value::Unknown,
            (Some((source, _)), Some((target, count))) if !source.is_float() && !target.is_float() => {
                let (old, new) = (integer_range(source), integer_range(target));
                if count == 1 && (matches!(value, Value::Test(_)) || source == target) {
                    return value;
                }
                let value = if from.is_vector() { value } else { Value::Integer(self.integer(value, source)) };
                let lanes = self.lanes(value, (source, count)).into_iter().map(|lane| match target.size() {
                    _ if new.0 <= old.0 && old.1 <= new.1 => lane,
                    1 | 2 => self.symbols.wrapped(lane, target),
                    _ => self.symbols.fit(lane, new),
                });
                pack(lanes.collect())
            }
            (None, None) => value,
            _ => Value::Unknown,
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Outcome<Value> {
        self.nested(|prover| prover.value_here(expr))
    }

    fn value_here(&mut self, expr: &Expr) -> Outcome<Value> {
        Ok(match &expr.kind {
            ExprKind::Variable(id) => self.variable(*id),
            ExprKind::Constant(constant) => match constant.integer() {
                Some(value) if constant.varies == Varies::No => Value::Integer(self.symbols.constant(value)),
                _ => Value::Unknown,
            },
            ExprKind::RuntimeConstant(index) => {
                match (self.constants_used.iter().position(|used| used == index), expr.ty.integer()) {
                    (Some(position), Some(scalar)) => {
                        // A value that does not fit would have another type in C.
                        let (constant, (low, high)) =
                            (self.symbols.exact(Step::RuntimeConstant(position)), integer_range(scalar));
                        Value::Integer(
                            self.symbols.fit(constant, (if scalar == Scalar::Int { low + 1 } else { 1 << 32 }, high)),
                        )
                    }
                    _ => Value::Unknown,
                }
            }
            ExprKind::MakeSampler(flags) => {
                Value::Sampler { handles_edges: flags.is_some_and(|flags| flags.handles_edges) }
            }
            ExprKind::Deref(_) | ExprKind::Index(..) | ExprKind::Member { .. } | ExprKind::Lane(..) => {
                self.access(expr).map(|()| Value::Unknown)?
            }
            ExprKind::Swizzle { base, lanes, .. } => match self.value(base)? {
                Value::Lanes(all) => lanes
                    .iter()
                    .map(|&lane| all.get(usize::from(lane)).copied())
                    .collect::<Option<_>>()
                    .map_or(Value::Unknown, pack),
                _ => Value::Unknown,
            },
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => {
                self.locate(place)?.map_or(Value::Unknown, Value::Pointer)
            }
            ExprKind::Convert(operand) => self.value_as(operand, &expr.ty)?,
            ExprKind::Unary(op, operand) => self.unary(expr, *op, operand)?,
            ExprKind::Binary(op, left, right) if op.is_logical() && !expr.ty.is_vector() => {
                self.logical(*op, left, right)?
            }
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                self.binary(*op, (a, &left.ty), (b, &right.ty))?.0
            }
            ExprKind::Assign(op, target, value) => {
                let given = (self.value(value)?, &value.ty);
                self.assign(*op, target, given)?.1
            }
            ExprKind::Step { target, op, prefix } => {
                let one = Value::Integer(self.symbols.constant(1));
                let (old, new) = self.assign(Some(*op), target, (one, &Scalar::Int.into()))?;
                if *prefix { new } else { old }
            }
            ExprKind::Conditional(condition, Some(then), otherwise) if !condition.ty.is_vector() => {
                let test = self.test(condition)?;
                let outcome = |prover: &mut Self, chosen: &Expr| {
                    prover.value_as(chosen, &expr.ty).map(|value| drop(prover.state.variables.insert(RESULT, value)))
                };
                self.branch(&test, |prover| outcome(prover, then), |prover| outcome(prover, otherwise))?;
                self.state.variables.remove(&RESULT).unwrap_or(Value::Unknown)
            }
            ExprKind::Conditional(_, None, _) | ExprKind::Statements(_) | ExprKind::Opaque(_) | ExprKind::Invalid => {
                return Err(Unprovable);
            }
            ExprKind::Comma(list) => list.iter().try_fold(Value::Unknown, |_, item| self.value(item))?,
            ExprKind::VectorLiteral(parts) => self.vector(&expr.ty, parts)?,
            ExprKind::Call(id, arguments) => {
                let parameters = self.unit.functions[*id].signature.parameters.iter();
                let values = arguments
                    .iter()
                    .zip(parameters)
                    .map(|(argument, parameter)| self.value_as(argument, &parameter.ty));
                let values = values.collect::<Outcome<Vec<Value>>>()?;
                let matters = self.summaries[*id].accesses_memory
                    || expr.ty.lanes().is_some_and(|(scalar, _)| !scalar.is_float());
                if matters { self.run(*id, values)? } else { Value::Unknown }
            }
            ExprKind::Builtin { name, effect, arguments } => self.builtin(&expr.ty, name, *effect, arguments)?,
            ExprKind::Conditional(..)
                if Node::Expr(expr).any(&|node| matches!(node, Node::Expr(inner) if inner.target().is_some())) =>
            {
                return Err(Unprovable);
            }
            ExprKind::Conditional(..)
            | ExprKind::CompoundLiteral(_)
            | ExprKind::DriverConstant(_)
            | ExprKind::String(_) => {
                let mut outcome = Ok(());
                Node::Expr(expr).each_child(&mut |child| {
                    if let (Node::Expr(child), Ok(())) = (child, &outcome) {
                        outcome = self.value(child).map(drop);
                    }
                });
                outcome.map(|()| Value::Unknown)?
            }
        })
    }

    fn vector(&mut self, ty: &Type, parts: &[Expr]) -> Outcome<Value> {
        let (mut lanes, element) = (Vec::new(), ty.lanes().ok_or(Unprovable)?.0);
        for part in parts {
            let count = part.ty.lanes().map_or(1, |(_, count)| count);
            let value = self.value_as(part, &Type::with_lanes(element, count))?;
            if !element.is_float() {
                lanes.extend(self.lanes(value, (element, count)));
            }
        }
        Ok(if element.is_float() { Value::Unknown } else { Value::Lanes(lanes) })
    }

    fn logical(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Outcome<Value> {
        let (first, mut second) = (self.test(left)?, Test::Unknown);
        let goes_on = if op == BinaryOp::And { first.clone() } else { Test::Not(Rc::new(first.clone())) };
        self.branch(&goes_on, |prover| prover.test(right).map(|test| second = test), |_| Ok(()))?;
        let both = Rc::new((first, second));
        Ok(Value::Test(if op == BinaryOp::And { Test::And(both) } else { Test::Or(both) }))
    }
}

pub(super) fn pack(lanes: Vec<Symbol>) -> Value {
    if let [only] = lanes[..] { Value::Integer(only) } else { Value::Lanes(lanes) }
}
