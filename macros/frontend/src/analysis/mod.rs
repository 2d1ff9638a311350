//! What the typed bodies show: what each kernel writes and reads, and whether it can be checked.

pub(crate) mod barriers;
mod effects;
mod fingerprint;
mod hazards;
pub(crate) mod loops;
mod pointers;
pub(crate) mod proof;
mod uniformity;

pub(crate) use effects::Summary;
pub(crate) use fingerprint::fingerprints;
pub(crate) use hazards::MAX_PRIVATE_BYTES;
pub(crate) use pointers::is_pointer_table;
pub(crate) use uniformity::Plan;

use crate::Lint;
use crate::problem::Problem;
use crate::typed::{FunctionId, Unit};

/// The start of every name that the instrumenter adds.
pub(crate) const RESERVED_PREFIX: &str = "clk__";

pub(crate) struct Analysis {
    /// One for each function, covering those that it calls.
    pub summaries: Vec<Summary>,
    pub plan: Plan,
    pub warnings: Vec<Problem>,
}

pub(crate) fn analyse(unit: &Unit) -> Analysis {
    let mut summaries = effects::summarise(unit);
    let reserved = unit.tokens.iter().position(|token| token.text.starts_with(RESERVED_PREFIX));
    let reserved =
        reserved.map(|token| (format!("is in a file with a name that starts with `{RESERVED_PREFIX}`"), token));
    let kernels: Vec<FunctionId> = unit.kernels().collect();
    let (plan, verdicts) = uniformity::plan(unit, &summaries, &kernels);
    let mut warnings = Vec::new();
    for (&kernel, verdict) in kernels.iter().zip(verdicts) {
        let summary = &mut summaries[kernel];
        summary.votes = verdict.votes;
        let reasons = [summary.uncheckable.take(), verdict.obstacle, unit.notes.uncheckable.clone(), reserved.clone()];
        summary.uncheckable = reasons.into_iter().flatten().next();
        warnings.extend(verdict.divergent.map(|token| {
            let message = format!("only some work-items of a group may reach this `{}`", unit.tokens[token].text);
            Problem::warning(Lint::DivergentBarrier, unit.span(token), message)
                .help("all must reach it: move it out of the condition, or turn an early `return` into an `if` around the work")
        }));
    }
    keep_variables_in_one_program(&mut summaries, &kernels);
    Analysis { summaries, plan, warnings }
}

/// Kernels that can talk through program-scope variables must all be checked, or all run as written.
fn keep_variables_in_one_program(summaries: &mut [Summary], kernels: &[FunctionId]) {
    let runs_as_written = |summary: &Summary| summary.lasting_variable.is_some() && summary.uncheckable.is_some();
    if kernels.iter().any(|&kernel| runs_as_written(&summaries[kernel])) {
        for &kernel in kernels {
            let summary = &mut summaries[kernel];
            if let Some(token) = summary.lasting_variable {
                let what = "uses a program-scope variable, as does a kernel that cannot be checked";
                summary.uncheckable.get_or_insert((what.to_owned(), token));
            }
        }
    }
}
