//! What holds of a file's code whatever the launch: alignments, and how loops end after a fault.

use super::stops::{self, Stop};
use crate::analysis::Analysis;
use crate::ir::*;
use crate::model::AddressSpace;
use cl_kernels_description::Table;
use rustc_hash::FxHashMap;

pub(crate) struct Layout {
    /// What each object is given: enough that a cast which works by luck as written still works.
    pub object_align: Table<ObjectId, u64>,
    /// Whether an access is aligned whichever pointers reach it.
    pub is_aligned: Table<AccessId, bool>,
    /// A loop with none runs on after a fault: it is short, or its group depends on it.
    pub stops: FxHashMap<BranchId, Stop>,
    /// For the functions whose jumps can make a loop. It applies at each irregular label.
    pub jump_stops: FxHashMap<FunctionId, Stop>,
}

impl Layout {
    pub(super) fn new(module: &Module, analysis: &Analysis) -> Self {
        let object_align = object_alignments(module, analysis);
        let pointers = Alignments::solve(module, analysis, &object_align);
        let is_aligned = module
            .accesses
            .map(|access| access.memory().is_none_or(|memory| pointers.of(&memory.address) >= memory.align));
        let (stops, jump_stops) = (stops::of_loops(module, analysis), stops::of_jumps(module, analysis));
        Self { object_align, is_aligned, stops, jump_stops }
    }

    pub fn stop_target(&self, looped: BranchId) -> Option<LabelId> {
        self.stops.get(&looped).map(|stop| stop.target)
    }
}

fn object_alignments(module: &Module, analysis: &Analysis) -> Table<ObjectId, u64> {
    let (mut alignments, mut through_pointers) = (module.objects.map(|object| object.align), FxHashMap::default());
    for (access, memory) in module.accesses.iter().filter_map(|access| Some((access, access.memory()?))) {
        let align = access.object().map_or(through_pointers.entry(memory.space).or_insert(1), |id| &mut alignments[id]);
        *align = memory.align.min(LARGEST_ALIGN).max(*align);
    }
    for (id, object) in module.objects.entries().filter(|(id, _)| analysis.objects[*id].escapes) {
        let asked = [object.space, AddressSpace::Generic].into_iter().filter_map(|space| through_pointers.get(&space));
        alignments[id] = asked.fold(alignments[id], |most, &align| most.max(align));
    }
    alignments
}

/// A power of two that divides every value of each pointer variable, and of each array of pointers.
struct Alignments<'a> {
    objects: &'a Table<ObjectId, u64>,
    variables: Table<VariableId, u64>,
    tables: FxHashMap<ObjectId, u64>,
}

impl<'a> Alignments<'a> {
    fn solve(module: &Module, analysis: &Analysis, objects: &'a Table<ObjectId, u64>) -> Self {
        let tables = analysis.objects.entries().filter(|(_, usage)| usage.is_pointer_table);
        let tables = tables.map(|(id, _)| (id, u64::MAX)).collect();
        let mut known = Self { objects, variables: module.variables.map(|_| u64::MAX), tables };
        for parameter in module.kernels.iter().flat_map(|&kernel| &module.functions[kernel].parameters) {
            known.variables[parameter.variable] = parameter.pointee.map_or(1, |pointee| pointee.align);
        }
        let mut flows = Vec::new();
        // Callers first, which is the way that pointers mostly flow.
        for body in module.callees_first.iter().rev().filter_map(|&id| module.functions[id].body.as_ref()) {
            walk(body, &mut |stmt| match stmt {
                Stmt::Assign { value, .. } | Stmt::Store { value, .. } if !value.ty.is_pointer() => {}
                Stmt::Load { result, .. } if !module.variables[*result].ty.is_pointer() => {}
                Stmt::Assign { .. } | Stmt::Store { .. } | Stmt::Load { .. } | Stmt::Call { .. } => flows.push(stmt),
                _ => {}
            });
        }
        while flows.iter().chain(flows.iter().rev()).fold(false, |changed, stmt| known.flow(module, stmt) | changed) {}
        known
    }

    fn of(&self, address: &Address) -> u64 {
        let base = match address.base {
            Base::Null => u64::MAX,
            Base::Object(id) => self.objects[id],
            Base::Variable(id) => self.variables[id],
            Base::Unknown => 1,
        };
        base.min(address.step_alignment())
    }

    fn of_value(&self, value: &Expr) -> u64 {
        value.address().map_or(u64::MAX, |address| self.of(address))
    }

    /// Returns whether anything was learnt.
    fn flow(&mut self, module: &Module, stmt: &Stmt) -> bool {
        let lower = |known: &mut u64, align: u64| std::mem::replace(known, align.min(*known)) > align;
        match stmt {
            Stmt::Assign { variable, value, .. } => {
                let align = self.of_value(value);
                lower(&mut self.variables[*variable], align)
            }
            Stmt::Store { access, value, .. } => {
                let align = self.of_value(value);
                let table = module.accesses[*access].object().and_then(|table| self.tables.get_mut(&table));
                table.is_some_and(|table| lower(table, align))
            }
            Stmt::Load { result, access } => {
                let table = module.accesses[*access].object().and_then(|table| self.tables.get(&table));
                lower(&mut self.variables[*result], table.copied().unwrap_or(1))
            }
            Stmt::Call { result, function, arguments, .. } => {
                let callee = &module.functions[*function];
                let passed = callee
                    .parameters
                    .iter()
                    .zip(arguments)
                    .map(|(parameter, value)| (parameter.variable, self.of_value(value)));
                let returned = result.zip(callee.result).map(|(result, returned)| (result, self.variables[returned]));
                let flows: Vec<(VariableId, u64)> = passed.chain(returned).collect();
                flows
                    .into_iter()
                    .fold(false, |changed, (variable, align)| lower(&mut self.variables[variable], align) | changed)
            }
            _ => false,
        }
    }
}
