//! Where work-items must meet before they join a path that skipped a barrier. `groups.cl` says why.

use super::Writer;
use crate::analysis::is_collective;
use crate::typed::{Expr, ExprKind, Node, Stmt, StmtKind};

pub(super) const ANCHOR: &str = "clk__anchor;";

pub(super) fn is_jump(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Goto { .. })
}

impl Writer<'_> {
    pub(super) fn has_barrier(&self, stmt: &Stmt) -> bool {
        self.anchors_jumps
            && Node::Stmt(stmt).any(&|node| match node {
                Node::Expr(Expr { kind: ExprKind::Builtin { name, effect, .. }, .. }) => is_collective(name, *effect),
                Node::Expr(Expr { kind: ExprKind::Call(id, _), .. }) => self.summaries[*id].synchronises,
                _ => self.plan.votes_on(node.extent()),
            })
    }

    /// Whether the end of `body`, a function's or a loop's, can also be reached by a jump.
    pub(super) fn ends_in_a_join(&self, body: &Stmt) -> bool {
        self.anchors_jumps && Node::Stmt(body).any(&|node| matches!(node, Node::Stmt(stmt) if is_jump(stmt)))
    }
}
