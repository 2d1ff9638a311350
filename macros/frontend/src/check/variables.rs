//! Where a variable may live, and what it starts as.

use super::Checker;
use super::names::Entity;
use super::specifiers::Storage;
use crate::model::{AddressSpace, Feature, Scalar};
use crate::typed::{Declared, ExprKind, FILE_SCOPE, Initializer, Kind, Type, Variable, VariableId};
use lang_c::ast::InitDeclarator;
use lang_c::span::Node;

impl Checker<'_> {
    pub(super) fn variable(
        &mut self,
        token: usize,
        ty: Type,
        storage: Storage,
        node: &Node<InitDeclarator>,
    ) -> Declared {
        let lasts = self.names.scope() == FILE_SCOPE || storage != Storage::Automatic;
        let space = self.home(token, &ty, lasts);
        let is_misplaced = match ty.kind {
            Kind::Event => space != AddressSpace::Private,
            Kind::Sampler => matches!(ty.qualifiers.space, Some(AddressSpace::Local | AddressSpace::Global)),
            _ => false,
        };
        if is_misplaced {
            let message = format!("{} cannot be in `{}` memory", self.unit.describe_one(&ty), space.name());
            self.error(token, message, "declare it inside the function, with no address space");
        }
        if storage == Storage::Static
            && self.names.scope() != FILE_SCOPE
            && self.unit.version < 200
            && space == AddressSpace::Constant
        {
            self.too_new(token, "a `static` variable in a function", 200);
        }
        let ty = if matches!(ty.kind, Kind::Image(_) | Kind::Pipe(..)) {
            self.not_data(token, &ty, "variables of type");
            Type::unknown()
        } else {
            ty.placed(space)
        };
        self.require_fp16(&ty, token);
        let ty_is_unknown = ty.is_unknown();
        let id = self.add_variable(token, ty.clone());
        let earlier = match self.names.find_here(self.word(token)) {
            Some(&Entity::Variable(earlier)) if lasts => Some(&self.unit.variables[earlier]),
            _ => None,
        };
        match earlier.filter(|earlier| earlier.ty.same_as(&ty)) {
            Some(earlier) if earlier.tentative => self.names.declare(self.name(token), Entity::Variable(id)),
            Some(_) if storage == Storage::Extern && node.node.initializer.is_none() => {}
            _ => self.declare(token, Entity::Variable(id)),
        }

        let mut declared = Declared { variable: id, extent: self.extent(node), initializer: None };
        if let Some(initializer) = &node.node.initializer {
            let (initializer, ty) = self.initializer(ty, initializer);
            self.unit.variables[id].ty = ty;
            declared.initializer = Some(initializer);
            self.note_initial_value(&declared, lasts || space == AddressSpace::Constant);
        } else if storage == Storage::Extern {
            self.unit.variables[id].tentative = true;
            self.uncheckable("is in a file with an `extern` variable", token);
            return declared;
        } else if space == AddressSpace::Constant && !ty_is_unknown {
            self.error(token, "a `constant` variable needs an initializer", "give it its value here");
        } else {
            self.unit.variables[id].tentative = lasts;
        }
        self.require_size(&self.unit.variables[id].ty.clone(), token);
        declared
    }

    pub(super) fn add_variable(&mut self, token: usize, ty: Type) -> VariableId {
        self.unit.variables.push(Variable {
            name: self.name(token),
            token,
            ty,
            scope: self.names.scope(),
            value: None,
            sampler: None,
            align: None,
            addressed: false,
            is_parameter: false,
            tentative: false,
        })
    }

    /// The address space of a variable, which `lasts` if it is static or at file scope.
    fn home(&mut self, token: usize, ty: &Type, lasts: bool) -> AddressSpace {
        use AddressSpace::*;
        let in_kernel_top = self.function.is_some_and(|id| {
            let function = &self.unit.functions[id];
            function.is_kernel
                && function.definition.as_ref().is_some_and(|definition| definition.scope == self.names.scope())
        });
        match (ty.qualifiers.space, lasts) {
            (None, true) if matches!(ty.kind, Kind::Sampler) && ty.qualifiers.is_const => return Constant,
            (None, true) if ty.is_unknown() => return Constant,
            (None | Some(Global), true) if self.unit.version >= 200 => return Global,
            (Some(Constant), true) => return Constant,
            (None | Some(Private), false) => return Private,
            (Some(space @ (Local | Constant)), false) if in_kernel_top => return space,
            (Some(space @ (Local | Constant)), false) => self.error(
                token,
                format!("a `{}` variable must be declared in the outermost scope of a kernel", space.name()),
                "declare it at the top of the kernel, and pass helpers a pointer to it",
            ),
            (Some(space), false) => self.error(
                token,
                format!("a function's variable cannot be `{}`", space.name()),
                format!("remove `{}`, or declare a pointer into that memory", space.name()),
            ),
            (_, true) => self.error(
                token,
                "a variable that is static or at file scope must be `constant`",
                "declare it `__constant`; `__global` variables need `-cl-std=CL2.0`",
            ),
        }
        ty.space()
    }

    /// Notes that `half` values are used, and reports and returns true if the pragma is missing.
    pub(super) fn require_fp16(&mut self, ty: &Type, token: usize) -> bool {
        if !matches!(ty.innermost().kind, Kind::Scalar(Scalar::Half)) {
            return false;
        }
        self.need(Feature::Fp16, token);
        let is_missing = !self.pragmas.fp16_is_enabled_at(token);
        if is_missing {
            self.error(
                token,
                "`half` values need the `cl_khr_fp16` extension",
                "add `#pragma OPENCL EXTENSION cl_khr_fp16 : enable`, or use `vload_half` and `vstore_half`",
            );
        }
        is_missing
    }

    fn note_initial_value(&mut self, declared: &Declared, must_be_constant: bool) {
        let Variable { ty, token, .. } = &self.unit.variables[declared.variable];
        let (ty, token) = (ty.clone(), *token);
        if ty.space() == AddressSpace::Local {
            self.error(
                token,
                "a `local` variable cannot have an initializer",
                "assign it in one work-item, then call `barrier`",
            );
        }
        let mut at_run_time = None;
        if let Some(initializer) = &declared.initializer {
            initializer.each_value(&mut |value| {
                if at_run_time.is_none() && !value.ty.is_pointer() && self.needs_run_time(value) {
                    at_run_time = Some(value);
                }
            });
        }
        match at_run_time {
            Some(value) if must_be_constant => self.error(
                value.extent.start,
                "this initializer must be a constant",
                "write out the value: calls and variables are evaluated only at run time",
            ),
            None if ty.is_read_only() && !ty.is_pointer() => drop(self.foldable.insert(declared.variable)),
            _ => {}
        }
        if let Some(Initializer::Value(value)) = &declared.initializer {
            let is_fixed = ty.is_read_only() && !ty.qualifiers.is_volatile && ty.scalar().is_some();
            let constant = is_fixed.then(|| self.unit.constant(value)?.converted(&ty)).flatten();
            let variable = &mut self.unit.variables[declared.variable];
            variable.value = constant;
            if let ExprKind::MakeSampler(flags) = value.kind {
                variable.sampler = flags;
            }
        }
    }
}
