//! What the lowered code shows: what each kernel writes and reads, and whether it can be made safe.

mod effects;
mod hazards;
mod limits;
mod loops;
mod objects;
mod pointers;
mod uniformity;

pub(crate) use effects::Summary;
pub(crate) use hazards::MAX_PRIVATE_BYTES;
pub(crate) use loops::Loops;
pub(crate) use objects::ObjectUse;
pub(crate) use pointers::{Root, Roots};
pub(crate) use uniformity::Agreement;

use crate::Lint;
use crate::ir::*;
use crate::problem::Problem;
use cl_kernels_description::Table;

pub(crate) struct Analysis {
    /// One for each function, covering those that it calls.
    pub summaries: Table<FunctionId, Summary>,
    /// What each pointer variable can point into.
    pub roots: Table<VariableId, Roots>,
    pub objects: Table<ObjectId, ObjectUse>,
    pub loops: Loops,
    pub agreement: Agreement,
    pub warnings: Vec<Problem>,
}

impl Analysis {
    /// The one object that a pointer variable always points into, if there is one.
    pub fn fixed_root(&self, pointer: VariableId) -> Option<Root> {
        let roots = &self.roots[pointer];
        // A pointer from memory has one root, which stands for many objects.
        roots.first().copied().filter(|root| roots.len() == 1 && !matches!(root, Root::Stored { .. }))
    }

    /// Whether a whole group must reach something in `block`: a barrier, a vote or the like.
    pub fn synchronises(&self, block: &[Stmt]) -> bool {
        any(block, &|stmt| match stmt {
            Stmt::Builtin(call) => call.collective().is_some(),
            Stmt::Call { function, .. } => self.summaries[*function].synchronises,
            Stmt::If(If { id, .. }) | Stmt::Loop(Loop { id, .. }) => self.agreement.votes_on(*id),
            _ => false,
        })
    }
}

pub(crate) fn analyse(module: &Module) -> Analysis {
    let objects = objects::find_uses(module);
    let (mut summaries, roots) = effects::summarise(module, &objects);
    let loops = Loops::new(module);
    let (agreement, verdicts) = uniformity::agree(module, &summaries, &objects, &loops);
    let mut warnings = Vec::new();
    for (&kernel, verdict) in module.kernels.iter().zip(verdicts) {
        let summary = &mut summaries[kernel];
        summary.hazard = summary.hazard.take().or(verdict.hazard).or_else(|| module.hazard.clone());
        warnings.extend(verdict.divergent.map(|(name, span, cause)| {
            let message = format!("only some work-items of a group may reach this `{name}`");
            let help = "all must reach it: move it out of the condition, or turn an early `return` into an `if` around the work";
            Problem { notes: Vec::from_iter(cause), ..Problem::warning(Lint::DivergentBarrier, span, message).help(help) }
        }));
    }
    keep_variables_in_one_program(&mut summaries, &module.kernels);
    Analysis { summaries, roots, objects, loops, agreement, warnings }
}

/// Kernels that can talk through program-scope variables must all be safe, or all run as written.
fn keep_variables_in_one_program(summaries: &mut Table<FunctionId, Summary>, kernels: &[FunctionId]) {
    let runs_as_written = |summary: &Summary| summary.lasting_variable.is_some() && summary.hazard.is_some();
    if kernels.iter().any(|&kernel| runs_as_written(&summaries[kernel])) {
        for &kernel in kernels {
            let summary = &mut summaries[kernel];
            if let Some(span) = summary.lasting_variable {
                let what = "uses a program-scope variable, as does a kernel that cannot be checked";
                summary.hazard.get_or_insert(Hazard::new(what, span));
            }
        }
    }
}
