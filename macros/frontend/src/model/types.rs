//! The types that cross between host and device.

use crate::Location;

/// A built-in number type.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// Every scalar: the integers by width, then the floating-point types.
    pub const ALL: [Self; 11] = [
        Self::Char,
        Self::Uchar,
        Self::Short,
        Self::Ushort,
        Self::Int,
        Self::Uint,
        Self::Long,
        Self::Ulong,
        Self::Half,
        Self::Float,
        Self::Double,
    ];

    /// The name in OpenCL C.
    pub fn name(self) -> &'static str {
        match self {
            Self::Char => "char",
            Self::Uchar => "uchar",
            Self::Short => "short",
            Self::Ushort => "ushort",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Long => "long",
            Self::Ulong => "ulong",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u64 {
        match self {
            Self::Char | Self::Uchar => 1,
            Self::Short | Self::Ushort | Self::Half => 2,
            Self::Int | Self::Uint | Self::Float => 4,
            Self::Long | Self::Ulong | Self::Double => 8,
        }
    }

    /// Whether this is `half`, `float` or `double`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// Whether this is `uchar`, `ushort`, `uint` or `ulong`.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uchar | Self::Ushort | Self::Uint | Self::Ulong)
    }
}

/// A number and its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An integer within its type's range.
    Integer(Scalar, i128),
    /// A `float` or `double`.
    Float(Scalar, f64),
}

impl Number {
    /// The type that C gives it when it is written with no suffix but a float's.
    pub(crate) fn literal_type(self) -> Scalar {
        match self {
            Self::Float(scalar, _) => scalar,
            Self::Integer(_, value) if i32::try_from(value).is_ok() => Scalar::Int,
            Self::Integer(_, value) if i64::try_from(value).is_ok() => Scalar::Long,
            Self::Integer(..) => Scalar::Ulong,
        }
    }
}

/// A size and an alignment, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// What `sizeof` gives.
    pub size: u64,
    /// What `__alignof__` gives.
    pub align: u64,
}

/// A type that the host can hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    /// A number. Atomic types appear as the number that they hold.
    Scalar(Scalar),
    /// A vector of 2, 3, 4, 8 or 16 lanes.
    Vector(Scalar, u8),
    /// An array; its length is zero for a flexible array member.
    Array(Box<DataType>, u64),
    /// An index into [`Program::types`](super::Program::types).
    User(usize),
}

/// A struct, union or enum.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserType {
    /// The first typedef name, else the tag. A nameless type that is a member's type is called
    /// `parent_member`. Only an enum, which then just declares constants, can have no name.
    pub name: Option<String>,
    /// Further typedef names for it.
    pub aliases: Vec<String>,
    /// Where it is defined.
    pub location: Location,
    /// The comment above it, without comment markers.
    pub comment: Option<String>,
    /// Its layout, after `packed`, `aligned` and `#pragma pack`.
    pub layout: Layout,
    /// What it holds.
    pub shape: Shape,
    /// Whether it is bound only for a buffer whose elements hold a `bool`.
    pub needs_byte_bool: bool,
}

/// The contents of a [`UserType`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Fields in order of offset.
    Struct(Vec<Field>),
    /// Fields that all start at offset zero.
    Union(Vec<Field>),
    /// The integer type that holds the enum, and its constants.
    Enum(Scalar, Vec<(String, i128)>),
}

/// A member of a struct or union.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name. Anonymous struct and union members are called `anonymous_1`, `anonymous_2`, ….
    pub name: String,
    /// Its type.
    pub ty: DataType,
    /// Its offset in bytes, which in a packed struct need not suit the type's alignment.
    pub offset: u64,
}
