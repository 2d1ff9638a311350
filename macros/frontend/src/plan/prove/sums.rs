//! Integers as sums of multiples of *atoms*, which stand for whatever is not a sum.
//!
//! A sum is an unbounded integer. The value in C is the sum wrapped into its type, and wrapping is
//! put off for as long as only sums and products follow. [`Sums::exact`] then makes it an atom.

use super::facts::{ContextId, FactId};
use crate::ir::INDEX_LIMIT;
use crate::model::Scalar;
use crate::typed::{integer_range, wrap};
use cl_kernels_description::proof::{Input, Interval, Operation, Query};
use cl_kernels_description::{Table, ids};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A longer sum becomes an atom of its own.
const MOST_TERMS: usize = 12;

ids! {
    pub(super) struct AtomId;
    pub(super) struct SumId;
    /// A variable that a loop changes.
    pub(super) struct CarriedId;
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Sum {
    /// In order of atom, with no coefficient zero.
    pub terms: Vec<(AtomId, i128)>,
    pub constant: i128,
}

/// Where a sum must lie to be the value in C.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Range {
    Type(Scalar),
    Index,
    /// The whole numbers that a `float` holds with room to spare.
    Float,
}

impl Range {
    pub fn interval(self) -> Interval {
        let (low, high) = match self {
            Self::Type(scalar) => integer_range(scalar),
            Self::Index => (-INDEX_LIMIT, INDEX_LIMIT),
            Self::Float => (-1 << 22, 1 << 22),
        };
        Interval::new(low, high)
    }
}

/// Conditions of the kind "this sum lies in this range".
pub(super) type Gates = Vec<(SumId, Range)>;

/// A loop goes on while `first` plus `step` for each round is below `limit`, provided that the gates hold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Counter {
    pub first: SumId,
    pub limit: SumId,
    pub step: SumId,
    pub gates: Gates,
    /// The test is `!=`, so the counter must not start past its limit.
    pub must_meet: bool,
    /// What holds before the loop.
    pub context: ContextId,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Input(Input),
    /// Some value in its widest interval.
    Unknown,
    /// The sum if it lies in the range, and otherwise something else, which for a float may lie anywhere.
    Wrapped(SumId, Range),
    Apply(Operation, SumId, SumId),
    /// One of these sums, with the facts that hold where it is chosen.
    Choice(Vec<(SumId, Vec<FactId>)>),
    /// How many rounds of a loop have gone before.
    Round(Vec<Rc<Counter>>),
    /// How many rounds a loop makes in all.
    Rounds(Rc<Counter>),
    /// A variable at the start of a round.
    Carried(CarriedId),
    /// All that the earlier rounds have added to a variable.
    Drift(CarriedId),
}

pub(super) struct AtomInfo {
    pub atom: Atom,
    /// What it can be in any launch, whatever the facts.
    pub widest: Interval,
    /// The newest atom that it depends on and that is not a function of others. It tells what a loop leaves unchanged.
    pub newest: Option<AtomId>,
    /// It is the same in every work-item, and the launch gives its value.
    pub is_uniform: bool,
    /// It comes from memory, and is as likely as not to overflow.
    pub is_wild: bool,
}

#[derive(Default)]
pub(super) struct Sums {
    pub atoms: Table<AtomId, AtomInfo>,
    sums: Table<SumId, Rc<Sum>>,
    sum_ids: FxHashMap<Rc<Sum>, SumId>,
    atom_sums: FxHashMap<Atom, SumId>,
}

