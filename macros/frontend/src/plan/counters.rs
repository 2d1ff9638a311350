//! Counters that an inner loop steps evenly, and that keep their value from one round of an outer loop to the next;
//! and counters that are narrower than an `int`.
//!
//! If a fault's record may take one, Intel's vectoriser can overflow its stack, or lose the fault.

use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

type Variables = FxHashSet<VariableId>;

/// What a block does to variables.
#[derive(Default)]
struct Changes<'a> {
    assigned: Variables,
    /// Those that are given a value which does not come from their last.
    reset: Variables,
    /// The other assignments, outside any loop of the block.
    steps: Vec<(VariableId, &'a Expr)>,
    /// The counters of its loops.
    counters: Variables,
    /// The temporaries that hold a variable's old value, as for `p[at++]`.
    copies: FxHashMap<VariableId, VariableId>,
}

impl Changes<'_> {
    fn original(&self, id: VariableId) -> VariableId {
        self.copies.get(&id).copied().unwrap_or(id)
    }
}

pub(super) fn find_carried(module: &Module) -> Variables {
    let mut carried = Variables::default();
    for body in module.functions.iter().filter_map(|function| function.body.as_deref()) {
        read(module, body, &mut Changes::default(), &mut carried);
    }
    carried
}

fn read<'a>(module: &Module, block: &'a [Stmt], changes: &mut Changes<'a>, carried: &mut Variables) {
    for stmt in block {
        changes.assigned.extend(stmt.assigned(module));
        match stmt {
            Stmt::Assign { variable, value, .. } if module.variables[*variable].scope.is_none() => {
                let base = value.address().filter(|address| address.terms.is_empty()).map(|address| address.base);
                let pointer = base.and_then(|base| if let Base::Variable(id) = base { Some(id) } else { None });
                changes.copies.extend(value.variable().or(pointer).map(|original| (*variable, original)));
            }
            Stmt::Assign { variable, value, .. }
                if (value.ty.is_pointer() || value.ty.integer_lanes().is_some())
                    && value.reads(&|read| changes.original(read) == *variable) =>
            {
                changes.steps.push((*variable, value))
            }
            Stmt::If(branch) => {
                [&branch.then, &branch.otherwise].into_iter().for_each(|arm| read(module, arm, changes, carried))
            }
            Stmt::Loop(looped) => {
                let mut inner = Changes::default();
                read(module, &looped.body, &mut inner, carried);
                carried.extend(inner.counters.difference(&inner.reset));
                let is_narrow =
                    |id: &VariableId| matches!(module.variables[*id].ty, Type::Number(scalar, 1) if scalar.size() < 4);
                carried.extend(inner.steps.iter().map(|step| step.0).filter(is_narrow));
                let is_even = |(own, value): &&(VariableId, &Expr)| {
                    !value.reads(&|read| inner.original(read) != *own && inner.assigned.contains(&read))
                };
                changes.counters.extend(
                    inner.steps.iter().filter(is_even).map(|step| step.0).chain(inner.counters.iter().copied()),
                );
                changes.assigned.extend(inner.assigned);
                changes.reset.extend(inner.reset);
            }
            _ => changes.reset.extend(stmt.assigned(module)),
        }
    }
}
