//! The tree of outcomes of a file's device conditions, with one run for each leaf.

use super::embed::Notes;
use super::formula::{Formula, Test};
use super::library::Library;
use super::limits;
use super::operand::Condition;
use super::predefined::{DEVICE_VERSION, least_device_version};
use super::run::{Output, Run};
use crate::token::Span;
use rustc_hash::FxHashMap;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

/// The names whose conditions are taken both ways. Any other goes as bindings assume.
pub(super) type Relevant = BTreeSet<Rc<str>>;

/// A condition that could have gone either way, given those before it.
pub(super) struct Fork {
    formula: Formula,
    taken: bool,
    span: Span,
    /// The run-time constant in it, if it went against the defaults.
    constant: Option<usize>,
}

/// The forks that one run takes.
#[derive(Default)]
pub(super) struct Path {
    /// The outcomes of its first forks. The later ones go as bindings assume.
    planned: Vec<bool>,
    forks: Vec<Fork>,
    /// `None` if every name is.
    relevant: Option<Rc<Relevant>>,
    /// What is known to hold, and the indices of the facts about each variable.
    facts: Vec<Formula>,
    facts_about: FxHashMap<String, Vec<usize>>,
}

impl Path {
    pub fn decide(&mut self, condition: Condition, span: Span, steps: &mut usize) -> bool {
        let Condition { formula, assumed, constant } = condition;
        let known = self.related_facts(&formula, steps);
        let outcome = |truth| {
            if truth { formula.clone() } else { formula.clone().negated() }
        };
        for truth in [assumed, !assumed] {
            if !Formula::join(true, outcome(!truth), known.clone()).is_possible(steps) {
                return truth;
            }
        }
        if !self.is_relevant(&formula) {
            return assumed;
        }
        let taken = self.planned.get(self.forks.len()).copied().unwrap_or(assumed);
        self.learn(outcome(taken));
        self.forks.push(Fork { formula, taken, span, constant: constant.filter(|_| taken != assumed) });
        taken
    }

    pub fn fork_count(&self) -> usize {
        self.forks.len()
    }

    pub fn changed_constant(&self) -> Option<(usize, Span)> {
        self.forks.iter().find_map(|fork| Some((fork.constant?, fork.span)))
    }

    fn is_relevant(&self, formula: &Formula) -> bool {
        self.relevant.as_ref().is_none_or(|relevant| formula.mentions(|name| relevant.contains(name)))
    }

    /// The numbers that its forks compare `name` with, or `None` if none of them mentions it.
    pub fn bounds_of(&self, name: &str) -> Option<Vec<i128>> {
        let formulas = self.forks.iter().map(|fork| &fork.formula);
        let bounds = formulas.clone().flat_map(Formula::tests).filter_map(|test| match test {
            (variable, Test::Compare(_, bound)) if variable == name => Some(bound),
            _ => None,
        });
        formulas.clone().any(|formula| formula.mentions(|other| other == name)).then(|| bounds.collect())
    }

    fn learn(&mut self, fact: Formula) {
        for (variable, _) in fact.tests() {
            self.facts_about.entry(variable.to_owned()).or_default().push(self.facts.len());
        }
        self.facts.push(fact);
    }

    /// The facts that share a variable with `formula`, directly or through one another.
    fn related_facts(&self, formula: &Formula, steps: &mut usize) -> Formula {
        let mut known = Formula::Fixed(true);
        let mut seen = vec![false; self.facts.len()];
        let mut pending = formula.tests();
        while let Some((variable, _)) = pending.pop() {
            for &index in self.facts_about.get(variable).into_iter().flatten() {
                *steps += 2;
                if !std::mem::replace(&mut seen[index], true) {
                    pending.extend(self.facts[index].tests());
                    known = Formula::join(true, known, self.facts[index].clone());
                }
            }
        }
        *steps += self.facts.len() / 8;
        known
    }
}

pub(super) struct Branches {
    /// The first is the one that bindings assume.
    pub runs: Vec<Output>,
    /// A condition with an outcome that no run took.
    pub unexplored: Option<Span>,
}

impl Branches {
    /// Goes breadth first, so the devices nearest to the assumed one are covered first.
    pub fn explore(library: &mut Library, notes: &mut Notes, relevant: Option<Rc<Relevant>>) -> Self {
        let version = Test::Compare(">=", least_device_version(&library.flags).into());
        let mut runs = Vec::<Output>::new();
        // A run, and the fork at which to leave its path.
        let mut pending = VecDeque::new();
        let mut planned = Vec::new();
        let mut work = 0;
        loop {
            let mut path = Path { planned, relevant: relevant.clone(), ..Path::default() };
            path.learn(Formula::Test(DEVICE_VERSION.into(), version));
            let run = Run::execute(library, notes, path);
            work += run.work;
            pending.extend((run.path.planned.len()..run.path.forks.len()).map(|fork| (runs.len(), fork)));
            runs.push(run);

            let Some((parent, fork)) = pending.pop_front() else {
                return Self { runs, unexplored: None };
            };
            let forks = &runs[parent].path.forks;
            if runs.len() >= library.most_runs() || work > limits::EXPLORATION_WORK || runs[0].stopped {
                return Self { unexplored: Some(forks[fork].span), runs };
            }
            planned = forks[..=fork].iter().map(|fork| fork.taken).collect();
            planned[fork] ^= true;
        }
    }

    /// Nested `#if`s that lead a driver to the lines for its run, or for `None` if unexplored.
    pub fn switch(&self, lines: impl Fn(Option<usize>) -> String) -> String {
        self.fold(&lines, &|formula, yes, no| format!("#if {formula}\n{yes}#else\n{no}#endif\n"))
    }

    /// When a driver takes one of the chosen runs.
    pub fn condition(&self, chosen: impl Fn(usize) -> bool) -> Formula {
        self.fold(&|run| Formula::Fixed(run.is_some_and(&chosen)), &Formula::choose)
    }

    fn fold<T: PartialEq>(&self, leaf: &dyn Fn(Option<usize>) -> T, fork: &dyn Fn(&Formula, T, T) -> T) -> T {
        self.fold_from((0..self.runs.len()).collect(), 0, leaf, fork)
    }

    /// Folds the subtree of `runs`, which agree on their first `depth` forks.
    fn fold_from<T: PartialEq>(
        &self,
        runs: Vec<usize>,
        depth: usize,
        leaf: &dyn Fn(Option<usize>) -> T,
        fork: &dyn Fn(&Formula, T, T) -> T,
    ) -> T {
        let fork_of = |run: usize| self.runs[run].path.forks.get(depth);
        let first = runs.first().copied();
        let Some(Fork { formula, .. }) = first.and_then(fork_of) else {
            return leaf(first);
        };
        let (yes, no) = runs.into_iter().partition(|&run| fork_of(run).is_some_and(|fork| fork.taken));
        let [yes, no] = [yes, no].map(|runs| self.fold_from(runs, depth + 1, leaf, fork));
        if yes == no { yes } else { fork(formula, yes, no) }
    }
}
