//! Where barriers stand in a function's control flow.

use super::Summary;
use super::effects::is_collective;
use crate::typed::{Expr, ExprKind, Node, Stmt, StmtKind};

/// Whether `node` is a barrier, or a call that leads to one.
pub(crate) fn is_barrier(summaries: &[Summary], node: Node<'_>) -> bool {
    match node {
        Node::Expr(Expr { kind: ExprKind::Builtin { name, effect, .. }, .. }) => is_collective(name, *effect),
        Node::Expr(Expr { kind: ExprKind::Call(id, _), .. }) => summaries[*id].synchronises,
        _ => false,
    }
}

pub(crate) fn is_jump(node: Node<'_>) -> bool {
    use StmtKind::{Break, Continue, Goto, Return};
    matches!(node, Node::Stmt(Stmt { kind: Return(_) | Break | Continue | Goto { .. }, .. }))
}

/// Whether an operator decides if a barrier is reached. An expression has no room for an anchor.
pub(super) fn is_chosen_by_operator(summaries: &[Summary], expr: &Expr) -> bool {
    let has_barrier = |operand: &Expr| Node::Expr(operand).any(&|inner| is_barrier(summaries, inner));
    match &expr.kind {
        ExprKind::Conditional(_, then, otherwise) => then.iter().chain([otherwise]).any(|outcome| has_barrier(outcome)),
        ExprKind::Binary(op, _, right) => op.is_logical() && has_barrier(right),
        _ => false,
    }
}

/// Whether a condition or a jump can take a group past a barrier.
pub(super) fn may_skip_one(summaries: &[Summary], body: &Stmt) -> bool {
    let has_barrier = |node: Node<'_>| node.any(&|inner| is_barrier(summaries, inner));
    let (mut has_jumped, mut skips) = (false, false);
    Node::Stmt(body).walk(&mut |node| {
        skips = skips
            || (has_jumped && is_barrier(summaries, node))
            || match node {
                Node::Stmt(Stmt { kind: StmtKind::If(..) | StmtKind::Switch(..), .. }) => has_barrier(node),
                Node::Stmt(Stmt { kind: StmtKind::Loop(_), .. }) => has_barrier(node) && node.any(&is_jump),
                Node::Expr(Expr { kind: ExprKind::Call(id, _), .. }) => summaries[*id].may_skip_barrier,
                _ => false,
            };
        has_jumped |= matches!(node, Node::Stmt(Stmt { kind: StmtKind::Goto { .. }, .. }))
            || matches!(node, Node::Stmt(Stmt { kind: StmtKind::If(..) | StmtKind::Switch(..) | StmtKind::Loop(_), .. }) if node.any(&is_return));
    });
    skips
}

fn is_return(node: Node<'_>) -> bool {
    matches!(node, Node::Stmt(Stmt { kind: StmtKind::Return(_), .. }))
}
