//! Shows that every work-item of a group reaches each barrier, even after a fault, or finds that the group may part.
//!
//! A work-item that faults leaves its loops, so that none spins on the zeros that failed reads
//! give. That, and conditions read from memory, could part it from its group. So where a barrier
//! depends on a loop, the loop is kept; where it depends on memory, the group votes.

mod parting;
mod taint;
mod values;

use super::{Loops, ObjectUse, Summary};
use crate::ir::*;
use crate::token::Span;
use cl_kernels_description::Table;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;
use taint::{Level, Promise, Taint};

/// Statements visited and variables merged, for one kernel.
const BUDGET: usize = 4_000_000;
const MAX_CALL_DEPTH: usize = 64;

/// What safe code does to keep groups together.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Agreement {
    promises: BTreeSet<Promise>,
    parting: BTreeSet<FunctionId>,
}

impl Agreement {
    /// Whether only part of a group may reach some barrier of this kernel. No promise binds the code of one that may.
    pub fn may_part(&self, kernel: FunctionId) -> bool {
        self.parting.contains(&kernel)
    }

    /// Whether a work-item that has faulted must stay in this loop with its group.
    pub fn keeps_loop(&self, looped: BranchId) -> bool {
        self.promises.contains(&Promise::KeepLoop(looped))
    }

    /// Whether the group votes on this condition; for a loop, on leaving it after a fault.
    pub fn votes_on(&self, branch: BranchId) -> bool {
        self.promises.contains(&Promise::Vote(branch))
    }
}

#[derive(Default)]
pub(super) struct Verdict {
    pub hazard: Option<Hazard>,
    /// Some barrier or vote is not shown to be reached by the whole group.
    may_part: bool,
    /// The name and place of a barrier that depends on a work-item's id, and why it does.
    pub divergent: Option<(Rc<str>, Span, Option<Cause>)>,
}

