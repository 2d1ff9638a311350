//! Evaluates constant expressions.

use super::{BinaryOp, Expr, ExprKind, Kind, Type, UnaryOp, Unit, Varies};
use crate::builtins;
use crate::model::{Number, Scalar};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Integer(i128),
    Float(f64),
}

/// A value worked out at build time, with run-time constants at their defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Constant {
    pub value: Value,
    pub varies: Varies,
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(_, value) => Self::Integer(value),
            Number::Float(_, value) => Self::Float(value),
        }
    }
}

impl Value {
    fn is_true(self) -> bool {
        self.float() != 0.0
    }

    fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    fn to(self, scalar: Scalar) -> Self {
        match (self, scalar) {
            (_, Scalar::Double) => Self::Float(self.float()),
            (_, Scalar::Float | Scalar::Half) => Self::Float((self.float() as f32).into()),
            (Self::Integer(value), _) => Self::Integer(wrap(value, scalar)),
            (Self::Float(value), _) => Self::Integer(wrap(value as i128, scalar)),
        }
    }
}

impl Constant {
    pub fn fixed(value: i128) -> Self {
        Self { value: Value::Integer(value), varies: Varies::No }
    }

    pub fn integer(self) -> Option<i128> {
        match self.value {
            Value::Integer(value) => Some(value),
            Value::Float(_) => None,
        }
    }

    pub fn converted(self, ty: &Type) -> Option<Self> {
        let value = match ty.kind {
            Kind::Bool => Value::Integer(self.value.is_true().into()),
            _ => self.value.to(ty.scalar()?),
        };
        Some(Self { value, ..self })
    }
}

/// The least and greatest values of an integer type.
pub(crate) fn integer_range(scalar: Scalar) -> (i128, i128) {
    let count = 1_i128 << (scalar.size() * 8);
    if scalar.is_unsigned() { (0, count - 1) } else { (-count / 2, count / 2 - 1) }
}

/// `value` as an integer type holds it.
pub(crate) fn wrap(value: i128, scalar: Scalar) -> i128 {
    let (least, greatest) = integer_range(scalar);
    value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least
}

impl Unit {
    /// Whether `expr` is `0` or `NULL`, cast or not.
    pub fn is_null(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::DriverConstant(name) => &**name == "NULL",
            ExprKind::Convert(operand) if expr.ty.is_pointer() => self.is_null(operand),
            _ => expr.ty.integer().is_some() && self.fixed_integer(expr) == Some(0),
        }
    }

    /// The value of an integer expression that is the same on every device and in every run.
    pub fn fixed_integer(&self, expr: &Expr) -> Option<i128> {
        self.constant(expr).filter(|constant| constant.varies == Varies::No)?.integer()
    }

    pub fn constant(&self, expr: &Expr) -> Option<Constant> {
        let constant = match &expr.kind {
            ExprKind::Constant(constant) | ExprKind::Varying(constant, _) => return Some(*constant),
            ExprKind::RuntimeConstant(index) => {
                Constant { value: self.runtime_constants[*index].into(), varies: Varies::WithConstant(*index) }
            }
            ExprKind::DriverConstant(name) => {
                Constant { value: Value::Float(builtins::float_constant(name)?), varies: Varies::No }
            }
            ExprKind::Variable(id) => self.variables[*id].value?,
            ExprKind::Convert(operand) => self.constant(operand)?,
            ExprKind::Unary(op, operand) => {
                let operand = self.constant(operand)?;
                let value = match (op, operand.value) {
                    (UnaryOp::Plus, value) => value,
                    (UnaryOp::Not, value) => Value::Integer((!value.is_true()).into()),
                    (UnaryOp::Minus, Value::Float(value)) => Value::Float(-value),
                    (UnaryOp::Minus, Value::Integer(value)) => Value::Integer(-value),
                    (UnaryOp::Complement, _) => Value::Integer(!operand.integer()?),
                };
                Constant { value, ..operand }
            }
            ExprKind::Binary(op, left, right) => {
                // The right first: in a long chain it is the shallow side.
                let (b, a) = (self.constant(right)?, self.constant(left)?);
                let (left, right) = (left.ty.scalar()?, right.ty.scalar()?);
                let value = if op.is_logical() {
                    let (a, b) = (a.value.is_true(), b.value.is_true());
                    Value::Integer(if *op == BinaryOp::And { a && b } else { a || b }.into())
                } else {
                    let common = if op.shifts() { left.promoted() } else { left.common(right) };
                    operate(*op, a.value.to(common), b.value.to(common), common)?
                };
                Constant { value, varies: a.varies.max(b.varies) }
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let test = self.constant(condition)?;
                let (then, otherwise) = (then.as_ref().unwrap_or(condition), otherwise);
                let (taken, other) = if test.value.is_true() { (then, otherwise) } else { (otherwise, then) };
                let chosen = if std::ptr::eq(taken, condition) { test } else { self.constant(taken)? };
                if test.varies != Varies::No && !std::ptr::eq(other, condition) {
                    self.constant(other)?;
                }
                Constant { varies: chosen.varies.max(test.varies), ..chosen }
            }
            _ => return None,
        };
        let mut result = constant.converted(&expr.ty)?;
        if expr.ty.is_device_sized() && result.integer().is_some_and(|value| i32::try_from(value).is_err()) {
            result.varies = result.varies.max(Varies::WithDevice);
        }
        Some(result)
    }
}

/// `op` on two values of type `scalar`, before the result is wrapped. `None` for a division by zero.
pub(crate) fn operate(op: BinaryOp, a: Value, b: Value, scalar: Scalar) -> Option<Value> {
    use BinaryOp::*;
    let order = match (a, b) {
        (Value::Integer(a), Value::Integer(b)) => Some(a.cmp(&b)),
        _ => a.float().partial_cmp(&b.float()),
    };
    if op.compares() {
        let holds = order.map_or(op == NotEqual, |order| match op {
            Less => order.is_lt(),
            Greater => order.is_gt(),
            LessOrEqual => order.is_le(),
            GreaterOrEqual => order.is_ge(),
            Equal => order.is_eq(),
            _ => order.is_ne(),
        });
        return Some(Value::Integer(holds.into()));
    }
    // OpenCL takes a shift count modulo the width.
    let count = |b: i128| (b & (i128::from(scalar.size()) * 8 - 1)) as u32;
    Some(match (op, a, b) {
        (_, Value::Integer(a), Value::Integer(b)) => Value::Integer(match op {
            Multiply => a.wrapping_mul(b),
            Divide => a.checked_div(b)?,
            Remainder => a.checked_rem(b)?,
            Add => a + b,
            Subtract => a - b,
            ShiftLeft => a << count(b),
            ShiftRight => a >> count(b),
            BitAnd => a & b,
            BitXor => a ^ b,
            _ => a | b,
        }),
        (Multiply, ..) => Value::Float(a.float() * b.float()),
        (Divide, ..) => Value::Float(a.float() / b.float()),
        (Add, ..) => Value::Float(a.float() + b.float()),
        (Subtract, ..) => Value::Float(a.float() - b.float()),
        _ => return None,
    })
}
