//! For a file with too many branches, a smaller tree of only those that can change its kernels.

use super::branches::{Branches, Relevant};
use super::dependencies::Dependencies;
use super::embed::Notes;
use super::library::Library;
use super::limits;
use super::predefined::Meaning;
use crate::lex::{Lexeme, Symbol, symbol};
use crate::syntax::words::{Word, classify};
use std::rc::Rc;

pub(super) struct Narrowed {
    /// It has no outcome that was not explored.
    pub branches: Branches,
    /// The kernels that no condition outside the tree can change.
    pub kernels: Vec<Rc<str>>,
}

/// Covers as many of the kernels in `tokens` as fit in one tree, starting with those that depend on the least.
pub(super) fn narrow(library: &mut Library, tokens: &[Lexeme]) -> Option<Narrowed> {
    let mut kernels = relevant_names(library, tokens)?;
    kernels.sort_by_key(|(_, names)| names.len());
    let files = library.files().count();
    let mut explore = |names: &Relevant| {
        let branches = Branches::explore(library, &mut Notes::default(), Some(Rc::new(names.clone())));
        // What a file that is new on these branches defines was not taken into account.
        (branches.unexplored.is_none() && library.files().count() == files).then_some(branches)
    };
    let mut wanted: Vec<Relevant> = Vec::new();
    for (_, names) in &kernels {
        if !wanted.last().is_some_and(|known| names.is_subset(known)) {
            wanted.push(wanted.last().map_or_else(|| names.clone(), |known| known | names));
        }
    }
    // Each set holds the one before, so bisection finds the largest that fits. All of them usually do.
    let (mut fitting, mut too_large, mut best) = (0, wanted.len() + 1, None);
    let mut count = wanted.len();
    for _ in 0..limits::NARROWINGS {
        if count == fitting {
            break;
        }
        match explore(&wanted[count - 1]) {
            Some(branches) => (fitting, best) = (count, Some(branches)),
            None => too_large = count,
        }
        count = fitting.midpoint(too_large);
    }
    let branches = best?;
    kernels.retain(|(_, names)| names.is_subset(&wanted[fitting - 1]));
    Some(Narrowed { branches, kernels: kernels.into_iter().map(|(name, _)| name).collect() })
}

/// Each kernel, with the driver's macros and run-time constants that can change it through a condition.
fn relevant_names(library: &Library, tokens: &[Lexeme]) -> Option<Vec<(Rc<str>, Relevant)>> {
    let dependencies = Dependencies::new(library)?;
    let tested = dependencies.of_conditions();
    // Any use of a `bool` constant is a condition on it.
    let is_variable = |&name: &Symbol| {
        (tested[name] && library.meaning(name) != Meaning::Nothing) || library.bool_default(name).is_some()
    };
    let variables: Vec<Symbol> = (0..tested.len()).filter(is_variable).collect();
    let with_names = |kernel: Symbol| {
        let reached = dependencies.of_kernel(kernel);
        let names = variables.iter().filter(|&&name| reached[name]).map(|&name| Rc::clone(library.text(name)));
        (Rc::clone(library.text(kernel)), names.collect())
    };
    Some(kernel_names(library, tokens).into_iter().map(with_names).collect())
}

fn kernel_names(library: &Library, tokens: &[Lexeme]) -> Vec<Symbol> {
    let (mut names, mut depth, mut is_in_header) = (Vec::new(), 0, false);
    for pair in tokens.windows(2) {
        let (token, text) = (&pair[0], library.text(pair[0].symbol));
        depth += token.depth_change();
        if depth != 0 || !token.is_identifier() {
            continue;
        }
        if classify(text, 0) == Some(Word::Kernel) {
            is_in_header = true;
        } else if is_in_header && pair[1].symbol == symbol::OPEN && !text.starts_with("__attribute") {
            names.push(token.symbol);
            is_in_header = false;
        }
    }
    names
}
