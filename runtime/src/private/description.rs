//! What the front end learnt about a file, as static data.
//!
//! Tables are single strings, which cost rustc next to nothing. Each row ends in a newline and its
//! fields are parted by one space; only the last field may hold spaces, and none a newline.

/// A [`Description`] that is known to be true.
#[derive(Debug)]
pub struct Program(pub(crate) Description);

impl Program {
    /// Vouches for a description.
    ///
    /// # Safety
    ///
    /// Every statement in it must be true of its source: the parameters, which of them are written,
    /// the proofs, and that the checked source checks every access.
    pub const unsafe fn new(description: Description) -> Self {
        Self(description)
    }
}

/// One `.cl` file, under one set of flags.
#[derive(Debug)]
pub struct Description {
    /// The file's path, for messages.
    pub path: &'static str,
    /// The options for every build.
    pub options: &'static str,
    /// The file as written.
    pub source: &'static str,
    /// Rows of `EMBEDDED_LINE LINE FILE`, in order.
    pub origins: &'static str,
    /// A program whose one kernel is named `branch_N` on a device that selects `branches[N]`.
    pub selector: Option<&'static str>,
    /// The run-time constants that the file mentions.
    pub constants: &'static [Constant],
    /// The kernels.
    pub kernels: &'static [Kernel],
    /// What the file becomes on each kind of device.
    pub branches: &'static [Branch],
}

/// A macro whose value the program chooses at run time.
#[derive(Debug)]
pub struct Constant {
    /// The macro's name.
    pub name: &'static str,
    /// Its value when the program chooses none.
    pub default: Number,
}

/// The value of a run-time constant. Floats are held as their bits, so that values can be keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    /// Any signed integer.
    Signed(i64),
    /// Any unsigned integer.
    Unsigned(u64),
    /// The bits of an `f32`.
    Float(u32),
    /// The bits of an `f64`.
    Double(u64),
}

/// A kernel's signature.
#[derive(Debug)]
pub struct Kernel {
    /// Its name in C.
    pub name: &'static str,
    /// One word for each parameter, parted by spaces:
    ///
    /// | Word | Parameter |
    /// |---|---|
    /// | `NAME:value:BYTES` | by value |
    /// | `NAME:read`, `NAME:write` | a `__global` pointer |
    /// | `NAME:constant` | a `__constant` pointer |
    /// | `NAME:local:ELEMENT_BYTES` | a `__local` pointer |
    /// | `NAME:read_image:USES`, `NAME:write_image:USES` | an image; `USES` is any of `f`, `i` and `u`, or empty |
    /// | `NAME:sampler`, `NAME:raw` | the rest |
    ///
    /// A `read_write` image counts as written. A pointer's word may end in `:restrict`.
    pub parameters: &'static str,
    /// Whether it has `reqd_work_group_size`.
    pub requires_local_size: bool,
}

/// A file under one outcome of its `#if`s on device macros and run-time constants.
#[derive(Debug)]
pub struct Branch {
    /// Rows of `FEATURE FILE:LINE:COLUMN`, where the feature is `fp64`, `fp16` or `images`.
    pub needs: &'static str,
    /// The bounds-checked form of the kernels that have one.
    pub checked: Option<Checked>,
    /// One entry for each kernel. An `Err` says why it must not be launched on this branch.
    pub kernels: &'static [Result<Facts, &'static str>],
}

/// One kernel on one branch.
#[derive(Debug)]
pub struct Facts {
    /// Rows as in [`Branch::needs`].
    pub needs: &'static str,
    /// It cannot observe its grouping, global size or offset.
    pub splittable: bool,
    /// It is in the branch's checked source.
    pub checked: bool,
    /// An encoded argument that, when it holds for a launch, shows every access to be in bounds.
    pub proof: Option<&'static str>,
}

/// A program whose kernels check every memory access.
#[derive(Debug)]
pub struct Checked {
    /// The program.
    pub source: &'static str,
    /// Rows of `r FILE:LINE:COLUMN` for a read, or `w FILE:LINE:COLUMN` for a write.
    pub sites: &'static str,
    /// Rows of `ELEMENT_BYTES NAME`. The first stands for a null pointer.
    pub objects: &'static str,
}

/// Splits each row of a table at its first space.
pub(crate) fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.split_terminator('\n').map(|row| row.split_once(' ').unwrap_or((row, "")))
}
