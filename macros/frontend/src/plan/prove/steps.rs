//! The steps of a proof, as they are gathered.

use cl_kernels_description::Table;
use cl_kernels_description::proof::{Input, Interval, Operation, Proof, Step, StepId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Steps {
    steps: Proof,
    /// What each step can be in any launch at all.
    widest: Table<StepId, Interval>,
    numbers: FxHashMap<Step, StepId>,
}

impl Steps {
    fn add(&mut self, step: Step, widest: Interval) -> StepId {
        *self.numbers.entry(step).or_insert_with(|| {
            self.widest.push(widest);
            self.steps.push(step)
        })
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn widest(&self, id: StepId) -> Interval {
        self.widest[id]
    }

    /// Its value, if no launch can change it.
    pub fn fixed(&self, id: StepId) -> Option<Interval> {
        if let Step::Constant(value) = self.steps[id] { Some(value) } else { None }
    }

    pub fn constant(&mut self, value: Interval) -> StepId {
        self.add(Step::Constant(value), value)
    }

    pub fn number(&mut self, value: i128) -> StepId {
        self.constant(Interval::exactly(value))
    }

    pub fn input(&mut self, input: Input, widest: Interval) -> StepId {
        self.add(Step::Input(input), widest)
    }

    /// An input of which nothing is assumed, even if something is of another step for it.
    pub fn unassumed(&mut self, input: Input) -> StepId {
        self.widest.push(Interval::ANY);
        self.steps.push(Step::Input(input))
    }

    pub fn apply(&mut self, operation: Operation, left: StepId, right: StepId) -> StepId {
        use Operation::*;
        let (a, b) = (self.widest[left], self.widest[right]);
        let (result, fixed) = (operation.apply(a, b), (self.fixed(left), self.fixed(right)));
        let is_settled = matches!(operation, IsWithin | IsAtMost | IsMultiple) && result.is_true();
        let is = |operand: Option<Interval>, number| operand == Some(Interval::exactly(number));
        match operation {
            _ if is_settled || (fixed.0.is_some() && fixed.1.is_some()) => self.constant(result),
            Add if is(fixed.0, 0) => right,
            Add if is(fixed.1, 0) => left,
            Multiply | ExactDivide | FloorDivide if is(fixed.1, 1) => left,
            Union | Intersect | Min | Max if left == right => left,
            Intersect | Wrap if fixed.1.is_some() && a.is_within(b) => left,
            Provided if b.is_true() => left,
            Provided if fixed.1.is_some() => self.constant(Interval::ANY),
            Reached if fixed.1.is_some() && !b.is_empty() => left,
            _ => self.add(Step::Apply(operation, left, right), result),
        }
    }

    pub fn with(&mut self, operation: Operation, left: StepId, right: Interval) -> StepId {
        let right = self.constant(right);
        self.apply(operation, left, right)
    }

    /// A claim that two claims hold.
    pub fn both(&mut self, a: StepId, b: StepId) -> StepId {
        match (self.fixed(a), self.fixed(b)) {
            (Some(known), _) => {
                if known.is_true() {
                    b
                } else {
                    a
                }
            }
            (_, Some(known)) => {
                if known.is_true() {
                    a
                } else {
                    b
                }
            }
            _ => self.apply(Operation::Min, a, b),
        }
    }

    /// The steps that `roots` need, and each root's id among them.
    pub fn extract(&self, roots: &[StepId]) -> (Proof, FxHashMap<StepId, StepId>) {
        let (mut is_used, mut pending) = (self.steps.map(|_| false), roots.to_vec());
        while let Some(id) = pending.pop() {
            if let (false, Step::Apply(_, left, right)) = (std::mem::replace(&mut is_used[id], true), self.steps[id]) {
                pending.extend([left, right]);
            }
        }
        let (mut proof, mut renumbered) = (Proof::default(), FxHashMap::default());
        for (id, &step) in self.steps.entries().filter(|(id, _)| is_used[*id]) {
            let step = match step {
                Step::Apply(operation, left, right) => Step::Apply(operation, renumbered[&left], renumbered[&right]),
                plain => plain,
            };
            renumbered.insert(id, proof.push(step));
        }
        (proof, renumbered)
    }
}
