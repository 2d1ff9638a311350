//! From the typed tree to the [`ir`](crate::ir).
//!
//! Every file is lowered, even one with errors, since the analyses decide its Rust types. What has
//! no defined meaning leaves a hazard, which rules out a safe launch.

mod arithmetic;
#[cfg(feature = "sanitize")]
mod assertions;
mod builtins;
mod conversions;
mod expressions;
mod images;
mod initializers;
mod places;
mod pure_builtins;
mod statements;
mod types;
mod variables;

#[cfg(feature = "sanitize")]
pub(crate) use assertions::lower_with_assertions;

use crate::ir::*;
use crate::model::Number;
use crate::token::Span;
use crate::typed::{self, Unit};
use cl_kernels_description::Id;
use rustc_hash::FxHashMap;
use statements::Jumps;
use std::rc::Rc;
use variables::Bindings;

/// Deeper expressions are split with temporaries, since compilers limit how brackets nest.
const MAX_DEPTH: u32 = 20;

/// `constants_used` are the job's run-time constants that the file mentions.
pub(crate) fn lower(unit: &Unit, constants_used: &[usize]) -> Module {
    Lowerer::new(unit, constants_used).run()
}

struct Lowerer<'a> {
    unit: &'a Unit,
    constants_used: &'a [usize],
    module: Module,
    bindings: Bindings<'a>,
    /// The array lengths that vary, by where they are written.
    lengths: FxHashMap<crate::syntax::Extent, Size>,
    /// The function being lowered, and the block that statements go to.
    function: FunctionId,
    block: Block,
    jumps: Jumps,
    /// Each assignment so far to a variable of the source.
    assigned: Vec<VariableId>,
    /// How many stores, calls and jumps there have been.
    effects: usize,
    branches: usize,
    /// What is being lowered must come out as a constant, with no statements.
    in_constant: bool,
    #[cfg(feature = "sanitize")]
    assertions: Option<assertions::Assertions>,
}

impl<'a> Lowerer<'a> {
    fn new(unit: &'a Unit, constants_used: &'a [usize]) -> Self {
        let module = Module {
            version: unit.version,
            extensions: unit.extensions.clone(),
            names_double: unit.needs.iter().any(|need| need.0 == crate::model::Feature::Fp64),
            constants: constants_used
                .iter()
                .map(|&index| Number::literal_type(unit.runtime_constants[index]))
                .collect(),
            kernels: unit.kernels().collect(),
            callees_first: unit.callees_first.clone(),
            scopes: unit.scopes.clone(),
            hazard: unit.notes.uncheckable.as_ref().map(|(what, token)| Hazard::new(what, unit.span(*token))),
            ..Module::default()
        };
        Self {
            unit,
            constants_used,
            module,
            bindings: Bindings::new(unit),
            lengths: FxHashMap::default(),
            function: FunctionId(0),
            block: Vec::new(),
            jumps: Jumps::default(),
            assigned: Vec::new(),
            effects: 0,
            branches: 0,
            in_constant: false,
            #[cfg(feature = "sanitize")]
            assertions: None,
        }
    }

    fn run(mut self) -> Module {
        self.unit.functions.ids().for_each(|id| self.declare_function(id));
        self.module.callees_first = self.module.reached_from(&self.module.kernels);
        self.module.callees_first.clone().into_iter().for_each(|id| self.define_function(id));
        self.module
    }

    fn declare_function(&mut self, id: FunctionId) {
        let unit = self.unit;
        let source = &unit.functions[id];
        let notes = source.definition.as_ref().map(|definition| &definition.notes);
        let hazard = match (&source.definition, source.code()) {
            (None, _) => Some((format!("calls `{}`, which has no body", source.name), source.token)),
            (_, None) => Some(("is in a file whose function bodies are not checked".to_owned(), source.token)),
            _ => notes.and_then(|notes| notes.uncheckable.clone()),
        };
        self.module.functions.push(Function {
            name: Rc::clone(&source.name),
            span: unit.span(source.token),
            parameters: Vec::new(),
            result: None,
            body: None,
            end: self.module.labels.push(Label::default()),
            variables: Vec::new(),
            objects: Vec::new(),
            checks: Vec::new(),
            callees: source.calls().iter().map(|call| call.0).collect(),
            queries: Vec::new(),
            attributes: Vec::new(),
            may_contract: source.definition.as_ref().is_none_or(|definition| definition.may_contract),
            needs: notes.iter().flat_map(|notes| &notes.needs).map(|need| (need.0, unit.span(need.1))).collect(),
            hazard: hazard.map(|(what, token)| Hazard::new(what, unit.span(token))),
        });
    }

    fn define_function(&mut self, id: FunctionId) {
        let source = &self.unit.functions[id];
        (self.function, self.jumps) = (id, Jumps::default());
        self.assigned.clear();
        for (name, arguments) in &source.attributes {
            let lower = |argument: &typed::Expr| match argument.string() {
                Some(text) => Expr::new(Type::Foreign, Node::Text(text)),
                None => self.constant(argument),
            };
            let arguments = arguments.iter().map(lower).collect();
            self.current().attributes.push((name, arguments));
        }
        let (mut body, ()) = self.capture(|lowerer| {
            lowerer.parameters(source);
            if !source.signature.result.is_void() {
                let ty = lowerer.value_type(&source.signature.result);
                let result = lowerer.temporary(ty.clone());
                lowerer.current().result = Some(result);
                lowerer.assign(result, Expr::zero(&ty));
                lowerer.vet_type(&source.signature.result, source.token);
            }
            source.code().into_iter().for_each(|(_, body)| lowerer.statement(body));
        });
        self.jumps
            .entered_expression()
            .into_iter()
            .for_each(|token| self.hazard("jumps into a statement expression", token));
        body.push(Stmt::Label(self.current().end));
        statements::mark_irregular_labels(&body, &mut self.module.labels);
        self.current().body = source.code().map(|_| body);
    }

