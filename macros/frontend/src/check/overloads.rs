//! Chooses among the user's `overloadable` functions, by clang's rules.

use super::Checker;
use crate::builtins::{self, Mismatch};
use crate::model::{AddressSpace, Scalar};
use crate::typed::{Expr, FunctionId, Kind, Type};

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    /// A pointer gains this many qualifiers, counting the generic address space as one.
    Qualified(usize),
    Promotion,
    /// The same for a pointer that comes to point to `void`.
    ToVoid(usize),
    Conversion,
    Splat,
    FromVoid,
    /// What C allows with a warning: a pointer to another type, or one that loses a qualifier.
    Dubious,
}

/// What a call of an overloaded name means.
pub(super) enum Overload {
    Function(FunctionId),
    /// None of the user's fits, and the built-in of the same name does.
    Builtin,
}

impl Checker<'_> {
    /// `None` if no overload is the best on every driver.
    pub(super) fn best_overload(&self, name: &str, overloads: &[FunctionId], arguments: &[Expr]) -> Option<Overload> {
        let parameters = |id: FunctionId| self.unit.functions[id].signature.parameters.iter().map(|each| &each.ty);
        let given = arguments.iter().map(|argument| &argument.ty);
        if !given.chain(overloads.iter().flat_map(|&id| parameters(id))).all(is_modelled) {
            return None;
        }
        let viable = overloads.iter().filter_map(|&id| Some((id, self.ranks(parameters(id), arguments)?)));
        let viable: Vec<(FunctionId, Vec<Rank>)> = viable.collect();
        let builtin = match builtins::families(name) {
            Some(families) => match builtins::resolve(name, families, arguments, self.unit.version) {
                Ok(resolved) => Some(self.ranks(resolved.parameters.iter(), arguments)?),
                Err(Mismatch::Ambiguous) => return None,
                Err(Mismatch::Count(_) | Mismatch::NoOverload) => None,
            },
            None if builtins::is_function(name) => return None,
            None => None,
        };
        if viable.is_empty() {
            return builtin.map(|_| Overload::Builtin);
        }
        // Some drivers hide a built-in behind the user's functions, so it can block a choice but not be one.
        let best = viable.iter().find(|(id, ranks)| {
            let rivals = viable.iter().filter(|other| other.0 != *id).map(|other| &other.1);
            rivals.chain(&builtin).all(|rival| beats(ranks, rival))
        });
        best.map(|best| Overload::Function(best.0))
    }

    fn ranks<'t>(&self, parameters: impl ExactSizeIterator<Item = &'t Type>, arguments: &[Expr]) -> Option<Vec<Rank>> {
        if parameters.len() != arguments.len() {
            return None;
        }
        parameters.zip(arguments).map(|(parameter, argument)| self.rank(parameter, argument)).collect()
    }

    fn rank(&self, wanted: &Type, argument: &Expr) -> Option<Rank> {
        let given = &argument.ty;
        match (&wanted.kind, &given.kind) {
            (Kind::Pointer(_), _) if self.unit.is_null(argument) && !given.is_pointer() => Some(Rank::Conversion),
            (Kind::Pointer(to), Kind::Pointer(from)) => pointer_rank(to, from),
            (Kind::Bool, Kind::Pointer(_)) => Some(Rank::Conversion),
            (Kind::Scalar(to), Kind::Enum(_, from)) if from.promoted() == *to => Some(Rank::Promotion),
            _ if wanted.same_as(given) => Some(Rank::Exact),
            (Kind::Scalar(Scalar::Int), Kind::Bool) => Some(Rank::Promotion),
            (Kind::Scalar(Scalar::Int), Kind::Scalar(from)) if *from < Scalar::Int => Some(Rank::Promotion),
            (Kind::Scalar(Scalar::Double), Kind::Scalar(Scalar::Float)) => Some(Rank::Promotion),
            (Kind::Scalar(_) | Kind::Bool, _) => given.scalar().map(|_| Rank::Conversion),
            (Kind::Vector(..), _) => given.scalar().map(|_| Rank::Splat),
            (Kind::Sampler | Kind::Event, _) => given.integer().map(|_| Rank::Conversion),
            _ => None,
        }
    }
}

fn is_modelled(ty: &Type) -> bool {
    !ty.pointee().unwrap_or(ty).is_unknown()
}

/// Whether only theirs has a dubious conversion, or else ours is no worse for any argument and better for one.
fn beats(ours: &[Rank], theirs: &[Rank]) -> bool {
    match [ours, theirs].map(|ranks| ranks.contains(&Rank::Dubious)) {
        [false, true] => true,
        [true, false] => false,
        _ => ours != theirs && ours.iter().zip(theirs).all(|(ours, theirs)| ours <= theirs),
    }
}

fn pointer_rank(to: &Type, from: &Type) -> Option<Rank> {
    let becomes_generic = to.space() == AddressSpace::Generic && from.space() != AddressSpace::Constant;
    if to.space() != from.space() && !becomes_generic {
        return None;
    }
    let [wanted, given] = [to, from].map(|ty| [ty.qualifiers.is_const, ty.qualifiers.is_volatile]);
    let loses_qualifier = wanted.iter().zip(&given).any(|(wanted, given)| given > wanted);
    let gained = wanted.iter().zip(&given).filter(|(wanted, given)| wanted > given).count()
        + usize::from(to.space() != from.space());
    Some(match to.same_as(from) {
        _ if loses_qualifier => Rank::Dubious,
        true if gained == 0 => Rank::Exact,
        true => Rank::Qualified(gained),
        false if to.is_void() => Rank::ToVoid(gained),
        false if from.is_void() => Rank::FromVoid,
        false => Rank::Dubious,
    })
}
