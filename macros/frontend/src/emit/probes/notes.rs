//! What a value does not show of itself: whether an index has wrapped, and a sampler's flags.
//!
//! A variable that needs it has a *note* beside it, which follows it through assignments and calls.

use crate::emit::Emitter;
use crate::ir::*;
use crate::sanitize::carriers;
use cl_kernels_description::sanitized::Action;

/// Whether it is a product, or a sum that has one.
fn has_product(expr: &Expr) -> bool {
    match &*expr.node {
        Node::Binary(BinaryOp::Add, left, right, _) => has_product(left) || has_product(right),
        node => matches!(node, Node::Binary(BinaryOp::Multiply, ..)),
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn has_note(&self, id: VariableId) -> bool {
        self.survey()
            .is_some_and(|survey| survey.indices.contains(&id) || self.module.variables[id].ty == Type::Sampler)
    }

    /// An expression for a value's note, unless that is always zero.
    pub(super) fn note(&mut self, value: &Expr) -> Option<String> {
        let own = match &*value.node {
            _ if value.is_constant && value.ty != Type::Sampler => return None,
            Node::Sampler(flags) => Some(format!(
                "{} * CLK__LINEAR | {} * CLK__NORMALIZED",
                u8::from(flags.linear),
                u8::from(flags.normalized)
            )),
            &Node::Variable(id) | &Node::Pointer(Address { base: Base::Variable(id), .. }) => {
                self.has_note(id).then(|| format!("note{id}"))
            }
            _ if carriers(value).is_empty() => return None,
            Node::Select(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|arm| self.note(arm).unwrap_or_else(|| "0".to_owned()));
                return Some(format!("({} ? {then} : {otherwise})", self.expr(condition)));
            }
            _ => self.wraps(value),
        };
        let parts: Vec<String> =
            carriers(value).into_iter().filter_map(|operand| self.note(operand)).chain(own).collect();
        (!parts.is_empty()).then(|| format!("({})", parts.join(" | ")))
    }

    /// Whether the last operation of a value loses bits, if it can.
    fn wraps(&mut self, value: &Expr) -> Option<String> {
        let is_narrow = |ty: &Type| ty.lanes().is_some_and(|(scalar, _)| scalar.size() == 4);
        let exact = match &*value.node {
            _ if !is_narrow(&value.ty) => return None,
            Node::Binary(BinaryOp::ShiftLeft, left, right, _) => {
                format!("clk__widen({}) << ({} & 31)", self.expr(left), self.expr(right))
            }
            Node::Binary(op, left, right, _) => {
                format!("clk__widen({}) {} clk__widen({})", self.expr(left), op.symbol(), self.expr(right))
            }
            // Any other cast may be meant to take the low half.
            Node::Convert(wide) if !is_narrow(&wide.ty) && has_product(wide) => self.expr(wide),
            _ => return None,
        };
        Some(format!("CLK__WRAPS({}, {exact})", self.type_name(&value.ty)))
    }

    pub(in crate::emit) fn declare_notes(&mut self, function: &Function) {
        let is_parameter = |id| function.parameters.iter().any(|parameter| parameter.variable == id);
        for &id in &function.variables {
            if self.has_note(id) && !is_parameter(id) {
                self.line(format_args!("uint note{id} = 0;"));
            }
        }
    }

    pub(super) fn assign_note(&mut self, id: VariableId, value: &Expr) {
        if self.has_note(id) {
            let note = self.note(value).unwrap_or_else(|| "0".to_owned());
            let is_result = self.probes().results.contains(&id);
            self.line(format_args!("{}note{id} = {note};", if is_result { "sanitizer->result_note = " } else { "" }));
        }
    }

    /// Follows the call that sets `result`.
    pub(super) fn take_note(&mut self, result: VariableId) {
        if self.has_note(result) {
            self.line(format_args!("note{result} = sanitizer->result_note;"));
        }
    }

    /// What a helper takes after its own parameters.
    pub(in crate::emit) fn probe_parameters(&self, function: &Function) -> Vec<String> {
        let noted = function.parameters.iter().map(|parameter| parameter.variable).filter(|&id| self.has_note(id));
        let own = self.survey().map(|_| "__private clk__sanitizer *sanitizer".to_owned());
        own.into_iter().chain(noted.map(|id| format!("uint note{id}"))).collect()
    }

    pub(in crate::emit) fn probe_arguments(
        &mut self,
        id: FunctionId,
        arguments: &[Expr],
        may_idle: bool,
    ) -> Vec<String> {
        let mut texts = Vec::from_iter(self.survey().map(|_| "sanitizer".to_owned()));
        for (parameter, value) in self.module.functions[id].parameters.iter().zip(arguments) {
            if self.has_note(parameter.variable) {
                let note = self.note(value).unwrap_or_else(|| "0".to_owned());
                texts.push(if may_idle { format!("skip ? 0 : {note}") } else { note });
            }
        }
        texts
    }

    /// Follows the guard of an access.
    pub(super) fn probe_index(&mut self, id: AccessId) {
        let access = &self.module.accesses[id];
        let Some(memory) = access.memory() else { return };
        let pointer =
            Expr::new(Type::Pointer { space: memory.space, to_const: true }, Node::Pointer(memory.address.clone()));
        let Some(note) = self.note(&pointer) else { return };
        let probe = self.probe(access.span, if access.writes { Action::Write } else { Action::Read }, "");
        let (object, offset) = (self.object_of(self.origin(memory.address.base)), self.tested_offset(id, memory));
        self.line(format_args!("clk__test_index(sanitizer, {probe}, {object}, {offset}, {note});"));
    }
}
