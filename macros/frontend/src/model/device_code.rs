//! The text that reaches the driver.

pub use crate::description::{Access, Feature, LineOrigin, PixelUses, Source as EmbeddedSource};
use crate::description::{Object, Site};

/// A program whose kernels check every memory access.
#[derive(Clone, Debug, Default)]
pub(crate) struct CheckedSource {
    pub text: String,
    pub sites: Vec<Site>,
    pub objects: Vec<Object>,
}
