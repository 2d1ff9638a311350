//! Updates of one address by every work-item, with no atomic.

use super::{Linter, each_live_child};
use crate::Lint;
use crate::builtins::Effect;
use crate::model::AddressSpace;
use crate::typed::{BinaryOp, Expr, ExprKind, Node, Stmt, StmtKind, UnaryOp, Unit, VariableId};
use cl_kernels_description::proof::Query;
use rustc_hash::FxHashMap;

/// Rounds in which what is known of variables may still change. After them, nothing is reported.
const MOST_ROUNDS: usize = 8;

/// What a value can come from. Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// The same for a whole group.
    #[default]
    Uniform,
    /// A work-item's own data, which any number of them can share.
    Data,
    /// Its id, or something else that can single it out.
    Identity,
}

struct Sources<'a> {
    unit: &'a Unit,
    variables: FxHashMap<VariableId, Source>,
}

/// The place that an expression reads and then writes, if it is in memory that work-items share.
fn updated<'a>(unit: &Unit, expr: &'a Expr) -> Option<&'a Expr> {
    let (ExprKind::Assign(_, target, _) | ExprKind::Step { target, .. }) = &expr.kind else { return None };
    if !matches!(target.ty.space(), AddressSpace::Global | AddressSpace::Local) {
        return None;
    }
    let words = |expr: &Expr| unit.tokens[expr.extent.indices()].iter().map(|token| &token.text);
    let is_target = |node: Node<'_>| matches!(node, Node::Expr(part) if words(part).eq(words(target)));
    match &expr.kind {
        ExprKind::Assign(None, _, value) => Node::Expr(value).any(&is_target).then_some(target),
        _ => Some(target),
    }
}

fn is_id(node: Node<'_>) -> bool {
    let Node::Expr(Expr { kind: ExprKind::Builtin { effect, .. }, .. }) = node else { return false };
    matches!(effect, Effect::WorkItem(Query::GlobalId | Query::LocalId) | Effect::LinearId)
}

impl Linter<'_> {
    pub(super) fn check_shared_updates(&mut self) {
        let (unit, body) = (self.unit, Node::Stmt(self.body));
        let is_single =
            self.function.required_local_size.is_some_and(|sizes| sizes.iter().all(|size| size.integer() == Some(1)));
        let updates = |node: Node<'_>| matches!(node, Node::Expr(expr) if updated(unit, expr).is_some());
        // A kernel that asks for no id is meant for one work-item.
        if !self.function.is_kernel || is_single || !body.any(&updates) || !body.any(&is_id) {
            return;
        }
        let variables = self.parameters.iter().map(|&id| (id, Source::Uniform)).collect();
        let mut sources = Sources { unit, variables };
        if (0..MOST_ROUNDS).all(|_| sources.learn(body)) {
            return;
        }
        let mut found = Vec::new();
        sources.find(body, &mut found);
        for place in found {
            self.warn(
                Lint::SharedUpdate,
                place.extent.start,
                format!("many work-items update `{}` at once, so updates get lost", unit.text(place.extent)),
                "use an atomic such as `atomic_add`, or let one work-item do it",
            );
        }
    }
}

