//! Joins the outcomes of a file's device-dependent `#if`s into one program.

use crate::analysis::{self, Analysis};
use crate::check::Checker;
use crate::description::{
    self, AddedParameter, Branch, ConstantId, KernelFacts, Need, ParameterId, PieceId, SafeCode, SafeKernel,
};
use crate::instrument::instrument;
use crate::interface::{Interface, interface_assertions};
use crate::model::{Feature, Kernel, LineOrigin, Number, ParameterKind, Program, Reason, Scalar};
use crate::preprocess::Stream;
use crate::problem::Problem;
use crate::sources::Sources;
use crate::token::Span;
use crate::typed::{FunctionId, Unit};
use crate::{Job, Lint};

/// One branch, taken as far as it goes on its own.
pub(crate) struct Checked {
    stream: Stream,
    unit: Unit,
    analysis: Analysis,
    interface: Interface,
    problems: Vec<Problem>,
}

impl Checked {
    pub fn new(job: &Job, sources: &Sources, mut stream: Stream, checker: Checker<'_>) -> Self {
        let (unit, checker_problems) = checker.finish();
        let mut analysis = analysis::analyse(&unit);
        let mut interface = Interface::new(job, sources, &unit, &analysis);
        let mut problems = std::mem::take(&mut stream.problems);
        // After a missing include or an `#error`, the rest would be noise.
        if first_error(&problems).is_none() {
            problems.extend(checker_problems);
            problems.append(&mut interface.problems);
        }
        if first_error(&problems).is_none() {
            problems.append(&mut analysis.warnings);
        } else {
            // What is missing from a broken body must not turn into errors in the Rust that calls it.
            interface.kernels.iter_mut().for_each(|(_, kernel)| assume_nothing(kernel));
        }
        Self { stream, unit, analysis, interface, problems }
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

/// Fills in the kernels, types and branches of `program`, and returns what to report.
pub(crate) fn combine(
    job: &Job,
    sources: &Sources,
    mut all: Vec<Checked>,
    unexplored: Option<Span>,
    program: &mut Program,
) -> Vec<Problem> {
    let mut problems = std::mem::take(&mut all[0].problems);
    let base = &all[0];
    program.types.clone_from(&base.interface.types);
    program.kernels = base.interface.kernels.iter().map(|(_, kernel)| kernel.clone()).collect();
    let is_broken = first_error(&problems).is_some();
    if !is_broken {
        let matches: Vec<Vec<Result<&(FunctionId, Kernel), String>>> = all
            .iter()
            .map(|branch| program.kernels.iter().map(|kernel| counterpart(sources, base, kernel, branch)).collect())
            .collect();
        for (branch, matched) in all.iter().zip(&matches) {
            problems.extend(branch_problems(job, base, branch, matched));
            for (kernel, theirs) in program.kernels.iter_mut().zip(matched) {
                if let Ok((_, theirs)) = theirs {
                    absorb(kernel, theirs);
                }
                if let Some((what, span)) = &branch.stream.unchecked {
                    kernel
                        .unsafe_because
                        .get_or_insert(Reason { what: what.clone(), location: sources.location(*span) });
                }
            }
        }
        if let Some(span) = unexplored {
            let what = "is in a file with too many device-dependent `#if` branches to check them all".to_owned();
            for kernel in &mut program.kernels {
                kernel.unsafe_because.get_or_insert(Reason { what: what.clone(), location: sources.location(span) });
            }
        }
        let branches = all.iter().zip(matches).map(|(branch, matched)| finish(job, sources, branch, matched, program));
        program.description.branches = branches.collect();
        if unexplored.is_some() {
            add_unexplored(&base.unit, program);
        }
    }
    for kernel in &mut program.kernels {
        let required = kernel.required_local_size.and_then(|sizes| sizes.iter().rposition(|&size| size > 1));
        kernel.dimensions =
            kernel.dimensions.filter(|&count| count > 0).map(|count| count.max(required.unwrap_or(0) as u8 + 1));
    }
    if first_error(&problems).is_some() {
        program.description.branches.clear();
    }
    problems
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
        let is_deliberate = error.message.starts_with("#error");
        let message = format!("where `{}` holds: {}", branch.stream.condition, error.message);
        return Vec::from_iter((!is_deliberate).then(|| Problem {
            lint: Some(Lint::DeviceBranch),
            message,
            ..error.clone()
        }));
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

/// Widens `kernel` to cover its form on another branch.
fn absorb(kernel: &mut Kernel, other: &Kernel) {
    for (ours, theirs) in kernel.parameters.iter_mut().zip(&other.parameters) {
        match (&mut ours.kind, &theirs.kind) {
            (ParameterKind::Buffer { written, .. }, ParameterKind::Buffer { written: also, .. }) => *written |= also,
            (ParameterKind::Image { uses, .. }, ParameterKind::Image { uses: also, .. }) => uses.include(*also),
            _ => {}
        }
    }
    kernel.dimensions = kernel.dimensions.zip(other.dimensions).map(|(ours, theirs)| ours.max(theirs));
    kernel.unsafe_because = kernel.unsafe_because.take().or_else(|| other.unsafe_because.clone());
}

fn finish(
    job: &Job,
    sources: &Sources,
    branch: &Checked,
    matched: Vec<Result<&(FunctionId, Kernel), String>>,
    program: &Program,
) -> Branch {
    let Checked { unit, analysis, .. } = branch;
    let needs = |needs: &[(Feature, usize)]| {
        needs.iter().map(|&(feature, token)| Need { feature, location: sources.location(unit.span(token)) }).collect()
    };
    let is_sound = !branch.has_errors();
    let mut safe = Vec::new();
    let kernels = matched.into_iter().zip(&program.kernels).map(|(found, kernel)| {
        let id = found?.0;
        let (summary, checked) = (&analysis.summaries[id], is_sound && kernel.unsafe_because.is_none());
        safe.extend(checked.then_some(id));
        Ok(KernelFacts {
            needs: needs(&summary.needs),
            splittable: is_sound && !summary.observes_launch && unit.functions[id].required_local_size.is_none(),
            safe: checked.then(|| {
                let sized = (0..).zip(&kernel.parameters).filter(|(_, parameter)| {
                    matches!(
                        parameter.kind,
                        ParameterKind::Buffer { .. } | ParameterKind::Local(_) | ParameterKind::Image { .. }
                    )
                });
                // The old prover still runs, so that its code stays in use.
                drop(analysis::proof::build(unit, &analysis.summaries, id, &program.constants_used));
                SafeKernel {
                    entry: kernel.name.clone(),
                    pieces: vec![PieceId(0)],
                    proof: Default::default(),
                    switches: Vec::new(),
                    always_guards: true,
                    added: sized.map(|(index, _)| AddedParameter::Size(ParameterId(index))).collect(),
                    added_for_guards: vec![AddedParameter::Launch, AddedParameter::Record],
                    added_local_bytes: if summary.votes { 4 } else { 0 },
                }
            }),
            ..KernelFacts::default()
        })
    });
    let kernels = kernels.collect();
    let code = (!safe.is_empty()).then(|| {
        let checked = instrument(sources, unit, analysis, &safe);
        let define = |(id, &index): (u32, &usize)| {
            format!("#define {} {}\n", job.constants[index].name, ConstantId(id).macro_name())
        };
        let defines: String = (0..).zip(&program.constants_used).map(define).collect();
        SafeCode {
            pieces: [defines + &checked.text].into_iter().collect(),
            sites: checked.sites.into_iter().collect(),
            objects: checked.objects.into_iter().collect(),
        }
    });
    Branch { needs: needs(&unit.needs), code: code.unwrap_or_default(), kernels }
}

/// Fills in the description's constants and signatures.
pub(crate) fn describe(job: &Job, program: &mut Program) {
    let constant = |&index: &usize| description::Constant {
        name: job.constants[index].name.clone(),
        default: match job.constants[index].default {
            Number::Integer(scalar, value) if scalar.is_unsigned() => (value as u64).into(),
            Number::Integer(_, value) => (value as i64).into(),
            Number::Float(Scalar::Double, value) => value.into(),
            Number::Float(_, value) => (value as f32).into(),
        },
    };
    let parameter = |parameter: &crate::model::Parameter| {
        use description::ParameterKind as Kind;
        let layout = parameter.metadata.layout;
        let kind = match parameter.kind {
            ParameterKind::Value(_) => Kind::Value { bytes: layout.map_or(0, |layout| layout.size) },
            ParameterKind::Buffer { constant, written, .. } => Kind::Buffer {
                is_constant: constant,
                is_written: written,
                is_restrict: parameter
                    .declaration
                    .split(['*', ' ', '[', ']'])
                    .any(|word| word.trim_matches('_') == "restrict"),
                align: layout.map_or(1, |layout| layout.align),
            },
            ParameterKind::Local(element_bytes) => Kind::Local { element_bytes },
            ParameterKind::Image { access, uses, .. } => Kind::Image { access, uses },
            ParameterKind::Sampler => Kind::Sampler,
            ParameterKind::Raw(_) => Kind::Raw,
        };
        description::Parameter { name: parameter.name.clone(), kind }
    };
    let kernel = |kernel: &Kernel| description::Kernel {
        name: kernel.name.clone(),
        parameters: kernel.parameters.iter().map(parameter).collect(),
        requires_local_size: kernel.required_local_size.is_some(),
    };
    program.description.constants = program.constants_used.iter().map(constant).collect();
    program.description.kernels = program.kernels.iter().map(kernel).collect();
}

/// Adds the branch that stands for all that were not explored, where the driver checks the interface.
fn add_unexplored(base: &Unit, program: &mut Program) {
    let source = &mut program.description.source;
    let embedded_line = source.text.lines().count() as u32 + 1;
    source.origins.push(LineOrigin {
        embedded_line,
        file: "<check that the Rust bindings fit this device>".to_owned(),
        line: 1,
    });
    source.text.push_str(&interface_assertions(base));
    let kernels = program.kernels.iter().map(|_| Ok(KernelFacts::default())).collect();
    program.description.branches.push(Branch { needs: Vec::new(), code: SafeCode::default(), kernels });
}
