//! The `image` crate's pictures.

use crate::error::{Error, Result};
use crate::image::{Image2d, Normalized, Pixel};
use crate::queue::Queue;
use image::{ImageBuffer, Luma, LumaA, Rgba};
use std::ops::Deref;

/// A [`Pixel`] format that has a counterpart in the `image` crate.
///
/// Images have no three-channel formats, so convert RGB first, with `to_rgba8` for instance.
pub trait ImagePixel: Pixel {
    /// The counterpart: `Luma`, `LumaA` or `Rgba` of the same channel type.
    type Counterpart: image::Pixel<Subpixel: bytemuck::Pod>;
}

macro_rules! counterparts {
    ($($pixel:ty => $counterpart:ty),*) => {
        $(impl ImagePixel for $pixel { type Counterpart = $counterpart; })*
    };
}

counterparts!(u8 => Luma<u8>, [u8; 2] => LumaA<u8>, [u8; 4] => Rgba<u8>);
counterparts!(u16 => Luma<u16>, [u16; 2] => LumaA<u16>, [u16; 4] => Rgba<u16>);
counterparts!(f32 => Luma<f32>, [f32; 2] => LumaA<f32>, [f32; 4] => Rgba<f32>);

impl<P: ImagePixel> ImagePixel for Normalized<P>
where
    Self: Pixel,
{
    type Counterpart = P::Counterpart;
}

type Channel<P> = <<P as ImagePixel>::Counterpart as image::Pixel>::Subpixel;

impl<P: ImagePixel> Image2d<P> {
    /// Makes an image that holds a copy of a picture. It needs the `image` feature.
    pub fn from_image(
        queue: &Queue,
        picture: &ImageBuffer<P::Counterpart, impl Deref<Target = [Channel<P>]>>,
    ) -> Result<Self> {
        let size = [picture.width() as usize, picture.height() as usize];
        // A picture's container may be longer than its pixels.
        let channels = size[0] * size[1] * usize::from(<P::Counterpart as image::Pixel>::CHANNEL_COUNT);
        Self::from_slice(queue, size, bytemuck::cast_slice(&picture.as_raw()[..channels]))
    }

    /// Like [`to_vec`](Self::to_vec), as a picture. It needs the `image` feature.
    pub fn to_image(&self) -> Result<ImageBuffer<P::Counterpart, Vec<Channel<P>>>> {
        let channels = bytemuck::cast_slice(&self.to_vec()?).to_vec();
        let [width, height] = self.size().map(|size| u32::try_from(size).unwrap_or(u32::MAX));
        ImageBuffer::from_raw(width, height, channels)
            .ok_or_else(|| Error::Unsupported { message: format!("a picture cannot have size {:?}", self.size()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;

    #[test]
    fn a_picture_keeps_its_rows() -> Result<()> {
        let queue = Queue::new(&Device::best()?)?;
        let picture = ImageBuffer::from_fn(3, 2, |x, y| Rgba([x as u8, y as u8, 5, 6]));
        let image = Image2d::<Normalized<[u8; 4]>>::from_image(&queue, &picture)?;
        assert_eq!((image.size(), image.to_vec()?[4]), ([3, 2], [1, 1, 5, 6]));
        assert_eq!(image.to_image()?, picture);
        Ok(())
    }
}
