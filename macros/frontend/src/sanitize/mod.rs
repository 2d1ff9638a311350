//! The sanitizer's form of a branch: the stages from lowering on, run again with assertions and probes.

mod folds;
mod footprints;
mod indices;
mod loads;
mod ordering;

pub(crate) use footprints::Footprint;
pub(crate) use indices::carriers;
pub(crate) use loads::LoadUse;
pub(crate) use ordering::Ordering;

use crate::analysis::{Analysis, Root, Roots, analyse};
use crate::branches::{Checked, Counterparts};
use crate::emit::emit_with_probes;
use crate::ir::*;
use crate::lower::lower_with_assertions;
use crate::plan::{Plan, plan};
use crate::sources::Sources;
use cl_kernels_description::Table;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a call with [`Effect::Assertion`](crate::builtins::Effect::Assertion) tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Assertion {
    /// That an index is below the length of an inner array. The call has the array's name.
    Subscript,
    /// That a factor of `mul24` or `mad24` has 24 bits.
    Factor,
}

/// What the probes need to know of a module.
pub(crate) struct Survey {
    /// By the variable that is loaded. The other loads read all that they cover.
    pub loads: FxHashMap<VariableId, LoadUse>,
    /// What each function and its callees do to each object.
    pub footprints: Table<FunctionId, footprints::Footprints>,
    /// The variables whose value can become an index with no mask on the way.
    pub indices: FxHashSet<VariableId>,
    /// The stores of tree reductions, with their strides.
    pub folds: FxHashMap<AccessId, VariableId>,
}

/// The encoded form of the kernels that have a program in `ordinary`.
pub(crate) fn form(
    sources: &Sources,
    constants_used: &[usize],
    branch: &Checked,
    counterparts: &Counterparts,
    ordinary: &Plan,
) -> Vec<u8> {
    if ordinary.programs.is_empty() {
        return Vec::new();
    }
    let module = lower_with_assertions(&branch.unit, constants_used);
    let analysis = analyse(&module);
    let kernels = ordinary.programs.iter().flat_map(|program| program.kernels.iter().copied());
    let safe: Vec<FunctionId> = kernels.filter(|&id| analysis.summaries[id].hazard.is_none()).collect();
    let mut plan = plan(&module, &analysis, &safe);
    // A fast copy makes accesses at clamped indices and then starts again, which a probe would take for real.
    plan.fast_loops.clear();
    // Any launch can have something to report.
    plan.programs.iter_mut().for_each(|program| program.always_guards = true);
    let loads = loads::find(&module, &analysis);
    let survey = Survey {
        footprints: footprints::find(&module, &analysis, &loads),
        indices: indices::find(&module),
        folds: folds::find(&module),
        loads,
    };
    emit_with_probes(&module, &analysis, &plan, sources, &survey, counterparts).encode()
}

fn body(function: &Function) -> &[Stmt] {
    function.body.as_deref().unwrap_or_default()
}

/// What a pointer with this base can point into.
fn roots(analysis: &Analysis, base: Base) -> Roots {
    match base {
        Base::Null | Base::Unknown => Roots::new(),
        Base::Object(id) => [Root::Object(id)].into(),
        Base::Variable(id) => analysis.roots[id].clone(),
    }
}
