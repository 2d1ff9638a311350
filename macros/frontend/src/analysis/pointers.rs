//! Where the pointers of one function can point, whatever the order of its statements.

use super::Summary;
use crate::model::AddressSpace;
use crate::typed::{
    Expr, ExprKind, FILE_SCOPE, Initializer, Kind, Length, Node, Stmt, StmtKind, Type, Unit, VariableId, Varies,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    /// Whatever the caller passes at this position.
    Parameter(usize),
    Variable(VariableId),
    /// Whatever any pointer stored in memory points to. Pointers to `const` are kept apart,
    /// so that storing an input beside an output does not make the input written.
    Stored {
        to_const: bool,
    },
}

pub(super) type Roots = BTreeSet<Root>;

pub(super) struct Pointers<'a> {
    unit: &'a Unit,
    summaries: &'a [Summary],
    targets: FxHashMap<VariableId, Roots>,
    /// Each value that is assigned to a pointer variable.
    pub flows: Vec<(VariableId, &'a Expr)>,
}

/// Whether a pointer variable is no more than a name for values, which nothing else can change.
pub(crate) fn is_plain_pointer(unit: &Unit, id: VariableId) -> bool {
    let variable = &unit.variables[id];
    variable.ty.is_pointer()
        && !variable.addressed
        && variable.scope != FILE_SCOPE
        && variable.ty.space() == AddressSpace::Private
}

/// Whether a variable is a small private array of pointers to memory that outlasts any function.
/// If its elements are only read and assigned, nothing can forge them.
pub(crate) fn is_pointer_table(unit: &Unit, id: VariableId) -> bool {
    const LONGEST: u64 = 256;
    let ty = &unit.variables[id].ty;
    let Kind::Array(element, Length { value: Some(..=LONGEST), varies: Varies::No, .. }) = &ty.kind else {
        return false;
    };
    let lasts = |pointee: &Type| !matches!(pointee.space(), AddressSpace::Private | AddressSpace::Generic);
    ty.space() == AddressSpace::Private && element.pointee().is_some_and(lasts)
}

impl<'a> Pointers<'a> {
    pub fn solve(unit: &'a Unit, summaries: &'a [Summary], parameters: &[VariableId], body: &'a Stmt) -> Self {
        let seeds = parameters.iter().enumerate().map(|(position, &id)| (id, Roots::from([Root::Parameter(position)])));
        let mut pointers = Self { unit, summaries, targets: seeds.collect(), flows: Vec::new() };
        Node::Stmt(body).walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Assign(None, target, value), .. }) if target.ty.is_pointer() => {
                pointers.flows.extend(target.variable().map(|id| (id, &**value)));
            }
            Node::Stmt(Stmt { kind: StmtKind::Declaration(declaration), .. }) => {
                for declared in &declaration.variables {
                    if let Some(Initializer::Value(value)) = &declared.initializer
                        && value.ty.is_pointer()
                    {
                        pointers.flows.push((declared.variable, value));
                    }
                }
            }
            _ => {}
        });
        let mut changed = true;
        while std::mem::take(&mut changed) {
            // Both ways, so that a chain of copies settles in one round whatever its direction.
            for index in (0..pointers.flows.len()).chain((0..pointers.flows.len()).rev()) {
                let (id, value) = pointers.flows[index];
                let roots = pointers.of(value);
                let known = pointers.targets.entry(id).or_default();
                let before = known.len();
                known.extend(roots);
                changed |= known.len() > before;
            }
        }
        pointers
    }

    pub fn of_variable(&self, id: VariableId) -> Roots {
        self.targets.get(&id).cloned().unwrap_or_default()
    }

    /// What a pointer or an image can refer to.
    pub fn of(&self, value: &Expr) -> Roots {
        let stored = || {
            let to_const = value.ty.pointee().is_some_and(|pointee| pointee.is_read_only());
            Roots::from([Root::Stored { to_const }])
        };
        match &value.kind {
            ExprKind::Variable(id) => {
                let mut roots = self.of_variable(*id);
                if value.ty.is_unknown() || (value.ty.is_pointer() && !is_plain_pointer(self.unit, *id)) {
                    roots.extend(stored());
                }
                roots
            }
            ExprKind::Decay(place) | ExprKind::AddressOf(place) => self.of_place(place),
            ExprKind::Convert(operand) if operand.ty.is_pointer() => self.of(operand),
            ExprKind::Step { target, .. } | ExprKind::Assign(Some(_), target, _) => self.of(target),
            ExprKind::Assign(None, _, value) => self.of(value),
            ExprKind::Binary(_, left, right) => self.of(if left.ty.is_pointer() { left } else { right }),
            ExprKind::Comma(list) => list.last().map(|last| self.of(last)).unwrap_or_default(),
            ExprKind::Conditional(condition, then, otherwise) => {
                let mut roots = self.of(otherwise);
                roots.extend(self.of(then.as_ref().unwrap_or(condition)));
                roots
            }
            ExprKind::Call(id, arguments) => self.at_call(&self.summaries[*id].returned, arguments),
            _ if self.unit.is_null(value) => Roots::new(),
            _ => stored(),
        }
    }

    /// The objects that a place can be part of.
    pub fn of_place(&self, place: &Expr) -> Roots {
        match (place.root().variable(), place.through_pointer()) {
            (Some(id), _) => Roots::from([Root::Variable(id)]),
            (_, Some(pointer)) => self.of(pointer),
            _ => Roots::new(),
        }
    }

    /// A callee's roots in the caller's terms.
    pub fn at_call<'r>(&self, roots: impl IntoIterator<Item = &'r Root>, arguments: &[Expr]) -> Roots {
        let mut translated = Roots::new();
        for root in roots {
            match root {
                Root::Parameter(position) => {
                    translated.extend(arguments.get(*position).map(|value| self.of(value)).unwrap_or_default())
                }
                other => drop(translated.insert(*other)),
            }
        }
        translated
    }
}
