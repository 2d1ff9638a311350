//! Moving between this crate's objects and `opencl3`'s.
//!
//! Each conversion takes a new reference to the same OpenCL object, so both sides stay usable and
//! can be dropped in any order.

use crate::buffer::Buffer;
use crate::device::Device;
use crate::driver::{RawContext, RawMemory, RawQueue, query};
use crate::error::{Result, invalid};
use crate::event::Event;
use crate::image::shape::Shape;
use crate::image::{Image, Pixel};
use crate::memory::Memory;
use crate::queue::Queue;
use crate::sampler::Sampler;
use bytemuck::Pod;
use cl3::command_queue::*;
use cl3::memory::*;
use opencl3::command_queue::CommandQueue;
use opencl3::memory::ClMem;
use std::mem::ManuallyDrop;

impl Device {
    /// The same device in `opencl3`.
    pub fn to_opencl3(&self) -> opencl3::device::Device {
        opencl3::device::Device::new(self.id())
    }

    /// The context that holds the device's queues and memory, for making `opencl3` objects in it.
    pub fn opencl3_context(&self) -> Result<opencl3::context::Context> {
        Ok(opencl3::context::Context::new(ManuallyDrop::new(self.context()?.clone()).get(), &[self.id()]))
    }
}

impl Queue {
    /// Wraps an in-order `opencl3` queue, in whatever context it has: one that shares with OpenGL, say.
    ///
    /// # Safety
    ///
    /// `queue` must hold a valid handle, which `opencl3` does not ensure.
    pub unsafe fn from_opencl3(queue: &CommandQueue) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let raw = unsafe { RawQueue::retain(queue.get()) };
        // SAFETY: the queue is live.
        let ask = |name| unsafe { query!(clGetCommandQueueInfo(raw.get(), name)) };
        let properties = ask(CL_QUEUE_PROPERTIES)?.value::<u64>();
        if properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            invalid!("an out-of-order queue cannot be wrapped; use several in-order queues instead");
        }
        let (context, id) = (ask(CL_QUEUE_CONTEXT)?.handle(), ask(CL_QUEUE_DEVICE)?.handle());
        // SAFETY: a queue keeps its context alive, and its device is in that context.
        let device = unsafe { crate::device::wrap(RawContext::retain(context), id) }?;
        Self::from_raw(device, raw, properties, true, None)
    }

    /// The same queue in `opencl3`. Commands from both sides run in one order.
    pub fn to_opencl3(&self) -> CommandQueue {
        CommandQueue::new(ManuallyDrop::new(self.raw().clone()).get(), 3)
    }
}

impl<T: Pod> Buffer<T> {
    /// Wraps an `opencl3` buffer from the queue's context.
    ///
    /// # Safety
    ///
    /// - `buffer` must hold a valid handle, and its elements must be written before they are read.
    /// - The runtime cannot see other uses of the same memory, through `opencl3` or another wrapper.
    ///   They must be on `queue` while the result is used only there, or be ordered by waiting;
    ///   and they must not conflict with a mapping.
    /// - A `CL_MEM_WRITE_ONLY` buffer must not be passed to a kernel that reads it.
    pub unsafe fn from_opencl3(queue: &Queue, buffer: &opencl3::memory::Buffer<T>) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let raw = unsafe { RawMemory::retain(buffer.get()) };
        // SAFETY: the buffer is live.
        let ask = |name| unsafe { query!(clGetMemObjectInfo(raw.get(), name)) };
        if ask(CL_MEM_CONTEXT)?.handle() != queue.device().context()?.get() {
            invalid!("the buffer belongs to another context than the queue; wrap a queue of its own context");
        }
        let (len, flags) = (ask(CL_MEM_SIZE)?.value::<usize>(), ask(CL_MEM_FLAGS)?.value::<u64>());
        if !len.is_multiple_of(size_of::<T>()) {
            invalid!("a buffer of {len} bytes is not a whole number of `{}`", std::any::type_name::<T>());
        }
        let (root, start) = (ask(CL_MEM_ASSOCIATED_MEMOBJECT)?.handle(), ask(CL_MEM_OFFSET)?.value());
        let host = (flags & CL_MEM_USE_HOST_PTR != 0).then(|| ask(CL_MEM_HOST_PTR)).transpose()?;
        let mut memory = Memory::new(queue, raw, len);
        // SAFETY: a sub-buffer keeps its parent alive.
        memory.parent = (!root.is_null()).then(|| (unsafe { RawMemory::retain(root) }, start));
        memory.kernels_may_write = flags & CL_MEM_READ_ONLY == 0;
        if let Some(host) = host {
            memory.alignment = 1 << (host.value::<usize>() | memory.alignment).trailing_zeros();
        }
        *memory.may_be_on_host.get_mut() = true;
        Ok(Self::from_memory(memory))
    }

    /// The same memory in `opencl3`; for a slice, a sub-buffer.
    ///
    /// The runtime cannot see what is done with it, so use it on the buffer's own queue, or wait.
    /// Call [`Queue::finish`] before reading it there, to hear of any fault.
    ///
    /// # Errors
    ///
    /// For an empty buffer, which OpenCL does not have, and for a slice that is not aligned.
    pub fn to_opencl3(&self) -> Result<opencl3::memory::Buffer<T>> {
        if self.is_empty() {
            invalid!("an empty buffer has no OpenCL object");
        }
        let raw = self.view().exported_sub_buffer()?.unwrap_or_else(|| self.view().memory.raw.clone());
        Ok(opencl3::memory::Buffer::new(ManuallyDrop::new(raw).get()))
    }
}

impl<S: Shape, P: Pixel> Image<S, P> {
    /// The same image in `opencl3`, on the terms of [`Buffer::to_opencl3`].
    pub fn to_opencl3(&self) -> opencl3::memory::Image {
        opencl3::memory::Image::new(ManuallyDrop::new(self.untyped.memory.raw.clone()).get())
    }
}

impl Sampler {
    /// The same sampler in `opencl3`.
    pub fn to_opencl3(&self) -> opencl3::memory::Sampler {
        opencl3::memory::Sampler::new(ManuallyDrop::new(self.raw.clone()).get())
    }
}

impl Event {
    /// An `opencl3` event that ends when this one does. Waiting on it reports no fault.
    pub fn to_opencl3(&self) -> opencl3::event::Event {
        opencl3::event::Event::new(ManuallyDrop::new(self.raw().clone()).get())
    }
}
