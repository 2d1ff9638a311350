//! Pointers, arrays and functions built on a base type.

use super::Checker;
use super::attributes::Requests;
use super::specifiers::{QualifierWords, Specifiers, Storage};
use crate::Lint;
use crate::model::{AddressSpace, Feature, Scalar};
use crate::typed::{Constant, Expr, ExprKind, Kind, Length, Node as Tree, Signature, SignatureParameter, Type, Varies};
use lang_c::ast::{
    ArraySize, Declarator, DeclaratorKind, DerivedDeclarator, Ellipsis, Expression, FunctionDeclarator,
    PointerQualifier, TypeName, TypeQualifier,
};
use lang_c::span::Node;
use std::rc::Rc;

/// Pointers, arrays and structs within each other.
pub(super) const MAX_TYPE_DEPTH: usize = 64;
/// Far above any device's memory, and low enough that sizes never overflow.
pub(super) const MAX_TYPE_BYTES: u64 = 1 << 40;

pub(super) struct Declares {
    /// The token of the name.
    pub name: Option<usize>,
    pub ty: Type,
    pub requests: Requests,
}

impl Checker<'_> {
    pub(super) fn type_name(&mut self, name: &Node<TypeName>) -> Type {
        let specifiers = self.type_specifiers(&name.node.specifiers);
        self.declarator(&specifiers, name.node.declarator.as_ref()).ty
    }

    pub(super) fn declarator(&mut self, specifiers: &Specifiers, declarator: Option<&Node<Declarator>>) -> Declares {
        let (mut ty, mut name, mut next) = (specifiers.ty.clone(), None, declarator);
        while let Some(Node { node: current, .. }) = next.take() {
            let is_prefix = |derived: &&Node<DerivedDeclarator>| {
                matches!(derived.node, DerivedDeclarator::Pointer(_) | DerivedDeclarator::Block(_))
            };
            let suffixes = current.derived.iter().rev().filter(|derived| !is_prefix(derived));
            for derived in current.derived.iter().filter(is_prefix).chain(suffixes) {
                ty = self.derive(ty, derived);
            }
            match &current.kind.node {
                DeclaratorKind::Abstract => {}
                DeclaratorKind::Identifier(identifier) => name = Some(self.token(identifier)),
                DeclaratorKind::Declarator(inner) => next = Some(inner),
            }
        }
        let requests = match declarator {
            Some(declarator) => self.claim_attributes(self.extent(declarator), specifiers.requests),
            None => specifiers.requests,
        };
        let ty = requests.reshape(ty);
        if let Kind::Scalar(Scalar::Half) | Kind::Vector(Scalar::Half, _) = ty.innermost().kind
            && self.function.is_some()
        {
            self.need(Feature::Fp16, specifiers.extent.start);
        }
        Declares { name, ty, requests }
    }

    /// Where a pointer points when its type names no address space.
    pub(super) fn default_space(&self) -> AddressSpace {
        if self.unit.version < 200 { AddressSpace::Private } else { AddressSpace::Generic }
    }

    pub(super) fn depth(&self, ty: &Type) -> usize {
        match &ty.kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => 1 + self.depth(inner),
            Kind::Record(id) => self.unit.records[*id].depth,
            _ => 0,
        }
    }

    pub(super) fn too_deep(&mut self, token: usize) {
        self.error(token, format!("this type nests more than {MAX_TYPE_DEPTH} deep"), "flatten it");
    }

    pub(super) fn too_large(&mut self, token: usize) {
        self.error(token, "this type is larger than any device's memory", "check the array lengths");
    }

    fn derive(&mut self, ty: Type, derived: &Node<DerivedDeclarator>) -> Type {
        let token = self.token(derived);
        if self.depth(&ty) >= MAX_TYPE_DEPTH {
            self.too_deep(token);
            return Type::unknown();
        }
        match &derived.node {
            DerivedDeclarator::Pointer(qualifiers) => {
                let mut words = QualifierWords::default();
                for qualifier in qualifiers {
                    if let PointerQualifier::TypeQualifier(qualifier) = &qualifier.node {
                        self.qualifier(qualifier, &mut words);
                    }
                }
                match ty.kind {
                    Kind::Function(_) => self.no_function_pointers(token),
                    Kind::Image(_) | Kind::Sampler => self.not_data(token, &ty, "pointers to"),
                    _ => return Type::pointer_to(ty.placed(self.default_space())).qualified(words.qualifiers),
                }
                Type::unknown()
            }
            DerivedDeclarator::Block(_) => {
                self.block_feature(token);
                Type::unknown()
            }
            DerivedDeclarator::Array(array) => self.array(ty, &array.node.size, token),
            DerivedDeclarator::Function(function) => self.function_type(ty, Some(&function.node), token),
            DerivedDeclarator::KRFunction(names) => {
                if let Some(first) = names.first() {
                    self.undeclared(self.token(first), super::names::Role::Type);
                }
                self.function_type(ty, None, token)
            }
        }
    }

    pub(super) fn block_feature(&mut self, token: usize) {
        if self.unit.version < 200 {
            self.too_new(token, "a block", 200);
        }
        self.uncheckable("uses a block", token);
    }

    pub(super) fn no_function_pointers(&mut self, token: usize) {
        self.error(
            token,
            "OpenCL C has no function pointers",
            "call the function by name, or choose one with a `switch`",
        );
    }

    pub(super) fn not_data(&mut self, token: usize, ty: &Type, what: &str) {
        let message = format!("OpenCL C has no {what} `{}`", self.unit.describe(ty));
        self.error(token, message, "pass each one as a parameter of its own");
    }

    fn array(&mut self, element: Type, size: &ArraySize, token: usize) -> Type {
        match element.kind {
            Kind::Image(_) | Kind::Sampler => self.not_data(token, &element, "arrays of"),
            _ if !self.require_size(&element, token) => return Type::unknown(),
            _ => {}
        }
        let length = match size {
            ArraySize::Unknown | ArraySize::VariableUnknown => Length::fixed(None),
            ArraySize::VariableExpression(length) | ArraySize::StaticExpression(length) => self.length(length),
        };
        let bytes = self.unit.layout(&element).map_or(0, |layout| layout.size);
        if bytes.saturating_mul(length.value.unwrap_or(0)) > MAX_TYPE_BYTES {
            self.too_large(token);
            return Type::unknown();
        }
        Type { qualifiers: element.qualifiers, ..Kind::Array(Rc::new(element), length).into() }
    }

    /// Reports, and returns false for, a type that no object can have.
    pub(super) fn require_size(&mut self, ty: &Type, token: usize) -> bool {
        let is_incomplete = match &ty.kind {
            Kind::Void | Kind::Function(_) => true,
            Kind::Record(id) => self.unit.records[*id].layout.is_none(),
            Kind::Array(_, length) => length.value.is_none(),
            _ => false,
        };
        if is_incomplete && self.lost_names.is_empty() {
            let message = format!("the size of `{}` is not known here", self.unit.describe(ty));
            self.error(token, message, "define the type first, or give the array a length");
        }
        !is_incomplete
    }

    fn length(&mut self, expression: &Node<Expression>) -> Length {
        let length = self.value(expression);
        let (token, written) = (length.extent.start, Some(length.extent));
        let unknown = Length { value: Some(1), varies: Varies::WithDevice, written };
        if length.ty.integer().is_none() && !length.ty.is_unknown() {
            let message = format!("an array's length must be an integer, not `{}`", self.unit.describe(&length.ty));
            self.error(token, message, "write a whole number");
            return unknown;
        }
        let Some((value, varies)) = self.unit.constant(&length).and_then(|c| Some((c.integer()?, c.varies))) else {
            if self.needs_run_time(&length) {
                self.error(
                    token,
                    "OpenCL C has no variable-length arrays, but this length is known only at run time",
                    "use a fixed length from a `#define` or `constants(..)`, or pass a `__local` or `__global` pointer",
                );
            } else {
                self.unit.lengths.insert(length.extent, length);
            }
            return unknown;
        };
        if value == 0 && varies == Varies::No {
            self.warn(
                Lint::ZeroLengthArray,
                token,
                "this array has length zero, which some drivers refuse",
                "give it at least one element",
            );
        }
        let Ok(value) = u64::try_from(value) else {
            self.error(token, format!("this array's length is {value}"), "make it positive");
            return unknown;
        };
        if varies != Varies::No {
            self.unit.lengths.insert(length.extent, length);
        }
        Length { value: Some(value), varies, written }
    }

    /// Whether no compiler could evaluate `value`.
    pub(super) fn needs_run_time(&self, value: &Expr) -> bool {
        Tree::Expr(value).any(&|node| match node {
            Tree::Expr(Expr { kind: ExprKind::Variable(id), .. }) => !self.foldable.contains(id),
            Tree::Expr(Expr { kind: ExprKind::Call(..), .. }) => true,
            Tree::Expr(Expr { kind: ExprKind::Builtin { name, .. }, .. }) => {
                !["as_", "__", "ATOMIC_"].iter().any(|prefix| name.starts_with(prefix))
            }
            _ => false,
        })
    }

    /// Evaluates what must be an integer constant. `None` need not mean an error.
    pub(super) fn integer_constant(&mut self, expression: &Node<Expression>, what: &str) -> Option<Constant> {
        self.integer_expression(expression, what).1
    }

    /// The same, with the expression.
    pub(super) fn integer_expression(&mut self, expression: &Node<Expression>, what: &str) -> (Expr, Option<Constant>) {
        let value = self.value(expression);
        if self.needs_run_time(&value) || (value.ty.integer().is_none() && !value.ty.is_unknown()) {
            self.error(
                value.extent.start,
                format!("{what} must be an integer constant"),
                "write a number, a macro or an enum constant",
            );
        }
        let constant = self.unit.constant(&value).filter(|constant| constant.integer().is_some());
        (value, constant)
    }

    fn function_type(&mut self, result: Type, function: Option<&FunctionDeclarator>, token: usize) -> Type {
        if result.is_array() || matches!(result.kind, Kind::Function(_)) {
            self.error(
                token,
                "a function cannot return an array or a function",
                "return a struct, or write through a pointer",
            );
            return Type::unknown();
        }
        if matches!(result.kind, Kind::Image(_)) {
            self.not_data(token, &result, "results of type");
        }
        let mut parameters = Vec::new();
        for parameter in function.map_or(&[][..], |function| &function.parameters) {
            let specifiers = self.specifiers(&parameter.node.specifiers);
            let Declares { name, mut ty, .. } = self.declarator(&specifiers, parameter.node.declarator.as_ref());
            if specifiers.storage != Storage::Automatic {
                self.error(specifiers.extent.start, "a parameter cannot have a storage class", "remove it");
            }
            match &ty.kind {
                Kind::Void if name.is_none() && function.is_some_and(|only| only.parameters.len() == 1) => continue,
                Kind::Array(element, _) => {
                    ty = Type::pointer_to(Type::clone(element).placed(self.default_space()));
                    ty.qualifiers.is_restrict =
                        parameter.node.declarator.as_ref().is_some_and(has_restrict_in_brackets);
                }
                Kind::Function(_) => {
                    self.no_function_pointers(specifiers.extent.start);
                    ty = Type::unknown();
                }
                _ => {}
            }
            parameters.push(SignatureParameter { name, ty, extent: self.extent(parameter) });
        }
        let open = function.is_some_and(|function| function.ellipsis == Ellipsis::Some);
        Kind::Function(Rc::new(Signature { result, parameters, open })).into()
    }
}

/// Whether a parameter is declared as in `float values[restrict]`.
fn has_restrict_in_brackets(declarator: &Node<Declarator>) -> bool {
    let is_restrict = |derived: &Node<DerivedDeclarator>| match &derived.node {
        DerivedDeclarator::Array(array) => {
            array.node.qualifiers.iter().any(|word| word.node == TypeQualifier::Restrict)
        }
        _ => false,
    };
    declarator.node.derived.iter().any(is_restrict)
        || matches!(&declarator.node.kind.node, DeclaratorKind::Declarator(inner) if has_restrict_in_brackets(inner))
}
