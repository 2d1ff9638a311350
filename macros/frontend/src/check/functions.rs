//! Functions' declarations and definitions, with the rules for kernels' signatures.

use super::Checker;
use super::attributes::Requests;
use super::names::Entity;
use super::specifiers::{Specifiers, Storage};
use super::statements::Jumps;
use crate::model::{AddressSpace, Feature};
use crate::syntax::{Extent, Item};
use crate::typed::{Definition, Function, FunctionId, Kind, Signature, SignatureParameter, TopLevel, Type, VariableId};
use lang_c::ast::FunctionDefinition;
use lang_c::span::Node;
use std::rc::Rc;

impl Checker<'_> {
    pub(super) fn declare_function(
        &mut self,
        token: usize,
        signature: &Rc<Signature>,
        specifiers: &Specifiers,
        requests: &Requests,
    ) -> FunctionId {
        let name = self.name(token);
        if signature.open && &*name != "printf" && !name.starts_with("__") {
            self.error(token, "OpenCL C has no variadic functions", "give it a fixed list of parameters");
        }
        let mut overloads = match self.names.find(&name) {
            Some(Entity::Functions(overloads)) => overloads.clone(),
            _ => Vec::new(),
        };
        let same_parameters = |function: &Function| {
            let (a, b) = (&function.signature.parameters, &signature.parameters);
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.ty.same_as(&b.ty))
        };
        let earlier = overloads.iter().copied().find(|&id| {
            let function = &self.unit.functions[id];
            same_parameters(function) || !(function.overloadable || requests.overloadable)
        });
        if let Some(id) = earlier {
            let function = &self.unit.functions[id];
            // Drivers differ on whether `f()` promises that there are no parameters.
            let was_bare = function.definition.is_none() && function.signature.parameters.is_empty();
            if !(same_parameters(function) || was_bare) || !function.signature.result.same_as(&signature.result) {
                let message = format!("`{name}` was declared before with another signature");
                self.error(token, message, "make them agree, or give one another name");
            } else {
                let function = &mut self.unit.functions[id];
                function.is_kernel |= specifiers.is_kernel;
                function.overloadable |= requests.overloadable;
                function.required_local_size = requests.required_local_size.or(function.required_local_size);
                if function.definition.is_none() {
                    (function.token, function.signature) = (token, Rc::clone(signature));
                }
                return id;
            }
            overloads.clear();
        } else if overloads.is_empty() && self.names.find_here(&name).is_some() {
            self.defined_twice(token);
        }
        overloads.push(self.unit.functions.next_id());
        self.names.declare(Rc::clone(&name), Entity::Functions(overloads));
        self.unit.functions.push(Function {
            name,
            token,
            signature: Rc::clone(signature),
            is_kernel: specifiers.is_kernel,
            overloadable: requests.overloadable,
            required_local_size: requests.required_local_size,
            attributes: Vec::new(),
            definition: None,
        })
    }

    pub(super) fn definition(&mut self, node: &Node<FunctionDefinition>, item: &Item, has_body: bool) {
        let file_notes = std::mem::take(&mut self.notes);
        let id = self.header_and_body(&node.node, item, has_body);
        self.vet_attributes(item.extent);
        self.function = None;
        let notes = std::mem::replace(&mut self.notes, file_notes);
        if let Some(id) = id
            && let Some(definition) = &mut self.unit.functions[id].definition
        {
            definition.notes = notes;
            self.unit.items.push(TopLevel::Definition(id, item.extent));
        }
    }

    fn header_and_body(&mut self, node: &FunctionDefinition, item: &Item, has_body: bool) -> Option<FunctionId> {
        let specifiers = self.specifiers(&node.specifiers);
        let declares = self.declarator(&specifiers, Some(&node.declarator));
        let (Some(token), Kind::Function(signature), Some(body)) = (declares.name, &declares.ty.kind, item.body) else {
            if !declares.ty.is_unknown() {
                self.error(specifiers.extent.start, "only a function can have a body", "end the declaration with `;`");
            }
            return None;
        };
        let id = self.declare_function(token, signature, &specifiers, &declares.requests);
        if self.unit.functions[id].definition.is_some() {
            self.defined_twice(token);
            return None;
        }
        let header = Extent { start: item.extent.start, end: item.code[body] };
        self.keep_attributes(id, header);
        let may_contract = self.pragmas.may_contract(item.extent);
        self.check_result(id, &specifiers);
        (self.function, self.jumps) = (Some(id), Jumps::default());
        self.scoped(|checker| {
            let parameters = signature.parameters.iter().map(|parameter| checker.parameter(id, parameter)).collect();
            let scope = checker.names.scope();
            checker.unit.functions[id].definition =
                Some(Definition { header, parameters, body: None, scope, may_contract, notes: Default::default() });
            let body = has_body.then(|| checker.function_body(&node.statement));
            if let Some(definition) = &mut checker.unit.functions[id].definition {
                definition.body = body;
            }
        });
        Some(id)
    }

    fn check_result(&mut self, id: FunctionId, specifiers: &Specifiers) {
        let Function { token, is_kernel, signature, name, .. } = &self.unit.functions[id];
        let (token, result) = (*token, signature.result.clone());
        if *is_kernel && !result.is_void() && !result.is_unknown() {
            self.error(
                token,
                format!("kernel `{name}` must return `void`"),
                "write results through a `__global` pointer",
            );
        } else if *is_kernel && specifiers.storage == Storage::Static {
            self.error(token, format!("kernel `{name}` cannot be `static`"), "remove `static`");
        } else if *is_kernel && &**name == "main" {
            self.error(token, "a kernel cannot be called `main`", "rename it");
        } else if *is_kernel && self.unit.functions[id].overloadable {
            let help = "remove the attribute: with it, each driver gives the kernel a name of its own";
            self.error(token, format!("kernel `{name}` cannot be `overloadable`"), help);
        } else if !is_kernel && self.unit.functions[id].required_local_size.is_some() {
            self.error(token, format!("`{name}` has a `reqd_work_group_size`, but is not a kernel"), "add `__kernel`");
        } else if result.qualifiers.space.is_some() {
            self.error(token, "a function's result cannot have an address space", "remove it");
        }
        self.require_fp16(&result, token);
    }

    fn parameter(&mut self, function: FunctionId, parameter: &SignatureParameter) -> VariableId {
        let token = parameter.name.unwrap_or(parameter.extent.start);
        let mut ty = parameter.ty.clone();
        if ty.space() != AddressSpace::Private && !ty.is_unknown() {
            let (space, name) = (ty.space().prefix(), self.word(token));
            let plain = self.unit.describe(&ty);
            let help = if ty.is_pointer() || self.unit.contents(&ty).opaque {
                "remove the address space".to_owned()
            } else {
                format!("write `{plain} {name}` for a value, or `{space}{plain} *{name}` for a pointer")
            };
            let message = format!("parameter `{name}` is passed by value, so it cannot be `__{}`", ty.space().name());
            self.error(token, message, help);
            ty.qualifiers.space = None;
        }
        if !self.require_size(&ty, token) {
            ty = Type::unknown();
        }
        if !self.require_fp16(&ty, token) && self.unit.contents(&ty).half {
            self.need(Feature::Fp16, token);
        }
        if self.unit.functions[function].is_kernel {
            self.check_kernel_parameter(&ty, token);
        }
        let ty_is_unknown = ty.is_unknown();
        let id = self.add_variable(token, ty.placed(AddressSpace::Private));
        self.unit.variables[id].is_parameter = true;
        match parameter.name {
            Some(name) => self.declare(name, Entity::Variable(id)),
            None if ty_is_unknown => {}
            None => self.error(token, "this parameter has no name", "name it"),
        }
        id
    }

    fn check_kernel_parameter(&mut self, ty: &Type, token: usize) {
        let name = self.name(token);
        match &ty.kind {
            Kind::Pointer(pointee) if pointee.is_pointer() && self.unit.version < 200 => {
                self.too_new(token, "a kernel parameter that points to a pointer", 200);
            }
            Kind::Pointer(pointee) if matches!(pointee.space(), AddressSpace::Private | AddressSpace::Generic) => self
                .error(
                    token,
                    format!("kernel parameter `{name}` must point into `__global`, `__constant` or `__local` memory"),
                    if pointee.is_array() || pointee.is_pointer() {
                        "add `__global` to what it points to".to_owned()
                    } else {
                        format!("write `__global {} *{name}`", self.unit.describe(pointee))
                    },
                ),
            Kind::Event | Kind::Opaque("clk_event_t" | "ndrange_t" | "reserve_id_t") => {
                let message = format!("a kernel parameter cannot be of type `{}`", self.unit.describe(ty));
                self.error(token, message, "declare it inside the kernel");
            }
            _ => {
                if let Some(held) = self.unit.contents(ty).device_type {
                    let verb = if matches!(ty.kind, Kind::Record(_)) { "holds" } else { "is" };
                    let replacement = match held {
                        "bool" => "int",
                        "size_t" | "uintptr_t" => "ulong",
                        _ => "long",
                    };
                    let message =
                        format!("kernel parameter `{name}` {verb} a `{held}`, whose size differs between devices");
                    self.error(token, message, format!("use `{replacement}` in its place"));
                }
            }
        }
    }
}
