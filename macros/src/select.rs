//! Tells the files that are programs from those that only serve as another's include.

use crate::discover::Unit;
use cl_kernels_frontend::model::Compiled;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

/// A unit that becomes a module.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'a> {
    pub unit: &'a Unit<'a>,
    pub compiled: &'a Compiled,
}

/// A unit is bound if a `file(..)` names it, if no other includes it, or if it builds alone and
/// then defines a kernel that would otherwise be lost.
pub(crate) fn bound<'a>(units: &'a [Unit], compiled: &'a [Compiled]) -> Vec<Bound<'a>> {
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

    (units.iter().zip(compiled).zip(is_bound))
        .filter_map(|((unit, compiled), is_bound)| is_bound.then_some(Bound { unit, compiled }))
        .collect()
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
