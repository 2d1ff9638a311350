//! Warnings about valid code that is likely to give wrong numbers, or to fail on another driver.
//!
//! They read the typed tree of the functions that kernels reach, as they are about what was written.

mod barrier_flags;
mod indices;
mod portability;
mod returns;
mod samplers;
mod shared_updates;
mod unset_variables;
mod vectors;

use crate::problem::Problem;
use crate::typed::{BinaryOp, Expr, ExprKind, Function, FunctionId, Node, Stmt, StmtKind, Unit, VariableId};
use crate::{Job, Lint};
use rustc_hash::FxHashSet;

/// For one kind in one file. More would only repeat the lesson.
const MOST_WARNINGS: usize = 20;

/// One function that is being read.
struct Linter<'a> {
    unit: &'a Unit,
    function: &'a Function,
    parameters: &'a [VariableId],
    body: &'a Stmt,
    /// The arrays for which an index has been reported. A macro can overrun one many times.
    overrun: FxHashSet<VariableId>,
    problems: &'a mut Vec<Problem>,
}

/// `reached` are the kernels and all that they call.
pub(crate) fn lint(job: &Job, unit: &Unit, reached: &[FunctionId]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for function in reached.iter().map(|&id| &unit.functions[id]) {
        let Some((parameters, body)) = function.code() else { continue };
        let mut linter =
            Linter { unit, function, parameters, body, overrun: FxHashSet::default(), problems: &mut problems };
        walk_live(unit, Node::Stmt(body), &mut |expr| {
            linter.check_index(expr);
            linter.check_comma(expr);
            linter.check_vector_comparison(expr);
            linter.check_sampler(expr);
        });
        linter.check_unset_variables();
        linter.check_return();
        linter.check_barrier_flags();
        linter.check_shared_updates();
        if !job.warned.is_empty() {
            linter.check_portability();
        }
    }
    problems
}

impl Linter<'_> {
    fn warn(&mut self, lint: Lint, token: usize, message: impl Into<String>, help: impl Into<String>) {
        self.report(Problem::warning(lint, self.unit.span(token), message).help(help));
    }

    fn report(&mut self, problem: Problem) {
        let same_kind = self.problems.iter().filter(|other| other.lint == problem.lint);
        if same_kind.clone().count() < MOST_WARNINGS && same_kind.clone().all(|other| other.span != problem.span) {
            self.problems.push(problem);
        }
    }
}

/// Whether a condition is always true or always false, with run-time constants at their defaults.
fn truth(unit: &Unit, condition: &Expr) -> Option<bool> {
    match &condition.kind {
        // The right side is the shallow one in a long chain.
        ExprKind::Binary(op, left, right) if op.is_logical() => {
            let decides = *op == BinaryOp::Or;
            let is_simple = !matches!(left.kind, ExprKind::Binary(op, ..) if op.is_logical());
            [truth(unit, right), is_simple.then(|| truth(unit, left)).flatten()]
                .contains(&Some(decides))
                .then_some(decides)
        }
        _ => Some(unit.constant(condition)?.integer()? != 0),
    }
}

/// Calls `visit` on each child of `node`, but for those that a constant condition rules out.
fn each_live_child<'a>(unit: &Unit, node: Node<'a>, visit: &mut dyn FnMut(Node<'a>)) {
    let dead = match node {
        Node::Stmt(Stmt { kind: StmtKind::If(condition, ..), .. }) => {
            truth(unit, condition).map(|holds| 1 + usize::from(holds))
        }
        Node::Expr(Expr { kind: ExprKind::Conditional(condition, Some(_), _), .. }) => {
            truth(unit, condition).map(|holds| 1 + usize::from(holds))
        }
        Node::Expr(Expr { kind: ExprKind::Binary(op, left, _), .. }) if op.is_logical() => {
            (truth(unit, left) == Some(*op == BinaryOp::Or)).then_some(1)
        }
        Node::Stmt(Stmt { kind: StmtKind::Switch(value, _), .. }) => truth(unit, value).map(|_| 1),
        _ => None,
    };
    let mut position = 0;
    node.each_child(&mut |child| {
        if dead != Some(position) {
            visit(child);
        }
        position += 1;
    });
}

/// Calls `visit` on each expression that can run, parents first. Taking an address does not count as a use.
fn walk_live<'a>(unit: &Unit, node: Node<'a>, visit: &mut dyn FnMut(&'a Expr)) {
    let node = match node {
        Node::Expr(Expr { kind: ExprKind::AddressOf(place), .. }) => Node::Expr(place),
        Node::Expr(expr) => {
            visit(expr);
            node
        }
        Node::Stmt(_) => node,
    };
    each_live_child(unit, node, &mut |child| walk_live(unit, child, visit));
}

/// The variable that a place is in, or whose pointer it is reached through.
fn base_variable(place: &Expr) -> Option<VariableId> {
    match &place.kind {
        ExprKind::Variable(id) => Some(*id),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) => {
            base_variable(if right.ty.is_pointer() { right } else { left })
        }
        ExprKind::Member { base, .. }
        | ExprKind::Swizzle { base, .. }
        | ExprKind::Lane(base, _)
        | ExprKind::Index(base, _)
        | ExprKind::Deref(base)
        | ExprKind::Decay(base)
        | ExprKind::AddressOf(base)
        | ExprKind::Convert(base) => base_variable(base),
        _ => None,
    }
}
