//! The OpenCL C front end of `cl-kernels`: from `.cl` text to a checked model.
//!
//! This crate serves the `#[cl_kernels]` attribute and has no stable API of its own.

mod analysis;
mod branches;
mod builtins;
mod check;
mod compile;
mod describe;
mod diagnostic;
mod emit;
mod flags;
mod interface;
mod ir;
mod job;
mod lex;
mod lints;
mod lower;
pub mod model;
mod plan;
mod preprocess;
mod problem;
#[cfg(feature = "sanitize")]
mod sanitize;
mod sources;
mod stand_ins;
mod syntax;
mod token;
mod typed;
pub mod typos;

pub use cl_kernels_description::{self as description, Location};
pub use compile::{compile, compile_all};
pub use diagnostic::{Diagnostic, Lint};
pub use flags::check_flags;
pub use job::{Anchor, Job, RuntimeConstant};
