//! What is known to hold on a path.

use super::sums::{Counter, Gates, Range, SumId, Sums};
use crate::ir::BinaryOp;
use crate::model::Scalar;
use cl_kernels_description::proof::{Interval, StepId};
use cl_kernels_description::{Table, ids};
use rustc_hash::FxHashMap;
use std::rc::Rc;

ids! {
    pub(super) struct FactId;
    pub(super) struct LinkId;
}

/// The facts that hold somewhere: the newest link of a list, or `None` for no facts.
pub(super) type ContextId = Option<LinkId>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Fact {
    pub sum: SumId,
    pub relation: Relation,
    /// The fact is of use only in a launch in which these hold.
    pub gates: Gates,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    Within(Interval),
    NotZero,
    /// It is this other sum, wrapped into a type.
    SameBits(SumId, Scalar),
    /// It is the value of a loop's counter.
    Counts(Rc<Counter>),
    /// It lies in this step, which is an assumption under test.
    Assumed(StepId),
}

/// A comparison of two integers of one type, neither of which has been wrapped yet.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Comparison {
    pub op: BinaryOp,
    pub left: SumId,
    pub right: SumId,
    pub scalar: Scalar,
}

impl Comparison {
    pub fn negated(self) -> Self {
        use BinaryOp::*;
        let op = match self.op {
            Less => GreaterOrEqual,
            GreaterOrEqual => Less,
            Greater => LessOrEqual,
            LessOrEqual => Greater,
            Equal => NotEqual,
            _ => Equal,
        };
        Self { op, ..self }
    }

    /// The same comparison, with its sides exchanged.
    pub fn mirrored(self) -> Self {
        use BinaryOp::*;
        let op = match self.op {
            Less => Greater,
            Greater => Less,
            LessOrEqual => GreaterOrEqual,
            GreaterOrEqual => LessOrEqual,
            same => same,
        };
        Self { op, left: self.right, right: self.left, ..self }
    }

    /// What it says of the right side less the left.
    fn relation(self) -> Relation {
        let (above, below) = (Interval::NOT_NEGATIVE, Interval::NOT_POSITIVE);
        Relation::Within(match self.op {
            BinaryOp::Less => Interval::new(1, above.high()),
            BinaryOp::LessOrEqual => above,
            BinaryOp::Greater => Interval::new(below.low(), -1),
            BinaryOp::GreaterOrEqual => below,
            BinaryOp::Equal => Interval::exactly(0),
            _ => return Relation::NotZero,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub fact: FactId,
    pub outer: ContextId,
}

#[derive(Default)]
pub(super) struct Facts {
    facts: Table<FactId, Rc<Fact>>,
    fact_ids: FxHashMap<Rc<Fact>, FactId>,
    links: Table<LinkId, Link>,
    link_ids: FxHashMap<(FactId, ContextId), LinkId>,
}

impl Facts {
    pub fn get(&self, id: FactId) -> Rc<Fact> {
        Rc::clone(&self.facts[id])
    }

    pub fn intern(&mut self, fact: Fact) -> FactId {
        *self.fact_ids.entry(Rc::new(fact)).or_insert_with_key(|fact| self.facts.push(Rc::clone(fact)))
    }

    /// `outer` and then these facts.
    pub fn extend(&mut self, outer: ContextId, facts: &[FactId]) -> ContextId {
        facts.iter().fold(outer, |outer, &fact| {
            Some(*self.link_ids.entry((fact, outer)).or_insert_with(|| self.links.push(Link { fact, outer })))
        })
    }

    /// Newest first.
    pub fn links(&self, context: ContextId) -> impl Iterator<Item = Link> {
        std::iter::successors(context.map(|id| self.links[id]), |link| link.outer.map(|id| self.links[id]))
    }

    /// What holds on both of two paths.
    pub fn common(&self, mut a: ContextId, mut b: ContextId) -> ContextId {
        while a != b {
            let newer = if a > b { &mut a } else { &mut b };
            *newer = newer.and_then(|id| self.links[id].outer);
        }
        a
    }

    /// The facts that `context` adds to `base`, oldest first.
    pub fn since(&self, base: ContextId, mut context: ContextId) -> Vec<FactId> {
        let mut added = Vec::new();
        while let Some(link) = context.filter(|_| context > base).map(|id| self.links[id]) {
            added.push(link.fact);
            context = link.outer;
        }
        added.reverse();
        added
    }

    /// The facts that follow from a comparison.
    pub fn of(&mut self, sums: &mut Sums, comparison: Comparison) -> Vec<FactId> {
        let Comparison { left, right, scalar, .. } = comparison;
        let exact = [left, right].map(|side| sums.exact(side, Range::Type(scalar)));
        let Some(difference) = sums.plus(exact[1], -1, exact[0]) else { return Vec::new() };
        let (open, gates) = sums.unwrapped(difference);
        let mut facts = vec![Fact { sum: open, relation: comparison.relation(), gates }];
        // A test such as `(uint)i < n` wraps on purpose, and says as much of the signed `i`.
        for (side, exact) in [left, right].into_iter().zip(exact) {
            if scalar.is_unsigned() && !sums.is_uniform(side) && sums.widest(side).low() < 0 {
                let signed = Scalar::integer_of(scalar.size(), false);
                if open != difference {
                    facts.push(Fact { sum: difference, relation: comparison.relation(), gates: Gates::new() });
                }
                let same = sums.exact(side, Range::Type(signed));
                let (open, gates) = sums.unwrapped(same);
                facts.push(Fact { sum: open, relation: Relation::SameBits(exact, signed), gates });
            }
        }
        facts.into_iter().map(|fact| self.intern(fact)).collect()
    }
}
