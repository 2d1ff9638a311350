//! Functions: their parameters, variables and bodies.

use super::pointers::{Origin, space_of};
use super::{Emitter, name};
use crate::ir::*;
use crate::model::ImageShape;

/// The attributes that are about calls. The others are about launches.
const INLINING: [&str; 3] = ["always_inline", "noinline", "flatten"];

impl<'a> Emitter<'a> {
    pub(super) fn find_users_of_state(&mut self) {
        let module = self.module;
        for &id in &module.callees_first {
            let function = &module.functions[id];
            let uses = |stmt: &Stmt| match stmt {
                Stmt::If(branch) => self.analysis.agreement.votes_on(branch.id),
                Stmt::Label(label) => module.labels[*label].is_irregular,
                _ => false,
            };
            self.uses_state[id] = function.callees.iter().any(|&callee| self.uses_state[callee])
                || self.analysis.summaries[id].loads_pointers
                || self.has_known_object(id)
                || (self.serves[id][1] && self.analysis.summaries[id].synchronises)
                || function
                    .checks
                    .iter()
                    .any(|&check| module.checks[check] != CheckKind::Arithmetic && !self.is_off(check))
                || any(function.body.as_deref().unwrap_or_default(), &uses);
        }
    }

    /// The name of a helper that has been defined.
    pub(super) fn helper_name(&mut self, id: FunctionId) -> String {
        self.define(name('f', id, &self.module.functions[id].name), |_, _| unreachable!("callees are defined first"))
    }

    /// Defines a function that is called, once all that it calls are defined.
    pub(super) fn helper(&mut self, id: FunctionId) {
        self.define(name('f', id, &self.module.functions[id].name), |emitter, name| emitter.helper_text(id, name));
    }

    fn helper_text(&mut self, id: FunctionId, name: &str) -> String {
        let (module, synchronises) = (self.module, self.analysis.summaries[id].synchronises);
        let function = &module.functions[id];
        self.start_frame(id, false);
        let mut parameters = Vec::from_iter(self.uses_state[id].then(|| "__private clk__state *state".to_owned()));
        parameters.extend(synchronises.then(|| "uint idle".to_owned()));
        let mut takes_images = false;
        for (position, parameter) in function.parameters.iter().enumerate() {
            let (ty, own) = (&module.variables[parameter.variable].ty, self.variable(parameter.variable));
            takes_images |= matches!(ty, Type::Image(_));
            let (size, object) = (format!("ulong size_p{position}"), format!("uint object_p{position}"));
            parameters.push(match ty {
                Type::Pointer { space, .. } => {
                    format!("{}char *p{position}, {size}, {object}, ulong {own}", space.prefix())
                }
                _ if ty.image_shape() == Some(ImageShape::Image1dBuffer) => {
                    format!("{} {own}, {object}, {size}", self.type_name(ty))
                }
                Type::Image(_) => format!("{} {own}, {object}", self.type_name(ty)),
                _ => format!("{} {own}", self.type_name(ty)),
            });
        }
        #[cfg(feature = "sanitize")]
        parameters.extend(self.probe_parameters(function));
        let (declarations, body) = self.body(function, synchronises, self.serves[id]);
        let (ty, result) = match function.result {
            Some(result) => (self.type_name(&module.variables[result].ty), self.result(result)),
            None => ("void".to_owned(), String::new()),
        };
        // PoCL 5 frees a helper's memory for the whole group once the first work-item returns.
        let is_in_memory = |variable: &Variable| {
            variable.is_opaque || matches!(variable.ty, Type::Record(_) | Type::Array(..) | Type::Foreign)
        };
        let has_memory =
            !function.objects.is_empty() || function.variables.iter().any(|&id| is_in_memory(&module.variables[id]));
        let ending = if synchronises && has_memory { "CLK__DRIVER_BARRIER\n" } else { "" };
        // rusticl crashes on a conditional read of an image in a function that is not inlined.
        let attributes =
            if takes_images { " __attribute__((always_inline))".to_owned() } else { self.attributes(function, true) };
        let attributes = if synchronises { format!(" CLK__WITH_BARRIER({attributes})") } else { attributes };
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        format!(
            "{}CLK__HELPER{attributes} {ty} {name}({parameters}) {{\n{}{declarations}{body}{ending}{result}}}\n",
            self.directive(function.span),
            self.opening(function)
        )
    }

