//! Errors and warnings as the user sees them.

/// A kind of warning, which the user can allow by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lint {
    /// A barrier that only some work-items reach.
    DivergentBarrier,
    /// A `printf` format that does not fit its arguments.
    PrintfFormat,
    /// An array of length zero.
    ZeroLengthArray,
    /// A call to a function that is declared but has no body.
    UndefinedFunction,
    /// An error in an `#if` branch that only some devices or constants select.
    DeviceBranch,
    /// A `#warning` directive.
    WarningDirective,
    /// A `#pragma pack` that compilers ignore.
    IgnoredPragma,
    /// A `long long` whose result depends on whether it has 64 bits or 128.
    LongLong,
    /// An `#ifdef` on a run-time constant that is a number, and so is always defined.
    IfdefConstant,
    /// A variable that is read before it is set.
    UnsetVariable,
    /// A helper that can end without a value.
    MissingReturn,
    /// A constant index outside its array.
    IndexOutOfRange,
    /// `(1, 2, 3, 4)` with no vector type before it.
    CommaVector,
    /// A comparison of vectors that is counted as 1.
    VectorComparison,
    /// A barrier whose flags miss the memory that it guards.
    BarrierFlags,
    /// One address that many work-items update with no atomic.
    SharedUpdate,
    /// A sampler that does not suit its read.
    UnsuitableSampler,
    /// A `double` literal in a function that names no `double`.
    DoubleLiteral,
    /// `inline` without `static`.
    BareInline,
    /// `double` with no pragma before it.
    MissingFp64Pragma,
}

impl Lint {
    /// Every kind.
    pub const ALL: [Self; 20] = [
        Self::DivergentBarrier,
        Self::PrintfFormat,
        Self::ZeroLengthArray,
        Self::UndefinedFunction,
        Self::DeviceBranch,
        Self::WarningDirective,
        Self::IgnoredPragma,
        Self::LongLong,
        Self::IfdefConstant,
        Self::UnsetVariable,
        Self::MissingReturn,
        Self::IndexOutOfRange,
        Self::CommaVector,
        Self::VectorComparison,
        Self::BarrierFlags,
        Self::SharedUpdate,
        Self::UnsuitableSampler,
        Self::DoubleLiteral,
        Self::BareInline,
        Self::MissingFp64Pragma,
    ];

    /// The name to write in `allow(..)`.
    pub fn name(self) -> &'static str {
        match self {
            Self::DivergentBarrier => "divergent_barrier",
            Self::PrintfFormat => "printf_format",
            Self::ZeroLengthArray => "zero_length_array",
            Self::UndefinedFunction => "undefined_function",
            Self::DeviceBranch => "device_branch",
            Self::WarningDirective => "warning_directive",
            Self::IgnoredPragma => "ignored_pragma",
            Self::LongLong => "long_long",
            Self::IfdefConstant => "ifdef_constant",
            Self::UnsetVariable => "unset_variable",
            Self::MissingReturn => "missing_return",
            Self::IndexOutOfRange => "index_out_of_range",
            Self::CommaVector => "comma_vector",
            Self::VectorComparison => "vector_comparison",
            Self::BarrierFlags => "barrier_flags",
            Self::SharedUpdate => "shared_update",
            Self::UnsuitableSampler => "unsuitable_sampler",
            Self::DoubleLiteral => "double_literal",
            Self::BareInline => "bare_inline",
            Self::MissingFp64Pragma => "missing_fp64_pragma",
        }
    }

    /// Whether it is reported without `warn(..)`.
    pub fn is_default(self) -> bool {
        !matches!(self, Self::DoubleLiteral | Self::BareInline | Self::MissingFp64Pragma)
    }
}

/// A finished error or warning.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// The kind of warning, or `None` for an error.
    pub lint: Option<Lint>,
    /// `file:line:column: message`, then the source line, notes and help in rustc's style.
    /// It has no leading `error:` or `warning:`, which rustc adds.
    pub text: String,
}

impl Diagnostic {
    /// Whether this stops the file from being bound.
    pub fn is_error(&self) -> bool {
        self.lint.is_none()
    }
}