    fn current(&mut self) -> &mut Function {
        &mut self.module.functions[self.function]
    }

    fn hazard(&mut self, what: impl Into<String>, token: usize) {
        let span = self.unit.span(token);
        self.current().hazard.get_or_insert_with(|| Hazard::new(what, span));
    }

    /// Where an expression starts, past any brackets around it.
    fn span(&self, expr: &typed::Expr) -> Span {
        let is_code = |token: &usize| self.unit.tokens.get(*token).is_some_and(|token| &*token.text != "(");
        self.unit.span(expr.extent.indices().find(is_code).unwrap_or(expr.extent.start))
    }

    /// What `lower` emits, which is kept out of the current block.
    fn capture<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let result = lower(self);
        (std::mem::replace(&mut self.block, outer), result)
    }

    fn check(&mut self, kind: CheckKind) -> CheckId {
        let id = self.module.checks.push(kind);
        self.current().checks.push(id);
        id
    }

    fn branch_id(&mut self) -> BranchId {
        self.branches += 1;
        BranchId::at(self.branches)
    }

    fn add_variable(&mut self, variable: Variable) -> VariableId {
        let id = self.module.variables.push(variable);
        self.current().variables.push(id);
        id
    }

    fn temporary(&mut self, ty: Type) -> VariableId {
        self.add_variable(Variable { name: "".into(), is_opaque: ty == Type::Foreign, ty, scope: None })
    }

    fn read(&self, id: VariableId) -> Expr {
        let ty = self.module.variables[id].ty.clone();
        let node = if ty.is_pointer() { Node::Pointer(Address::of(Base::Variable(id))) } else { Node::Variable(id) };
        Expr::new(ty, node)
    }

    fn assign(&mut self, variable: VariableId, value: Expr) {
        self.assign_lanes(variable, Vec::new(), value);
    }

    fn assign_lanes(&mut self, variable: VariableId, lanes: Vec<u8>, value: Expr) {
        if self.module.variables[variable].scope.is_some() {
            self.assigned.push(variable);
        }
        self.block.push(Stmt::Assign { variable, lanes, value });
    }

    /// `value` as it is now, whatever is assigned later.
    fn hold(&mut self, value: Expr) -> Expr {
        if self.in_constant {
            if value.ty.integer_lanes().is_none_or(|(_, lanes)| lanes > 1) || !value.is_constant {
                return value;
            }
            return Expr::new(value.ty.clone(), Node::Formula(self.module.formulas.push(value)));
        }
        let temporary = self.temporary(value.ty.clone());
        self.assign(temporary, value);
        self.read(temporary)
    }

    /// `value` in a form that is cheap to write several times.
    fn simple(&mut self, value: Expr) -> Expr {
        if value.depth == 0 { value } else { self.hold(value) }
    }

    /// `value` in a variable that the optimiser cannot see through.
    fn hide(&mut self, value: Expr) -> Expr {
        let hidden = self.hold(value);
        if let Some(id) = hidden.variable().filter(|_| !self.in_constant) {
            self.module.variables[id].is_opaque = true;
        }
        hidden
    }

    fn make(&mut self, ty: Type, node: Node) -> Expr {
        let mut is_foreign = ty == Type::Foreign;
        node.each_operand(&mut |operand| is_foreign |= operand.ty == Type::Foreign);
        // A product stays beside its sum, with which the driver may fuse it.
        let limit = MAX_DEPTH + 2 * u32::from(ty.is_float() && matches!(node, Node::Binary(BinaryOp::Multiply, ..)));
        let value = Expr::new(ty, node);
        match is_foreign && !value.ty.is_pointer() {
            true => self.hide(value),
            false if value.depth > limit => self.hold(value),
            false => value,
        }
    }

    /// Lowers operands from left to right. One whose variables a later one changes is held first.
    fn operands<'e>(&mut self, operands: impl IntoIterator<Item = &'e typed::Expr>) -> Vec<Expr> {
        let mut values: Vec<Expr> = Vec::new();
        for operand in operands {
            let (position, before) = (self.block.len(), self.assigned.len());
            let value = self.value(operand);
            if self.assigned.len() > before {
                values = values.into_iter().map(|earlier| self.protect(earlier, position, before)).collect();
            }
            values.push(value);
        }
        values
    }

    /// `value` as it was at `position` in the block, when there had been `before` assignments.
    fn protect(&mut self, value: Expr, position: usize, before: usize) -> Expr {
        if !value.reads(&|id| self.assigned[before..].contains(&id)) {
            return value;
        }
        let (held, value) = self.capture(|lowerer| lowerer.hold(value));
        self.block.splice(position..position, held);
        value
    }

    /// Runs `lower` where only constants are allowed.
    fn constantly<T>(&mut self, token: usize, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_constant, true);
        let (statements, result) = self.capture(lower);
        self.in_constant = outer;
        // Types and constants are lowered once, and then serve every function.
        if !statements.is_empty() {
            let span = self.unit.span(token);
            self.module
                .hazard
                .get_or_insert(Hazard::new("is in a file with a constant that cannot be evaluated", span));
        }
        result
    }

    fn constant(&mut self, expr: &typed::Expr) -> Expr {
        self.constantly(expr.extent.start, |lowerer| lowerer.value(expr))
    }
}
