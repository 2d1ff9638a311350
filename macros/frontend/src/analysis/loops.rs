//! The shapes of loops.

use crate::builtins::Effect;
use crate::typed::{BinaryOp, Expr, ExprKind, Loop, Node, StmtKind, Unit, VariableId};

/// Few enough that running on after a fault does no harm.
const SHORT: i128 = 1024;

/// Whether the loop runs a small, constant number of times whatever its body reads.
pub(crate) fn is_short(unit: &Unit, looped: &Loop) -> bool {
    let integer = |value: &Expr| unit.constant(value)?.integer();
    let Some(condition) = &looped.condition else { return false };
    let counted = || {
        let ExprKind::Binary(op, counter, limit) = &condition.kind else { return None };
        let (counter, limit) = (counter.variable()?, integer(limit)?);
        let start = match &looped.init.as_ref()?.kind {
            StmtKind::Declaration(declaration) => {
                declaration.variables.iter().find(|declared| declared.variable == counter)?.values().first()?
            }
            StmtKind::Expr(Expr { kind: ExprKind::Assign(None, target, value), .. })
                if target.variable() == Some(counter) =>
            {
                value
            }
            _ => return None,
        };
        let step = looped.step.as_ref().filter(|step| step.target().and_then(Expr::variable) == Some(counter))?;
        let rises = match &step.kind {
            ExprKind::Step { op: BinaryOp::Add, .. } => true,
            ExprKind::Assign(Some(BinaryOp::Add), _, by) => unit.fixed_integer(by)? > 0,
            _ => false,
        };
        let is_safe_from_body = !unit.variables[counter].addressed && !assigns(Node::Stmt(&looped.body), counter);
        // A narrow counter can wrap before it reaches the limit, as a `uchar` does below 256.
        let is_wide = unit.variables[counter].ty.integer()?.size() >= 4;
        Some(
            rises
                && is_wide
                && matches!(op, BinaryOp::Less | BinaryOp::LessOrEqual)
                && (0..=SHORT).contains(&(limit - integer(start)?))
                && is_safe_from_body,
        )
    };
    unit.fixed_integer(condition) == Some(0) || counted() == Some(true)
}

fn assigns(node: Node<'_>, variable: VariableId) -> bool {
    node.any(&|node| matches!(node, Node::Expr(expr) if expr.target().and_then(|target| target.root().variable()) == Some(variable)))
}

/// Whether the loop may be waiting for another work-item, which a fault may have stopped.
pub(crate) fn may_wait(unit: &Unit, looped: &Loop) -> bool {
    fn polls(unit: &Unit, node: Node<'_>, depth: usize) -> bool {
        node.any(&|node| match node {
            Node::Expr(Expr {
                kind: ExprKind::Builtin { effect: Effect::Atomic { .. } | Effect::Ordering, .. },
                ..
            }) => true,
            Node::Expr(Expr { kind: ExprKind::Call(id, _), .. }) => {
                depth == 0
                    || unit.functions[*id].code().is_some_and(|(_, body)| polls(unit, Node::Stmt(body), depth - 1))
            }
            Node::Expr(expr) => expr.ty.qualifiers.is_volatile,
            Node::Stmt(_) => false,
        })
    }
    // A loop that counts is asked only about its condition: histograms are full of atomics.
    let body = looped.step.as_ref().and(looped.condition.as_ref()).is_none().then_some(Node::Stmt(&looped.body));
    looped.condition.iter().map(Node::Expr).chain(body).any(|node| polls(unit, node, 1))
}
