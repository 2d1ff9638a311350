//! Barriers whose flags leave out the memory through which work-items talk across them.

use super::{Linter, base_variable, each_live_child};
use crate::Lint;
use crate::builtins::Effect;
use crate::model::AddressSpace;
use crate::problem::Problem;
use crate::typed::{BinaryOp, Expr, ExprKind, FunctionId, Node, Stmt, StmtKind, Unit, VariableId};

const FENCES: [(AddressSpace, &str); 2] =
    [(AddressSpace::Local, "CLK_LOCAL_MEM_FENCE"), (AddressSpace::Global, "CLK_GLOBAL_MEM_FENCE")];
/// The most writes that are followed at a time, and the deepest loops that are read twice.
const MOST_WRITES: usize = 64;
const MOST_LOOPS: usize = 3;

/// A write that no fence has followed.
#[derive(Clone)]
struct Write<'a> {
    variable: VariableId,
    place: &'a Expr,
    /// The barrier without that fence that has followed it.
    barrier: Option<&'a Expr>,
}

struct Flow<'a> {
    unit: &'a Unit,
    writes: Vec<Write<'a>>,
    /// Each write, with a read that a barrier does not show it to.
    found: Vec<(Write<'a>, &'a Expr)>,
    loops: usize,
}

/// Whether flags name a fence, or `None` if that is not known.
fn has_fence(unit: &Unit, flags: &Expr, fence: &str) -> Option<bool> {
    match &flags.kind {
        ExprKind::DriverConstant(name) => Some(&**name == fence),
        ExprKind::Convert(operand) => has_fence(unit, operand, fence),
        ExprKind::Binary(BinaryOp::BitOr | BinaryOp::Add, left, right) => {
            Some(has_fence(unit, left, fence)? | has_fence(unit, right, fence)?)
        }
        _ => (unit.fixed_integer(flags)? == 0).then_some(false),
    }
}

fn is_barrier(node: Node<'_>) -> bool {
    matches!(node, Node::Expr(Expr { kind: ExprKind::Builtin { effect: Effect::Barrier, .. }, .. }))
}

impl Linter<'_> {
    pub(super) fn check_barrier_flags(&mut self) {
        if !Node::Stmt(self.body).any(&is_barrier) {
            return;
        }
        let mut flow = Flow { unit: self.unit, writes: Vec::new(), found: Vec::new(), loops: 0 };
        flow.node(Node::Stmt(self.body));
        for (write, read) in flow.found {
            let fence = FENCES.iter().find(|fence| fence.0 == write.place.ty.space());
            let Some((barrier, (_, fence))) = write.barrier.zip(fence) else { continue };
            let (name, span) =
                (&self.unit.variables[write.variable].name, |expr: &Expr| self.unit.span(expr.extent.start));
            let message = format!("this barrier lacks `{fence}`, so writes to `{name}` may not be seen after it");
            let problem = Problem::warning(Lint::BarrierFlags, span(barrier), message)
                .help(format!("add `{fence}` to its flags"))
                .note(span(write.place), "it is written here")
                .note(span(read), "and read here");
            self.report(problem);
        }
    }
}

impl<'a> Flow<'a> {
    fn node(&mut self, node: Node<'a>) {
        match node {
            Node::Expr(expr) => self.value(expr),
            Node::Stmt(Stmt { kind: StmtKind::If(condition, then, Some(otherwise)), .. }) => {
                self.value(condition);
                let before = self.writes.clone();
                self.node(Node::Stmt(then));
                let after_then = std::mem::replace(&mut self.writes, before);
                self.node(Node::Stmt(otherwise));
                after_then.into_iter().for_each(|write| self.keep(write));
            }
            Node::Stmt(Stmt { kind: StmtKind::Loop(looped), .. }) => {
                self.loops += 1;
                for _ in 0..if self.loops <= MOST_LOOPS { 2 } else { 1 } {
                    looped.parts().for_each(|part| self.node(part));
                }
                self.loops -= 1;
            }
            Node::Stmt(_) => each_live_child(self.unit, node, &mut |child| self.node(child)),
        }
    }

