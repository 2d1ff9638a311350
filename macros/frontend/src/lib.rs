//! The OpenCL C front end of `cl-kernels`: from `.cl` text to a checked model.
//!
//! This crate serves the `#[cl_kernels]` attribute and has no stable API of its own.

mod diagnostic;
mod flags;
mod job;
mod lex;
pub mod model;
mod preprocess;
mod problem;
mod sources;
mod token;

pub use diagnostic::{Diagnostic, Lint, Location};
pub use flags::check_flags;
pub use job::{Job, RuntimeConstant};
