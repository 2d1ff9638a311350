//! The switch `CL_KERNELS_SANITIZE`.

use crate::error::{Result, invalid, unsupported};

const VARIABLE: &str = "CL_KERNELS_SANITIZE";

/// What the sanitizer looks for beyond its usual checks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sanitize {
    /// A NaN or an infinity that is stored.
    pub nan: bool,
    /// An output that is left partly unwritten.
    pub unwritten: bool,
}

impl Sanitize {
    /// `None` if the variable leaves the sanitizer off.
    pub fn from_environment() -> Result<Option<Self>> {
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        if value.is_empty() || value == "0" {
            return Ok(None);
        }
        if cfg!(not(feature = "sanitize")) {
            unsupported!(
                "{VARIABLE} is set, but this program was built without the sanitizer; turn on the feature \
                 `sanitize` of cl-kernels, or unset the variable"
            );
        }
        let mut all = Self::default();
        for word in value.to_string_lossy().split(',') {
            match word.trim() {
                "1" => {}
                "nan" => all.nan = true,
                "unwritten" => all.unwritten = true,
                "all" => all = Self { nan: true, unwritten: true },
                _ => invalid!("{VARIABLE} is {value:?}, but it must be 0, 1, nan, unwritten or all"),
            }
        }
        Ok(Some(all))
    }
}
