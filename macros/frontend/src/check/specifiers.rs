//! The words before a declarator: base type, qualifiers and storage class.

use super::Checker;
use super::attributes::Requests;
use super::names::{Entity, Role};
use crate::model::{Access, AddressSpace, Feature, Scalar};
use crate::syntax::Extent;
use crate::typed::{Constant, Kind, Qualifiers, Type};
use lang_c::ast::{
    AlignmentSpecifier, DeclarationSpecifier, SpecifierQualifier, StorageClassSpecifier, TypeOf, TypeQualifier,
    TypeSpecifier,
};
use lang_c::span::Node;

#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Storage {
    #[default]
    Automatic,
    Typedef,
    Extern,
    Static,
}

pub(super) struct Specifiers {
    pub ty: Type,
    pub storage: Storage,
    pub is_kernel: bool,
    pub requests: Requests,
    pub extent: Extent,
}

/// Qualifiers as they are read, one word at a time.
#[derive(Default)]
pub(super) struct QualifierWords {
    pub qualifiers: Qualifiers,
    access: Option<(Access, usize)>,
    is_pipe: bool,
}

#[derive(Default)]
struct Words<'a> {
    types: Vec<&'a Node<TypeSpecifier>>,
    qualifiers: QualifierWords,
    storage: Storage,
    is_kernel: bool,
    requests: Requests,
}

