//! A function's body for drivers on which no barrier may stand under a condition.
//!
//! Past a barrier that a group may skip, PoCL sends every work-item the way that the first one
//! went, which drops the others' checks. So here nothing jumps over a barrier. A work-item that
//! would, names its goal in `skip`, and walks on with no effect until it comes there.

use super::Emitter;
use crate::ir::*;
use rustc_hash::FxHashSet;

/// The goal of a work-item that is idle for a whole call.
pub(super) const NOWHERE: &str = "~0u";

/// Statements with no barrier among them, which an idle work-item jumps over.
pub(super) struct Run {
    labels: FxHashSet<LabelId>,
    mark: usize,
}

impl Run {
    /// The statement that goes to `label`, if that lies beyond the run.
    pub fn leave(&self, label: LabelId) -> Option<String> {
        (!self.labels.contains(&label)).then(|| format!("{{ skip = {}; goto past{}; }}", goal(label), self.mark))
    }
}

fn goal(label: LabelId) -> u64 {
    u64::from(label.0) * 4 + 1
}

impl<'a> Emitter<'a> {
    fn synchronises(&self, stmt: &Stmt) -> bool {
        self.analysis.synchronises(std::slice::from_ref(stmt))
    }

    /// Whether some barrier of a body is nested in a statement, or can be jumped over.
    pub(super) fn may_skip_barrier(&self, body: &[Stmt]) -> bool {
        let mut ahead = FxHashSet::default();
        body.iter().any(|stmt| {
            walk(std::slice::from_ref(stmt), &mut |stmt| match stmt {
                Stmt::Label(label) => drop(ahead.remove(label)),
                _ => ahead.extend(stmt.targets()),
            });
            self.synchronises(stmt) && (!ahead.is_empty() || matches!(stmt, Stmt::If(_) | Stmt::Loop(_)))
        })
    }

    /// `goals` are the labels that `skip` may name by now.
    pub(super) fn unconditionally(&mut self, mut block: &'a [Stmt], goals: &mut FxHashSet<LabelId>) {
        while !block.is_empty() {
            let (run, rest) =
                block.split_at(block.iter().position(|stmt| self.synchronises(stmt)).unwrap_or(block.len()));
            self.run(run, goals);
            match rest.first() {
                Some(Stmt::If(branch)) => self.both_arms(branch, goals),
                Some(Stmt::Loop(looped)) => self.whole_rounds(looped, goals),
                Some(Stmt::Call { result, function, arguments, .. }) => self.call(*result, *function, arguments, true),
                Some(Stmt::Builtin(call)) => self.builtin(call, true),
                _ => {}
            }
            block = rest.get(1..).unwrap_or_default();
        }
    }

    fn run(&mut self, run: &'a [Stmt], goals: &mut FxHashSet<LabelId>) {
        if run.is_empty() {
            return;
        }
        let (mut labels, mut targets) = (Vec::new(), Vec::new());
        walk(run, &mut |stmt| match stmt {
            Stmt::Label(label) => labels.push(*label),
            Stmt::Loop(looped) => targets.extend(self.stop_of(looped).map(|stop| stop.target)),
            _ => targets.extend(stmt.targets()),
        });
        for &label in labels.iter().filter(|label| goals.contains(label)) {
            self.frame.targeted.insert(label);
            self.line(format_args!("if (skip == {}) {{ skip = 0; goto l{label}; }}", goal(label)));
        }
        goals.extend(targets);
        self.frame.marks += 1;
        let mark = self.frame.marks;
        self.line(format_args!("if (skip) goto past{mark};"));
        self.frame.run = Some(Run { labels: labels.iter().chain(&self.frame.behind).copied().collect(), mark });
        self.frame.behind.extend(labels.into_iter().filter(|&label| self.module.labels[label].is_irregular));
        self.block(run);
        self.frame.run = None;
        self.line(format_args!("past{mark}:;"));
    }

    fn both_arms(&mut self, branch: &'a If, goals: &mut FxHashSet<LabelId>) {
        let (otherwise, end) = (u64::from(branch.id.0) * 4 + 2, u64::from(branch.id.0) * 4 + 3);
        let condition = format!("(!skip && {})", self.expr(&branch.condition));
        let condition = if self.analysis.agreement.votes_on(branch.id) { self.vote(&condition) } else { condition };
        self.line(format_args!("if (!{condition} & !skip) skip = {otherwise};"));
        self.unconditionally(&branch.then, goals);
        self.line(format_args!("skip = skip == 0 ? {end} : skip == {otherwise} ? 0 : skip;"));
        self.unconditionally(&branch.otherwise, goals);
        self.line(format_args!("skip = skip == {end} ? 0 : skip;"));
    }

    /// The group leaves the loop together, so it is idle or not as a whole when a round ends.
    fn whole_rounds(&mut self, looped: &'a Loop, goals: &mut FxHashSet<LabelId>) {
        // An optimiser that could follow the test would give the loop several exits, on which PoCL aborts.
        let again = format!("again{}", looped.id);
        self.line(format_args!("volatile int {again};\ndo {{"));
        if let Some(stop) = self.stop_of(looped) {
            let faulted = if stop.is_voted { self.vote("CLK__FAULTED") } else { "CLK__FAULTED".to_owned() };
            let code = format!("if (CLK__CAN_FAULT && {faulted} && !skip) skip = {};", goal(stop.target));
            self.line(format_args!("{}", self.checked(looped.stop, &code)));
            goals.insert(stop.target);
        }
        self.unconditionally(&looped.body, goals);
        self.line(format_args!(
            "{again} = !skip;\nbarrier(CLK_LOCAL_MEM_FENCE);\n}} while ({again});\nbarrier(CLK_LOCAL_MEM_FENCE);"
        ));
    }
}
