//! The source's variables: which become objects in memory, and how each starts.

use super::Lowerer;
use super::places::Location;
use crate::ir::*;
use crate::model::AddressSpace;
use crate::token::Span;
use crate::typed::{self, Declared, ExprKind, FILE_SCOPE, Initializer, Kind, StmtKind, TopLevel, Unit, Varies};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Variable(VariableId),
    Object(ObjectId),
}

pub(super) struct Bindings<'a> {
    lowered: FxHashMap<typed::VariableId, Binding>,
    initializers: FxHashMap<typed::VariableId, &'a Initializer>,
    /// A variable at file scope can be declared several times. This is the declaration that counts.
    definitions: FxHashMap<&'a str, typed::VariableId>,
    /// The `const` variables that a constant has used.
    constants: FxHashMap<typed::VariableId, Option<Expr>>,
}

impl<'a> Bindings<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let (mut initializers, mut definitions) = (FxHashMap::default(), FxHashMap::default());
        let mut note = |node: typed::Node<'a>| {
            let typed::Node::Stmt(typed::Stmt { kind: StmtKind::Declaration(variables), .. }) = node else { return };
            for declared in variables {
                let variable = &unit.variables[declared.variable];
                initializers.extend(declared.initializer.as_ref().map(|initializer| (declared.variable, initializer)));
                if variable.scope == FILE_SCOPE
                    && (declared.initializer.is_some() || !definitions.contains_key(&*variable.name))
                {
                    definitions.insert(&*variable.name, declared.variable);
                }
            }
        };
        for item in &unit.items {
            match item {
                TopLevel::Declaration(statement) => note(typed::Node::Stmt(statement)),
                TopLevel::Definition(id, _) => {
                    unit.functions[*id]
                        .code()
                        .into_iter()
                        .for_each(|(_, body)| typed::Node::Stmt(body).walk(&mut note));
                }
            }
        }
        Self { lowered: FxHashMap::default(), initializers, definitions, constants: FxHashMap::default() }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn parameters(&mut self, function: &typed::Function) {
        for (position, parameter) in function.signature.parameters.iter().enumerate() {
            let declared = function.definition.as_ref().and_then(|definition| definition.parameters.get(position));
            let token = parameter.name.unwrap_or(parameter.extent.start);
            let variable = match declared.map(|&id| self.binding(id, token)) {
                Some(Binding::Variable(variable)) => variable,
                binding => {
                    let ty = self.value_type(&parameter.ty);
                    let variable = self.temporary(ty);
                    if let Some(Binding::Object(object)) = binding {
                        // A fault names the buffer by this.
                        self.module.variables[variable].name = Rc::clone(&self.module.objects[object].name);
                        self.block.push(Stmt::Declare(object));
                        let location = self.whole_object(object, &parameter.ty);
                        self.store_at(&location, &parameter.ty, self.unit.span(token), self.read(variable));
                    }
                    variable
                }
            };
            let pointee = parameter.ty.pointee().map(|pointee| Pointee {
                element_bytes: self.element_bytes(pointee),
                align: self.unit.align(pointee).min(LARGEST_ALIGN),
                is_restrict: parameter.ty.qualifiers.is_restrict,
            });
            self.current().parameters.push(Parameter { variable, pointee });
        }
    }

    /// What a variable becomes. `token` is a use of it.
    pub(super) fn binding(&mut self, mut id: typed::VariableId, token: usize) -> Binding {
        let unit = self.unit;
        if unit.variables[id].scope == FILE_SCOPE {
            id = self.bindings.definitions.get(&*unit.variables[id].name).copied().unwrap_or(id);
        }
        let variable = &unit.variables[id];
        let is_shared = variable.ty.space() != AddressSpace::Private;
        self.vet_type(&variable.ty, token);
        if let Some(&known) = self.bindings.lowered.get(&id) {
            return known;
        }
        let is_in_memory = variable.addressed
            || is_shared
            || matches!(variable.ty.kind, Kind::Array(..) | Kind::Record(_))
            || (variable.ty.qualifiers.is_volatile && variable.ty.lanes().is_some());
        let (name, scope) = (Rc::clone(&variable.name), Some(variable.scope));
        if !is_in_memory {
            let ty = self.value_type(&variable.ty);
            let binding = Binding::Variable(self.add_variable(Variable { name, ty, scope, is_opaque: false }));
            self.bindings.lowered.insert(id, binding);
            return binding;
        }
        let object = self.add_object(name, &variable.ty, unit.span(variable.token));
        self.bindings.lowered.insert(id, Binding::Object(object));
        let lasts = matches!(variable.ty.space(), AddressSpace::Constant | AddressSpace::Global);
        if let Some(&initializer) = self.bindings.initializers.get(&id).filter(|_| lasts) {
            let initial = self.constantly(variable.token, |lowerer| lowerer.initial(&variable.ty, initializer, None));
            self.module.objects[object].initial = initial;
        }
        let lowered = &mut self.module.objects[object];
        (lowered.scope, lowered.align) = (scope.filter(|_| !lasts), lowered.align.max(variable.align.unwrap_or(1)));
        Binding::Object(object)
    }

    pub(super) fn add_object(&mut self, name: Rc<str>, ty: &typed::Type, span: Span) -> ObjectId {
        let object = Object {
            name,
            span,
            ty: self.value_type(ty),
            size: self.size_of(ty),
            element_bytes: self.element_bytes(ty),
            align: self.unit.align(ty),
            space: ty.space(),
            is_const: ty.is_read_only(),
            scope: None,
            initial: Initial::ZERO,
        };
        let id = self.module.objects.push(object);
        if matches!(ty.space(), AddressSpace::Private | AddressSpace::Local) {
            self.current().objects.push(id);
        }
        id
    }

    pub(super) fn temporary_object(&mut self, ty: &typed::Type, span: Span) -> Location {
        let ty = typed::Type::from(ty.kind.clone());
        let object = self.add_object("a temporary".into(), &ty, span);
        self.block.push(Stmt::Declare(object));
        self.whole_object(object, &ty)
    }

    pub(super) fn declare(&mut self, declared: &Declared) {
        let variable = &self.unit.variables[declared.variable];
        // The others start before the kernel's first statement, or stand for their flags.
        if matches!(variable.ty.space(), AddressSpace::Constant | AddressSpace::Global) {
            return;
        }
        if matches!(variable.ty.kind, Kind::Sampler) {
            return declared.initializer.iter().for_each(|value| value.each_value(&mut |value| self.effect(value)));
        }
        match (self.binding(declared.variable, variable.token), &declared.initializer) {
            (Binding::Object(_), _) if variable.ty.space() == AddressSpace::Local => {}
            (Binding::Object(object), initializer) => {
                self.block.push(Stmt::Declare(object));
                let location = self.whole_object(object, &variable.ty);
                if let Some(initializer) = initializer {
                    self.module.objects[object].initial = self.initial(&variable.ty, initializer, Some(location));
                }
            }
            (Binding::Variable(id), initializer) => {
                let zero = Expr::zero(&self.module.variables[id].ty);
                let is_itself = |node: typed::Node<'_>| matches!(node, typed::Node::Expr(expr) if expr.variable() == Some(declared.variable));
                let value = match initializer {
                    Some(Initializer::Value(value)) => {
                        if typed::Node::Expr(value).any(&is_itself) {
                            self.assign(id, zero);
                        }
                        self.value_as(value, &variable.ty)
                    }
                    Some(table @ Initializer::Table(_)) => match self.initial(&variable.ty, table, None) {
                        Initial::Value(value) => value,
                        Initial::Parts(_) => zero,
                    },
                    _ => zero,
                };
                self.assign(id, value);
            }
        }
    }

    /// The value of a `const` variable, if it is a plain integer or is needed as a constant.
    pub(super) fn known_value(&mut self, id: typed::VariableId) -> Option<Expr> {
        let variable = &self.unit.variables[id];
        let fixed =
            variable.value.filter(|constant| constant.varies == Varies::No).and_then(|constant| constant.integer());
        if let Some((value, scalar)) = fixed.zip(variable.ty.integer()) {
            return Some(Expr::literal(scalar, value));
        }
        let Some(Initializer::Value(value)) = self.constant_initializer(id) else { return None };
        if let Some(known) = self.bindings.constants.get(&id) {
            return known.clone();
        }
        // It may name itself.
        self.bindings.constants.insert(id, None);
        let value = self.value_as(value, &variable.ty);
        let value = self.simple(value);
        self.bindings.constants.insert(id, Some(value.clone()));
        Some(value)
    }

    /// The initializer that stands for a `const` variable inside a constant.
    pub(super) fn constant_initializer(&self, id: typed::VariableId) -> Option<&'a Initializer> {
        let is_constant = self.in_constant && self.unit.variables[id].ty.is_read_only();
        let initializer = self.bindings.initializers.get(&id).copied().filter(|_| is_constant)?;
        let mut names_itself = false;
        initializer
            .each_value(&mut |value| names_itself |= matches!(value.kind, ExprKind::Variable(other) if other >= id));
        (!names_itself).then_some(initializer)
    }

    /// The value of a variable that assembly mentions, if it could be written through.
    pub(super) fn pointer_in(&mut self, id: typed::VariableId) -> Option<Expr> {
        let variable = &self.unit.variables[id];
        let ty = self.value_type(&variable.ty);
        if !matches!(ty, Type::Pointer { to_const: false, .. }) {
            return None;
        }
        Some(match self.binding(id, variable.token) {
            Binding::Variable(id) => self.read(id),
            Binding::Object(_) => Expr::new(ty, Node::Pointer(Address::of(Base::Unknown))),
        })
    }
}
