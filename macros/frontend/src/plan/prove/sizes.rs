//! How much private and `__local` memory a kernel takes, in a form that cannot wrap.

use super::{Prover, Setting};
use crate::ir::*;
use crate::model::AddressSpace;
use cl_kernels_description::proof::{Formula, Interval, Operation, StepId};
use rustc_hash::FxHashMap;

/// Its private bytes, and then its `__local` ones.
pub(crate) fn memory_use(setting: &Setting<'_>, kernel: FunctionId) -> [Formula; 2] {
    let (mut prover, module) = (Prover::new(setting, kernel), setting.module);
    let mut deepest: FxHashMap<FunctionId, StepId> = FxHashMap::default();
    for id in module.reached_from(&[kernel]) {
        let function = &module.functions[id];
        let copies = function.variables.iter().filter_map(|&id| match &module.variables[id].ty {
            Type::Record(record) => Some(module.records[record].size),
            _ => None,
        });
        // A struct in a variable is on its way somewhere, so only the largest counts.
        let steps: Vec<StepId> = copies.map(|size| prover.bytes(size)).collect();
        let (copy, own) = (prover.largest(steps), prover.objects_in(function, AddressSpace::Private));
        let callee =
            prover.largest(function.callees.iter().filter_map(|callee| deepest.get(callee).copied()).collect());
        let steps = &mut prover.bounds.steps;
        let own = steps.apply(Operation::Add, own, copy);
        deepest.insert(id, steps.apply(Operation::Add, own, callee));
    }
    let local = prover.objects_in(&module.functions[kernel], AddressSpace::Local);
    [deepest[&kernel], local].map(|total| Formula(prover.bounds.steps.extract(&[total]).0))
}

impl Prover<'_> {
    /// A size that only the driver knows counts as nothing. Safe code has the driver check it.
    fn bytes(&mut self, size: Size) -> StepId {
        let sum = self.size(size);
        let step = self.bounds.of(sum, None);
        if self.bounds.sums.is_uniform(sum) { step } else { self.bounds.steps.number(0) }
    }

    fn largest(&mut self, sizes: Vec<StepId>) -> StepId {
        let steps = &mut self.bounds.steps;
        sizes.into_iter().fold(steps.number(0), |largest, size| steps.apply(Operation::Max, largest, size))
    }

    fn objects_in(&mut self, function: &Function, space: AddressSpace) -> StepId {
        let objects =
            function.objects.iter().map(|&id| &self.module.objects[id]).filter(|object| object.space == space);
        objects.fold(self.bounds.steps.number(0), |total, object| {
            let size = self.bytes(object.size);
            let size = self.bounds.steps.with(Operation::Max, size, Interval::exactly(0));
            self.bounds.steps.apply(Operation::Add, total, size)
        })
    }
}
