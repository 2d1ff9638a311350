//! The `ndarray` crate's arrays. Elements lie in row-major order, whatever an array's own layout.

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::image::{Image2d, Image3d, Pixel};
use crate::queue::Queue;
use bytemuck::Pod;
use ndarray::{Array, Array2, Array3, ArrayRef, ArrayRef2, ArrayRef3, Dimension, IntoDimension};
use std::borrow::Cow;

fn elements<T: Pod, D: Dimension>(array: &ArrayRef<T, D>) -> Cow<'_, [T]> {
    array.as_slice().map_or_else(|| array.iter().copied().collect(), Cow::Borrowed)
}

fn shaped<T, D: Dimension>(shape: D, elements: Vec<T>) -> Result<Array<T, D>> {
    let len = elements.len();
    Array::from_shape_vec(shape.clone(), elements)
        .map_err(|_| Error::Invalid { message: format!("{len} elements do not make an array of shape {shape:?}") })
}

impl<T: Pod> Buffer<T> {
    /// Makes a buffer of an array's elements, in row-major order. It needs the `ndarray` feature.
    pub fn from_ndarray<D: Dimension>(queue: &Queue, array: &ArrayRef<T, D>) -> Result<Self> {
        Self::from_slice(queue, &elements(array))
    }

    /// Like [`to_vec`](Self::to_vec), as an array of this shape. It needs the `ndarray` feature.
    pub fn to_ndarray<S: IntoDimension>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        shaped(shape.into_dimension(), self.to_vec()?)
    }
}

impl<P: Pixel> Image2d<P> {
    /// Makes an image of an array that is indexed `[y, x]`. It needs the `ndarray` feature.
    pub fn from_ndarray(queue: &Queue, array: &ArrayRef2<P::Data>) -> Result<Self> {
        Self::from_slice(queue, [array.ncols(), array.nrows()], &elements(array))
    }

    /// Like [`to_vec`](Self::to_vec), indexed `[y, x]`. It needs the `ndarray` feature.
    pub fn to_ndarray(&self) -> Result<Array2<P::Data>> {
        let [width, height] = self.size();
        shaped([height, width].into_dimension(), self.to_vec()?)
    }
}

impl<P: Pixel> Image3d<P> {
    /// Makes an image of an array that is indexed `[z, y, x]`. It needs the `ndarray` feature.
    pub fn from_ndarray(queue: &Queue, array: &ArrayRef3<P::Data>) -> Result<Self> {
        let (depth, height, width) = array.dim();
        Self::from_slice(queue, [width, height, depth], &elements(array))
    }

    /// Like [`to_vec`](Self::to_vec), indexed `[z, y, x]`. It needs the `ndarray` feature.
    pub fn to_ndarray(&self) -> Result<Array3<P::Data>> {
        let [width, height, depth] = self.size();
        shaped([depth, height, width].into_dimension(), self.to_vec()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;

    #[test]
    fn arrays_keep_their_indices() -> Result<()> {
        let queue = Queue::new(&Device::best()?)?;
        let array = ndarray::array![[1, 2, 3], [4, 5, 6]];
        let buffer = Buffer::from_ndarray(&queue, &array.t())?;
        assert_eq!(buffer.to_vec()?, [1, 4, 2, 5, 3, 6]);
        assert_eq!(buffer.to_ndarray([3, 2])?, array.t());
        let refusal = buffer.to_ndarray([4, 2]).unwrap_err().to_string();
        assert_eq!(refusal, "6 elements do not make an array of shape [4, 2]");

        let flat = array.mapv(|value| [value; 4]);
        let image = Image2d::<[i32; 4]>::from_ndarray(&queue, &flat)?;
        assert_eq!((image.size(), image.to_ndarray()?), ([3, 2], flat));
        let deep = Array3::from_shape_fn([2, 3, 4], |(z, y, x)| [x as u8, y as u8, z as u8, 0]);
        let volume = Image3d::<[u8; 4]>::from_ndarray(&queue, &deep)?;
        assert_eq!((volume.size(), volume.to_ndarray()?), ([4, 3, 2], deep));
        Ok(())
    }
}
