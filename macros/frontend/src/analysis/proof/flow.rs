//! Statements: what holds on each path, and across a loop.

use super::steps::{Claim, Operation, Step, StepId};
use super::symbols::Facts;
use super::values::{Test, Value};
use super::{Outcome, Prover, Unprovable};
use crate::analysis::MAX_PRIVATE_BYTES;
use crate::model::AddressSpace;
use crate::typed::{
    BinaryOp, Expr, ExprKind, FunctionId, Initializer, Loop, Node, Stmt, StmtKind, Type, VariableId, Varies,
    integer_range,
};
use std::collections::BTreeMap;

/// Where a function's result is kept among its variables.
pub(super) const RESULT: VariableId = VariableId::MAX;

#[derive(Clone, Default)]
pub(super) struct State {
    /// A variable that is missing holds a value that is not known.
    pub variables: BTreeMap<VariableId, Value>,
    pub facts: Facts,
    pub is_unreachable: bool,
}

/// The states that jumps have left with.
#[derive(Default)]
pub(super) struct Exits {
    broke: Option<State>,
    continued: Option<State>,
    returned: Option<State>,
    /// The state at the start of the innermost `switch`.
    switched: Option<State>,
    /// What the function returns.
    result: Option<Type>,
}

/// How a loop changes a variable.
#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Rises,
    Falls,
    /// Towards zero.
    Shrinks,
    Other,
}

