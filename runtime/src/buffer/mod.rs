//! Typed arrays in a device's memory.

mod borrow;
mod copy;
mod host;
mod map;
mod null;
mod slice;

pub use borrow::{AsBuffer, AsBufferMut};
pub use copy::Rect;
pub(crate) use host::reserve;
pub use map::{Mapped, MappedMut};
pub use null::{BufferMutOrNull, BufferOrNull, Holds, Null};
pub use slice::{Slice, SliceMut};

use crate::driver::{RawMemory, profiler};
use crate::error::{Result, invalid};
use crate::memory::Memory;
use crate::profile::{Transfer, Work};
use crate::queue::Queue;
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// An array of `T` in a device's memory. It is always initialised, and may be empty.
///
/// Lengths and offsets count elements. `T` is any [`Pod`] type: a number, a vector such as
/// [`Float4`](crate::Float4), or a generated struct. To work on part of a buffer, take a
/// [`slice`](Self::slice), which has every method here and is passed to kernels in the same way.
///
/// Transfers run on the queue that the buffer was made on, after all earlier work that uses the
/// buffer on any queue. A read first reports a kernel's fault, if the data could depend on one.
///
/// ```no_run
/// # use cl_kernels::{Buffer, Device, Queue};
/// # let queue = Queue::new(&Device::best()?)?;
/// let mut buffer = Buffer::from_slice(&queue, &[1, 2, 3, 4])?;
/// buffer.slice_mut(2..)?.fill(0)?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 0, 0]);
/// # Ok::<(), cl_kernels::Error>(())
/// ```
pub struct Buffer<T> {
    view: View,
    element: PhantomData<fn() -> T>,
}

/// Some bytes of a buffer's memory, and the queue for their transfers.
///
/// Views can alias even in safe code, so soundness rests on the memory's own lock and not on borrows.
#[derive(Clone)]
pub(crate) struct View {
    pub memory: Arc<Memory>,
    pub queue: Queue,
    pub offset: usize,
    pub len: usize,
    /// It comes from `split_at_mut`, so other parts of the memory can be in use at the same time.
    pub is_split: bool,
}

// What does not depend on the element type is here, so that users' crates do not compile it again for each.
impl View {
    fn whole(memory: Memory) -> Self {
        let (queue, len) = (memory.home.clone(), memory.len);
        Self { memory: Arc::new(memory), queue, offset: 0, len, is_split: false }
    }

    /// The caller must write every byte before the user sees it.
    fn uninitialised(queue: &Queue, len: usize) -> Result<Self> {
        // OpenCL has no empty buffers.
        let size = if len == 0 { 128 } else { len };
        let raw = RawMemory::allocate(queue.device().context()?, cl3::memory::CL_MEM_READ_WRITE, size)?;
        Ok(Self::whole(Memory::new(queue, raw, len)))
    }

    fn with_bytes(queue: &Queue, bytes: &[u8]) -> Result<Self> {
        let len = bytes.len();
        if len == 0 || queue.device().stages(len) {
            let view = Self::uninitialised(queue, len)?;
            view.upload(bytes)?;
            return Ok(view);
        }
        crate::trace::span!("upload", bytes = len);
        let upload = || RawMemory::with_bytes(queue.device().context()?, bytes);
        let raw = profiler::on_host(queue.raw(), Work::Transfer(Transfer::Upload, len), upload)?;
        let mut memory = Memory::new(queue, raw, len);
        *memory.may_be_on_host.get_mut() = true;
        Ok(Self::whole(memory))
    }

    /// A power of two that divides the address that a kernel sees: that of the memory, a sub-buffer or a copy.
    #[inline]
    pub fn alignment(&self) -> usize {
        1 << self.memory.alignment.trailing_zeros()
    }
}

impl<T: Pod> Buffer<T> {
    /// Makes a buffer of `len` elements whose bytes are all zero.
    pub fn zeroed(queue: &Queue, len: usize) -> Result<Self> {
        Self::filled(queue, len, T::zeroed())
    }

    /// Makes a buffer of `len` copies of `value`.
    pub fn filled(queue: &Queue, len: usize, value: T) -> Result<Self> {
        let mut buffer = Self::uninitialised(queue, len)?;
        buffer.fill(value)?;
        Ok(buffer)
    }

    /// Makes a buffer that holds a copy of `data`. For text, pass `text.as_bytes()`.
    pub fn from_slice(queue: &Queue, data: &[T]) -> Result<Self> {
        queue.device().allocation_size(data.len(), size_of::<T>())?;
        Ok(Self::from_view(View::with_bytes(queue, bytemuck::cast_slice(data))?))
    }

    /// Makes a buffer with the same elements, on the same queue. It only enqueues the copy.
    pub fn try_clone(&self) -> Result<Self> {
        let mut clone = Self::uninitialised(self.queue(), self.len())?;
        clone.copy_from(self)?;
        Ok(clone)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.view.len / size_of::<T>()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.view.len == 0
    }

    /// The queue that its transfers run on.
    pub fn queue(&self) -> &Queue {
        &self.view.queue
    }

    /// Runs its later transfers on another queue of the same device.
    pub fn set_queue(&mut self, queue: &Queue) -> Result<()> {
        crate::queue::same_device(queue, self.queue()).map_err(|error| error.within("the buffer"))?;
        self.view.queue = queue.clone();
        Ok(())
    }

    /// The caller must write every element before the user sees it.
    fn uninitialised(queue: &Queue, len: usize) -> Result<Self> {
        let bytes = queue.device().allocation_size(len, size_of::<T>())?;
        Ok(Self::from_view(View::uninitialised(queue, bytes)?))
    }

    pub(crate) fn from_memory(memory: Memory) -> Self {
        Self::from_view(View::whole(memory))
    }

    fn from_view(view: View) -> Self {
        const { assert!(size_of::<T>() > 0, "a buffer's elements cannot be zero-sized") };
        Self { view, element: PhantomData }
    }

    #[inline]
    pub(crate) fn view(&self) -> &View {
        &self.view
    }

    fn expect_len(&self, what: &str, len: usize) -> Result<()> {
        if len != self.len() {
            invalid!("the buffer has {} elements, but {what} has {len}; take a slice of the longer one", self.len());
        }
        Ok(())
    }
}

impl<T: Pod> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, device) = (std::any::type_name::<T>(), self.queue().device().name());
        write!(f, "Buffer<{element}> of {} elements on {device}", self.len())
    }
}
