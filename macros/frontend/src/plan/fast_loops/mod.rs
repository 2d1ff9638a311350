//! Second copies of loops, with few checks or none, which a work-item runs if a test before the loop allows it.
//!
//! The copy runs a number of rounds that is known beforehand, so it needs no stop. An access that moves by a
//! fixed step is tested at its two ends. In a loop that only reads, any other is clamped into its object; if one
//! had to be, the results are dropped and the loop itself runs, which finds the fault.

mod body;
mod linear;
mod neighbours;

pub(crate) use linear::Stays;

use super::{Decision, Layout};
use crate::analysis::Analysis;
use crate::builtins::Effect;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use crate::typed::integer_range;
use body::Round;
use cl_kernels_description::Table;
use linear::{Linear, Values, combined, converted};
use neighbours::Neighbour;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// A larger body is not worth building twice.
const MOST_STATEMENTS: usize = 400;

pub(crate) struct FastLoop {
    /// The position of the loop's test. What comes before it gives the same in every round.
    pub test: usize,
    /// Loads of variables that the loop leaves unchanged. The copy makes them once, before the test that relies on them.
    pub early_loads: Vec<(VariableId, AccessId)>,
    /// The loop makes `distance / step` rounds, rounded up, if both are positive `int`s and the conditions
    /// hold up to its last test.
    pub distance: Expr,
    pub step: Expr,
    pub conditions: Vec<Stays>,
    /// The accesses that are tested before the loop, with their offsets.
    pub ranges: BTreeMap<AccessId, Linear>,
    /// Those that are clamped. Where only one index changes, with the rest of the offset and that term's position.
    pub clamped: BTreeMap<AccessId, Option<(Expr, usize)>>,
    /// The clamped accesses that can share a clamp.
    pub neighbours: BTreeMap<AccessId, Neighbour>,
    /// The variables to set back, if an access was clamped.
    pub restored: Vec<VariableId>,
    /// The accesses that some form tests. With none of their checks on, the copy is left out.
    pub guarded: Vec<AccessId>,
    /// Whether the copy can fault, or go on after it should have.
    pub runs_on: bool,
}

pub(super) struct Finder<'a> {
    pub module: &'a Module,
    pub analysis: &'a Analysis,
    pub layout: &'a Layout,
    pub decisions: &'a Table<CheckId, Decision>,
}

