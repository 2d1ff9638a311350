//! Calls to the user's functions and to built-ins.

use super::Checker;
use super::conversions::converted;
use super::expressions::{Typed, unknown};
use super::hint_calls::Hint;
use super::names::{Entity, Role};
use super::overloads::Overload;
use crate::builtins::{self, Conversion, Effect, Family, Mismatch};
use crate::model::{Access, Feature, Scalar};
use crate::typed::{Expr, ExprKind, FunctionId, Kind, Type};
use lang_c::ast::{CallExpression, Expression};
use std::rc::Rc;

impl Checker<'_> {
    pub(super) fn call(&mut self, node: &CallExpression) -> Typed {
        let arguments: Vec<Expr> = node.arguments.iter().map(|argument| self.value(argument)).collect();
        let Expression::Identifier(callee) = &node.callee.node else {
            let callee = self.value(&node.callee);
            return self.call_value(&callee.ty, callee.extent.start, arguments);
        };
        let token = self.token(callee);
        let name = self.name(token);
        match self.names.find(&name) {
            Some(Entity::Functions(overloads)) => {
                let exact = |&id: &FunctionId| {
                    let parameters = &self.unit.functions[id].signature.parameters;
                    parameters.len() == arguments.len()
                        && parameters.iter().zip(&arguments).all(|(parameter, argument)| {
                            !argument.ty.is_unknown() && parameter.ty.same_as(&argument.ty)
                        })
                };
                let is_builtin = builtins::is_function(&name);
                let count = |id: &FunctionId| self.unit.functions[*id].signature.parameters.len();
                let fitting: Vec<FunctionId> =
                    overloads.iter().copied().filter(|id| count(id) == arguments.len()).collect();
                let plain = match overloads[..] {
                    [only]
                        if !is_builtin
                            || (!self.unit.functions[only].overloadable
                                && self.unit.functions[only].definition.is_some()) =>
                    {
                        Some(only)
                    }
                    // With none, the call is reported against the first.
                    [first, ..] if !is_builtin && fitting.len() < 2 => fitting.first().copied().or(Some(first)),
                    _ => overloads.iter().copied().find(exact),
                };
                match plain.map(Overload::Function).or_else(|| self.best_overload(&name, overloads, &arguments)) {
                    Some(Overload::Function(id)) if &*name != "printf" => {
                        return self.call_function(id, token, arguments);
                    }
                    Some(Overload::Builtin) => {}
                    _ if &*name == "printf" => {}
                    _ => {
                        self.uncheckable(format!("calls `{name}`, for which no overload is clearly the best"), token);
                        return unknown_call(name, arguments);
                    }
                }
            }
            Some(&Entity::Variable(id)) => {
                return self.call_value(&self.unit.variables[id].ty.clone(), token, arguments);
            }
            _ => {}
        }
        let arguments = match Hint::named(&name) {
            Some(hint) => match self.call_hint(hint, &name, arguments) {
                Ok(call) => return call,
                Err(arguments) => arguments,
            },
            None => arguments,
        };
        if let Some(families) = builtins::families(&name) {
            self.call_builtin(name, families, token, arguments)
        } else if let Some(conversion) = builtins::conversion(&name) {
            self.call_conversion(name, &conversion, token, arguments)
        } else {
            self.undeclared(token, Role::Function);
            unknown_call(name, arguments)
        }
    }

    /// Only a block, whose type we do not model, can be called through a value.
    fn call_value(&mut self, callee: &Type, token: usize, arguments: Vec<Expr>) -> Typed {
        if !callee.is_unknown() {
            let message = format!("{} cannot be called", self.unit.describe_one(callee));
            self.error(token, message, "if a variable hides the function of this name, rename the variable");
        }
        self.uncheckable("calls a block", token);
        unknown_call(self.name(token), arguments)
    }

    fn wrong_count(&mut self, token: usize, counts: &[usize], given: usize, help: String) -> Typed {
        let plural = if counts == [1] { "" } else { "s" };
        let counts: Vec<String> = counts.iter().map(usize::to_string).collect();
        let message =
            format!("`{}` takes {} argument{plural}, but this call has {given}", self.word(token), counts.join(" or "));
        self.error(token, message, help);
        unknown()
    }

    fn call_function(&mut self, id: FunctionId, token: usize, arguments: Vec<Expr>) -> Typed {
        let signature = Rc::clone(&self.unit.functions[id].signature);
        if self.unevaluated == 0 && self.notes.calls.iter().all(|call| call.0 != id) {
            self.notes.calls.push((id, token));
        }
        let parameters = &signature.parameters;
        if parameters.len() != arguments.len() {
            if signature.open {
                return unknown_call(self.name(token), arguments);
            }
            let list: Vec<String> = parameters.iter().map(|parameter| self.unit.text(parameter.extent)).collect();
            let help = format!("it is declared as `{}({})`", self.word(token), list.join(", "));
            return self.wrong_count(token, &[parameters.len()], arguments.len(), help);
        }
        let arguments =
            arguments.into_iter().zip(parameters).map(|(argument, parameter)| self.assign_to(argument, &parameter.ty));
        (ExprKind::Call(id, arguments.collect()), signature.result.unqualified())
    }

    fn call_builtin(&mut self, name: Rc<str>, families: &[Family], token: usize, mut arguments: Vec<Expr>) -> Typed {
        if let Some(since) = families.iter().map(|family| family.since).min().filter(|since| *since > self.unit.version)
        {
            self.too_new(token, &format!("`{name}`"), since);
            return unknown();
        }
        let resolved = match builtins::resolve(&name, families, &arguments, self.unit.version) {
            Ok(resolved) => resolved,
            Err(Mismatch::Count(counts)) => {
                return self.wrong_count(token, &counts, arguments.len(), "add or remove arguments".to_owned());
            }
            Err(mismatch) => {
                let types: Vec<String> = arguments.iter().map(|argument| self.unit.describe(&argument.ty)).collect();
                let call = format!("`{name}({})`", types.join(", "));
                let (message, help) = match mismatch {
                    Mismatch::Ambiguous => (
                        format!("{call} fits several overloads equally"),
                        "cast the arguments to one type, and write `1.0f` for a `float`",
                    ),
                    _ => (
                        format!("no overload fits {call}"),
                        "check the element types, vector widths and address spaces",
                    ),
                };
                let first = arguments.first().map(|first| first.ty.pointee().unwrap_or(&first.ty));
                let is_on_floats = first.and_then(Type::lanes).is_some_and(|(scalar, _)| scalar.is_float());
                let help = match &*name {
                    "abs" if is_on_floats => "`abs` is for integers: use `fabs`",
                    _ if is_on_floats && name.starts_with("atom") => {
                        "it takes integers; for a float, loop on `atomic_cmpxchg` of its bits"
                    }
                    _ => help,
                };
                self.error(token, message, help);
                return unknown();
            }
        };
        if !resolved.parameters.is_empty() {
            let pairs = arguments.into_iter().zip(&resolved.parameters);
            arguments = pairs
                .map(|(argument, parameter)| match parameter.kind {
                    Kind::Pointer(_) => converted(argument, parameter.clone()),
                    Kind::Sampler => self.assign_to(argument, parameter),
                    _ if parameter.same_as(&argument.ty) => argument,
                    _ => converted(argument, parameter.clone()),
                })
                .collect();
        }
        match (resolved.effect, arguments.first().map(|first| &first.ty.kind)) {
            (Effect::Printf, _) => self.check_printf(token, &arguments),
            (Effect::ReadImage, Some(Kind::Image(image))) if image.access == Access::WriteOnly => {
                self.error(token, "this reads a `write_only` image", "read from another image that is `read_only`");
            }
            (Effect::ReadImage, Some(Kind::Image(image)))
                if image.access == Access::ReadWrite && arguments.len() == 3 =>
            {
                self.error(token, "a `read_write` image cannot be read through a sampler", "leave out the sampler");
            }
            (Effect::WriteImage, Some(Kind::Image(image))) if image.access == Access::ReadOnly => {
                self.error(
                    token,
                    "this writes a `read_only` image",
                    "declare it `__write_only`: with no qualifier, an image is read-only",
                );
            }
            _ => {}
        }
        (ExprKind::Builtin { name, effect: resolved.effect, arguments }, resolved.result)
    }

    fn call_conversion(&mut self, name: Rc<str>, conversion: &Conversion, token: usize, arguments: Vec<Expr>) -> Typed {
        let [argument] = &arguments[..] else {
            return self.wrong_count(token, &[1], arguments.len(), "add or remove arguments".to_owned());
        };
        let ty = Type::with_lanes(conversion.scalar, conversion.lanes);
        let size = |ty: &Type| self.unit.layout(ty).map(|layout| layout.size);
        let (fits, help) = if conversion.reinterprets {
            (
                size(&ty) == size(&argument.ty) || argument.ty.is_device_sized(),
                "`as_` keeps the bits, so both types need one size",
            )
        } else {
            (
                argument.ty.lanes().is_some_and(|(_, lanes)| lanes == conversion.lanes),
                "both types need the same number of components",
            )
        };
        if !fits && !argument.ty.is_unknown() {
            self.error(token, format!("no overload fits `{name}({})`", self.unit.describe(&argument.ty)), help);
        }
        match conversion.scalar {
            Scalar::Double => self.need(Feature::Fp64, token),
            Scalar::Half => self.need(Feature::Fp16, token),
            _ => {}
        }
        let effect = if argument.ty.is_pointer() { Effect::Unknown } else { Effect::Pure };
        (ExprKind::Builtin { name, effect, arguments }, ty)
    }
}

fn unknown_call(name: Rc<str>, arguments: Vec<Expr>) -> Typed {
    (ExprKind::Builtin { name, effect: Effect::Unknown, arguments }, Type::unknown())
}
