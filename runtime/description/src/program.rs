//! A file's text, its kernels' parameters, and what it becomes on each kind of device.

use crate::proof::Formula;
use crate::{Number, SafeCode, SafeKernel, Table};
use borsh::{BorshDeserialize, BorshSerialize};
use std::fmt;

crate::ids! {
    /// A kernel of a [`Program`].
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct KernelId;
    /// A parameter of a [`Kernel`].
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct ParameterId;
    /// A run-time constant of a [`Program`].
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct ConstantId;
}

/// One `.cl` file, under one set of flags.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Program {
    /// The file's path, for messages.
    pub path: String,
    /// The options for the source and the selector: `-cl-std` and the like, never `-D` or `-I`.
    /// Those two also take a `-D` for each run-time constant.
    pub options: String,
    /// The options for the code of safe launches, which takes no `-D`.
    pub safe_options: String,
    /// The file as written, which only unchecked launches run.
    pub source: Source,
    /// With several branches, a small program whose one kernel is named `branch_N` on a device
    /// that selects `branches[N]`.
    pub selector: Option<String>,
    /// The run-time constants that the file mentions.
    pub constants: Table<ConstantId, Constant>,
    /// The kernels, in source order.
    pub kernels: Table<KernelId, Kernel>,
    /// What the file becomes on each kind of device. Bindings describe the first. A file with errors has none.
    pub branches: Vec<Branch>,
}

/// A file as written, with its `-D` flags and includes inlined, so the driver opens no file.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Source {
    /// The program. It has no NUL and no `#line` of ours: drivers differ on whether they obey it.
    pub text: String,
    /// Where each run of lines came from, in order.
    pub origins: Vec<LineOrigin>,
}

/// The start of a run of lines in a [`Source`].
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct LineOrigin {
    /// The run's first line in the embedded text, from 1.
    pub embedded_line: u32,
    /// The user's file, or a name in angle brackets for lines of ours.
    pub file: String,
    /// The run's first line in that file, from 1.
    pub line: u32,
}

/// A place in a user's file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub struct Location {
    /// The path from the job's root, with `/` between its parts.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A macro whose value the program chooses at run time.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Constant {
    /// The macro's name.
    pub name: String,
    /// Its value when the program chooses none.
    pub default: Number,
}

/// A kernel's signature.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Kernel {
    /// Its name in C.
    pub name: String,
    /// Its parameters.
    pub parameters: Table<ParameterId, Parameter>,
    /// Whether it has `reqd_work_group_size`.
    pub requires_local_size: bool,
}

/// A kernel's parameter.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Parameter {
    /// Its name in C.
    pub name: String,
    /// How the host passes it.
    pub kind: ParameterKind,
}

/// How the host passes a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum ParameterKind {
    /// By value.
    Value {
        /// Its size.
        bytes: u64,
    },
    /// A `__global` or `__constant` pointer.
    Buffer {
        /// Whether the pointer is `__constant`.
        is_constant: bool,
        /// Whether the kernel may write through it, on any branch.
        is_written: bool,
        /// Whether the pointer is `restrict`, on any branch.
        is_restrict: bool,
        /// The pointee's alignment. A safe launch takes for granted that the buffer has it.
        align: u64,
    },
    /// A `__local` pointer.
    Local {
        /// The pointee's size; 1 for `void`.
        element_bytes: u64,
    },
    /// An image.
    Image {
        /// Its access qualifier.
        access: Access,
        /// The built-ins that read or write it, on any branch.
        uses: PixelUses,
    },
    /// A `sampler_t`.
    Sampler,
    /// Something that has no safe Rust type.
    Raw,
}

/// An image's or pipe's access qualifier.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// Which families of `read_image*` and `write_image*` may be called on an image.
///
/// A kernel may choose between several at run time, so a format must suit one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct PixelUses {
    /// The `f` and `h` forms.
    pub float: bool,
    /// The `i` forms.
    pub signed: bool,
    /// The `ui` forms.
    pub unsigned: bool,
}

impl PixelUses {
    /// Adds the uses in `other`.
    pub fn include(&mut self, other: Self) {
        self.float |= other.float;
        self.signed |= other.signed;
        self.unsigned |= other.unsigned;
    }
}

/// What a file becomes under one outcome of its `#if`s on device macros and run-time constants.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Branch {
    /// The optional features used anywhere in the file, which explain a failed build.
    pub needs: Vec<Need>,
    /// An `Err` says why the kernel must not be launched at all on this branch, such as a signature that differs.
    pub kernels: Table<KernelId, Result<KernelFacts, String>>,
    /// What the programs of safe launches are put together from.
    pub code: SafeCode,
    /// The encoded form that the sanitizer runs, or nothing. The field is there without the feature `sanitize` too,
    /// since Cargo can turn that on for the attribute alone.
    pub sanitized: Vec<u8>,
}

/// An optional device feature, and the first place that uses it.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Need {
    /// The feature.
    pub feature: Feature,
    /// The place.
    pub location: Location,
}

/// An optional device feature.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub enum Feature {
    Fp64,
    Fp16,
    Images,
}

/// One kernel on one branch.
#[derive(Clone, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct KernelFacts {
    /// The optional features that it and its helpers use.
    pub needs: Vec<Need>,
    /// It cannot observe its grouping, global size or offset, so a launch may be split.
    pub splittable: bool,
    /// The bytes of one work-item's variables, parameters and temporaries, along its deepest chain of calls.
    pub private_bytes: Formula,
    /// The bytes of its own `__local` variables. A driver's figure for them can wrap at 32 bits.
    pub local_bytes: Formula,
    /// `None` if a safe launch must fail on this branch.
    pub safe: Option<SafeKernel>,
}
