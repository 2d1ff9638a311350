//! Joins the outcomes of a file's device-dependent `#if`s into one program.

use crate::analysis::Analysis;
use crate::interface::Interface;
use crate::ir::Module;
use crate::model::{Kernel, Program, Reason};
use crate::preprocess::{Preprocessed, Stream, Unexplored};
use crate::problem::Problem;
use crate::sources::Sources;
use crate::typed::{FunctionId, Unit};
use crate::{Job, Lint};
use rustc_hash::FxHashMap;

/// One branch, taken as far as it goes on its own.
pub(crate) struct Checked {
    pub stream: Stream,
    pub unit: Unit,
    pub module: Module,
    pub analysis: Analysis,
    pub interface: Interface,
    pub problems: Vec<Problem>,
}

/// For each kernel of the program, its function on one branch, or why it has none there.
pub(crate) type Counterparts = Vec<Result<FunctionId, String>>;

impl Checked {
    /// Puts the problems of every stage together with the checker's, in order.
    pub fn gather_problems(mut self) -> Self {
        let mut problems = std::mem::take(&mut self.stream.problems);
        // After a missing include or an `#error`, the rest would be noise.
        if first_error(&problems).is_none() {
            problems.append(&mut self.problems);
            problems.append(&mut self.interface.problems);
        }
        if first_error(&problems).is_none() {
            problems.append(&mut self.analysis.warnings);
        } else {
            // What is missing from a broken body must not turn into errors in the Rust that calls it.
            self.interface.kernels.iter_mut().for_each(|(_, kernel)| assume_nothing(kernel));
        }
        Self { problems, ..self }
    }

    /// The functions of the kernels that have a safe launch here.
    pub fn safe_kernels(&self, counterparts: &Counterparts, program: &Program) -> Vec<FunctionId> {
        let safe = counterparts.iter().zip(&program.kernels).filter(|(_, kernel)| kernel.unsafe_because.is_none());
        safe.filter_map(|(found, _)| found.clone().ok()).filter(|_| !self.has_errors()).collect()
    }

    pub fn has_errors(&self) -> bool {
        first_error(&self.problems).is_some()
    }

    fn find(&self, name: &str) -> Option<&(FunctionId, Kernel)> {
        self.interface.kernels.iter().find(|(_, kernel)| kernel.name == name)
    }
}

fn first_error(problems: &[Problem]) -> Option<&Problem> {
    problems.iter().find(|problem| problem.lint.is_none())
}

fn assume_nothing(kernel: &mut Kernel) {
    (kernel.dimensions, kernel.unsafe_because) = (Some(0), None);
}

/// Fills in the kernels and types of `program`. Returns what to report, and the counterparts on
/// each branch unless that is an error.
pub(crate) fn join(
    job: &Job,
    preprocessed: &Preprocessed,
    all: &[Checked],
    program: &mut Program,
) -> (Vec<Problem>, Vec<Counterparts>) {
    let (sources, base) = (&preprocessed.sources, &all[0]);
    let (mut problems, mut counterparts) = (base.problems.clone(), Vec::new());
    program.types.clone_from(&base.interface.types);
    program.kernels = base.interface.kernels.iter().map(|(_, kernel)| kernel.clone()).collect();
    let is_broken = first_error(&problems).is_some();
    if !is_broken {
        let matches: Vec<Vec<Result<&(FunctionId, Kernel), String>>> = all
            .iter()
            .map(|branch| program.kernels.iter().map(|kernel| counterpart(sources, base, kernel, branch)).collect())
            .collect();
        for (branch, matched) in all.iter().zip(&matches) {
            if !std::ptr::eq(branch, base) {
                problems.extend(branch_problems(job, base, branch, matched));
            }
            for (kernel, theirs) in program.kernels.iter_mut().zip(matched) {
                if let Ok((_, theirs)) = theirs {
                    kernel.include_uses_of(theirs);
                    kernel.dimensions = kernel.dimensions.zip(theirs.dimensions).map(|(ours, theirs)| ours.max(theirs));
                }
                if let Some((what, span)) = &branch.stream.unchecked {
                    kernel.unsafe_because.get_or_insert(Reason::new(what, sources.location(*span)));
                }
            }
        }
        if let Some(unexplored) = &preprocessed.unexplored {
            rule_out_uncovered(sources, unexplored, all, &mut program.kernels);
        }
        suggest_flags(preprocessed, all, &mut program.kernels);
        counterparts.extend(matches.into_iter().map(|matched| matched.into_iter().map(|found| Ok(found?.0)).collect()));
    }
    for kernel in &mut program.kernels {
        let required = kernel.required_local_size.and_then(|sizes| sizes.iter().rposition(|&size| size > 1));
        kernel.dimensions =
            kernel.dimensions.filter(|&count| count > 0).map(|count| count.max(required.unwrap_or(0) as u8 + 1));
    }
    if first_error(&problems).is_some() {
        counterparts.clear();
    }
    (problems, counterparts)
}

