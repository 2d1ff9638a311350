//! Prints the lowered form as OpenCL C, with the checks that the plan asks for.
//!
//! Every printed expression has exactly the type of its [`Expr`], so nothing is left to C's
//! conversions. Every name is ours, so none can clash with a macro of the driver's.

mod accesses;
mod arithmetic;
mod barriers;
mod calls;
mod entries;
mod expressions;
mod fast_loops;
mod faults;
mod frame;
mod functions;
mod guards;
mod hubs;
mod lines;
mod meetings;
mod objects;
mod pieces;
mod pointers;
#[cfg(feature = "sanitize")]
mod probes;
mod statements;
mod stored_pointers;
mod types;

#[cfg(feature = "sanitize")]
pub(crate) use probes::emit_with_probes;

use crate::analysis::Analysis;
use crate::ir::*;
use crate::plan::{Decision, Plan, ProgramPlan};
use crate::sources::Sources;
use cl_kernels_description::{PieceId, SafeCode, SafeKernel, Table};
use faults::Faults;
use frame::Frame;
use pieces::Pieces;
use rustc_hash::FxHashMap;
use std::mem::take;
use stored_pointers::Known;

/// The code of a file's safe launches, and each kernel's part in it.
#[derive(Default)]
pub(crate) struct Emitted {
    pub code: SafeCode,
    pub kernels: FxHashMap<FunctionId, SafeKernel>,
}

struct Emitter<'a> {
    module: &'a Module,
    analysis: &'a Analysis,
    plan: &'a Plan,
    sources: &'a Sources,
    pieces: Pieces,
    faults: Faults,
    known: Known,
    /// The types that have no name in C, numbered.
    unnamed: FxHashMap<Type, usize>,
    /// Whether a function, or one that it calls, can fault, stop, vote or load a pointer.
    uses_state: Table<FunctionId, bool>,
    /// Whether a function is in a program whose groups stay together, and in one where they may part.
    serves: Table<FunctionId, [bool; 2]>,
    frame: Frame<'a>,
    /// What is being printed must be a constant expression, so it can call nothing.
    in_constant: bool,
    /// What the sanitizer's form adds, if that is being printed.
    #[cfg(feature = "sanitize")]
    probes: Option<probes::Probes<'a>>,
}

pub(crate) fn emit(module: &Module, analysis: &Analysis, plan: &Plan, sources: &Sources) -> Emitted {
    if plan.programs.is_empty() {
        return Emitted::default();
    }
    Emitter::new(module, analysis, plan, sources).programs()
}

impl<'a> Emitter<'a> {
    fn new(module: &'a Module, analysis: &'a Analysis, plan: &'a Plan, sources: &'a Sources) -> Self {
        Self {
            module,
            analysis,
            plan,
            sources,
            pieces: Pieces::default(),
            faults: Faults::new(module),
            known: Known::default(),
            unnamed: FxHashMap::default(),
            uses_state: module.functions.map(|_| false),
            serves: module.functions.map(|_| [false; 2]),
            frame: Frame::default(),
            in_constant: false,
            #[cfg(feature = "sanitize")]
            probes: None,
        }
    }

    fn programs(&mut self) -> Emitted {
        let (analysis, plan) = (self.analysis, self.plan);
        for program in &plan.programs {
            program.functions.iter().for_each(|&id| self.serves[id][usize::from(program.may_part)] = true);
        }
        self.find_known_objects();
        self.find_users_of_state();
        let redefinitions = self.pieces.add(include_str!("redefinitions.cl").to_owned());
        let loads = self.pieces.add(format!("#define CLK__KNOWN_OBJECTS{}\n", self.known_members()));
        let parts = self.pieces.add("#define CLK__MAY_PART\n".to_owned());
        let wakes = self.pieces.add("#define CLK__WAKES_OTHERS\n".to_owned());
        let barriers = self.pieces.add("#define CLK__HAS_BARRIERS\n".to_owned());
        let apart = self.pieces.add("#define CLK__MAY_STAY_APART\n".to_owned());
        let prelude = self.pieces.add(self.prelude());
        let mut kernels = FxHashMap::default();
        for program in &plan.programs {
            let waits = program.functions.iter().any(|&id| self.has_stop(id, |stop| stop.waits));
            let has_known = |&id: &FunctionId| analysis.summaries[id].loads_pointers || self.has_known_object(id);
            let loads = program.functions.iter().any(has_known).then_some(loads);
            let barriers = program.kernels.iter().any(|&id| self.has_barrier(id)).then_some(barriers);
            let has_jumps = program.functions.iter().any(|id| plan.layout.jump_stops.contains_key(id));
            let apart = (has_jumps || !self.can_report_twice(program.may_part)).then_some(apart);
            let flags = [apart, loads, barriers, program.may_part.then_some(parts), waits.then_some(wakes)];
            kernels
                .extend(self.program(program, flags.into_iter().flatten().chain([redefinitions, prelude]).collect()));
        }
        let Faults { sites, objects, .. } = &mut self.faults;
        let (sites, objects, pieces) = (take(sites), take(objects), take(&mut self.pieces).into_texts());
        Emitted { code: SafeCode { pieces, sites, objects }, kernels }
    }

    fn prelude(&self) -> String {
        // Under -Werror, a warning about our code would fail a build that works as written.
        let mut text = "#pragma clang diagnostic ignored \"-Weverything\"\n".to_owned();
        text.extend(self.module.extensions.iter().map(|name| format!("#pragma OPENCL EXTENSION {name} : enable\n")));
        // OpenCL C has had `static` since 1.2.
        let linkage = if self.module.version < 120 { "" } else { "static inline" };
        text + &format!("#define CLK__STATIC {linkage}\n") + &self.faults.key_definitions() + include_str!("prelude.cl")
    }

    fn program(&mut self, program: &ProgramPlan, mut roots: Vec<PieceId>) -> Vec<(FunctionId, SafeKernel)> {
        let module = self.module;
        let called: rustc_hash::FxHashSet<_> =
            program.functions.iter().flat_map(|&id| &module.functions[id].callees).collect();
        program.functions.iter().filter(|id| called.contains(id)).for_each(|&id| self.helper(id));
        let entries: Vec<_> = program.kernels.iter().map(|&id| (id, self.entry(id, program))).collect();
        roots.extend(entries.iter().flat_map(|(_, kernel)| &kernel.pieces));
        let pieces = self.pieces.with_dependencies(roots);
        entries.into_iter().map(|(id, kernel)| (id, SafeKernel { pieces: pieces.clone(), ..kernel })).collect()
    }

    fn is_off(&self, check: CheckId) -> bool {
        self.plan.decisions[check] == Decision::Off
    }

    /// `code`, in the forms that make this check. It has no comma outside brackets.
    fn checked(&self, check: CheckId, code: &str) -> String {
        match self.plan.decisions[check] {
            Decision::Off => String::new(),
            Decision::Switched => format!("{}({code})", check.macro_name()),
            Decision::On => code.to_owned(),
        }
    }
}

/// A name of ours that ends in the user's, to help those who read the code.
fn name(prefix: char, id: impl std::fmt::Display, own: &str) -> String {
    let mut name = format!("{prefix}{id}");
    if !own.is_empty() {
        name.push('_');
        name.extend(own.chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_').take(40));
    }
    name
}
