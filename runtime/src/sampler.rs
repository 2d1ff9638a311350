//! How a kernel reads between and beyond an image's pixels.

use crate::device::Device;
use crate::driver::RawSampler;
use crate::error::{Result, invalid};
use crate::queue::Queue;
use crate::sync::unique_id;
use cl3::memory::*;

/// A `sampler_t` argument.
#[derive(Clone, Debug)]
pub struct Sampler {
    pub(crate) raw: RawSampler,
    pub(crate) device: Device,
    pub(crate) id: u64,
    #[cfg(feature = "sanitize")]
    pub(crate) coordinates: Coordinates,
    #[cfg(feature = "sanitize")]
    pub(crate) filter: Filter,
}

/// What a [`Sampler`]'s coordinates count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coordinates {
    /// Pixels, from 0 to the image's size.
    Pixels,
    /// Fractions of the image's size, from 0 to 1.
    Normalized,
}

/// What a [`Sampler`] gives outside the image.
///
/// OpenCL's `CLK_ADDRESS_NONE` is left out, since it makes such a read undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Addressing {
    /// The nearest pixel at the edge.
    ClampToEdge,
    /// Zeros, with an alpha of 1 if the format has no alpha.
    ClampToBorder,
    /// The image again. It needs [`Coordinates::Normalized`].
    Repeat,
    /// The image again, flipped each time. It needs [`Coordinates::Normalized`].
    MirroredRepeat,
}

/// What a [`Sampler`] gives between pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A weighted mean of the pixels around. It is meant for `read_imagef` with float coordinates.
    Linear,
}

impl Sampler {
    /// Makes a sampler for the queue's device.
    ///
    /// # Errors
    ///
    /// If a repeating mode is given pixel coordinates, which OpenCL leaves undefined.
    pub fn new(queue: &Queue, coordinates: Coordinates, addressing: Addressing, filter: Filter) -> Result<Self> {
        let device = queue.device().clone();
        crate::image::require_images(&device)?;
        let normalized = coordinates == Coordinates::Normalized;
        let mode = match addressing {
            Addressing::ClampToEdge => CL_ADDRESS_CLAMP_TO_EDGE,
            Addressing::ClampToBorder => CL_ADDRESS_CLAMP,
            _ if !normalized => {
                invalid!("`Addressing::{addressing:?}` needs `Coordinates::Normalized`")
            }
            Addressing::Repeat => CL_ADDRESS_REPEAT,
            Addressing::MirroredRepeat => CL_ADDRESS_MIRRORED_REPEAT,
        };
        let filter_mode = match filter {
            Filter::Nearest => CL_FILTER_NEAREST,
            Filter::Linear => CL_FILTER_LINEAR,
        };
        let raw = device.sampler([normalized.into(), mode, filter_mode])?;
        Ok(Self {
            raw,
            device,
            id: unique_id(),
            #[cfg(feature = "sanitize")]
            coordinates,
            #[cfg(feature = "sanitize")]
            filter,
        })
    }
}