impl Prover<'_> {
    /// Makes the current state cover `other` too.
    pub(super) fn join(&mut self, other: Option<State>) {
        let Some(other) = other.filter(|other| !other.is_unreachable) else { return };
        if self.state.is_unreachable {
            self.state = other;
            return;
        }
        let own = std::mem::take(&mut self.state);
        self.state.facts = self.symbols.common(own.facts, other.facts);
        self.work += own.variables.len() / 16;
        for (id, value) in own.variables {
            if let Some(theirs) = other.variables.get(&id) {
                let joined = self.either(value, own.facts, theirs, other.facts);
                self.state.variables.insert(id, joined);
            }
        }
    }

    /// Runs `then` where `test` holds and `otherwise` where it does not.
    pub(super) fn branch(
        &mut self,
        test: &Test,
        then: impl FnOnce(&mut Self) -> Outcome<()>,
        otherwise: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let before = self.state.clone();
        self.assume(test, true);
        then(self)?;
        let after = std::mem::replace(&mut self.state, before);
        self.assume(test, false);
        otherwise(self)?;
        self.join(Some(after));
        Ok(())
    }

    /// Ends this path, adding it to `earlier` ones that went to the same place.
    fn leave(&mut self, earlier: Option<State>) -> Option<State> {
        self.join(earlier);
        let left = self.state.clone();
        self.state.is_unreachable = true;
        Some(left)
    }

    pub(super) fn run(&mut self, function: FunctionId, arguments: Vec<Value>) -> Outcome<Value> {
        let (parameters, body) = self.unit.functions[function].code().ok_or(Unprovable)?;
        let caller = (std::mem::take(&mut self.state.variables), std::mem::take(&mut self.exits));
        for (&id, argument) in parameters.iter().zip(arguments) {
            self.set(id, argument);
        }
        let result = &self.unit.functions[function].signature.result;
        self.exits.result = Some(result.clone());
        self.statement(body)?;
        if !self.state.is_unreachable {
            let missing = self.indeterminate(result);
            self.state.variables.insert(RESULT, missing);
        }
        let returned = self.exits.returned.take();
        self.state.variables.retain(|id, _| *id == RESULT);
        self.join(returned);
        let value = self.state.variables.remove(&RESULT);
        (self.state.variables, self.exits) = caller;
        Ok(value.unwrap_or(Value::Unknown))
    }

    pub(super) fn statement(&mut self, stmt: &Stmt) -> Outcome<()> {
        self.nested(|prover| prover.statement_here(stmt))
    }

    fn statement_here(&mut self, stmt: &Stmt) -> Outcome<()> {
        match &stmt.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => drop(self.value(expr)?),
            StmtKind::Block(statements) => statements.iter().try_for_each(|statement| self.statement(statement))?,
            StmtKind::Declaration(declaration) => {
                for declared in &declaration.variables {
                    let ty = &self.unit.variables[declared.variable].ty;
                    let value = match &declared.initializer {
                        Some(Initializer::Value(value)) if !ty.is_array() => self.value_as(value, ty)?,
                        None => self.indeterminate(ty),
                        Some(_) => declared
                            .values()
                            .iter()
                            .try_for_each(|value| self.value(value).map(drop))
                            .map(|()| Value::Unknown)?,
                    };
                    self.set(declared.variable, value);
                    if ty.space() == AddressSpace::Private
                        && matches!(self.unit.contents(ty).varies, Varies::WithConstant(_))
                    {
                        let (size, limit) = (self.size_of(ty)?, self.symbols.constant(MAX_PRIVATE_BYTES.into()));
                        self.claim_in_bounds(size, size, limit);
                    }
                }
            }
            StmtKind::If(condition, then, otherwise) => {
                let test = self.test(condition)?;
                self.branch(
                    &test,
                    |prover| prover.statement(then),
                    |prover| otherwise.iter().try_for_each(|other| prover.statement(other)),
                )?;
            }
            StmtKind::Loop(looped) => self.run_loop(looped)?,
            StmtKind::Switch(value, body) => {
                self.value(value)?;
                let outer = (self.exits.broke.take(), self.exits.switched.replace(self.state.clone()));
                self.state.is_unreachable = true;
                self.statement(body)?;
                let (broke, skipped) = (
                    std::mem::replace(&mut self.exits.broke, outer.0),
                    std::mem::replace(&mut self.exits.switched, outer.1),
                );
                self.join(broke);
                self.join(skipped);
            }
            StmtKind::Case(inner) => {
                self.join(self.exits.switched.clone());
                self.statement(inner)?;
            }
            StmtKind::Label(_) | StmtKind::Goto { .. } => return Err(Unprovable),
            StmtKind::Break => {
                let earlier = self.exits.broke.take();
                self.exits.broke = self.leave(earlier);
            }
            StmtKind::Continue => {
                let earlier = self.exits.continued.take();
                self.exits.continued = self.leave(earlier);
            }
            StmtKind::Return(value) => {
                let ty = self.exits.result.clone().unwrap_or_else(Type::unknown);
                let result = value.as_ref().map_or(Ok(Value::Unknown), |value| self.value_as(value, &ty))?;
                self.state.variables = [(RESULT, result)].into();
                let earlier = self.exits.returned.take();
                self.exits.returned = self.leave(earlier);
            }
        }
        Ok(())
    }

    /// Runs the body once, from a guess at what holds at the start of every round.
    fn run_loop(&mut self, looped: &Loop) -> Outcome<()> {
        looped.init.iter().try_for_each(|init| self.statement(init))?;
        let mut invariants = Vec::new();
        for (id, trend) in trends(looped) {
            if let Some(start) = self.state.variables.remove(&id) {
                invariants.extend(self.guess(id, start, trend).map(|interval| (id, interval)));
            }
        }
        let outer = (self.exits.broke.take(), self.exits.continued.take());
        if looped.tests_first {
            self.loop_test(looped)?;
        }
        self.statement(&looped.body)?;
        let continued = self.exits.continued.take();
        self.join(continued);
        looped.step.iter().try_for_each(|step| self.value(step).map(drop))?;
        if !looped.tests_first {
            self.loop_test(looped)?;
        }
        if !self.state.is_unreachable {
            for (id, interval) in invariants {
                let value = self.variable(id);
                self.claim_within(value, id, interval);
            }
        }
        self.state.is_unreachable = true;
        let broke = self.exits.broke.take();
        self.join(broke);
        (self.exits.broke, self.exits.continued) = outer;
        Ok(())
    }

    fn loop_test(&mut self, looped: &Loop) -> Outcome<()> {
        let Some(condition) = &looped.condition else { return Ok(()) };
        let test = self.test(condition)?;
        self.branch(
            &test,
            |_| Ok(()),
            |prover| prover.statement(&Stmt { kind: StmtKind::Break, extent: condition.extent }),
        )
    }

    /// Gives an integer that a loop changes an interval, which is claimed to hold each round.
    fn guess(&mut self, id: VariableId, start: Value, trend: Trend) -> Option<StepId> {
        let ty = &self.unit.variables[id].ty;
        let Some(scalar) = ty.integer() else {
            let unknown = self.indeterminate(ty);
            self.state.variables.insert(id, unknown);
            return None;
        };
        let first = self.integer(start.clone(), scalar);
        let first = self.symbols.interval(first, self.state.facts);
        let (low, high) = integer_range(scalar);
        let steps = &mut self.symbols.steps;
        let range = steps.add(Step::Range(if trend == Trend::Shrinks { 0 } else { low }, high));
        let interval = match trend {
            Trend::Rises => steps.apply(Operation::AtLeast, range, first),
            Trend::Falls | Trend::Shrinks => steps.apply(Operation::AtMost, range, first),
            Trend::Other => range,
        };
        let interval = steps.distinct(interval);
        self.claim_within(start, id, interval);
        let value = Value::Integer(self.symbols.fresh(interval));
        self.state.variables.insert(id, value);
        Some(interval)
    }

    fn claim_within(&mut self, value: Value, id: VariableId, interval: StepId) {
        if let Some(scalar) = self.unit.variables[id].ty.integer() {
            let value = self.integer(value, scalar);
            let value = self.symbols.interval(value, self.state.facts);
            self.symbols.steps.claim_if_used(interval, Claim::Subset(value, interval));
        }
    }
}

/// The variables that a loop assigns, and how.
fn trends(looped: &Loop) -> BTreeMap<VariableId, Trend> {
    let mut trends = BTreeMap::new();
    for part in looped.parts().skip(usize::from(looped.init.is_some())) {
        part.walk(&mut |node| {
            let Node::Expr(expr) = node else { return };
            let Some(id) = expr.target().and_then(|target| target.root().variable()) else { return };
            let trend = match step_operation(expr, id) {
                Some(BinaryOp::Add | BinaryOp::Multiply | BinaryOp::ShiftLeft) => Trend::Rises,
                Some(BinaryOp::Subtract) => Trend::Falls,
                Some(BinaryOp::Divide | BinaryOp::ShiftRight) => Trend::Shrinks,
                _ => Trend::Other,
            };
            trends
                .entry(id)
                .and_modify(|known| *known = if *known == trend { trend } else { Trend::Other })
                .or_insert(trend);
        });
    }
    trends
}

fn step_operation(change: &Expr, id: VariableId) -> Option<BinaryOp> {
    match &change.kind {
        ExprKind::Step { op, .. } | ExprKind::Assign(Some(op), ..) => Some(*op),
        ExprKind::Assign(None, _, value) => match &value.kind {
            ExprKind::Binary(op, left, _) if left.variable() == Some(id) => Some(*op),
            _ => None,
        },
        _ => None,
    }
}
