//! Finds the claims under which a kernel can do without each of its checks.
//!
//! The kernel is run once on symbols, with helpers inlined. Each check that is met leaves an
//! obligation, which [`bounds`] then turns into steps that only a launch can settle. Nothing is
//! assumed of other checks: a load may give anything, and a loop may stop after a fault.

mod bounds;
mod claims;
mod expressions;
mod facts;
mod floats;
mod flow;
mod loops;
mod memory;
mod sizes;
mod steps;
mod sums;
mod values;

pub(super) use claims::Claims;
pub(super) use sizes::memory_use;

use super::Layout;
use crate::analysis::Analysis;
use crate::ir::*;
use crate::model::AddressSpace;
use bounds::Bounds;
use cl_kernels_description::proof::{Input, Interval};
use cl_kernels_description::{Id, ParameterId, Table};
use claims::Obligations;
use flow::{Frame, State};
use rustc_hash::{FxHashMap, FxHashSet};
use values::{Pointer, Value};

/// Statements and operations visited for one kernel. Past it, helpers are not entered, and keep their checks.
const BUDGET: usize = 300_000;
const MAX_CALL_DEPTH: usize = 64;

/// What the provers of all a file's kernels share.
pub(super) struct Setting<'a> {
    pub module: &'a Module,
    pub analysis: &'a Analysis,
    pub layout: &'a Layout,
    /// The variables that only one statement sets, before each use.
    is_single: Table<VariableId, bool>,
    /// The functions whose accesses are all at constant distances from their pointers.
    is_rigid: Table<FunctionId, bool>,
}

impl<'a> Setting<'a> {
    pub fn new(module: &'a Module, analysis: &'a Analysis, layout: &'a Layout) -> Self {
        let (mut settings, mut is_rigid) = (module.variables.map(|_| 0_u32), module.functions.map(|_| false));
        for &id in &module.callees_first {
            let (function, mut moves) = (&module.functions[id], false);
            walk(function.body.as_deref().unwrap_or_default(), &mut |stmt| {
                stmt.assigned(module).into_iter().for_each(|variable| settings[variable] += 1);
                moves |= matches!(stmt, Stmt::Loop(_) | Stmt::Guard(_)) && !is_rigid_access(module, stmt);
                stmt.each_expr(module, &mut |expr| {
                    moves |= expr.address().is_some_and(|address| !address.terms.is_empty())
                });
            });
            is_rigid[id] = !moves && function.callees.iter().all(|&callee| is_rigid[callee]);
        }
        let is_single =
            module.variables.entries().map(|(id, variable)| variable.scope.is_none() && settings[id] <= 1).collect();
        Self { module, analysis, layout, is_single, is_rigid }
    }
}

fn is_rigid_access(module: &Module, stmt: &Stmt) -> bool {
    let Stmt::Guard(access) = stmt else { return false };
    module.accesses[*access].memory().is_some_and(|memory| memory.address.terms.is_empty() && memory.bytes.is_constant)
}

struct Prover<'a> {
    setting: &'a Setting<'a>,
    module: &'a Module,
    kernel: &'a Function,
    bounds: Bounds,
    obligations: Obligations,
    /// `None` where no work-item can be.
    state: Option<State>,
    frame: Frame,
    /// The values of the variables that only one statement sets.
    singles: FxHashMap<VariableId, Value>,
    /// Where each access was last tested.
    places: FxHashMap<AccessId, Option<Pointer>>,
    constant_objects: FxHashMap<ObjectId, Value>,
    formulas: FxHashMap<FormulaId, Value>,
    /// The rigid functions that have been run, with their pointers.
    visited: FxHashSet<(FunctionId, Vec<Option<Pointer>>)>,
    /// A loop is being run only to see how it changes its variables, so checks leave no obligations.
    is_trial: bool,
    depth: usize,
    work: usize,
}

/// `kernel` must be free of hazards.
pub(super) fn prove(setting: &Setting<'_>, kernel: FunctionId) -> Claims {
    let mut prover = Prover::new(setting, kernel);
    let parameters = prover.kernel.parameters.iter().enumerate();
    let arguments =
        parameters.map(|(position, parameter)| prover.argument(ParameterId::at(position), parameter)).collect();
    prover.run(kernel, arguments);
    prover.obligations.settle(&mut prover.bounds, setting.module)
}

impl<'a> Prover<'a> {
    fn new(setting: &'a Setting<'a>, kernel: FunctionId) -> Self {
        let (bounds, obligations, frame, singles, places, constant_objects, formulas, visited) = Default::default();
        Self {
            setting,
            module: setting.module,
            kernel: &setting.module.functions[kernel],
            bounds,
            obligations,
            state: Some(State::default()),
            frame,
            singles,
            places,
            constant_objects,
            formulas,
            visited,
            is_trial: false,
            depth: 0,
            work: 0,
        }
    }

    fn argument(&mut self, id: ParameterId, parameter: &Parameter) -> Value {
        let ty = &self.module.variables[parameter.variable].ty;
        match (ty, parameter.pointee) {
            (Type::Pointer { space, .. }, Some(pointee)) => {
                let sums = &mut self.bounds.sums;
                let align = match space {
                    AddressSpace::Local => sums.number(pointee.align.into()),
                    _ => sums.input(Input::Alignment(id), Interval::new(1, u64::MAX.into())),
                };
                let size = sums.input(Input::Bytes(id), Interval::new(0, u64::MAX.into()));
                Value::Pointer(Pointer {
                    object: Some(values::Target::Argument(id)),
                    size,
                    align,
                    offset: sums.number(0),
                })
            }
            (Type::Image(_), _) => Value::Image(id),
            _ => self.passed_value(id, ty),
        }
    }
}
