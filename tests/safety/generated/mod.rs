//! Random kernels, most with undefined behaviour on purpose, launched between canaries.
//!
//! A seed gives a [`kernel::Kernel`] of a few parts, each expanded from a template in `bounds`, `defined`,
//! `miscompiled`, `parting` or `undefined`. [`judge::judge`] launches it.
//! `scripts/generated-kernels` does so for thousands of seeds.

pub mod arguments;
mod bounds;
mod canaries;
mod defined;
mod grammar;
pub mod judge;
pub mod kernel;
mod miscompiled;
pub mod part;
mod parting;
pub mod report;
mod undefined;
