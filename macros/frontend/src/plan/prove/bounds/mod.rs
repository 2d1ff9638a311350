//! The steps that bound a sum, under the facts that hold where it is used.
//!
//! Adding up the intervals of a sum's atoms forgets how they are related. So a fact is also
//! subtracted from the sum wherever that cancels atoms, and a choice is split into its cases.

mod loops;

pub(super) use loops::{Carried, Trend};

use super::facts::{ContextId, Fact, FactId, Facts, Link, Relation};
use super::steps::Steps;
use super::sums::{Atom, AtomId, CarriedId, Gates, Range, Sum, SumId, Sums};
use cl_kernels_description::Table;
use cl_kernels_description::proof::{Interval, Operation, StepId};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many facts and choices may be used one after another on a sum.
const SEARCH_DEPTH: u8 = 3;
/// Only the newest facts are looked at.
const MOST_FACTS: usize = 48;
/// Past this much work, atoms have their widest intervals.
const BUDGET: usize = 150_000;
const MAX_NESTING: usize = 200;

#[derive(Default)]
pub(super) struct Bounds {
    pub sums: Sums,
    pub facts: Facts,
    pub steps: Steps,
    pub carried: Table<CarriedId, Carried>,
    atom_steps: FxHashMap<(AtomId, ContextId), StepId>,
    sum_steps: FxHashMap<(SumId, ContextId, u8), StepId>,
    carried_steps: FxHashMap<AtomId, StepId>,
    relation_steps: FxHashMap<(FactId, ContextId), StepId>,
    /// The atoms that some claim has needed.
    pub asked: FxHashSet<AtomId>,
    /// The carried variables being worked out, and how often one of them has been met again.
    open: Vec<AtomId>,
    cycles: usize,
    nesting: usize,
    work: usize,
}

/// A value that a choice can have, with the facts that hold when it has it.
type Case = (SumId, Vec<FactId>);

impl Bounds {
    pub fn is_exhausted(&self) -> bool {
        self.work > BUDGET
    }

    pub fn of(&mut self, sum: SumId, context: ContextId) -> StepId {
        self.search(sum, context, SEARCH_DEPTH)
    }

    /// A claim that every gate holds.
    pub fn gates(&mut self, gates: &[(SumId, Range)], context: ContextId) -> StepId {
        let mut all = self.steps.constant(Interval::TRUE);
        for &(sum, range) in gates {
            if !self.sums.widest(sum).is_within(range.interval()) {
                let value = self.search(sum, context, 1);
                let fits = self.steps.with(Operation::IsWithin, value, range.interval());
                all = self.steps.both(all, fits);
            }
        }
        all
    }

    /// `total` plus `factor` times `part`.
    fn add_scaled(&mut self, total: StepId, factor: i128, part: StepId) -> StepId {
        let scaled = self.steps.with(Operation::Multiply, part, Interval::exactly(factor));
        self.steps.apply(Operation::Add, total, scaled)
    }

    /// The sum of the intervals of its atoms.
    fn term_by_term(&mut self, sum: &Sum, context: ContextId) -> StepId {
        let mut total = self.steps.number(0);
        for &(atom, coefficient) in &sum.terms {
            let part = self.atom(atom, context);
            total = self.add_scaled(total, coefficient, part);
        }
        self.steps.with(Operation::Add, total, Interval::exactly(sum.constant))
    }

    fn varying(&self, sum: &Sum) -> usize {
        sum.terms.iter().filter(|term| !self.sums.atoms[term.0].is_uniform).count()
    }

    fn search(&mut self, id: SumId, context: ContextId, depth: u8) -> StepId {
        let sum = self.sums.get(id);
        let (context, depth) = match self.varying(&sum) {
            0 => (None, 0),
            1 => (context, 0),
            _ => (context, depth),
        };
        if let Some(&known) = self.sum_steps.get(&(id, context, depth)) {
            return known;
        }
        let cycles = self.cycles;
        let mut bound = self.term_by_term(&sum, context);
        if depth > 0 && !self.is_exhausted() {
            let (open, gates) = self.sums.unwrapped(id);
            if let Some(related) = self.related(open, self.varying(&sum), context, depth) {
                let holds = self.gates(&gates, context);
                let related = self.steps.apply(Operation::Provided, related, holds);
                bound = self.steps.apply(Operation::Intersect, bound, related);
            }
        }
        if self.cycles == cycles {
            self.sum_steps.insert((id, context, depth), bound);
        }
        bound
    }

