//! Statements, with control flow as the source has it.

use super::Emitter;
use super::expressions::lanes_suffix;
use super::hubs::Spoke;
use crate::ir::*;
use crate::plan::Stop;

/// Compilers limit how braces nest, so deeper branches are printed as jumps.
const MAX_DEPTH: usize = 32;

impl<'a> Emitter<'a> {
    pub(super) fn block(&mut self, block: &'a [Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    /// A function's body, with its barriers where the source has them.
    pub(super) fn as_written(&mut self, mut body: &'a [Stmt]) {
        self.frame.spokes.clear();
        // A helper with no barrier lies within its caller's bypass.
        let needs_bypass = self.frame.is_entry || self.analysis.synchronises(body);
        while !body.is_empty() {
            let (run, rest) = self.split_run(body);
            if !run.is_empty() {
                self.in_run(run, needs_bypass, |emitter, _| emitter.block(run));
            }
            rest.first().into_iter().for_each(|stmt| self.statement(stmt));
            body = rest.get(1..).unwrap_or_default();
        }
    }

    pub(super) fn nested(&mut self, block: &'a [Stmt]) {
        self.frame.depth += 1;
        self.block(block);
        self.frame.depth -= 1;
    }

    pub(super) fn statement(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::If(branch) => self.branch(branch),
            Stmt::Loop(looped) => {
                self.plan.fast_loops.get(&looped.id).into_iter().for_each(|fast| self.fast_copy(looped, fast));
                let again = self.through_hub(Spoke::Round(looped.id));
                match (&again, self.frame.past.filter(|_| !self.analysis.loops.always_ends(looped.id))) {
                    (Some(_), _) => self.line(format_args!("round{}: {{", looped.id)),
                    (None, Some(past)) => self.open_loop(looped, &format!("CLK__WITH_WAY_OUT(past{past})")),
                    (None, None) => self.open_loop(looped, ";;"),
                }
                self.stop(looped);
                self.in_loop(looped, |emitter| emitter.nested(&looped.body));
                self.line(format_args!("{}}}", again.unwrap_or_default()));
            }
            _ => self.simple_statement(stmt),
        }
    }

    /// Apart from [`Self::statement`] to keep its stack frame small.
    fn simple_statement(&mut self, stmt: &'a Stmt) {
        #[cfg(feature = "sanitize")]
        self.probe_before(stmt);
        match stmt {
            Stmt::Assign { variable, value, .. } if self.module.variables[*variable].ty.is_pointer() => {
                self.assign_pointer(*variable, value);
            }
            Stmt::Assign { variable, lanes, value } => match (self.expr(value), &lanes[..]) {
                (text, []) => self.assign_text(*variable, &text),
                (text, _) => self.line(format_args!("{}{} = {text};", self.variable(*variable), lanes_suffix(lanes))),
            },
            Stmt::Declare(object) => self.declare(*object),
            Stmt::Guard(access) => self.guard(*access),
            // Under a race, a second load could give another value than the one that was tested.
            Stmt::Load { access, .. } if self.is_loaded_early(*access) => {}
            Stmt::Load { result, access } => self.load(*result, *access),
            Stmt::Store { access, lanes, value } => self.store(*access, lanes, value),
            Stmt::Call { result, function, arguments, .. } => self.call(*result, *function, arguments, false),
            #[cfg(feature = "sanitize")]
            Stmt::Builtin(call) if matches!(call.effect, crate::builtins::Effect::Assertion(_)) => {}
            Stmt::Builtin(call) => self.builtin(call, false),
            Stmt::Switch { value, cases, default } => {
                let value = self.expr(value);
                self.line(format_args!("switch (CLK__HIDDEN({value})) {{"));
                for (values, label) in cases {
                    let values: Vec<String> = values.iter().map(|value| self.constant(value)).collect();
                    let jump = self.jump(*label);
                    self.line(format_args!("case {}: {jump}", values.join(" ... ")));
                }
                let jump = self.jump(*default);
                self.line(format_args!("default: {jump}\n}}"));
            }
            Stmt::Goto(label, _) => {
                let jump = self.jump(*label);
                self.line(format_args!("{jump}"));
            }
            // A jump backwards makes a loop, which must end after a fault like any other.
            Stmt::Label(label) if self.module.labels[*label].is_irregular => {
                let stop = self.frame.stop.map(|stop| self.stop_text(stop)).unwrap_or_default();
                self.line(format_args!("l{label}: CLK__IN_LOOP_OF_JUMPS {stop}"));
            }
            Stmt::Label(label) if self.frame.targeted.contains(label) => {
                if self.frame.reports_twice && self.frame.end == Some(*label) {
                    self.line(format_args!("CLK__FINISH"));
                }
                self.line(format_args!("{}:;", self.label(*label)))
            }
            Stmt::Label(_) | Stmt::Opaque(_) | Stmt::If(_) | Stmt::Loop(_) => {}
        }
        #[cfg(feature = "sanitize")]
        self.probe_after(stmt, false);
    }

