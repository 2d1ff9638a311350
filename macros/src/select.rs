//! Tells the files that are programs from those that only serve as another's include.

use crate::discover::Unit;
use crate::options::Generics;
use cl_kernels_frontend::model::{Compiled, Program};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

/// A unit that becomes a module.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'a> {
    pub unit: &'a Unit<'a>,
    pub compiled: &'a Compiled,
    /// The further forms of a generic file.
    pub others: &'a [Program],
}

impl<'a> Bound<'a> {
    pub fn forms(&self) -> impl Iterator<Item = &'a Program> + use<'a> {
        [&self.compiled.program].into_iter().chain(self.others)
    }

    /// Its form in each case of the generics.
    pub fn cases(&self, generics: &Generics) -> Vec<&'a Program> {
        let first = &self.compiled.program;
        let form = |case| self.forms().nth(generics.form(case, &first.generics_used)).unwrap_or(first);
        generics.cases().map(form).collect()
    }
}

/// A unit is bound if a `file(..)` names it, if no other includes it, or if it builds alone and
/// then defines a kernel that would otherwise be lost.
pub(crate) fn bound<'a>(units: &'a [Unit], compiled: &'a [Compiled], others: &'a [Vec<Program>]) -> Vec<Bound<'a>> {
    let includes = include_graph(compiled);
    let mut is_bound: Vec<_> = units.iter().map(|unit| unit.entry.is_some()).collect();

    let mut reached = vec![false; units.len()];
    let named = (0..units.len()).filter(|&unit| is_bound[unit]);
    for unit in named {
        reach(unit, &includes, &mut reached, &mut Vec::new());
    }
    for unit in includers_first(&includes) {
        if !reached[unit] {
            is_bound[unit] = true;
            reach(unit, &includes, &mut reached, &mut Vec::new());
        }
    }

    let places = |unit: usize| {
        let kernels = compiled[unit].program.kernels.iter();
        kernels.map(|kernel| (&kernel.file, kernel.location.line))
    };
    let chosen = (0..units.len()).filter(|&unit| is_bound[unit]);
    let mut defined: HashSet<_> = chosen.flat_map(places).collect();
    for unit in includers_first(&includes) {
        if !compiled[unit].has_errors() && places(unit).any(|place| !defined.contains(&place)) {
            is_bound[unit] = true;
            defined.extend(places(unit));
        }
    }

    let bound = |index: usize| Bound { unit: &units[index], compiled: &compiled[index], others: &others[index] };
    (0..units.len()).filter(|&unit| is_bound[unit]).map(bound).collect()
}

/// For each unit, the units whose file it includes.
fn include_graph(compiled: &[Compiled]) -> Vec<Vec<usize>> {
    let unit_of: HashMap<&PathBuf, usize> = (compiled.iter().enumerate())
        .filter_map(|(unit, compiled)| Some((compiled.files_read.first()?, unit)))
        .collect();
    let included = |compiled: &Compiled| {
        let files = compiled.files_read.iter().skip(1);
        files.filter_map(|file| unit_of.get(file).copied()).collect()
    };
    compiled.iter().map(included).collect()
}

/// Orders the units so that each comes before those that it includes. In a cycle, the first
/// path leads.
fn includers_first(includes: &[Vec<usize>]) -> Vec<usize> {
    let mut reached = vec![false; includes.len()];
    let mut order = Vec::new();
    for unit in 0..includes.len() {
        reach(unit, includes, &mut reached, &mut order);
    }
    order.reverse();
    order
}

/// Marks `unit` and all that it leads to, and lists each new one after those that it includes.
fn reach(unit: usize, includes: &[Vec<usize>], reached: &mut [bool], order: &mut Vec<usize>) {
    if !std::mem::replace(&mut reached[unit], true) {
        for &included in &includes[unit] {
            reach(included, includes, reached, order);
        }
        order.push(unit);
    }
}