impl Sum {
    /// `self + factor * other`, unless a number grows out of hand.
    pub fn plus(&self, factor: i128, other: &Self) -> Option<Self> {
        let mut terms = self.terms.clone();
        for &(atom, coefficient) in &other.terms {
            let added = factor.checked_mul(coefficient)?;
            match terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(at) => terms[at].1 = terms[at].1.checked_add(added)?,
                Err(at) => terms.insert(at, (atom, added)),
            }
        }
        terms.retain(|term| term.1 != 0);
        let constant = self.constant.checked_add(factor.checked_mul(other.constant)?)?;
        let is_modest = |number: i128| number.unsigned_abs() < 1 << 96;
        (is_modest(constant) && terms.iter().all(|term| is_modest(term.1))).then_some(Self { terms, constant })
    }

    pub fn coefficient(&self, atom: AtomId) -> i128 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    pub fn without(&self, atom: AtomId) -> Self {
        Self { terms: self.terms.iter().copied().filter(|term| term.0 != atom).collect(), ..*self }
    }
}

impl Sums {
    pub fn get(&self, id: SumId) -> Rc<Sum> {
        Rc::clone(&self.sums[id])
    }

    pub fn intern(&mut self, sum: Sum) -> SumId {
        if let Some(&known) = self.sum_ids.get(&sum) {
            return known;
        }
        let sum = Rc::new(sum);
        let id = self.sums.push(Rc::clone(&sum));
        self.sum_ids.insert(sum, id);
        id
    }

    pub fn number(&mut self, constant: i128) -> SumId {
        self.intern(Sum { terms: Vec::new(), constant })
    }

    pub fn as_number(&self, id: SumId) -> Option<i128> {
        self.sums[id].terms.is_empty().then_some(self.sums[id].constant)
    }

    fn infos(&self, id: SumId) -> impl Iterator<Item = &AtomInfo> {
        self.sums[id].terms.iter().map(|term| &self.atoms[term.0])
    }

    pub fn is_uniform(&self, id: SumId) -> bool {
        self.infos(id).all(|info| info.is_uniform)
    }

    pub fn is_wild(&self, id: SumId) -> bool {
        self.infos(id).any(|info| info.is_wild)
    }

    /// Whether it depends only on what there was before the atom `first` was made.
    pub fn is_older_than(&self, id: SumId, first: AtomId) -> bool {
        self.infos(id).all(|info| info.newest < Some(first))
    }

    pub fn widest(&self, id: SumId) -> Interval {
        let sum = &self.sums[id];
        sum.terms.iter().fold(Interval::exactly(sum.constant), |total, &(atom, coefficient)| {
            Operation::Add
                .apply(total, Operation::Multiply.apply(self.atoms[atom].widest, Interval::exactly(coefficient)))
        })
    }

    fn add_atom(&mut self, info: AtomInfo) -> SumId {
        let atom = self.atoms.push(info);
        self.intern(Sum { terms: vec![(atom, 1)], constant: 0 })
    }

    /// A new atom, equal to no other.
    pub fn fresh(&mut self, atom: Atom, widest: Interval, is_wild: bool) -> SumId {
        self.add_atom(AtomInfo { atom, widest, newest: Some(self.atoms.next_id()), is_uniform: false, is_wild })
    }

    pub fn unknown(&mut self, scalar: Scalar) -> SumId {
        self.fresh(Atom::Unknown, Range::Type(scalar).interval(), scalar.size() >= 4)
    }

    /// An atom that is a function of `operands` alone.
    pub fn derived(&mut self, atom: Atom, operands: &[SumId], widest: Interval, is_wild: bool) -> SumId {
        if let Some(&known) = self.atom_sums.get(&atom) {
            return known;
        }
        let is_id = matches!(atom, Atom::Input(Input::WorkItem(Query::GlobalId | Query::LocalId | Query::GroupId, _)));
        let newest = operands.iter().flat_map(|&operand| self.infos(operand)).filter_map(|info| info.newest).max();
        let is_uniform = !is_id && operands.iter().all(|&operand| self.is_uniform(operand));
        let sum = self.add_atom(AtomInfo { atom: atom.clone(), widest, newest, is_uniform, is_wild });
        self.atom_sums.insert(atom, sum);
        sum
    }

    pub fn input(&mut self, input: Input, widest: Interval) -> SumId {
        self.derived(Atom::Input(input), &[], widest, false)
    }

