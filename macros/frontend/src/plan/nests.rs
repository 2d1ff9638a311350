//! Loops that work-items may leave at different times, in kernels with barriers.
//!
//! PoCL can take such a loop for one that the whole group runs in step. Then it gives every work-item
//! the first one's rounds of a loop inside it, or the last one's results.

use super::Layout;
use crate::analysis::Analysis;
use crate::ir::*;
use crate::model::AddressSpace;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(crate) struct UnevenLoops {
    pub all: FxHashSet<BranchId>,
    /// The loops that are inside one of them.
    pub inner: FxHashSet<BranchId>,
}

struct Finder<'a> {
    analysis: &'a Analysis,
    loops: UnevenLoops,
    /// The functions that are called inside such an outer loop.
    called: FxHashSet<FunctionId>,
}

pub(super) fn find(module: &Module, analysis: &Analysis, layout: &Layout) -> UnevenLoops {
    // A barrier follows the clearing of `__local` memory.
    let has_barrier = |&id: &FunctionId| {
        let function = &module.functions[id];
        let is_local = |parameter: &Parameter| {
            matches!(module.variables[parameter.variable].ty, Type::Pointer { space: AddressSpace::Local, .. })
        };
        analysis.summaries[id].synchronises
            || function.parameters.iter().any(is_local)
            || function.objects.iter().any(|&id| module.objects[id].space == AddressSpace::Local)
    };
    let kernels: Vec<FunctionId> = module.kernels.iter().copied().filter(has_barrier).collect();
    let mut finder = Finder { analysis, loops: UnevenLoops::default(), called: FxHashSet::default() };
    for id in module.reached_from(&kernels).into_iter().rev() {
        let is_inside = finder.called.contains(&id) || layout.jump_stops.contains_key(&id);
        finder.read(module.functions[id].body.as_deref().unwrap_or_default(), is_inside);
    }
    finder.loops
}

impl Finder<'_> {
    fn read(&mut self, block: &[Stmt], is_inside: bool) {
        for stmt in block {
            match stmt {
                Stmt::If(branch) => {
                    [&branch.then, &branch.otherwise].into_iter().for_each(|arm| self.read(arm, is_inside))
                }
                Stmt::Call { function, .. } if is_inside => drop(self.called.insert(*function)),
                Stmt::Loop(looped) => {
                    let is_uneven = !self.is_left_together(looped);
                    self.loops.all.extend(is_uneven.then_some(looped.id));
                    self.loops.inner.extend(is_inside.then_some(looped.id));
                    self.read(&looped.body, is_inside || is_uneven);
                }
                _ => {}
            }
        }
    }

    fn is_left_together(&self, looped: &Loop) -> bool {
        let mut ahead = FxHashSet::default();
        walk(looped.body.get(1..).unwrap_or_default(), &mut |stmt| match stmt {
            Stmt::Label(label) => drop(ahead.remove(label)),
            _ => ahead.extend(stmt.targets()),
        });
        (self.analysis.loops.is_short(looped.id) && ahead.is_empty()) || self.analysis.synchronises(&looped.body)
    }
}
