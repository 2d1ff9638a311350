//! Uses of pointers and memory that safe code cannot express. The emitter relies on there being none.

use super::Summary;
use super::pointers::{Pointers, Root, Roots};
use crate::ir::*;
use crate::model::AddressSpace;

/// CPU drivers put private variables on a thread's stack, and do not check that they fit.
pub(crate) const MAX_PRIVATE_BYTES: u64 = 64 << 10;

/// The function's first hazard. Also counts its private memory into `summary`.
pub(super) fn find(function: &Function, pointers: &Pointers<'_>, summary: &mut Summary) -> Option<Hazard> {
    let module = pointers.module;
    let named = function.objects.iter().map(|&id| &module.objects[id]).filter(|object| object.scope.is_some());
    let sizes = named.filter(|object| object.space == AddressSpace::Private).filter_map(|object| object.size.fixed());
    let deepest = function.callees.iter().map(|&callee| pointers.summaries[callee].private_bytes).max();
    summary.private_bytes = sizes.chain(deepest).fold(0, u64::saturating_add);
    let too_large = || {
        let what = format!("has more than {} KiB of private variables", MAX_PRIVATE_BYTES >> 10);
        (summary.private_bytes > MAX_PRIVATE_BYTES).then(|| Hazard::new(what, function.span))
    };
    let mut found = None;
    walk(function.body.as_ref()?, &mut |stmt| {
        if found.is_none() {
            found = statement(stmt, pointers);
        }
    });
    found
        .or_else(|| dangling_pointer(function, pointers))
        .or_else(|| dangling_stored_pointer(function, module, summary))
        .or_else(|| written_constant(module, summary))
        .or_else(too_large)
}

fn statement(stmt: &Stmt, pointers: &Pointers<'_>) -> Option<Hazard> {
    let module = pointers.module;
    match stmt {
        Stmt::Guard(id) => {
            let access = &module.accesses[*id];
            let what = match access.memory()?.ty {
                Type::Pointer { .. } if pointers.table(*id).is_some() => return None,
                Type::Pointer { .. } if is_lasting(access.memory()?.space) => {
                    "keeps a pointer in a buffer or a constant"
                }
                Type::Pointer { .. } if !access.writes && has_lasting_pointer(module) => {
                    "loads a pointer from memory, in a file that keeps one in a program-scope variable"
                }
                Type::Foreign | Type::Image(_) | Type::Sampler => "accesses memory of an unknown type",
                _ => return None,
            };
            Some(Hazard::new(what, access.span))
        }
        Stmt::Call { function, span, .. } => {
            let has_locals =
                module.functions[*function].objects.iter().any(|&id| module.objects[id].space == AddressSpace::Local);
            has_locals.then(|| Hazard::new("calls a kernel that has `local` variables", *span))
        }
        _ => None,
    }
}

/// Memory here can outlast a launch, which a stored pointer cannot.
fn is_lasting(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Global | AddressSpace::Constant)
}

fn has_lasting_pointer(module: &Module) -> bool {
    fn holds_pointer(module: &Module, ty: &Type) -> bool {
        match ty.innermost() {
            Type::Record(id) => module.records[id].members.iter().any(|member| holds_pointer(module, &member.ty)),
            other => other.is_pointer(),
        }
    }
    module.objects.iter().any(|object| is_lasting(object.space) && holds_pointer(module, &object.ty))
}

fn objects_in<'a>(module: &'a Module, roots: &'a Roots) -> impl Iterator<Item = &'a Object> {
    roots.iter().filter_map(|root| if let Root::Object(id) = root { Some(&module.objects[*id]) } else { None })
}

fn dangling_pointer(function: &Function, pointers: &Pointers<'_>) -> Option<Hazard> {
    let module = pointers.module;
    function.variables.iter().find_map(|&id| {
        let private =
            objects_in(module, &pointers.variables[id]).filter(|object| object.space == AddressSpace::Private);
        private.into_iter().find_map(|object| {
            let what = match (object.scope, module.variables[id].scope) {
                (None, _) => "points into a temporary value".to_owned(),
                (Some(outer), Some(inner)) if module.encloses(outer, inner) => return None,
                (_, None) if function.result != Some(id) => return None,
                _ => format!("has a pointer that outlives `{}`", object.name),
            };
            Some(Hazard::new(what, object.span))
        })
    })
}

/// A stored pointer turns null when its function ends, but not one that was loaded before and is returned.
fn dangling_stored_pointer(function: &Function, module: &Module, summary: &Summary) -> Option<Hazard> {
    let returns_loaded = summary.returned.iter().any(|root| matches!(root, Root::Stored { .. }))
        && function.result.is_some_and(|result| {
            let ty = &module.variables[result].ty;
            matches!(ty, Type::Pointer { space: AddressSpace::Private | AddressSpace::Generic, .. })
        });
    let stored = summary.stored_roots();
    let own = function.objects.iter().filter(|&&id| stored.contains(&Root::Object(id))).map(|&id| &module.objects[id]);
    own.filter(|object| object.space == AddressSpace::Private).find_map(|object| match object.scope {
        None => Some(Hazard::new("points into a temporary value", object.span)),
        _ => returns_loaded
            .then(|| Hazard::new(format!("has a pointer that may outlive `{}`", object.name), object.span)),
    })
}

fn written_constant(module: &Module, summary: &Summary) -> Option<Hazard> {
    let object = objects_in(module, &summary.written).find(|object| object.is_const)?;
    Some(Hazard::new(format!("writes to the constant `{}` through a cast", object.name), object.span))
}
