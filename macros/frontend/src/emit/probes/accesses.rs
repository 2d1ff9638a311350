//! Probes at loads and stores.

use crate::emit::Emitter;
use crate::emit::expressions::lanes_suffix;
use crate::emit::pointers::Origin;
use crate::ir::*;
use crate::model::{AddressSpace, Scalar};
use crate::sanitize::LoadUse;
use cl_kernels_description::sanitized::Action;

/// The bytes that a pixel counts as.
const PIXEL_BYTES: u64 = 16;
/// Only this many runs of floats in a struct are tested for NaN.
const MOST_RUNS: usize = 32;

/// An access to memory that work-items may share, as expressions.
pub(super) struct Place {
    pub access: AccessId,
    pub object: String,
    pub offset: String,
    pub bytes: String,
}

/// Floats of one type side by side: their offset, type and count.
pub(super) type Floats = (u64, Scalar, u64);

impl Place {
    /// One part for each run of neighbours among `lanes`, with its offset within the whole.
    fn parts(&self, ty: &Type, lanes: &[u8]) -> Vec<(Self, u64)> {
        let (mut lanes, size) = (lanes.to_vec(), ty.lanes().map_or(0, |(scalar, _)| scalar.size()));
        lanes.sort_unstable();
        let part = |run: &[u8]| {
            let (start, bytes) = (u64::from(run[0]) * size, (run.len() as u64 * size).to_string());
            (
                Self {
                    access: self.access,
                    object: self.object.clone(),
                    offset: format!("{} + {start}", self.offset),
                    bytes,
                },
                start,
            )
        };
        lanes.chunk_by(|a, b| a + 1 == *b).map(part).collect()
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn shared_place(&mut self, access: AccessId) -> Option<Place> {
        let (origin, offset, bytes) = match &self.module.accesses[access].target {
            Target::Memory(memory) if memory.space != AddressSpace::Private => {
                (self.origin(memory.address.base), self.tested_offset(access, memory), self.expr(&memory.bytes))
            }
            Target::Pixel { image, coordinates } => {
                let pixel = coordinates.iter().enumerate().rev().fold("0UL".to_owned(), |outer, (axis, coordinate)| {
                    format!("({outer} * {} + {})", self.image_size(*image, axis as u8), self.expr(coordinate))
                });
                (self.origin(Base::Variable(*image)), format!("{pixel} * {PIXEL_BYTES}"), PIXEL_BYTES.to_string())
            }
            _ => return None,
        };
        let is_shared = match origin {
            Origin::Object(id) => matches!(self.module.objects[id].space, AddressSpace::Local | AddressSpace::Global),
            other => other != Origin::Null,
        };
        is_shared.then(|| Place { access, object: self.object_of(origin), offset, bytes })
    }

    /// Prints what `inside` prints, for when the access is made and its object is tracked.
    pub(super) fn if_tracked(&mut self, place: &Place, inside: impl FnOnce(&mut Self)) {
        let verdict = self.verdict(place.access).map_or(String::new(), |verdict| verdict + " && ");
        self.line(format_args!("if ({verdict}CLK__IS_TRACKED({})) {{", place.object));
        inside(self);
        self.line(format_args!("}}"));
    }

    /// `kind` names a `CLK__` constant. `value` points to the bytes of a write.
    pub(super) fn note_access(&mut self, place: &Place, action: Action, kind: &str, value: &str) {
        let Place { access, object, offset, bytes } = place;
        let probe = self.probe(self.module.accesses[*access].span, action, "");
        self.line(format_args!("clk__access(sanitizer, {probe}, {object}, {offset}, {bytes}, CLK__{kind}, {value});"));
    }

    /// `value` points to the bytes of the whole place.
    pub(super) fn test_floats(&mut self, place: &Place, value: &str, floats: &[Floats]) {
        let (probe, Place { object, offset, .. }) =
            (self.probe(self.module.accesses[place.access].span, Action::Write, ""), place);
        for (start, scalar, count) in floats {
            let size = scalar.size();
            self.line(format_args!(
                "CLK__TEST_FLOATS({probe}, {object}, {offset} + {start}, {value} + {start}, {size}, {count})"
            ));
        }
    }

    pub(super) fn probe_load(&mut self, access: AccessId, usage: Option<&LoadUse>) {
        let (Some(place), Some(memory)) = (self.shared_place(access), self.module.accesses[access].memory()) else {
            return;
        };
        self.if_tracked(&place, |emitter| match usage {
            None => emitter.note_access(&place, Action::Read, "READ", "0"),
            Some(LoadUse::Guess) => emitter.note_access(&place, Action::Read, "PEEK", "0"),
            Some(LoadUse::Lanes(lanes)) => {
                place
                    .parts(&memory.ty, lanes)
                    .iter()
                    .for_each(|(part, _)| emitter.note_access(part, Action::Read, "READ", "0"));
            }
        });
    }

    /// A `stride` makes it a step of a tree reduction.
    pub(super) fn probe_store(&mut self, access: AccessId, lanes: &[u8], value: &Expr, stride: Option<&VariableId>) {
        let (Some(place), Some(memory)) = (self.shared_place(access), self.module.accesses[access].memory()) else {
            return;
        };
        self.if_tracked(&place, |emitter| {
            let bytes = emitter.value_in_memory(memory, lanes, value);
            let mut floats = Vec::new();
            if lanes.is_empty() {
                emitter.note_access(&place, Action::Write, "WRITE", &bytes);
                emitter.find_floats(&memory.ty, 0, &mut floats);
            }
            for (part, start) in place.parts(&memory.ty, lanes) {
                emitter.note_access(&part, Action::Write, "WRITE", &format!("{bytes} + {start}"));
            }
            if let Some((scalar, _)) = memory.ty.lanes().filter(|(scalar, _)| scalar.is_float()) {
                floats.extend(lanes.iter().map(|&lane| (u64::from(lane) * scalar.size(), scalar, 1)));
            }
            // An `INFINITY` or a `NAN` that is spelt out is meant.
            if !value.is_constant {
                emitter.test_floats(&place, &bytes, &floats);
            }
            if let Some(&stride) = stride {
                let probe = emitter.probe(emitter.module.accesses[access].span, Action::Write, "");
                let (Place { object, offset, bytes, .. }, stride) = (&place, emitter.variable(stride));
                emitter
                    .line(format_args!("clk__note_fold(sanitizer, {probe}, {object}, {offset}, {bytes}, {stride});"));
            }
        });
    }

    /// Puts a value in private memory as a store would, and returns a pointer to its bytes.
    fn value_in_memory(&mut self, memory: &Memory, lanes: &[u8], value: &Expr) -> String {
        let (ty, text) = match (&memory.ty, value.variable()) {
            (Type::Record(_), Some(id)) => return format!("(__private uchar *)&{}", self.variable(id)),
            (Type::Record(_), None) => {
                let (ty, text) = (self.type_name(&memory.ty), self.expr(value));
                self.line(format_args!("{ty} value = {text};"));
                return "(__private uchar *)&value".to_owned();
            }
            (&Type::Pointer { space, .. }, _) => (&Type::ULONG, self.stored_pointer(value, space)),
            (ty, _) if lanes.is_empty() => (ty, self.stored(value, ty)),
            (ty, _) => (ty, self.expr(value)),
        };
        self.set_scratch(ty, lanes, &text)
    }

    /// The scratch has room for any number or vector.
    pub(super) fn set_scratch(&mut self, ty: &Type, lanes: &[u8], text: &str) -> String {
        let ty = self.access_name(ty, 8, true);
        self.line(format_args!("(*(__private {ty} *)CLK__SCRATCH){} = {text};", lanes_suffix(lanes)));
        "CLK__SCRATCH".to_owned()
    }

    fn find_floats(&self, ty: &Type, offset: u64, found: &mut Vec<Floats>) {
        match ty {
            _ if found.len() >= MOST_RUNS => {}
            &Type::Number(scalar, lanes) if scalar.is_float() => match found.last_mut() {
                Some((start, last, count)) if *last == scalar && *start + *count * scalar.size() == offset => {
                    *count += u64::from(lanes);
                }
                _ => found.push((offset, scalar, lanes.into())),
            },
            Type::Array(element, Size::Fixed(length)) => {
                let (size, before) = (self.module.fixed_size(element).unwrap_or(0), found.last().copied());
                for index in 0..*length {
                    self.find_floats(element, offset + index * size, found);
                    if size == 0 || found.last().copied() == before || found.len() >= MOST_RUNS {
                        break;
                    }
                }
            }
            Type::Record(id) if !self.module.records[id].is_union => {
                for member in &self.module.records[id].members {
                    member.offset.fixed().iter().for_each(|start| self.find_floats(&member.ty, offset + start, found));
                }
            }
            _ => {}
        }
    }
}
