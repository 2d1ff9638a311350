//! A C99 preprocessor that does not know which device the code is for.
//!
//! A condition on a driver's macro or a run-time constant is taken both ways, in separate runs.
//! Runs that give the same tokens become one [`Stream`].

mod branches;
mod conditional;
mod constants;
mod definition;
mod dependencies;
mod directive;
mod embed;
mod expand;
mod expression;
mod formula;
mod include;
mod integer;
mod library;
mod limits;
mod narrow;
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
use branches::{Branches, Path};
use library::Library;
use remedy::Remedies;
use run::{Output, Run};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(crate) struct Preprocessed {
    pub sources: Sources,
    pub flags: Flags,
    /// Never empty. The first is the one that bindings assume.
    pub streams: Vec<Stream>,
    pub unexplored: Option<Unexplored>,
    pub remedies: Remedies,
    /// See [`Program::selector`](crate::model::Program::selector).
    pub selector: Option<String>,
    pub source: EmbeddedSource,
    /// The user's short object-like macros that are alive at the end, fully expanded, in order.
    /// Each is the same on every stream that builds, and free of run-time constants.
    pub defines: Vec<(String, Span, Vec<Token>)>,
    /// The run-time constants that the text mentions, as indices into the job's.
    pub constants_used: Vec<usize>,
    /// The same for the job's generics.
    pub generics_used: Vec<usize>,
}

/// What is known of a file that has more branches than were explored.
pub(crate) struct Unexplored {
    /// A condition at which the limit on runs was hit.
    pub at: Span,
    /// The kernels that only explored conditions can change. If there are any, the selector asks about only those
    /// conditions. Otherwise it names the branch after the last stream for every outcome that was not explored.
    pub covered: Vec<Rc<str>>,
}

impl Unexplored {
    pub fn covers(&self, kernel: &str) -> bool {
        self.covered.iter().any(|name| **name == *kernel)
    }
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
    /// Whether the selector can name it. It counts only these.
    pub is_selected: bool,
}

/// Needs a stack of some tens of megabytes for input that is nested up to the limits.
pub(crate) fn preprocess(job: &Job) -> Preprocessed {
    let mut library = Library::new(job);
    let mut notes = embed::Notes::default();
    let branches = Branches::explore(&mut library, &mut notes, None);
    let source = embed::embed(&library, &notes, &branches);
    let is_worth_narrowing = branches.unexplored.is_some() && !branches.runs[0].stopped;
    let narrowed = is_worth_narrowing.then(|| narrow::narrow(&mut library, &branches.runs[0].tokens)).flatten();

    let mut merged = Merged::default();
    let stream_of_run = merged.add(&library, &branches);
    let selector = match &narrowed {
        Some(narrowed) => {
            let stream_of_run = merged.add(&library, &narrowed.branches);
            merged.select(&narrowed.branches, &stream_of_run)
        }
        None => merged.select(&branches, &stream_of_run),
    };
    let streams = merged.into_streams();
    let covered = narrowed.map(|narrowed| narrowed.kernels).unwrap_or_default();
    let is_mentioned = |&index: &usize| library.names.contains(&job.constants[index].name);
    Preprocessed {
        streams,
        unexplored: branches.unexplored.map(|at| Unexplored { at, covered }),
        remedies: Remedies::new(&library, &branches, &stream_of_run),
        selector,
        source,
        defines: common_defines(&library, &branches.runs),
        constants_used: (0..job.constants.len()).filter(is_mentioned).collect(),
        // One mention is the flag that defines it.
        generics_used: (0..job.generics.len()).filter(|&index| library.mentions(&job.generics[index]) > 1).collect(),
        sources: library.sources,
        flags: library.flags,
    }
}

/// What a file becomes where every condition goes as bindings assume.
pub(crate) struct Assumed {
    pub version: u32,
    pub tokens: Vec<Token>,
    pub problems: Vec<Problem>,
    /// For each of the job's constants that a condition tests, the numbers that it is compared with.
    pub bounds: Vec<Option<Vec<i128>>>,
}

pub(crate) fn preprocess_as_assumed(job: &Job) -> Assumed {
    let mut library = Library::new(job);
    let run = Run::execute(&mut library, &mut embed::Notes::default(), Path::default());
    let bounds = job.constants.iter().map(|constant| run.path.bounds_of(&constant.name)).collect();
    Assumed { version: library.flags.version, tokens: library.tokens(&run.tokens), problems: run.problems, bounds }
}

/// The distinct results of runs.
#[derive(Default)]
struct Merged<'a>(Vec<(&'a Output, Stream)>);

impl<'a> Merged<'a> {
    /// Returns the index of each run's result.
    fn add(&mut self, library: &Library, branches: &'a Branches) -> Vec<usize> {
        let known = self.0.len();
        let stream_of_run: Vec<usize> = branches.runs.iter().map(|run| self.add_run(library, run)).collect();
        if self.0.len() > 1 {
            for (index, (_, stream)) in self.0.iter_mut().enumerate().skip(known) {
                stream.condition = branches.condition(|run| stream_of_run[run] == index).to_string();
            }
        }
        stream_of_run
    }

    fn add_run(&mut self, library: &Library, run: &'a Output) -> usize {
        let is_same = |known: &Output| same_tokens(&known.tokens, &run.tokens) && messages(known).eq(messages(run));
        let constant = run.path.changed_constant();
        if let Some(index) = self.0.iter().position(|(known, _)| is_same(known)) {
            let stream = &mut self.0[index].1;
            stream.constant = stream.constant.filter(|_| constant.is_some());
            stream.unchecked = stream.unchecked.take().or_else(|| run.unchecked.clone());
            return index;
        }
        let stream = Stream {
            tokens: library.tokens(&run.tokens),
            problems: run.problems.clone(),
            condition: String::new(),
            constant,
            unchecked: run.unchecked.clone(),
            is_selected: false,
        };
        self.0.push((run, stream));
        self.0.len() - 1
    }

    /// The selector that chooses among the runs of `branches`, if there is a choice.
    fn select(&mut self, branches: &Branches, stream_of_run: &[usize]) -> Option<String> {
        stream_of_run.iter().for_each(|&stream| self.0[stream].1.is_selected = true);
        let selected_before = |end: usize| self.0[..end].iter().filter(|(_, stream)| stream.is_selected).count();
        (selected_before(self.0.len()) > 1 || branches.unexplored.is_some()).then(|| {
            branches.switch(|run| {
                let branch = selected_before(run.map_or(self.0.len(), |run| stream_of_run[run]));
                format!("__kernel void branch_{branch}(void) {{}}\n")
            })
        })
    }

    fn into_streams(self) -> Vec<Stream> {
        self.0.into_iter().map(|(_, stream)| stream).collect()
    }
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
