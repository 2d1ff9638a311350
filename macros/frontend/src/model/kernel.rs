//! A kernel's signature, and what its body shows about how it is launched.

use super::{Access, DataType, Layout, PixelUses};
use crate::Location;
use std::fmt;
use std::path::PathBuf;

/// A `__kernel` function.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name.
    pub name: String,
    /// Where its name is written.
    pub location: Location,
    /// The canonical path of the file that defines it.
    pub file: PathBuf,
    /// Its declaration in C, after macro expansion.
    pub signature: String,
    /// The comment above it, without comment markers.
    pub comment: Option<String>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// `reqd_work_group_size`, with run-time constants at their defaults.
    pub required_local_size: Option<[u64; 3]>,
    /// How many dimensions a launch must have, or `None` if any count fits.
    pub dimensions: Option<u8>,
    /// Why `launch` is unsafe, or `None` if it is safe.
    pub unsafe_because: Option<Reason>,
    /// A hash of its code after macro expansion, helpers included, which tells apart two
    /// inclusions of one file under different macros.
    pub fingerprint: u64,
}

impl Kernel {
    /// For a kernel that takes a buffer with a `bool` in it, a second form in which that has a raw setter.
    pub fn raw_form(&self) -> Option<Self> {
        let name = &self.parameters.iter().find(|parameter| parameter.needs_byte_bool)?.name;
        let mut raw = self.clone();
        for parameter in raw.parameters.iter_mut().filter(|parameter| parameter.needs_byte_bool) {
            parameter.kind = ParameterKind::Raw("a pointer to data that holds a `bool`".to_owned());
        }
        let what = format!("takes `{name}` through a raw setter, unless it is started with `typed` in place of `new`");
        raw.unsafe_because.get_or_insert(Reason::new(what, self.location.clone()));
        Some(raw)
    }

    /// Adds what another form of the kernel does with its parameters, so that one signature serves both.
    /// The launch becomes unsafe if the other's is.
    pub fn include_uses_of(&mut self, other: &Self) {
        for (ours, theirs) in self.parameters.iter_mut().zip(&other.parameters) {
            ours.metadata.is_restrict |= theirs.metadata.is_restrict;
            match (&mut ours.kind, &theirs.kind) {
                (ParameterKind::Buffer { written, .. }, ParameterKind::Buffer { written: also, .. }) => {
                    *written |= also
                }
                (ParameterKind::Image { uses, .. }, ParameterKind::Image { uses: also, .. }) => uses.include(*also),
                _ => {}
            }
        }
        self.unsafe_because = self.unsafe_because.take().or_else(|| other.unsafe_because.clone());
    }
}

/// Something that cannot be checked, and where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// Completes "this kernel …", such as "uses inline assembly".
    pub what: String,
    /// The place.
    pub location: Location,
    /// The `-U` flags that together give the kernel a safe launch, if there are such.
    pub safe_with: Vec<String>,
}

impl Reason {
    pub(crate) fn new(what: impl Into<String>, location: Location) -> Self {
        Self { what: what.into(), location, safe_with: Vec::new() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.what, self.location)?;
        if !self.safe_with.is_empty() {
            write!(f, ", but only on some devices: it is safe with `flags = {:?}`", self.safe_with)?;
        }
        Ok(())
    }
}

/// A kernel's parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its declaration in C, after macro expansion.
    pub declaration: String,
    /// How the host passes it.
    pub kind: ParameterKind,
    /// Whether it is a buffer whose elements hold a `bool`.
    pub needs_byte_bool: bool,
    /// How a compiler's kernel metadata describes it.
    pub metadata: Metadata,
}

/// How the host passes a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// By value.
    Value(DataType),
    /// A `__global` or `__constant` pointer.
    Buffer {
        /// The pointee, or `None` for `void`.
        element: Option<DataType>,
        /// Whether the pointer is `__constant`.
        constant: bool,
        /// Whether the kernel may write through it, on any branch.
        written: bool,
    },
    /// A `__local` pointer, with its pointee's size in bytes (1 for `void`).
    Local(u64),
    /// An image.
    Image {
        /// Its shape.
        shape: ImageShape,
        /// Its access qualifier.
        access: Access,
        /// The built-ins that read or write it, on any branch.
        uses: PixelUses,
    },
    /// A `sampler_t`.
    Sampler,
    /// Something that has no safe Rust type. The text completes "it is …", such as "a pipe".
    Raw(String),
}

/// The image types that the runtime offers.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageShape {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image3d,
}

/// Where an object lives.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

/// A parameter in the terms of clang's kernel metadata, for comparing with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// Images and pipes count as global.
    pub address_space: AddressSpace,
    /// Whether it is a pointer.
    pub is_pointer: bool,
    /// Whether the pointee is `const` or `__constant`.
    pub pointee_const: bool,
    /// Whether it is a `restrict` pointer; in a kernel's model, on any branch.
    pub is_restrict: bool,
    /// The value's or pointee's type: a built-in name, or `struct`, `union`, `enum`, `array` or `pointer`.
    pub base_type: String,
    /// For images and pipes.
    pub access: Option<Access>,
    /// The layout of the value or pointee on a 64-bit device; `None` for `void` and opaque types.
    pub layout: Option<Layout>,
}
