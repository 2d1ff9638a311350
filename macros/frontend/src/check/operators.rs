//! The types of unary, binary and conditional operators.

use super::Checker;
use super::conversions::converted;
use super::expressions::Typed;
use crate::model::Scalar;
use crate::typed::{BinaryOp, Expr, ExprKind, Kind, Type, UnaryOp};
use lang_c::ast::{
    BinaryOperator, BinaryOperatorExpression, ConditionalExpression, UnaryOperator, UnaryOperatorExpression,
};

/// The operation, if any, and whether its result is assigned.
fn operation(operator: &BinaryOperator) -> (Option<BinaryOp>, bool) {
    use BinaryOperator::*;
    let op = match operator {
        Index | Assign => None,
        Multiply | AssignMultiply => Some(BinaryOp::Multiply),
        Divide | AssignDivide => Some(BinaryOp::Divide),
        Modulo | AssignModulo => Some(BinaryOp::Remainder),
        Plus | AssignPlus => Some(BinaryOp::Add),
        Minus | AssignMinus => Some(BinaryOp::Subtract),
        ShiftLeft | AssignShiftLeft => Some(BinaryOp::ShiftLeft),
        ShiftRight | AssignShiftRight => Some(BinaryOp::ShiftRight),
        BitwiseAnd | AssignBitwiseAnd => Some(BinaryOp::BitAnd),
        BitwiseXor | AssignBitwiseXor => Some(BinaryOp::BitXor),
        BitwiseOr | AssignBitwiseOr => Some(BinaryOp::BitOr),
        Less => Some(BinaryOp::Less),
        Greater => Some(BinaryOp::Greater),
        LessOrEqual => Some(BinaryOp::LessOrEqual),
        GreaterOrEqual => Some(BinaryOp::GreaterOrEqual),
        Equals => Some(BinaryOp::Equal),
        NotEquals => Some(BinaryOp::NotEqual),
        LogicalAnd => Some(BinaryOp::And),
        LogicalOr => Some(BinaryOp::Or),
    };
    let assigns = matches!(
        operator,
        Assign
            | AssignMultiply
            | AssignDivide
            | AssignModulo
            | AssignPlus
            | AssignMinus
            | AssignShiftLeft
            | AssignShiftRight
            | AssignBitwiseAnd
            | AssignBitwiseXor
            | AssignBitwiseOr
    );
    (op, assigns)
}

/// What comparing values of this shape gives.
fn truth_type(scalar: Scalar, lanes: u8) -> Type {
    if lanes == 1 { Scalar::Int.into() } else { Type::with_lanes(Scalar::integer_of(scalar.size(), false), lanes) }
}