    /// A bound that uses how the atoms are related, if anything is known of that. The sum had
    /// `varied` atoms that vary before it was unwrapped.
    fn related(&mut self, id: SumId, varied: usize, context: ContextId, depth: u8) -> Option<StepId> {
        let sum = self.sums.get(id);
        let mut candidates = Vec::new();
        if self.varying(&sum) < varied {
            candidates.push(self.term_by_term(&sum, context));
        }
        let links: Vec<Link> = self.facts.links(context).take(MOST_FACTS).collect();
        self.work += links.len() / 4;
        for link in links {
            if let Some((factor, rest)) = self.cancellation(&sum, &self.facts.get(link.fact)) {
                let (rest, known) = (self.search(rest, context, depth - 1), self.relation(link));
                candidates.push(self.add_scaled(rest, factor, known));
            }
        }
        candidates.extend(self.factored(&sum, context, depth));
        for &(atom, coefficient) in &sum.terms {
            candidates.extend(self.by_cases(&sum, atom, coefficient, context, depth));
        }
        candidates.into_iter().reduce(|a, b| self.steps.apply(Operation::Intersect, a, b))
    }

    /// A bound that takes out a uniform factor of several products, as in `y * stride + row * stride`.
    fn factored(&mut self, sum: &Sum, context: ContextId, depth: u8) -> Option<StepId> {
        let product = |&(atom, coefficient): &(AtomId, i128)| match self.sums.atoms[atom].atom {
            Atom::Apply(Operation::Multiply, a, b) if self.sums.is_uniform(a) != self.sums.is_uniform(b) => {
                Some(if self.sums.is_uniform(a) { (a, atom, coefficient, b) } else { (b, atom, coefficient, a) })
            }
            _ => None,
        };
        let products: Vec<_> = sum.terms.iter().filter_map(product).collect();
        let mut factors = products.iter().map(|product| product.0);
        let factor = factors.find(|&factor| products.iter().filter(|product| product.0 == factor).count() > 1)?;
        let (mut inner, mut rest) = (Sum::default(), sum.clone());
        for &(_, atom, coefficient, other) in products.iter().filter(|product| product.0 == factor) {
            (inner, rest) = (inner.plus(coefficient, &self.sums.get(other))?, rest.without(atom));
        }
        let [inner, rest] = [inner, rest].map(|part| {
            let part = self.sums.intern(part);
            self.search(part, context, depth - 1)
        });
        let factor = self.of(factor, None);
        let product = self.steps.apply(Operation::Multiply, inner, factor);
        Some(self.steps.apply(Operation::Add, product, rest))
    }

    /// The multiple of a fact that takes at least two varying atoms out of `sum`, and what is left.
    fn cancellation(&mut self, sum: &Sum, fact: &Fact) -> Option<(i128, SumId)> {
        let known = self.sums.get(fact.sum);
        let shared =
            known.terms.iter().filter(|term| !self.sums.atoms[term.0].is_uniform && sum.coefficient(term.0) != 0);
        let shared: Vec<(AtomId, i128)> = shared.copied().collect();
        let &(newest, coefficient) =
            shared.last().filter(|_| shared.len() >= 2 && fact.relation != Relation::NotZero)?;
        let factor = sum.coefficient(newest) / coefficient;
        let rest = sum.plus(-factor, &known)?;
        let cancelled = shared.iter().filter(|term| rest.coefficient(term.0) == 0).count();
        (cancelled >= 2).then(|| (factor, self.sums.intern(rest)))
    }

    /// The cases of a choice, with the gates under which they are its cases.
    fn cases(&mut self, atom: AtomId) -> Option<(Vec<Case>, Gates)> {
        let (operation, left, right) = match self.sums.atoms[atom].atom {
            Atom::Choice(ref cases) => return Some((cases.clone(), Gates::new())),
            Atom::Apply(operation @ (Operation::Min | Operation::Max), left, right) => (operation, left, right),
            _ => return None,
        };
        let ((left, mut gates), (right, more)) = (self.sums.unwrapped(left), self.sums.unwrapped(right));
        gates.extend(more);
        let side = if operation == Operation::Min { Interval::NOT_NEGATIVE } else { Interval::NOT_POSITIVE };
        let cases = [(left, right), (right, left)].into_iter().map(|(chosen, other)| {
            let fact =
                Fact { sum: self.sums.plus(other, -1, chosen)?, relation: Relation::Within(side), gates: Gates::new() };
            Some((chosen, vec![self.facts.intern(fact)]))
        });
        Some((cases.collect::<Option<_>>()?, gates))
    }

