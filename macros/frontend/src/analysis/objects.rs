//! How each object in memory is used.

use crate::ir::*;
use crate::model::AddressSpace;
use cl_kernels_description::Table;

#[derive(Clone, Copy, Default)]
pub(crate) struct ObjectUse {
    /// A pointer into it is made, so it can be reached other than by name.
    pub escapes: bool,
    /// It is a small private array of pointers to memory that outlasts any function, and only its own
    /// loads and stores of whole pointers touch it. So none can be forged.
    pub is_pointer_table: bool,
}

pub(super) fn find_uses(module: &Module) -> Table<ObjectId, ObjectUse> {
    let mut uses =
        module.objects.map(|object| ObjectUse { escapes: false, is_pointer_table: has_shape_of_table(object) });
    for body in module.functions.iter().filter_map(|function| function.body.as_ref()) {
        walk(body, &mut |stmt| {
            stmt.each_expr(module, &mut |expr| {
                expr.walk(&mut |part| {
                    if let Some(Address { base: Base::Object(id), .. }) = part.address() {
                        uses[*id] = ObjectUse { escapes: true, is_pointer_table: false };
                    }
                });
            });
        });
    }
    for access in module.accesses.iter() {
        if let Some((id, memory)) = access.object().zip(access.memory())
            && memory.ty != *module.objects[id].ty.innermost()
        {
            uses[id].is_pointer_table = false;
        }
    }
    uses
}

fn has_shape_of_table(object: &Object) -> bool {
    const LONGEST: u64 = 256;
    let Type::Array(element, Size::Fixed(..=LONGEST)) = &object.ty else { return false };
    let lasts = |space| !matches!(space, AddressSpace::Private | AddressSpace::Generic);
    object.space == AddressSpace::Private && matches!(**element, Type::Pointer { space, .. } if lasts(space))
}
