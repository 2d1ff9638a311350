//! Finds what the instrumenter could not check. It relies on none of this being present.

use super::pointers::{Pointers, Root, is_plain_pointer, is_pointer_table};
use super::{Summary, barriers};
use crate::builtins::Effect;
use crate::model::AddressSpace;
use crate::typed::{Expr, ExprKind, FILE_SCOPE, Function, Kind, Node, Stmt, StmtKind, Type, Unit, VariableId};

/// CPU drivers put private variables on a thread's stack, and do not check that they fit.
pub(crate) const MAX_PRIVATE_BYTES: u64 = 64 << 10;

const STORED_POINTER: &str = "keeps a pointer in memory";

type Hazard = (String, usize);

/// The function's first hazard. Also counts its private memory into `summary`.
pub(super) fn find(
    unit: &Unit,
    function: &Function,
    pointers: &Pointers<'_>,
    summary: &mut Summary,
    summaries: &[Summary],
) -> Option<Hazard> {
    let (parameters, body) = function.code()?;
    let mut found = parameters.iter().find_map(|&id| Some((variable(unit, id)?.to_owned(), unit.variables[id].token)));
    Node::Stmt(body).walk(&mut |node| {
        if let Node::Stmt(Stmt { kind: StmtKind::Declaration(declaration), .. }) = node {
            let types = declaration.variables.iter().map(|declared| &unit.variables[declared.variable].ty);
            let sizes = types.filter(|ty| ty.space() == AddressSpace::Private).filter_map(|ty| unit.layout(ty));
            summary.private_bytes =
                sizes.fold(summary.private_bytes, |total, layout| total.saturating_add(layout.size));
        }
        if found.is_none() {
            let what = match node {
                Node::Expr(expr) if barriers::is_chosen_by_operator(summaries, expr) => {
                    Some("reaches a barrier through `?:`, `&&` or `||`".to_owned())
                }
                Node::Expr(expr) => expression(unit, expr),
                Node::Stmt(stmt) => statement(unit, stmt).map(str::to_owned),
            };
            found = what.map(|what| (what, node.extent().start));
        }
    });
    let deepest = function.calls().iter().map(|call| summaries[call.0].private_bytes).max();
    summary.private_bytes = summary.private_bytes.saturating_add(deepest.unwrap_or(0));
    found.or_else(|| misuse(unit, function, pointers, summary))
}

fn variable(unit: &Unit, id: VariableId) -> Option<&'static str> {
    let ty = &unit.variables[id].ty;
    match ty.pointee().unwrap_or(ty).innermost().kind {
        Kind::Unknown | Kind::Opaque(_) | Kind::Pipe(..) => Some("uses a type that cannot be checked"),
        _ if ty.is_pointer() && !is_plain_pointer(unit, id) => Some(STORED_POINTER),
        _ => None,
    }
}

fn statement(unit: &Unit, stmt: &Stmt) -> Option<&'static str> {
    match &stmt.kind {
        StmtKind::Declaration(declaration) => declaration.variables.iter().find_map(|declared| {
            let holds_pointer = declared.values().iter().any(|value| value.ty.is_pointer())
                && !is_plain_pointer(unit, declared.variable)
                && !is_pointer_table(unit, declared.variable);
            variable(unit, declared.variable).or(holds_pointer.then_some(STORED_POINTER))
        }),
        StmtKind::Loop(looped) => {
            let Some(Stmt { kind: StmtKind::Declaration(declaration), .. }) = &looped.init else { return None };
            let mut spaces = declaration
                .variables
                .iter()
                .map(|declared| unit.variables[declared.variable].ty.pointee().map(Type::space));
            let first = spaces.next()?;
            spaces.any(|space| space != first).then_some("declares a pointer and a number in one `for`")
        }
        _ => None,
    }
}

fn expression(unit: &Unit, expr: &Expr) -> Option<String> {
    let what = match &expr.kind {
        _ if exposes_pointer_table(unit, expr) => {
            "does more with an array of pointers than read and assign its elements"
        }
        ExprKind::Index(table, _) if is_table_start(unit, table) => return None,
        ExprKind::Invalid => "has an expression that cannot be checked",
        ExprKind::Variable(id) if matches!(expr.ty.kind, Kind::Sampler) => {
            let variable = &unit.variables[*id];
            (variable.sampler.is_none() && !variable.is_parameter).then_some(ODD_SAMPLER)?
        }
        ExprKind::Variable(id) => variable(unit, *id)?,
        ExprKind::MakeSampler(None) => ODD_SAMPLER,
        ExprKind::Deref(_) | ExprKind::Index(..) | ExprKind::Member { .. } if expr.ty.is_pointer() => {
            "loads a pointer from memory"
        }
        ExprKind::Deref(_) | ExprKind::Index(..) if unit.layout(expr.ty.innermost()).is_none() => {
            "accesses memory of an unknown type"
        }
        ExprKind::CompoundLiteral(values)
            if expr.ty.is_pointer() || values.iter().any(|value| value.ty.is_pointer()) =>
        {
            STORED_POINTER
        }
        ExprKind::Statements(_) if expr.ty.is_pointer() => "gets a pointer from a statement expression",
        ExprKind::Conditional(..) | ExprKind::Comma(_) if expr.ty.is_unknown() && has_pointer_operand(expr) => {
            INTEGER_POINTER
        }
        ExprKind::Decay(place) | ExprKind::AddressOf(place) => address(place)?,
        ExprKind::Convert(operand) => conversion(unit, operand, &expr.ty)?,
        ExprKind::Assign(_, target, _) if target.variable().is_none() => match target.ty.kind {
            Kind::Record(id) if unit.records[id].scope != FILE_SCOPE => {
                "copies into memory a struct that is defined inside a function"
            }
            Kind::Unknown | Kind::Atomic(_) => "assigns to memory of a type that cannot be checked",
            _ => return None,
        },
        ExprKind::Builtin { name, effect: Effect::Unknown, arguments } => {
            let takes_numbers =
                arguments.iter().all(|argument| argument.ty.lanes().is_some() || argument.ty.is_unknown());
            let is_modelled_elsewhere = name.starts_with('_')
                || ["enqueue", "pipe", "image", "load", "store", "atom"].iter().any(|part| name.contains(part));
            return (!takes_numbers || is_modelled_elsewhere)
                .then(|| format!("calls `{name}`, whose effects are not known"));
        }
        ExprKind::Builtin { effect: Effect::ReadImage | Effect::WriteImage, arguments, .. }
            if arguments[0].variable().is_none() =>
        {
            "chooses an image at run time"
        }
        ExprKind::Call(_, arguments) | ExprKind::Builtin { arguments, .. }
            if arguments.iter().any(|argument| argument.ty.is_image_over_buffer() && argument.variable().is_none()) =>
        {
            "chooses an image at run time"
        }
        ExprKind::Call(id, _) if unit.functions[*id].is_kernel => {
            let scope = unit.functions[*id].definition.as_ref()?.scope;
            let mut own = unit.variables.iter().filter(|variable| variable.scope == scope);
            own.any(|variable| variable.ty.space() != AddressSpace::Private)
                .then_some("calls a kernel that has `local` or `constant` variables")?
        }
        ExprKind::Builtin { name, effect: Effect::Pure, .. }
            if &**name == "ATOMIC_VAR_INIT" && has_pointer_operand(expr) =>
        {
            STORED_POINTER
        }
        _ => return None,
    };
    Some(what.to_owned())
}