    /// A bound from each case of one atom, if some case shares an atom with the rest of the sum.
    fn by_cases(
        &mut self,
        sum: &Sum,
        atom: AtomId,
        coefficient: i128,
        context: ContextId,
        depth: u8,
    ) -> Option<StepId> {
        let ((cases, gates), rest) = (self.cases(atom)?, sum.without(atom));
        let is_shared = |term: &(AtomId, i128)| !self.sums.atoms[term.0].is_uniform && rest.coefficient(term.0) != 0;
        let is_pair_of_choices =
            self.varying(&rest) == 1 && rest.terms.iter().any(|term| term.0 < atom && self.is_choice(term.0));
        if !is_pair_of_choices && !cases.iter().any(|case| self.sums.get(case.0).terms.iter().any(is_shared)) {
            return None;
        }
        let mut bound = self.steps.constant(Interval::EMPTY);
        for (case, facts) in cases {
            let whole = self.sums.intern(rest.plus(coefficient, &self.sums.get(case))?);
            let context = self.facts.extend(context, &facts);
            let part = self.search(whole, context, depth - 1);
            bound = self.union(bound, part);
        }
        let holds = self.gates(&gates, context);
        Some(self.steps.apply(Operation::Provided, bound, holds))
    }

    fn is_choice(&self, atom: AtomId) -> bool {
        let info = &self.sums.atoms[atom];
        !info.is_uniform && matches!(info.atom, Atom::Choice(_) | Atom::Apply(Operation::Min | Operation::Max, ..))
    }

    fn union(&mut self, a: StepId, b: StepId) -> StepId {
        if self.steps.fixed(a) == Some(Interval::EMPTY) { b } else { self.steps.apply(Operation::Union, a, b) }
    }

    /// A step that is empty if the launch's arguments alone keep every work-item out of a context.
    pub fn reached(&mut self, context: ContextId) -> Option<StepId> {
        let links: Vec<_> =
            self.facts.links(context).filter(|link| self.sums.is_uniform(self.facts.get(link.fact).sum)).collect();
        let mut all = None;
        for link in links.into_iter().rev() {
            let fact = self.facts.get(link.fact);
            let value = self.of(fact.sum, None);
            let possible = match fact.relation {
                Relation::NotZero if fact.gates.is_empty() => {
                    self.steps.with(Operation::Except, value, Interval::exactly(0))
                }
                _ => {
                    let allowed = self.relation(link);
                    self.steps.apply(Operation::Intersect, value, allowed)
                }
            };
            if self.steps.fixed(possible).is_none_or(Interval::is_empty) {
                all = Some(all.map_or(possible, |earlier| self.steps.apply(Operation::Reached, possible, earlier)));
            }
        }
        all
    }

    /// Where a fact puts its sum.
    pub fn relation(&mut self, link: Link) -> StepId {
        if let Some(&known) = self.relation_steps.get(&(link.fact, link.outer)) {
            return known;
        }
        let (fact, cycles) = (self.facts.get(link.fact), self.cycles);
        let interval = match &fact.relation {
            Relation::Within(interval) => self.steps.constant(*interval),
            Relation::NotZero => self.steps.constant(Interval::ANY),
            Relation::Assumed(step) => *step,
            Relation::SameBits(other, scalar) => {
                let other = self.search(*other, link.outer, 0);
                self.steps.with(Operation::Wrap, other, Range::Type(*scalar).interval())
            }
            Relation::Counts(counter) => self.counter_values(counter),
        };
        let holds = self.gates(&fact.gates, link.outer);
        let step = self.steps.apply(Operation::Provided, interval, holds);
        if self.cycles == cycles {
            self.relation_steps.insert((link.fact, link.outer), step);
        }
        step
    }

