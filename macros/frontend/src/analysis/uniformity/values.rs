//! How far each value can differ within a group.

use super::taint::{Level, Taint};
use super::{Holder, Walker};
use crate::builtins::{CollectiveKind, Effect};
use crate::ir::*;
use crate::model::AddressSpace;
use cl_kernels_description::proof::Query;
use std::rc::Rc;

impl Walker<'_> {
    pub(super) fn value(&self, expr: &Expr) -> Taint {
        let mut taint = Taint::default();
        expr.walk(&mut |part| match &*part.node {
            Node::Variable(id) | Node::Pointer(Address { base: Base::Variable(id), .. }) => taint.add(&self.variable(*id)),
            Node::WorkItem(Query::GlobalId | Query::LocalId, axis) if self.kernel.required_size(*axis) != Some(1) => {
                taint.add(&Taint::of(Level::ById, false));
            }
            // Each work-item's private memory is at an address of its own.
            Node::Bits(pointer) | Node::SamePointer(pointer, _) if matches!(pointer.ty, Type::Pointer { space, .. } if is_private(space)) => {
                taint.add(&Taint::of(Level::Unknown, false));
            }
            _ => {}
        });
        taint
    }

    fn variable(&self, id: VariableId) -> Taint {
        match self.frame.temporaries.get(&id) {
            Some(taint) => taint.clone(),
            None => self.held(Holder::Variable(id)),
        }
    }

    fn held(&self, holder: Holder) -> Taint {
        self.frame.state.get(&holder).cloned().unwrap_or_default().with(&self.frame.lost)
    }

    fn set(&mut self, holder: Holder, taint: Taint) {
        match (holder, taint.with(&self.presence())) {
            (Holder::Variable(id), taint) if self.module.variables[id].scope.is_none() => {
                self.frame.temporaries.entry(id).or_default().add(&taint);
            }
            (_, taint) if taint == Taint::default() => drop(self.frame.state.remove(&holder)),
            (_, taint) => drop(self.frame.state.insert(holder, taint)),
        }
    }

    /// What picks the place of an access, and whether it can fail.
    fn address(&self, access: AccessId) -> Taint {
        let mut taint = match self.module.accesses[access].memory().map(|memory| memory.address.base) {
            Some(Base::Variable(id)) => self.variable(id),
            _ => Taint::default(),
        };
        let is_aligned = |memory: &Memory| memory.address.step_alignment() >= memory.align;
        taint.loaded |=
            !(self.module.is_evidently_inside(access) && self.module.accesses[access].memory().is_some_and(is_aligned));
        Stmt::Guard(access).each_expr(self.module, &mut |expr| taint.add(&self.value(expr)));
        taint
    }

    fn load(&self, id: AccessId) -> Taint {
        let access = &self.module.accesses[id];
        let content = match (&access.target, access.object()) {
            (Target::Lane { vector, .. }, _) => self.variable(*vector),
            (Target::Memory(memory), Some(object))
                if matches!(memory.space, AddressSpace::Private | AddressSpace::Constant) =>
            {
                let held = self.held(Holder::Object(object));
                let may_change = self.objects[object].escapes && memory.space == AddressSpace::Private;
                if may_change { held.with(&self.through_pointers).with(&Taint::of(Level::Uniform, true)) } else { held }
            }
            (Target::Memory(memory), _) if is_private(memory.space) => Taint::of(Level::Unknown, true),
            _ => Taint::of(Level::Racy, true),
        };
        content.with(&self.address(id))
    }

    fn store(&mut self, id: AccessId, value: &Taint) {
        let (access, taint) = (&self.module.accesses[id], self.address(id).with(value));
        match (&access.target, access.object()) {
            (Target::Lane { vector, .. }, _) => self.set(Holder::Variable(*vector), taint),
            (Target::Memory(memory), _) if !is_private(memory.space) => {}
            (_, Some(object)) => self.set(Holder::Object(object), self.held(Holder::Object(object)).with(&taint)),
            (Target::Memory(_), None) => self.store_through_pointer(&taint),
            (Target::Pixel { .. }, _) => {}
        }
    }

    fn store_through_pointer(&mut self, taint: &Taint) {
        // Not `ById`: that would warn about variables that the pointer never reaches.
        let mut stored = self.presence().with(taint);
        stored.level = stored.level.min(Level::Unknown);
        self.through_pointers.add(&stored);
    }

    /// Follows a statement that neither jumps nor branches.
    pub(super) fn effect(&mut self, stmt: &Stmt) {
        let taint = match stmt {
            Stmt::Assign { lanes, value, .. } if lanes.is_empty() => self.value(value),
            Stmt::Assign { variable, value, .. } => self.value(value).with(&self.variable(*variable)),
            Stmt::Load { access, .. } => self.load(*access),
            Stmt::Call { function, arguments, .. } => {
                self.call(*function, arguments.iter().map(|argument| self.value(argument)).collect())
            }
            Stmt::Builtin(call) => self.builtin(call),
            Stmt::Store { access, value, .. } => return self.store(*access, &self.value(value)),
            Stmt::Declare(object) => return self.set(Holder::Object(*object), Taint::default()),
            _ => return,
        };
        if let Some(variable) = stmt.assigned(self.module) {
            self.set(Holder::Variable(variable), taint);
        }
    }

    pub(super) fn call(&mut self, id: FunctionId, arguments: Vec<Taint>) -> Taint {
        let function = &self.module.functions[id];
        let Some(body) = &function.body else { return Taint::of(Level::Unknown, true) };
        let (presence, cause) = (self.presence(), self.cause());
        let cause = std::mem::replace(&mut self.cause, cause);
        let caller = (std::mem::take(&mut self.control), std::mem::take(&mut self.frame), cause);
        for (parameter, taint) in function.parameters.iter().zip(arguments) {
            self.set(Holder::Variable(parameter.variable), taint);
        }
        (self.control, self.frame.synchronises) = (presence, self.summaries[id].synchronises);
        self.depth += 1;
        self.block(body);
        self.depth -= 1;
        let result = function.result.map(|result| self.variable(result).with(&self.frame.lost));
        (self.control, self.frame, self.cause) = caller;
        result.unwrap_or_default()
    }

    fn builtin(&mut self, call: &BuiltinCall) -> Taint {
        let operands =
            call.values().map(|value| self.value(value)).chain(call.accesses.iter().map(|&id| self.address(id)));
        let given = operands.fold(Taint::default(), |all, taint| all.with(&taint));
        if let Some(collective) = call.collective() {
            let level = self.gather();
            // A sub-group function under a condition on ids is often right, so it draws no warning.
            if level == Level::ById && call.effect != Effect::Unknown {
                let cause = self.cause();
                self.verdict.divergent.get_or_insert((Rc::clone(&call.name), call.span, cause));
            }
            if level != Level::Uniform && collective.kind == CollectiveKind::Other {
                self.refuse(&format!("calls `{}` where only part of a group may be", call.name), call.span);
            }
        }
        let (result, stored) = match call.effect {
            Effect::Dimensions | Effect::OutPointer | Effect::Store(_) => (given.clone(), given),
            Effect::LinearId => return Taint::of(Level::ById, false),
            Effect::GroupValue => return Taint::of(Level::Racy, true),
            Effect::Load(_) => return call.accesses.iter().fold(given, |taint, &id| taint.with(&self.load(id))),
            Effect::ReadImage => return given.with(&Taint::of(Level::Racy, true)),
            Effect::AsyncCopy if given.level > Level::Racy => {
                self.refuse("has an asynchronous copy whose arguments may differ within a group", call.span);
                return given;
            }
            Effect::AsyncCopy | Effect::WaitEvents | Effect::SubGroupShape => return Taint::default(),
            _ => (Taint::of(Level::Unknown, true), Taint::of(Level::Unknown, true)),
        };
        call.accesses.iter().for_each(|&id| self.store(id, &stored));
        if call.values().any(|value| matches!(value.ty, Type::Pointer { space, .. } if is_private(space))) {
            self.store_through_pointer(&stored);
        }
        result
    }
}

fn is_private(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Private | AddressSpace::Generic)
}
