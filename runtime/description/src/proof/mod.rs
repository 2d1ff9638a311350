//! Arguments that the runtime evaluates, to learn which checks a launch can do without.
//!
//! A proof is a straight-line program over [`Interval`]s. Each step holds every value that something
//! in the kernel can take, in any work-item of the launch. A *claim* is a step that is true or not.

mod evaluate;
mod interval;
mod launch;

pub use evaluate::Evaluator;
pub use interval::{Interval, Operation};
pub use launch::{Grid, Input, Launch, Query};

use crate::{Number, Table};
use borsh::{BorshDeserialize, BorshSerialize};

crate::ids! {
    /// A step of a [`Proof`].
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct StepId;
}

/// Steps, each of which uses only earlier ones.
pub type Proof = Table<StepId, Step>;

/// One step of a [`Proof`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Step {
    /// The same in every launch.
    Constant(Interval),
    /// Something about the launch.
    Input(Input),
    /// An operation on two earlier steps.
    Apply(Operation, StepId, StepId),
}

/// A size that may depend on run-time constants: the last step of a proof that has no other inputs.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Formula(pub Proof);

impl Formula {
    /// The most that it can be with these constants. It saturates, and never wraps.
    pub fn at_most(&self, constants: &[Number]) -> u64 {
        let mut values = Table::<StepId, Interval>::default();
        for step in self.0.iter() {
            values.push(match *step {
                Step::Constant(value) => value,
                Step::Input(Input::Constant(id)) => {
                    let value = constants.get(id.0 as usize).and_then(|value| value.integer());
                    value.map_or(Interval::ANY, Interval::exactly)
                }
                Step::Input(_) => Interval::ANY,
                Step::Apply(operation, left, right) => operation.apply(values[left], values[right]),
            });
        }
        values.last().map_or(0, |size| size.high().clamp(0, u64::MAX.into()) as u64)
    }
}
