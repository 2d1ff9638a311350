//! Pointers, each as its object and an offset, so that no stray address is ever formed.
//!
//! A pointer variable holds the offset. Only one that can point into several objects also holds
//! the object's address, size and id.

use super::Emitter;
use super::expressions::address_of;
use super::faults::Subject;
use crate::analysis::Root;
use crate::ir::*;
use crate::model::AddressSpace;

/// Where a pointer's object is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Null,
    Object(ObjectId),
    /// What the function was passed at this position.
    Parameter(usize),
    Variable(VariableId),
}

impl Emitter<'_> {
    pub(super) fn origin(&self, base: Base) -> Origin {
        match base {
            Base::Null | Base::Unknown => Origin::Null,
            Base::Object(id) => Origin::Object(id),
            Base::Variable(id) => match self.analysis.fixed_root(id) {
                Some(Root::Null) => Origin::Null,
                Some(Root::Object(object)) => Origin::Object(object),
                Some(Root::Parameter(position)) => Origin::Parameter(position),
                _ => Origin::Variable(id),
            },
        }
    }

    /// The object's address, as a pointer to `pointee` in `space`.
    pub(super) fn start_of(&mut self, origin: Origin, space: AddressSpace, pointee: &str) -> String {
        let start = match origin {
            Origin::Null => "0".to_owned(),
            Origin::Object(id) => format!("&{}", self.object(id)),
            Origin::Parameter(position) => format!("p{position}"),
            Origin::Variable(id) => format!("base_v{id}"),
        };
        format!("(({}{pointee} *){start})", space.prefix())
    }

    pub(super) fn size_of(&mut self, origin: Origin) -> String {
        match origin {
            Origin::Null => "0".to_owned(),
            Origin::Object(id) => self.size(self.module.objects[id].size),
            Origin::Parameter(position) => {
                self.frame.sized.insert(position);
                format!("size_p{position}")
            }
            Origin::Variable(id) => format!("size_v{id}"),
        }
    }

    /// The object's id in a fault record, which is zero only for a null that the kernel made.
    pub(super) fn object_of(&mut self, origin: Origin) -> String {
        match origin {
            Origin::Null => "0".to_owned(),
            Origin::Object(id) => {
                let object = &self.module.objects[id];
                self.object_id(Subject::Object(id), &object.name, object.element_bytes, object.size.fixed()).to_string()
            }
            Origin::Parameter(position) => format!("object_p{position}"),
            Origin::Variable(id) => format!("object_v{id}"),
        }
    }

    /// A buffer argument has an id even if it is null. The addresses of other objects can be zero when they are not.
    pub(super) fn is_null(&mut self, pointer: &Expr) -> String {
        let (origin, space) = (self.origin(address_of(pointer).base), space_of(&pointer.ty));
        let may_be_buffer = matches!(origin, Origin::Parameter(_) | Origin::Variable(_))
            && !matches!(space, AddressSpace::Local | AddressSpace::Private);
        format!("({} == 0)", if may_be_buffer { self.start_of(origin, space, "char") } else { self.object_of(origin) })
    }

    /// Whether the base points to the start of its object.
    pub(super) fn is_at_start(&self, base: Base) -> bool {
        !matches!(base, Base::Variable(id) if !self.frame.unmoved.contains(&id))
    }

    /// A `ulong`, which wraps.
    pub(super) fn offset(&mut self, address: &Address) -> String {
        self.offset_in(address, 1)
    }

    /// The same in elements of `unit` bytes, which must divide every part of it.
    pub(super) fn offset_in(&mut self, address: &Address, unit: i64) -> String {
        let mut parts = Vec::new();
        if let (Base::Variable(id), false) = (address.base, self.is_at_start(address.base)) {
            parts.push(self.variable(id));
        }
        for term in &address.terms {
            let (index, scale) = (self.expr(&term.index), term.scale / unit);
            parts.push(if scale == 1 { format!("(ulong){index}") } else { format!("(ulong){index} * {scale}UL") });
        }
        if address.constant != 0 || parts.is_empty() {
            parts.push(format!("{}UL", address.constant / unit));
        }
        format!("({})", parts.join(" + "))
    }

    pub(super) fn bits(&mut self, pointer: &Expr) -> String {
        let (address, space) = (address_of(pointer), space_of(&pointer.ty));
        format!("((size_t){} + {})", self.start_of(self.origin(address.base), space, "char"), self.offset(&address))
    }

    /// The address, size and id of a pointer's object, and its offset.
    pub(super) fn parts_of(&mut self, pointer: &Expr, space: AddressSpace) -> [String; 4] {
        let address = address_of(pointer);
        let origin = self.origin(address.base);
        [self.start_of(origin, space, "char"), self.size_of(origin), self.object_of(origin), self.offset(&address)]
    }

    /// A pointer as one value.
    pub(super) fn packed(&mut self, pointer: &Expr, space: AddressSpace) -> String {
        format!("(({}){{ {} }})", self.pointer_struct(space), self.parts_of(pointer, space).join(", "))
    }

    pub(super) fn assign_pointer(&mut self, id: VariableId, value: &Expr) {
        let address = address_of(value);
        let offset = self.offset(&address);
        // The offset comes first, as it may read the rest.
        self.line(format_args!("{} = {offset};", self.variable(id)));
        let origin = self.origin(address.base);
        if self.origin(Base::Variable(id)) == Origin::Variable(id) && origin != Origin::Variable(id) {
            let start = self.start_of(origin, space_of(&self.module.variables[id].ty), "char");
            let (size, object) = (self.size_of(origin), self.object_of(origin));
            self.line(format_args!("base_v{id} = {start}; size_v{id} = {size}; object_v{id} = {object};"));
        }
    }

    /// Sets a variable to the value `text`, which for a pointer is packed.
    pub(super) fn assign_text(&mut self, id: VariableId, text: &str) {
        let name = self.variable(id);
        match self.module.variables[id].ty {
            Type::Pointer { space, .. } if self.origin(Base::Variable(id)) == Origin::Variable(id) => {
                let ty = self.pointer_struct(space);
                let object = format!("base_v{id} = p.base; size_v{id} = p.size; object_v{id} = p.object;");
                self.line(format_args!("{{ {ty} p = {text}; {name} = p.offset; {object} }}"));
            }
            Type::Pointer { .. } => self.line(format_args!("{name} = ({text}).offset;")),
            Type::Foreign if !self.frame.read.contains(&id) => self.line(format_args!("{text};")),
            Type::Foreign => {
                self.frame.foreign.entry(id).or_insert_with(|| text.to_owned());
                self.line(format_args!("{name} = {text};"));
            }
            _ => self.line(format_args!("{name} = {text};")),
        }
    }
}

pub(super) fn space_of(pointer: &Type) -> AddressSpace {
    if let Type::Pointer { space, .. } = *pointer { space } else { AddressSpace::Global }
}
