//! What users see when they compile: errors, lints, rebuilds, and crates of their own.

mod crates;
mod errors;
mod lints;
mod scratch;
