//! Shows that every work-item of a group reaches each barrier, even after a fault.
//!
//! A work-item that faults leaves its loops, so that none spins on the zeros that failed reads
//! give. That, and conditions read from memory, could part it from its group. So where a barrier
//! depends on a loop, the loop is kept; where it depends on memory, the group votes.

mod taint;
mod values;

use super::{Summary, loops};
use crate::syntax::Extent;
use crate::typed::{Expr, FunctionId, Loop, Node, Stmt, StmtKind, Unit, VariableId};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use taint::{Level, Promise, Taint};

/// Nodes visited and variables merged, for one kernel.
const BUDGET: usize = 2_000_000;
const MAX_CALL_DEPTH: usize = 64;

/// What the checked program does about barriers.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Plan {
    promises: BTreeSet<Promise>,
}

impl Plan {
    /// Whether a work-item that has faulted must stay in this loop with its group.
    pub fn keeps_loop(&self, looped: Extent) -> bool {
        self.promises.contains(&Promise::KeepLoop(looped))
    }

    /// Whether the group votes on this condition; for a loop, on leaving it after a fault.
    pub fn votes_on(&self, extent: Extent) -> bool {
        self.promises.contains(&Promise::Vote(extent))
    }
}

#[derive(Default)]
pub(super) struct Verdict {
    /// Why the kernel's barriers are not shown to be uniform.
    pub obstacle: Option<(String, usize)>,
    /// A barrier that depends on a work-item's id.
    pub divergent: Option<usize>,
    pub votes: bool,
}

/// Kernels share helpers, so one's promises can bind another. Repeats until they settle.
pub(super) fn plan(unit: &Unit, summaries: &[Summary], kernels: &[FunctionId]) -> (Plan, Vec<Verdict>) {
    let mut plan = Plan::default();
    loop {
        let before = plan.promises.len();
        let verdicts = kernels.iter().map(|&kernel| {
            let shares_code = before > 0 && !unit.functions[kernel].calls().is_empty();
            if !summaries[kernel].synchronises && !shares_code {
                return Verdict::default();
            }
            let mut walker = Walker::new(unit, summaries, kernel, plan.clone());
            walker.call(kernel, &[], unit.functions[kernel].token);
            if walker.verdict.obstacle.is_none() && summaries[kernel].uncheckable.is_none() {
                plan = walker.plan;
            }
            walker.verdict
        });
        let verdicts = verdicts.collect();
        if plan.promises.len() == before {
            return (plan, verdicts);
        }
    }
}

/// The variables that are not plainly uniform.
type State = FxHashMap<VariableId, Taint>;

/// Work-items that left by one kind of jump: under what conditions, and with what values.
#[derive(Default)]
struct Exit {
    taint: Taint,
    state: State,
}

/// One function's jumps. `broke` and `continued` belong to the innermost statement that takes them.
#[derive(Default)]
struct Frame<'a> {
    /// Whether the function has a barrier of its own, or calls one that has.
    synchronises: bool,
    returned: Taint,
    result: Taint,
    broke: Exit,
    continued: Exit,
    /// Each forward `goto` whose label is still to come.
    jumped: FxHashMap<&'a str, Exit>,
    /// The state at the start of the innermost `switch`.
    switched: State,
}

struct Walker<'a> {
    unit: &'a Unit,
    summaries: &'a [Summary],
    kernel: FunctionId,
    plan: Plan,
    verdict: Verdict,
    state: State,
    /// All that was stored through private pointers, which any addressed variable may hold.
    through_pointers: Taint,
    /// The conditions around the current statement.
    control: Taint,
    frame: Frame<'a>,
    depth: usize,
    work: usize,
}

impl<'a> Walker<'a> {
    fn new(unit: &'a Unit, summaries: &'a [Summary], kernel: FunctionId, plan: Plan) -> Self {
        let (verdict, state, through_pointers, control, frame) = Default::default();
        Self { unit, summaries, kernel, plan, verdict, state, through_pointers, control, frame, depth: 0, work: 0 }
    }

    /// What decides whether a work-item is here.
    fn presence(&self) -> Taint {
        let Frame { returned, broke, continued, jumped, .. } = &self.frame;
        let exits = [broke, continued].into_iter().chain(jumped.values());
        exits.fold(self.control.clone().with(returned), |taint, exit| taint.with(&exit.taint))
    }

    fn is_exhausted(&mut self, token: usize) -> bool {
        self.work += 1;
        let is_exhausted = self.work > BUDGET || self.depth > MAX_CALL_DEPTH;
        if is_exhausted {
            self.verdict.obstacle.get_or_insert(("is too complex for its barriers to be followed".to_owned(), token));
        }
        is_exhausted
    }

