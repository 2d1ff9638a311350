//! How far each expression's value can differ within a group.

use super::Walker;
use super::taint::{Level, Taint};
use crate::analysis::effects::is_collective;
use crate::builtins::{Effect, Query};
use crate::model::AddressSpace;
use crate::typed::{Expr, ExprKind, FILE_SCOPE, FunctionId, Node};

impl Walker<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Taint {
        if self.is_exhausted(expr.extent.start) {
            return Taint::default();
        }
        match &expr.kind {
            ExprKind::Variable(_)
            | ExprKind::Deref(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. }
            | ExprKind::Lane(..) => self.address(expr).with(&self.content(expr)),
            ExprKind::Decay(place) | ExprKind::AddressOf(place) => self.address(place),
            ExprKind::Assign(None, target, value) => {
                let taint = self.value(value);
                self.assign(target, taint)
            }
            ExprKind::Assign(Some(_), target, value) => {
                let taint = self.value(value).with(&self.content(target));
                self.assign(target, taint)
            }
            ExprKind::Step { target, .. } => self.assign(target, self.content(target)),
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                let taint = self.value(left);
                self.either(&taint, Some(Node::Expr(right)), None)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let taint = self.value(condition);
                self.either(&taint, then.as_deref().map(Node::Expr), Some(Node::Expr(otherwise)))
            }
            ExprKind::Call(id, arguments) => self.call(*id, arguments, expr.extent.start),
            ExprKind::Builtin { name, effect, arguments } => self.builtin(expr, name, *effect, arguments),
            ExprKind::Opaque(_) | ExprKind::Invalid => Taint::of(Level::Unknown, true),
            // Each work-item's private memory is at an address of its own.
            _ if !expr.ty.is_pointer() && takes_private_address(expr) => {
                self.children(Node::Expr(expr)).with(&Taint::of(Level::Unknown, false))
            }
            _ => self.children(Node::Expr(expr)),
        }
    }

    /// Evaluates the pointers and indices that pick a place.
    fn address(&mut self, place: &Expr) -> Taint {
        match &place.kind {
            ExprKind::Variable(_) => Taint::default(),
            ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } => self.address(base),
            ExprKind::Lane(base, index) => self.address(base).with(&self.value(index)),
            ExprKind::Deref(_) | ExprKind::Index(..) => self.children(Node::Expr(place)),
            _ => self.value(place),
        }
    }

    /// What a place holds, were its address uniform.
    fn content(&self, place: &Expr) -> Taint {
        let root = place.root();
        match (&root.kind, root.ty.space()) {
            (ExprKind::Variable(id), AddressSpace::Private) => {
                let mut taint = self.state.get(id).cloned().unwrap_or_default();
                if self.unit.variables[*id].addressed {
                    taint.add(&self.through_pointers);
                    taint.loaded = true;
                }
                // A `goto` may have skipped or repeated any assignment.
                if self.frame.returned.level == Level::Unknown && self.unit.variables[*id].scope != FILE_SCOPE {
                    taint.add(&self.frame.returned);
                }
                taint
            }
            (ExprKind::Variable(_), AddressSpace::Constant) => Taint::of(Level::Uniform, root.ty.is_array()),
            (ExprKind::Variable(_) | ExprKind::Deref(_) | ExprKind::Index(..), space) => loaded_from(space),
            _ => Taint::default(),
        }
    }

    fn assign(&mut self, target: &Expr, value: Taint) -> Taint {
        let taint = value.with(&self.address(target));
        match (target.root().variable(), target.ty.space()) {
            (Some(id), AddressSpace::Private) if target.variable().is_some() => self.set(id, taint.clone()),
            (Some(id), AddressSpace::Private) => self.set(id, self.content(target).with(&taint)),
            (_, space) => self.store(space, &taint),
        }
        taint
    }

    fn store(&mut self, space: AddressSpace, taint: &Taint) {
        if matches!(space, AddressSpace::Private | AddressSpace::Generic) {
            // Not `ById`: that would warn about variables that the pointer never reaches.
            let mut stored = self.presence().with(taint);
            stored.level = stored.level.min(Level::Unknown);
            self.through_pointers.add(&stored);
        }
    }

    pub(super) fn call(&mut self, id: FunctionId, arguments: &[Expr], token: usize) -> Taint {
        let taints: Vec<Taint> = arguments.iter().map(|argument| self.value(argument)).collect();
        let Some((parameters, body)) = self.unit.functions[id].code() else { return Taint::of(Level::Unknown, true) };
        if self.is_exhausted(token) {
            return Taint::default();
        }
        let presence = self.presence();
        let state = parameters.iter().copied().zip(taints).collect();
        let caller = (
            std::mem::replace(&mut self.state, state),
            std::mem::replace(&mut self.control, presence),
            std::mem::take(&mut self.frame),
        );
        self.frame.synchronises = self.summaries[id].synchronises;
        self.depth += 1;
        self.statement(body);
        self.depth -= 1;
        let result = std::mem::take(&mut self.frame.result);
        (self.state, self.control, self.frame) = caller;
        result
    }

    fn builtin(&mut self, call: &Expr, name: &str, effect: Effect, arguments: &[Expr]) -> Taint {
        let given = self.children(Node::Expr(call));
        let token =
            call.extent.indices().find(|&token| *self.unit.tokens[token].text == *name).unwrap_or(call.extent.start);
        if is_collective(name, effect) {
            // A sub-group function under a condition on ids is often right, so it draws no warning.
            self.gather(token, effect != Effect::Unknown);
        }
        let spaces = || arguments.iter().filter_map(|argument| Some(argument.ty.pointee()?.space()));
        match effect {
            Effect::Pure | Effect::Prefetch => given,
            Effect::WorkItem(Query::GlobalId | Query::LocalId) if self.has_one_item(arguments.first()) => given,
            Effect::WorkItem(Query::GlobalId | Query::LocalId | Query::LinearId) => {
                Taint::of(Level::ById, given.loaded)
            }
            Effect::WorkItem(_) => given,
            Effect::GroupValue => Taint::of(Level::Racy, true),
            Effect::Load(_) => spaces().fold(given, |taint, space| taint.with(&loaded_from(space))),
            Effect::ReadImage => given.with(&Taint::of(Level::Racy, true)),
            Effect::AsyncCopy if given.level > Level::Racy => {
                self.verdict.obstacle.get_or_insert((
                    "has an asynchronous copy whose arguments may differ within a group".to_owned(),
                    token,
                ));
                given
            }
            Effect::AsyncCopy | Effect::WaitEvents => Taint::default(),
            Effect::OutPointer | Effect::Store(_) => {
                spaces().for_each(|space| self.store(space, &given));
                given
            }
            _ => {
                let unknown = Taint::of(Level::Unknown, true);
                spaces().for_each(|space| self.store(space, &unknown));
                unknown
            }
        }
    }

    /// Whether `reqd_work_group_size` makes groups one work-item wide in this dimension.
    fn has_one_item(&self, dimension: Option<&Expr>) -> bool {
        let size = || {
            let dimension = usize::try_from(self.unit.fixed_integer(dimension?)?).ok()?;
            self.unit.functions[self.kernel].required_local_size?.get(dimension).copied()
        };
        size() == Some(crate::typed::Constant::fixed(1))
    }
}

fn loaded_from(space: AddressSpace) -> Taint {
    let is_shared = !matches!(space, AddressSpace::Private | AddressSpace::Generic);
    Taint::of(if is_shared { Level::Racy } else { Level::Unknown }, true)
}

fn takes_private_address(expr: &Expr) -> bool {
    let (ExprKind::Convert(operand) | ExprKind::Binary(_, operand, _)) = &expr.kind else { return false };
    operand.ty.pointee().is_some_and(|pointee| matches!(pointee.space(), AddressSpace::Private | AddressSpace::Generic))
}