impl Finder<'_> {
    pub fn find(&self) -> FxHashMap<BranchId, FastLoop> {
        let mut found = FxHashMap::default();
        for (_, function) in self.module.functions.entries().filter(|(id, _)| !self.layout.jump_stops.contains_key(id))
        {
            self.search(function.body.as_deref().unwrap_or_default(), &mut found);
        }
        found
    }

    /// Inner loops come first, and no copy holds another.
    fn search(&self, block: &[Stmt], found: &mut FxHashMap<BranchId, FastLoop>) {
        for stmt in block {
            match stmt {
                Stmt::If(branch) => {
                    [&branch.then, &branch.otherwise].into_iter().for_each(|arm| self.search(arm, found))
                }
                Stmt::Loop(looped) => {
                    let before = found.len();
                    self.search(&looped.body, found);
                    if found.len() == before {
                        found.extend(self.fast_loop(looped).map(|fast| (looped.id, fast)));
                    }
                }
                _ => {}
            }
        }
    }

    fn is_guarded(&self, id: AccessId) -> bool {
        self.module.accesses[id].checks().any(|check| self.decisions[check] != Decision::Off)
    }

    fn stops(&self, looped: &Loop) -> bool {
        self.layout.stops.contains_key(&looped.id) && self.decisions[looped.stop] != Decision::Off
    }

    fn fast_loop(&self, looped: &Loop) -> Option<FastLoop> {
        let (module, (test, condition)) = (self.module, looped.test()?);
        let (head, body) = (&looped.body[..test], &looped.body[test + 1..]);
        let mut all = Vec::new();
        walk(body, &mut |stmt| all.push(stmt));
        let accesses = all.iter().filter_map(|stmt| if let Stmt::Guard(id) = stmt { Some(*id) } else { None });
        let guarded: Vec<AccessId> = accesses.filter(|&id| self.is_guarded(id)).collect();
        if guarded.is_empty() || all.len() > MOST_STATEMENTS || self.analysis.synchronises(&looped.body) {
            return None;
        }
        let early_loads: Vec<(VariableId, AccessId)> = all
            .iter()
            .filter_map(|stmt| match **stmt {
                Stmt::Load { result, access }
                    if module.is_evidently_inside(access)
                        && !self.is_guarded(access)
                        && self.is_steady(access, &all) =>
                {
                    Some((result, access))
                }
                _ => None,
            })
            .collect();
        let mut changed: FxHashSet<VariableId> = all.iter().filter_map(|stmt| stmt.assigned(module)).collect();
        early_loads.iter().for_each(|(result, _)| _ = changed.remove(result));
        if !self.is_invariant(head, &changed, &all) {
            return None;
        }

        let mut round = Round::start(module, &changed, body);
        let (distance, step, conditions) = count(&round.values, condition)?;
        round.run(body);
        let (testable, others): (Vec<_>, Vec<_>) = guarded.iter().partition(|&&id| self.has_known_object(id, &changed));
        let ranges: BTreeMap<_, _> = testable.iter().filter_map(|id| round.offsets.remove_entry(id)).collect();
        let can_repeat = others.is_empty() && all.iter().all(|stmt| self.only_reads(stmt));
        let clamped = testable.into_iter().filter(|id| can_repeat && !ranges.contains_key(id));
        let clamped: BTreeMap<_, _> = clamped.map(|id| (id, round.bases.remove(&id))).collect();
        let runs_on =
            ranges.len() < guarded.len() || all.iter().any(|stmt| matches!(stmt, Stmt::Call { .. } | Stmt::Loop(_)));
        let mut restored: Vec<VariableId> =
            changed.iter().copied().filter(|&id| module.variables[id].scope.is_some()).collect();
        restored.sort_unstable();
        let is_faster = !ranges.is_empty() || !clamped.is_empty() || self.stops(looped);
        is_faster.then_some(FastLoop {
            test,
            early_loads,
            distance,
            step,
            conditions,
            ranges,
            neighbours: neighbours::find(module, &clamped),
            clamped,
            restored,
            guarded,
            runs_on,
        })
    }

    /// Whether an access has a fixed size, and an object that is the same in every round.
    fn has_known_object(&self, id: AccessId, changed: &FxHashSet<VariableId>) -> bool {
        self.module.accesses[id].memory().is_some_and(|memory| {
            let moves = matches!(memory.address.base, Base::Variable(id) if changed.contains(&id) && self.analysis.fixed_root(id).is_none());
            // A private object may not exist yet, so it has no address to test.
            let has_address = self.layout.is_aligned[id] || !matches!(memory.space, AddressSpace::Private | AddressSpace::Generic);
            memory.bytes.integer().is_some_and(|bytes| bytes > 0) && has_address && !moves
        })
    }

    /// Whether a load gives the same in every round in which it has the same address, barring a race.
    fn is_steady(&self, id: AccessId, body: &[&Stmt]) -> bool {
        let Some(memory) = self.module.accesses[id].memory().filter(|memory| !memory.is_volatile) else { return false };
        let own = self.module.accesses[id]
            .object()
            .filter(|&object| memory.space == AddressSpace::Private && !self.analysis.objects[object].escapes);
        let changes = |stmt: &&Stmt| match (stmt, own) {
            (Stmt::Declare(object), _) => {
                self.module.accesses[id].object().is_none_or(|own| own == *object) && is_private(memory.space)
            }
            (Stmt::Guard(other), Some(_)) => {
                self.module.accesses[*other].writes && self.module.accesses[*other].object() == own
            }
            (_, Some(_)) => false,
            (Stmt::Guard(other), None) => {
                let other = &self.module.accesses[*other];
                other.writes
                    && other.memory().is_some_and(|other| {
                        other.space == memory.space || [other.space, memory.space].contains(&AddressSpace::Generic)
                    })
            }
            (Stmt::Call { .. } | Stmt::Builtin(_), None) => !self.only_reads(stmt),
            _ => false,
        };
        memory.space == AddressSpace::Constant || !body.iter().any(changes)
    }

    fn is_invariant(&self, head: &[Stmt], changed: &FxHashSet<VariableId>, body: &[&Stmt]) -> bool {
        let module = self.module;
        head.iter().all(|stmt| {
            let mut varies = stmt.assigned(module).is_some_and(|id| module.variables[id].scope.is_some());
            stmt.each_expr(module, &mut |expr| varies |= expr.reads(&|id| changed.contains(&id)));
            let Stmt::Guard(id) = stmt else { return !varies };
            let is_fixed =
                |memory: &Memory| !matches!(memory.address.base, Base::Variable(id) if changed.contains(&id));
            !varies && module.accesses[*id].memory().is_some_and(is_fixed) && self.is_steady(*id, body)
        })
    }

    /// Whether a statement changes only variables, and ends whatever they hold.
    fn only_reads(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Store { .. } | Stmt::Opaque(_) => false,
            Stmt::Guard(id) => self.module.accesses[*id].memory().is_none_or(|memory| !memory.is_volatile),
            Stmt::Builtin(call) => matches!(call.effect, Effect::Load(_) | Effect::ReadImage),
            Stmt::Loop(inner) => self.analysis.loops.is_short(inner.id),
            Stmt::Call { function, .. } => self.module.reached_from(&[*function]).into_iter().all(|id| {
                let function = &self.module.functions[id];
                let is_harmless = |stmt: &Stmt| match stmt {
                    Stmt::Guard(id) => !self.is_guarded(*id) && self.only_reads(stmt),
                    Stmt::Store { access, .. } => {
                        self.module.accesses[*access].object().is_some_and(|object| function.objects.contains(&object))
                    }
                    Stmt::Call { .. } => true,
                    _ => self.only_reads(stmt),
                };
                !self.layout.jump_stops.contains_key(&id)
                    && !any(function.body.as_deref().unwrap_or_default(), &|stmt| !is_harmless(stmt))
            }),
            _ => true,
        }
    }
}

