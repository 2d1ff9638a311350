//! Which of a vendor's macros to undefine so that no device takes certain branches.

use super::branches::Branches;
use super::formula::{Formula, Test};
use super::library::Library;
use super::predefined::is_vendors;

/// With more macros than this in the way, the search is slow and its answer too long to help.
const MOST_MACROS: usize = 64;

/// The conditions under which a driver takes each stream.
pub(crate) struct Remedies {
    of_streams: Vec<Formula>,
    unexplored: Formula,
    /// The tested macros that bindings assume to be undefined, so that `-U` changes no binding.
    macros: Vec<String>,
}

impl Remedies {
    pub(super) fn new(library: &Library, branches: &Branches, stream_of_run: &[usize]) -> Self {
        let count = stream_of_run.iter().max().map_or(0, |last| last + 1);
        let of_streams: Vec<Formula> =
            (0..count).map(|stream| branches.condition(|run| stream_of_run[run] == stream)).collect();
        let unexplored = branches.condition(|_| true).negated();
        let tests = of_streams.iter().chain([&unexplored]).flat_map(Formula::tests);
        let mut macros: Vec<&str> = tests.filter(|test| test.1 != Test::Holds).map(|test| test.0).collect();
        macros.sort_unstable();
        macros.dedup();
        let is_constant = |name: &str| library.job.constants.iter().any(|constant| constant.name == name);
        macros.retain(|name| is_vendors(name, &library.flags) && !is_constant(name));
        let macros = macros.into_iter().map(str::to_owned).collect();
        Self { of_streams, unexplored, macros }
    }

    /// Macros without which every device takes an explored stream that is not to be avoided. None of them is
    /// needless. It is empty if there are no such macros.
    pub fn macros_to_undefine(&self, is_avoided: impl Fn(usize) -> bool) -> Vec<String> {
        let avoided = self.of_streams.iter().enumerate().filter(|(stream, _)| is_avoided(*stream));
        let taken = avoided.fold(self.unexplored.clone(), |any, (_, one)| Formula::join(false, any, one.clone()));
        let suffices = |macros: &[String]| {
            !macros.iter().fold(taken.clone(), |rest, name| rest.given(name, None, &mut 0)).is_possible(&mut 0)
        };
        let mut macros = self.macros.clone();
        if macros.len() > MOST_MACROS || !suffices(&macros) {
            return Vec::new();
        }
        for index in (0..macros.len()).rev() {
            let name = macros.remove(index);
            if !suffices(&macros) {
                macros.insert(index, name);
            }
        }
        macros
    }
}
