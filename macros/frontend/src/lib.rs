//! The OpenCL C front end of `cl-kernels`: from `.cl` text to a checked model.
//!
//! This crate serves the `#[cl_kernels]` attribute and has no stable API of its own.

mod diagnostic;
mod job;
pub mod model;

pub use diagnostic::{Diagnostic, Lint, Location};
pub use job::{Job, RuntimeConstant};
