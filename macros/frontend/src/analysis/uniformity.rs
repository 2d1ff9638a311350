//! Shows that every work-item of a group reaches each barrier, even after a fault.
//!
//! A work-item that faults leaves its loops, so that none spins on the zeros that failed reads
//! give. That, and conditions read from memory, could part it from its group. So where a barrier
//! depends on a loop, the loop is kept; where it depends on memory, the group votes.

use super::effects::is_collective;
use super::taint::{Level, Promise, Taint};
use super::{Summary, loops};
use crate::builtins::{Effect, Query};
use crate::model::AddressSpace;
use crate::syntax::Extent;
use crate::typed::{Expr, ExprKind, FILE_SCOPE, FunctionId, Loop, Node, Stmt, StmtKind, Unit, VariableId};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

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
            let mut walker = Walker::new(unit, kernel, plan.clone());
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
struct Frame {
    returned: Taint,
    result: Taint,
    broke: Exit,
    continued: Exit,
    /// The state at the start of the innermost `switch`.
    switched: State,
}

struct Walker<'a> {
    unit: &'a Unit,
    kernel: FunctionId,
    plan: Plan,
    verdict: Verdict,
    state: State,
    /// All that was stored through private pointers, which any addressed variable may hold.
    through_pointers: Taint,
    /// The conditions around the current statement.
    control: Taint,
    frame: Frame,
    depth: usize,
    work: usize,
}

impl<'a> Walker<'a> {
    fn new(unit: &'a Unit, kernel: FunctionId, plan: Plan) -> Self {
        let (verdict, state, through_pointers, control, frame) = Default::default();
        Self { unit, kernel, plan, verdict, state, through_pointers, control, frame, depth: 0, work: 0 }
    }