impl Checker<'_> {
    pub(super) fn specifiers(&mut self, list: &[Node<DeclarationSpecifier>]) -> Specifiers {
        let mut words = Words::default();
        for specifier in list {
            let token = self.token(specifier);
            match &specifier.node {
                DeclarationSpecifier::TypeSpecifier(ty) => words.types.push(ty),
                DeclarationSpecifier::TypeQualifier(qualifier) => self.qualifier(qualifier, &mut words.qualifiers),
                DeclarationSpecifier::Function(_) => words.is_kernel |= self.word(token).ends_with("kernel"),
                DeclarationSpecifier::StorageClass(class) => match class.node {
                    StorageClassSpecifier::Typedef => words.storage = Storage::Typedef,
                    StorageClassSpecifier::Extern => words.storage = Storage::Extern,
                    StorageClassSpecifier::Static => words.storage = Storage::Static,
                    _ => {
                        self.error(token, format!("OpenCL C has no `{}` storage class", self.word(token)), "remove it")
                    }
                },
                DeclarationSpecifier::Alignment(alignment) => {
                    let align = match &alignment.node {
                        AlignmentSpecifier::Type(name) => {
                            let ty = self.type_name(name);
                            let varies = self.unit.contents(&ty).varies;
                            Some(Constant { varies, ..Constant::fixed(self.unit.align(&ty).into()) })
                        }
                        AlignmentSpecifier::Constant(value) => self.integer_constant(value, "an alignment"),
                    };
                    if let Some(align) = align.filter(|align| align.integer() != Some(0)) {
                        self.request_alignment(align, token, &mut words.requests);
                    }
                }
                DeclarationSpecifier::Extension(_) => {}
            }
        }
        self.combine(words, self.extent_of(list))
    }

    /// The specifiers of a member or a type name.
    pub(super) fn type_specifiers(&mut self, list: &[Node<SpecifierQualifier>]) -> Specifiers {
        let mut words = Words::default();
        for specifier in list {
            match &specifier.node {
                SpecifierQualifier::TypeSpecifier(ty) => words.types.push(ty),
                SpecifierQualifier::TypeQualifier(qualifier) => self.qualifier(qualifier, &mut words.qualifiers),
                SpecifierQualifier::Extension(_) => {}
            }
        }
        self.combine(words, self.extent_of(list))
    }

    fn extent_of<T>(&self, list: &[Node<T>]) -> Extent {
        match list {
            [first, .., last] => Extent { start: self.token(first), end: self.extent(last).end },
            [only] => self.extent(only),
            [] => Extent { start: 0, end: 0 },
        }
    }

    pub(super) fn qualifier(&mut self, qualifier: &Node<TypeQualifier>, into: &mut QualifierWords) {
        let token = self.token(qualifier);
        let space = match self.word(token).trim_matches('_') {
            "const" => return into.qualifiers.is_const = true,
            "volatile" => return into.qualifiers.is_volatile = true,
            "restrict" => return into.qualifiers.is_restrict = true,
            "pipe" => return into.is_pipe = true,
            "read_only" => return self.access(Access::ReadOnly, token, into),
            "write_only" => return self.access(Access::WriteOnly, token, into),
            "read_write" => return self.access(Access::ReadWrite, token, into),
            "global" => AddressSpace::Global,
            "local" => AddressSpace::Local,
            "constant" => AddressSpace::Constant,
            "private" => AddressSpace::Private,
            "generic" => AddressSpace::Generic,
            _ => return,
        };
        if space == AddressSpace::Generic && self.unit.version < 200 {
            self.too_new(token, "the generic address space", 200);
        }
        if let Some(other) = into.qualifiers.space.replace(space).filter(|other| *other != space) {
            let message = format!("a type cannot be both `{}` and `{}`", other.name(), space.name());
            self.error(token, message, "keep one address space");
        }
    }

    fn access(&mut self, access: Access, token: usize, into: &mut QualifierWords) {
        if into.access.replace((access, token)).is_some_and(|other| other.0 != access) {
            self.error(token, "this type has two access qualifiers", "keep one; OpenCL C 2.0 has `__read_write`");
        }
    }

    fn combine(&mut self, words: Words<'_>, extent: Extent) -> Specifiers {
        let base = self.base_type(&words.types);
        let requests = self.claim_attributes(extent, words.requests);
        let QualifierWords { qualifiers, access, is_pipe } = words.qualifiers;
        let mut ty = base.qualified(qualifiers);
        match (&mut ty.kind, access) {
            _ if is_pipe => ty = Kind::Pipe(ty.into(), access.map_or(Access::ReadOnly, |access| access.0)).into(),
            (Kind::Image(image), Some((access, token))) => {
                image.access = access;
                if access == Access::ReadWrite && self.unit.version < 200 {
                    self.too_new(token, "a `read_write` image", 200);
                }
            }
            (Kind::Unknown | Kind::Pipe(..), _) | (_, None) => {}
            (_, Some((_, token))) => {
                let message = format!("`{}` applies only to images and pipes", self.word(token));
                self.error(token, message, "remove it; to mark a pointer as only read, use `const`");
            }
        }
        if self.unit.contents(&ty).double {
            self.need(Feature::Fp64, extent.start);
        }
        if matches!(ty.kind, Kind::Image(_) | Kind::Sampler) {
            self.need(Feature::Images, extent.start);
        }
        Specifiers { ty, storage: words.storage, is_kernel: words.is_kernel, requests, extent }
    }

    fn base_type(&mut self, types: &[&Node<TypeSpecifier>]) -> Type {
        use TypeSpecifier::*;
        if let [only] = types {
            match &only.node {
                Int => return Scalar::Int.into(),
                Float => return Scalar::Float.into(),
                Double => return Scalar::Double.into(),
                Void => return Kind::Void.into(),
                Bool => return Kind::Bool.into(),
                Struct(record) => return self.record(record),
                Enum(enumeration) => return self.enumeration(enumeration),
                TypedefName(name) => return self.named_type(self.token(name)),
                TypeOf(of) => return self.type_of(of),
                Atomic(name) => return self.type_name(name).scalar().map_or(Kind::Unknown, Kind::Atomic).into(),
                _ => {}
            }
        }
        let count = |wanted: TypeSpecifier| types.iter().filter(|ty| ty.node == wanted).count();
        let (signs, unsigned) = (count(Signed).min(1) + count(Unsigned).min(1), count(Unsigned) > 0);
        let widths = (count(Char), count(Short), count(Int), count(Long));
        let is_integer =
            signs <= 1 && widths.0 + widths.1 + widths.2 + widths.3 + count(Signed) + count(Unsigned) == types.len();
        match widths {
            (1, 0, 0, 0) if is_integer => Scalar::integer_of(1, unsigned).into(),
            (0, 1, 0 | 1, 0) if is_integer => Scalar::integer_of(2, unsigned).into(),
            (0, 0, 0 | 1, 0) if is_integer => Scalar::integer_of(4, unsigned).into(),
            (0, 0, 0 | 1, 1) if is_integer => Scalar::integer_of(8, unsigned).into(),
            (0, 0, 0 | 1, 2) if is_integer => self.long_long(Scalar::integer_of(8, unsigned)),
            (0, 0, 0, 1) if types.len() == 2 && count(Double) == 1 => Type::device_sized("long double", Scalar::Double),
            _ => {
                let words: Vec<&str> = types.iter().map(|ty| self.word(self.token(ty))).collect();
                let message = format!("`{}` is not a type of OpenCL C", words.join(" "));
                self.error(self.token(types[0]), message, "name one type, such as `int` or `float`");
                Type::unknown()
            }
        }
    }

    fn named_type(&mut self, token: usize) -> Type {
        match self.names.find(self.word(token)) {
            Some(Entity::Type(ty)) => ty.clone(),
            _ => {
                self.undeclared(token, Role::Type);
                Type::unknown()
            }
        }
    }

    fn type_of(&mut self, of: &Node<TypeOf>) -> Type {
        match &of.node {
            TypeOf::Type(name) => self.type_name(name),
            TypeOf::Expression(expression) => {
                if let Some(Entity::Type(ty)) = self.names.find(self.word(self.token(expression))) {
                    return ty.clone();
                }
                let mut ty = self.unevaluated(expression).ty;
                // So that it can declare variables and cast values, as drivers let it.
                ty.qualifiers.space = None;
                ty
            }
        }
    }
}
