//! Pointers in memory, other than in a table.
//!
//! Such memory can be written as anything, so it holds no address. It holds the id of the pointer's
//! object and an offset. A load looks the id up among the objects that are *known*: those that the
//! kernel stores pointers to, while they exist. Any other id gives a null pointer.

use super::Emitter;
use super::pointers::Origin;
use crate::analysis::Root;
use crate::ir::*;
use crate::model::AddressSpace;
use std::collections::BTreeSet;
use std::fmt::Write;

const OFFSET_BITS: u32 = 42;
const SPACES: [AddressSpace; 4] =
    [AddressSpace::Private, AddressSpace::Global, AddressSpace::Constant, AddressSpace::Local];

/// The room for known objects in a work-item's state, which is the same for all a file's kernels.
#[derive(Default)]
pub(super) struct Known {
    /// Each has a slot of its own, as the function that holds it may serve several kernels.
    pub private: BTreeSet<ObjectId>,
    /// How many slots each of [`SPACES`] has.
    slots: [usize; 4],
}

/// The bit of a slot's `kinds` that lets a pointer of this kind be loaded to its object.
fn kind(to_const: bool) -> u8 {
    1 << u8::from(to_const)
}

impl Emitter<'_> {
    /// The objects in `space` that a kernel can load pointers to, with the kinds of those pointers.
    fn known_objects(&self, kernel: FunctionId, space: AddressSpace) -> Vec<(Origin, u8)> {
        let (module, summary) = (self.module, &self.analysis.summaries[kernel]);
        let known = summary.stored_roots().into_iter().filter(|_| summary.loads_pointers).filter_map(|root| {
            let (origin, own_space, is_writable) = match root {
                Root::Parameter(position) => {
                    let parameter = module.functions[kernel].parameters[position].variable;
                    let Type::Pointer { space, .. } = module.variables[parameter].ty else { return None };
                    (Origin::Parameter(position), space, summary.writes_parameter(position))
                }
                Root::Object(id) => (Origin::Object(id), module.objects[id].space, !module.objects[id].is_const),
                Root::Null | Root::Stored { .. } => return None,
            };
            // A pointer can be stored as one kind and loaded as the other, which must not make its object written.
            let kinds = [false, true].into_iter().filter(|&to_const| is_writable || !summary.writes_stored(to_const));
            (own_space == space).then(|| (origin, kinds.map(kind).sum()))
        });
        known.collect()
    }

    pub(super) fn find_known_objects(&mut self) {
        for &kernel in self.plan.programs.iter().flat_map(|program| &program.kernels) {
            for (index, space) in SPACES.into_iter().enumerate() {
                let objects = self.known_objects(kernel, space);
                self.known.slots[index] = self.known.slots[index].max(objects.len());
                self.known.private.extend(objects.into_iter().filter_map(|(origin, _)| match origin {
                    Origin::Object(id) if space == AddressSpace::Private => Some(id),
                    _ => None,
                }));
            }
        }
        self.known.slots[0] = self.known.private.len();
    }

    pub(super) fn has_known_object(&self, function: FunctionId) -> bool {
        self.module.functions[function].objects.iter().any(|id| self.known.private.contains(id))
    }

    /// The members of `clk__state` that hold the slots.
    pub(super) fn known_members(&self) -> String {
        let used = SPACES.into_iter().zip(self.known.slots).filter(|(_, count)| *count > 0);
        used.fold(String::new(), |text, (space, count)| {
            let (prefix, name) = (space.prefix(), space.name());
            text + &format!(" struct {{ {prefix}char *base; ulong size; uint object, kinds; }} known_{name}[{count}];")
        })
    }

    fn make_known(&mut self, space: AddressSpace, slot: usize, origin: Origin, kinds: u8) {
        let (start, size, object) =
            (self.start_of(origin, space, "char"), self.size_of(origin), self.object_of(origin));
        let slot = format!("state->known_{}[{slot}]", space.name());
        self.line(format_args!(
            "{slot}.base = {start}; {slot}.size = {size}; {slot}.object = {object}; {slot}.kinds = {kinds};"
        ));
    }

    /// Fills in the slots of the objects that exist for as long as a kernel runs.
    pub(super) fn make_lasting_objects_known(&mut self, kernel: FunctionId) {
        for space in SPACES.into_iter().filter(|&space| space != AddressSpace::Private) {
            for (slot, (origin, kinds)) in self.known_objects(kernel, space).into_iter().enumerate() {
                self.make_known(space, slot, origin, kinds);
            }
        }
    }

    /// Fills in the slots of a function's own objects, and returns the statements that empty them.
    pub(super) fn make_private_objects_known(&mut self, function: &Function) -> String {
        let own = self.known.private.iter().copied().enumerate().filter(|(_, id)| function.objects.contains(id));
        let mut forget = String::new();
        for (slot, id) in own.collect::<Vec<_>>() {
            self.make_known(AddressSpace::Private, slot, Origin::Object(id), kind(false) | kind(true));
            let _ = writeln!(forget, "state->known_private[{slot}].kinds = 0;");
        }
        forget
    }

    /// Whether an access is to a pointer that is stored in this way.
    pub(super) fn is_stored_pointer(&self, id: AccessId) -> bool {
        let access = &self.module.accesses[id];
        access.memory().is_some_and(|memory| memory.ty.is_pointer())
            && !access.object().is_some_and(|object| self.analysis.objects[object].is_pointer_table)
    }

    /// A pointer as the `ulong` that memory holds.
    pub(super) fn stored_pointer(&mut self, pointer: &Expr, space: AddressSpace) -> String {
        let [_, _, object, offset] = self.parts_of(pointer, space);
        let (most, mask) = ((1_u64 << (OFFSET_BITS - 1)) - 1, (1_u64 << OFFSET_BITS) - 1);
        format!("((ulong){object} << {OFFSET_BITS} | min(max((long){offset}, -{most}L), {most}L) & {mask}L)")
    }

    /// The pointer that the `ulong` `stored` stands for, as one value.
    pub(super) fn loaded_pointer(&mut self, stored: &str, space: AddressSpace, to_const: bool) -> String {
        let name = self.define(format!("clk__load_{}_pointer", space.name()), |emitter, name| {
            let (ty, prefix, rest) = (emitter.pointer_struct(space), space.prefix(), 64 - OFFSET_BITS);
            let mut text = format!(
                "CLK__INLINE {ty} {name}(__private clk__state *state, ulong stored, uint kind) {{\n\
                 {ty} p = {{ 0, 0, 0, (long)(stored << {rest}) >> {rest} }};\n"
            );
            let fits = |own| own == space || (space == AddressSpace::Generic && own != AddressSpace::Constant);
            for (own, count) in SPACES.into_iter().zip(emitter.known.slots).filter(|(own, _)| fits(*own)) {
                for slot in (0..count).map(|slot| format!("state->known_{}[{slot}]", own.name())) {
                    let _ = writeln!(
                        text,
                        "if ((stored >> {OFFSET_BITS} == {slot}.object) & (({slot}.kinds & kind) != 0)) \
                         {{ p.base = ({prefix}char *){slot}.base; p.size = {slot}.size; p.object = {slot}.object; }}"
                    );
                }
            }
            text + "return p;\n}\n"
        });
        format!("{name}(state, {stored}, {})", kind(to_const))
    }
}
