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
}

impl Lint {
    /// Every kind.
    pub const ALL: [Self; 9] = [
        Self::DivergentBarrier,
        Self::PrintfFormat,
        Self::ZeroLengthArray,
        Self::UndefinedFunction,
        Self::DeviceBranch,
        Self::WarningDirective,
        Self::IgnoredPragma,
        Self::LongLong,
        Self::IfdefConstant,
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
        }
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
