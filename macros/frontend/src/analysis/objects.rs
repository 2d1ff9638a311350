//! How each object in memory is used.

use crate::ir::*;
use crate::model::AddressSpace;
use crate::token::Span;
use cl_kernels_description::Table;

#[derive(Clone, Copy, Default)]
pub(crate) struct ObjectUse {
    /// A pointer into it is made, so it can be reached other than by name.
    pub escapes: bool,
    /// It is a small private array of pointers to memory that outlasts any function.
    pub is_pointer_table: bool,
    /// Where such an array is used as anything but pointers, which could forge one.
    pub misuse: Option<Span>,
}

impl ObjectUse {
    /// Whether it holds pointers that only its own loads and stores can touch.
    pub fn holds_pointers_safely(self) -> bool {
        self.is_pointer_table && !self.escapes && self.misuse.is_none()
    }
}

pub(super) fn find_uses(module: &Module) -> Table<ObjectId, ObjectUse> {
    let mut uses =
        module.objects.map(|object| ObjectUse { is_pointer_table: is_pointer_table(object), ..ObjectUse::default() });
    for body in module.functions.iter().filter_map(|function| function.body.as_ref()) {
        walk(body, &mut |stmt| {
            stmt.each_expr(module, &mut |expr| {
                expr.walk(&mut |part| {
                    if let Some(Address { base: Base::Object(id), .. }) = part.address() {
                        uses[*id].escapes = true;
                    }
                });
            });
        });
    }
    for access in module.accesses.iter() {
        if let Some((id, memory)) = access.object().zip(access.memory())
            && uses[id].is_pointer_table
            && memory.ty != *module.objects[id].ty.innermost()
        {
            uses[id].misuse.get_or_insert(access.span);
        }
    }
    uses
}

fn is_pointer_table(object: &Object) -> bool {
    const LONGEST: u64 = 256;
    let Type::Array(element, Size::Fixed(..=LONGEST)) = &object.ty else { return false };
    let lasts = |space| !matches!(space, AddressSpace::Private | AddressSpace::Generic);
    object.space == AddressSpace::Private && matches!(**element, Type::Pointer { space, .. } if lasts(space))
}
