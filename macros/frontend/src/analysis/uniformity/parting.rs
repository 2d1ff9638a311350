//! Chooses the kernels whose groups are not kept together, but are tested at each barrier instead.

use super::{Agreement, Verdict};
use crate::analysis::Summary;
use crate::ir::*;
use cl_kernels_description::Table;

/// The kernels that must join those that may part, given a verdict for each kernel.
///
/// Such a kernel can keep no promise. So one that shares a helper with it, or a program, must do without them too.
pub(super) fn newly_parting(
    module: &Module,
    summaries: &Table<FunctionId, Summary>,
    agreement: &Agreement,
    verdicts: &[Verdict],
) -> Vec<FunctionId> {
    let safe = module.kernels.iter().copied().zip(verdicts);
    let safe: Vec<_> =
        safe.filter(|(id, verdict)| verdict.hazard.is_none() && summaries[*id].hazard.is_none()).collect();
    let apart = safe.iter().filter(|(id, verdict)| verdict.may_part || agreement.may_part(*id)).map(|entry| entry.0);
    let apart: Vec<FunctionId> = apart.collect();
    let candidates =
        safe.iter().map(|entry| entry.0).filter(|&id| summaries[id].synchronises && !agreement.may_part(id));
    let those = |test: &dyn Fn(FunctionId) -> bool| {
        Some(Vec::from_iter(candidates.clone().filter(|&id| test(id)))).filter(|kernels| !kernels.is_empty())
    };

    let has_variables = |id: FunctionId| summaries[id].lasting_variable.is_some();
    let shares_program = apart.iter().any(|&id| has_variables(id) && agreement.may_part(id));
    let mut bound = module.reached_from(&apart);
    bound.retain(|&id| has_promise(&module.functions[id], agreement));
    those(&|id| apart.contains(&id) || (shares_program && has_variables(id)))
        .or_else(|| those(&|id| module.reached_from(&[id]).iter().any(|function| bound.contains(function))))
        .or_else(|| those(&|_| !bound.is_empty()))
        .unwrap_or_default()
}

fn has_promise(function: &Function, agreement: &Agreement) -> bool {
    any(function.body.as_deref().unwrap_or_default(), &|stmt| match stmt {
        Stmt::If(If { id, .. }) | Stmt::Loop(Loop { id, .. }) => agreement.keeps_loop(*id) || agreement.votes_on(*id),
        _ => false,
    })
}
