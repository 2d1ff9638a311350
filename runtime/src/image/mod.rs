//! Images: making them.

mod copy;
mod formats;
mod pixel;
pub mod shape;
mod transfer;

pub(crate) use pixel::sealed::Format;
pub use pixel::{Normalized, Pixel};

use crate::device::Device;
use crate::driver::profiler;
use crate::driver::{RawMemory, create};
use crate::error::{Result, invalid, unsupported};
use crate::memory::Memory;
use crate::profile::{Transfer, Work};
use crate::queue::{Queue, same_device};
use crate::range::pad;
use cl3::memory::{
    CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE2D_ARRAY,
    CL_MEM_READ_ONLY, CL_MEM_READ_WRITE,
};
use formats::Support;
use shape::Shape;
use std::fmt;
use std::marker::PhantomData;

static ORIGIN: [usize; 3] = [0; 3];

/// An image in a device's memory, with shape `S` and [`Pixel`] format `P`. It is always initialised.
///
/// On the host its pixels lie row by row, then layer by layer, with no gaps. Transfers run on the
/// queue that it was made on, and are ordered and report faults as a [`Buffer`](crate::Buffer)'s do.
///
/// ```no_run
/// # use cl_kernels::{Device, Image2d, Normalized, Queue};
/// # let queue = Queue::new(&Device::best()?)?;
/// let red = [255, 0, 0, 255];
/// let photo = Image2d::<Normalized<[u8; 4]>>::from_slice(&queue, [2, 3], &[red; 6])?;
/// assert_eq!(photo.to_vec()?[5], red);
/// # Ok::<(), cl_kernels::Error>(())
/// ```
pub struct Image<S: Shape, P> {
    pub(crate) untyped: Untyped,
    size: S::Size,
    pixel: PhantomData<fn() -> P>,
}

/// What a launch needs to know of any image.
pub(crate) struct Untyped {
    pub memory: Memory,
    /// The queue for its transfers.
    queue: Queue,
    pub format: Format,
    /// The size, with 1 for unused coordinates.
    pub extent: [usize; 3],
    /// Whether it can be a `read_write` argument.
    pub allows_read_write: bool,
}

/// An `image1d_t`, of size `[width]`.
pub type Image1d<P> = Image<shape::D1, P>;
/// An `image1d_array_t`, of size `[width, layers]`.
pub type Image1dArray<P> = Image<shape::D1Array, P>;
/// An `image1d_buffer_t`, of size `[width]`.
pub type Image1dBuffer<P> = Image<shape::D1Buffer, P>;
/// An `image2d_t`, of size `[width, height]`.
pub type Image2d<P> = Image<shape::D2, P>;
/// An `image2d_array_t`, of size `[width, height, layers]`.
pub type Image2dArray<P> = Image<shape::D2Array, P>;
/// An `image3d_t`, of size `[width, height, depth]`.
pub type Image3d<P> = Image<shape::D3, P>;

impl<S: Shape, P: Pixel> Image<S, P> {
    /// Makes an image whose channels are all zero.
    ///
    /// # Errors
    ///
    /// If a size is zero or beyond the device's limit, or the device lacks the format.
    pub fn zeroed(queue: &Queue, size: S::Size) -> Result<Self> {
        let (count, support) = Self::check(queue.device(), size)?;
        // From the host, because drivers' own fills are wrong for some formats.
        match bytemuck::try_zeroed_vec(count) {
            Ok(zeros) => Self::create(queue, size, support, &zeros),
            Err(()) => unsupported!("the host has no room for an image of {size:?} pixels"),
        }
    }

    /// Makes an image that holds a copy of `pixels`.
    ///
    /// # Errors
    ///
    /// As for [`zeroed`](Self::zeroed), and if the number of pixels does not fit the size.
    pub fn from_slice(queue: &Queue, size: S::Size, pixels: &[P::Data]) -> Result<Self> {
        let (_, support) = Self::check(queue.device(), size)?;
        expect_pixels(size.as_ref(), "the slice", pixels.len())?;
        Self::create(queue, size, support, pixels)
    }

    /// Makes an image with the same pixels, on the same queue.
    pub fn try_clone(&self) -> Result<Self> {
        let mut clone = Self::zeroed(self.queue(), self.size)?;
        clone.copy_from(self)?;
        Ok(clone)
    }

    /// The number of pixels along each coordinate.
    pub fn size(&self) -> S::Size {
        self.size
    }

    /// The queue that its transfers run on.
    pub fn queue(&self) -> &Queue {
        &self.untyped.queue
    }