/// A jump or a condition that depends on a work-item's id, with a sentence about it.
type Cause = (Span, &'static str);

pub(super) fn agree(
    module: &Module,
    summaries: &Table<FunctionId, Summary>,
    objects: &Table<ObjectId, ObjectUse>,
    loops: &Loops,
) -> (Agreement, Vec<Verdict>) {
    let mut parting = BTreeSet::new();
    loop {
        let (agreement, verdicts) = settle(module, summaries, objects, loops, parting.clone());
        match parting::newly_parting(module, summaries, &agreement, &verdicts) {
            added if added.is_empty() => return (agreement, verdicts),
            added => parting.extend(added),
        }
    }
}

/// Kernels share helpers, so one's promises can bind another. Repeats until they settle.
fn settle(
    module: &Module,
    summaries: &Table<FunctionId, Summary>,
    objects: &Table<ObjectId, ObjectUse>,
    loops: &Loops,
    parting: BTreeSet<FunctionId>,
) -> (Agreement, Vec<Verdict>) {
    let mut agreement = Agreement { promises: BTreeSet::new(), parting };
    loop {
        let before = agreement.promises.len();
        let verdicts = module.kernels.iter().map(|&kernel| {
            let function = &module.functions[kernel];
            let shares_code = before > 0 && !function.callees.is_empty();
            if !summaries[kernel].synchronises && !shares_code {
                return Verdict::default();
            }
            let (verdict, through_pointers, control, frame) = Default::default();
            let mut walker = Walker {
                module,
                summaries,
                objects,
                loops,
                kernel: function,
                agreement: agreement.clone(),
                verdict,
                through_pointers,
                control,
                cause: None,
                frame,
                depth: 0,
                work: 0,
            };
            walker.call(kernel, Vec::new());
            let may_part = walker.verdict.may_part || agreement.may_part(kernel);
            if walker.verdict.hazard.is_none() && summaries[kernel].hazard.is_none() && !may_part {
                agreement = walker.agreement;
            }
            walker.verdict
        });
        let verdicts = verdicts.collect();
        if agreement.promises.len() == before {
            return (agreement, verdicts);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(VariableId),
    Object(ObjectId),
}

/// What is not plainly uniform.
type State = FxHashMap<Holder, Taint>;

/// Work-items that have jumped to a label that is still to come: under what conditions, and with what values.
#[derive(Default)]
struct Exit {
    taint: Taint,
    state: State,
    cause: Option<Cause>,
}

#[derive(Default)]
struct Frame {
    /// Whether the function has a barrier of its own, or calls one that has.
    synchronises: bool,
    state: State,
    /// A temporary is set before each use, so it needs no merging where paths meet, only where it is set.
    temporaries: FxHashMap<VariableId, Taint>,
    jumped: FxHashMap<LabelId, Exit>,
    /// Jumps that are not followed. From the first of them to the function's end, anything may differ.
    lost: Taint,
}

struct Walker<'a> {
    module: &'a Module,
    summaries: &'a Table<FunctionId, Summary>,
    objects: &'a Table<ObjectId, ObjectUse>,
    loops: &'a Loops,
    kernel: &'a Function,
    agreement: Agreement,
    verdict: Verdict,
    /// All that was stored through private pointers, which any object that escapes may hold.
    through_pointers: Taint,
    /// The conditions around the current statement.
    control: Taint,
    cause: Option<Cause>,
    frame: Frame,
    depth: usize,
    work: usize,
}

impl Walker<'_> {
    /// What decides whether a work-item is here.
    fn presence(&self) -> Taint {
        self.frame
            .jumped
            .values()
            .fold(self.control.clone().with(&self.frame.lost), |taint, exit| taint.with(&exit.taint))
    }

    /// Why ids decide whether a work-item is here.
    fn cause(&self) -> Option<Cause> {
        let jumps = self.frame.jumped.values().filter_map(|exit| exit.cause);
        self.cause.or_else(|| jumps.min_by_key(|cause| cause.0.start))
    }

    fn refuse(&mut self, what: &str, span: Span) {
        self.verdict.hazard.get_or_insert_with(|| Hazard::new(what, span));
    }

    fn is_exhausted(&mut self) -> bool {
        self.work += 1;
        let is_exhausted = self.work > BUDGET || self.depth > MAX_CALL_DEPTH;
        if is_exhausted {
            self.refuse("is too complex for its barriers to be followed", self.kernel.span);
        }
        is_exhausted
    }

    fn merge(work: &mut usize, into: &mut State, from: &State) {
        *work += from.len();
        for (holder, taint) in from {
            into.entry(*holder).or_default().add(taint);
        }
    }

    /// The whole group should be here together. Returns how far that is in doubt.
    fn gather(&mut self) -> Level {
        let presence = self.presence();
        match presence.level {
            Level::Uniform => self.agreement.promises.extend(presence.promises()),
            _ => self.verdict.may_part = true,
        }
        presence.level
    }

    fn vote(&mut self, branch: BranchId) {
        if self.agreement.votes_on(branch) {
            self.gather();
        }
    }

    /// The condition of an `if`, which a vote can make uniform.
    fn condition(&mut self, branch: &If) -> Taint {
        let taint = self.value(&branch.condition);
        self.vote(branch.id);
        match taint.level {
            // A helper with no barrier also serves work-items on their own, so its caller votes.
            Level::Racy if self.frame.synchronises => {
                // The vote settles it, whatever a fault did to the values that it came from.
                Taint::of(Level::Uniform, true).with(&Taint::given(Promise::Vote(branch.id)))
            }
            // Another call needs the vote, which would change what this one computes.
            Level::Unknown | Level::ById if self.agreement.votes_on(branch.id) => {
                self.verdict.may_part = true;
                taint
            }
            _ => taint,
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            if self.is_exhausted() {
                return;
            }
            match stmt {
                Stmt::If(branch) => {
                    let (taint, before) = (self.condition(branch), self.frame.state.clone());
                    let outer = (self.control.clone(), self.cause);
                    if taint.level == Level::ById {
                        self.cause.get_or_insert((branch.span, "this condition differs between work-items"));
                    }
                    self.control.add(&taint);
                    self.block(&branch.then);
                    let after_then = std::mem::replace(&mut self.frame.state, before);
                    self.block(&branch.otherwise);
                    Self::merge(&mut self.work, &mut self.frame.state, &after_then);
                    (self.control, self.cause) = outer;
                }
                Stmt::Loop(looped) => self.run_loop(looped),
                Stmt::Goto(label, span) => {
                    let cause = self.cause.map(|_| (*span, "only some work-items leave here"));
                    self.jump(*label, &self.presence(), cause);
                }
                Stmt::Switch { value, .. } => {
                    let taint = self.value(value).with(&self.presence());
                    stmt.targets().into_iter().for_each(|label| self.jump(label, &taint, None));
                }
                Stmt::Label(label) => {
                    let arrived = self.frame.jumped.remove(label).unwrap_or_default();
                    Self::merge(&mut self.work, &mut self.frame.state, &arrived.state);
                    if self.module.labels[*label].is_irregular {
                        self.frame.lost = Taint::of(Level::Unknown, true);
                    }
                }
                _ => self.effect(stmt),
            }
        }
    }

    fn jump(&mut self, label: LabelId, taint: &Taint, cause: Option<Cause>) {
        let exit = self.frame.jumped.entry(label).or_default();
        exit.cause = exit.cause.or(cause);
        exit.taint.add(taint);
        Self::merge(&mut self.work, &mut exit.state, &self.frame.state);
    }

    fn run_loop(&mut self, looped: &Loop) {
        let outer_control = self.control.clone();
        if !self.loops.is_short(looped.id) {
            self.control.add(&Taint::given(Promise::KeepLoop(looped.id)));
        }
        loop {
            let before = (self.frame.state.clone(), self.presence(), self.through_pointers.clone());
            self.vote(looped.id);
            self.block(&looped.body);
            Self::merge(&mut self.work, &mut self.frame.state, &before.0);
            let is_settled =
                self.frame.state == before.0 && self.presence() == before.1 && self.through_pointers == before.2;
            if is_settled || self.is_exhausted() {
                break;
            }
        }
        let leaves_on_memory = self
            .frame
            .jumped
            .iter()
            .any(|(label, exit)| exit.taint.loaded && any(&looped.body, &|stmt| stmt.targets().contains(label)));
        if self.agreement.keeps_loop(looped.id) && (!looped.has_limit || leaves_on_memory) {
            self.agreement.promises.insert(Promise::Vote(looped.id));
        }
        self.control = outer_control;
    }
}
