//! Loops. A trial run of the body shows how a round changes each variable, and the real run then
//! stands for every round at once.

use super::Prover;
use super::bounds::{Carried, Trend};
use super::claims::Obligation;
use super::facts::{Comparison, Fact, Relation};
use super::flow::{Holder, State};
use super::sums::{Atom, AtomId, Counter, Gates, Range, SumId};
use super::values::{Pointer, Value};
use crate::ir::*;
use crate::model::Scalar;
use cl_kernels_description::proof::Interval;
use std::collections::BTreeMap;
use std::rc::Rc;

/// An integer variable, or the offset of a pointer that stays in its object.
struct Stepped {
    variable: VariableId,
    scalar: Scalar,
    trend: Trend,
    /// Whether the loop only adds to it and subtracts from it.
    is_additive: bool,
    before: Value,
    start: SumId,
    /// What stands for it at the start of the trial round.
    placeholder: SumId,
    /// What each round adds, if that is the same every time.
    step: Option<SumId>,
}

impl Stepped {
    fn holding(&self, sum: SumId) -> Value {
        match self.before {
            Value::Pointer(pointer) => Value::Pointer(Pointer { offset: sum, ..pointer }),
            _ => Value::Integers(vec![sum]),
        }
    }
}

/// What a trial run has shown.
struct Trial {
    /// Each with the sum that it tests, less its variable.
    counters: Vec<Counting>,
    /// The values after the loop that are known exactly.
    results: Vec<(VariableId, Value)>,
}

struct Counting {
    counter: Rc<Counter>,
    /// Which variable it is, what its test adds to that, and -1 if it falls.
    stepped: usize,
    offset: SumId,
    sign: i128,
    /// Where in the body it is tested.
    position: usize,
}

