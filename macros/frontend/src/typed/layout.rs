//! Sizes, alignments and offsets, as a 64-bit device has them.

use super::{Contents, Kind, Member, Type, Unit, Varies};
use crate::model::{Layout, Scalar};

/// What attributes and pragmas ask of one member.
#[derive(Clone, Copy)]
pub(crate) struct MemberRules {
    pub packed: bool,
    pub aligned: Option<u64>,
    /// From `#pragma pack`, which outranks `aligned`.
    pub max_align: Option<u64>,
}

impl Unit {
    /// `None` for a type with no size, or one too large to count.
    pub fn layout(&self, ty: &Type) -> Option<Layout> {
        let natural = |size| Layout { size, align: size };
        let mut layout = match &ty.kind {
            Kind::Bool => natural(1),
            Kind::Scalar(scalar) | Kind::Atomic(scalar) | Kind::Enum(_, scalar) => natural(scalar.size()),
            Kind::Vector(scalar, lanes) => natural(scalar.size() * u64::from(lanes.next_power_of_two())),
            Kind::Pointer(_) | Kind::Event => natural(8),
            Kind::Array(element, length) => {
                let element = self.layout(element)?;
                Layout { size: element.size.checked_mul(length.value?)?, align: element.align }
            }
            Kind::Record(id) => self.records[*id].layout?,
            _ => return None,
        };
        if let Some(align) = ty.alias.as_ref().and_then(|alias| alias.align) {
            layout.align = align;
        }
        Some(layout)
    }

    /// The size, if it is the same on every device and for every run-time constant.
    pub fn fixed_size(&self, ty: &Type) -> Option<u64> {
        (self.contents(ty).varies == Varies::No).then_some(self.layout(ty)?.size)
    }

    /// The alignment that an access of this type relies on.
    pub fn align(&self, ty: &Type) -> u64 {
        self.layout(ty).or_else(|| self.layout(ty.innermost())).map_or(1, |layout| layout.align)
    }

    pub fn contents(&self, ty: &Type) -> Contents {
        let mut contents = Contents::default();
        match &ty.kind {
            Kind::Record(id) => return self.records[*id].contents,
            Kind::Array(element, length) => {
                contents = self.contents(element);
                contents.varies = contents.varies.max(length.varies);
                return contents;
            }
            Kind::Scalar(scalar) | Kind::Vector(scalar, _) | Kind::Atomic(scalar) => {
                contents.double = *scalar == Scalar::Double;
                contents.half = *scalar == Scalar::Half;
                if let Some(alias) = ty.alias.as_ref().filter(|alias| alias.device_sized) {
                    let names = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t"];
                    contents.device_type = names.into_iter().find(|name| *name == &*alias.name);
                    contents.varies = Varies::WithDevice;
                }
                return contents;
            }
            Kind::Void | Kind::Enum(..) => return contents,
            Kind::Bool => return Contents { device_type: Some("bool"), varies: Varies::WithBool, ..contents },
            Kind::Pointer(_) => contents.pointer = true,
            _ => contents.opaque = true,
        }
        contents.varies = Varies::WithDevice;
        contents
    }
}

/// Fills in the members' offsets. `None` if the record is too large to count.
pub(crate) fn lay_out(
    unit: &Unit,
    is_union: bool,
    members: &mut [(Member, MemberRules)],
    aligned: Option<u64>,
) -> Option<(Layout, Contents)> {
    let mut whole = Layout { size: 0, align: aligned.unwrap_or(1) };
    let mut contents = Contents::default();
    for (member, rules) in members {
        let size = unit.layout(&member.ty).map_or(0, |layout| layout.size);
        let natural = unit.align(&member.ty);
        let align = if rules.packed { 1 } else { natural }
            .max(rules.aligned.unwrap_or(1))
            .min(rules.max_align.unwrap_or(u64::MAX));
        member.offset = if is_union { 0 } else { whole.size.checked_next_multiple_of(align)? };
        member.align = align;
        whole.size = whole.size.max(member.offset.checked_add(size)?);
        whole.align = whole.align.max(align);

        let inner = unit.contents(&member.ty);
        contents = Contents {
            pointer: contents.pointer || inner.pointer,
            device_type: contents.device_type.or(inner.device_type),
            constant: contents.constant || inner.constant || member.ty.qualifiers.is_const,
            double: contents.double || inner.double,
            half: contents.half || inner.half,
            opaque: contents.opaque || inner.opaque,
            varies: contents.varies.max(inner.varies),
        };
    }
    whole.size = whole.size.checked_next_multiple_of(whole.align)?;
    Some((whole, contents))
}
