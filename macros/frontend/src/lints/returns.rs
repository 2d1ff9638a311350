//! Helpers that can end without a value.

use super::{Linter, truth};
use crate::Lint;
use crate::typed::{BinaryOp, Expr, ExprKind, Kind, Node, Stmt, StmtKind};

/// How many statements of a loop's or a switch's body pass `test`, leaving out those of a switch within it.
fn count_own(stmt: &Stmt, enters_loops: bool, test: &dyn Fn(&StmtKind) -> bool) -> usize {
    let mut count = usize::from(test(&stmt.kind));
    let is_other =
        matches!(stmt.kind, StmtKind::Switch(..)) || (!enters_loops && matches!(stmt.kind, StmtKind::Loop(_)));
    Node::Stmt(stmt).each_child(&mut |child| match child {
        Node::Stmt(inner) if !is_other => count += count_own(inner, enters_loops, test),
        _ => {}
    });
    count
}

fn breaks(body: &Stmt) -> bool {
    count_own(body, false, &|kind| matches!(kind, StmtKind::Break)) > 0
}

impl Linter<'_> {
    pub(super) fn check_return(&mut self) {
        let (result, name) = (&self.function.signature.result, &self.function.name);
        if !result.is_void() && !result.is_unknown() && self.can_end(self.body, true) {
            self.warn(
                Lint::MissingReturn,
                self.body.extent.end - 1,
                format!("`{name}` can end here without a value"),
                "add a `return`: without one, `launch` gives zero and `launch_unchecked` is undefined",
            );
        }
    }

    /// Whether control can come out at the end of a statement, if it can or cannot come in at the start.
    fn can_end(&self, stmt: &Stmt, is_reached: bool) -> bool {
        match &stmt.kind {
            StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => false,
            StmtKind::Expr(Expr { kind: ExprKind::Builtin { name, .. }, .. }) => {
                is_reached && !matches!(&**name, "__builtin_unreachable" | "__builtin_trap")
            }
            StmtKind::Empty | StmtKind::Expr(_) | StmtKind::Declaration(_) => is_reached,
            StmtKind::Block(all) => all.iter().fold(is_reached, |is_reached, stmt| self.can_end(stmt, is_reached)),
            StmtKind::Label(_, inner) | StmtKind::Case(_, inner) => self.can_end(inner, true),
            StmtKind::If(condition, then, otherwise) => {
                let holds = truth(self.unit, condition);
                let fails = is_reached && holds != Some(true);
                self.can_end(then, is_reached && holds != Some(false))
                    || otherwise.as_ref().map_or(fails, |otherwise| self.can_end(otherwise, fails))
            }
            StmtKind::Loop(looped) => {
                let can_fail = looped.condition.as_ref().is_some_and(|test| truth(self.unit, test) != Some(true));
                let is_tested = looped.tests_first || self.can_end(&looped.body, true);
                is_reached && ((can_fail && is_tested) || breaks(&looped.body))
            }
            StmtKind::Switch(value, body) => {
                let defaults =
                    count_own(body, true, &|kind| matches!(kind, StmtKind::Case(values, _) if values.is_empty()));
                let cases = |can_match: &dyn Fn(i128) -> bool| {
                    let counts = |label: &Expr| self.unit.fixed_integer(label).is_none_or(can_match);
                    count_own(
                        body,
                        true,
                        &|kind| matches!(kind, StmtKind::Case(labels, _) if labels.iter().all(counts)),
                    )
                };
                let fixed = |value| self.unit.fixed_integer(value);
                let is_whole = match (&value.kind, &value.ty.kind) {
                    (_, &Kind::Enum(id, _)) => cases(&|_| true) >= self.unit.enums[id].constants.len(),
                    (ExprKind::Binary(BinaryOp::BitAnd, left, right), _) => {
                        fixed(right).or(fixed(left)).is_some_and(|mask| {
                            cases(&|label| label & !mask == 0).checked_ilog2() >= Some(mask.count_ones())
                        })
                    }
                    (ExprKind::Binary(BinaryOp::Remainder, _, right), _) => {
                        fixed(right).is_some_and(|limit| cases(&|label| label.abs() < limit) as i128 >= limit)
                    }
                    _ => truth(self.unit, value).is_some(),
                };
                is_reached && ((defaults == 0 && !is_whole) || self.can_end(body, false) || breaks(body))
            }
        }
    }
}
