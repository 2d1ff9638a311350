//! The steps of tree reductions: `a[i] = f(a[i], a[i + stride])`, where `stride` is made by halving.
//!
//! Halving an odd stride loses a partial result, unless the kernel takes care of it. A value that is
//! written and never read is common in correct code, so only these stores are followed up.

use super::body;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Each such store, with its stride.
pub(super) fn find(module: &Module) -> FxHashMap<AccessId, VariableId> {
    let mut folds = FxHashMap::default();
    for block in module.functions.iter().map(body) {
        let mut halved = FxHashSet::default();
        walk(block, &mut |stmt| match stmt {
            Stmt::Assign { variable, value, .. } if is_half(value) => drop(halved.insert(*variable)),
            _ => {}
        });
        if halved.is_empty() {
            continue;
        }
        // The loads since the last barrier that each variable was computed from.
        let mut sources: FxHashMap<VariableId, FxHashSet<AccessId>> = FxHashMap::default();
        walk(block, &mut |stmt| match stmt {
            Stmt::Load { result, access } => drop(sources.insert(*result, [*access].into_iter().collect())),
            Stmt::Assign { variable, value, .. } => drop(sources.insert(*variable, loads_in(value, &sources))),
            Stmt::Store { access, value, .. } => {
                let stride = stride(module, *access, &loads_in(value, &sources), &halved);
                folds.extend(stride.map(|stride| (*access, stride)));
            }
            Stmt::Builtin(call) if call.collective().is_some() => sources.clear(),
            _ => {}
        });
    }
    folds
}

fn is_half(value: &Expr) -> bool {
    let Node::Binary(op, _, by, _) = &*value.unconverted().node else { return false };
    matches!(value.ty.integer_lanes(), Some((_, 1)))
        && matches!((op, by.integer()), (BinaryOp::Divide, Some(2)) | (BinaryOp::ShiftRight, Some(1)))
}

fn loads_in(value: &Expr, sources: &FxHashMap<VariableId, FxHashSet<AccessId>>) -> FxHashSet<AccessId> {
    let mut loads = FxHashSet::default();
    value.walk(&mut |part| loads.extend(part.variable().and_then(|id| sources.get(&id)).into_iter().flatten()));
    loads
}

fn stride(
    module: &Module,
    store: AccessId,
    loads: &FxHashSet<AccessId>,
    halved: &FxHashSet<VariableId>,
) -> Option<VariableId> {
    let address = |id: AccessId| module.accesses[id].memory().map(|memory| &memory.address);
    let is_unmoved = |address: &Address| !address.terms.iter().any(|term| term.index.reads(&|id| halved.contains(&id)));
    let own = address(store).filter(|own| is_unmoved(own))?;
    let read = || loads.iter().filter_map(|&id| address(id)).filter(|other| other.base == own.base);
    let terms = read().flat_map(|other| &other.terms).filter(|term| term.scale > 0);
    terms.filter_map(|term| added(term.unlimited(), halved)).min().filter(|_| read().any(is_unmoved))
}

/// A halved variable among the terms of a sum.
fn added(sum: &Expr, halved: &FxHashSet<VariableId>) -> Option<VariableId> {
    match &*sum.unconverted().node {
        Node::Variable(id) => halved.get(id).copied(),
        Node::Binary(BinaryOp::Add, left, right, _) => added(left, halved).or_else(|| added(right, halved)),
        _ => None,
    }
}