    fn keep(&mut self, write: Write<'a>) {
        let is_known = |other: &Write<'_>| {
            std::ptr::eq(other.place, write.place) && other.barrier.is_some() == write.barrier.is_some()
        };
        if self.writes.len() < MOST_WRITES && !self.writes.iter().any(is_known) {
            self.writes.push(write);
        }
    }

    fn value(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Assign(op, target, value) => {
                self.value(value);
                self.write(target, op.is_some());
            }
            ExprKind::Step { target, .. } => self.write(target, true),
            ExprKind::AddressOf(place) | ExprKind::Decay(place) => self.indices(place),
            ExprKind::Builtin { name, effect, arguments } if *effect == Effect::Barrier || name.ends_with("fence") => {
                let flags = arguments.first().filter(|_| name.ends_with("barrier") || name.ends_with("fence"));
                for (space, fence) in FENCES {
                    if flags.and_then(|flags| has_fence(self.unit, flags, fence)) != Some(false) {
                        self.writes.retain(|write| write.place.ty.space() != space);
                    }
                }
                if *effect == Effect::Barrier {
                    self.writes.iter_mut().for_each(|write| _ = write.barrier.get_or_insert(expr));
                }
            }
            ExprKind::Variable(_)
            | ExprKind::Index(..)
            | ExprKind::Deref(_)
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. } => {
                self.indices(expr);
                self.read(expr);
            }
            kind => {
                each_live_child(self.unit, Node::Expr(expr), &mut |child| self.node(child));
                // A helper may have the fence.
                if matches!(kind, ExprKind::Call(id, _) if self.may_fence(*id)) {
                    self.writes.clear();
                }
            }
        }
    }

    fn may_fence(&self, id: FunctionId) -> bool {
        let function = &self.unit.functions[id];
        let is_fence = |node: Node<'_>| {
            matches!(
                node,
                Node::Expr(Expr { kind: ExprKind::Builtin { effect: Effect::Barrier | Effect::Ordering, .. }, .. })
            )
        };
        !self.writes.is_empty()
            && (!function.calls().is_empty() || function.code().is_none_or(|(_, body)| Node::Stmt(body).any(&is_fence)))
    }

    /// Evaluates what leads to a place, without reading the place.
    fn indices(&mut self, place: &'a Expr) {
        match &place.kind {
            ExprKind::Variable(_) => {}
            ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => self.indices(base),
            _ => Node::Expr(place).each_child(&mut |child| self.node(child)),
        }
    }

    fn write(&mut self, place: &'a Expr, also_reads: bool) {
        self.indices(place);
        if also_reads {
            self.read(place);
        }
        let is_shared = FENCES.iter().any(|fence| fence.0 == place.ty.space()) && !place.ty.qualifiers.is_volatile;
        if let Some(variable) = base_variable(place).filter(|_| is_shared) {
            self.keep(Write { variable, place, barrier: None });
        }
    }

    fn read(&mut self, place: &'a Expr) {
        let (unit, variable) = (self.unit, base_variable(place));
        // The same words name the same work-item's own element, unless they name one that all share.
        let is_own = |write: &Write<'_>| {
            let varies = |node: Node<'_>| match node {
                Node::Expr(Expr { kind: ExprKind::Variable(id), .. }) => *id != write.variable,
                Node::Expr(expr) => matches!(expr.kind, ExprKind::Builtin { .. }),
                Node::Stmt(_) => true,
            };
            unit.text(element(write.place).extent) == unit.text(element(place).extent) && Node::Expr(place).any(&varies)
        };
        let unseen = self.writes.iter().find(|write| {
            write.barrier.is_some()
                && Some(write.variable) == variable
                && write.place.ty.space() == place.ty.space()
                && !is_own(write)
        });
        self.found.extend(unseen.map(|write| (write.clone(), place)));
    }
}

/// The element that a place is a member or a lane of.
fn element(place: &Expr) -> &Expr {
    match &place.kind {
        ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => element(base),
        _ => place,
    }
}