fn is_private(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Private | AddressSpace::Generic)
}

/// The distance, step and conditions of a [`FastLoop`] that goes on while `condition` holds.
fn count(values: &Values<'_>, condition: &Expr) -> Option<(Expr, Expr, Vec<Stays>)> {
    use BinaryOp::*;
    let Node::Binary(op, left, right, _) = &*condition.node else { return None };
    let (scalar, _) = left.ty.integer_lanes()?;
    let (left, right) = (values.of(left)?, values.of(right)?);
    let (counter, limit, side) = if right.is_fixed() { (left, right, 1) } else { (right, left, -1) };
    let (low, high) = integer_range(if let Type::Chosen(chosen) = &counter.first.ty { chosen.least } else { scalar });
    let counter = Some(counter)
        .filter(|counter| !counter.is_fixed() && limit.is_fixed() && limit.conditions.is_empty())?
        .within((low.max(-INDEX_LIMIT), high.min(INDEX_LIMIT)), 0);
    let (sign, slack) = match op {
        Less | LessOrEqual => (side, *op == LessOrEqual),
        Greater | GreaterOrEqual => (-side, *op == GreaterOrEqual),
        NotEqual => (counter.step.integer().filter(|step| step.abs() == 1)?, false),
        _ => return None,
    };
    let [sign, slack] = [sign, slack.into()].map(|number| Expr::literal(Scalar::Long, number));
    let distance =
        combined(Multiply, &combined(Subtract, &converted(&limit.first, &Type::LONG), &counter.first), &sign);
    Some((combined(Add, &distance, &slack), combined(Multiply, &counter.step, &sign), counter.conditions))
}
