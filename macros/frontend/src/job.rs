//! What to compile.

use crate::Lint;
use crate::model::Number;
use std::path::PathBuf;

/// One `.cl` file and the options that it is compiled with.
#[derive(Clone, Debug)]
pub struct Job {
    /// Where relative paths start, in `path`, in `flags` and in diagnostics.
    pub root: PathBuf,
    /// The file.
    pub path: PathBuf,
    /// The program, if it is not to be read from `path`, which then only names it. Its includes start at `root`.
    pub text: Option<String>,
    /// Where `text` stands in the file at `path`, in order. With none, it is the whole file.
    pub anchors: Vec<Anchor>,
    /// OpenCL build flags, one word each.
    pub flags: Vec<String>,
    /// Macros whose value the program chooses at run time.
    pub constants: Vec<RuntimeConstant>,
    /// Macros that `flags` define as a type of the program's choosing, and that nothing may change afterwards.
    pub generics: Vec<String>,
    /// When false, function bodies are skipped: nothing is reported or proved about them.
    pub check_bodies: bool,
    /// Warnings to leave out.
    pub allowed: Vec<Lint>,
    /// Warnings that are off by default, to put in.
    pub warned: Vec<Lint>,
}

impl Job {
    /// A job with no flags that checks everything.
    pub fn new(root: impl Into<PathBuf>, path: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into(),
            path: path.into(),
            text: None,
            anchors: Vec::new(),
            flags: Vec::new(),
            constants: Vec::new(),
            generics: Vec::new(),
            check_bodies: true,
            allowed: Vec::new(),
            warned: Vec::new(),
        }
    }
}

/// A point from which a text runs in step with the file that holds it. Both are a line and a column, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// The point in the text.
    pub in_text: (u32, u32),
    /// The same point in the file.
    pub in_file: (u32, u32),
}

/// A macro that reaches the driver as `-DNAME=value`.
///
/// Integers are written with no suffix, so `-RADIUS` is negative whatever the Rust type.
#[derive(Clone, Debug)]
pub struct RuntimeConstant {
    /// The macro's name.
    pub name: String,
    /// Its Rust type, and its value when the program chooses none. That of a `bool` is the `int` 0 or 1.
    pub default: Number,
    /// Whether it is defined as 1 or else undefined.
    pub is_bool: bool,
    /// Whether the program always chooses a value. `default` then only stands in for one while the file is checked.
    pub is_required: bool,
}

impl RuntimeConstant {
    /// A number with a default.
    pub fn new(name: impl Into<String>, default: Number) -> Self {
        Self { name: name.into(), default, is_bool: false, is_required: false }
    }
}
