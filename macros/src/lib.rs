//! The `#[cl_kernels]` attribute. Use it through the `cl-kernels` crate.

mod discover;
mod expand;
mod folder;
mod forms;
mod generate;
mod inline;
mod item;
mod names;
mod options;
mod report;
mod select;
mod variables;

use proc_macro::TokenStream;

/// Fills a module with one typed struct for each `__kernel` in a folder of `.cl` files.
///
/// ```rust,ignore
/// #[cl_kernels(
///     "kernels/",
///     flags = ["-DTILE=16", "-Ivendor", "-cl-std=CL2.0"],
///     exclude = ["templates/skeleton.cl"],
///     file("sum.cl", flags = ["-DT=float"]),
///     file("sum.cl", module = sum_f64, flags = ["-DT=double"]),
///     constants(RADIUS: u32 = 4),
///     allow(printf_format),
/// )]
/// mod kernels {}
/// ```
///
/// | Option | Meaning |
/// |---|---|
/// | `"kernels/"` | A folder, searched recursively, or one file. It starts at the crate root, or at a build-time variable, as in `"$OUT_DIR/field.cl"`. |
/// | `source = r"kernel .."` | The program itself, in place of a path. |
/// | `flags = [..]` | OpenCL build flags for every file. Paths in them start at the crate root. |
/// | `only = [..]`, `exclude = [..]` | The files or folders to bind, or to leave out. They start at the folder. |
/// | `file("x.cl", ..)` | One module from that file, with its own `flags`, `module` name, `allow` and `warn`. `check = false` skips its function bodies, which makes its launches `unsafe`. |
/// | `constants(NAME: type = value)` | Macros whose value the program chooses at run time, through a setter. With no value, the setter is required. A `bool` is defined as 1, or undefined. |
/// | `generic(REAL = [f32, f64])` | A macro that names one of several types. Kernels and structs that use it take a `T: Real`. |
/// | `derive(..)` | More traits for the generated structs and enums, such as `serde::Serialize`. |
/// | `allow(..)` | Warnings to leave out, by name. |
/// | `warn(..)` | Warnings about portability to put in, by name. |
///
/// Each file becomes a module, as in `kernels::blur::BlurRows`. Kernels and numeric `#define`s
/// whose name is unique are also at the top, as in `kernels::BlurRows`. Structs, unions and enums
/// are in `kernels::types`.
///
/// Editing a file or one of its headers rebuilds the crate. A file that is new to the folder is
/// found the next time that the crate compiles.
#[proc_macro_attribute]
pub fn cl_kernels(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::expand(options.into(), item.into()).into()
}
