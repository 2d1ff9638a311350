//! The sanitizer's tests of what lowering loses: the length of an inner array, and the range of `mul24`.

use super::Lowerer;
use crate::builtins::Effect;
use crate::ir::*;
use crate::sanitize::Assertion;
use crate::token::Span;
use crate::typed::{self, ExprKind, Unit};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// Expressions are known here by their addresses.
#[derive(Default)]
pub(super) struct Assertions {
    /// The subscripts under a `&`, which may point past their array.
    address_only: FxHashSet<*const typed::Expr>,
    /// The places under a `&` that an atomic then touches.
    atomic_targets: FxHashSet<*const typed::Expr>,
}

/// Like [`lower`](super::lower), with a call for each assertion.
pub(crate) fn lower_with_assertions(unit: &Unit, constants_used: &[usize]) -> Module {
    Lowerer { assertions: Some(Assertions::default()), ..Lowerer::new(unit, constants_used) }.run()
}

/// What a place is a part of.
fn outer(place: &typed::Expr) -> Option<&typed::Expr> {
    match &place.kind {
        ExprKind::Member { base, .. } | ExprKind::Decay(base) => Some(base),
        ExprKind::Index(base, _) | ExprKind::Deref(base) if matches!(base.kind, ExprKind::Decay(_)) => Some(base),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn note_atomic_target(&mut self, effect: Effect, arguments: &[typed::Expr]) {
        let (Some(assertions), Effect::Atomic { .. }, [pointer, ..]) = (&mut self.assertions, effect, arguments) else {
            return;
        };
        let mut pointer = pointer;
        while let ExprKind::Convert(operand) = &pointer.kind {
            pointer = operand;
        }
        if let ExprKind::AddressOf(place) = &pointer.kind {
            assertions.atomic_targets.insert(&raw const **place);
        }
    }

    pub(super) fn note_address_only(&mut self, place: &typed::Expr) {
        if let Some(assertions) = &mut self.assertions
            && !assertions.atomic_targets.contains(&std::ptr::from_ref(place))
        {
            let parts = std::iter::successors(Some(place), |part| outer(part));
            assertions.address_only.extend(parts.map(std::ptr::from_ref));
        }
    }

    /// `whole` is `pointer[index]`. A guard already covers an array that is a whole variable.
    pub(super) fn assert_subscript(&mut self, whole: &typed::Expr, pointer: &typed::Expr, index: &Expr) {
        let (Some(assertions), ExprKind::Decay(array)) = (&self.assertions, &pointer.kind) else { return };
        let is_inner = matches!(array.kind, ExprKind::Member { .. } | ExprKind::Index(..) | ExprKind::Deref(_));
        if !is_inner || self.in_constant || assertions.address_only.contains(&std::ptr::from_ref(whole)) {
            return;
        }
        let Type::Array(_, length) = self.value_type(&array.ty) else { return };
        // A member of one element or none is the old way to write an array that runs on past its struct.
        let is_open = matches!(array.kind, ExprKind::Member { .. }) && length.fixed().is_some_and(|length| length <= 1);
        let is_inside = index.integer().zip(length.fixed()).is_some_and(|(at, end)| (0..end.into()).contains(&at));
        if !is_open && !is_inside {
            let values = vec![self.convert(index.clone(), &Type::LONG), Expr::size(length)];
            self.assert(Assertion::Subscript, self.path(array).into(), self.span(whole), values);
        }
    }

    pub(super) fn assert_factors(&mut self, whole: &typed::Expr, name: &Rc<str>, values: &[Expr]) {
        if self.assertions.is_none() || self.in_constant || !matches!(&**name, "mul24" | "mad24") {
            return;
        }
        for value in values.iter().take(2) {
            let value = self.with_fixed_type(value.clone());
            for lane in 0..value.ty.integer_lanes().map_or(0, |(_, lanes)| lanes) {
                let factor = self.swizzle(value.clone(), &[lane]);
                self.assert(Assertion::Factor, Rc::clone(name), self.name_span(whole, name), vec![factor]);
            }
        }
    }

    fn assert(&mut self, assertion: Assertion, name: Rc<str>, span: Span, values: Vec<Expr>) {
        let (effect, arguments) = (Effect::Assertion(assertion), values.into_iter().map(Argument::Value).collect());
        let call = BuiltinCall { name, span, effect, result: None, arguments, accesses: Vec::new() };
        self.block.push(Stmt::Builtin(Box::new(call)));
    }

    /// A place as a report names it, such as `records[..].key`.
    fn path(&self, place: &typed::Expr) -> String {
        match &place.kind {
            ExprKind::Variable(id) => self.unit.variables[*id].name.to_string(),
            ExprKind::Member { base, name, .. } => match &base.kind {
                ExprKind::Deref(pointer) => format!("{}->{name}", self.path(pointer)),
                _ => format!("{}.{name}", self.path(base)),
            },
            ExprKind::Index(base, _) | ExprKind::Deref(base) => self.path(base) + "[..]",
            ExprKind::Decay(inner) | ExprKind::Convert(inner) => self.path(inner),
            _ => "(..)".to_owned(),
        }
    }
}
