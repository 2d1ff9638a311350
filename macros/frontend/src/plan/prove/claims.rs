//! What each check would need to be left out, and the claims that come of it.
//!
//! A launch needs no check in code that it does not reach, unless a compiler may see the operation there to be undefined.
//! That would make a dead end of the code, and PoCL goes wrong in a kernel that has one. So such code keeps the checks
//! of its divisors, and of accesses that cannot but fail.

use super::Prover;
use super::bounds::Bounds;
use super::facts::ContextId;
use super::sums::{Gates, Range, SumId};
use crate::analysis::Loops;
use crate::ir::{CheckId, CheckKind, FunctionId, Module, Type};
use cl_kernels_description::proof::{Input, Interval, Operation, Proof, StepId};
use rustc_hash::{FxHashMap, FxHashSet};

/// More would cost a launch more than its checks do.
const MAX_STEPS: usize = 12_000;
/// An offset that can reach this whatever the launch is taken to be out of bounds in all of them.
const HOPELESS: i128 = 1 << 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Obligation {
    Met,
    /// Nothing about a launch could meet it.
    Never,
    Inside {
        offset: SumId,
        bytes: SumId,
        size: SumId,
    },
    Multiples([SumId; 2], u64),
    Fits(Gates),
    Positive(SumId),
    /// The number of a loop's round stays small.
    FewRounds(SumId),
}

#[derive(Default)]
pub(super) struct Obligations {
    all: Vec<(CheckId, ContextId, Obligation)>,
    seen: FxHashSet<(CheckId, ContextId, Obligation)>,
    /// The functions that were not followed.
    abandoned: FxHashSet<FunctionId>,
}

/// For each check that some launch can do without, the claims under which it can.
pub(crate) struct Claims {
    pub proof: Proof,
    pub checks: FxHashMap<CheckId, Vec<StepId>>,
}

impl Prover<'_> {
    pub(super) fn oblige(&mut self, check: CheckId, mut obligation: Obligation) {
        let number = |sum| self.bounds.sums.as_number(sum);
        if let Obligation::Inside { offset, bytes, size } = obligation
            && let (Some(bytes), Some(size)) = (number(bytes), number(size))
        {
            match number(offset) {
                Some(offset @ 0..) if offset + bytes <= size => obligation = Obligation::Met,
                None if bytes <= size => {}
                _ => obligation = Obligation::Never,
            }
        }
        let context = self.context().filter(|_| !matches!(obligation, Obligation::Met | Obligation::Never));
        if !self.is_trial && self.obligations.seen.insert((check, context, obligation.clone())) {
            self.obligations.all.push((check, context, obligation));
        }
    }
}

impl Obligations {
    /// Keeps every check of a function, and of all that it calls.
    pub fn give_up(&mut self, module: &Module, function: FunctionId) {
        let mut pending = vec![function];
        while let Some(id) = pending.pop() {
            if self.abandoned.insert(id) {
                pending.extend(&module.functions[id].callees);
            }
        }
    }

    pub fn settle(mut self, bounds: &mut Bounds, module: &Module) -> Claims {
        let kept = self.abandoned.iter().flat_map(|&id| &module.functions[id].checks);
        let hopeless = self.all.iter().filter(|entry| entry.2 == Obligation::Never).map(|entry| entry.0);
        let mut checks: FxHashMap<CheckId, Option<Vec<StepId>>> =
            kept.copied().chain(hopeless).map(|check| (check, None)).collect();
        // Guards matter most, and show which arithmetic is worth a claim.
        self.all.sort_by_key(|entry| module.checks[entry.0] != CheckKind::Guard);
        let types_hold = constants_keep_their_types(bounds, module);
        for (check, context, obligation) in self.all {
            let Some(claims) = checks.entry(check).or_insert_with(|| Some(Vec::new())) else { continue };
            match claims_of(bounds, &obligation, context) {
                Some(added) => claims.extend(added.into_iter().chain(types_hold)),
                None => drop(checks.insert(check, None)),
            }
        }
        let mut checks: FxHashMap<CheckId, Vec<StepId>> =
            checks.into_iter().filter_map(|(check, claims)| Some((check, claims?))).collect();
        let (proof, renumbered) = bounds.steps.extract(&checks.values().flatten().copied().collect::<Vec<_>>());
        for claims in checks.values_mut() {
            claims.iter_mut().for_each(|claim| *claim = renumbered[claim]);
            claims.sort_unstable();
            claims.dedup();
        }
        Claims { proof, checks }
    }
}

