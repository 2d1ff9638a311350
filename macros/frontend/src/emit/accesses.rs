//! Loads and stores.

use super::Emitter;
use super::expressions::lanes_suffix;
use super::types::number_name;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};

/// Indices stay within 2^40, so a sum of multiples up to this cannot wrap.
const MOST_SCALE: u64 = 1 << 20;

/// What follows the address of a read, so that no driver makes it again once the memory has changed.
pub(super) fn read_once(memory: &Memory) -> &'static str {
    if matches!(memory.space, AddressSpace::Private | AddressSpace::Constant) { "" } else { " CLK__ONCE" }
}

impl<'a> Emitter<'a> {
    /// The offset of an access in bytes, as a `ulong`.
    pub(super) fn tested_offset(&mut self, id: AccessId, memory: &'a Memory) -> String {
        match (self.is_tested(id), self.element_index(id)) {
            (false, _) => self.offset(&memory.address),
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
        let index = match (self.is_tested(id), self.element_index(id), unit) {
            // The driver chooses the size of these.
            _ if matches!(memory.ty, Type::Pointer { .. } | Type::Event) && !self.is_stored_pointer(id) => {
                format!("{} / {HANDLE_BYTES}", self.tested_offset(id, memory))
            }
            (false, _, Some(unit)) => self.offset_in(address, unit),
            (true, Some(_), Some(unit)) if unit == address.terms[0].scale => format!("at{id}"),
            _ => {
                let (start, offset) = (self.start_of(origin, memory.space, "char"), self.tested_offset(id, memory));
                return format!("(({}{pointee} *)({start} + {offset}))", memory.space.prefix());
            }
        };
        format!("({} + {index})", self.start_of(origin, memory.space, pointee))
    }

    /// What a load reads and a store writes. `addend` follows its address.
    fn place(&mut self, id: AccessId, memory: &'a Memory, addend: &str) -> String {
        // C's rules on aliasing help with buffers, where breaking them gives at worst an old value.
        let is_private = matches!(memory.space, AddressSpace::Private | AddressSpace::Generic);
        let may_alias = is_private || self.module.records.values().any(|record| record.is_union);
        let ty = if self.is_stored_pointer(id) { &Type::ULONG } else { &memory.ty };
        let ty = self.access_name(ty, memory.align, may_alias);
        let ty = if memory.is_volatile { format!("volatile {ty}") } else { ty };
        format!("(*({}{addend}))", self.pointer_to(id, memory, &ty, self.module.fixed_size(&memory.ty)))
    }

    /// Each lane of a vector, with the test that `index` chooses it. A compiler may index a vector
    /// ahead of its guard, so none is indexed.
    fn lanes(&mut self, vector: VariableId, index: &Expr) -> Vec<(String, String)> {
        let (name, index, count) = (
            self.variable(vector),
            self.expr(index),
            self.module.variables[vector].ty.lanes().map_or(0, |shape| shape.1),
        );
        (0..count).map(|lane| (format!("{name}{}", lanes_suffix(&[lane])), format!("{index} == {lane}"))).collect()
    }

    pub(super) fn load(&mut self, result: VariableId, id: AccessId) {
        let ty = &self.module.variables[result].ty;
        let value = match (&self.module.accesses[id].target, ty) {
            (Target::Memory(memory), &Type::Pointer { space, to_const }) if self.is_stored_pointer(id) => {
                let stored = self.place(id, memory, read_once(memory));
                let stored = self.or_zero(self.verdict(id), stored, &Type::ULONG);
                self.loaded_pointer(&stored, space, to_const)
            }
            (Target::Memory(memory), _) => {
                let value = self.place(id, memory, read_once(memory))
                    + if matches!(ty, Type::Number(_, 3)) { ".s012" } else { "" };
                self.or_zero(self.verdict(id), value, ty)
            }
            (Target::Lane { vector, index, .. }, _) => {
                let choices =
                    self.lanes(*vector, index).into_iter().map(|(lane, is_chosen)| format!("{is_chosen} ? {lane} : "));
                choices.collect::<String>() + &self.zero(ty)
            }
            (Target::Pixel { .. }, _) => unreachable!("only a built-in touches a pixel"),
        };
        self.mark_access(id);
        self.assign_text(result, &value);
    }

    pub(super) fn or_zero(&mut self, verdict: Option<String>, value: String, ty: &Type) -> String {
        match (verdict, ty) {
            (None, _) => value,
            // Oclgrind cannot load a constant `half`, so the optimiser must not see that this is zero.
            (Some(verdict), &Type::Number(Scalar::Half, lanes)) => {
                let (half, bits) = (number_name(Scalar::Half, lanes), number_name(Scalar::Ushort, lanes));
                format!("as_{half}(({bits})({verdict} ? as_{bits}({value}) : ({bits})(ushort)!get_work_dim()))")
            }
            (Some(verdict), _) => format!("{verdict} ? {value} : {}", self.zero(ty)),
        }
    }

    pub(super) fn store(&mut self, id: AccessId, lanes: &[u8], value: &Expr) {
        match &self.module.accesses[id].target {
            Target::Memory(memory) => {
                let text = match (&memory.ty, lanes) {
                    (&Type::Pointer { space, .. }, _) if self.is_stored_pointer(id) => {
                        self.stored_pointer(value, space)
                    }
                    (&Type::Pointer { space, .. }, _) => self.packed(value, space),
                    (ty, []) => self.stored(value, ty),
                    _ => self.expr(value),
                };
                let (place, condition) =
                    (self.place(id, memory, ""), self.verdict(id).map(|verdict| format!("if ({verdict}) ")));
                self.mark_access(id);
                self.line(format_args!("{}{place}{} = {text};", condition.unwrap_or_default(), lanes_suffix(lanes)));
            }
            Target::Lane { vector, index, .. } => {
                let text = self.expr(value);
                for (lane, is_chosen) in self.lanes(*vector, index) {
                    self.line(format_args!("{lane} = {is_chosen} ? {text} : {lane};"));
                }
            }
            Target::Pixel { .. } => unreachable!("only a built-in touches a pixel"),
        }
    }

    /// A value as memory holds it.
    pub(super) fn stored(&mut self, value: &Expr, ty: &Type) -> String {
        match (self.expr(value), ty) {
            (text, &Type::Number(scalar, 3)) => format!("(({})({text}, ({})0))", number_name(scalar, 4), scalar.name()),
            (text, _) => text,
        }
    }
}
