//! Operators on values that have been lowered.

use super::Lowerer;
use crate::ir::*;
use crate::model::Scalar;
use crate::typed::{self, Value, wrap};
use std::collections::BTreeSet;
use std::rc::Rc;

/// The type that C brings two numbers to.
pub(super) fn common_type(left: &Type, right: &Type) -> Type {
    let (Some((a, a_lanes)), Some((b, b_lanes))) = (left.lanes(), right.lanes()) else { return Type::Foreign };
    let default = a.common(b);
    let parts = |ty: &Type, own| match ty {
        Type::Chosen(chosen) => (chosen.least, chosen.constants.clone()),
        _ => (own, BTreeSet::new()),
    };
    let ((a, mut constants), (b, others)) = (parts(left, a), parts(right, b));
    constants.extend(others);
    match (a_lanes, b_lanes) {
        (1, 1) if constants.is_empty() || a.common(b) >= Scalar::Ulong => default.into(),
        (1, 1) => Type::Chosen(Rc::new(Chosen { least: a.common(b), constants, default })),
        (1, _) => right.clone(),
        _ => left.clone(),
    }
}

pub(super) fn promoted(ty: &Type) -> Type {
    if let Type::Number(scalar, 1) = ty { scalar.promoted().into() } else { ty.clone() }
}

/// What comparing values of this type gives.
fn truth_type(ty: &Type) -> Type {
    match *ty {
        Type::Number(scalar, lanes @ 2..) => Type::Number(Scalar::integer_of(scalar.size(), false), lanes),
        Type::Foreign => Type::Foreign,
        _ => Type::INT,
    }
}

