//! How much input is accepted. docs/preprocessor.md states these to users.

pub(super) const FILE_BYTES: u64 = 8 << 20;
/// All inclusions together, which is about the size of the embedded text.
pub(super) const INCLUDED_BYTES: usize = 32 << 20;
pub(super) const INCLUSIONS: usize = 10_000;
pub(super) const INCLUDE_DEPTH: usize = 200;

/// Macro calls inside the arguments of macro calls.
pub(super) const ARGUMENT_DEPTH: usize = 256;
pub(super) const PARAMETERS: usize = 1024;
/// Open `#if` groups, and brackets or operators inside one condition.
pub(super) const CONDITION_DEPTH: usize = 256;
pub(super) const CONDITION_TOKENS: usize = 10_000;

pub(super) const OUTPUT_TOKENS: usize = 2_000_000;
pub(super) const OUTPUT_BYTES: usize = 32 << 20;
/// Steps in one run. A step is about one token read or copied.
pub(super) const WORK: usize = 16_000_000;
/// Problems in one run, after which it stops at the next error.
pub(super) const PROBLEMS: usize = 100;

/// Conditions on one run that could go either way.
pub(super) const FORKS: usize = 1000;
/// Runs over a file, one for each combination of outcomes of its device conditions.
pub(super) const RUNS: usize = 48;
/// Each `bool` constant doubles them, up to this many.
pub(super) const RUNS_WITH_BOOLS: usize = 256;
/// No further run starts once this many steps were taken in all.
pub(super) const EXPLORATION_WORK: usize = 12_000_000;
/// Further explorations of a file with too many branches, each of fewer conditions.
pub(super) const NARROWINGS: usize = 6;

/// The length of a macro that may be a number, and the steps allowed for finding out.
pub(super) const DEFINE_TOKENS: usize = 64;
pub(super) const DEFINE_WORK: usize = 2000;
