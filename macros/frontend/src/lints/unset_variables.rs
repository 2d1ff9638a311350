//! Variables that are read where nothing can have set them.
//!
//! A variable that is set on only some paths is left alone, since the conditions often go together. So is
//! one of which any part is set, or whose address is taken.

use super::{Linter, each_live_child, truth};
use crate::Lint;
use crate::model::AddressSpace;
use crate::problem::Problem;
use crate::typed::{Expr, ExprKind, Node, Stmt, StmtKind, Unit, VariableId};
use rustc_hash::FxHashSet;

struct Flow<'a> {
    unit: &'a Unit,
    /// Declared with no value, and not set by anything that comes before this point.
    unset: FxHashSet<VariableId>,
    /// Each read of one, by its token.
    reads: Vec<Read>,
    /// Every variable that has been set other than from its own value, in order.
    settings: Vec<VariableId>,
    /// How many conditions and loops are around this point.
    depth: usize,
}

struct Read {
    variable: VariableId,
    token: usize,
    depth: usize,
}

impl Linter<'_> {
    pub(super) fn check_unset_variables(&mut self) {
        let (unset, reads, settings) = Default::default();
        let mut flow = Flow { unit: self.unit, unset, reads, settings, depth: 0 };
        flow.statement(self.body);
        let mut reported = FxHashSet::default();
        for Read { variable, token, .. } in flow.reads.into_iter().filter(|read| reported.insert(read.variable)) {
            let (variable, span) = (&self.unit.variables[variable], self.unit.span(token));
            let help = match variable.ty.space() {
                AddressSpace::Local => "store to it first, and wait at a barrier: only `launch` clears `local` memory",
                _ => "give it a first value: only `launch` starts it at zero",
            };
            let problem =
                Problem::warning(Lint::UnsetVariable, span, format!("`{}` is read before it is set", variable.name));
            self.report(problem.help(help).note(self.unit.span(variable.token), "it is declared here, with no value"));
        }
    }
}

impl Flow<'_> {
    fn set(&mut self, variable: VariableId) {
        self.unset.remove(&variable);
        self.settings.push(variable);
    }

    fn node(&mut self, node: Node<'_>) {
        match node {
            Node::Expr(expr) => self.value(expr),
            Node::Stmt(stmt) => self.statement(stmt),
        }
    }

    fn conditionally(&mut self, node: Node<'_>) {
        self.depth += 1;
        self.node(node);
        self.depth -= 1;
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Declaration(variables) => {
                for declared in variables {
                    let space = self.unit.variables[declared.variable].ty.space();
                    match &declared.initializer {
                        Some(initializer) => initializer.each_value(&mut |value| self.value(value)),
                        None if matches!(space, AddressSpace::Private | AddressSpace::Local) => {
                            self.unset.insert(declared.variable);
                        }
                        None => {}
                    }
                }
            }
            StmtKind::If(condition, then, otherwise) if truth(self.unit, condition).is_none() => {
                self.value(condition);
                let (before, settings) = (otherwise.as_ref().map(|_| self.unset.clone()), self.settings.len());
                self.conditionally(Node::Stmt(then));
                if let Some((otherwise, before)) = otherwise.as_ref().zip(before) {
                    let in_then = settings..self.settings.len();
                    self.unset = before;
                    self.conditionally(Node::Stmt(otherwise));
                    self.settings[in_then].iter().for_each(|variable| _ = self.unset.remove(variable));
                }
            }
            StmtKind::Loop(looped) => {
                looped.init.iter().for_each(|init| self.statement(init));
                let (reads, settings, depth) = (self.reads.len(), self.settings.len(), self.depth + 1);
                self.depth = depth;
                let test = looped.condition.as_ref().map(Node::Expr);
                let round = [test.filter(|_| looped.tests_first), Some(Node::Stmt(&looped.body))];
                let rest = [looped.step.as_ref().map(Node::Expr), test.filter(|_| !looped.tests_first)];
                round.into_iter().chain(rest).flatten().for_each(|part| self.node(part));
                self.depth = depth - 1;
                // A read under a condition may be meant for the rounds after the first.
                let later = self.reads.split_off(reads);
                let set_in_loop: FxHashSet<_> = self.settings[settings..].iter().collect();
                let is_carried = |id: &VariableId| {
                    set_in_loop.contains(id) && self.unit.variables[*id].token < looped.body.extent.start
                };
                self.reads.extend(later.into_iter().filter(|read| read.depth == depth || !is_carried(&read.variable)));
            }
            // The rest of the round is under this jump's condition.
            StmtKind::Continue => self.depth += 1,
            StmtKind::Switch(value, body) => {
                self.value(value);
                self.conditionally(Node::Stmt(body));
            }
            // A jump can come here from anywhere.
            StmtKind::Label(_, inner) => {
                std::mem::take(&mut self.unset).into_iter().for_each(|variable| self.set(variable));
                self.statement(inner);
            }
            _ => each_live_child(self.unit, Node::Stmt(stmt), &mut |child| self.node(child)),
        }
    }

    /// Evaluates the indices of a place, and returns the variable that holds it.
    fn place(&mut self, place: &Expr) -> Option<VariableId> {
        match &place.kind {
            ExprKind::Variable(id) => return Some(*id),
            ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => return self.place(base),
            ExprKind::Lane(base, index) => {
                self.value(index);
                return self.place(base);
            }
            ExprKind::Index(pointer, index) => {
                self.value(index);
                match &pointer.kind {
                    ExprKind::Decay(array) => return self.place(array),
                    _ => self.value(pointer),
                }
            }
            _ => self.value(place),
        }
        None
    }

    fn read(&mut self, place: &Expr) -> Option<VariableId> {
        let variable = self.place(place)?;
        if self.unset.contains(&variable) {
            self.reads.push(Read { variable, token: place.extent.start, depth: self.depth });
        }
        Some(variable)
    }

    fn value(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Variable(_)
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. }
            | ExprKind::Lane(..)
            | ExprKind::Index(..) => drop(self.read(expr)),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => {
                self.place(place).into_iter().for_each(|id| self.set(id))
            }
            ExprKind::Opaque(variables) => variables.iter().for_each(|&id| self.set(id)),
            // `(void)x` only silences a compiler.
            ExprKind::Convert(operand) if expr.ty.is_void() => drop(self.place(operand)),
            ExprKind::Assign(None, target, value) => {
                let reads = self.reads.len();
                self.value(value);
                let is_update = |flow: &Self, id| flow.reads[reads..].iter().any(|read| read.variable == id);
                self.place(target).filter(|&id| !is_update(self, id)).into_iter().for_each(|id| self.set(id));
            }
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                self.value(left);
                self.conditionally(Node::Expr(right));
            }
            ExprKind::Conditional(condition, ..) => {
                each_live_child(self.unit, Node::Expr(expr), &mut |child| match child {
                    Node::Expr(first) if std::ptr::eq(first, &**condition) => self.value(first),
                    _ => self.conditionally(child),
                })
            }
            _ => Node::Expr(expr).each_child(&mut |child| self.node(child)),
        }
    }
}