    /// Runs its later transfers on another queue of the same device.
    pub fn set_queue(&mut self, queue: &Queue) -> Result<()> {
        same_device(queue, self.queue()).map_err(|error| error.within("the image"))?;
        self.untyped.queue = queue.clone();
        Ok(())
    }

    /// Returns the number of pixels and what kernels can do with them, if the device can hold such an image.
    fn check(device: &Device, size: S::Size) -> Result<(usize, Support)> {
        require_images(device)?;
        let (size, kind, name) = (size.as_ref(), S::NAME, device.name());
        if size.contains(&0) {
            invalid!("an image cannot be empty, but its size is {size:?}");
        }
        let limit = &shape::limit(S::TYPE, device.info())[..size.len()];
        if size.iter().zip(limit).any(|(size, limit)| size > limit) {
            unsupported!("an `{kind}` of size {size:?} is too large: the limit on {name} is {limit:?}");
        }
        let (format, context) = (P::FORMAT.name, device.context()?.get());
        let listed = |flags| cl3::memory::get_supported_image_formats(context, flags, S::TYPE).unwrap_or_default();
        let Some(support) = Support::of(&P::FORMAT, listed) else {
            if listed(CL_MEM_READ_ONLY).is_empty() {
                unsupported!("{name} has no pixel format at all for an `{kind}`; use another shape or a buffer");
            }
            unsupported!(
                "{name} does not support the pixel format `{format}` for an `{kind}`; formats with \
                 four channels are the most widely supported"
            );
        };
        let count = size.iter().fold(1, |count: usize, size| count.saturating_mul(*size));
        device.allocation_size(count, size_of::<P::Data>())?;
        Ok((count, support))
    }

    /// The size has been checked, and `pixels` fits it.
    fn create(queue: &Queue, size: S::Size, support: Support, pixels: &[P::Data]) -> Result<Self> {
        let bytes: &[u8] = bytemuck::cast_slice(pixels);
        crate::trace::span!("upload", bytes = bytes.len());
        let context = queue.device().context()?;
        let extent = pad(size.as_ref(), 1);
        let mut descriptor = shape::descriptor(S::TYPE, extent);
        let format = cl3::types::cl_image_format {
            image_channel_order: P::FORMAT.order,
            image_channel_data_type: P::FORMAT.channel_type,
        };
        let mut parent = None;
        let access = if support.write { CL_MEM_READ_WRITE } else { CL_MEM_READ_ONLY };
        let is_written_later = queue.device().quirks().truncates_image_arrays
            && [CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY].contains(&S::TYPE);
        let (flags, host) = if S::TYPE == CL_MEM_OBJECT_IMAGE1D_BUFFER {
            descriptor.buffer = parent.insert((RawMemory::with_bytes(context, bytes)?, 0)).0.get();
            (access, std::ptr::null_mut())
        } else if is_written_later {
            (access, std::ptr::null_mut())
        } else {
            (access | CL_MEM_COPY_HOST_PTR, bytes.as_ptr().cast_mut().cast())
        };
        // SAFETY: the driver reads the described number of pixels, during the call only, and the
        // new image is ours.
        let create = || unsafe {
            Ok(RawMemory::own(create!(clCreateImage(
                context.get(),
                flags,
                &raw const format,
                &raw const descriptor,
                host
            ))?))
        };
        let upload = Work::Transfer(Transfer::Upload, bytes.len());
        let raw = if is_written_later { create() } else { profiler::on_host(queue.raw(), upload, create) }?;
        let mut memory = Memory::new(queue, raw, bytes.len());
        memory.parent = parent;
        memory.kernels_may_write = support.write;
        let untyped =
            Untyped { memory, queue: queue.clone(), format: P::FORMAT, extent, allows_read_write: support.read_write };
        let mut image = Self { untyped, size, pixel: PhantomData };
        if is_written_later {
            image.write(pixels)?;
        }
        Ok(image)
    }
}

pub(crate) fn require_images(device: &Device) -> Result<()> {
    if !device.has_images() {
        unsupported!("{} does not support images; choose another device with CL_KERNELS_DEVICE", device.name());
    }
    Ok(())
}

/// The size is that of an image that a device can hold.
fn expect_pixels(size: &[usize], what: &str, len: usize) -> Result<()> {
    let count: usize = size.iter().product();
    if len != count {
        invalid!("an image of size {size:?} has {count} pixels, but {what} has {len}");
    }
    Ok(())
}

impl<S: Shape, P: Pixel> fmt::Debug for Image<S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, format, device) = (S::NAME, P::FORMAT.name, self.queue().device().name());
        write!(f, "{kind} of {:?} `{format}` pixels on {device}", self.size)
    }
}