impl Sources<'_> {
    /// Returns whether anything was learnt.
    fn learn(&mut self, body: Node<'_>) -> bool {
        let mut changed = false;
        let mut raise = |sources: &mut Self, variable: Option<VariableId>, source: Source| {
            if let Some(known) = variable.map(|id| sources.variables.entry(id).or_default()) {
                changed |= source > *known;
                *known = source.max(*known);
            }
        };
        body.walk(&mut |node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Declaration(variables), .. }) => {
                for declared in variables {
                    let mut source = Source::Uniform;
                    declared
                        .initializer
                        .iter()
                        .for_each(|all| all.each_value(&mut |value| source = source.max(self.of(value))));
                    raise(self, Some(declared.variable), source);
                }
            }
            Node::Expr(Expr { kind: ExprKind::Assign(_, target, value), .. })
                if target.ty.space() == AddressSpace::Private =>
            {
                let source = self.of(value).max(self.of(target));
                raise(self, target.root().variable(), source);
            }
            _ => {}
        });
        changed
    }

    fn of(&self, expr: &Expr) -> Source {
        let is_in_memory = expr.ty.space() != AddressSpace::Private && !expr.ty.is_array();
        match &expr.kind {
            _ if is_in_memory => Source::Data,
            ExprKind::Variable(id)
                if self.unit.variables[*id].addressed && expr.ty.space() == AddressSpace::Private =>
            {
                Source::Identity
            }
            ExprKind::Variable(id) => self.variables.get(id).copied().unwrap_or_default(),
            ExprKind::AddressOf(place) => self.address(place),
            ExprKind::Builtin { effect: Effect::Load(_) | Effect::ReadImage, .. } => Source::Data,
            ExprKind::Builtin { effect: Effect::Pure | Effect::WorkItem(_), .. } if !is_id(Node::Expr(expr)) => {
                self.of_children(expr)
            }
            ExprKind::Builtin { .. } | ExprKind::Call(..) | ExprKind::Opaque(_) | ExprKind::Statements(_) => {
                Source::Identity
            }
            _ => self.of_children(expr),
        }
    }

    fn of_children(&self, expr: &Expr) -> Source {
        let mut source = Source::Uniform;
        Node::Expr(expr).each_child(&mut |child| {
            if let Node::Expr(child) = child {
                source = source.max(self.of(child));
            }
        });
        source
    }

    fn address(&self, place: &Expr) -> Source {
        match &place.kind {
            ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => self.address(base),
            _ => self.of_children(place),
        }
    }

    /// Whether a condition, or its opposite, may hold for only one work-item. `i < n` holds for many.
    fn may_choose_one(&self, condition: &Expr) -> bool {
        match &condition.kind {
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                self.may_choose_one(right) || self.may_choose_one(left)
            }
            ExprKind::Unary(UnaryOp::Not, operand) => self.may_choose_one(operand),
            ExprKind::Binary(op, left, right)
                if op.compares() && !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) =>
            {
                let is_tiny = |side: &Expr| self.unit.fixed_integer(side).is_some_and(|limit| limit <= 1);
                (is_tiny(left) || is_tiny(right)) && self.of(condition) == Source::Identity
            }
            _ => self.of(condition) == Source::Identity,
        }
    }

    /// Returns whether what follows `node` in its block may be left to one work-item.
    fn find<'a>(&self, node: Node<'a>, found: &mut Vec<&'a Expr>) -> bool {
        let condition = match node {
            Node::Stmt(Stmt { kind: StmtKind::If(condition, ..) | StmtKind::Switch(condition, _), .. }) => {
                Some(condition)
            }
            Node::Stmt(Stmt { kind: StmtKind::Loop(looped), .. }) => looped.condition.as_ref(),
            Node::Expr(Expr { kind: ExprKind::Conditional(condition, ..), .. }) => Some(&**condition),
            Node::Expr(Expr { kind: ExprKind::Binary(op, ..), .. }) if op.is_logical() => return false,
            Node::Expr(expr) => {
                found.extend(updated(self.unit, expr).filter(|place| self.address(place) == Source::Uniform));
                None
            }
            Node::Stmt(_) => None,
        };
        if condition.is_some_and(|condition| self.may_choose_one(condition)) {
            let jumps = |kind: &StmtKind| {
                matches!(kind, StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue)
            };
            return node.any(&|node| matches!(node, Node::Stmt(stmt) if jumps(&stmt.kind)));
        }
        let mut is_left_to_one = false;
        each_live_child(self.unit, node, &mut |child| is_left_to_one = is_left_to_one || self.find(child, found));
        is_left_to_one
    }
}
