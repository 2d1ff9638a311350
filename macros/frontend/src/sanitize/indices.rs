//! The variables through which a wrapped number can reach an index.
//!
//! A mask, a remainder, a shift to the right or a narrow type makes a new number, so a hash that is
//! brought into range has not wrapped. So does a difference, which may be that of two counters that run freely.

use super::body;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The operands that pass it on to `expr` if they have wrapped.
pub(crate) fn carriers(expr: &Expr) -> Vec<&Expr> {
    let is_wide = |expr: &Expr| matches!(expr.ty.integer_lanes(), Some((scalar, 1)) if scalar.size() >= 4);
    match &*expr.node {
        Node::Pointer(address) => address.terms.iter().map(|term| &term.index).collect(),
        _ if !is_wide(expr) => Vec::new(),
        Node::Convert(only) | Node::Index(only, _) if is_wide(only) => vec![only],
        Node::Binary(BinaryOp::Add | BinaryOp::Multiply, left, right, _) | Node::Select(_, left, right) => {
            vec![left, right]
        }
        Node::Binary(BinaryOp::Subtract | BinaryOp::ShiftLeft, left, right, _) if right.is_constant => vec![left],
        _ => Vec::new(),
    }
}

fn variables_in(expr: &Expr, found: &mut Vec<VariableId>) {
    if let Some(id) = expr.source() {
        found.push(id);
    }
    carriers(expr).into_iter().for_each(|operand| variables_in(operand, found));
}

pub(super) fn find(module: &Module) -> FxHashSet<VariableId> {
    let mut sources: FxHashMap<VariableId, Vec<VariableId>> = FxHashMap::default();
    for function in module.functions.iter() {
        walk(body(function), &mut |stmt| match stmt {
            Stmt::Assign { variable, value, .. } => variables_in(value, sources.entry(*variable).or_default()),
            Stmt::Call { result, function, arguments, .. } => {
                let callee = &module.functions[*function];
                result.iter().for_each(|&result| sources.entry(result).or_default().extend(callee.result));
                for (parameter, value) in callee.parameters.iter().zip(arguments) {
                    variables_in(value, sources.entry(parameter.variable).or_default());
                }
            }
            _ => {}
        });
    }
    let mut pending = Vec::new();
    for address in module.accesses.iter().filter_map(Access::memory).map(|memory| &memory.address) {
        address.terms.iter().for_each(|term| variables_in(&term.index, &mut pending));
        if let Base::Variable(id) = address.base {
            pending.push(id);
        }
    }
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(sources.get(&id).into_iter().flatten());
        }
    }
    found
}
