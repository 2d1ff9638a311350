//! A function's body in which no barrier stands under a condition, so that a group goes through it in step.
//!
//! Nothing jumps over a barrier. A work-item that would, names its goal in `skip`, and walks on with
//! no effect until it comes there. This form serves kernels whose groups may part, and all kernels on
//! PoCL. Past a barrier that a group may skip, that driver sends every work-item the way that the first
//! one went, which drops the others' checks.
//!
//! A *run* is a stretch of statements with no barrier among them, which an idle work-item jumps over.

use super::Emitter;
use crate::ir::*;
use rustc_hash::FxHashSet;

impl<'a> Emitter<'a> {
    /// The value of `skip` on the way to a label.
    fn goal(&self, label: LabelId) -> String {
        if self.frame.end == Some(label) {
            "CLK__RETURNED".to_owned()
        } else {
            (u64::from(label.0) * 4 + 1).to_string()
        }
    }

    /// The statement that goes to `label`, if that lies beyond the run that is being printed.
    pub(super) fn leave_run(&self, label: LabelId) -> Option<String> {
        let past =
            self.frame.past.filter(|_| self.frame.run.as_ref().is_some_and(|within| !within.contains(&label)))?;
        Some(format!("{{ skip = {}; goto past{past}; }}", self.goal(label)))
    }

    /// The statements before the first one that synchronises, and the rest.
    pub(super) fn split_run(&self, block: &'a [Stmt]) -> (&'a [Stmt], &'a [Stmt]) {
        block.split_at(block.iter().position(|stmt| self.synchronises(stmt)).unwrap_or(block.len()))
    }

    /// Has `print` print a run, given the number of the `past` label that ends it.
    /// One that `needs_bypass` starts with a jump to there, which no work-item makes.
    pub(super) fn in_run(&mut self, run: &[Stmt], needs_bypass: bool, print: impl FnOnce(&mut Self, usize)) {
        self.frame.marks += 1;
        let mark = self.frame.marks;
        if needs_bypass {
            self.line(format_args!("CLK__BYPASS(past{mark})"));
        }
        self.hub(run, mark);
        self.frame.past = Some(mark);
        print(self, mark);
        self.frame.past = None;
        self.line(format_args!("past{mark}: {}", if needs_bypass { "CLK__JOIN" } else { ";" }));
    }

