//! Guards, loads and stores. A guard leaves its verdict in `okN`, and the place that it tested in `atN`.

use super::Emitter;
use super::expressions::lanes_suffix;
use super::faults::Subject;
use super::pointers::Origin;
use super::types::number_name;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use cl_kernels_description::SiteKind;

/// Indices stay within 2^40, so a sum of multiples up to this cannot wrap.
const MOST_SCALE: u64 = 1 << 20;

impl<'a> Emitter<'a> {
    /// The variable that says whether an access may be made, if it is ever tested.
    pub(super) fn verdict(&self, id: AccessId) -> Option<String> {
        let access = &self.module.accesses[id];
        let is_free = self.is_off(access.bounds) && access.memory().is_none_or(|memory| self.is_off(memory.alignment));
        (!is_free).then(|| format!("ok{id}"))
    }

    /// The index of an access to one whole element, counted from the start of its object.
    fn element_index(&self, memory: &'a Memory) -> Option<&'a Expr> {
        let [term] = &memory.address.terms[..] else { return None };
        let is_element = self.is_at_start(memory.address.base)
            && memory.address.constant == 0
            && term.scale > 0
            && memory.bytes.integer() == Some(term.scale.into())
            && self.is_off(memory.alignment);
        // An index that is in bounds needs no limit.
        is_element.then(|| if let Node::Index(unlimited, _) = &*term.index.node { unlimited } else { &term.index })
    }

    fn test(&mut self, id: AccessId, check: CheckId, holds: &str, key: &str, at: &str, more: Option<&str>) {
        let call = match more {
            Some(more) => format!("clk__test_more(state, {holds}, {key}, {at}, {more})"),
            None => format!("clk__test(state, {holds}, {key}, {at})"),
        };
        if !self.is_off(check) {
            self.line(format_args!("{}", self.checked(check, &format!("ok{id} &= {call};"))));
        }
    }

    pub(super) fn guard(&mut self, id: AccessId) {
        let access = &self.module.accesses[id];
        let Some(verdict) = self.verdict(id) else { return };
        self.line(format_args!("int {verdict} = 1;"));
        match &access.target {
            Target::Memory(memory) => match self.element_index(memory) {
                Some(index) => self.guard_element(id, memory, index),
                None => self.guard_bytes(id, memory),
            },
            Target::Lane { vector, name, index } => {
                let (scalar, lanes) = self.module.variables[*vector].ty.lanes().unwrap_or((Scalar::Int, 1));
                let object =
                    self.object_id(Subject::Vector(id), name, scalar.size(), Some(scalar.size() * u64::from(lanes)));
                let (key, index) =
                    (self.key(id, SiteKind::Element { bytes: scalar.size() }, &object.to_string()), self.expr(index));
                self.test(id, access.bounds, &format!("(ulong){index} < {lanes}"), &key, &index, None);
            }
            Target::Pixel { image, coordinates } => {
                let texts: Vec<String> = coordinates.iter().map(|coordinate| self.expr(coordinate)).collect();
                let inside = (0..)
                    .zip(&texts)
                    .map(|(axis, text)| format!("((uint){text} < (uint){})", self.image_size(*image, axis)));
                let inside = inside.collect::<Vec<_>>().join(" & ");
                let object = self.object_of(self.origin(Base::Variable(*image)));
                let at = format!("upsample((int){}, (uint){})", texts.get(1).map_or("0", String::as_str), texts[0]);
                let key = self.key(id, SiteKind::Pixel, &object);
                self.test(id, access.bounds, &inside, &key, &at, texts.get(2).map(String::as_str));
            }
        }
    }

    fn guard_element(&mut self, id: AccessId, memory: &Memory, index: &Expr) {
        let (origin, bytes) = (self.origin(memory.address.base), memory.address.terms[0].scale.cast_unsigned());
        let (count, object, at) =
            (format!("(ulong){} / {bytes}", self.size_of(origin)), self.object_of(origin), format!("at{id}"));
        let (ty, inside) = match index.ty {
            Type::Number(Scalar::Uint, _) => ("uint", format!("clk__has_uint({count}, {at})")),
            Type::Number(scalar, _) if scalar.size() < 8 => ("int", format!("clk__has_int({count}, {at})")),
            _ => ("long", format!("(ulong){at} < {count}")),
        };
        let (index, key) = (self.expr(index), self.key(id, SiteKind::Element { bytes }, &object));
        self.line(format_args!("{ty} {at} = {index};"));
        self.test(id, self.module.accesses[id].bounds, &inside, &key, &at, None);
    }

    fn guard_bytes(&mut self, id: AccessId, memory: &Memory) {
        let (origin, at, align) = (self.origin(memory.address.base), format!("at{id}"), memory.align);
        let (offset, bytes, object) = (self.offset(&memory.address), self.expr(&memory.bytes), self.object_of(origin));
        let fixed = memory.bytes.integer().map(|bytes| bytes as u64);
        let (key, more) =
            (self.key(id, SiteKind::Memory { bytes: fixed, align }, &object), fixed.is_none().then_some(&*bytes));
        self.line(format_args!("ulong {at} = {offset};"));
        // A fault is told from its object's size, even if only the alignment is tested.
        let inside = format!("{at} < clk__room({}, {bytes})", self.size_of(origin));
        self.test(id, self.module.accesses[id].bounds, &inside, &key, &at, more);
        let start = match origin {
            Origin::Object(object) if self.plan.layout.object_align[object] >= align => "0".to_owned(),
            _ => format!("(uint)(size_t){}", self.start_of(origin, memory.space, "char")),
        };
        self.test(id, memory.alignment, &format!("(({start} + (uint){at}) & {}) == 0", align - 1), &key, &at, more);
    }

    /// The offset of an access in bytes, as a `ulong`.
    pub(super) fn tested_offset(&mut self, id: AccessId, memory: &'a Memory) -> String {
        match (self.verdict(id), self.element_index(memory)) {
            (None, _) => self.offset(&memory.address),
            (_, Some(_)) => format!("((ulong)at{id} * {}UL)", memory.address.terms[0].scale),
            (_, None) => format!("at{id}"),
        }
    }

    /// A pointer to `pointee` at an access that has passed its test. `size` is that of `pointee`, if it is fixed.
    pub(super) fn pointer_to(&mut self, id: AccessId, memory: &'a Memory, pointee: &str, size: Option<u64>) -> String {
        let (address, origin) = (&memory.address, self.origin(memory.address.base));
        let divides = |unit: &u64| {
            let parts = || address.terms.iter().map(|term| term.scale.unsigned_abs());
            *unit > 0
                && parts().all(|scale| scale <= MOST_SCALE)
                && parts().chain([address.constant.unsigned_abs()]).all(|part| part % unit == 0)
        };
        let unit = size.filter(|_| self.is_at_start(address.base)).filter(divides).map(u64::cast_signed);
        // Optimisers follow an index of the element's own type best.
        let index = match (self.verdict(id), self.element_index(memory), unit) {
            // The driver chooses the size of these.
            _ if matches!(memory.ty, Type::Pointer { .. } | Type::Event) => {
                format!("{} / {HANDLE_BYTES}", self.tested_offset(id, memory))
            }
            (None, _, Some(unit)) => self.offset_in(address, unit),
            (Some(_), Some(_), Some(unit)) if unit == address.terms[0].scale => format!("at{id}"),
            _ => {
                let (start, offset) = (self.start_of(origin, memory.space, "char"), self.tested_offset(id, memory));
                return format!("(({}{pointee} *)({start} + {offset}))", memory.space.prefix());
            }
        };
        format!("({} + {index})", self.start_of(origin, memory.space, pointee))
    }

    /// What a load reads and a store writes.
    fn place(&mut self, id: AccessId) -> String {
        match &self.module.accesses[id].target {
            Target::Memory(memory) => {
                // C's rules on aliasing help with buffers, where breaking them gives at worst an old value.
                let is_private = matches!(memory.space, AddressSpace::Private | AddressSpace::Generic);
                let may_alias = is_private || self.module.records.values().any(|record| record.is_union);
                let ty = self.access_name(&memory.ty, memory.align, may_alias);
                let ty = if memory.is_volatile { format!("volatile {ty}") } else { ty };
                format!("(*{})", self.pointer_to(id, memory, &ty, self.module.fixed_size(&memory.ty)))
            }
            Target::Lane { vector, index, .. } => format!("{}[{}]", self.variable(*vector), self.expr(index)),
            Target::Pixel { .. } => unreachable!("only a built-in touches a pixel"),
        }
    }

    pub(super) fn load(&mut self, result: VariableId, id: AccessId) {
        let (place, ty) = (self.place(id), &self.module.variables[result].ty);
        let value = if matches!(ty, Type::Number(_, 3)) { place + ".s012" } else { place };
        let value = self.or_zero(self.verdict(id), value, ty);
        self.assign_text(result, &value);
    }

    pub(super) fn or_zero(&mut self, verdict: Option<String>, value: String, ty: &Type) -> String {
        match (verdict, ty) {
            (None, _) => value,
            // Oclgrind cannot load a constant `half`.
            (Some(verdict), &Type::Number(Scalar::Half, lanes)) => {
                let (half, bits) = (number_name(Scalar::Half, lanes), number_name(Scalar::Ushort, lanes));
                format!("as_{half}(({bits})({verdict} ? as_{bits}({value}) : ({bits})0))")
            }
            (Some(verdict), _) => format!("{verdict} ? {value} : {}", self.zero(ty)),
        }
    }

    pub(super) fn store(&mut self, id: AccessId, lanes: &[u8], value: &Expr) {
        let text = match (self.module.accesses[id].memory().map(|memory| &memory.ty), lanes) {
            (Some(&Type::Pointer { space, .. }), _) => self.packed(value, space),
            (Some(ty), []) => self.stored(value, ty),
            _ => self.expr(value),
        };
        let (place, condition) = (self.place(id), self.verdict(id).map(|verdict| format!("if ({verdict}) ")));
        self.line(format_args!("{}{place}{} = {text};", condition.unwrap_or_default(), lanes_suffix(lanes)));
    }

    /// A value as memory holds it.
    pub(super) fn stored(&mut self, value: &Expr, ty: &Type) -> String {
        match (self.expr(value), ty) {
            (text, &Type::Number(scalar, 3)) => format!("(({})({text}, ({})0))", number_name(scalar, 4), scalar.name()),
            (text, _) => text,
        }
    }
}
