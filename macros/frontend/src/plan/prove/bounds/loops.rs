//! The steps that bound what loops change: their counters, their rounds and their other variables.

use super::Bounds;
use crate::model::Scalar;
use crate::plan::prove::facts::{ContextId, Fact, Relation};
use crate::plan::prove::sums::{Atom, AtomId, CarriedId, Counter, Gates, Range, SumId};
use cl_kernels_description::proof::{Interval, Operation, StepId};

/// A variable that a loop changes by no fixed step.
pub(in crate::plan::prove) struct Carried {
    pub scalar: Scalar,
    pub trend: Trend,
    /// Its value before the loop, and what holds there.
    pub start: (SumId, ContextId),
    /// Its value at the start of a round.
    pub current: SumId,
    /// Its value for the next round, and what holds there. `None` if there is no next round.
    pub next: Option<(SumId, ContextId)>,
    pub round: SumId,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::plan::prove) enum Trend {
    Rises,
    Falls,
    /// Towards zero.
    Shrinks,
    Other,
}

impl Bounds {
    /// What a loop's counter relies on.
    fn counter_holds(&mut self, counter: &Counter) -> StepId {
        let (gates, one) = (self.gates(&counter.gates, counter.context), self.steps.number(1));
        let step = self.of(counter.step, counter.context);
        let rises = self.steps.apply(Operation::IsAtMost, one, step);
        let mut holds = self.steps.both(gates, rises);
        if counter.must_meet {
            let distance = self.distance(counter);
            let meets = self.steps.with(Operation::IsWithin, distance, Interval::NOT_NEGATIVE);
            holds = self.steps.both(holds, meets);
        }
        holds
    }

    fn distance(&mut self, counter: &Counter) -> StepId {
        match self.sums.plus(counter.limit, -1, counter.first) {
            Some(distance) => self.of(distance, counter.context),
            None => self.steps.constant(Interval::ANY),
        }
    }

    /// How many times a counter passes its test.
    pub(super) fn rounds(&mut self, counter: &Counter) -> StepId {
        let (distance, step) = (self.distance(counter), self.of(counter.step, counter.context));
        let before_last = self.steps.with(Operation::Add, distance, Interval::exactly(-1));
        let strides = self.steps.apply(Operation::FloorDivide, before_last, step);
        let rounds = self.steps.with(Operation::Add, strides, Interval::exactly(1));
        let (rounds, holds) =
            (self.steps.with(Operation::Max, rounds, Interval::exactly(0)), self.counter_holds(counter));
        self.steps.apply(Operation::Provided, rounds, holds)
    }

    /// The values that a counter has when it is tested.
    pub(super) fn counter_values(&mut self, counter: &Counter) -> StepId {
        let [first, limit, step] =
            [counter.first, counter.limit, counter.step].map(|sum| self.of(sum, counter.context));
        let beyond = self.steps.apply(Operation::Add, limit, step);
        let last = self.steps.with(Operation::Add, beyond, Interval::exactly(-1));
        let last = self.steps.apply(Operation::Max, first, last);
        let from = self.steps.with(Operation::Add, first, Interval::NOT_NEGATIVE);
        let to = self.steps.with(Operation::Add, last, Interval::NOT_POSITIVE);
        let (values, holds) = (self.steps.apply(Operation::Intersect, from, to), self.counter_holds(counter));
        self.steps.apply(Operation::Provided, values, holds)
    }

    /// The values of a carried variable, or for one that drifts, its change in a round.
    pub(super) fn carried_atom(&mut self, id: AtomId, carried: CarriedId) -> StepId {
        if let Some(&known) = self.carried_steps.get(&id) {
            return known;
        }
        if self.open.contains(&id) {
            self.cycles += 1;
            return self.steps.constant(self.sums.atoms[id].widest);
        }
        let cycles = self.cycles;
        self.open.push(id);
        let bound = match self.sums.atoms[id].atom {
            Atom::Drift(_) => self.change(carried),
            _ => self.by_induction(carried),
        };
        self.open.pop();
        // What met this atom again was less precise for it, and was not remembered. This itself is.
        self.cycles = cycles;
        self.carried_steps.insert(id, bound);
        bound
    }

    /// What one round adds.
    fn change(&mut self, id: CarriedId) -> StepId {
        let Carried { current, next, .. } = self.carried[id];
        let Some((next, context)) = next else { return self.steps.number(0) };
        let Some(change) = self.sums.plus(next, -1, current) else { return self.steps.constant(Interval::ANY) };
        let change = self.of(change, context);
        // There is a first round even if none reaches its end.
        self.steps.with(Operation::Union, change, Interval::exactly(0))
    }

    /// Guesses an interval from the trend. If a round that starts inside it ends inside it, it always holds.
    fn by_induction(&mut self, id: CarriedId) -> StepId {
        let Carried { scalar, trend, start: (start, before), current, next, .. } = self.carried[id];
        let range = Range::Type(scalar).interval();
        let start = self.sums.exact(start, Range::Type(scalar));
        let first = self.of(start, before);
        let Some((next, context)) = next else { return first };
        let (reach, range) = match trend {
            Trend::Rises => (Interval::NOT_NEGATIVE, range),
            Trend::Falls => (Interval::NOT_POSITIVE, range),
            Trend::Shrinks => (Interval::NOT_POSITIVE, Interval::new(0, range.high())),
            Trend::Other => (Interval::ANY, range),
        };
        let guess = self.steps.with(Operation::Add, first, reach);
        let guess = self.steps.with(Operation::Intersect, guess, range);
        let mut facts =
            vec![self.facts.intern(Fact { sum: current, relation: Relation::Assumed(guess), gates: Gates::new() })];
        facts.extend(self.facts.since(before, context));
        let (context, next) = (self.facts.extend(before, &facts), self.sums.exact(next, Range::Type(scalar)));
        let later = self.of(next, context);
        let all = self.steps.apply(Operation::Union, first, later);
        let holds = self.steps.apply(Operation::IsWithin, all, guess);
        let all = self.steps.apply(Operation::Provided, all, holds);
        self.steps.with(Operation::Intersect, all, Range::Type(scalar).interval())
    }
}