/// A claim that each integer run-time constant has the type of its default, as the prover assumes.
fn constants_keep_their_types(bounds: &mut Bounds, module: &Module) -> Option<StepId> {
    let integers = module.constants.entries().filter(|(_, scalar)| !scalar.is_float());
    let claims = integers.map(|(id, &scalar)| {
        let (range, int) = (Range::Type(scalar).interval(), Range::Type(crate::model::Scalar::Int).interval());
        let range = match Type::from(scalar) {
            // `-2147483648` is the negation of a `long`.
            Type::INT => Interval::new(range.low() + 1, range.high()),
            Type::LONG => Interval::new(int.high() + 1, range.high()),
            _ => Interval::new(i128::from(i64::MAX) + 1, range.high()),
        };
        let value = bounds.steps.unassumed(Input::Constant(id));
        bounds.steps.with(Operation::IsWithin, value, range)
    });
    claims.collect::<Vec<_>>().into_iter().reduce(|a, b| bounds.steps.both(a, b))
}

/// The claims that are not true in every launch, or `None` if they are not worth making.
fn claims_of(bounds: &mut Bounds, obligation: &Obligation, context: ContextId) -> Option<Vec<StepId>> {
    let has_room = bounds.steps.len() < MAX_STEPS && !bounds.is_exhausted();
    let is_evident = |bounds: &Bounds, sum, interval| bounds.sums.widest(sum).is_within(interval);
    let claims = match *obligation {
        Obligation::Met => Vec::new(),
        Obligation::Never => return None,
        Obligation::Inside { offset, bytes, size } => {
            let room = bounds.sums.plus(size, -1, bytes)?;
            if is_evident(bounds, offset, Interval::new(0, bounds.sums.widest(room).low())) {
                return Some(Vec::new());
            }
            let (offset, room, zero) =
                has_room.then(|| (bounds.of(offset, context), bounds.of(room, context), bounds.steps.number(0)))?;
            if bounds.steps.fixed(offset).is_some_and(|offset| offset.high() >= HOPELESS) {
                return None;
            }
            vec![
                bounds.steps.apply(Operation::IsAtMost, zero, offset),
                bounds.steps.apply(Operation::IsAtMost, offset, room),
            ]
        }
        Obligation::Multiples(sums, align) => {
            let values = has_room.then(|| sums.map(|sum| bounds.of(sum, context)))?;
            values.map(|value| bounds.steps.with(Operation::IsMultiple, value, Interval::exactly(align.into()))).into()
        }
        Obligation::Fits(ref gates) => {
            let open: Gates =
                gates.iter().copied().filter(|gate| !is_evident(bounds, gate.0, gate.1.interval())).collect();
            // Plain arithmetic pays only in what addresses are made from.
            let is_relevant = |gate: &(SumId, Range)| {
                let is_known =
                    |term: &(_, i128)| bounds.asked.contains(&term.0) || bounds.sums.atoms[term.0].is_uniform;
                (gate.1 == Range::Index || !bounds.sums.is_wild(gate.0))
                    && bounds.sums.get(gate.0).terms.iter().all(is_known)
            };
            (open.is_empty() || (has_room && open.iter().all(is_relevant)))
                .then(|| vec![bounds.gates(&open, context)])?
        }
        Obligation::Positive(divisor) => {
            let (divisor, one) = has_room.then(|| (bounds.of(divisor, context), bounds.steps.number(1)))?;
            let divisor = bounds.steps.with(Operation::Otherwise, divisor, Interval::exactly(0));
            vec![bounds.steps.apply(Operation::IsAtMost, one, divisor)]
        }
        Obligation::FewRounds(round) => {
            let (round, most) = has_room.then(|| (bounds.of(round, None), bounds.steps.number(Loops::SHORT)))?;
            vec![bounds.steps.apply(Operation::IsAtMost, round, most)]
        }
    };
    let open: Vec<StepId> = claims.into_iter().filter(|&claim| !bounds.steps.widest(claim).is_true()).collect();
    let witness =
        if open.is_empty() || matches!(obligation, Obligation::Positive(_)) { None } else { bounds.reached(context) };
    let is_hopeless = witness.is_none() && open.iter().any(|&claim| bounds.steps.fixed(claim).is_some());
    let excuse = |claim| witness.map_or(claim, |witness| bounds.steps.apply(Operation::Reached, claim, witness));
    (!is_hopeless).then(|| open.into_iter().map(excuse).collect())
}
