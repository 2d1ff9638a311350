//! A C99 preprocessor that does not know which device the code is for.
//!
//! A condition on a driver's macro or a run-time constant is taken both ways, in separate runs.
//! Runs that give the same tokens become one [`Stream`].

mod branches;
mod conditional;
mod definition;
mod directive;
mod embed;
mod expand;
mod expression;
mod formula;
mod include;
mod integer;
mod library;
mod limits;
mod operand;
mod outline;
mod pragma;
mod predefined;
mod remedy;
mod run;
mod substitute;
#[cfg(test)]
mod tests;

use crate::Job;
use crate::flags::Flags;
use crate::lex::Lexeme;
use crate::model::EmbeddedSource;
use crate::problem::Problem;
use crate::sources::Sources;
use crate::token::{Span, Token};
use branches::Branches;
use library::Library;
use remedy::Remedies;
use run::Output;
use rustc_hash::FxHashMap;

pub(crate) struct Preprocessed {
    pub sources: Sources,
    pub flags: Flags,
    /// Never empty. The first is the one that bindings assume.
    pub streams: Vec<Stream>,
    /// A condition at which the limit on runs was hit. For every outcome that was not explored,
    /// the selector names the branch after the last stream.
    pub unexplored: Option<Span>,
    pub remedies: Remedies,
    /// See [`Program::selector`](crate::model::Program::selector).
    pub selector: Option<String>,
    pub source: EmbeddedSource,
    /// The user's short object-like macros that are alive at the end, fully expanded, in order.
    /// Each is the same on every stream that builds, and free of run-time constants.
    pub defines: Vec<(String, Span, Vec<Token>)>,
    /// The run-time constants that the text mentions, as indices into the job's.
    pub constants_used: Vec<usize>,
}

/// What a file becomes on some devices.
pub(crate) struct Stream {
    pub tokens: Vec<Token>,
    pub problems: Vec<Problem>,
    /// Which devices, such as `!defined(cl_khr_fp64)`; empty for a lone stream.
    pub condition: String,
    /// A run-time constant, and its `#if`, that went against the defaults to reach this stream.
    pub constant: Option<(usize, Span)>,
    /// Why the driver may see other tokens than these. It completes "this kernel …".
    pub unchecked: Option<(String, Span)>,
}

/// Needs a stack of some tens of megabytes for input that is nested up to the limits.
pub(crate) fn preprocess(job: &Job) -> Preprocessed {
    let mut library = Library::new(job);
    let mut notes = embed::Notes::default();
    let branches = Branches::explore(&mut library, &mut notes);
    let (streams, stream_of_run) = merge(&library, &branches);
    let selector = (streams.len() > 1 || branches.unexplored.is_some()).then(|| {
        branches.switch(|run| {
            let stream = run.map_or(streams.len(), |run| stream_of_run[run]);
            format!("__kernel void branch_{stream}(void) {{}}\n")
        })
    });
    let is_mentioned = |&index: &usize| library.names.contains(&job.constants[index].name);
    Preprocessed {
        streams,
        unexplored: branches.unexplored,
        remedies: Remedies::new(&library, &branches, &stream_of_run),
        selector,
        source: embed::embed(&library, &notes, &branches),
        defines: common_defines(&library, &branches.runs),
        constants_used: (0..job.constants.len()).filter(is_mentioned).collect(),
        sources: library.sources,
        flags: library.flags,
    }
}

/// The distinct results of the runs, and the index of each run's.
fn merge(library: &Library, branches: &Branches) -> (Vec<Stream>, Vec<usize>) {
    let mut distinct = Vec::<(&Output, Stream)>::new();
    let mut stream_of_run = Vec::new();
    for run in &branches.runs {
        let same = distinct
            .iter()
            .position(|(known, _)| same_tokens(&known.tokens, &run.tokens) && messages(known).eq(messages(run)));
        stream_of_run.push(same.unwrap_or(distinct.len()));
        let constant = run.path.changed_constant();
        if let Some(index) = same {
            let stream = &mut distinct[index].1;
            stream.constant = stream.constant.filter(|_| constant.is_some());
            stream.unchecked = stream.unchecked.take().or_else(|| run.unchecked.clone());
            continue;
        }
        let stream = Stream {
            tokens: library.tokens(&run.tokens),
            problems: run.problems.clone(),
            condition: String::new(),
            constant,
            unchecked: run.unchecked.clone(),
        };
        distinct.push((run, stream));
    }
    let mut streams: Vec<_> = distinct.into_iter().map(|(_, stream)| stream).collect();
    if streams.len() > 1 {
        for (index, stream) in streams.iter_mut().enumerate() {
            stream.condition = branches.condition(|run| stream_of_run[run] == index).to_string();
        }
    }
    (streams, stream_of_run)
}

fn messages(run: &Output) -> impl Iterator<Item = &str> {
    run.problems.iter().map(|problem| problem.message.as_str())
}

fn same_tokens(a: &[Lexeme], b: &[Lexeme]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.symbol == b.symbol)
}

fn common_defines(library: &Library, runs: &[Output]) -> Vec<(String, Span, Vec<Token>)> {
    let mut common: Vec<_> = runs[0].defines.iter().collect();
    let builds = |run: &&Output| run.problems.iter().all(|problem| problem.lint.is_some());
    for run in runs[1..].iter().filter(builds) {
        let theirs: FxHashMap<_, _> = run.defines.iter().map(|(name, value)| (name.symbol, value)).collect();
        common.retain(|(name, value)| theirs.get(&name.symbol).is_some_and(|theirs| same_tokens(value, theirs)));
    }
    let define = |(name, value): &(Lexeme, Vec<Lexeme>)| {
        (library.text(name.symbol).to_string(), name.span, library.tokens(value))
    };
    common.into_iter().map(define).collect()
}
