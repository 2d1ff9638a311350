//! The types of OpenCL C.

use super::{EnumId, RecordId};
use crate::model::{Access, AddressSpace, ImageShape, Scalar};
use crate::syntax::Extent;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) struct Type {
    pub kind: Kind,
    /// An array's are its element's too.
    pub qualifiers: Qualifiers,
    pub alias: Option<Rc<Alias>>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// After an error, or from a vendor's extension. Nothing is reported about it.
    Unknown,
    Void,
    Bool,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Enum(EnumId, Scalar),
    Atomic(Scalar),
    /// The pointee's address space is always filled in.
    Pointer(Rc<Type>),
    Array(Rc<Type>, Length),
    Record(RecordId),
    Image(Image),
    Sampler,
    Event,
    /// `queue_t` and its like.
    Opaque(&'static str),
    Pipe(Rc<Type>, Access),
    Function(Rc<Signature>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub space: Option<AddressSpace>,
}

/// A type name that says more than the type's kind does.
pub(crate) struct Alias {
    pub name: Rc<str>,
    /// From `aligned` on a typedef.
    pub align: Option<u64>,
    /// `size_t` and its like, which are modelled as 64 bits wide.
    pub device_sized: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    pub name: &'static str,
    /// `None` for depth and multi-sample images, which the runtime does not offer.
    pub shape: Option<ImageShape>,
    pub access: Access,
}

#[derive(Clone, Copy)]
pub(crate) struct Length {
    /// `None` for `[]`.
    pub value: Option<u64>,
    pub varies: Varies,
    /// The expression between the brackets.
    pub written: Option<Extent>,
}

impl Length {
    pub fn fixed(value: Option<u64>) -> Self {
        Self { value, varies: Varies::No, written: None }
    }
}

/// Whether a value worked out at build time can be another on the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Varies {
    #[default]
    No,
    /// Only with the size of `bool`, which is one byte on every known device.
    WithBool,
    WithDevice,
    /// With this run-time constant.
    WithConstant(usize),
}

/// What a type holds by value, at any depth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub pointer: bool,
    /// `bool`, `size_t` or another type whose layout is the device's choice.
    pub device_type: Option<&'static str>,
    /// A member that is `const`.
    pub constant: bool,
    pub double: bool,
    pub half: bool,
    /// Images, samplers, events, and types that we do not know.
    pub opaque: bool,
    pub varies: Varies,
}

pub(crate) struct Signature {
    pub result: Type,
    pub parameters: Vec<SignatureParameter>,
    /// Declared with `()` or `...`, so that any arguments fit.
    pub open: bool,
}

pub(crate) struct SignatureParameter {
    /// The token of its name.
    pub name: Option<usize>,
    pub ty: Type,
    pub extent: Extent,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, qualifiers: Qualifiers::default(), alias: None }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl Type {
    pub fn unknown() -> Self {
        Kind::Unknown.into()
    }

    /// A scalar if `lanes` is 1, else a vector.
    pub fn with_lanes(scalar: Scalar, lanes: u8) -> Self {
        if lanes == 1 { scalar.into() } else { Kind::Vector(scalar, lanes).into() }
    }

    pub fn device_sized(name: &str, scalar: Scalar) -> Self {
        let alias = Alias { name: name.into(), align: None, device_sized: true };
        Self { alias: Some(Rc::new(alias)), ..scalar.into() }
    }

    pub fn pointer_to(pointee: Self) -> Self {
        Kind::Pointer(Rc::new(pointee)).into()
    }

    /// This type with `added` on top of its own qualifiers.
    pub fn qualified(mut self, added: Qualifiers) -> Self {
        self.qualifiers.is_const |= added.is_const;
        self.qualifiers.is_volatile |= added.is_volatile;
        self.qualifiers.is_restrict |= added.is_restrict;
        if added.space.is_some() {
            self.qualifiers.space = added.space;
        }
        if let Kind::Array(element, _) = &mut self.kind {
            *element = Rc::new(Self::clone(element).qualified(added));
        }
        self
    }

    /// This type in `space`, unless it names its own.
    pub fn placed(self, space: AddressSpace) -> Self {
        if self.qualifiers.space.is_some() {
            return self;
        }
        self.qualified(Qualifiers { space: Some(space), ..Qualifiers::default() })
    }

    pub fn unqualified(&self) -> Self {
        Self { alias: self.alias.clone(), ..self.kind.clone().into() }
    }

    pub fn space(&self) -> AddressSpace {
        self.qualifiers.space.unwrap_or(AddressSpace::Private)
    }

    pub fn is_read_only(&self) -> bool {
        self.qualifiers.is_const || self.qualifiers.space == Some(AddressSpace::Constant)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown)
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(..))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    pub fn is_device_sized(&self) -> bool {
        self.alias.as_ref().is_some_and(|alias| alias.device_sized)
    }

    pub fn pointee(&self) -> Option<&Self> {
        match &self.kind {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The element of the innermost array, or the type itself.
    pub fn innermost(&self) -> &Self {
        match &self.kind {
            Kind::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// The number type of a scalar, `bool` or enum.
    pub fn scalar(&self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) | Kind::Enum(_, scalar) => Some(scalar),
            Kind::Bool => Some(Scalar::Uchar),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<Scalar> {
        match self.scalar() {
            Some(scalar) if !scalar.is_float() => Some(scalar),
            _ => None,
        }
    }

    /// The element type and lane count of a scalar or vector.
    pub fn lanes(&self) -> Option<(Scalar, u8)> {
        match self.kind {
            Kind::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => Some((self.scalar()?, 1)),
        }
    }

    /// Whether the types are the same, apart from their outermost qualifiers.
    pub fn same_as(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => true,
            (Kind::Scalar(a) | Kind::Enum(_, a), Kind::Scalar(b) | Kind::Enum(_, b))
            | (Kind::Atomic(a), Kind::Atomic(b)) => a == b,
            (Kind::Vector(a, m), Kind::Vector(b, n)) => a == b && m == n,
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let plain = |ty: &Self| Qualifiers { is_restrict: false, ..ty.qualifiers };
                plain(a) == plain(b) && a.same_as(b)
            }
            (Kind::Array(a, m), Kind::Array(b, n)) => {
                a.same_as(b) && (m.value == n.value || m.value.is_none() || n.value.is_none())
            }
            (Kind::Record(a), Kind::Record(b)) => a == b,
            (Kind::Image(a), Kind::Image(b)) => a == b,
            (Kind::Opaque(a), Kind::Opaque(b)) => a == b,
            (Kind::Void, Kind::Void)
            | (Kind::Bool, Kind::Bool)
            | (Kind::Sampler, Kind::Sampler)
            | (Kind::Event, Kind::Event)
            | (Kind::Pipe(..), Kind::Pipe(..))
            | (Kind::Function(_), Kind::Function(_)) => true,
            _ => false,
        }
    }
}

impl Scalar {
    /// The type after C's integer promotions.
    pub(crate) fn promoted(self) -> Self {
        if self < Self::Int { Self::Int } else { self }
    }

    /// The type that C's usual arithmetic conversions give two operands.
    pub(crate) fn common(self, other: Self) -> Self {
        // The variants are declared in order of rank.
        self.promoted().max(other.promoted())
    }

    pub(crate) fn integer_of(size: u64, unsigned: bool) -> Self {
        Self::ALL[size.ilog2() as usize * 2 + usize::from(unsigned)]
    }
}
