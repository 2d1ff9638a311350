//! Types and layouts. `bool` is a `uchar`, an enum is its integer, and `size_t` has 64 bits.

use super::{ConstantId, FormulaId, RecordId};
use crate::model::{AddressSpace, ImageShape, Scalar};
use crate::typed::Image;
use std::collections::BTreeSet;
use std::rc::Rc;

/// What a pointer or an event counts as, in sizes and offsets.
pub(crate) const HANDLE_BYTES: u64 = 8;

/// That of the largest built-in type. No driver promises more of an argument.
pub(crate) const LARGEST_ALIGN: u64 = 128;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    /// A scalar if it has one lane, else a vector.
    Number(Scalar, u8),
    Chosen(Rc<Chosen>),
    Pointer {
        space: AddressSpace,
        to_const: bool,
    },
    /// With its length.
    Array(Rc<Type>, Size),
    Record(RecordId),
    Image(Image),
    Sampler,
    Event,
    /// The result of a vendor's function, or something else whose type only the driver knows.
    Foreign,
}

/// An integer whose type depends on run-time constants: `K` is an `int` at 31 and a `long` at 2654435761.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Chosen {
    /// It is the highest-ranking of this type and theirs.
    pub least: Scalar,
    pub constants: BTreeSet<ConstantId>,
    /// What it is with the constants at their defaults.
    pub default: Scalar,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Fixed(u64),
    Formula(FormulaId),
}

pub(crate) struct Record {
    pub is_union: bool,
    pub members: Vec<Member>,
    pub size: Size,
    pub align: u64,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub ty: Type,
    pub offset: Size,
    pub size: Size,
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Number(scalar, 1)
    }
}

impl Type {
    pub const INT: Self = Self::Number(Scalar::Int, 1);
    pub const LONG: Self = Self::Number(Scalar::Long, 1);
    pub const ULONG: Self = Self::Number(Scalar::Ulong, 1);

    /// The element type and lane count of a number, with run-time constants at their defaults.
    pub fn lanes(&self) -> Option<(Scalar, u8)> {
        match self {
            Self::Number(scalar, lanes) => Some((*scalar, *lanes)),
            Self::Chosen(chosen) => Some((chosen.default, 1)),
            _ => None,
        }
    }

    /// The same, for integers only.
    pub fn integer_lanes(&self) -> Option<(Scalar, u8)> {
        self.lanes().filter(|(scalar, _)| !scalar.is_float())
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Number(_, 2..))
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Number(scalar, _) if scalar.is_float())
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer { .. })
    }

    pub fn image_shape(&self) -> Option<ImageShape> {
        if let Self::Image(image) = self { image.shape } else { None }
    }

    /// The element of the innermost array, or the type itself.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self { element.innermost() } else { self }
    }
}

impl Size {
    pub fn fixed(self) -> Option<u64> {
        if let Self::Fixed(size) = self { Some(size) } else { None }
    }
}