    pub(super) fn synchronises(&self, stmt: &Stmt) -> bool {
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

    /// A helper that `may_be_idle` is passed its caller's `skip`.
    pub(super) fn declare_skip(&mut self, may_be_idle: bool) {
        let skip = if may_be_idle { "idle == CLK__RETURNED ? idle : idle ? CLK__NOWHERE : 0" } else { "0" };
        self.line(format_args!("CLK__GOAL skip = {skip};"));
    }

    pub(super) fn in_step(&mut self, body: &'a [Stmt], may_part: bool) {
        (self.frame.may_part, self.frame.last_meeting) = (may_part, None);
        self.frame.behind.clear();
        self.frame.spokes.clear();
        let mut goals = FxHashSet::default();
        walk(body, &mut |stmt| match *stmt {
            Stmt::Label(label) if may_part && self.module.labels[label].is_irregular => drop(goals.insert(label)),
            _ => {}
        });
        if goals.is_empty() {
            self.unconditionally(body, &mut goals);
        } else {
            // A work-item that jumps back over a barrier walks to the end, and then the group starts again.
            self.rounds("again", |emitter| {
                emitter.unconditionally(body, &mut goals);
                emitter.line(format_args!("skip = skip ? skip : CLK__NOWHERE;"));
                emitter.any_in_step(body, "skip < CLK__NOWHERE")
            });
        }
        self.frame.may_part = false;
    }

    /// `goals` are the labels that `skip` may name by now.
    fn unconditionally(&mut self, mut block: &'a [Stmt], goals: &mut FxHashSet<LabelId>) {
        while !block.is_empty() {
            let (run, rest) = self.split_run(block);
            self.run(run, goals);
            match rest.first() {
                Some(Stmt::If(branch)) => self.both_arms(branch, goals),
                Some(stmt) => {
                    self.frame.behind.clear();
                    self.attend(stmt, goals);
                    self.frame.behind.clear();
                }
                None => {}
            }
            block = rest.get(1..).unwrap_or_default();
        }
    }

    /// A loop or a call that idle work-items go through too.
    fn attend(&mut self, stmt: &'a Stmt, goals: &mut FxHashSet<LabelId>) {
        match stmt {
            Stmt::Loop(looped) => self.whole_rounds(looped, goals),
            Stmt::Call { result, function, arguments, .. } => {
                self.call(*result, *function, arguments, true);
                // The helper did not finish, so its result is not what the proof takes it for.
                if self.frame.may_part {
                    self.set_skip("skip = state->has_parted ? CLK__NOWHERE : skip;");
                }
            }
            Stmt::Builtin(call) => match call.collective().filter(|_| self.frame.may_part) {
                Some(collective) => self.meet(call, collective),
                None => self.builtin(call, true),
            },
            _ => {}
        }
        #[cfg(feature = "sanitize")]
        self.probe_after(stmt, true);
    }

    fn run(&mut self, run: &'a [Stmt], goals: &mut FxHashSet<LabelId>) {
        if run.is_empty() {
            return;
        }
        let (mut labels, mut targets) = (Vec::new(), Vec::new());
        walk(run, &mut |stmt| match stmt {
            Stmt::Label(label) if self.frame.end != Some(*label) => labels.push(*label),
            Stmt::Loop(looped) => targets.extend(self.stop_of(looped).map(|stop| stop.target)),
            _ => targets.extend(stmt.targets()),
        });
        if targets.iter().any(|target| !labels.contains(target)) || labels.iter().any(|label| goals.contains(label)) {
            self.frame.last_meeting = None;
        }
        self.in_run(run, true, |emitter, mark| {
            for &label in labels.iter().filter(|label| goals.contains(label)) {
                emitter.frame.targeted.insert(label);
                emitter.line(format_args!("if (skip == {}) {{ skip = 0; goto l{label}; }}", emitter.goal(label)));
            }
            goals.extend(targets);
            emitter.line(format_args!("if (skip) goto past{mark};"));
            emitter.frame.run = Some(labels.iter().chain(&emitter.frame.behind).copied().collect());
            emitter.frame.behind.extend(labels.into_iter().filter(|&label| emitter.module.labels[label].is_irregular));
            emitter.block(run);
            emitter.frame.run = None;
        });
    }

    fn both_arms(&mut self, branch: &'a If, goals: &mut FxHashSet<LabelId>) {
        let (otherwise, end) = (u64::from(branch.id.0) * 4 + 2, u64::from(branch.id.0) * 4 + 3);
        let condition = format!("(!skip && {})", self.expr(&branch.condition));
        let condition = if self.analysis.agreement.votes_on(branch.id) { self.vote(&condition) } else { condition };
        self.set_skip(&format!("if (!{condition} & !skip) skip = {otherwise};"));
        self.unconditionally(&branch.then, goals);
        self.set_skip(&format!("skip = skip == 0 ? {end} : skip == {otherwise} ? 0 : skip;"));
        self.unconditionally(&branch.otherwise, goals);
        self.set_skip(&format!("skip = skip == {end} ? 0 : skip;"));
    }

    fn set_skip(&mut self, statement: &str) {
        self.frame.last_meeting = None;
        self.line(format_args!("{statement}"));
    }

    /// The group goes round while any of it is not idle. Unless it may part, that is all of it or none.
    fn whole_rounds(&mut self, looped: &'a Loop, goals: &mut FxHashSet<LabelId>) {
        self.rounds(&format!("again{}", looped.id), |emitter| {
            // A meeting ends the work of a group that has faulted.
            if let Some(stop) = emitter.stop_of(looped).filter(|_| !emitter.frame.may_part) {
                let faulted = if stop.is_voted { emitter.vote("CLK__FAULTED") } else { "CLK__FAULTED".to_owned() };
                let code = format!("if (CLK__CAN_FAULT && {faulted} && !skip) skip = {};", emitter.goal(stop.target));
                emitter.line(format_args!("{}", emitter.checked(looped.stop, &code)));
                goals.insert(stop.target);
            }
            emitter.in_loop(looped, |emitter| emitter.unconditionally(&looped.body, goals));
            match emitter.frame.may_part {
                false => "!skip".to_owned(),
                true if emitter.last_meeting_decides(&looped.body) => "state->is_attended".to_owned(),
                true => emitter.any_in_step(&looped.body, "!skip"),
            }
        });
    }

    /// `round` prints a loop's body, and returns the condition for another, which `again` holds.
    fn rounds(&mut self, again: &str, round: impl FnOnce(&mut Self) -> String) {
        self.set_skip(&format!("CLK__ROUND_FLAG {again};\ndo {{"));
        let goes_on = round(self);
        self.set_skip(&format!("{again} = {goes_on};\nCLK__DRIVER_BARRIER\n}} while ({again});\nCLK__DRIVER_BARRIER"));
    }
}