/// Takes the safe launch from each kernel that a branch which was not explored could change.
fn rule_out_uncovered(sources: &Sources, unexplored: &Unexplored, all: &[Checked], kernels: &mut [Kernel]) {
    let covers_all = kernels.iter().all(|kernel| unexplored.covers(&kernel.name));
    for kernel in kernels {
        // Safe launches and those of the file as written have separate copies of program-scope variables.
        let keeps_state = all.iter().any(|branch| {
            branch.find(&kernel.name).is_some_and(|(id, _)| branch.analysis.summaries[*id].lasting_variable.is_some())
        });
        if !unexplored.covers(&kernel.name) || (keeps_state && !covers_all) {
            let what = "depends on too many device-dependent `#if` branches to check them all";
            kernel.unsafe_because.get_or_insert_with(|| Reason::new(what, sources.location(unexplored.at)));
        }
    }
}

/// Adds to each reason the `-U` flags that lead every device to a branch where the kernel is safe.
fn suggest_flags(preprocessed: &Preprocessed, all: &[Checked], kernels: &mut [Kernel]) {
    // The search is slow for a file with many conditions, and most kernels ask the same.
    let mut answers = FxHashMap::default();
    for Kernel { name, unsafe_because, .. } in kernels {
        let Some(reason) = unsafe_because else { continue };
        let is_unsafe = |branch: &Checked| {
            branch.stream.unchecked.is_some() || branch.find(name).is_some_and(|found| found.1.unsafe_because.is_some())
        };
        let macros = answers
            .entry(Vec::from_iter(all.iter().map(is_unsafe)))
            .or_insert_with_key(|avoided| preprocessed.remedies.macros_to_undefine(|stream| avoided[stream]));
        reason.safe_with = macros.iter().map(|name| format!("-U{name}")).collect();
    }
}

/// The kernel of `branch` that the bindings of `kernel` can launch, or why there is none.
fn counterpart<'a>(
    sources: &Sources,
    base: &Checked,
    kernel: &Kernel,
    branch: &'a Checked,
) -> Result<&'a (FunctionId, Kernel), String> {
    let condition = &branch.stream.condition;
    let Some(found) = branch.find(&kernel.name) else {
        return Err(match first_error(&branch.problems) {
            Some(error) => format!(
                "where `{condition}` holds, its file has an error: {}: {}",
                sources.location(error.span),
                error.message
            ),
            None => format!("it does not exist where `{condition}` holds"),
        });
    };
    match base.interface.difference(kernel, &branch.interface, &found.1) {
        Some(difference) => Err(format!("where `{condition}` holds, {difference}, so its Rust bindings do not fit")),
        None => Ok(found),
    }
}

fn branch_problems(
    job: &Job,
    base: &Checked,
    branch: &Checked,
    matched: &[Result<&(FunctionId, Kernel), String>],
) -> Vec<Problem> {
    if let Some(error) = first_error(&branch.problems) {
        // An `#error` there is the author's own way to refuse such devices.
        if error.is_error_directive {
            return Vec::new();
        }
        let message = format!("where `{}` holds: {}", branch.stream.condition, error.message);
        return vec![Problem { lint: Some(Lint::DeviceBranch), message, ..error.clone() }];
    }
    let mut problems: Vec<Problem> =
        branch.problems.iter().filter(|problem| problem.lint != Some(Lint::WarningDirective)).cloned().collect();
    let changes_interface = matched
        .iter()
        .zip(&base.interface.kernels)
        .any(|(found, (_, kernel))| found.is_err() && branch.find(&kernel.name).is_some())
        || !base.interface.types_agree(&branch.interface);
    if let (Some((index, span)), true) = (branch.stream.constant, changes_interface) {
        let name = &job.constants[index].name;
        problems.push(
            Problem::error(span, format!("the run-time constant `{name}` would change a kernel's signature or a type"))
                .help(format!(
                    "bind the file once for each value, with `file(.., module = .., flags = [\"-D{name}=..\"])`"
                )),
        );
    }
    problems
}