/// The shape that two numeric operands are brought to, or advice.
fn common_shape(left: (Scalar, u8), right: (Scalar, u8)) -> Result<(Scalar, u8), String> {
    match (left, right) {
        ((a, 1), (b, 1)) => Ok((a.common(b), 1)),
        ((scalar, 1), vector) | (vector, (scalar, 1)) if scalar <= vector.0 => Ok(vector),
        ((Scalar::Double, 1), (Scalar::Float, _)) | ((Scalar::Float, _), (Scalar::Double, 1)) => {
            Err("the scalar is wider than the vector's elements: write `1.0f`, not `1.0`, or cast it to `float`"
                .to_owned())
        }
        ((_, 1), (element, _)) | ((element, _), (_, 1)) => {
            Err(format!("the scalar outranks the vector's elements: cast it to `{}`", element.name()))
        }
        _ if left == right => Ok(left),
        ((element, lanes), (_, other)) if lanes == other => {
            Err(format!("convert one side, as in `convert_{}{lanes}(..)`", element.name()))
        }
        _ => Err("give both sides the same number of components".to_owned()),
    }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, node: &UnaryOperatorExpression) -> Typed {
        let token = self.token(&node.operator);
        let operand = self.expression(&node.operand);
        let op = match node.operator.node {
            UnaryOperator::Address => return self.address_of(operand, token),
            UnaryOperator::Indirection => {
                let pointer = self.decay(operand);
                return self.dereference(pointer, token);
            }
            UnaryOperator::PreIncrement => return self.step(operand, BinaryOp::Add, true, token),
            UnaryOperator::PreDecrement => return self.step(operand, BinaryOp::Subtract, true, token),
            UnaryOperator::PostIncrement => return self.step(operand, BinaryOp::Add, false, token),
            UnaryOperator::PostDecrement => return self.step(operand, BinaryOp::Subtract, false, token),
            UnaryOperator::Plus => UnaryOp::Plus,
            UnaryOperator::Minus => UnaryOp::Minus,
            UnaryOperator::Complement => UnaryOp::Complement,
            UnaryOperator::Negate => UnaryOp::Not,
        };
        let mut operand = self.decay(operand);
        if op == UnaryOp::Not && operand.ty.is_pointer() {
            operand = self.truth(operand);
        }
        let ty = match (op, operand.ty.lanes()) {
            (UnaryOp::Not, Some((scalar, lanes))) => truth_type(scalar, lanes),
            (UnaryOp::Complement, Some((scalar, _))) if scalar.is_float() => self.bad_operand(&operand, token),
            (_, Some((scalar, 1))) if scalar < Scalar::Int => Scalar::Int.into(),
            (_, Some(_)) => operand.ty.unqualified(),
            (_, None) => self.bad_operand(&operand, token),
        };
        (ExprKind::Unary(op, Box::new(operand)), ty)
    }

    fn bad_operand(&mut self, operand: &Expr, token: usize) -> Type {
        if !matches!(operand.ty.kind, Kind::Unknown | Kind::Atomic(_)) {
            let message =
                format!("`{}` cannot be applied to {}", self.word(token), self.unit.describe_one(&operand.ty));
            self.error(token, message, "check the operand's type");
        }
        Type::unknown()
    }

    fn step(&mut self, target: Expr, op: BinaryOp, prefix: bool, token: usize) -> Typed {
        self.require_writable(&target);
        let ty = match target.ty.lanes() {
            Some((scalar, 2..)) if scalar.is_float() => self.bad_operand(&target, token),
            None if !target.ty.is_pointer() && !target.ty.is_array() => self.bad_operand(&target, token),
            _ => target.ty.unqualified(),
        };
        (ExprKind::Step { target: Box::new(target), op, prefix }, ty)
    }

    pub(super) fn binary(&mut self, node: &BinaryOperatorExpression) -> Typed {
        let left = self.expression(&node.lhs);
        let right = self.value(&node.rhs);
        let token = self.token(&node.operator);
        match operation(&node.operator.node) {
            (op, true) => self.assignment(op, left, right, token),
            (op, false) => {
                let left = self.decay(left);
                match op {
                    Some(op) => self.operate(op, left, right, token),
                    None => self.index(left, right, token),
                }
            }
        }
    }

    fn assignment(&mut self, op: Option<BinaryOp>, target: Expr, mut value: Expr, token: usize) -> Typed {
        self.require_writable(&target);
        match op {
            _ if target.ty.is_array() || target.ty.is_void() || matches!(target.ty.kind, Kind::Atomic(_)) => {}
            None => value = self.assign_to(value, &target.ty),
            Some(op) => {
                self.check_long_long_operands(op, &target, &value, token);
                let result = self.result_type(op, &target.ty, &value.ty, token);
                if (result.is_vector() && !target.ty.is_vector()) || value.ty.is_pointer() {
                    self.bad_operands(&target.ty, &value.ty, token, "the result does not fit the left side".to_owned());
                }
            }
        }
        let ty = target.ty.unqualified();
        (ExprKind::Assign(op, Box::new(target), Box::new(value)), ty)
    }

    fn operate(&mut self, op: BinaryOp, mut left: Expr, mut right: Expr, token: usize) -> Typed {
        if left.ty.is_pointer() || right.ty.is_pointer() {
            let as_truth =
                |value: Expr| if value.ty.is_pointer() { converted(value, Kind::Bool.into()) } else { value };
            if op.is_logical() {
                (left, right) = (as_truth(left), as_truth(right));
            } else if op.compares() {
                (left, right) = self.common_pointer(left, right);
                return (ExprKind::Binary(op, Box::new(left), Box::new(right)), Scalar::Int.into());
            } else if op == BinaryOp::Subtract && left.ty.is_pointer() && right.ty.is_pointer() {
                let size = |pointer: &Expr| self.unit.fixed_size(pointer.ty.pointee()?);
                if size(&left).zip(size(&right)).is_some_and(|(a, b)| a != b) {
                    self.bad_operands(&left.ty, &right.ty, token, "cast them to one pointer type".to_owned());
                }
                (left, right) = self.common_pointer(left, right);
            }
        }
        self.check_long_long_operands(op, &left, &right, token);
        let ty = self.result_type(op, &left.ty, &right.ty, token);
        (ExprKind::Binary(op, Box::new(left), Box::new(right)), ty)
    }

    fn result_type(&mut self, op: BinaryOp, left: &Type, right: &Type, token: usize) -> Type {
        use BinaryOp::*;
        let (Some(a), Some(b)) = (left.lanes(), right.lanes()) else {
            let is_offset = |ty: &Type| ty.integer().is_some() || ty.is_unknown();
            return match (op, &left.kind, &right.kind) {
                (Add | Subtract, Kind::Pointer(_), _) if is_offset(right) => left.unqualified(),
                (Add, _, Kind::Pointer(_)) if is_offset(left) => right.unqualified(),
                (Subtract, Kind::Pointer(_), Kind::Pointer(_)) => Type::device_sized("ptrdiff_t", Scalar::Long),
                (_, Kind::Unknown | Kind::Opaque(_), _) | (_, _, Kind::Unknown | Kind::Opaque(_)) => Type::unknown(),
                _ => self.bad_operands(left, right, token, "check the operands' types".to_owned()),
            };
        };
        let needs_integers = matches!(op, Remainder | ShiftLeft | ShiftRight | BitAnd | BitXor | BitOr);
        let shape = match (a, b) {
            _ if needs_integers && (a.0.is_float() || b.0.is_float()) => {
                Err(if op == Remainder { "use `fmod`" } else { "it needs integers" }.to_owned())
            }
            ((scalar, 1), (_, 1)) if op.shifts() => Ok((scalar.promoted(), 1)),
            (_, (_, lanes)) if op.shifts() && (lanes == 1 || lanes == a.1) => Ok(a),
            _ if op.shifts() => Err("shift by a scalar, or by a vector as wide as the left side".to_owned()),
            _ if matches!(left.kind, Kind::Bool) && b.1 > 1 => Ok(b),
            _ if matches!(right.kind, Kind::Bool) && a.1 > 1 => Ok(a),
            _ => common_shape(a, b),
        };
        match shape {
            Ok((scalar, lanes)) if op.compares() || op.is_logical() => truth_type(scalar, lanes),
            Ok((scalar, lanes)) => {
                let inherits = |ty: &&Type| ty.is_device_sized() && ty.lanes() == Some((scalar, lanes));
                let sized = [left, right].into_iter().take(if op.shifts() { 1 } else { 2 }).find(inherits);
                sized.map_or_else(|| Type::with_lanes(scalar, lanes), Type::unqualified)
            }
            Err(help) => self.bad_operands(left, right, token, help),
        }
    }

    fn bad_operands(&mut self, left: &Type, right: &Type, token: usize, help: String) -> Type {
        let (left, right) = (self.unit.describe(left), self.unit.describe(right));
        self.error(token, format!("`{}` cannot combine `{left}` and `{right}`", self.word(token)), help);
        Type::unknown()
    }

    pub(super) fn conditional(&mut self, node: &ConditionalExpression) -> Typed {
        let mut condition = self.value(&node.condition);
        let token = condition.extent.end;
        let mut then = (self.word(self.token(&node.then_expression)) != "?").then(|| self.value(&node.then_expression));
        let mut otherwise = self.value(&node.else_expression);
        let first = then.as_ref().unwrap_or(&condition).ty.unqualified();
        let ty = match (first.lanes(), otherwise.ty.lanes()) {
            _ if first.is_unknown()
                || otherwise.ty.is_unknown()
                || condition.ty.is_unknown() && first.scalar().is_some() =>
            {
                Type::unknown()
            }
            (Some(a), Some(b)) => {
                let shape = match condition.ty.kind {
                    Kind::Vector(_, lanes) if a.1 == 1 && b.1 == 1 => Ok((a.0.max(b.0), lanes)),
                    _ => common_shape(a, b),
                };
                match (shape, &condition.ty.kind) {
                    (Ok((scalar, lanes)), &Kind::Vector(mask, width))
                        if mask.is_float() || mask.size() != scalar.size() || width != lanes =>
                    {
                        let help =
                            "a vector condition must hold integers, as many and as wide as the result's elements";
                        self.bad_operands(&condition.ty, &Type::with_lanes(scalar, lanes), token, help.to_owned())
                    }
                    (Ok((scalar, lanes)), _) => Type::with_lanes(scalar, lanes),
                    (Err(help), _) => self.bad_operands(&first, &otherwise.ty, token, help),
                }
            }
            _ if condition.ty.is_vector() => self.bad_operands(
                &first,
                &otherwise.ty,
                token,
                "a vector condition chooses only between numbers".to_owned(),
            ),
            _ if first.is_void() || otherwise.ty.is_void() => Kind::Void.into(),
            _ if first.is_pointer() || otherwise.ty.is_pointer() => {
                if let Some(value) = then.take() {
                    let both = self.common_pointer(value, otherwise);
                    (then, otherwise) = (Some(both.0), both.1);
                } else {
                    self.uncheckable("chooses a pointer with `?:`", token);
                }
                otherwise.ty.unqualified()
            }
            _ if first.same_as(&otherwise.ty) => first,
            _ => self.bad_operands(&first, &otherwise.ty, token, "give both outcomes the same type".to_owned()),
        };
        if condition.ty.scalar().is_some_and(Scalar::is_float) {
            self.error(
                condition.extent.start,
                "the condition of `?:` cannot be a floating-point number",
                "compare it, as in `x != 0.0f`",
            );
        }
        if !condition.ty.is_vector() && then.is_some() {
            condition = self.truth(condition);
        }
        (ExprKind::Conditional(Box::new(condition), then.map(Box::new), Box::new(otherwise)), ty)
    }
}
