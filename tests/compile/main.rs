//! What users see when they compile: errors, lints, rebuilds, and crates of their own.

mod crates;
mod docs;
mod errors;
mod layers;
mod lints;
mod packages;
#[path = "../../macros/frontend/tests/frontend/pattern.rs"]
mod pattern;
mod scratch;
mod tutorial;
