//! Errors and warnings as the user sees them.

macro_rules! lints {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A kind of warning, which the user can allow by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Lint {
            $($(#[$doc])* $variant,)*
        }

        impl Lint {
            /// Every kind.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// The name to write in `allow(..)`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

lints! {
    /// A barrier that only some work-items reach.
    DivergentBarrier = "divergent_barrier",
    /// A `printf` format that does not fit its arguments.
    PrintfFormat = "printf_format",
    /// An array of length zero.
    ZeroLengthArray = "zero_length_array",
    /// A call to a function that is declared but has no body.
    UndefinedFunction = "undefined_function",
    /// An error in an `#if` branch that only some devices or constants select.
    DeviceBranch = "device_branch",
    /// A `#warning` directive.
    WarningDirective = "warning_directive",
    /// A `#pragma pack` that compilers ignore.
    IgnoredPragma = "ignored_pragma",
    /// A `long long` whose result depends on whether it has 64 bits or 128.
    LongLong = "long_long",
    /// An `#ifdef` on a run-time constant that is a number, and so is always defined.
    IfdefConstant = "ifdef_constant",
    /// A variable that is read before it is set.
    UnsetVariable = "unset_variable",
    /// A helper that can end without a value.
    MissingReturn = "missing_return",
    /// A constant index outside its array.
    IndexOutOfRange = "index_out_of_range",
    /// `(1, 2, 3, 4)` with no vector type before it.
    CommaVector = "comma_vector",
    /// A comparison of vectors that is counted as 1.
    VectorComparison = "vector_comparison",
    /// A barrier whose flags miss the memory that it guards.
    BarrierFlags = "barrier_flags",
    /// One address that many work-items update with no atomic.
    SharedUpdate = "shared_update",
    /// A sampler that does not suit its read.
    UnsuitableSampler = "unsuitable_sampler",
    /// A `double` literal in a function that names no `double`.
    DoubleLiteral = "double_literal",
    /// `inline` without `static`.
    BareInline = "bare_inline",
    /// `double` with no pragma before it.
    MissingFp64Pragma = "missing_fp64_pragma",
}

impl Lint {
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
