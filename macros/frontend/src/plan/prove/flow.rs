//! Statements: what holds on each path, and where paths meet.

use super::claims::Obligation;
use super::facts::ContextId;
use super::values::{Test, Value};
use super::{BUDGET, MAX_CALL_DEPTH, Prover};
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holder {
    Variable(VariableId),
    /// A private object that is only ever reached by its name.
    Object(ObjectId),
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// What is missing holds a value that is not known.
    pub values: BTreeMap<Holder, Value>,
    pub context: ContextId,
}

/// The states that have jumped to each label that is still to come.
pub(super) type Frame = FxHashMap<LabelId, State>;

impl Prover<'_> {
    pub(super) fn context(&self) -> ContextId {
        self.state.as_ref()?.context
    }

    pub(super) fn held(&self, holder: Holder) -> Value {
        self.state.as_ref().and_then(|state| state.values.get(&holder)).cloned().unwrap_or(Value::Unknown)
    }

    pub(super) fn hold(&mut self, holder: Holder, value: Value) {
        match (&mut self.state, value) {
            (None, _) => {}
            (Some(state), Value::Unknown) => drop(state.values.remove(&holder)),
            (Some(state), value) => drop(state.values.insert(holder, value)),
        }
    }

    pub(super) fn variable(&self, id: VariableId) -> Value {
        match self.setting.is_single[id] {
            true => self.singles.get(&id).cloned().unwrap_or(Value::Unknown),
            false => self.held(Holder::Variable(id)),
        }
    }

    pub(super) fn set(&mut self, id: VariableId, value: Value) {
        let ty = &self.module.variables[id].ty;
        let value = match (value, ty.integer_lanes()) {
            (Value::Unknown, Some(shape)) => Value::Integers(self.lanes(Value::Unknown, shape)),
            _ if *ty == Type::Foreign => Value::Unknown,
            (value, _) => value,
        };
        if self.setting.is_single[id] {
            self.singles.insert(id, value);
        } else {
            self.hold(Holder::Variable(id), value);
        }
    }

    pub(super) fn assume(&mut self, test: &Test) {
        let facts = self.facts_of(test);
        if let Some(state) = &mut self.state {
            state.context = self.bounds.facts.extend(state.context, &facts);
        }
    }

    /// A state that covers two. `test` holds on the first and not on the second.
    fn join(&mut self, test: &Test, a: Option<State>, b: Option<State>) -> Option<State> {
        let (a, b) = match (a, b) {
            (Some(a), Some(b)) => (a, b),
            (a, b) => return a.or(b),
        };
        let context = self.bounds.facts.common(a.context, b.context);
        let [a_facts, b_facts] = [&a, &b].map(|state| self.bounds.facts.since(context, state.context));
        self.work += a.values.len() / 8;
        let values = a.values.iter().filter_map(|(holder, value)| {
            Some((*holder, self.either(test, (value, &a_facts), (b.values.get(holder)?, &b_facts))))
        });
        Some(State { values: values.collect(), context })
    }

    /// Lets the current state reach a label too.
    pub(super) fn jump(&mut self, label: LabelId) {
        let earlier = self.frame.remove(&label);
        if let Some(both) = self.join(&Test::Unknown, earlier, self.state.clone()) {
            self.frame.insert(label, both);
        }
    }

    pub(super) fn run(&mut self, id: FunctionId, arguments: Vec<Value>) -> Value {
        let function = &self.module.functions[id];
        let is_regular = |body: &&Block| !self.module.has_irregular_label(body);
        let Some(body) =
            function.body.as_ref().filter(|_| self.work < BUDGET && self.depth < MAX_CALL_DEPTH).filter(is_regular)
        else {
            self.obligations.give_up(self.module, id);
            return Value::Unknown;
        };
        let inside = Some(State { values: BTreeMap::new(), context: self.context() });
        let caller = (std::mem::replace(&mut self.state, inside), std::mem::take(&mut self.frame));
        function.parameters.iter().zip(arguments).for_each(|(parameter, value)| self.set(parameter.variable, value));
        self.depth += 1;
        self.block(body);
        self.depth -= 1;
        let result = function.result.map_or(Value::Unknown, |result| self.variable(result));
        // What the callee learnt is dropped: a compiler may remove a call that could only loop for ever.
        (self.state, self.frame) = caller;
        result
    }

    fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Value {
        /// A small helper that gives an integer is likely to be computing an index.
        const MOST_CHECKS: usize = 24;
        let values: Vec<Value> = arguments.iter().map(|argument| self.named(argument)).collect();
        let function = &self.module.functions[id];
        let result = function.result.map(|result| &self.module.variables[result].ty);
        let is_wanted = result
            .is_some_and(|ty| !ty.is_float() && function.variables.len() + function.checks.len() <= 4 * MOST_CHECKS);
        if self.is_trial {
            return Value::Unknown;
        }
        let pointer = |value: &Value| if let Value::Pointer(pointer) = value { Some(*pointer) } else { None };
        let is_fixed =
            values.iter().filter_map(pointer).all(|pointer| self.bounds.sums.as_number(pointer.offset).is_some());
        if is_wanted || !is_fixed || !self.setting.is_rigid[id] {
            return self.run(id, values);
        }
        // Only its pointers bear on its guards, so one run serves every call that passes the same.
        let pointers: Vec<_> = values.iter().map(pointer).collect();
        if self.visited.insert((id, pointers.clone())) {
            let caller = self.state.replace(State::default());
            self.run(id, pointers.into_iter().map(|pointer| pointer.map_or(Value::Unknown, Value::Pointer)).collect());
            self.state = caller;
        }
        Value::Unknown
    }

    pub(super) fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    pub(super) fn statement(&mut self, stmt: &Stmt) {
        self.work += 1;
        match stmt {
            Stmt::Label(label) => {
                let (arrived, fallen) = (self.frame.remove(label), self.state.take());
                self.state = self.join(&Test::Unknown, arrived, fallen);
            }
            _ if self.state.is_none() => self.skip(stmt),
            Stmt::Assign { variable, lanes, value } => {
                let value = self.value(value);
                let value = if lanes.is_empty() { value } else { self.with_lanes(*variable, lanes, value) };
                self.set(*variable, value);
            }
            Stmt::Declare(object) => self.declare(*object),
            Stmt::Guard(access) => self.guard(*access),
            Stmt::Load { result, access } => {
                let value = self.load(*access);
                self.set(*result, value);
            }
            Stmt::Store { access, lanes, value } => {
                let value = self.named(value);
                self.store(*access, if lanes.is_empty() { value } else { Value::Unknown });
            }
            Stmt::Call { result, function, arguments, .. } => {
                let value = self.call(*function, arguments);
                result.iter().for_each(|&result| self.set(result, value.clone()));
            }
            Stmt::Builtin(call) => {
                call.values().for_each(|value| drop(self.value(value)));
                call.accesses
                    .iter()
                    .filter(|&&id| self.module.accesses[id].writes)
                    .for_each(|&id| self.store(id, Value::Unknown));
                call.result.iter().for_each(|&result| self.set(result, Value::Unknown));
            }
            Stmt::Opaque(_) => {}
            Stmt::If(branch) => drop(self.branch(branch)),
            Stmt::Loop(looped) => self.run_loop(looped),
            Stmt::Switch { value, cases, default } => self.switch(value, cases, *default),
            Stmt::Goto(label, _) => {
                self.jump(*label);
                self.state = None;
            }
        }
    }

    /// No work-item comes here, so the checks are not needed.
    fn skip(&mut self, stmt: &Stmt) {
        walk(std::slice::from_ref(stmt), &mut |stmt| {
            if let Stmt::Guard(access) = stmt {
                let access = &self.module.accesses[*access];
                access
                    .memory()
                    .map(|memory| memory.alignment)
                    .into_iter()
                    .chain([access.bounds])
                    .for_each(|check| self.oblige(check, Obligation::Met));
            }
        });
    }

    fn with_lanes(&mut self, variable: VariableId, picked: &[u8], value: Value) -> Value {
        let Some((scalar, count)) = self.module.variables[variable].ty.integer_lanes() else { return Value::Unknown };
        let mut lanes = self.lanes(self.variable(variable), (scalar, count));
        for (&lane, sum) in picked.iter().zip(self.lanes(value, (scalar, picked.len() as u8))) {
            lanes[usize::from(lane)] = sum;
        }
        Value::Integers(lanes)
    }

    /// Returns what holds where the first arm is taken.
    pub(super) fn branch(&mut self, branch: &If) -> Test {
        let test = self.test(&branch.condition);
        // A vote can send a work-item down the arm that its own condition did not choose.
        let test = if self.setting.analysis.agreement.votes_on(branch.id) { Test::Unknown } else { test };
        let (before, fixed) = (self.state.clone(), branch.condition.integer());
        self.work += before.as_ref().map_or(0, |state| state.values.len() / 8);
        self.state.take_if(|_| fixed == Some(0));
        self.assume(&test);
        self.block(&branch.then);
        let after_then = std::mem::replace(&mut self.state, before.filter(|_| fixed.is_none_or(|fixed| fixed == 0)));
        self.assume(&test.clone().not());
        self.block(&branch.otherwise);
        let after_otherwise = self.state.take();
        self.state = self.join(&test, after_then, after_otherwise);
        test
    }

    fn switch(&mut self, value: &Expr, cases: &[(Vec<Expr>, LabelId)], default: LabelId) {
        let (chosen, before) = (self.named(value), self.context());
        for (values, label) in cases {
            if let ([case], Value::Integers(lanes), Some((scalar, 1))) =
                (&values[..], &chosen, value.ty.integer_lanes())
            {
                let right = self.exact_value(case);
                self.assume(&Test::Compare(super::facts::Comparison {
                    op: BinaryOp::Equal,
                    left: lanes[0],
                    right,
                    scalar,
                }));
            }
            self.jump(*label);
            self.state.iter_mut().for_each(|state| state.context = before);
        }
        self.jump(default);
        self.state = None;
    }
}
