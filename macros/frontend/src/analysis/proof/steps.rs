//! The straight-line interval program that the runtime evaluates, and its text form.
//!
//! The runtime's `proof` module documents each step, and must agree with this one.

use crate::builtins::Query;
use crate::model::Scalar;
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// More would cost a launch more than its checks do. The runtime has the same limit.
const MAX_STEPS: usize = 512;

pub(super) type StepId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Add,
    Multiply,
    Divide,
    /// Division that rounds down.
    Floor,
    Remainder,
    BitAnd,
    PowerOfTwo,
    Min,
    Max,
    Union,
    /// The left operand, narrowed by what is known from the right.
    Within,
    AtMost,
    AtLeast,
    Except,
    /// The left operand if it lies in the right, else undefined.
    Fit,
    /// The left operand if it lies in the right, else the right.
    Wrap,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// A value about which nothing may be assumed, not even that it stays the same.
    Undefined,
    Range(i128, i128),
    Argument(usize, Scalar),
    RuntimeConstant(usize),
    Bytes(usize),
    ImageSize(usize, usize),
    WorkItem(Query, usize),
    Apply(Operation, StepId, StepId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Claim {
    /// The first is never negative, and the second never exceeds the third.
    InBounds(StepId, StepId, StepId),
    Subset(StepId, StepId),
    Multiple(StepId, StepId),
}

#[derive(Default)]
pub(super) struct Steps {
    steps: Vec<Step>,
    numbers: FxHashMap<Step, StepId>,
    claims: Vec<Claim>,
    /// Claims that matter only if their step is used, such as that a loop's invariant holds.
    conditions: FxHashMap<StepId, Vec<Claim>>,
}

impl Steps {
    pub fn add(&mut self, step: Step) -> StepId {
        *self.numbers.entry(step).or_insert_with(|| {
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    /// A copy of a step that conditions can be attached to without binding its other uses.
    pub fn distinct(&mut self, id: StepId) -> StepId {
        self.steps.push(self.steps[id]);
        self.steps.len() - 1
    }

    pub fn constant(&mut self, value: i128) -> StepId {
        self.add(Step::Range(value, value))
    }

    pub fn apply(&mut self, operation: Operation, left: StepId, right: StepId) -> StepId {
        use Operation::*;
        let is_bound = self.conditions.contains_key(&left) || self.conditions.contains_key(&right);
        match (operation, self.steps[left], self.steps[right]) {
            _ if is_bound => self.add(Step::Apply(operation, left, right)),
            (Add, Step::Range(0, 0), _) | (Multiply, Step::Range(1, 1), _) => right,
            (Add, _, Step::Range(0, 0)) | (Multiply, _, Step::Range(1, 1)) => left,
            (Union | Within, ..) if left == right => left,
            (Fit | Wrap, Step::Range(a, b), Step::Range(low, high)) if low <= a && b <= high => left,
            _ => self.add(Step::Apply(operation, left, right)),
        }
    }

    pub fn claim(&mut self, claim: Claim) {
        let is_evident = match claim {
            Claim::InBounds(start, end, size) => {
                matches!(
                    (self.steps[start], self.steps[end], self.steps[size]),
                    (Step::Range(0.., _), Step::Range(_, end), Step::Range(size, _)) if end <= size
                ) && ![start, end].iter().any(|id| self.conditions.contains_key(id))
            }
            _ => false,
        };
        if !is_evident && !self.claims.contains(&claim) {
            self.claims.push(claim);
        }
    }

    pub fn claim_if_used(&mut self, step: StepId, claim: Claim) {
        self.conditions.entry(step).or_default().push(claim);
    }

    /// The claims and the steps that they need. `None` if they are too many or cannot hold.
    pub fn encode(mut self) -> Option<String> {
        let operands = |claim: &Claim| match *claim {
            Claim::InBounds(a, b, c) => vec![a, b, c],
            Claim::Subset(a, b) | Claim::Multiple(a, b) => vec![a, b],
        };
        let mut used = vec![false; self.steps.len()];
        let mut pending: Vec<StepId> = self.claims.iter().flat_map(operands).collect();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut used[id], true) {
                continue;
            }
            if let Step::Apply(_, left, right) = self.steps[id] {
                pending.extend([left, right]);
            }
            for claim in self.conditions.remove(&id).unwrap_or_default() {
                pending.extend(operands(&claim));
                self.claims.push(claim);
            }
        }
        let (mut numbers, mut count, mut text) = (vec![0; used.len()], 0, String::new());
        let mut undefined = vec![false; used.len()];
        for (id, step) in self.steps.iter().enumerate().filter(|(id, _)| used[*id]) {
            numbers[id] = count;
            count += 1;
            undefined[id] = match *step {
                Step::Apply(Operation::Wrap, ..) => false,
                Step::Apply(
                    Operation::Within | Operation::AtMost | Operation::AtLeast | Operation::Except,
                    left,
                    _,
                ) => undefined[left],
                Step::Apply(_, left, right) => undefined[left] || undefined[right],
                step => step == Step::Undefined,
            };
            let _ = match *step {
                Step::Undefined => write!(text, "? 0 0;"),
                Step::Range(low, high) => write!(text, "c {low} {high};"),
                Step::Argument(position, scalar) => {
                    write!(text, "{} {position} {};", if scalar.is_unsigned() { 'u' } else { 's' }, scalar.size() * 8)
                }
                Step::RuntimeConstant(index) => write!(text, "k {index} 0;"),
                Step::Bytes(position) => write!(text, "b {position} 0;"),
                Step::ImageSize(position, axis) => write!(text, "i {position} {axis};"),
                Step::WorkItem(query, dimension) => {
                    write!(text, "{} {dimension} 0;", ["G", "L", "W", "g", "l", "w", "o"][query as usize])
                }
                Step::Apply(operation, left, right) => {
                    let symbols = ["+", "*", "/", "_", "%", "&", "p", "m", "M", "|", "^", "<", ">", "!", "f", "r"];
                    write!(text, "{} {} {};", symbols[operation as usize], numbers[left], numbers[right])
                }
            };
        }
        let is_hopeless = self.claims.iter().flat_map(operands).any(|id| undefined[id]);
        for claim in &self.claims {
            let _ = match *claim {
                Claim::InBounds(start, end, size) => {
                    write!(text, "P {} 0;E {} {};", numbers[start], numbers[end], numbers[size])
                }
                Claim::Subset(inner, outer) => write!(text, "S {} {};", numbers[inner], numbers[outer]),
                Claim::Multiple(value, factor) => write!(text, "D {} {};", numbers[value], numbers[factor]),
            };
        }
        (count <= MAX_STEPS && !is_hopeless).then_some(text)
    }
}