    /// A statement that goes to `label`.
    pub(super) fn jump(&mut self, label: LabelId) -> String {
        let jump = self.leave_run(label).unwrap_or_else(|| {
            self.frame.targeted.insert(label);
            self.through_hub(Spoke::Label(label)).unwrap_or_else(|| format!("goto {};", self.label(label)))
        });
        match &self.frame.copy {
            Some(copy) if !copy.labels.contains(&label) => self.leave_copy(copy, jump),
            _ => jump,
        }
    }

    fn label(&self, label: LabelId) -> String {
        let is_copied = self.frame.copy.as_ref().is_some_and(|copy| copy.labels.contains(&label));
        format!("{}{label}", if is_copied { 'm' } else { 'l' })
    }

    /// Whether `yes` holds for any work-item of the group.
    pub(super) fn vote(&mut self, yes: &str) -> String {
        format!("{}(state, {yes})", self.define("clk__any".to_owned(), |_, _| include_str!("vote.cl").to_owned()))
    }

    fn branch(&mut self, branch: &'a If) {
        let (condition, id) = (self.expr(&branch.condition), branch.id);
        let condition = if self.analysis.agreement.votes_on(id) { self.vote(&condition) } else { condition };
        if self.frame.depth >= MAX_DEPTH {
            self.frame.marks += 1;
            let id = self.frame.marks;
            self.line(format_args!("if (!{condition}) goto else{id};"));
            self.block(&branch.then);
            self.line(format_args!("goto end{id};\nelse{id}:;"));
            self.block(&branch.otherwise);
            return self.line(format_args!("end{id}:;"));
        }
        self.line(format_args!("if ({condition}) {{"));
        self.nested(&branch.then);
        if !branch.otherwise.is_empty() {
            self.line(format_args!("}} else {{"));
            self.nested(&branch.otherwise);
        }
        self.line(format_args!("}}"));
    }

    /// Has `print` print a loop's body.
    pub(super) fn in_loop(&mut self, looped: &Loop, print: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.frame.hides_limits, self.analysis.loops.may_count_away(looped.id));
        print(self);
        self.frame.hides_limits = outer;
    }

    /// Prints the start of a `for` with these clauses.
    pub(super) fn open_loop(&mut self, looped: &Loop, clauses: &str) {
        self.unroll_hint(looped);
        self.line(format_args!("CLK__LOOP_HINT for ({clauses}) {{"));
    }

    fn unroll_hint(&mut self, looped: &Loop) {
        match &looped.unroll {
            Some(Unroll::Fully) => self.line(format_args!("#pragma unroll")),
            Some(Unroll::By(count)) => {
                let count = self.constant(count);
                self.line(format_args!("#pragma unroll ({count})"));
            }
            None => {}
        }
    }

    /// How a loop ends after a fault, unless no form needs it to.
    pub(super) fn stop_of(&self, looped: &Loop) -> Option<Stop> {
        self.plan.layout.stops.get(&looped.id).copied().filter(|_| !self.is_off(looped.stop))
    }

    /// Whether a function has a loop whose way to end after a fault passes `test`.
    pub(super) fn has_stop(&self, id: FunctionId, test: fn(Stop) -> bool) -> bool {
        let body = self.module.functions[id].body.as_deref().unwrap_or_default();
        self.plan.layout.jump_stops.get(&id).copied().is_some_and(test)
            || any(body, &|stmt| matches!(stmt, Stmt::Loop(looped) if self.stop_of(looped).is_some_and(test)))
    }

    fn stop(&mut self, looped: &Loop) {
        if let Some(stop) = self.stop_of(looped) {
            let text = self.stop_text(stop);
            self.line(format_args!("{}", self.checked(looped.stop, &text)));
        }
    }

    fn stop_text(&mut self, stop: Stop) -> String {
        let condition = match stop {
            Stop { is_voted: true, .. } => format!("CLK__CAN_FAULT && {}", self.vote("CLK__FAULTED")),
            Stop { waits: true, .. } => "CLK__ANY_FAULTED".to_owned(),
            _ => "CLK__FAULTED".to_owned(),
        };
        format!("if ({condition}) {}", self.jump(stop.target))
    }
}
