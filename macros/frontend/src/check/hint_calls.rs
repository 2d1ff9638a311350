//! The compilers' built-ins that only advise an optimiser. Safe code drops the advice, which may be wrong.

use super::Checker;
use super::conversions::converted;
use super::expressions::Typed;
use crate::builtins::Effect;
use crate::model::Scalar;
use crate::typed::{Expr, ExprKind, Kind, Qualifiers, Type};
use std::rc::Rc;

/// What is left of a call without its advice.
#[derive(Clone, Copy)]
pub(super) enum Hint {
    /// Nothing: the arguments are never evaluated.
    Unevaluated,
    /// The side effects of the arguments.
    Evaluated,
    /// The first argument, as a `long`.
    Number,
    /// The first argument, as a pointer to `void`.
    Pointer,
}

impl Hint {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("__builtin_")? {
            "assume" | "unreachable" => Self::Unevaluated,
            "prefetch"
            | "assume_separate_storage"
            | "amdgcn_iglp_opt"
            | "amdgcn_s_setprio"
            | "amdgcn_s_sleep"
            | "amdgcn_sched_barrier"
            | "amdgcn_sched_group_barrier" => Self::Evaluated,
            "expect_with_probability" | "unpredictable" => Self::Number,
            "assume_aligned" => Self::Pointer,
            _ => return None,
        })
    }
}

impl Checker<'_> {
    /// The call without its advice, or the arguments back if they are not of the usual form.
    pub(super) fn call_hint(&self, hint: Hint, name: &Rc<str>, mut arguments: Vec<Expr>) -> Result<Typed, Vec<Expr>> {
        let dropped = |arguments| {
            Ok((ExprKind::Builtin { name: Rc::clone(name), effect: Effect::Prefetch, arguments }, Kind::Void.into()))
        };
        let rest_is_constant = arguments.iter().skip(1).all(|argument| self.unit.constant(argument).is_some());
        let first = arguments.first().map(|first| &first.ty).filter(|_| rest_is_constant);
        let result = match hint {
            Hint::Unevaluated => return dropped(Vec::new()),
            Hint::Evaluated => return dropped(arguments),
            Hint::Number => first.and_then(Type::scalar).map(|_| Scalar::Long.into()),
            Hint::Pointer => first.and_then(Type::pointee).map(|pointee| {
                let qualifiers = Qualifiers { space: pointee.qualifiers.space, ..Qualifiers::default() };
                Type::pointer_to(Type::from(Kind::Void).qualified(qualifiers))
            }),
        };
        let Some(result) = result else { return Err(arguments) };
        let value = converted(arguments.swap_remove(0), result);
        Ok((value.kind, value.ty))
    }
}
