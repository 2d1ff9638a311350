//! Where work-items must meet before they join a path that skipped a barrier. `groups.cl` says why.

use super::Writer;
use crate::analysis::barriers::{is_barrier, is_jump};
use crate::typed::{Node, Stmt};

pub(super) const ANCHOR: &str = "clk__anchor;";

impl Writer<'_> {
    pub(super) fn has_barrier(&self, stmt: &Stmt) -> bool {
        self.anchors_jumps
            && Node::Stmt(stmt).any(&|node| is_barrier(self.summaries, node) || self.plan.votes_on(node.extent()))
    }

    /// Whether the end of `body`, a function's or a loop's, can also be reached by a jump.
    pub(super) fn ends_in_a_join(&self, body: &Stmt) -> bool {
        self.anchors_jumps && Node::Stmt(body).any(&is_jump)
    }
}