impl Lowerer<'_> {
    /// A C operator on numbers, with the conversions that it makes.
    pub(super) fn operate(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let ty = if op.shifts() && right.ty != Type::Foreign {
            promoted(&left.ty)
        } else {
            common_type(&left.ty, &right.ty)
        };
        if ty == Type::Foreign {
            // A compiler that saw a bad divisor could take the division for unreachable.
            let is_division = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
            let right = if is_division { self.hide(right) } else { right };
            return self.make(ty, Node::Binary(op, left, right, None));
        }
        let (left, right) = (self.convert(left, &ty), self.convert(right, &ty));
        if !op.is_logical() {
            return self.binary(op, left, right);
        }
        let [left, right] = [left, right].map(|side| self.binary(BinaryOp::NotEqual, side, Expr::zero(&ty)));
        self.binary(if op == BinaryOp::And { BinaryOp::BitAnd } else { BinaryOp::BitOr }, left, right)
    }

    /// An operation on two values of one type.
    pub(super) fn binary(&mut self, op: BinaryOp, mut left: Expr, mut right: Expr) -> Expr {
        let ty = if op.compares() { truth_type(&left.ty) } else { left.ty.clone() };
        let Some((scalar, lanes)) = left.ty.integer_lanes() else {
            return self.make(ty, Node::Binary(op, left, right, None));
        };
        if let Some((a, b)) = left.integer().zip(right.integer()) {
            return Expr::literal(ty.lanes().map_or(scalar, |(result, _)| result), fold(op, a, b, scalar));
        }
        let is_checkable = !self.in_constant && lanes == 1 && matches!(left.ty, Type::Number(..));
        let may_be_undefined = match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => !scalar.is_unsigned(),
            BinaryOp::Divide | BinaryOp::Remainder if !is_safe_divisor(&right) => {
                (left, right) = (self.simple(left), self.simple(right));
                true
            }
            _ => false,
        };
        let is_constant = left.is_constant && right.is_constant;
        let check = (may_be_undefined && is_checkable && !is_constant).then(|| self.check(CheckKind::Arithmetic));
        self.make(ty, Node::Binary(op, left, right, check))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Expr) -> Expr {
        let ty = promoted(&operand.ty);
        if op == UnaryOp::Not && !ty.is_vector() && ty != Type::Foreign {
            let truth = self.truth(operand);
            return self.not(truth);
        }
        let operand = self.convert(operand, &ty);
        match (op, &*operand.node, ty.integer_lanes()) {
            (UnaryOp::Plus, ..) => operand,
            (UnaryOp::Not, ..) if ty.is_vector() => self.binary(BinaryOp::Equal, operand, Expr::zero(&ty)),
            (UnaryOp::Minus, Node::Float(number), _) => Expr::new(ty, Node::Float(-number)),
            (UnaryOp::Minus, _, Some(_)) => self.binary(BinaryOp::Subtract, Expr::zero(&ty), operand),
            (UnaryOp::Complement, &Node::Integer(value), Some((scalar, _))) => Expr::literal(scalar, !value),
            _ => self.make(ty, Node::Unary(op, operand)),
        }
    }

    /// `?:` between values of one type.
    pub(super) fn select(&mut self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        match condition.integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None => {
                let ty = if otherwise.ty == Type::Foreign || condition.ty == Type::Foreign {
                    Type::Foreign
                } else {
                    then.ty.clone()
                };
                self.make(ty, Node::Select(condition, then, otherwise))
            }
        }
    }

    /// Moves an address by `count` elements of a type, backwards if `sign` is -1.
    pub(super) fn advance(&mut self, address: &mut Address, count: Expr, element: &typed::Type, sign: i64) {
        let mut count = if count.ty == Type::Foreign { self.convert(count, &Type::LONG) } else { count };
        if count.integer().is_none() && !matches!(count.ty, Type::Number(scalar, _) if scalar.size() < 8) {
            let check = self.check(CheckKind::Arithmetic);
            count = self.make(Type::LONG, Node::Index(count, check));
        }
        let layout = self.unit.layout(element).filter(|layout| layout.size % layout.align == 0);
        let size = self.size_of(element);
        self.add_multiple(address, count, size, layout.map_or(1, |layout| layout.align), sign);
    }

    /// Adds `count` times `size`, which is a multiple of `align`.
    pub(super) fn add_multiple(&mut self, address: &mut Address, count: Expr, size: Size, align: u64, sign: i64) {
        let (index, scale) = match size {
            Size::Fixed(bytes) => (count, bytes),
            Size::Formula(_) => {
                let units = self.binary(BinaryOp::Divide, Expr::size(size), Expr::literal(Scalar::Long, align.into()));
                let count = self.convert(count, &Type::LONG);
                (self.binary(BinaryOp::Multiply, count, units), align)
            }
        };
        let scale = scale.cast_signed() * sign;
        match index.integer() {
            Some(index) => {
                let index = wrap(index, Scalar::Long).clamp(-INDEX_LIMIT, INDEX_LIMIT) as i64;
                address.constant = address.constant.wrapping_add(index.wrapping_mul(scale));
            }
            None => address.terms.push(Term { index, scale }),
        }
    }

    /// An operator with a pointer on one side at least.
    pub(super) fn operate_on_pointers(&mut self, op: BinaryOp, operands: [(Expr, &typed::Type); 2]) -> Expr {
        let [(left, left_type), (right, right_type)] = operands;
        let is_null = |pointer: &Expr| pointer.address().is_some_and(|address| address.base == Base::Null);
        match (left_type.pointee(), right_type.pointee()) {
            (Some(element), None) => self.moved(left, right, element, op),
            (None, Some(element)) => self.moved(right, left, element, op),
            _ if op.compares() && (is_null(&left) || is_null(&right)) => {
                let (left, right) = (self.truth(left), self.truth(right));
                self.binary(op, left, right)
            }
            _ if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                let same = self.make(Type::INT, Node::SamePointer(left, right));
                if op == BinaryOp::Equal { same } else { self.not(same) }
            }
            (element, _) => {
                let [left, right] = [left, right].map(|pointer| self.make(Type::LONG, Node::Offset(pointer)));
                let result = self.binary(op, left, right);
                let Some(element) = element.filter(|_| op == BinaryOp::Subtract) else { return result };
                let size = Expr::size(self.size_of(element));
                self.binary(BinaryOp::Divide, result, size)
            }
        }
    }

    fn moved(&mut self, pointer: Expr, count: Expr, element: &typed::Type, op: BinaryOp) -> Expr {
        const MOST_TERMS: usize = 8;
        let is_long = pointer.address().is_some_and(|address| address.terms.len() >= MOST_TERMS);
        let pointer = if is_long { self.hold(pointer) } else { pointer };
        let mut address = self.address_in(&pointer);
        self.advance(&mut address, count, element, if op == BinaryOp::Subtract { -1 } else { 1 });
        self.make(pointer.ty, Node::Pointer(address))
    }

    /// Where a value that is used as a pointer points.
    pub(super) fn address_in(&self, pointer: &Expr) -> Address {
        pointer.address().cloned().unwrap_or(Address::of(pointer.variable().map_or(Base::Unknown, Base::Variable)))
    }
}

fn fold(op: BinaryOp, a: i128, b: i128, scalar: Scalar) -> i128 {
    match (op, typed::operate(op, Value::Integer(a), Value::Integer(b), scalar)) {
        (BinaryOp::And, _) => (a != 0 && b != 0).into(),
        (BinaryOp::Or, _) => (a != 0 || b != 0).into(),
        (_, Some(Value::Integer(result))) => result,
        (BinaryOp::Divide, _) => a,
        _ => 0,
    }
}
