//! Conversions, and the parts of vectors.

use super::Lowerer;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use crate::typed::{self, Kind};

impl Lowerer<'_> {
    /// `value`, whose type in the source is `from`, as a cast or an assignment converts it.
    pub(super) fn cast(&mut self, value: Expr, from: &typed::Type, to: &typed::Type) -> Expr {
        let ty = self.value_type(to);
        match (&from.kind, &to.kind) {
            (Kind::Bool, Kind::Bool) => value,
            (_, Kind::Bool) => {
                let truth = self.truth(value);
                self.convert(truth, &ty)
            }
            // Spread over a vector, `true` becomes -1.
            (Kind::Bool, Kind::Vector(..)) => {
                let one = self.convert(value, &Type::INT);
                let minus_one = self.binary(BinaryOp::Subtract, Expr::zero(&Type::INT), one);
                self.convert(minus_one, &ty)
            }
            _ => self.convert(value, &ty),
        }
    }

    pub(super) fn value_as(&mut self, expr: &typed::Expr, to: &typed::Type) -> Expr {
        if to.is_pointer() && self.unit.is_null(expr) {
            return Expr::zero(&self.value_type(to));
        }
        let (from, token) = (&expr.ty, expr.extent.start);
        match (from.pointee(), to.pointee()) {
            (None, Some(_)) => self.hazard("makes a pointer from an integer", token),
            (Some(from), Some(to)) if from.space() == AddressSpace::Generic && to.space() != from.space() => {
                self.hazard("casts a generic pointer to a named address space", token);
            }
            (Some(from), Some(to))
                if (self.unit.contents(from).opaque || self.unit.contents(to).opaque) && !from.same_as(to) =>
            {
                self.hazard("reinterprets an event through a pointer", token);
            }
            (Some(_), None) if to.is_unknown() => {
                self.hazard("casts a pointer to a type that cannot be checked", token)
            }
            (None, None) if matches!(to.kind, Kind::Event) && self.unit.is_null(expr) => {
                return Expr::zero(&Type::Event);
            }
            (None, None)
                if matches!(to.kind, Kind::Event | Kind::Sampler)
                    && !matches!(from.kind, Kind::Event | Kind::Sampler) =>
            {
                self.hazard("makes an event or a sampler from a number", token);
            }
            (None, None) if matches!(to.kind, Kind::Record(_)) && (from.is_unknown() || !from.same_as(to)) => {
                return self.union_of(expr, to);
            }
            _ => {}
        }
        let value = self.value(expr);
        self.cast(value, from, to)
    }

    /// A value as a union that has a member of its type.
    fn union_of(&mut self, member: &typed::Expr, union: &typed::Type) -> Expr {
        if member.ty.is_unknown() {
            self.hazard("uses a type that cannot be checked", member.extent.start);
        }
        let (value, span) = (self.value(member), self.span(member));
        let place = self.temporary_object(union, span);
        self.store_at(&place, &member.ty, span, value);
        let slot = self.guard(super::places::Place::Memory(place), union, span, false);
        self.load(&slot)
    }

    pub(super) fn convert(&mut self, value: Expr, to: &Type) -> Expr {
        match (&value.ty, to) {
            (from, to) if from == to => value,
            (_, Type::Void) => Expr::zero(to),
            (_, Type::Foreign) => value,
            (from, Type::Pointer { .. }) => {
                // The analyses must still see any pointer that the integer was made from.
                let value = if from.lanes().is_some() { self.hold(value) } else { value };
                let base = value.variable().filter(|_| value.ty == Type::Foreign).map_or(Base::Unknown, Base::Variable);
                Expr::new(to.clone(), Node::Pointer(value.address().cloned().unwrap_or(Address::of(base))))
            }
            (Type::Pointer { .. }, _) => {
                let bits = self.make(Type::ULONG, Node::Bits(value));
                self.convert(bits, to)
            }
            (Type::Number(_, 1) | Type::Chosen(_), &Type::Number(element, 2..)) => {
                let lane = self.convert(value, &element.into());
                self.make(to.clone(), Node::Vector(vec![lane]))
            }
            (from, Type::Number(scalar, _)) if from.is_float() && !scalar.is_float() => {
                self.float_to_integer(value, to, "")
            }
            (_, &Type::Number(scalar, 1)) if !scalar.is_float() && value.integer().is_some() => {
                Expr::literal(scalar, value.integer().unwrap_or(0))
            }
            _ => self.make(to.clone(), Node::Convert(value)),
        }
    }

    pub(super) fn float_to_integer(&mut self, value: Expr, to: &Type, rounding: &'static str) -> Expr {
        match (&*value.node, &value.ty, to) {
            (&Node::Float(number), Type::Number(Scalar::Float | Scalar::Double, _), &Type::Number(scalar, 1))
                if rounding.is_empty() =>
            {
                let (least, greatest) = typed::integer_range(scalar);
                Expr::literal(scalar, (number as i128).clamp(least, greatest))
            }
            // `half` cannot hold the limits of the wider integers.
            (_, &Type::Number(Scalar::Half, lanes), _) => {
                let wide = self.convert(value, &Type::Number(Scalar::Float, lanes));
                self.float_to_integer(wide, to, rounding)
            }
            _ => self.make(to.clone(), Node::ToInteger(value, rounding)),
        }
    }

    /// An `int` that is 1 if a scalar or a pointer is not zero, and otherwise 0.
    pub(super) fn truth(&mut self, value: Expr) -> Expr {
        match &*value.node {
            Node::Binary(op, ..) if (op.compares() || op.is_logical()) && value.ty == Type::INT => value,
            Node::Unary(UnaryOp::Not, _) | Node::SamePointer(..) | Node::IsNull(_) if value.ty == Type::INT => value,
            Node::Pointer(_) => {
                let is_null = self.make(Type::INT, Node::IsNull(value));
                self.not(is_null)
            }
            _ => {
                let zero = Expr::zero(if value.ty.lanes().is_some() { &value.ty } else { &Type::INT });
                let differs = self.binary(BinaryOp::NotEqual, value, zero);
                self.convert(differs, &Type::INT)
            }
        }
    }

    /// The opposite of a truth value.
    pub(super) fn not(&mut self, truth: Expr) -> Expr {
        match truth.integer() {
            Some(value) => Expr::literal(Scalar::Int, (value == 0).into()),
            None => self.make(Type::INT, Node::Unary(UnaryOp::Not, truth)),
        }
    }

    /// A vector of three as one of four, whose last lane is zero. Any other value stays as it is.
    pub(super) fn padded(&mut self, value: Expr) -> Expr {
        let Type::Number(element, 3) = value.ty else { return value };
        self.make(Type::Number(element, 4), Node::Vector(vec![value, Expr::zero(&element.into())]))
    }

    pub(super) fn swizzle(&mut self, vector: Expr, lanes: &[u8]) -> Expr {
        let Some((element, count)) = vector.ty.lanes().filter(|(_, count)| *count > 1) else { return vector };
        // `.hi` and `.odd` of three lanes reach a fourth.
        let vector = if lanes.iter().any(|&lane| lane >= count) { self.padded(vector) } else { vector };
        self.make(Type::Number(element, lanes.len() as u8), Node::Swizzle(vector, lanes.to_vec()))
    }
}