const ODD_SAMPLER: &str = "has a sampler that is not a valid set of `CLK_` flags";
const INTEGER_POINTER: &str = "makes a pointer from an integer";

fn is_table_start(unit: &Unit, pointer: &Expr) -> bool {
    matches!(&pointer.kind, ExprKind::Decay(array) if array.variable().is_some_and(|id| is_pointer_table(unit, id)))
}

fn exposes_pointer_table(unit: &Unit, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Index(..) => false,
        ExprKind::AddressOf(place) | ExprKind::Step { target: place, .. } | ExprKind::Assign(Some(_), place, _)
            if place.root().variable().is_some_and(|id| is_pointer_table(unit, id)) =>
        {
            true
        }
        _ => has_operand(expr, |operand| is_table_start(unit, operand)),
    }
}

fn has_operand(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    Node::Expr(expr).each_child(&mut |child| found |= matches!(child, Node::Expr(operand) if test(operand)));
    found
}

fn has_pointer_operand(expr: &Expr) -> bool {
    has_operand(expr, |operand| operand.ty.is_pointer())
}

fn address(place: &Expr) -> Option<&'static str> {
    match place.root().kind {
        ExprKind::Variable(_) | ExprKind::Deref(_) | ExprKind::Index(..) | ExprKind::String(_) => None,
        _ => Some("points into a temporary value"),
    }
}

fn conversion(unit: &Unit, operand: &Expr, to: &Type) -> Option<&'static str> {
    match (operand.ty.pointee(), to.pointee()) {
        (_, Some(_)) if unit.is_null(operand) => None,
        (None, Some(_)) => Some(INTEGER_POINTER),
        (Some(from), Some(to)) => {
            let is_special = |ty: &Type| {
                let contents = unit.contents(ty);
                contents.boolean || contents.opaque
            };
            if from.space() == AddressSpace::Generic && to.space() != AddressSpace::Generic {
                Some("casts a generic pointer to a named address space")
            } else {
                ((is_special(from) || is_special(to)) && !from.same_as(to))
                    .then_some("reinterprets a `bool` or an event through a pointer")
            }
        }
        (Some(_), None) if to.is_unknown() => Some("casts a pointer to a type that cannot be checked"),
        (None, None)
            if matches!(to.kind, Kind::Event | Kind::Sampler) && !unit.is_null(operand) && !operand.ty.same_as(to) =>
        {
            Some("makes an event or a sampler from a number")
        }
        _ => None,
    }
}

/// Pointers that outlive their variable, writes to constants, and too much private memory.
fn misuse(unit: &Unit, function: &Function, pointers: &Pointers<'_>, summary: &Summary) -> Option<Hazard> {
    let variables = |roots: &super::pointers::Roots| -> Vec<VariableId> {
        roots.iter().filter_map(|root| if let Root::Variable(id) = root { Some(*id) } else { None }).collect()
    };
    let is_automatic = |id: &VariableId| unit.variables[*id].ty.space() == AddressSpace::Private;
    let dangling =
        |id: VariableId, token| (format!("has a pointer that outlives `{}`", unit.variables[id].name), token);
    for &(pointer, value) in &pointers.flows {
        let outlived = |id: &VariableId| !unit.encloses(unit.variables[*id].scope, unit.variables[pointer].scope);
        if let Some(id) = variables(&pointers.of(value)).into_iter().filter(is_automatic).find(outlived) {
            return Some(dangling(id, value.extent.start));
        }
    }
    if let Some(id) = variables(&summary.returned).into_iter().find(is_automatic) {
        return Some(dangling(id, function.token));
    }
    if let Some(id) = variables(&summary.written).into_iter().find(|&id| unit.variables[id].ty.is_read_only()) {
        return Some((
            format!("writes to the constant `{}` through a cast", unit.variables[id].name),
            unit.variables[id].token,
        ));
    }
    (summary.private_bytes > MAX_PRIVATE_BYTES)
        .then(|| (format!("has more than {} KiB of private variables", MAX_PRIVATE_BYTES >> 10), function.token))
}
