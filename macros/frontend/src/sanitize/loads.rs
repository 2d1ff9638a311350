//! Loads that read less than they cover, or that are meant to overlap with atomics.

use super::{body, roots};
use crate::analysis::{Analysis, Roots};
use crate::builtins::Effect;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

pub(crate) enum LoadUse {
    /// Only these lanes of the vector count. There are none if they are chosen at run time.
    Lanes(Vec<u8>),
    /// It is a first guess for an atomic that follows, as in a loop around `atomic_cmpxchg`. Any value will do.
    Guess,
}

pub(super) fn find(module: &Module, analysis: &Analysis) -> FxHashMap<VariableId, LoadUse> {
    let indexed = module.accesses.iter().filter_map(|access| match access.target {
        Target::Lane { vector, .. } => Some(vector),
        _ => None,
    });
    let (indexed, mut uses) = (indexed.collect(), FxHashMap::default());
    for block in module.functions.iter().map(body) {
        find_lanes(module, block, &indexed, &mut uses);
        find_guesses(module, analysis, block, &mut uses);
    }
    uses
}

/// `indexed` are the copies of vectors from which a lane is chosen at run time.
fn find_lanes(
    module: &Module,
    block: &[Stmt],
    indexed: &FxHashSet<VariableId>,
    uses: &mut FxHashMap<VariableId, LoadUse>,
) {
    // For each loaded vector, how often it is used whole, and the lanes that are taken from it.
    let mut vectors: FxHashMap<VariableId, (i64, BTreeSet<u8>)> = FxHashMap::default();
    walk(block, &mut |stmt| match stmt {
        Stmt::Load { result, .. } if module.variables[*result].ty.is_vector() => {
            drop(vectors.insert(*result, Default::default()))
        }
        Stmt::Assign { variable, value, .. } if indexed.contains(variable) && value.variable().is_some() => {}
        _ => stmt.each_expr(module, &mut |expr| {
            expr.walk(&mut |part| {
                let (vector, change, lanes) = match &*part.node {
                    Node::Swizzle(vector, lanes) => (vector, -1, &lanes[..]),
                    _ => (part, 1, &[][..]),
                };
                if let Some((whole, taken)) = vector.variable().and_then(|id| vectors.get_mut(&id)) {
                    *whole += change;
                    taken.extend(lanes);
                }
            });
        }),
    });
    let partial = vectors.into_iter().filter(|(_, (whole, _))| *whole == 0);
    uses.extend(partial.map(|(id, (_, lanes))| (id, LoadUse::Lanes(lanes.into_iter().collect()))));
}

fn find_guesses(module: &Module, analysis: &Analysis, block: &[Stmt], uses: &mut FxHashMap<VariableId, LoadUse>) {
    let objects = |id: AccessId| module.accesses[id].memory().map(|memory| roots(analysis, memory.address.base));
    let mut since_barrier: Vec<(VariableId, Roots)> = Vec::new();
    walk(block, &mut |stmt| match stmt {
        Stmt::Load { result, access } if !module.accesses[*access].writes => {
            since_barrier.extend(objects(*access).map(|objects| (*result, objects)));
        }
        Stmt::Builtin(call) if corrects_a_guess(call) => {
            let target = call.accesses.first().and_then(|&id| objects(id)).unwrap_or_default();
            let guesses = since_barrier.extract_if(.., |(_, objects)| !objects.is_disjoint(&target));
            uses.extend(guesses.map(|(result, _)| (result, LoadUse::Guess)));
        }
        Stmt::Builtin(_) | Stmt::Call { .. } if analysis.synchronises(std::slice::from_ref(stmt)) => {
            since_barrier.clear();
        }
        _ => {}
    });
}

/// Whether an atomic gives the right result even if an earlier read of its target is out of date.
fn corrects_a_guess(call: &BuiltinCall) -> bool {
    matches!(call.effect, Effect::Atomic { .. })
        && call.name.split('_').any(|word| matches!(word, "cmpxchg" | "compare" | "min" | "max"))
}
