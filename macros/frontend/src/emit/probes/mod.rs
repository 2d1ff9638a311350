//! What the sanitizer's form adds to safe code. The functions that it calls are in the runtime's `sanitizer/probes.cl`.
//!
//! Every function takes `sanitizer`, the work-item's own state. Unless that form is being printed, the
//! methods that the rest of the emitter calls add nothing.

mod accesses;
mod builtins;
mod entries;
mod notes;

use super::Emitter;
use crate::analysis::Analysis;
use crate::branches::Counterparts;
use crate::ir::*;
use crate::plan::Plan;
use crate::sanitize::Survey;
use crate::sources::Sources;
use crate::token::Span;
use cl_kernels_description::Table;
use cl_kernels_description::sanitized::{Action, Probe, ProbeId, Sanitized, SanitizedKernel, Shared};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Probes<'a> {
    survey: &'a Survey,
    all: Table<ProbeId, Probe>,
    /// A body is printed once for each kind of driver, and its probes are the same in all.
    ids: FxHashMap<(Span, Action, String), ProbeId>,
    /// Where the expressions that are written to start.
    written: FxHashSet<Span>,
    /// The variables that hold the results of functions.
    results: FxHashSet<VariableId>,
    /// For each kernel, [`SanitizedKernel::shared`] and [`SanitizedKernel::orders_global`].
    kernels: FxHashMap<FunctionId, (Vec<Shared>, bool)>,
}

pub(crate) fn emit_with_probes(
    module: &Module,
    analysis: &Analysis,
    plan: &Plan,
    sources: &Sources,
    survey: &Survey,
    counterparts: &Counterparts,
) -> Sanitized {
    let written = module.accesses.iter().filter(|access| access.writes).map(|access| access.span).collect();
    let results = module.functions.iter().filter_map(|function| function.result).collect();
    let probes = Probes {
        survey,
        all: Table::default(),
        ids: FxHashMap::default(),
        written,
        results,
        kernels: FxHashMap::default(),
    };
    let mut emitter = Emitter { probes: Some(probes), ..Emitter::new(module, analysis, plan, sources) };
    let (mut emitted, probes) = (emitter.programs(), emitter.probes());
    let kernels = counterparts.iter().map(|found| {
        let id = found.as_ref().ok()?;
        let (safe, (shared, orders_global)) = emitted.kernels.remove(id).zip(probes.kernels.remove(id))?;
        Some(SanitizedKernel { safe, private_bytes: plan.memory[id][0].clone(), shared, orders_global })
    });
    Sanitized { kernels: kernels.collect(), code: emitted.code, probes: std::mem::take(&mut probes.all) }
}

impl<'a> Emitter<'a> {
    fn probes(&mut self) -> &mut Probes<'a> {
        self.probes.as_mut().expect("the callers return early unless there are probes")
    }

    fn survey(&self) -> Option<&'a Survey> {
        self.probes.as_ref().map(|probes| probes.survey)
    }

    fn probe(&mut self, span: Span, action: Action, subject: &str) -> ProbeId {
        let (sources, Probes { all, ids, .. }) = (self.sources, self.probes());
        let probe = || all.push(Probe { location: sources.location(span), action, subject: subject.to_owned() });
        *ids.entry((span, action, subject.to_owned())).or_insert_with(probe)
    }

    /// What comes before a statement that only a work-item which is not idle runs.
    pub(super) fn probe_before(&mut self, stmt: &'a Stmt) {
        let Some(survey) = self.survey() else { return };
        match stmt {
            Stmt::Assign { variable, value, .. } => self.assign_note(*variable, value),
            Stmt::Load { result, access } => self.probe_load(*access, survey.loads.get(result)),
            Stmt::Store { access, lanes, value } => self.probe_store(*access, lanes, value, survey.folds.get(access)),
            Stmt::Builtin(call) => self.probe_builtin(call),
            _ => {}
        }
    }

    /// What comes after any statement. With `may_idle`, idle work-items go through it too.
    pub(super) fn probe_after(&mut self, stmt: &'a Stmt, may_idle: bool) {
        match stmt {
            _ if self.probes.is_none() => {}
            Stmt::Guard(access) => self.probe_index(*access),
            Stmt::Call { result: Some(result), .. } => self.take_note(*result),
            Stmt::Builtin(call) => self.probe_collective(call, may_idle),
            _ => {}
        }
    }
}
