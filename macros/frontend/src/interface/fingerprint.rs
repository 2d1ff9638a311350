//! Hashes of what functions mean, to tell apart two inclusions of one file.

use crate::syntax::Extent;
use crate::typed::{ExprKind, FunctionId, Node, StmtKind, TopLevel, Unit, Value};
use cl_kernels_description::Table;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

/// One for each function: its tokens, the types and constants behind them, and all that it uses.
pub(super) fn fingerprints(unit: &Unit) -> Table<FunctionId, u64> {
    let hash_tokens = |extent: Extent| {
        let mut hasher = FxHasher::default();
        unit.tokens[extent.indices()].iter().for_each(|token| token.text.hash(&mut hasher));
        hasher.finish()
    };
    let (mut globals, mut hashes) = (FxHashMap::default(), unit.functions.map(|_| 0));
    for item in &unit.items {
        match item {
            TopLevel::Definition(id, extent) => hashes[*id] = hash_tokens(*extent),
            TopLevel::Declaration(statement) => {
                if let StmtKind::Declaration(variables) = &statement.kind {
                    globals.extend(variables.iter().map(|declared| (declared.variable, hash_tokens(declared.extent))));
                }
            }
        }
    }
    for &id in &unit.callees_first {
        let Some((_, body)) = unit.functions[id].code() else { continue };
        let mut hasher = FxHasher::with_seed(hashes[id] as usize);
        Node::Stmt(body).walk(&mut |node| {
            let Node::Expr(expr) = node else { return };
            match &expr.kind {
                ExprKind::Variable(variable) => (expr.ty.lanes(), globals.get(variable)).hash(&mut hasher),
                ExprKind::Convert(_) => expr.ty.lanes().hash(&mut hasher),
                ExprKind::Call(callee, _) => hashes[*callee].hash(&mut hasher),
                ExprKind::Constant(constant) | ExprKind::Varying(constant, _) => {
                    if let Value::Integer(value) = constant.value {
                        value.hash(&mut hasher);
                    }
                }
                _ => {}
            }
        });
        hashes[id] = hasher.finish();
    }
    hashes
}
