//! Puts what the stages have found into the description that the runtime reads.

use crate::Job;
use crate::branches::{Checked, Counterparts};
use crate::description::{self, Branch, Id, KernelFacts, KernelId, Need, SafeCode};
use crate::emit::Emitted;
use crate::interface::interface_assertions;
use crate::model::{EmbeddedSource, Feature, Kernel, LineOrigin, Number, ParameterKind, Program, Scalar};
use crate::plan::Plan;
use crate::preprocess::{Preprocessed, Unexplored};
use crate::sources::Sources;
use crate::token::Span;
use crate::typed::Unit;

pub(crate) fn branch(
    sources: &Sources,
    checked: &Checked,
    counterparts: Counterparts,
    mut plan: Plan,
    mut emitted: Emitted,
) -> Branch {
    let Checked { unit, analysis, .. } = checked;
    let need = |(feature, span): (Feature, Span)| Need { feature, location: sources.location(span) };
    let kernels = counterparts.into_iter().map(|found| {
        let id = found?;
        let (summary, [private_bytes, local_bytes]) =
            (&analysis.summaries[id], plan.memory.remove(&id).unwrap_or_default());
        Ok(KernelFacts {
            needs: summary.needs.iter().copied().map(need).collect(),
            splittable: !checked.has_errors()
                && !summary.observes_launch
                && unit.functions[id].required_local_size.is_none(),
            private_bytes,
            local_bytes,
            safe: emitted.kernels.remove(&id),
        })
    });
    let needs = unit.needs.iter().map(|&(feature, token)| need((feature, unit.span(token)))).collect();
    Branch { needs, kernels: kernels.collect(), code: emitted.code, sanitized: Vec::new() }
}

/// Fills in the description. `base` is the branch that the bindings describe.
pub(crate) fn program(
    job: &Job,
    preprocessed: Preprocessed,
    base: &Unit,
    branches: Vec<Branch>,
    program: &mut Program,
) {
    let unexplored = preprocessed.unexplored.filter(|_| !branches.is_empty());
    program.constants_used = preprocessed.constants_used;
    program.generics_used = preprocessed.generics_used;
    program.description = description::Program {
        path: job.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        safe_options: safe_options(&preprocessed.flags.build_options),
        options: preprocessed.flags.build_options,
        source: preprocessed.source,
        selector: preprocessed.selector,
        branches,
        ..Default::default()
    };
    add_interface(job, program);
    if let Some(unexplored) = unexplored {
        add_unexplored(base, &unexplored, program);
    }
    add_raw_forms(program);
}

/// The build options of safe code. It must not be told that NaN and infinity never occur: a
/// compiler takes one that does for undefined, and with it any index that is made from it.
fn safe_options(options: &str) -> String {
    let kept = options.split(' ').filter(|option| *option != "-cl-finite-math-only").map(|option| match option {
        "-cl-fast-relaxed-math" => "-cl-unsafe-math-optimizations -cl-mad-enable",
        other => other,
    });
    kept.collect::<Vec<_>>().join(" ")
}

/// Fills in the description's constants and signatures.
fn add_interface(job: &Job, program: &mut Program) {
    let constant = |&index: &usize| description::Constant {
        name: job.constants[index].name.clone(),
        default: match job.constants[index].default {
            Number::Integer(_, value) if job.constants[index].is_bool => (value != 0).into(),
            Number::Integer(scalar, value) if scalar.is_unsigned() => (value as u64).into(),
            Number::Integer(_, value) => (value as i64).into(),
            Number::Float(Scalar::Double, value) => value.into(),
            Number::Float(_, value) => (value as f32).into(),
        },
    };
    program.description.constants = program.constants_used.iter().map(constant).collect();
    program.description.kernels = program.kernels.iter().map(signature).collect();
}

fn signature(kernel: &Kernel) -> description::Kernel {
    let parameter = |parameter: &crate::model::Parameter| {
        use description::ParameterKind as Kind;
        let layout = parameter.metadata.layout;
        let kind = match parameter.kind {
            ParameterKind::Value(_) => Kind::Value { bytes: layout.map_or(0, |layout| layout.size) },
            ParameterKind::Buffer { constant, written, .. } => Kind::Buffer {
                is_constant: constant,
                is_written: written,
                is_restrict: parameter.metadata.is_restrict,
                align: layout.map_or(1, |layout| layout.align),
            },
            ParameterKind::Local(element_bytes) => Kind::Local { element_bytes },
            ParameterKind::Image { access, uses, .. } => Kind::Image { access, uses },
            ParameterKind::Sampler => Kind::Sampler,
            ParameterKind::Raw(_) => Kind::Raw,
        };
        description::Parameter { name: parameter.name.clone(), kind }
    };
    description::Kernel {
        name: kernel.name.clone(),
        parameters: kernel.parameters.iter().map(parameter).collect(),
        requires_local_size: kernel.required_local_size.is_some(),
    }
}

/// Adds each [`Kernel::raw_form`] after all the kernels, and has the driver confirm the size of `bool`.
fn add_raw_forms(program: &mut Program) {
    let description = &mut program.description;
    for (index, kernel) in program.kernels.iter().enumerate() {
        let Some(raw) = kernel.raw_form() else { continue };
        description.kernels.push(signature(&raw));
        for branch in &mut description.branches {
            let facts = branch.kernels[KernelId::at(index)].clone();
            branch.kernels.push(facts.map(|facts| KernelFacts { safe: None, ..facts }));
        }
    }
    // Safe code spells a `bool` in memory as a byte, so only the source as written needs this.
    if description.kernels.len() > program.kernels.len() {
        let assertion = "typedef char bool_is_not_one_byte_on_this_device[sizeof(_Bool) == 1 ? 1 : -1];\n";
        append_assertions(&mut description.source, assertion);
    }
}

fn append_assertions(source: &mut EmbeddedSource, assertions: &str) {
    let embedded_line = source.text.lines().count() as u32 + 1;
    let file = "<check that the Rust bindings fit this device>".to_owned();
    source.origins.push(LineOrigin { embedded_line, file, line: 1 });
    source.text.push_str(assertions);
}

/// Has the driver check the interface, and claims nothing of a kernel where it was not explored.
fn add_unexplored(base: &Unit, unexplored: &Unexplored, program: &mut Program) {
    append_assertions(&mut program.description.source, &interface_assertions(base));
    let branches = &mut program.description.branches;
    if unexplored.covered.is_empty() {
        let kernels = program.kernels.iter().map(|_| Ok(KernelFacts::default())).collect();
        return branches.push(Branch { needs: Vec::new(), code: SafeCode::default(), kernels, sanitized: Vec::new() });
    }
    for (facts, kernel) in branches.iter_mut().flat_map(|branch| branch.kernels.iter_mut().zip(&program.kernels)) {
        if !unexplored.covers(&kernel.name) {
            *facts = Ok(KernelFacts::default());
        }
    }
}
