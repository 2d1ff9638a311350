//! Where the pointers of one function can point, whatever the order of its statements.

use super::{ObjectUse, Summary};
use crate::ir::*;
use cl_kernels_description::Table;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    Null,
    /// Whatever the caller passes at this position.
    Parameter(usize),
    Object(ObjectId),
    /// Whatever any pointer stored in memory points to. Pointers to `const` are kept apart,
    /// so that storing an input beside an output does not make the input written.
    Stored {
        to_const: bool,
    },
}

pub(crate) type Roots = BTreeSet<Root>;

pub(super) struct Pointers<'a> {
    pub module: &'a Module,
    pub summaries: &'a Table<FunctionId, Summary>,
    pub objects: &'a Table<ObjectId, ObjectUse>,
    pub variables: &'a mut Table<VariableId, Roots>,
    /// What the elements of each array of pointers can point into.
    pub tables: FxHashMap<ObjectId, Roots>,
}

impl Pointers<'_> {
    pub fn solve(&mut self, function: &Function, body: &[Stmt]) {
        for (position, parameter) in function.parameters.iter().enumerate() {
            self.variables[parameter.variable].insert(Root::Parameter(position));
        }
        let mut flows = Vec::new();
        walk(body, &mut |stmt| {
            let sets_pointer =
                |id: VariableId| matches!(self.module.variables[id].ty, Type::Pointer { .. } | Type::Foreign);
            if stmt.assigned(self.module).is_some_and(sets_pointer)
                || matches!(stmt, Stmt::Store { value, .. } if value.ty.is_pointer())
            {
                flows.push(stmt);
            }
        });
        let mut changed = true;
        while std::mem::take(&mut changed) {
            // Both ways, so that a chain of copies settles in one round whatever its direction.
            for stmt in flows.iter().chain(flows.iter().rev()) {
                changed |= self.flow(stmt);
            }
        }
    }

    /// Returns whether anything was learnt.
    fn flow(&mut self, stmt: &Stmt) -> bool {
        let variable = stmt.assigned(self.module);
        let roots = match stmt {
            Stmt::Assign { value, .. } | Stmt::Store { value, .. } => self.of(value),
            Stmt::Call { function, arguments, .. } => self.at_call(&self.summaries[*function].returned, arguments),
            Stmt::Load { access, .. } if self.table(*access).is_some() => {
                let known = self.table(*access).and_then(|table| self.tables.get(&table));
                known.into_iter().flatten().copied().chain([Root::Null]).collect()
            }
            _ => variable.map(|id| stored(&self.module.variables[id].ty)).into_iter().collect(),
        };
        let known = match (variable, stmt) {
            (Some(id), _) => &mut self.variables[id],
            (_, Stmt::Store { access, .. }) => match self.table(*access) {
                Some(table) => self.tables.entry(table).or_default(),
                None => return false,
            },
            _ => return false,
        };
        let before = known.len();
        known.extend(roots);
        known.len() > before
    }

    /// The array of pointers that an access is to, if nothing else can touch its elements.
    pub fn table(&self, access: AccessId) -> Option<ObjectId> {
        self.module.accesses[access].object().filter(|&id| self.objects[id].is_pointer_table)
    }

    /// What a pointer or an image can refer to.
    pub fn of(&self, value: &Expr) -> Roots {
        match (value.address(), value.variable()) {
            (Some(address), _) => self.of_base(address.base, stored(&value.ty)),
            (_, Some(id)) => self.of_base(Base::Variable(id), stored(&value.ty)),
            _ => Roots::new(),
        }
    }

    pub fn of_access(&self, access: AccessId) -> Roots {
        let base = self.module.accesses[access].memory().map(|memory| memory.address.base);
        base.map(|base| self.of_base(base, Root::Stored { to_const: false })).unwrap_or_default()
    }

    fn of_base(&self, base: Base, unknown: Root) -> Roots {
        match base {
            Base::Null => [Root::Null].into(),
            Base::Object(id) => [Root::Object(id)].into(),
            Base::Variable(id) => {
                let is_foreign = self.module.variables[id].ty == Type::Foreign;
                self.variables[id].iter().copied().chain(is_foreign.then_some(unknown)).collect()
            }
            Base::Unknown => [unknown].into(),
        }
    }

    /// A callee's roots in the caller's terms.
    pub fn at_call(&self, roots: &Roots, arguments: &[Expr]) -> Roots {
        let translate = |root: &Root| match root {
            Root::Parameter(position) => arguments.get(*position).map(|value| self.of(value)).unwrap_or_default(),
            other => [*other].into(),
        };
        roots.iter().flat_map(translate).collect()
    }
}

/// What a pointer of this type that comes from memory can point into.
pub(super) fn stored(ty: &Type) -> Root {
    Root::Stored { to_const: matches!(ty, Type::Pointer { to_const: true, .. }) }
}