impl Prover<'_> {
    pub(super) fn run_loop(&mut self, looped: &Loop) {
        let first = self.bounds.sums.atoms.next_id();
        let mut stepped = self.forget_changed(looped);
        let outside = (!self.is_trial).then(|| (self.state.clone(), self.frame.clone()));
        let was_trial = std::mem::replace(&mut self.is_trial, true);
        let trial = self.try_round(looped, &mut stepped, first);
        self.is_trial = was_trial;
        if let Some(outside) = outside {
            (self.state, self.frame) = outside;
            self.run_rounds(looped, &stepped, &trial.counters);
        }
        if let Some(after) = self.frame.get_mut(&looped.exit) {
            after.values.extend(trial.results.into_iter().map(|(variable, value)| (Holder::Variable(variable), value)));
        }
        self.state = None;
    }

    /// Makes all that the loop changes unknown, and returns the variables that it may only step.
    fn forget_changed(&mut self, looped: &Loop) -> Vec<Stepped> {
        let mut changed: BTreeMap<Holder, Option<BinaryOp>> = BTreeMap::new();
        walk(&looped.body, &mut |stmt| {
            self.work += 1;
            let (holder, op) = match (stmt, stmt.assigned(self.module)) {
                (_, Some(variable)) => (Holder::Variable(variable), step_operation(stmt, variable)),
                (Stmt::Declare(object), _) => (Holder::Object(*object), None),
                (Stmt::Guard(access), _) if self.module.accesses[*access].writes => {
                    match self.module.accesses[*access].object() {
                        Some(object) => (Holder::Object(object), None),
                        None => return,
                    }
                }
                _ => return,
            };
            let both = |known: Option<BinaryOp>| match (known?, op?) {
                (a, b) if a == b => Some(a),
                // Stands for any mixture of the two.
                (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::BitXor, BinaryOp::Add | BinaryOp::Subtract) => {
                    Some(BinaryOp::BitXor)
                }
                _ => None,
            };
            changed.entry(holder).and_modify(|known| *known = both(*known)).or_insert(op);
        });
        changed.into_iter().filter_map(|(holder, op)| self.forget(holder, op)).collect()
    }

    fn forget(&mut self, holder: Holder, op: Option<BinaryOp>) -> Option<Stepped> {
        let before = self.state.as_mut()?.values.remove(&holder)?;
        let Holder::Variable(variable) = holder else { return None };
        let (scalar, start) = match (&before, self.module.variables[variable].ty.integer_lanes()) {
            (Value::Pointer(pointer), _) if op.is_some() => (Scalar::Long, pointer.offset),
            (_, Some((scalar, 1))) => (scalar, self.integer(before.clone(), scalar)),
            _ => {
                self.set(variable, Value::Unknown);
                return None;
            }
        };
        let trend = match op {
            Some(BinaryOp::Add | BinaryOp::Multiply | BinaryOp::ShiftLeft) => Trend::Rises,
            Some(BinaryOp::Subtract) => Trend::Falls,
            Some(BinaryOp::Divide | BinaryOp::ShiftRight) => Trend::Shrinks,
            _ => Trend::Other,
        };
        let is_additive = matches!(op, Some(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::BitXor));
        let placeholder = self.bounds.sums.unknown(scalar);
        let stepped = Stepped { variable, scalar, trend, is_additive, before, start, placeholder, step: None };
        self.hold(holder, stepped.holding(placeholder));
        Some(stepped)
    }

    /// The value of a stepped variable in `state`.
    fn sum_in(&mut self, state: &State, stepped: &Stepped) -> SumId {
        match state.values.get(&Holder::Variable(stepped.variable)) {
            Some(Value::Pointer(pointer)) => pointer.offset,
            value => self.integer(value.cloned().unwrap_or(Value::Unknown), stepped.scalar),
        }
    }

    /// How far a variable has moved since the round began, if nothing that the loop changes decides that.
    fn progress(&mut self, state: &State, stepped: &Stepped, first: AtomId) -> Option<SumId> {
        let now = self.sum_in(state, stepped);
        let change = self.bounds.sums.wrapping_plus(now, -1, stepped.placeholder, stepped.scalar);
        self.bounds.sums.is_older_than(change, first).then_some(change)
    }

    /// A work-item that has faulted may leave at the start of any round.
    fn may_stop(&mut self, looped: &Loop) {
        self.setting.layout.stop_target(looped.id).into_iter().for_each(|label| self.jump(label));
    }

    fn try_round(&mut self, looped: &Loop, stepped: &mut [Stepped], first: AtomId) -> Trial {
        let context = self.context();
        let inner: Vec<LabelId> = looped
            .body
            .iter()
            .filter_map(|stmt| if let Stmt::Label(label) = stmt { Some(*label) } else { None })
            .collect();
        let mut exits = 0;
        walk(&looped.body, &mut |stmt| exits += usize::from(stmt.targets().contains(&looped.exit)));
        let has_one_exit = exits == 1 && self.setting.layout.stop_target(looped.id) != Some(looped.exit);
        self.may_stop(looped);
        // What every round that goes on has tested, and whether the loop ends just when that fails.
        let mut passed: Vec<(Comparison, usize, bool)> = Vec::new();
        for (position, stmt) in looped.body.iter().enumerate() {
            let (Stmt::If(branch), true) = (stmt, self.state.is_some()) else {
                self.statement(stmt);
                continue;
            };
            let is_bypassed = inner.iter().any(|label| self.frame.contains_key(label));
            let test = self.branch(branch);
            let (goes_on, label) = match (&branch.then[..], &branch.otherwise[..]) {
                ([], [Stmt::Goto(label, _)]) => (test, label),
                ([Stmt::Goto(label, _)], []) => (test.not(), label),
                _ => continue,
            };
            if !is_bypassed && !inner.contains(label) {
                let is_exit =
                    has_one_exit && *label == looped.exit && matches!(goes_on, super::values::Test::Compare(_));
                passed.extend(goes_on.comparisons().into_iter().map(|comparison| (comparison, position, is_exit)));
            }
        }
        let end = self.state.take();
        for variable in stepped.iter_mut() {
            variable.step =
                end.as_ref().map_or(Some(self.bounds.sums.number(0)), |end| self.progress(end, variable, first));
        }
        let mut trial = Trial { counters: Vec::new(), results: Vec::new() };
        for (comparison, position, is_exit) in passed.into_iter().filter(|_| end.is_some()) {
            let mut sides = [comparison, comparison.mirrored()].into_iter();
            let Some(counting) = sides.find_map(|comparison| self.counting(comparison, stepped, first, context)) else {
                continue;
            };
            if let Some(after) = self.frame.get(&looped.exit).filter(|_| is_exit).cloned() {
                trial.results = self.results(&counting.counter, stepped, &after, first);
            }
            trial.counters.push(Counting { position, ..counting });
        }
        trial
    }

    /// The counter that `comparison` tests on its left side, if it does.
    fn counting(
        &mut self,
        comparison: Comparison,
        stepped: &[Stepped],
        first: AtomId,
        context: super::facts::ContextId,
    ) -> Option<Counting> {
        let sums = &mut self.bounds.sums;
        let (position, offset) = stepped.iter().enumerate().find_map(|(position, variable)| {
            let offset = sums.plus(comparison.left, -1, variable.placeholder)?;
            sums.is_older_than(offset, first).then_some((position, offset))
        })?;
        let (variable, range) = (&stepped[position], Range::Type(comparison.scalar));
        let step = variable.step.filter(|_| sums.is_older_than(comparison.right, first))?;
        let (sign, slack) = match comparison.op {
            BinaryOp::Less => (1, 0),
            BinaryOp::LessOrEqual => (1, 1),
            BinaryOp::Greater => (-1, 0),
            BinaryOp::GreaterOrEqual => (-1, 1),
            BinaryOp::NotEqual => (sums.as_number(step).filter(|step| step.abs() == 1)?, 0),
            _ => return None,
        };
        let (zero, right) = (sums.number(0), sums.exact(comparison.right, range));
        let (start, limit) = (sums.plus(variable.start, 1, offset)?, sums.plus_number(right, sign * slack));
        let beyond = sums.plus(limit, 1, step)?;
        let last = sums.plus_number(beyond, -sign);
        let own = Range::Type(variable.scalar);
        let gates: Gates =
            vec![(start, range), (last, range), (variable.start, own), (sums.plus(last, -1, offset)?, own)];
        let [first, limit, step] = [start, limit, step].map(|sum| sums.plus(zero, sign, sum));
        let counter = Counter {
            first: first?,
            limit: limit?,
            step: step?,
            gates,
            must_meet: comparison.op == BinaryOp::NotEqual,
            context,
        };
        Some(Counting { counter: Rc::new(counter), stepped: position, offset, sign, position: 0 })
    }

    /// A variable's value after this many rounds.
    fn after(&mut self, variable: &Stepped, step: SumId, rounds: SumId) -> SumId {
        let moved = self.bounds.sums.wrapping_times(rounds, step, variable.scalar);
        self.bounds.sums.wrapping_plus(variable.start, 1, moved, variable.scalar)
    }

    /// How many times a counter passes its test.
    fn rounds(&mut self, counter: &Rc<Counter>) -> SumId {
        let gates = counter.gates.iter().map(|gate| gate.0);
        let operands: Vec<SumId> = [counter.first, counter.limit, counter.step].into_iter().chain(gates).collect();
        self.bounds.sums.derived(Atom::Rounds(Rc::clone(counter)), &operands, Interval::NOT_NEGATIVE, false)
    }

    /// What the variables end as, in a loop that only `counter` ends.
    fn results(
        &mut self,
        counter: &Rc<Counter>,
        stepped: &[Stepped],
        at_exit: &State,
        first: AtomId,
    ) -> Vec<(VariableId, Value)> {
        let rounds = self.rounds(counter);
        let result = |variable: &Stepped| {
            let (whole, last) =
                (self.after(variable, variable.step?, rounds), self.progress(at_exit, variable, first)?);
            Some((variable.variable, variable.holding(self.bounds.sums.wrapping_plus(whole, 1, last, variable.scalar))))
        };
        stepped.iter().filter_map(result).collect()
    }

    fn run_rounds(&mut self, looped: &Loop, stepped: &[Stepped], counters: &[Counting]) {
        let before = self.context();
        let totals: Vec<SumId> = counters.iter().map(|counting| self.rounds(&counting.counter)).collect();
        let bounding = counters.iter().map(|counting| Rc::clone(&counting.counter)).collect();
        let round = self.bounds.sums.fresh(Atom::Round(bounding), Interval::NOT_NEGATIVE, false);
        self.oblige(looped.stop, if counters.is_empty() { Obligation::Never } else { Obligation::FewRounds(round) });
        let (mut values, mut carried) = (Vec::new(), Vec::new());
        for variable in stepped {
            let id = self.bounds.carried.next_id();
            let sums = &mut self.bounds.sums;
            let current = match variable.step {
                Some(step) => self.after(variable, step, round),
                None if variable.is_additive && !counters.is_empty() => {
                    let drift = sums.fresh(Atom::Drift(id), Interval::ANY, false);
                    sums.wrapping_plus(variable.start, 1, drift, variable.scalar)
                }
                None => sums.fresh(
                    Atom::Carried(id),
                    Range::Type(variable.scalar).interval(),
                    variable.trend == Trend::Other,
                ),
            };
            if variable.step.is_none() {
                let Stepped { scalar, trend, start, .. } = *variable;
                carried.push((
                    self.bounds.carried.push(Carried {
                        scalar,
                        trend,
                        start: (start, before),
                        current,
                        next: None,
                        round,
                    }),
                    variable,
                ));
            }
            self.hold(Holder::Variable(variable.variable), variable.holding(current));
            values.push(current);
        }
        counters.iter().for_each(|counting| {
            self.assume_counts(counting, values[counting.stepped], &stepped[counting.stepped], round)
        });
        self.may_stop(looped);
        for (position, stmt) in looped.body.iter().enumerate() {
            self.statement(stmt);
            for (_, &total) in counters.iter().zip(&totals).filter(|(counting, _)| counting.position == position) {
                self.assume_passed(round, total);
            }
        }
        let Some(end) = self.state.take() else { return };
        for (id, variable) in carried {
            self.bounds.carried[id].next = Some((self.sum_in(&end, variable), end.context));
        }
    }

    /// Notes that this round is not the last one, in which the test fails.
    fn assume_passed(&mut self, round: SumId, total: SumId) {
        if let (Some(sum), Some(state)) = (self.bounds.sums.plus(total, -1, round), &mut self.state) {
            let relation = Relation::Within(Interval::new(1, Interval::ANY.high()));
            let fact = self.bounds.facts.intern(Fact { sum, relation, gates: Gates::new() });
            state.context = self.bounds.facts.extend(state.context, &[fact]);
        }
    }

    /// Notes that a counter lies between its first and last values, unless the number of rounds says as much.
    fn assume_counts(&mut self, counting: &Counting, value: SumId, variable: &Stepped, round: SumId) {
        let (sums, counter) = (&mut self.bounds.sums, &counting.counter);
        let (Some(step), zero) = (variable.step, sums.number(0)) else { return };
        let moved = match sums.as_number(step) {
            Some(_) if sums.is_uniform(counter.first) => return,
            Some(step) => sums.plus(zero, step, round),
            None => Some(sums.wrapping_times(round, step, variable.scalar)),
        };
        // The variable's sum must be that very number, and not just have its bits.
        let is_exact = moved.and_then(|moved| sums.plus(variable.start, 1, moved)) == Some(value);
        let tested = sums.plus(value, 1, counting.offset).and_then(|tested| sums.plus(zero, counting.sign, tested));
        if let (Some(sum), Some(state), true) = (tested, &mut self.state, is_exact) {
            let fact = self.bounds.facts.intern(Fact {
                sum,
                relation: Relation::Counts(Rc::clone(counter)),
                gates: Gates::new(),
            });
            state.context = self.bounds.facts.extend(state.context, &[fact]);
        }
    }
}

/// The operation by which `stmt` makes a variable's new value from its old one.
fn step_operation(stmt: &Stmt, variable: VariableId) -> Option<BinaryOp> {
    let Stmt::Assign { value, .. } = stmt else { return None };
    match &*value.unconverted().node {
        Node::Pointer(address) => (address.base == Base::Variable(variable)).then_some(BinaryOp::Add),
        &Node::Binary(op, ..) => (op != BinaryOp::BitXor && is_stepped(value, op, variable)).then_some(op),
        _ => None,
    }
}

/// Whether `value` is `variable`, changed only by operations of the kind of `op`.
fn is_stepped(value: &Expr, op: BinaryOp, variable: VariableId) -> bool {
    let is_additive = |op| matches!(op, BinaryOp::Add | BinaryOp::Subtract);
    match &*value.unconverted().node {
        Node::Binary(inner, left, right, _) if *inner == op || (is_additive(op) && is_additive(*inner)) => {
            let commutes = matches!(inner, BinaryOp::Add | BinaryOp::Multiply);
            is_stepped(left, op, variable) || (commutes && is_stepped(right, op, variable))
        }
        _ => value.unconverted().variable() == Some(variable),
    }
}
