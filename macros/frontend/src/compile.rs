//! Runs the stages of the front end on each file.

use crate::analysis::analyse;
use crate::branches::{self, Checked};
use crate::check::Checker;
use crate::emit::emit;
use crate::interface::Interface;
use crate::lints::lint;
use crate::lower::lower;
use crate::model::{Compiled, Define, Program};
use crate::plan::plan;
use crate::preprocess::{Preprocessed, preprocess};
use crate::problem::Problem;
use crate::sources::Sources;
use crate::syntax::Parser;
use crate::{Diagnostic, Job, Lint, describe, description, stand_ins};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Enough, unoptimised, for the deepest nesting that is allowed. Only what is used is touched.
const STACK_BYTES: usize = 512 << 20;
const MAX_THREADS: usize = 8;

/// Compiles one file.
pub fn compile(job: &Job) -> Compiled {
    compile_all(std::slice::from_ref(job)).remove(0)
}

/// Compiles several files in parallel, parsing what they share once.
pub fn compile_all(jobs: &[Job]) -> Vec<Compiled> {
    let results: Vec<OnceLock<Compiled>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = |parser: &Parser| {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(index) else { break };
            results[index].get_or_init(|| {
                let compiled = run_stages(job, parser);
                stand_ins::improve(job, &compiled, parser).map_or(compiled, |job| run_stages(&job, parser))
            });
        }
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(jobs.len());
    let builder = || thread::Builder::new().stack_size(STACK_BYTES);
    // The parser's trees are deep too, so they must be dropped on a large stack.
    let lead = || {
        let parser = Parser::default();
        thread::scope(|scope| {
            // A helper that cannot start leaves its share to the others.
            (1..threads).for_each(|_| drop(builder().spawn_scoped(scope, || work(&parser))));
            work(&parser);
        });
    };
    let started = thread::scope(|scope| builder().spawn_scoped(scope, lead).map(drop));
    let not_started = |job: &Job| {
        let cause = started.as_ref().err().map(ToString::to_string).unwrap_or_default();
        let text = format!("{}: cannot start a thread to read this file: {cause}", job.path.display());
        Compiled {
            program: Program::default(),
            diagnostics: vec![Diagnostic { lint: None, text }],
            files_read: Vec::new(),
        }
    };
    results.into_iter().zip(jobs).map(|(result, job)| result.into_inner().unwrap_or_else(|| not_started(job))).collect()
}

/// Every stage of the front end, in order.
fn run_stages(job: &Job, parser: &Parser) -> Compiled {
    let mut preprocessed = preprocess(job);
    let (streams, mut program) = (std::mem::take(&mut preprocessed.streams), Program::default());
    let (sources, constants_used) = (&preprocessed.sources, &preprocessed.constants_used);

    // Each outcome of the `#if`s on device macros and run-time constants is a branch.
    let mut all: Vec<Checked> = Vec::new();
    for mut stream in streams {
        let mut checker = Checker::run(job, parser, preprocessed.flags.version, std::mem::take(&mut stream.tokens));
        if all.is_empty() {
            program.defines = numeric_defines(&preprocessed, &mut checker);
        }
        let (unit, problems) = checker.finish();
        let module = lower(&unit, constants_used);
        let mut analysis = analyse(&module);
        analysis.warnings.extend(lint(job, &unit, &module.callees_first));
        let interface = Interface::new(job, sources, &unit, &analysis);
        all.push(Checked { stream, unit, module, analysis, interface, problems }.gather_problems());
        if all[0].has_errors() {
            break;
        }
    }
    let (problems, counterparts) = branches::join(job, &preprocessed, &all, &mut program);

    let mut described = Vec::new();
    for (branch, counterparts) in all.iter().zip(counterparts).filter(|(branch, _)| branch.stream.is_selected) {
        let plan = plan(&branch.module, &branch.analysis, &branch.safe_kernels(&counterparts, &program));
        let emitted = emit(&branch.module, &branch.analysis, &plan, sources);
        described.push(description::Branch {
            #[cfg(feature = "sanitize")]
            sanitized: crate::sanitize::form(sources, constants_used, branch, &counterparts, &plan),
            ..describe::branch(sources, branch, counterparts, plan, emitted)
        });
    }
    let (diagnostics, files_read) = (render(job, sources, problems), sources.files_read());
    describe::program(job, preprocessed, &all[0].unit, described, &mut program);
    Compiled { program, diagnostics, files_read }
}

fn numeric_defines(preprocessed: &Preprocessed, checker: &mut Checker<'_>) -> Vec<Define> {
    let sources = &preprocessed.sources;
    let defines = preprocessed.defines.iter().filter_map(|(name, span, body)| {
        let location = (!sources.is_command_line(*span)).then(|| sources.location(*span));
        Some(Define { name: name.clone(), value: checker.define_value(body)?, location })
    });
    defines.collect()
}

fn render(job: &Job, sources: &Sources, mut problems: Vec<Problem>) -> Vec<Diagnostic> {
    let is_wanted = |lint: Lint| (lint.is_default() || job.warned.contains(&lint)) && !job.allowed.contains(&lint);
    problems.retain(|problem| problem.lint.is_none_or(is_wanted));
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for diagnostic in problems.iter().map(|problem| sources.render(problem)) {
        if !diagnostics.contains(&diagnostic) {
            diagnostics.push(diagnostic);
        }
    }
    diagnostics
}
