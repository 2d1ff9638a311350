//! Generated code draws no lint, and its documentation is text.

use crate::scratch::{self, CHECKOUT, Scratch};
use std::fs;

fn strict_library(name: &str, edition: &str) -> Scratch {
    let folder = |name: &str| format!("{:?}", format!("{CHECKOUT}/kernels/tests/{name}"));
    let (names, types) = (folder("attribute/names"), folder("attribute/types"));
    let (constants, saxpy) = (folder("attribute/constants"), folder("compile/saxpy.cl"));
    let (includes, kinds) = (folder("attribute/includes"), folder("compile/every_kind.cl"));
    let (booleans, generics) = (folder("attribute/booleans"), folder("attribute/generics"));
    let library = format!(
        r#"//! A library with every lint on.
#![forbid(unsafe_code, missing_docs, dead_code, unused_imports, nonstandard_style, unreachable_pub)]
#![deny(warnings, rust_2018_idioms, missing_debug_implementations, unused_qualifications)]
#![deny(clippy::pedantic, clippy::nursery, clippy::undocumented_unsafe_blocks)]

/// Awkward names.
#[::cl_kernels::cl_kernels({names})]
pub mod names {{}}

/// Every shape of type.
#[::cl_kernels::cl_kernels({types})]
pub mod types {{}}

/// Every kind of parameter.
#[::cl_kernels::cl_kernels({kinds}, flags = ["-cl-std=CL2.0"])]
pub mod kinds {{}}

/// Run-time constants.
#[::cl_kernels::cl_kernels({constants}, constants(RADIUS: u32 = 1, GAIN: f64, SHIFT: i64 = -2))]
pub mod constants {{}}

/// Buffers that hold `bool`s.
#[::cl_kernels::cl_kernels({booleans})]
pub mod booleans {{}}

/// Generic kernels and types.
#[::cl_kernels::cl_kernels(
    {generics},
    generic(REAL = [f32, f64], INDEX = [u8, u64]),
    constants(STEPS: u32),
    derive(Eq, Hash, PartialOrd, Ord),
)]
pub mod generics {{}}

/// A kernel that cannot be checked.
#[::cl_kernels::cl_kernels({saxpy})]
pub mod saxpy {{}}

#[::cl_kernels::cl_kernels({includes})]
mod unused_kernels {{}}

#[::cl_kernels::cl_kernels({types})]
mod unused_types {{}}
"#
    );
    let scratch = Scratch::package(name, edition, "");
    scratch.write("src/lib.rs", &library);
    scratch
}

#[test]
fn generated_code_is_clean_in_each_edition() {
    for edition in ["2021", "2024"] {
        strict_library(&format!("strict_{edition}"), edition).succeed(&["clippy"]);
    }
}

#[test]
fn documentation_shows_the_kernel_as_text() {
    let scratch = strict_library("documented", "2024");
    assert!(scratch.succeed(&["test", "--doc"]).contains("running 0 tests"));
    scratch.succeed(&["doc", "--no-deps"]);
    let page = |path| fs::read_to_string(scratch::target().join("doc/documented").join(path)).unwrap();

    let keywords = page("names/_2d_blur/struct.Keywords.html");
    for text in ["void keywords(", "2d-blur.cl:", "[a link], &lt;b&gt;markup", "a fenced block"] {
        assert!(keywords.contains(text), "the page lacks {text}");
    }
    let unchecked = page("saxpy/saxpy/struct.UsesAssembly.html");
    for text in ["pub unsafe fn", "cannot all be checked", "assembly (", "saxpy.cl:9:"] {
        assert!(unchecked.contains(text), "the page lacks {text}");
    }
}
