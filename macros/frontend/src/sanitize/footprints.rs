//! How finely each object is accessed, which decides how much shadow memory it needs.

use super::{LoadUse, body, roots};
use crate::analysis::{Analysis, Root};
use crate::ir::*;
use cl_kernels_description::Table;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    /// A power of two that divides the address and the size of every access.
    pub granule: u64,
    pub first_write: Option<AccessId>,
}

pub(crate) struct Footprints(BTreeMap<Root, Footprint>);

impl Footprint {
    fn with(self, other: Self) -> Self {
        Self { granule: self.granule.min(other.granule), first_write: self.first_write.or(other.first_write) }
    }
}

impl Footprints {
    /// The accesses that can reach an object, through pointers from memory too if it `is_stored`.
    pub fn of(&self, root: Root, is_stored: bool) -> Option<Footprint> {
        let stored = [false, true].map(|to_const| Root::Stored { to_const }).into_iter().filter(|_| is_stored);
        [root].into_iter().chain(stored).filter_map(|root| self.0.get(&root).copied()).reduce(Footprint::with)
    }

    fn add(&mut self, roots: impl IntoIterator<Item = Root>, footprint: Footprint) {
        for root in roots {
            self.0.entry(root).and_modify(|known| *known = known.with(footprint)).or_insert(footprint);
        }
    }
}

pub(super) fn find(
    module: &Module,
    analysis: &Analysis,
    loads: &FxHashMap<VariableId, LoadUse>,
) -> Table<FunctionId, Footprints> {
    let mut all = module.functions.map(|_| Footprints(BTreeMap::new()));
    for &id in &module.callees_first {
        let mut own = Footprints(BTreeMap::new());
        let add = |own: &mut Footprints, access: AccessId, is_by_lanes: bool, writes: bool| {
            let (base, granule) = match &module.accesses[access].target {
                Target::Memory(memory) => (memory.address.base, granule(memory, is_by_lanes)),
                Target::Pixel { image, .. } => (Base::Variable(*image), LARGEST_ALIGN),
                Target::Lane { .. } => return,
            };
            own.add(roots(analysis, base), Footprint { granule, first_write: writes.then_some(access) });
        };
        walk(body(&module.functions[id]), &mut |stmt| match stmt {
            Stmt::Load { result, access } => {
                add(&mut own, *access, matches!(loads.get(result), Some(LoadUse::Lanes(_))), false);
            }
            Stmt::Store { access, lanes, .. } => add(&mut own, *access, !lanes.is_empty(), true),
            Stmt::Builtin(call) => {
                call.accesses.iter().for_each(|&id| add(&mut own, id, false, module.accesses[id].writes))
            }
            Stmt::Call { function, arguments, .. } => all[*function].0.iter().for_each(|(&root, &footprint)| {
                let Root::Parameter(position) = root else { return own.add([root], footprint) };
                let argument = &arguments[position];
                let base = argument.address().map(|address| address.base).or(argument.variable().map(Base::Variable));
                own.add(base.into_iter().flat_map(|base| roots(analysis, base)), footprint);
            }),
            _ => {}
        });
        all[id] = own;
    }
    all
}

fn granule(memory: &Memory, is_by_lanes: bool) -> u64 {
    let lane = memory.ty.lanes().filter(|_| is_by_lanes).map(|(scalar, _)| scalar.size());
    // A size that is not a constant is still a multiple of the alignment.
    let bytes = lane.or(memory.bytes.integer().map(|bytes| bytes as u64)).unwrap_or(0);
    1 << (bytes | memory.align | LARGEST_ALIGN).trailing_zeros()
}
