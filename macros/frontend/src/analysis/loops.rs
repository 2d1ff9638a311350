//! Which loops are short, which always end, and which may wait for another work-item.

use super::limits;
use crate::builtins::Effect;
use crate::ir::*;
use crate::typed::integer_range;
use cl_kernels_description::Table;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(crate) struct Loops {
    short: FxHashSet<BranchId>,
    finite: FxHashSet<BranchId>,
    waiting: FxHashSet<BranchId>,
    receding: FxHashSet<BranchId>,
    polling: Table<FunctionId, bool>,
}

impl Loops {
    /// Few enough rounds that running on after a fault does no harm.
    pub const SHORT: i128 = 1024;

    pub(super) fn new(module: &Module) -> Self {
        let (mut loops, mut polling) = (Self::default(), module.functions.map(|_| false));
        for &id in &module.callees_first {
            let Some(body) = &module.functions[id].body else { continue };
            loops.read(module, &polling, body);
            polling[id] = polls(module, &polling, body);
        }
        Self { polling, ..loops }
    }

    /// Whether a loop runs a small, constant number of times whatever its body reads.
    pub fn is_short(&self, looped: BranchId) -> bool {
        self.short.contains(&looped)
    }

    /// Whether a loop's own test ends it, whatever its variables hold at the start. It never takes an overflow, which
    /// a form may leave undefined if its launch does not reach the loop.
    pub fn always_ends(&self, looped: BranchId) -> bool {
        self.is_short(looped) || self.finite.contains(&looped)
    }

    /// Whether a loop may be waiting for another work-item, which a fault may have stopped.
    pub fn may_wait(&self, looped: BranchId) -> bool {
        self.waiting.contains(&looped)
    }

    /// The same for the loops that a function makes with jumps.
    pub fn may_wait_in(&self, function: FunctionId) -> bool {
        self.polling[function]
    }

    /// Whether a loop may test a counter that moves away from its limit.
    pub fn may_count_away(&self, looped: BranchId) -> bool {
        self.receding.contains(&looped)
    }

    fn read(&mut self, module: &Module, polling: &Table<FunctionId, bool>, block: &[Stmt]) {
        for (position, stmt) in block.iter().enumerate() {
            match stmt {
                Stmt::If(branch) => {
                    [&branch.then, &branch.otherwise].into_iter().for_each(|arm| self.read(module, polling, arm))
                }
                Stmt::Loop(looped) => {
                    if is_short(module, &block[..position], looped) == Some(true) {
                        self.short.insert(looped.id);
                    } else if polls(module, polling, &looped.body[..watchful(looped)]) {
                        self.waiting.insert(looped.id);
                    }
                    if looped.test().is_some_and(|(_, condition)| comes_to_fail(module, &looped.body, condition)) {
                        self.finite.insert(looped.id);
                    }
                    self.receding.extend(limits::may_count_away(module, looped).then_some(looped.id));
                    self.read(module, polling, &looped.body);
                }
                _ => {}
            }
        }
    }
}

/// How many of a loop's first statements could keep it going: only those of its test, if that is of a counter.
fn watchful(looped: &Loop) -> usize {
    let is_counter = |side: &Expr| {
        let Some(counter) = side.unconverted().variable() else { return false };
        looped.body.iter().any(|stmt| {
            matches!(stmt, Stmt::Assign { variable, value, .. } if *variable == counter && value.update_of(counter).is_some())
        })
    };
    let counts = |condition: &Expr| matches!(&*condition.node, Node::Binary(op, a, b, _) if op.compares() && (is_counter(a) || is_counter(b)));
    looped.test().filter(|test| counts(test.1)).map_or(looped.body.len(), |test| test.0)
}

fn polls(module: &Module, polling: &Table<FunctionId, bool>, block: &[Stmt]) -> bool {
    any(block, &|stmt| match stmt {
        Stmt::Builtin(call) => matches!(call.effect, Effect::Atomic { .. } | Effect::Ordering),
        Stmt::Call { function, .. } => polling[*function],
        Stmt::Load { access, .. } => module.accesses[*access].memory().is_some_and(|memory| memory.is_volatile),
        _ => false,
    })
}

