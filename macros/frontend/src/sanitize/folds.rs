//! The steps of tree reductions: `a[i] = f(a[i], a[i + stride])`, where `stride` is made by halving.
//! A maximum may be written `if (a[i + stride] > a[i]) a[i] = a[i + stride]`.
//!
//! Halving an odd stride loses a partial result, unless the kernel takes care of it. A value that is
//! written and never read is common in correct code, so only these stores are followed up.

use super::body;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// What depends on a condition that reads memory.
#[derive(Default)]
struct Choices {
    /// The loads that decide whether each store is made.
    compared: FxHashMap<AccessId, FxHashSet<AccessId>>,
    /// Loads that only some data reaches, such as those that break a tie. What they read may rightly go unread.
    optional: FxHashSet<AccessId>,
}

impl Choices {
    fn add(&mut self, branch: &If, loads: &FxHashSet<AccessId>) {
        if loads.is_empty() {
            return;
        }
        for arm in [&branch.then, &branch.otherwise] {
            walk(arm, &mut |stmt| match stmt {
                Stmt::Load { access, .. } => drop(self.optional.insert(*access)),
                Stmt::Store { access, .. } => {
                    self.compared.entry(*access).or_default().extend(loads.difference(&self.optional));
                }
                _ => {}
            });
        }
    }
}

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
        let mut choices = Choices::default();
        walk(block, &mut |stmt| match stmt {
            Stmt::If(branch) => choices.add(branch, &loads_in(&branch.condition, &sources)),
            Stmt::Load { result, access } => drop(sources.insert(*result, [*access].into_iter().collect())),
            // The short cut of `&&` must not hide the loads of its other arm.
            Stmt::Assign { value, .. } if value.is_constant => {}
            Stmt::Assign { variable, value, .. } => drop(sources.insert(*variable, loads_in(value, &sources))),
            Stmt::Store { access, value, .. } => {
                let compared = choices.compared.remove(access).unwrap_or_default();
                let stride = stride(module, *access, &loads_in(value, &sources), &compared, &halved);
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
    compared: &FxHashSet<AccessId>,
    halved: &FxHashSet<VariableId>,
) -> Option<VariableId> {
    let address = |id: AccessId| module.accesses[id].memory().map(|memory| &memory.address);
    let is_unmoved = |address: &Address| !address.terms.iter().any(|term| term.index.reads(&|id| halved.contains(&id)));
    let own = address(store).filter(|own| is_unmoved(own))?;
    let read = || loads.iter().filter_map(|&id| address(id)).filter(|other| other.base == own.base);
    let terms = read().flat_map(|other| &other.terms).filter(|term| term.scale > 0);
    // A member that only goes along with the compared one is not read when it loses.
    let bytes = module.accesses[store].memory()?.bytes.integer().unwrap_or(1);
    let is_stored = |other: &Address| {
        other.base == own.base
            && is_unmoved(other)
            && (0..bytes).contains(&(i128::from(other.constant) - i128::from(own.constant)))
    };
    let reads_own = read().any(is_unmoved) || compared.iter().filter_map(|&id| address(id)).any(is_stored);
    terms.filter_map(|term| added(term.unlimited(), halved)).min().filter(|_| reads_own)
}

/// A halved variable among the terms of a sum.
fn added(sum: &Expr, halved: &FxHashSet<VariableId>) -> Option<VariableId> {
    match &*sum.unconverted().node {
        Node::Variable(id) => halved.get(id).copied(),
        Node::Binary(BinaryOp::Add, left, right, _) => added(left, halved).or_else(|| added(right, halved)),
        _ => None,
    }
}
