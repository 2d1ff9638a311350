//! Evaluates a kernel's proof for one launch after another.

use super::{Input, Interval, Launch, Operation, Step, StepId};
use crate::{SafeKernel, Switches, Table};

/// The state of one kernel's proof. It redoes only the steps whose inputs have changed, and never allocates.
#[derive(Debug)]
pub struct Evaluator {
    inputs: Vec<(StepId, Input)>,
    /// Each step's interval in the latest launch.
    values: Table<StepId, Interval>,
    /// For each step, a bit for each input that it depends on. Past 64 inputs, bits are shared.
    dependencies: Table<StepId, u64>,
    /// The inputs that changed before the latest evaluation, and the steps that depend on them.
    /// A loop of launches changes the same ones each time.
    stale: (u64, Vec<(StepId, Operation, StepId, StepId)>),
    needed: Switches,
    is_new: bool,
}

impl Evaluator {
    /// The state before any launch.
    pub fn new(kernel: &SafeKernel) -> Self {
        let (mut inputs, mut values, mut dependencies) =
            (Vec::new(), Table::default(), Table::<StepId, u64>::default());
        for (id, step) in kernel.proof.entries() {
            let (value, depends_on) = match *step {
                Step::Constant(value) => (value, 0),
                Step::Input(input) => {
                    inputs.push((id, input));
                    (Interval::ANY, 1 << (inputs.len() % 64))
                }
                Step::Apply(_, left, right) => (Interval::ANY, dependencies[left] | dependencies[right]),
            };
            values.push(value);
            dependencies.push(depends_on);
        }
        let stale = (0, Vec::with_capacity(kernel.proof.len()));
        Self { inputs, values, dependencies, stale, needed: Switches::all(kernel), is_new: true }
    }

    /// The switches that `launch` needs on. `kernel` is the one that this was made for.
    #[inline]
    pub fn needed(&mut self, kernel: &SafeKernel, launch: &impl Launch) -> &Switches {
        let mut changed = 0;
        for &(id, input) in &self.inputs {
            let value = input.of(launch);
            if self.values[id] != value {
                self.values[id] = value;
                changed |= self.dependencies[id];
            }
        }
        if changed != 0 || self.is_new {
            self.evaluate(kernel, changed);
        }
        &self.needed
    }

    fn evaluate(&mut self, kernel: &SafeKernel, changed: u64) {
        let (cause, steps) = &mut self.stale;
        if self.is_new || *cause != changed {
            *cause = if self.is_new { 0 } else { changed };
            steps.clear();
            for (id, step) in kernel.proof.entries() {
                if let Step::Apply(operation, left, right) = *step
                    && (self.dependencies[id] & changed != 0 || self.is_new)
                {
                    steps.push((id, operation, left, right));
                }
            }
        }
        for &(id, operation, left, right) in &*steps {
            self.values[id] = operation.apply(self.values[left], self.values[right]);
        }
        self.is_new = false;
        for (index, switch) in kernel.switches.iter().enumerate() {
            let holds = |claims: &Vec<StepId>| claims.iter().all(|&claim| self.values[claim].is_true());
            self.needed.set(index, !switch.claims.as_ref().is_some_and(holds));
        }
    }
}
