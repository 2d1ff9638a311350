//! The pipeline: preprocess, then parse, check, analyse and instrument each branch.

use crate::branches::{self, Checked};
use crate::check::Checker;
use crate::model::{Compiled, Define, Program};
use crate::preprocess::preprocess;
use crate::problem::Problem;
use crate::syntax::Parser;
use crate::{Diagnostic, Job};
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
            results[index].get_or_init(|| compile_here(job, parser));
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

fn compile_here(job: &Job, parser: &Parser) -> Compiled {
    let mut preprocessed = preprocess(job);
    let sources = &preprocessed.sources;
    let mut defines = Vec::new();
    let mut checked: Vec<Checked> = Vec::new();
    for mut stream in std::mem::take(&mut preprocessed.streams) {
        let mut checker = Checker::run(job, parser, preprocessed.flags.version, std::mem::take(&mut stream.tokens));
        if checked.is_empty() {
            defines.extend(preprocessed.defines.iter().filter_map(|(name, span, body)| {
                let location = (!sources.is_command_line(*span)).then(|| sources.location(*span));
                Some(Define { name: name.clone(), value: checker.define_value(body)?, location })
            }));
        }
        checked.push(Checked::new(job, sources, stream, checker));
        if checked[0].has_errors() {
            break;
        }
    }

    let mut program = Program {
        defines,
        constants_used: preprocessed.constants_used,
        description: crate::description::Program {
            path: job.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            safe_options: preprocessed.flags.build_options.clone(),
            options: preprocessed.flags.build_options,
            source: preprocessed.source,
            selector: preprocessed.selector,
            ..Default::default()
        },
        ..Program::default()
    };
    let mut problems: Vec<Problem> = branches::combine(job, sources, checked, preprocessed.unexplored, &mut program);
    branches::describe(job, &mut program);
    problems.retain(|problem| problem.lint.is_none_or(|lint| !job.allowed.contains(&lint)));
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for diagnostic in problems.iter().map(|problem| sources.render(problem)) {
        if !diagnostics.contains(&diagnostic) {
            diagnostics.push(diagnostic);
        }
    }
    Compiled { program, diagnostics, files_read: sources.files_read() }
}
