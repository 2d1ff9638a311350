//! The arguments of one launch, recorded without the driver or the heap.

use super::{AnyDimensions, Number, Program};
use crate::launch::{Argument, Checking, Request};
use crate::shape::Shape;
use crate::{AsBuffer, AsBufferMut, Event, Image, LocalMem, Pixel, Queue, Result, Sampler};
use bytemuck::Pod;
use std::mem::MaybeUninit;

/// A kernel with `ARGUMENTS` parameters, of which those passed by value take `BYTES` in all, in a
/// program with `CONSTANTS` run-time constants.
///
/// Each setter takes the index of its parameter.
pub struct Call<'a, const ARGUMENTS: usize, const BYTES: usize, const CONSTANTS: usize = 0> {
    queue: &'a Queue,
    program: &'static Program,
    kernel: usize,
    arguments: [Argument<'a>; ARGUMENTS],
    values: [u8; BYTES],
    values_len: usize,
    constants: [Number; CONSTANTS],
}

impl<'a, const ARGUMENTS: usize, const BYTES: usize, const CONSTANTS: usize> Call<'a, ARGUMENTS, BYTES, CONSTANTS> {
    /// Starts a call of the program's kernel with this index.
    #[inline]
    pub fn new(queue: &'a Queue, program: &'static Program, kernel: usize) -> Self {
        Self {
            queue,
            program,
            kernel,
            arguments: [Argument::Unset; ARGUMENTS],
            values: [0; BYTES],
            values_len: 0,
            constants: std::array::from_fn(|index| program.0.constants[index].default),
        }
    }

    /// Sets the program's run-time constant with this index.
    #[inline]
    pub fn constant(mut self, index: usize, value: impl Into<Number>) -> Self {
        self.constants[index] = value.into();
        self
    }

    /// Sets an argument that is passed by value.
    #[inline]
    pub fn value<T: Pod>(mut self, index: usize, value: T) -> Self {
        let (start, end) = (self.values_len, self.values_len + size_of::<T>());
        self.values[start..end].copy_from_slice(bytemuck::bytes_of(&value));
        self.values_len = end;
        self.with(index, Argument::Value { start, end })
    }

    /// Sets a buffer that the kernel cannot write.
    #[inline]
    pub fn buffer<T: Pod>(self, index: usize, buffer: &'a impl AsBuffer<T>) -> Self {
        self.with(index, Argument::buffer(buffer.as_buffer(), false))
    }

    /// Sets a buffer that the kernel may write.
    #[inline]
    pub fn buffer_mut<T: Pod>(self, index: usize, buffer: &'a mut impl AsBufferMut<T>) -> Self {
        self.with(index, Argument::buffer(buffer.as_buffer_mut(), true))
    }

    /// Sets the size of a `__local` argument.
    #[inline]
    pub fn local(self, index: usize, memory: LocalMem) -> Self {
        self.with(index, Argument::Local(memory))
    }

    /// Sets a `read_only` image.
    #[inline]
    pub fn image<S: Shape, P: Pixel>(self, index: usize, image: &'a Image<S, P>) -> Self {
        self.with(index, Argument::image(image, false))
    }

    /// Sets a `write_only` or `read_write` image.
    #[inline]
    pub fn image_mut<S: Shape, P: Pixel>(self, index: usize, image: &'a mut Image<S, P>) -> Self {
        self.with(index, Argument::image(image, true))
    }

    /// Sets a sampler.
    #[inline]
    pub fn sampler(self, index: usize, sampler: &'a Sampler) -> Self {
        self.with(index, Argument::Sampler(sampler))
    }

    /// Sets an argument to the bytes of `value`, as `clSetKernelArg` does.
    ///
    /// # Safety
    ///
    /// The bytes must be a valid value of the parameter, such as the handle of a live pipe. The
    /// caller orders every other use of whatever they refer to.
    #[inline]
    pub unsafe fn raw<T: ?Sized>(self, index: usize, value: &'a T) -> Self {
        let start = std::ptr::from_ref(value).cast::<MaybeUninit<u8>>();
        // SAFETY: these are the bytes of a value that is borrowed for as long.
        let bytes = unsafe { std::slice::from_raw_parts(start, size_of_val(value)) };
        self.with(index, Argument::Raw(bytes))
    }

    /// Builds every program that a launch with these constants could need.
    pub fn build(&self) -> Result<()> {
        self.request().build()
    }

    /// Builds the kernel, and returns the most work-items that its driver promises to run in a group.
    pub fn max_local_size(&self) -> Result<usize> {
        self.request().max_local_size()
    }

    /// Launches the kernel with every access checked or proved in bounds.
    #[inline]
    pub fn launch(&self, global: impl AnyDimensions) -> Result<()> {
        // SAFETY: a checked launch asks nothing of its caller.
        unsafe { self.request().launch(global.grid(), Checking::On) }
    }

    /// Like [`Self::launch`], and returns an event.
    pub fn launch_with_event(&self, global: impl AnyDimensions) -> Result<Event> {
        // SAFETY: a checked launch asks nothing of its caller.
        unsafe { self.request().launch_with_event(global.grid(), Checking::On) }
    }

    /// Launches the kernel as written.
    ///
    /// # Safety
    ///
    /// With these arguments and sizes, the kernel must have no undefined behaviour.
    #[inline]
    pub unsafe fn launch_unchecked(&self, global: impl AnyDimensions) -> Result<()> {
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.request().launch(global.grid(), Checking::Off) }
    }

    /// Like [`Self::launch_unchecked`], and returns an event.
    ///
    /// # Safety
    ///
    /// With these arguments and sizes, the kernel must have no undefined behaviour.
    pub unsafe fn launch_unchecked_with_event(&self, global: impl AnyDimensions) -> Result<Event> {
        // SAFETY: the caller vouches for the kernel.
        unsafe { self.request().launch_with_event(global.grid(), Checking::Off) }
    }

    #[inline]
    fn with(mut self, index: usize, argument: Argument<'a>) -> Self {
        self.arguments[index] = argument;
        self
    }

    #[inline]
    fn request(&self) -> Request<'_> {
        Request {
            queue: self.queue,
            program: &self.program.0,
            kernel: self.kernel,
            arguments: &self.arguments,
            values: &self.values,
            constants: &self.constants,
        }
    }
}