    fn atom(&mut self, id: AtomId, context: ContextId) -> StepId {
        let info = &self.sums.atoms[id];
        let (context, widest) = (context.filter(|_| !info.is_uniform), info.widest);
        if let Some(&known) = self.atom_steps.get(&(id, context)) {
            return known;
        }
        self.work += 1;
        if self.is_exhausted() || self.nesting > MAX_NESTING {
            return self.steps.constant(widest);
        }
        self.asked.insert(id);
        self.nesting += 1;
        let cycles = self.cycles;
        let mentions = |link: &Link| self.sums.get(self.facts.get(link.fact).sum).coefficient(id) != 0;
        let mut links: Vec<Link> = self.facts.links(context).take(MOST_FACTS).filter(mentions).collect();
        let is_assumed = links.iter().any(|link| matches!(self.facts.get(link.fact).relation, Relation::Assumed(_)));
        let mut bound = if is_assumed { self.steps.constant(widest) } else { self.definition(id, context) };
        // What a value is not can only trim the ends that the other facts leave.
        links.reverse();
        links.sort_by_key(|link| self.facts.get(link.fact).relation == Relation::NotZero);
        for link in links {
            bound = self.narrow(id, bound, link, context);
        }
        self.nesting -= 1;
        if self.cycles == cycles {
            self.atom_steps.insert((id, context), bound);
        }
        bound
    }

    /// Solves a fact for one of its atoms.
    fn narrow(&mut self, id: AtomId, bound: StepId, link: Link, context: ContextId) -> StepId {
        let fact = self.facts.get(link.fact);
        let known = self.sums.get(fact.sum);
        let (coefficient, rest) = (known.coefficient(id), known.without(id));
        // Newer atoms may be bounded by this one, so they are taken as they were before the fact.
        let is_newest = rest.terms.iter().all(|term| term.0 < id || self.sums.atoms[term.0].is_uniform);
        let Some(others) =
            Sum::default().plus(-coefficient.signum(), &rest).filter(|_| is_newest || self.varying(&rest) == 1)
        else {
            return bound;
        };
        let others = self.term_by_term(&others, if is_newest { context } else { link.outer });
        let solved = match fact.relation {
            Relation::NotZero if coefficient.abs() == 1 => {
                let (trimmed, holds) =
                    (self.steps.apply(Operation::Except, bound, others), self.gates(&fact.gates, link.outer));
                self.steps.apply(Operation::Provided, trimmed, holds)
            }
            Relation::NotZero => return bound,
            _ => {
                let relation = self.relation(link);
                let multiple = self.add_scaled(others, coefficient.signum(), relation);
                self.steps.with(Operation::ExactDivide, multiple, Interval::exactly(coefficient.abs()))
            }
        };
        self.steps.apply(Operation::Intersect, bound, solved)
    }

    fn definition(&mut self, id: AtomId, context: ContextId) -> StepId {
        let widest = self.sums.atoms[id].widest;
        match self.sums.atoms[id].atom.clone() {
            Atom::Input(input) => self.steps.input(input, widest),
            Atom::Unknown => self.steps.constant(widest),
            Atom::Wrapped(sum, Range::Type(_)) => {
                let value = self.of(sum, context);
                self.steps.with(Operation::Wrap, value, widest)
            }
            Atom::Wrapped(sum, range) => {
                let value = self.of(sum, context);
                let fits = self.steps.with(Operation::IsWithin, value, range.interval());
                self.steps.apply(Operation::Provided, value, fits)
            }
            Atom::Apply(operation, left, right) => {
                let (left, right) = (self.of(left, context), self.of(right, context));
                self.steps.apply(operation, left, right)
            }
            Atom::Choice(cases) => {
                cases.into_iter().fold(self.steps.constant(Interval::EMPTY), |bound, (case, facts)| {
                    let (context, own) = (self.facts.extend(context, &facts), self.facts.extend(None, &facts));
                    let part = self.of(case, context);
                    let part =
                        self.reached(own).map_or(part, |witness| self.steps.apply(Operation::Reached, part, witness));
                    self.union(bound, part)
                })
            }
            Atom::Round(counters) => counters.iter().fold(self.steps.constant(widest), |bound, counter| {
                let rounds = self.rounds(counter);
                let up_to = self.steps.with(Operation::Add, rounds, Interval::NOT_POSITIVE);
                self.steps.apply(Operation::Intersect, up_to, bound)
            }),
            // As an outer loop's step it also counts in the first round, before anything has come to this loop.
            Atom::Rounds(counter) => {
                let rounds = self.rounds(&counter);
                self.steps.with(Operation::Otherwise, rounds, Interval::exactly(0))
            }
            Atom::Carried(carried) => self.carried_atom(id, carried),
            Atom::Drift(carried) => {
                let (change, rounds) = (self.carried_atom(id, carried), self.of(self.carried[carried].round, context));
                self.steps.apply(Operation::Multiply, rounds, change)
            }
        }
    }
}