    fn merge(work: &mut usize, into: &mut State, from: &State) {
        *work += from.len();
        for (id, taint) in from {
            into.entry(*id).or_default().add(taint);
        }
    }

    /// The whole group must be here together.
    fn gather(&mut self, token: usize, is_written: bool) {
        let presence = self.presence();
        if presence.level == Level::Uniform {
            return self.plan.promises.extend(presence.promises());
        }
        self.verdict.obstacle.get_or_insert((
            "has a barrier that is not shown to be reached by all work-items of a group".to_owned(),
            token,
        ));
        if presence.level == Level::ById && is_written {
            self.verdict.divergent.get_or_insert(token);
        }
    }

    fn vote(&mut self, extent: Extent) {
        if self.plan.votes_on(extent) {
            self.verdict.votes = true;
            self.gather(extent.start, false);
        }
    }

    /// The condition of an `if` or a loop, which a vote can make uniform.
    fn condition(&mut self, condition: &Expr) -> Taint {
        let taint = self.value(condition);
        self.vote(condition.extent);
        match taint.level {
            // A helper with no barrier also serves work-items on their own, so its caller votes.
            Level::Racy if self.frame.synchronises => {
                // The vote settles it, whatever a fault did to the values that it came from.
                Taint::of(Level::Uniform, true).with(&Taint::given(Promise::Vote(condition.extent)))
            }
            // Another call needs the vote, which would change what this one computes.
            Level::Unknown | Level::ById if self.plan.votes_on(condition.extent) => {
                let what =
                    "has a condition that decides a barrier in one call, and may differ within a group in another";
                self.verdict.obstacle.get_or_insert((what.to_owned(), condition.extent.start));
                taint
            }
            _ => taint,
        }
    }

    /// Runs `first` or `second`, as `taint` decides.
    fn either(&mut self, taint: &Taint, first: Option<Node<'_>>, second: Option<Node<'_>>) -> Taint {
        let (outer, before) = (self.control.clone(), self.state.clone());
        self.control.add(taint);
        let result = first.map(|node| self.node(node)).unwrap_or_default();
        let after_first = std::mem::replace(&mut self.state, before);
        let result = result.with(&second.map(|node| self.node(node)).unwrap_or_default());
        Self::merge(&mut self.work, &mut self.state, &after_first);
        self.control = outer;
        result.with(taint)
    }

    fn node(&mut self, node: Node<'_>) -> Taint {
        match node {
            Node::Expr(expr) => self.value(expr),
            Node::Stmt(stmt) => self.statement(stmt),
        }
    }

    fn children(&mut self, node: Node<'_>) -> Taint {
        let mut taint = Taint::default();
        node.each_child(&mut |child| taint.add(&self.node(child)));
        taint
    }

