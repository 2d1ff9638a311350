//! The C names of types. Memory has no padding that a compiler could leave undefined.

use super::Emitter;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use crate::typed::Qualifier;
use std::fmt::Write;

pub(super) fn number_name(scalar: Scalar, lanes: u8) -> String {
    if lanes == 1 { scalar.name().to_owned() } else { format!("{}{lanes}", scalar.name()) }
}

/// A definition that fails to build unless the constant `condition` holds.
pub(super) fn assertion(name: &str, condition: &str) -> String {
    format!("typedef char {name}[{condition} ? 1 : -1];\n")
}

impl Emitter<'_> {
    /// The type of a value that is not a pointer.
    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            // The type of `1.0` is `float` on a device without `double`.
            Type::Number(Scalar::Double, 1) if !self.module.names_double => "__typeof__(0.0)".to_owned(),
            &Type::Number(scalar, lanes) => number_name(scalar, lanes),
            Type::Chosen(chosen) => self.define_unnamed(ty, |_, name| {
                let sum: String = chosen.constants.iter().map(|id| format!(" + {}", id.macro_name())).collect();
                format!("typedef __typeof__(({})0{sum}) {name};\n", chosen.least.name())
            }),
            &Type::Record(id) => self.define(format!("clk__struct{id}"), |emitter, name| emitter.record(id, name)),
            Type::Image(image) => format!("{} {}", image.access.qualifier(), image.name),
            Type::Sampler => "sampler_t".to_owned(),
            Type::Event => "event_t".to_owned(),
            &Type::Pointer { space, .. } => self.pointer_struct(space),
            Type::Array(..) => self.storage_name(ty),
            Type::Void | Type::Foreign => "void".to_owned(),
        }
    }

    fn define_unnamed(&mut self, ty: &Type, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        let next = self.unnamed.len();
        let number = *self.unnamed.entry(ty.clone()).or_insert(next);
        self.define(format!("clk__type{number}"), write)
    }

    /// The type of memory that holds a `ty`. For pointers, see [`super::stored_pointers`].
    pub(super) fn storage_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Array(element, length) => self.define_unnamed(ty, |emitter, name| {
                format!("typedef {} {name}[{}];\n", emitter.storage_name(element), emitter.size(*length))
            }),
            Type::Pointer { .. } => "ulong".to_owned(),
            Type::Number(..) => self.access_name(ty, self.natural_align(ty), true),
            _ => self.type_name(ty),
        }
    }

    /// The type through which a value is loaded and stored at this alignment. Three lanes take the room of four.
    pub(super) fn access_name(&mut self, ty: &Type, align: u64, may_alias: bool) -> String {
        let ty = &if let Type::Number(scalar, 3) = *ty { Type::Number(scalar, 4) } else { ty.clone() };
        let (plain, align) = (self.type_name(ty), align.min(self.natural_align(ty)));
        let stem = match *ty {
            Type::Number(scalar, lanes) if may_alias || align < self.natural_align(ty) => number_name(scalar, lanes),
            Type::Record(id) if align < self.natural_align(ty) => format!("struct{id}"),
            _ => return plain,
        };
        self.define(format!("clk__{stem}_at{align}"), |emitter, name| {
            format!("typedef {} __attribute__((may_alias, aligned({align}))) {name};\n", emitter.type_name(ty))
        })
    }

    fn natural_align(&self, ty: &Type) -> u64 {
        match ty.innermost() {
            Type::Record(id) => self.module.records[id].align,
            other => self.module.fixed_size(other).unwrap_or(1),
        }
    }

    /// A constant expression.
    pub(super) fn size(&mut self, size: Size) -> String {
        match size {
            Size::Fixed(bytes) => bytes.to_string(),
            Size::Formula(id) => format!("(long){}", self.formula(id)),
        }
    }

    pub(super) fn formula(&mut self, id: FormulaId) -> String {
        self.define(format!("clk__formula{id}"), |emitter, name| {
            format!("enum {{ {name} = {} }};\n", emitter.constant(&emitter.module.formulas[id]))
        })
    }

    /// A member that fills the bytes from the end of `last` up to `next`.
    fn padding(&mut self, position: usize, last: Option<&Member>, next: Size) -> String {
        let (offset, size) = last.map_or((Size::Fixed(0), Size::Fixed(0)), |last| (last.offset, last.size));
        let length = match (offset, size, next) {
            (Size::Fixed(offset), Size::Fixed(size), Size::Fixed(next)) if next <= offset + size => {
                return String::new();
            }
            (Size::Fixed(offset), Size::Fixed(size), Size::Fixed(next)) => (next - offset - size).to_string(),
            _ => format!("{} - {} - {}", self.size(next), self.size(offset), self.size(size)),
        };
        format!(" char padding{position}[{length}];")
    }

    fn record(&mut self, id: RecordId, name: &str) -> String {
        let record = &self.module.records[&id];
        let (mut members, mut layout) = (String::new(), format!("sizeof({name}) == {}", self.size(record.size)));
        let is_natural = record.members.iter().all(|member| {
            let align = self.natural_align(&member.ty);
            align <= record.align && member.offset.fixed().is_some_and(|offset| offset % align == 0)
        });
        let packed = if is_natural { "" } else { "packed, " };
        let mut last = None;
        for (position, member) in record.members.iter().enumerate().filter(|entry| entry.1.size != Size::Fixed(0)) {
            let ty = self.storage_name(&member.ty);
            if record.is_union {
                let padding = self.padding(0, Some(member), record.size);
                let _ = write!(
                    members,
                    " struct __attribute__(({packed}may_alias)) {{ {ty} value;{padding} }} m{position};"
                );
            } else {
                let _ = write!(members, "{} {ty} m{position};", self.padding(position, last, member.offset));
                let _ = write!(layout, " && __builtin_offsetof({name}, m{position}) == {}", self.size(member.offset));
                last = Some(member);
            }
        }
        if !record.is_union {
            members += &self.padding(record.members.len(), last, record.size);
        }
        let (keyword, align) = (if record.is_union { "union" } else { "struct" }, record.align);
        format!("typedef {keyword} __attribute__(({packed}may_alias, aligned({align}))) {{{members} }} {name};\n")
            + &assertion(&format!("{name}_has_its_layout"), &layout)
    }

    /// A pointer as one value, for results and tables.
    pub(super) fn pointer_struct(&mut self, space: AddressSpace) -> String {
        self.define(format!("clk__{}_pointer", space.name()), |_, name| {
            format!(
                "typedef struct {{ {}char *base; ulong size; uint object; ulong offset; }} {name};\n",
                space.prefix()
            )
        })
    }
}