    /// What decides whether a work-item is here.
    fn presence(&self) -> Taint {
        self.control.clone().with(&self.frame.returned).with(&self.frame.broke.taint).with(&self.frame.continued.taint)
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
        let mut taint = self.value(condition);
        self.vote(condition.extent);
        if taint.level == Level::Racy {
            taint.level = Level::Uniform;
            taint.add(&Taint::given(Promise::Vote(condition.extent)));
        }
        taint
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
            StmtKind::Empty | StmtKind::Expr(_) | StmtKind::Block(_) => return self.children(Node::Stmt(stmt)),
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
            StmtKind::Label(_) | StmtKind::Goto { .. } => {
                // Not followed: from here to the function's end, anything may differ.
                self.frame.returned.add(&Taint::of(Level::Unknown, true));
                self.frame.result.add(&self.frame.returned);
                self.children(Node::Stmt(stmt));
            }
            StmtKind::Break | StmtKind::Continue => {
                let presence = self.presence();
                let exit = if matches!(stmt.kind, StmtKind::Break) {
                    &mut self.frame.broke
                } else {
                    &mut self.frame.continued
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
        let returns_on_memory = self.frame.returned.loaded && has_return(&looped.body);
        if self.plan.keeps_loop(extent) && (self.control.loaded || self.frame.broke.taint.loaded || returns_on_memory) {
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

    fn value(&mut self, expr: &Expr) -> Taint {
        if self.is_exhausted(expr.extent.start) {
            return Taint::default();
        }
        match &expr.kind {
            ExprKind::Variable(_)
            | ExprKind::Deref(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. }
            | ExprKind::Lane(..) => self.address(expr).with(&self.content(expr)),
            ExprKind::Decay(place) | ExprKind::AddressOf(place) => self.address(place),
            ExprKind::Assign(None, target, value) => {
                let taint = self.value(value);
                self.assign(target, taint)
            }
            ExprKind::Assign(Some(_), target, value) => {
                let taint = self.value(value).with(&self.content(target));
                self.assign(target, taint)
            }
            ExprKind::Step { target, .. } => self.assign(target, self.content(target)),
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                let taint = self.value(left);
                self.either(&taint, Some(Node::Expr(right)), None)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let taint = self.value(condition);
                self.either(&taint, then.as_deref().map(Node::Expr), Some(Node::Expr(otherwise)))
            }
            ExprKind::Call(id, arguments) => self.call(*id, arguments, expr.extent.start),
            ExprKind::Builtin { name, effect, arguments } => self.builtin(expr, name, *effect, arguments),
            ExprKind::Opaque(_) | ExprKind::Invalid => Taint::of(Level::Unknown, true),
            // Each work-item's private memory is at an address of its own.
            _ if !expr.ty.is_pointer() && takes_private_address(expr) => {
                self.children(Node::Expr(expr)).with(&Taint::of(Level::Unknown, false))
            }
            _ => self.children(Node::Expr(expr)),
        }
    }

    /// Evaluates the pointers and indices that pick a place.
    fn address(&mut self, place: &Expr) -> Taint {
        match &place.kind {
            ExprKind::Variable(_) => Taint::default(),
            ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => self.address(base),
            ExprKind::Lane(base, index) => self.address(base).with(&self.value(index)),
            ExprKind::Deref(_) | ExprKind::Index(..) => self.children(Node::Expr(place)),
            _ => self.value(place),
        }
    }

    /// What a place holds, were its address uniform.
    fn content(&self, place: &Expr) -> Taint {
        let root = place.root();
        match (&root.kind, root.ty.space()) {
            (ExprKind::Variable(id), AddressSpace::Private) => {
                let mut taint = self.state.get(id).cloned().unwrap_or_default();
                if self.unit.variables[*id].addressed {
                    taint.add(&self.through_pointers);
                    taint.loaded = true;
                }
                // A `goto` may have skipped or repeated any assignment.
                if self.frame.returned.level == Level::Unknown && self.unit.variables[*id].scope != FILE_SCOPE {
                    taint.add(&self.frame.returned);
                }
                taint
            }
            (ExprKind::Variable(_), AddressSpace::Constant) => Taint::of(Level::Uniform, root.ty.is_array()),
            (ExprKind::Variable(_) | ExprKind::Deref(_) | ExprKind::Index(..), space) => loaded_from(space),
            _ => Taint::default(),
        }
    }

    fn assign(&mut self, target: &Expr, value: Taint) -> Taint {
        let taint = value.with(&self.address(target));
        match (target.root().variable(), target.ty.space()) {
            (Some(id), AddressSpace::Private) if target.variable().is_some() => self.set(id, taint.clone()),
            (Some(id), AddressSpace::Private) => self.set(id, self.content(target).with(&taint)),
            (_, space) => self.store(space, &taint),
        }
        taint
    }

    fn store(&mut self, space: AddressSpace, taint: &Taint) {
        if matches!(space, AddressSpace::Private | AddressSpace::Generic) {
            // Not `ById`: that would warn about variables that the pointer never reaches.
            let mut stored = self.presence().with(taint);
            stored.level = stored.level.min(Level::Unknown);
            self.through_pointers.add(&stored);
        }
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr], token: usize) -> Taint {
        let taints: Vec<Taint> = arguments.iter().map(|argument| self.value(argument)).collect();
        let Some((parameters, body)) = self.unit.functions[id].code() else { return Taint::of(Level::Unknown, true) };
        if self.is_exhausted(token) {
            return Taint::default();
        }
        let presence = self.presence();
        let state = parameters.iter().copied().zip(taints).collect();
        let caller = (
            std::mem::replace(&mut self.state, state),
            std::mem::replace(&mut self.control, presence),
            std::mem::take(&mut self.frame),
        );
        self.depth += 1;
        self.statement(body);
        self.depth -= 1;
        let result = std::mem::take(&mut self.frame.result);
        (self.state, self.control, self.frame) = caller;
        result
    }

    fn builtin(&mut self, call: &Expr, name: &str, effect: Effect, arguments: &[Expr]) -> Taint {
        let given = self.children(Node::Expr(call));
        let token =
            call.extent.indices().find(|&token| *self.unit.tokens[token].text == *name).unwrap_or(call.extent.start);
        if is_collective(name, effect) {
            // A sub-group function under a condition on ids is often right, so it draws no warning.
            self.gather(token, effect != Effect::Unknown);
        }
        let spaces = || arguments.iter().filter_map(|argument| Some(argument.ty.pointee()?.space()));
        match effect {
            Effect::Pure | Effect::Prefetch => given,
            Effect::WorkItem(Query::GlobalId | Query::LocalId) if self.has_one_item(arguments.first()) => given,
            Effect::WorkItem(Query::GlobalId | Query::LocalId | Query::LinearId) => {
                Taint::of(Level::ById, given.loaded)
            }
            Effect::WorkItem(_) => given,
            Effect::GroupValue => Taint::of(Level::Racy, true),
            Effect::Load(_) => spaces().fold(given, |taint, space| taint.with(&loaded_from(space))),
            Effect::ReadImage => given.with(&Taint::of(Level::Racy, true)),
            Effect::AsyncCopy if given.level > Level::Racy => {
                self.verdict.obstacle.get_or_insert((
                    "has an asynchronous copy whose arguments may differ within a group".to_owned(),
                    token,
                ));
                given
            }
            Effect::AsyncCopy | Effect::WaitEvents => Taint::default(),
            Effect::OutPointer | Effect::Store(_) => {
                spaces().for_each(|space| self.store(space, &given));
                given
            }
            _ => {
                let unknown = Taint::of(Level::Unknown, true);
                spaces().for_each(|space| self.store(space, &unknown));
                unknown
            }
        }
    }

    /// Whether `reqd_work_group_size` makes groups one work-item wide in this dimension.
    fn has_one_item(&self, dimension: Option<&Expr>) -> bool {
        let size = || {
            let dimension = usize::try_from(self.unit.fixed_integer(dimension?)?).ok()?;
            self.unit.functions[self.kernel].required_local_size?.get(dimension).copied()
        };
        size() == Some(crate::typed::Constant::fixed(1))
    }
}

fn loaded_from(space: AddressSpace) -> Taint {
    let is_shared = !matches!(space, AddressSpace::Private | AddressSpace::Generic);
    Taint::of(if is_shared { Level::Racy } else { Level::Unknown }, true)
}

fn takes_private_address(expr: &Expr) -> bool {
    let (ExprKind::Convert(operand) | ExprKind::Binary(_, operand, _)) = &expr.kind else { return false };
    operand.ty.pointee().is_some_and(|pointee| matches!(pointee.space(), AddressSpace::Private | AddressSpace::Generic))
}

fn has_return(body: &Stmt) -> bool {
    Node::Stmt(body).any(&|node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Return(_), .. })))
}
