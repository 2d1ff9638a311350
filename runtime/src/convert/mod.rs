//! Conversions to and from other crates' types, each behind a feature of the crate's name.

#[cfg(feature = "image")]
mod image;
#[cfg(feature = "mint")]
mod mint;
#[cfg(feature = "ndarray")]
mod ndarray;

#[cfg(feature = "image")]
pub use self::image::ImagePixel;
