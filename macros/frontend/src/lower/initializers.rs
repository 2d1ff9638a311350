//! What objects start as. The constant parts become an [`Initial`], and the rest become stores.

use super::Lowerer;
use super::places::{Location, Place};
use crate::ir::*;
use crate::model::{Number, Scalar};
use crate::syntax::{Extent, literal};
use crate::token::TokenKind;
use crate::typed::{self, ExprKind, Initializer, Kind};
use std::collections::BTreeMap;
use std::iter::Peekable;

impl Lowerer<'_> {
    /// `at` is where to store what is not constant. With none, everything must be.
    pub(super) fn initial(&mut self, ty: &typed::Type, initializer: &Initializer, at: Option<Location>) -> Initial {
        match initializer {
            Initializer::Value(value) => self.initial_value(ty, value, at),
            Initializer::Table(extent) => {
                let mut numbers = self.numbers(*extent).into_iter().peekable();
                self.fill(ty, &mut numbers, true)
            }
            Initializer::Parts(parts) => {
                let lowered = parts.iter().filter_map(|(&position, part)| {
                    let (part_type, at) = match &ty.kind {
                        Kind::Array(element, _) => {
                            let index = Expr::literal(Scalar::Long, position.into());
                            (&**element, at.clone().map(|at| self.element(at, index, element)))
                        }
                        &Kind::Record(id) => {
                            let member = self.unit.records[id].members.get(position as usize)?;
                            (&member.ty, at.clone().map(|at| self.member(at, id, position as usize)))
                        }
                        _ => return None,
                    };
                    Some((position, self.initial(part_type, part, at)))
                });
                Initial::Parts(lowered.collect())
            }
        }
    }

    fn initial_value(&mut self, ty: &typed::Type, value: &typed::Expr, at: Option<Location>) -> Initial {
        let is_aggregate = matches!(ty.kind, Kind::Array(..) | Kind::Record(_));
        match (&value.kind, &ty.kind) {
            (ExprKind::String(elements), Kind::Array(element, length)) => {
                let scalar = element.integer().unwrap_or(Scalar::Char);
                let room = length.value.filter(|_| length.varies == typed::Varies::No).unwrap_or(u64::MAX);
                let elements = elements.iter().map(|&element| Initial::Value(Expr::literal(scalar, element.into())));
                return Initial::Parts((0..room).zip(elements).collect());
            }
            (ExprKind::CompoundLiteral(inner), _) if ty.same_as(&value.ty) => return self.initial(ty, inner, at),
            (ExprKind::Variable(id), _) if is_aggregate && ty.same_as(&value.ty) => {
                if let Some(initializer) = self.constant_initializer(*id) {
                    return self.initial(ty, initializer, at);
                }
            }
            // Loading it is a hazard, so its value does not matter.
            (_, Kind::Pointer(_)) if at.is_none() => return Initial::ZERO,
            _ => {}
        }
        let lowered = self.value_as(value, ty);
        match at {
            Some(at) if !lowered.is_constant || is_aggregate || lowered.ty == Type::Foreign => {
                self.store_at(&at, ty, self.span(value), lowered);
                Initial::ZERO
            }
            _ => Initial::Value(lowered),
        }
    }

    /// The numbers of a long table, with their signs.
    fn numbers(&mut self, extent: Extent) -> Vec<Expr> {
        let tokens = &self.unit.tokens;
        let numbers = extent.indices().filter(|&token| tokens[token].kind == TokenKind::Number).map(|token| {
            let value = match literal::number(&tokens[token].text) {
                Ok(Number::Float(scalar, value)) => Expr::new(scalar.into(), Node::Float(value)),
                Ok(Number::Integer(scalar, value)) => Expr::literal(scalar, value),
                Err(_) => Expr::zero(&Type::INT),
            };
            if &*tokens[token - 1].text == "-" { self.unary(UnaryOp::Minus, value) } else { value }
        });
        numbers.collect()
    }

    /// Takes as many numbers as initialise one `ty`. One fills a whole vector, unless the braces are the vector's own.
    fn fill(
        &mut self,
        ty: &typed::Type,
        numbers: &mut Peekable<impl Iterator<Item = Expr>>,
        owns_braces: bool,
    ) -> Initial {
        let mut parts = BTreeMap::new();
        match &ty.kind {
            Kind::Array(element, length) if self.unit.layout(element).is_some_and(|layout| layout.size > 0) => {
                let has_room = owns_braces && length.varies != typed::Varies::No;
                for position in 0..if has_room { u64::MAX } else { length.value.unwrap_or(0) } {
                    if numbers.peek().is_none() {
                        break;
                    }
                    parts.insert(position, self.fill(element, numbers, false));
                }
            }
            Kind::Array(..) => {}
            &Kind::Record(id) => {
                let record = &self.unit.records[id];
                for (position, member) in (0..).zip(&record.members).take(if record.is_union { 1 } else { usize::MAX })
                {
                    parts.insert(position, self.fill(&member.ty, numbers, false));
                }
            }
            &Kind::Vector(element, lanes) if owns_braces => {
                let parts = numbers.take(lanes.into()).map(|number| self.convert(number, &element.into())).collect();
                return Initial::Value(Expr::new(Type::Number(element, lanes), Node::Vector(parts)));
            }
            _ => {
                if let Some(number) = numbers.next().filter(|_| !ty.is_pointer()) {
                    return Initial::Value(self.cast(number, &typed::Type::unknown(), ty));
                }
            }
        }
        Initial::Parts(parts)
    }

    /// A string or a compound literal.
    pub(super) fn literal_object(&mut self, expr: &typed::Expr) -> Place {
        let span = self.span(expr);
        let ExprKind::CompoundLiteral(initializer) = &expr.kind else {
            let object = self.add_object("a string literal".into(), &expr.ty, span);
            self.module.objects[object].initial = self.initial_value(&expr.ty, expr, None);
            return Place::Memory(self.whole_object(object, &expr.ty));
        };
        if let (Initializer::Value(value), true) = (initializer, self.in_constant) {
            return Place::Value(self.value_as(value, &expr.ty));
        }
        self.vet_type(&expr.ty, expr.extent.start);
        let location = self.temporary_object(&expr.ty, span);
        let initial = self.initial(&expr.ty, initializer, Some(location.clone()));
        if let Base::Object(object) = location.address.base {
            self.module.objects[object].initial = initial;
        }
        Place::Memory(location)
    }
}
