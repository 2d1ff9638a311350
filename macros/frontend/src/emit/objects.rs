//! Objects in memory: their declarations and first values.

use super::types::{assertion, number_name};
use super::{Emitter, name};
use crate::analysis::MAX_PRIVATE_BYTES;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};

/// More than any device has, and less than where a driver's own count wraps.
const MAX_LOCAL_BYTES: u64 = 1 << 30;

impl Emitter<'_> {
    /// Its name. One that lasts as long as the program is defined here.
    pub(super) fn object(&mut self, id: ObjectId) -> String {
        let object = &self.module.objects[id];
        let name = name('o', id, &object.name);
        if matches!(object.space, AddressSpace::Private | AddressSpace::Local) {
            return name;
        }
        self.define(name, |emitter, name| {
            format!("{} = {};\n", emitter.declarator(id, name), emitter.initializer(&object.ty, &object.initial))
        })
    }

    fn declarator(&mut self, id: ObjectId, name: &str) -> String {
        let (object, align) = (&self.module.objects[id], self.plan.layout.object_align[id]);
        let is_blank = matches!(&object.initial, Initial::Parts(parts) if parts.is_empty());
        let declared = match &object.ty {
            Type::Array(element, length) if self.analysis.objects[id].is_pointer_table => {
                format!("{} {name}[{}]", self.type_name(element), self.size(*length))
            }
            // Accesses count a nested array flat, which Oclgrind would report as overruns of its first row.
            Type::Array(row, _)
                if is_blank && matches!((&**row, row.innermost()), (Type::Array(..), Type::Number(..))) =>
            {
                let element = self.storage_name(row.innermost());
                format!("{element} {name}[{} / sizeof({element})]", self.size(object.size))
            }
            ty => format!("{} {name}", self.storage_name(ty)),
        };
        format!("{}{declared} __attribute__((aligned({align})))", object.space.prefix())
    }

    /// The initializer that makes every byte zero.
    pub(super) fn zeros(&self, ty: &Type) -> &'static str {
        match ty {
            Type::Number(..) | Type::Event => "0",
            _ if self.module.fixed_size(ty) == Some(0) => "{}",
            _ => "{0}",
        }
    }

    fn initializer(&mut self, ty: &Type, initial: &Initial) -> String {
        let parts = match initial {
            Initial::Value(value) if value.ty.lanes().is_some() => {
                let outer = std::mem::replace(&mut self.in_constant, true);
                let text = self.stored(value, ty);
                self.in_constant = outer;
                return text;
            }
            Initial::Value(_) => return self.zeros(ty).to_owned(),
            Initial::Parts(parts) => parts,
        };
        let mut next = 0;
        let texts = parts.iter().filter_map(|(&position, part)| match ty {
            Type::Array(element, _) => {
                let is_next = std::mem::replace(&mut next, position + 1) == position;
                let text = self.initializer(element, part);
                Some(if is_next { text } else { format!("[{position}] = {text}") })
            }
            Type::Record(id) => {
                let record = &self.module.records[id];
                let member = record.members.get(position as usize).filter(|member| member.size != Size::Fixed(0))?;
                let text = self.initializer(&member.ty, part);
                Some(if record.is_union {
                    format!(".m{position} = {{ {text} }}")
                } else {
                    format!(".m{position} = {text}")
                })
            }
            _ => None,
        });
        let texts: Vec<String> = texts.collect();
        if texts.is_empty() { self.zeros(ty).to_owned() } else { format!("{{ {} }}", texts.join(", ")) }
    }

    /// Starts a private object's life.
    pub(super) fn declare(&mut self, id: ObjectId) {
        let (object, name) = (&self.module.objects[id], self.object(id));
        let initializer = self.initializer(&object.ty, &object.initial);
        if *object.ty.innermost() == Type::Event {
            return self.declare_events(id, !self.frame.hoisted.contains(&id));
        }
        if !self.frame.hoisted.contains(&id) {
            let declarator = self.declarator(id, &name);
            return self.line(format_args!("{declarator} = {initializer};"));
        }
        let declarator = self.declarator(id, "fresh");
        let copy = format!("((__private char *)&{name})[at] = ((__private char *)&fresh)[at];");
        self.line(format_args!(
            "{{ {declarator} = {initializer}; for (uint at = 0; at < sizeof fresh; at++) {copy} }}"
        ));
    }

    /// clang crashes on an initializer for an array of events.
    fn declare_events(&mut self, id: ObjectId, is_new: bool) {
        let name = self.object(id);
        let declaration = if is_new { self.declarator(id, &name) } else { String::new() };
        let clear = format!("((__private event_t *)&{name})[at] = (event_t)0;");
        self.line(format_args!("{declaration}; for (uint at = 0; at < sizeof {name} / sizeof(event_t); at++) {clear}"));
    }

    /// Declares the objects that must exist from the function's start, and limits the size of all.
    pub(super) fn declare_early(&mut self, function: &Function) {
        for &id in &function.objects {
            let (object, name) = (&self.module.objects[id], self.object(id));
            if object.space == AddressSpace::Local {
                let declarator = self.declarator(id, &name);
                self.line(format_args!("{declarator};"));
            } else if self.frame.hoisted.contains(&id) && *object.ty.innermost() == Type::Event {
                self.declare_events(id, true);
            } else if self.frame.hoisted.contains(&id) {
                let declarator = self.declarator(id, &name);
                self.line(format_args!("{declarator} = {};", self.zeros(&object.ty)));
            }
        }
        for (space, most) in [(AddressSpace::Private, MAX_PRIVATE_BYTES), (AddressSpace::Local, MAX_LOCAL_BYTES)] {
            let objects = function.objects.iter().map(|&id| &self.module.objects[id]);
            let sizes: Vec<Size> = objects
                .filter(|object| object.space == space && object.scope.is_some())
                .map(|object| object.size)
                .collect();
            if sizes.iter().any(|size| size.fixed().is_none()) {
                let total: Vec<String> = sizes.into_iter().map(|size| self.size(size)).collect();
                let name = format!("{}_variables_take_at_most_{most}_bytes", space.name());
                self.frame.text += &assertion(&name, &format!("{} <= {most}", total.join(" + ")));
            }
        }
    }

    /// Has the group zero `size` bytes of `__local` memory. A barrier must follow.
    pub(super) fn clear_local(&mut self, start: &str, size: &str, align: u64) {
        let bytes = align.min(4);
        let word = self.storage_name(&Scalar::integer_of(bytes, true).into());
        let name = self.define(format!("clk__clear{bytes}"), |_, name| {
            format!(
                "CLK__INLINE void {name}(__local {word} *start, uint count) {{\n\
                 uint first = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);\n\
                 #if CLK__AVOIDS_BRANCHES\n\
                 for (uint at = first; at < count; at += get_local_size(0) * get_local_size(1) * get_local_size(2))\n\
                 #else\n\
                 if (first == 0) for (uint at = 0; at < count; at++)\n\
                 #endif\n\
                 start[at] = 0;\n}}\n"
            )
        });
        self.line(format_args!("{name}((__local {word} *){start}, {size} / {bytes});"));
    }
}

/// A type whose alignment is `align`. Drivers align a `__local` argument by what it points to.
pub(super) fn aligned_type(align: u64) -> String {
    number_name(Scalar::integer_of(align.min(8), false), (align / 8).max(1) as u8)
}