/// Whether a loop's `condition` compares a counter with a limit that it must come to.
fn comes_to_fail(module: &Module, body: &[Stmt], condition: &Expr) -> bool {
    use BinaryOp::*;
    let Node::Binary(op, left, right, _) = &*condition.node else { return false };
    let Some((least, most)) = left.ty.integer_lanes().map(|(scalar, _)| integer_range(scalar)) else { return false };
    let [rises, falls] = [1, -1].map(|step| move |side: &Expr| step_of(module, body, side) == Some(step));
    match op {
        And => [left, right].into_iter().any(|side| comes_to_fail(module, body, side)),
        Less => rises(left) || falls(right),
        Greater => falls(left) || rises(right),
        LessOrEqual => rises(left) && right.integer().is_some_and(|limit| limit < most),
        GreaterOrEqual => falls(left) && right.integer().is_some_and(|limit| limit > least),
        _ => false,
    }
}

/// What each round adds to `counter`, if that is a variable whose only change is at the end of `body`.
fn step_of(module: &Module, body: &[Stmt], counter: &Expr) -> Option<i128> {
    let id = counter.variable().filter(|_| matches!(counter.ty, Type::Number(_, 1)))?;
    let mut assignments = 0;
    walk(body, &mut |stmt| assignments += usize::from(stmt.assigned(module) == Some(id)));
    let mut ending = body.iter().rev().take_while(|stmt| assignments == 1 && matches!(stmt, Stmt::Assign { .. }));
    let Stmt::Assign { value, .. } = ending.find(|stmt| stmt.assigned(module) == Some(id))? else { return None };
    match &*value.node {
        Node::Binary(BinaryOp::Add, old, step, _) if old.variable() == Some(id) => step.integer(),
        Node::Binary(BinaryOp::Subtract, old, step, _) if old.variable() == Some(id) => Some(-step.integer()?),
        _ => None,
    }
}

/// For `for (i = 0; i < 8; i++)` and its like. `before` are the statements that lead to it.
fn is_short(module: &Module, before: &[Stmt], looped: &Loop) -> Option<bool> {
    let [Stmt::If(test), body @ .., Stmt::Assign { variable: counter, value: next, .. }] = &looped.body[..] else {
        return None;
    };
    let Node::Binary(BinaryOp::Less | BinaryOp::LessOrEqual, tested, limit, _) = &*test.condition.node else {
        return None;
    };
    let (BinaryOp::Add, step) = next.update_of(*counter)? else { return None };
    let is_tested = tested.unconverted().variable() == Some(*counter);
    let sets_counter = |stmt: &Stmt| stmt.assigned(module) == Some(*counter);
    let start =
        before.iter().rev().take_while(|stmt| matches!(stmt, Stmt::Assign { .. })).find(|stmt| sets_counter(stmt));
    let Stmt::Assign { value: start, .. } = start? else { return None };
    let (start, limit) = (start.integer()?, limit.integer()?);
    let is_near = (0..=Loops::SHORT).contains(&(limit - start)) && limit < i128::from(i32::MAX) - Loops::SHORT;
    // A narrow counter can wrap before it reaches the limit, as a `uchar` does below 256, and a float can stand still.
    let is_wide_integer = |part: &Expr| part.ty.integer_lanes().is_some_and(|(scalar, _)| scalar.size() >= 4);
    let mut is_wide = true;
    for value in [tested, next] {
        value.walk(&mut |part| is_wide &= part.is_constant || is_wide_integer(part));
    }
    let leaves = matches!(test.otherwise[..], [Stmt::Goto(label, _)] if label == looped.exit);
    let rises = (1..=Loops::SHORT).contains(&step.integer()?);
    Some(leaves && is_tested && rises && is_near && is_wide && !any(body, &sets_counter))
}
