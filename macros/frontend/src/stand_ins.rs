//! Finds values for required constants with which a file can be checked.
//!
//! A file may refuse most values, as with `#if ORDER != 2 && ORDER != 4` and an `#error`. Which one stands in has no
//! bearing on safety, just as a default has none.

use crate::Job;
use crate::check::Checker;
use crate::model::{Compiled, Number};
use crate::preprocess::preprocess_as_assumed;
use crate::problem::Problem;
use crate::syntax::Parser;
use crate::token::Token;

/// Tried after the numbers that the file's conditions name.
const USUAL_VALUES: [i128; 10] = [1, 2, 3, 4, 0, 64, 120, 256, 1024, 6720];
/// A mistake that no value mends must still be reported soon.
const MOST_ATTEMPTS: usize = 64;

/// What is wrong with a file under some values. Less is better.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Flaws {
    in_directives: usize,
    has_no_kernel: bool,
    in_code: usize,
}

/// The job with better values, if `compiled` failed and there are any.
pub(crate) fn improve(job: &Job, compiled: &Compiled, parser: &Parser) -> Option<Job> {
    let has_failed = compiled.has_errors() || compiled.program.kernels.is_empty();
    if !has_failed || !job.constants.iter().any(|constant| constant.is_required) {
        return None;
    }
    let (mut best, (mut flaws, mut untried)) = (None, attempt(job, parser));
    for _ in 0..MOST_ATTEMPTS {
        let Some((index, value)) = untried.pop().filter(|_| flaws != Flaws::default()) else { break };
        let mut changed = best.as_ref().unwrap_or(job).clone();
        changed.constants[index].default = value;
        let result = attempt(&changed, parser);
        if result.0 < flaws {
            (best, (flaws, untried)) = (Some(changed), result);
        }
    }
    best
}

/// The flaws, and the changes that might mend them, with the likeliest last.
fn attempt(job: &Job, parser: &Parser) -> (Flaws, Vec<(usize, Number)>) {
    let assumed = preprocess_as_assumed(job);
    let (unit, mut errors) = Checker::run(job, parser, assumed.version, assumed.tokens).finish();
    errors.retain(|problem| problem.lint.is_none());
    let flaws = Flaws {
        in_directives: assumed.problems.iter().filter(|problem| problem.lint.is_none()).count(),
        has_no_kernel: unit.kernels().next().is_none(),
        in_code: errors.len(),
    };
    let (mut named, mut usual) = (Vec::new(), Vec::new());
    for (index, (constant, bounds)) in job.constants.iter().zip(&assumed.bounds).enumerate() {
        let (Number::Integer(scalar, current), true) = (constant.default, constant.is_required) else { continue };
        if bounds.is_none() && !errors.iter().any(|error| statement_has(&unit.tokens, error, &constant.name)) {
            continue;
        }
        let limit = if constant.is_bool { 2 } else { 1 << (8 * scalar.size() - u64::from(!scalar.is_unsigned())) };
        let change = |value: i128| {
            (value != current && (0..limit).contains(&value)).then_some((index, Number::Integer(scalar, value)))
        };
        named.extend(bounds.iter().flatten().flat_map(|&bound| [bound, bound + 1, bound - 1]).filter_map(change));
        usual.extend(USUAL_VALUES.into_iter().filter_map(change));
    }
    (flaws, named.into_iter().chain(usual).rev().collect())
}

fn statement_has(tokens: &[Token], error: &Problem, name: &str) -> bool {
    let mut statements = tokens.split_inclusive(|token| &*token.text == ";");
    let holds_error = |token: &Token| (token.span.file, token.span.start) == (error.span.file, error.span.start);
    statements.any(|tokens| tokens.iter().any(holds_error) && tokens.iter().any(|token| &*token.text == name))
}
