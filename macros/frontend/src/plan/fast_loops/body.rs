//! Follows the linear values through one round of a loop.

use super::linear::{Linear, Values, before_loop};
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Round<'a> {
    module: &'a Module,
    pub values: Values<'a>,
    /// The offsets of the accesses that are linear.
    pub offsets: FxHashMap<AccessId, Linear>,
    /// For those of the others in which only one index changes: the rest of the offset, and that term's position.
    pub bases: FxHashMap<AccessId, (Expr, usize)>,
    /// Each assignment so far, and how many there had been at the first jump to each label.
    assigned: Vec<VariableId>,
    jumps: FxHashMap<LabelId, usize>,
    /// Whether to fill in `offsets` and `bases`.
    notes_offsets: bool,
}

impl<'a> Round<'a> {
    /// At the start of any round, with each variable that every round changes by the same step.
    pub fn start(module: &'a Module, changed: &'a FxHashSet<VariableId>, body: &[Stmt]) -> Self {
        let candidates: std::collections::BTreeSet<_> = body.iter().filter_map(|stmt| stmt.assigned(module)).collect();
        let stepped = candidates.into_iter().filter_map(|id| {
            let variable = &module.variables[id];
            let first = before_loop(id, &variable.ty);
            let Type::Number(scalar, 1) = first.ty else { return None };
            variable.scope.filter(|_| !scalar.is_float())?;
            // With the variable's value standing for the round, the next value must be that plus a step.
            let mut trial =
                Self::new(module, changed, [(id, Linear::new(Expr::zero(&first.ty), Expr::literal(scalar, 1)))], false);
            trial.run(body);
            let mut next = trial.values.known.remove(&id)?;
            let is_stepped = next.step.integer() == Some(1)
                && next.conditions.iter().all(|condition| condition.step.integer() == Some(0));
            next.step = std::mem::replace(&mut next.first, first);
            is_stepped.then_some((id, next))
        });
        Self::new(module, changed, stepped, true)
    }

    fn new(
        module: &'a Module,
        changed: &'a FxHashSet<VariableId>,
        known: impl IntoIterator<Item = (VariableId, Linear)>,
        notes_offsets: bool,
    ) -> Self {
        let (values, (offsets, bases, assigned, jumps)) =
            (Values { changed, known: known.into_iter().collect() }, Default::default());
        Self { module, values, offsets, bases, assigned, jumps, notes_offsets }
    }

    /// Forgets what was assigned after the first `count` assignments.
    fn forget_since(&mut self, count: usize) {
        self.assigned[count..].iter().for_each(|id| drop(self.values.known.remove(id)));
    }

    pub fn run(&mut self, block: &[Stmt]) {
        for stmt in block {
            let before = self.assigned.len();
            match stmt {
                Stmt::If(branch) => {
                    for arm in [&branch.then, &branch.otherwise] {
                        let outside = self.values.clone();
                        self.run(arm);
                        self.values = outside;
                    }
                    self.forget_since(before);
                }
                Stmt::Loop(inner) => {
                    walk(&inner.body, &mut |stmt| self.assigned.extend(stmt.assigned(self.module)));
                    self.forget_since(before);
                    self.run(&inner.body);
                    self.forget_since(before);
                }
                Stmt::Label(label) => self.jumps.remove(label).into_iter().for_each(|count| self.forget_since(count)),
                Stmt::Guard(id) if self.notes_offsets => {
                    self.module.accesses[*id].memory().into_iter().for_each(|memory| self.note(*id, &memory.address));
                }
                _ => self.follow(stmt),
            }
        }
    }

    fn note(&mut self, id: AccessId, address: &Address) {
        match self.values.offset(self.module, address) {
            Some(offset) => drop(self.offsets.insert(id, offset)),
            None => self.bases.extend((0..address.terms.len()).find_map(|position| {
                let mut rest = address.clone();
                let base =
                    (rest.terms.remove(position).scale > 0).then(|| self.values.offset(self.module, &rest))??;
                (base.is_fixed() && base.conditions.is_empty()).then_some((id, (base.first, position)))
            })),
        }
    }

    fn follow(&mut self, stmt: &Stmt) {
        stmt.targets().into_iter().for_each(|label| _ = self.jumps.entry(label).or_insert(self.assigned.len()));
        let Some(id) = stmt.assigned(self.module).filter(|id| self.values.changed.contains(id)) else { return };
        let value = match stmt {
            Stmt::Assign { value, lanes, .. } if lanes.is_empty() && value.ty.is_pointer() => {
                value.address().and_then(|address| self.values.offset(self.module, address))
            }
            Stmt::Assign { value, lanes, .. } if lanes.is_empty() => self.values.of(value),
            _ => None,
        };
        self.assigned.push(id);
        match value {
            Some(value) => self.values.known.insert(id, value),
            None => self.values.known.remove(&id),
        };
    }
}