    /// Returns the taint of the expressions in it, for `({ .. })`.
    fn statement(&mut self, stmt: &Stmt) -> Taint {
        if self.is_exhausted(stmt.extent.start) {
            return Taint::default();
        }
        match &stmt.kind {
            StmtKind::Empty | StmtKind::Expr(_) => return self.children(Node::Stmt(stmt)),
            StmtKind::Block(statements) => return self.block(stmt, statements),
            StmtKind::Declaration(declaration) => {
                for declared in &declaration.variables {
                    let taint =
                        declared.values().iter().fold(Taint::default(), |taint, value| taint.with(&self.value(value)));
                    self.set(declared.variable, taint);
                }
            }
            StmtKind::If(condition, then, otherwise) => {
                let taint = self.condition(condition);
                self.either(&taint, Some(Node::Stmt(then)), otherwise.as_deref().map(Node::Stmt));
            }
            StmtKind::Loop(looped) => self.run_loop(looped, stmt.extent),
            StmtKind::Switch(value, body) => {
                let taint = self.value(value);
                let outer = (
                    std::mem::take(&mut self.frame.broke),
                    std::mem::replace(&mut self.frame.switched, self.state.clone()),
                );
                self.either(&taint.with(&outer.0.taint), Some(Node::Stmt(body)), None);
                Self::merge(&mut self.work, &mut self.state, &self.frame.broke.state);
                (self.frame.broke, self.frame.switched) = outer;
            }
            StmtKind::Case(inner) => {
                Self::merge(&mut self.work, &mut self.state, &self.frame.switched);
                self.statement(inner);
            }
            StmtKind::Label(_) | StmtKind::Goto { backward: true } => {
                // Not followed: from here to the function's end, anything may differ.
                self.frame.returned.add(&Taint::of(Level::Unknown, true));
                self.frame.result.add(&self.frame.returned);
                self.children(Node::Stmt(stmt));
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Goto { backward: false } => {
                let presence = self.presence();
                let exit = match stmt.kind {
                    StmtKind::Break => &mut self.frame.broke,
                    StmtKind::Continue => &mut self.frame.continued,
                    _ => self.frame.jumped.entry(&self.unit.tokens[stmt.extent.start + 1].text).or_default(),
                };
                exit.taint.add(&presence);
                Self::merge(&mut self.work, &mut exit.state, &self.state);
            }
            StmtKind::Return(_) => {
                let result = self.children(Node::Stmt(stmt));
                self.frame.returned = self.presence();
                self.frame.result.add(&result.with(&self.frame.returned));
            }
        }
        Taint::default()
    }

    /// Work-items meet again at a label that is reached only by jumping forward within its block.
    fn block(&mut self, block: &Stmt, statements: &[Stmt]) -> Taint {
        let goes_back = statements.iter().any(|stmt| matches!(stmt.kind, StmtKind::Label(_)))
            && contains(block, |kind| matches!(kind, StmtKind::Goto { backward: true }));
        let from_outside: Vec<&str> = self.frame.jumped.keys().copied().collect();
        let mut taint = Taint::default();
        for mut stmt in statements {
            while let StmtKind::Label(inner) = &stmt.kind
                && let name = &*self.unit.tokens[stmt.extent.start].text
                && !goes_back
                && !from_outside.contains(&name)
            {
                let arrived = self.frame.jumped.remove(name).unwrap_or_default();
                Self::merge(&mut self.work, &mut self.state, &arrived.state);
                stmt = inner;
            }
            taint.add(&self.statement(stmt));
        }
        taint
    }

    fn run_loop(&mut self, looped: &Loop, extent: Extent) {
        if let Some(init) = &looped.init {
            self.statement(init);
        }
        let presence = self.presence();
        let outer_control = std::mem::replace(&mut self.control, presence);
        let outer_exits = (std::mem::take(&mut self.frame.broke), std::mem::take(&mut self.frame.continued));
        if !loops::is_short(self.unit, looped) {
            self.control.add(&Taint::given(Promise::KeepLoop(extent)));
        }
        loop {
            let before = (self.state.clone(), self.presence(), self.through_pointers.clone());
            self.iteration(looped, extent);
            Self::merge(&mut self.work, &mut self.state, &before.0);
            if (self.state == before.0 && self.presence() == before.1 && self.through_pointers == before.2)
                || self.is_exhausted(extent.start)
            {
                break;
            }
        }
        let jumps_on_memory = self.frame.jumped.values().any(|exit| exit.taint.loaded)
            || (self.frame.returned.loaded && contains(&looped.body, |kind| matches!(kind, StmtKind::Return(_))));
        let has_no_limit = looped.condition.as_ref().is_none_or(|condition| self.unit.constant(condition).is_some());
        let may_spin = has_no_limit || self.control.loaded || self.frame.broke.taint.loaded || jumps_on_memory;
        if self.plan.keeps_loop(extent) && may_spin {
            self.plan.promises.insert(Promise::Vote(extent));
        }
        Self::merge(&mut self.work, &mut self.state, &self.frame.broke.state);
        (self.frame.broke, self.frame.continued) = outer_exits;
        self.control = outer_control;
    }

    fn iteration(&mut self, looped: &Loop, extent: Extent) {
        let test = |walker: &mut Self| {
            if let Some(condition) = &looped.condition {
                let taint = walker.condition(condition);
                walker.control.add(&taint);
                Self::merge(&mut walker.work, &mut walker.frame.broke.state, &walker.state);
            }
        };
        if looped.tests_first {
            test(self);
        }
        self.vote(extent);
        self.statement(&looped.body);
        let continued = std::mem::take(&mut self.frame.continued);
        Self::merge(&mut self.work, &mut self.state, &continued.state);
        if let Some(step) = &looped.step {
            self.value(step);
        }
        if !looped.tests_first {
            test(self);
        }
    }

    fn set(&mut self, id: VariableId, taint: Taint) {
        match taint.with(&self.presence()) {
            taint if taint == Taint::default() => drop(self.state.remove(&id)),
            taint => drop(self.state.insert(id, taint)),
        }
    }
}

fn contains(body: &Stmt, test: fn(&StmtKind) -> bool) -> bool {
    Node::Stmt(body).any(&|node| matches!(node, Node::Stmt(stmt) if test(&stmt.kind)))
}
