//! Guards. One leaves its verdict in `okN`, and the index or offset that it tested in `atN`.

use super::Emitter;
use super::faults::Subject;
use super::pointers::Origin;
use crate::ir::*;
use crate::model::Scalar;
use cl_kernels_description::{IndexType, SiteKind};

pub(super) fn index_type(index: &Expr) -> IndexType {
    match index.ty {
        Type::Number(Scalar::Uint, _) => IndexType::Uint,
        Type::Number(scalar, _) if scalar.size() < 8 => IndexType::Int,
        _ => IndexType::Long,
    }
}

impl<'a> Emitter<'a> {
    /// Whether any form tests an access.
    pub(super) fn is_tested(&self, id: AccessId) -> bool {
        self.module.accesses[id].checks().any(|check| !self.is_off(check))
    }

    /// The variable that says whether an access may be made, unless it always may.
    pub(super) fn verdict(&self, id: AccessId) -> Option<String> {
        (self.is_tested(id) && !self.is_covered(id)).then(|| format!("ok{id}"))
    }

    /// The index of an access to one whole element, counted from the start of its object, if that is what is tested.
    pub(super) fn element_index(&self, id: AccessId) -> Option<&'a Expr> {
        let memory = self.module.accesses[id].memory().filter(|_| !self.is_covered(id))?;
        let [term] = &memory.address.terms[..] else { return None };
        let is_element = self.is_at_start(memory.address.base)
            && memory.address.constant == 0
            && term.scale > 0
            && memory.bytes.integer() == Some(term.scale.into())
            && self.is_off(memory.alignment);
        is_element.then(|| term.unlimited())
    }

    /// The type and value of `atN`.
    fn place_to_test(&mut self, id: AccessId, memory: &Memory) -> (&'static str, String) {
        let Some(index) = self.element_index(id) else { return ("ulong", self.offset(&memory.address)) };
        let ty = match index_type(index) {
            IndexType::Int => "int",
            IndexType::Uint => "uint",
            IndexType::Long => "long",
        };
        (ty, self.expr(index))
    }

    /// Whether the address at `offset` in an access's object is aligned for it.
    pub(super) fn is_aligned(&mut self, memory: &Memory, offset: &str) -> String {
        let start = match self.origin(memory.address.base) {
            Origin::Object(object) if self.plan.layout.object_align[object] >= memory.align => "0".to_owned(),
            origin => format!("(uint)(size_t){}", self.start_of(origin, memory.space, "char")),
        };
        format!("(({start} + (uint){offset}) & {}) == 0", memory.align - 1)
    }

    /// `details` are what a fault record needs after its key. `kind` says which they are.
    fn test(&mut self, id: AccessId, check: CheckId, holds: &str, kind: SiteKind, object: &str, details: &str) {
        if self.is_off(check) {
            return;
        }
        let function = match kind {
            SiteKind::Element { index: IndexType::Int | IndexType::Uint, .. } | SiteKind::Barrier { .. } => "clk__test",
            SiteKind::Element { .. } | SiteKind::Memory { bytes: Some(_), .. } => "clk__test_long",
            SiteKind::Memory { bytes: None, .. } | SiteKind::Pixel => "clk__test_longs",
        };
        let code = format!("ok{id} &= {function}(state, {holds}, {}, {details});", self.key(id, check, kind, object));
        self.line(format_args!("{}", self.checked(check, &code)));
    }

    pub(super) fn guard(&mut self, id: AccessId) {
        let access = &self.module.accesses[id];
        if !self.is_tested(id) || self.guard_in_copy(id) {
            return;
        }
        self.line(format_args!("int ok{id} = 1;"));
        match &access.target {
            Target::Memory(memory) => self.guard_memory(id, memory),
            Target::Lane { vector, name, index } => {
                let (scalar, lanes) = self.module.variables[*vector].ty.lanes().unwrap_or((Scalar::Int, 1));
                let object =
                    self.object_id(Subject::Vector(id), name, scalar.size(), Some(scalar.size() * u64::from(lanes)));
                let (kind, index) =
                    (SiteKind::Element { bytes: scalar.size(), index: IndexType::Long }, self.expr(index));
                self.test(id, access.bounds, &format!("(ulong){index} < {lanes}"), kind, &object.to_string(), &index);
            }
            Target::Pixel { image, coordinates } => {
                let texts: Vec<String> = coordinates.iter().map(|coordinate| self.expr(coordinate)).collect();
                let inside = (0..)
                    .zip(&texts)
                    .map(|(axis, text)| format!("((uint){text} < (uint){})", self.image_size(*image, axis)));
                let inside = inside.collect::<Vec<_>>().join(" & ");
                let object = self.object_of(self.origin(Base::Variable(*image)));
                let [x, y, z] = [0, 1, 2].map(|axis| texts.get(axis).map_or("0", String::as_str));
                self.test(
                    id,
                    access.bounds,
                    &inside,
                    SiteKind::Pixel,
                    &object,
                    &format!("(ulong){y} << 32 | (uint){x}, {z}"),
                );
            }
        }
    }

    fn guard_memory(&mut self, id: AccessId, memory: &Memory) {
        let (origin, at, (ty, place)) =
            (self.origin(memory.address.base), format!("at{id}"), self.place_to_test(id, memory));
        let (size, object, bytes) = (self.size_of(origin), self.object_of(origin), self.expr(&memory.bytes));
        self.line(format_args!("{ty} {at} = {place};"));
        let fixed = memory.bytes.integer().map(|bytes| bytes as u64);
        let (kind, inside) = match self.element_index(id).zip(fixed) {
            Some((index, bytes)) => (
                SiteKind::Element { bytes, index: index_type(index) },
                format!("clk__has_{ty}((ulong){size} / {bytes}, {at})"),
            ),
            None => {
                (SiteKind::Memory { bytes: fixed, align: memory.align }, format!("{at} < clk__room({size}, {bytes})"))
            }
        };
        let (details, aligned) =
            (if fixed.is_some() { at.clone() } else { format!("{at}, {bytes}") }, self.is_aligned(memory, &at));
        self.test(id, self.module.accesses[id].bounds, &inside, kind, &object, &details);
        self.test(id, memory.alignment, &aligned, kind, &object, &details);
    }
}
