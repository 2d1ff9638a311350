//! What the front end learns about a file: plain data, with no parser types.

mod kernel;
mod types;

pub use cl_kernels_description::{Access, Feature, LineOrigin, PixelUses, Source as EmbeddedSource};
pub use kernel::*;
pub use types::*;

use crate::{Diagnostic, Location};
use std::path::PathBuf;

/// The result of one [`Job`](crate::Job).
#[derive(Clone, Debug)]
pub struct Compiled {
    /// After an error this holds whichever kernels and types could still be read, and no branches,
    /// so that the caller can declare them and spare the user follow-on errors.
    pub program: Program,
    /// Errors and warnings, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The canonical path of every file read on any branch; the job's own file, if it is read, is first.
    pub files_read: Vec<PathBuf>,
}

impl Compiled {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// One file's interface, and the code to send to the driver.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The kernels, those from included files too, in source order.
    pub kernels: Vec<Kernel>,
    /// The structs, unions and enums at file scope whose layout is the same on every device, and those with a
    /// `bool` that a kernel takes a buffer of.
    /// A type comes after those that it holds.
    pub types: Vec<UserType>,
    /// The user's object-like macros that are the same number on every device.
    pub defines: Vec<Define>,
    /// The run-time constants that the file mentions, as indices into the job's.
    pub constants_used: Vec<usize>,
    /// The same for the job's generics.
    pub generics_used: Vec<usize>,
    /// What the runtime needs to build and launch the kernels.
    pub description: crate::description::Program,
}

/// A numeric `#define`.
#[derive(Clone, Debug, PartialEq)]
pub struct Define {
    /// The macro's name.
    pub name: String,
    /// Its value, in the type that C gives it.
    pub value: Number,
    /// Where it is defined, or `None` for a `-D` flag.
    pub location: Option<Location>,
}
