//! The text that reaches the driver, and what the runtime must know to launch it.

use crate::Location;

/// A file as written, with its `-D` flags and includes inlined, so the driver opens no file.
#[derive(Clone, Debug, Default)]
pub struct EmbeddedSource {
    /// The program. It has no NUL and no `#line` of ours: drivers differ on whether they obey it.
    pub text: String,
    /// Where each run of lines came from, in order.
    pub origins: Vec<LineOrigin>,
}

/// The start of a run of lines in an [`EmbeddedSource`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineOrigin {
    /// The run's first line in the embedded text, from 1.
    pub embedded_line: u32,
    /// The user's file, or a name in angle brackets for lines of ours.
    pub file: String,
    /// The run's first line in that file, from 1.
    pub line: u32,
}

/// What a file becomes under one outcome of its `#if`s on device macros and run-time constants.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The optional features used anywhere in the file, which explain a failed build.
    pub needs: Vec<Need>,
    /// The bounds-checked form of the kernels that have one.
    pub checked: Option<CheckedSource>,
    /// One entry for each of [`Program::kernels`](super::Program::kernels). An `Err` says why the
    /// kernel must not be launched at all on this branch, such as a signature that differs.
    pub kernels: Vec<Result<KernelFacts, String>>,
}

/// An optional device feature, and the first place that uses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    /// The feature.
    pub feature: Feature,
    /// The place.
    pub location: Location,
}

/// An optional device feature.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Feature {
    Fp64,
    Fp16,
    Images,
}

/// One kernel on one branch.
#[derive(Clone, Debug)]
pub struct KernelFacts {
    /// The optional features that it and its helpers use.
    pub needs: Vec<Need>,
    /// It cannot observe its grouping, global size or offset, so a launch may be split.
    pub splittable: bool,
    /// It is in the branch's [`CheckedSource`]. If not, a safe launch must fail on this branch.
    pub checked: bool,
    /// An encoded argument that, when it holds for a launch, shows every access to be in bounds,
    /// so that a safe launch may run the source as written.
    pub proof: Option<String>,
}

/// A program whose kernels check every memory access.
///
/// Each kernel keeps its name and parameters, and takes after them:
/// 1. a `ulong` for each pointer or image, in order: its size in bytes, or its width in pixels;
/// 2. a `uint` of the host's choosing, which names the launch in a fault record;
/// 3. a `__global` pointer to a zeroed fault record, which the first fault fills in.
///
/// ```c
/// struct {
///     uint kind;          // 0 none, 1 out of bounds, 2 misaligned, 3 outside an image
///     uint launch;
///     uint site, object;  // indices into `sites` and `objects`
///     long at[3];         // byte offset, bytes accessed, alignment needed; or pixel coordinates
///     ulong extent[3];    // the object's bytes; or the image's size, 0 in unused dimensions
///     ulong work_item[3];
/// };
/// ```
#[derive(Clone, Debug, Default)]
pub struct CheckedSource {
    /// The program, fully preprocessed but for run-time constants.
    pub text: String,
    /// The checked accesses.
    pub sites: Vec<Site>,
    /// What they can refer to. The first stands for a null pointer.
    pub objects: Vec<Object>,
}

/// A checked access.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// Whether it writes.
    pub writes: bool,
    /// Where it is.
    pub location: Location,
}

/// A buffer, array, variable or image that an access is checked against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Its name in the kernel.
    pub name: String,
    /// The bytes in one element; for nested arrays, in the innermost.
    pub element_size: u64,
}