    fn result(&mut self, id: VariableId) -> String {
        let value = match self.module.variables[id].ty {
            ref ty @ Type::Pointer { space, .. } => {
                self.packed(&Expr::new(ty.clone(), Node::Pointer(Address::of(Base::Variable(id)))), space)
            }
            _ => self.variable(id),
        };
        format!("return {value};\n")
    }

    pub(super) fn attributes(&mut self, function: &Function, of_calls: bool) -> String {
        let kept = function.attributes.iter().filter(|attribute| INLINING.contains(&attribute.0) == of_calls);
        let texts = kept.map(|(name, arguments)| {
            let arguments: Vec<String> = arguments.iter().map(|argument| self.constant(argument)).collect();
            let list = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
            format!(" __attribute__(({name}{list}))")
        });
        texts.collect()
    }

    /// What must come first inside a function's braces.
    pub(super) fn opening(&self, function: &Function) -> &'static str {
        if function.may_contract { "" } else { "#pragma OPENCL FP_CONTRACT OFF\n" }
    }

    /// The declarations, and the statements. `serves` is as in [`Emitter::serves`].
    pub(super) fn body(&mut self, function: &'a Function, may_be_idle: bool, serves: [bool; 2]) -> (String, String) {
        let body = function.body.as_deref().unwrap_or_default();
        let together = |emitter: &mut Self| {
            let plain = emitter.capture(|emitter| emitter.as_written(body));
            if !may_be_idle && !emitter.may_skip_barrier(body) {
                return plain;
            }
            let in_step = emitter.capture(|emitter| emitter.in_step(body, false));
            format!("#if CLK__UNCONDITIONAL_BARRIERS\n{in_step}#else\n{plain}#endif\n")
        };
        let parting = |emitter: &mut Self| emitter.capture(|emitter| emitter.in_step(body, true));
        let statements = match [serves[0], serves[1] && self.analysis.synchronises(body)] {
            [true, true] => format!("#ifdef CLK__MAY_PART\n{}#else\n{}#endif\n", parting(self), together(self)),
            [_, true] => parting(self),
            _ => together(self),
        };
        let mut forget = String::new();
        let declarations = self.capture(|emitter| {
            if emitter.analysis.synchronises(body) {
                emitter.declare_skip(may_be_idle);
            }
            function.variables.iter().for_each(|&id| emitter.declare_variable(function, id));
            #[cfg(feature = "sanitize")]
            emitter.declare_notes(function);
            emitter.declare_early(function);
            forget = emitter.make_private_objects_known(function);
        });
        (declarations, statements + &forget)
    }

    fn declare_variable(&mut self, function: &Function, id: VariableId) {
        let (variable, name) = (&self.module.variables[id], self.variable(id));
        let position = function.parameters.iter().position(|parameter| parameter.variable == id);
        let volatile = if variable.is_opaque { "volatile " } else { "" };
        match &variable.ty {
            Type::Pointer { .. } => {
                if position.is_none() {
                    self.line(format_args!("ulong {name} = 0;"));
                }
                if self.origin(Base::Variable(id)) == Origin::Variable(id) {
                    let (origin, space) = (position.map_or(Origin::Null, Origin::Parameter), space_of(&variable.ty));
                    let (start, size, object) =
                        (self.start_of(origin, space, "char"), self.size_of(origin), self.object_of(origin));
                    let space = space.prefix();
                    self.line(format_args!(
                        "{space}char *base_v{id} = {start}; ulong size_v{id} = {size}; uint object_v{id} = {object};"
                    ));
                }
            }
            _ if position.is_some() => {}
            Type::Foreign => {
                if let Some(example) = self.frame.foreign.remove(&id) {
                    self.line(format_args!("volatile __typeof__({example}) {name};"));
                }
            }
            ty => {
                let ty_name = self.type_name(ty);
                // A temporary is set before each use.
                let zero = if variable.scope.is_some() || *ty == Type::Event {
                    format!(" = {}", self.zeros(ty))
                } else {
                    String::new()
                };
                self.line(format_args!("{volatile}{ty_name} {name}{zero};"));
            }
        }
    }
}
