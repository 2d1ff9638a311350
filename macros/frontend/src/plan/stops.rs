//! How each loop ends after a fault.
//!
//! A work-item that has faulted goes to the end of its loop. A GPU's work-items come together again only where all
//! their ways meet, so a jump to a helper's end leaves them apart until there. That is slow, and NVIDIA then misplaces
//! atomics. But if a proof may need the values that a full run of the loop leaves, it goes to the end of the function.

use crate::analysis::Analysis;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How a work-item that has faulted leaves a loop.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub target: LabelId,
    /// The group leaves together, once any of it has faulted.
    pub is_voted: bool,
    /// It also leaves once any other work-item has faulted, as it may be waiting for that one.
    pub waits: bool,
}

pub(super) fn of_loops(module: &Module, analysis: &Analysis) -> FxHashMap<BranchId, Stop> {
    let grouped: Vec<FunctionId> =
        module.kernels.iter().copied().filter(|&id| analysis.summaries[id].synchronises).collect();
    let mut serves_group = module.functions.map(|_| false);
    module.reached_from(&grouped).into_iter().for_each(|id| serves_group[id] = true);
    let mut stops = FxHashMap::default();
    for (id, function) in module.functions.entries() {
        let (body, mut needed) = (function.body.as_deref().unwrap_or_default(), FxHashSet::default());
        // It must stay in a function where it may have a barrier to attend, or that has atomics.
        if !serves_group[id] && !analysis.loops.may_wait_in(id) {
            find_needed(module, body, &mut FxHashSet::default(), Some(&mut needed));
        }
        walk(body, &mut |stmt| {
            let Stmt::Loop(looped) = stmt else { return };
            let is_voted = analysis.agreement.votes_on(looped.id);
            if is_voted || !(analysis.agreement.keeps_loop(looped.id) || analysis.loops.is_short(looped.id)) {
                let target = if needed.contains(&looped.id) { function.end } else { looped.exit };
                let waits = !is_voted && analysis.loops.may_wait(looped.id);
                stops.insert(looped.id, Stop { target, is_voted, waits });
            }
        });
    }
    stops
}

/// For the functions whose jumps can make a loop.
pub(super) fn of_jumps(module: &Module, analysis: &Analysis) -> FxHashMap<FunctionId, Stop> {
    let jumping = module
        .functions
        .entries()
        .filter(|(_, function)| module.has_irregular_label(function.body.as_deref().unwrap_or_default()));
    jumping
        .map(|(id, function)| {
            (id, Stop { target: function.end, is_voted: false, waits: analysis.loops.may_wait_in(id) })
        })
        .collect()
}

/// Goes backwards through `block`, with the variables that are read later, and notes each loop that steps one of them.
/// It ignores jumps, since either way to end a loop is safe.
fn find_needed(
    module: &Module,
    block: &[Stmt],
    live: &mut FxHashSet<VariableId>,
    mut needed: Option<&mut FxHashSet<BranchId>>,
) {
    for stmt in block.iter().rev() {
        match stmt {
            Stmt::Assign { variable, .. } => drop(live.remove(variable)),
            Stmt::If(branch) => {
                for arm in [&branch.otherwise, &branch.then] {
                    find_needed(module, arm, live, needed.as_deref_mut());
                }
            }
            Stmt::Loop(looped) => {
                if let Some(needed) = needed.as_deref_mut() {
                    needed.extend(stepped(module, looped).iter().any(|id| live.contains(id)).then_some(looped.id));
                    // The next round comes later too.
                    find_needed(module, &looped.body, live, None);
                }
                find_needed(module, &looped.body, live, needed.as_deref_mut());
            }
            _ => {}
        }
        stmt.each_expr(module, &mut |value| value.walk(&mut |part| live.extend(part.source())));
    }
}

/// The integers and pointers that a loop works out with nothing from memory, if a proof could count its rounds.
fn stepped(module: &Module, looped: &Loop) -> Vec<VariableId> {
    let (mut stepped, mut unknown, mut exits) = (Vec::new(), FxHashSet::default(), 0);
    walk(&looped.body, &mut |stmt| {
        exits += usize::from(stmt.targets().contains(&looped.exit));
        match stmt {
            Stmt::Assign { variable, value, .. }
                if !value.ty.is_float() && !value.reads(&|id| unknown.contains(&id)) =>
            {
                stepped.push(*variable);
            }
            _ => unknown.extend(stmt.assigned(module)),
        }
    });
    let is_counted = looped.body.iter().any(|stmt| {
        let Stmt::If(If { condition, then, otherwise, .. }) = stmt else { return false };
        then.iter().chain(otherwise).any(|stmt| stmt.targets().contains(&looped.exit))
            && !matches!(&*condition.node, Node::Binary(op, ..) if op.is_logical())
            && !condition.reads(&|id| unknown.contains(&id))
    });
    stepped.retain(|id| exits == 1 && is_counted && !unknown.contains(id));
    stepped
}
