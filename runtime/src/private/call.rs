//! The arguments of one launch, recorded without the driver or the heap.

use super::{AnyDimensions, Program};
use crate::buffer::{BufferMutOrNull, BufferOrNull};
use crate::error::Result;
use crate::event::Event;
use crate::image::shape::Shape;
use crate::image::{Image, Pixel};
use crate::launch::{Argument, Checking, Kernels, Request};
use crate::queue::Queue;
use crate::range::LocalMem;
use crate::sampler::Sampler;
use bytemuck::Pod;
use cl_kernels_description::{Id, KernelId, Number};
use std::sync::Arc;

/// A kernel with `ARGUMENTS` parameters, of which those passed by value take `BYTES` in all, in a
/// program with at most `CONSTANTS` run-time constants.
///
/// Each setter takes the index of its parameter.
pub struct Call<'a, const ARGUMENTS: usize, const BYTES: usize, const CONSTANTS: usize = 0> {
    queue: &'a Queue,
    program: &'a Program,
    kernel: usize,
    arguments: [Argument<'a>; ARGUMENTS],
    values: [u8; BYTES],
    values_len: usize,
    constants: [Option<Number>; CONSTANTS],
}

impl<'a, const ARGUMENTS: usize, const BYTES: usize, const CONSTANTS: usize> Call<'a, ARGUMENTS, BYTES, CONSTANTS> {
    /// Starts a call of the program's kernel with this index.
    #[inline]
    pub fn new(queue: &'a Queue, program: &'a Program, kernel: usize) -> Self {
        Self {
            queue,
            program,
            kernel,
            arguments: [Argument::Unset; ARGUMENTS],
            values: [0; BYTES],
            values_len: 0,
            constants: [None; CONSTANTS],
        }
    }

    /// A copy. It borrows this call, so that it can do nothing with the arguments that a launch of this one cannot.
    #[inline]
    pub fn again(&self) -> Call<'_, ARGUMENTS, BYTES, CONSTANTS> {
        Call { ..*self }
    }

    /// Sets the program's run-time constant with this index.
    #[inline]
    pub fn constant(mut self, index: usize, value: impl Into<Number>) -> Self {
        self.constants[index] = Some(value.into());
        self
    }

    /// Sets an argument that is passed by value.
    #[inline]
    pub fn value<T: Pod>(mut self, index: usize, value: T) -> Self {
        let start = match self.arguments[index] {
            Argument::Value { start, .. } => start,
            _ => self.values_len,
        };
        let end = start + size_of::<T>();
        self.values[start..end].copy_from_slice(bytemuck::bytes_of(&value));
        self.values_len = self.values_len.max(end);
        self.with(index, Argument::Value { start, end })
    }

    /// Sets a buffer that the kernel cannot write.
    #[inline]
    pub fn buffer<T: Pod>(self, index: usize, buffer: &'a impl BufferOrNull<T>) -> Self {
        self.with(index, buffer.buffer_or_none().map_or(Argument::Null, |buffer| Argument::buffer(buffer, false)))
    }

    /// Sets a buffer that the kernel may write.
    #[inline]
    pub fn buffer_mut<T: Pod>(self, index: usize, buffer: &'a mut impl BufferMutOrNull<T>) -> Self {
        self.with(index, buffer.buffer_mut_or_none().map_or(Argument::Null, |buffer| Argument::buffer(buffer, true)))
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
        self.with(index, Argument::raw(value))
    }

    /// Builds the kernel as written, and with the fewest checks.
    pub fn build(&self) -> Result<()> {
        self.with_request(|kernels, request| kernels.build(request))
    }

    /// Builds the kernel, and returns the most work-items that its driver promises to run in a group.
    pub fn max_local_size(&self) -> Result<usize> {
        self.with_request(|kernels, request| kernels.max_local_size(request))
    }

    /// Launches the kernel with every access checked or proved in bounds.
    #[inline]
    pub fn launch(&self, global: impl AnyDimensions) -> Result<()> {
        // SAFETY: a checked launch asks nothing of its caller.
        self.with_request(|kernels, request| unsafe { kernels.launch(request, global.grid(), Checking::On) })
    }

    /// Like [`Self::launch`], and returns an event.
    pub fn launch_with_event(&self, global: impl AnyDimensions) -> Result<Event> {
        // SAFETY: a checked launch asks nothing of its caller.
        self.with_request(|kernels, request| unsafe { kernels.launch_with_event(request, global.grid(), Checking::On) })
    }

    /// Launches the kernel as written.
    ///
    /// # Safety
    ///
    /// With these arguments and sizes, the kernel must have no undefined behaviour.
    #[inline]
    pub unsafe fn launch_unchecked(&self, global: impl AnyDimensions) -> Result<()> {
        // SAFETY: the caller vouches for the kernel.
        self.with_request(|kernels, request| unsafe { kernels.launch(request, global.grid(), Checking::Off) })
    }

    /// Like [`Self::launch_unchecked`], and returns an event.
    ///
    /// # Safety
    ///
    /// With these arguments and sizes, the kernel must have no undefined behaviour.
    pub unsafe fn launch_unchecked_with_event(&self, global: impl AnyDimensions) -> Result<Event> {
        // SAFETY: the caller vouches for the kernel.
        self.with_request(|kernels, request| unsafe {
            kernels.launch_with_event(request, global.grid(), Checking::Off)
        })
    }

    #[inline]
    fn with(mut self, index: usize, argument: Argument<'a>) -> Self {
        self.arguments[index] = argument;
        self
    }

    #[inline]
    fn with_request<T>(&self, then: impl FnOnce(&Arc<Kernels>, &Request<'_>) -> Result<T>) -> Result<T> {
        let (kernel, mut constants) = (KernelId::at(self.kernel), [Number::Signed(0); CONSTANTS]);
        let (program, signature, constants) = self.program.resolve(kernel, &self.constants, &mut constants)?;
        let Self { queue, arguments, values, .. } = self;
        then(program, &Request { queue, kernel, signature, arguments, values, constants })
    }
}
