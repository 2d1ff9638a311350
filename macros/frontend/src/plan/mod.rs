//! Decides each check: never needed, needed unless a launch's proof says otherwise, or always needed.
//! Those that stay in a loop may be tested once before it.

mod fast_loops;
mod layout;
mod prove;
mod stops;

pub(crate) use fast_loops::{FastLoop, Stays};
pub(crate) use layout::Layout;
pub(crate) use stops::Stop;

use crate::analysis::Analysis;
use crate::ir::*;
use cl_kernels_description::proof::{Formula, Proof, StepId};
use cl_kernels_description::{Switch, Table};
use prove::Setting;
use rustc_hash::FxHashMap;

/// What is written for a check, in code that several kernels may share.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    Off,
    Switched,
    On,
}

pub(crate) struct Plan {
    pub layout: Layout,
    pub decisions: Table<CheckId, Decision>,
    pub fast_loops: FxHashMap<BranchId, FastLoop>,
    pub programs: Vec<ProgramPlan>,
    /// The private and `__local` bytes of every kernel, safe or not.
    pub memory: FxHashMap<FunctionId, [Formula; 2]>,
}

/// One program for the driver: a kernel, or all those that share program-scope variables.
pub(crate) struct ProgramPlan {
    pub kernels: Vec<FunctionId>,
    /// The kernels and all that they call, callees first.
    pub functions: Vec<FunctionId>,
    pub proof: Proof,
    pub switches: Vec<Switch>,
    /// Whether a group may part at a barrier, which any launch can do.
    pub may_part: bool,
    pub always_guards: bool,
}

/// For each check of a program, the claims that turn it off, or `None` if nothing does.
type Needs = Vec<(CheckId, Option<Vec<StepId>>)>;

/// `safe` are the kernels that get a safe launch, which must be free of hazards.
pub(crate) fn plan(module: &Module, analysis: &Analysis, safe: &[FunctionId]) -> Plan {
    let layout = Layout::new(module, analysis);
    let setting = Setting::new(module, analysis, &layout);
    let (sharing, alone): (Vec<_>, Vec<_>) =
        safe.iter().partition(|&&id| analysis.summaries[id].lasting_variable.is_some());
    let groups = alone.into_iter().map(|kernel| vec![kernel]).chain((!sharing.is_empty()).then_some(sharing));
    let evident = evident_checks(module, &layout);
    let proved: Vec<(ProgramPlan, Needs)> = groups.map(|kernels| prove_program(&setting, &evident, kernels)).collect();

    let mut decisions: Table<CheckId, Option<Decision>> = module.checks.map(|_| None);
    for (check, claims) in proved.iter().flat_map(|(_, needs)| needs) {
        let own = claims
            .as_ref()
            .map_or(Decision::On, |claims| if claims.is_empty() { Decision::Off } else { Decision::Switched });
        decisions[*check] =
            Some(if decisions[*check].is_none_or(|other| other == own) { own } else { Decision::Switched });
    }
    let decisions = decisions.map(|decision| decision.unwrap_or(Decision::Off));
    let programs = proved.into_iter().map(|(mut program, needs)| {
        for (check, claims) in needs {
            let can_fault = module.checks[check] == CheckKind::Guard;
            program.always_guards |= can_fault && decisions[check] == Decision::On;
            program.switches.extend((decisions[check] == Decision::Switched).then_some(Switch {
                check,
                can_fault,
                claims,
            }));
        }
        program
    });
    let programs = programs.collect();
    let memory = module.kernels.iter().map(|&kernel| (kernel, prove::memory_use(&setting, kernel))).collect();
    let fast_loops = fast_loops::Finder { module, analysis, layout: &layout, decisions: &decisions }.find();
    Plan { layout, decisions, fast_loops, programs, memory }
}

fn prove_program(
    setting: &Setting<'_>,
    evident: &Table<CheckId, bool>,
    kernels: Vec<FunctionId>,
) -> (ProgramPlan, Needs) {
    let (module, functions) = (setting.module, setting.module.reached_from(&kernels));
    // Every launch of kernels that share variables must run one form.
    let mut claims = match kernels[..] {
        [kernel] if setting.analysis.summaries[kernel].lasting_variable.is_none() => prove::prove(setting, kernel),
        _ => prove::Claims { proof: Proof::default(), checks: FxHashMap::default() },
    };
    let checks = functions.iter().flat_map(|&id| &module.functions[id].checks).filter(|&&check| !evident[check]);
    let needs = checks.map(|&check| (check, claims.checks.remove(&check))).collect();
    let (proof, may_part) = (claims.proof, kernels.iter().any(|&id| setting.analysis.agreement.may_part(id)));
    (ProgramPlan { kernels, functions, proof, switches: Vec::new(), may_part, always_guards: may_part }, needs)
}

/// The checks that need no proof, such as those of a constant index into an array.
fn evident_checks(module: &Module, layout: &Layout) -> Table<CheckId, bool> {
    let mut evident = module.checks.map(|_| false);
    for (id, access) in module.accesses.entries() {
        let Some(memory) = access.memory() else { continue };
        evident[access.bounds] = module.is_evidently_inside(id);
        evident[memory.alignment] = layout.is_aligned[id];
    }
    for body in module.functions.iter().filter_map(|function| function.body.as_ref()) {
        walk(body, &mut |stmt| {
            if let Stmt::Loop(looped) = stmt {
                evident[looped.stop] = !layout.stops.contains_key(&looped.id);
            }
        });
    }
    evident
}