    /// A sum that equals the value in C, which `id` only does once it is wrapped into `range`.
    pub fn exact(&mut self, id: SumId, range: Range) -> SumId {
        match (self.as_number(id), range) {
            (Some(number), Range::Type(scalar)) => self.number(wrap(number, scalar)),
            _ if self.widest(id).is_within(range.interval()) => id,
            _ => {
                let is_wild = self.is_wild(id) && !matches!(range, Range::Type(scalar) if scalar.size() < 4);
                let widest = if range == Range::Float { Interval::ANY } else { range.interval() };
                self.derived(Atom::Wrapped(id, range), &[id], widest, is_wild)
            }
        }
    }

    /// An operation on sums that are exact.
    pub fn apply(&mut self, operation: Operation, left: SumId, right: SumId) -> SumId {
        let widest = operation.apply(self.widest(left), self.widest(right));
        if widest.low() == widest.high() {
            return self.number(widest.low());
        }
        let is_wild = match operation {
            Operation::Min | Operation::Max | Operation::BitAnd => self.is_wild(left) && self.is_wild(right),
            Operation::Remainder => self.is_wild(right),
            _ => (self.is_wild(left) || self.is_wild(right)) && widest.high() - widest.low() >= 1 << 24,
        };
        self.derived(Atom::Apply(operation, left, right), &[left, right], widest, is_wild)
    }

    /// `left + factor * right`, exactly.
    pub fn plus(&mut self, left: SumId, factor: i128, right: SumId) -> Option<SumId> {
        let sum = self.sums[left].plus(factor, &self.sums[right])?;
        Some(self.intern(sum))
    }

    pub fn plus_number(&mut self, id: SumId, number: i128) -> SumId {
        self.intern(Sum { terms: self.sums[id].terms.clone(), constant: self.sums[id].constant + number })
    }

    /// The same, as far as the bits of `scalar` go.
    pub fn wrapping_plus(&mut self, left: SumId, factor: i128, right: SumId, scalar: Scalar) -> SumId {
        let signed = Scalar::integer_of(scalar.size(), false);
        let Some(mut sum) = self.sums[left].plus(wrap(factor, signed), &self.sums[right]) else {
            return self.unknown(scalar);
        };
        sum.terms.iter_mut().for_each(|term| term.1 = wrap(term.1, signed));
        sum.terms.retain(|term| term.1 != 0);
        sum.constant = wrap(sum.constant, signed);
        let is_long = sum.terms.len() > MOST_TERMS;
        let id = self.intern(sum);
        if is_long { self.exact(id, Range::Type(scalar)) } else { id }
    }

    /// A product, as far as the bits of `scalar` go.
    pub fn wrapping_times(&mut self, left: SumId, right: SumId, scalar: Scalar) -> SumId {
        let zero = self.number(0);
        match (self.as_number(left), self.as_number(right)) {
            (Some(factor), _) => self.wrapping_plus(zero, factor, right, scalar),
            (_, Some(factor)) => self.wrapping_plus(zero, factor, left, scalar),
            _ => self.apply(Operation::Multiply, left.min(right), left.max(right)),
        }
    }

    /// The sum with the wrapping taken off its atoms, and the gates under which that leaves it equal.
    pub fn unwrapped(&mut self, mut id: SumId) -> (SumId, Gates) {
        let mut gates = Gates::new();
        while gates.len() < MOST_TERMS {
            let sum = self.get(id);
            let found = sum.terms.iter().rev().find_map(|&(atom, coefficient)| match self.atoms[atom] {
                AtomInfo { atom: Atom::Wrapped(inner, range), is_uniform: false, is_wild: false, .. }
                    if !self.is_wild(inner) =>
                {
                    Some((sum.without(atom).plus(coefficient, &self.sums[inner])?, (inner, range)))
                }
                _ => None,
            });
            let Some((opened, gate)) = found else { break };
            gates.push(gate);
            id = self.intern(opened);
        }
        (id, gates)
    }
}
