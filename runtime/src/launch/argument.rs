//! A kernel's parameters, and the arguments given for them.

use super::{Checking, Request};
use crate::buffer::View;
use crate::error::{invalid, unsupported};
use crate::image::Untyped;
use crate::ledger::{Access, same_device};
use crate::shape::Shape;
use crate::{Buffer, Image, LocalMem, Pixel, Result, Sampler};
use bytemuck::Pod;
use cl_kernels_description::{self as description, Parameter, ParameterKind as Kind, PixelUses};
use std::mem::MaybeUninit;

/// What a setter was given.
#[derive(Clone, Copy)]
pub(crate) enum Argument<'a> {
    Unset,
    /// A range of the call's bytes.
    Value {
        start: usize,
        end: usize,
    },
    Buffer {
        view: &'a View,
        writes: bool,
    },
    Local(LocalMem),
    Image {
        image: &'a Untyped,
        writes: bool,
    },
    Sampler(&'a Sampler),
    Raw(&'a [MaybeUninit<u8>]),
}

impl<'a> Argument<'a> {
    #[inline]
    pub fn buffer<T: Pod>(buffer: &'a Buffer<T>, writes: bool) -> Self {
        Self::Buffer { view: buffer.view(), writes }
    }

    #[inline]
    pub fn image<S: Shape, P: Pixel>(image: &'a Image<S, P>, writes: bool) -> Self {
        Self::Image { image: &image.untyped, writes }
    }

    #[inline]
    pub fn access(&self) -> Option<Access<'a>> {
        match *self {
            Self::Buffer { view, writes, .. } => Some(Access { memory: &view.memory, writes }),
            Self::Image { image, writes } => Some(Access { memory: &image.memory, writes }),
            _ => None,
        }
    }

    /// The size of the memory behind a pointer. One too large to count is `usize::MAX`.
    #[inline]
    pub(super) fn bytes(&self, parameter: &Parameter) -> Option<usize> {
        match (self, parameter.kind) {
            (Self::Buffer { view, .. }, _) => Some(view.len),
            (Self::Local(LocalMem(count)), Kind::Local { element_bytes }) => {
                Some(count.saturating_mul(element_bytes.try_into().unwrap_or(usize::MAX)))
            }
            _ => None,
        }
    }
}

impl Request<'_> {
    /// Checks each argument against its parameter and the device.
    pub(super) fn check_arguments(&self, checking: Checking) -> Result<()> {
        let parameters = &*self.signature.parameters;
        if parameters.len() != self.arguments.len() {
            invalid!("it takes {} arguments, not {}", parameters.len(), self.arguments.len());
        }
        for (parameter, argument) in parameters.iter().zip(self.arguments) {
            self.check_argument(parameter.kind, argument, checking)
                .and_then(|()| self.check_restrict(parameter, argument, parameters))
                .map_err(|error| error.within(format_args!("argument `{}`", parameter.name)))?;
        }
        Ok(())
    }

    /// C leaves it undefined to write memory that a `restrict` pointer shares with another.
    #[inline]
    fn check_restrict(&self, own: &Parameter, argument: &Argument<'_>, parameters: &[Parameter]) -> Result<()> {
        let (Kind::Buffer { is_restrict: true, .. }, &Argument::Buffer { view, writes }) = (own.kind, argument) else {
            return Ok(());
        };
        for (parameter, other) in parameters.iter().zip(self.arguments) {
            if let &Argument::Buffer { view: theirs, writes: also_writes, .. } = other
                && view.memory.id == theirs.memory.id
                && !std::ptr::eq(own, parameter)
                && (writes || also_writes)
                && view.offset.max(theirs.offset) < (view.offset + view.len).min(theirs.offset + theirs.len)
            {
                invalid!(
                    "it is `restrict`, so it cannot share memory with `{}`; pass separate buffers",
                    parameter.name
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn check_argument(&self, kind: Kind, argument: &Argument<'_>, checking: Checking) -> Result<()> {
        let device = self.queue.device();
        match (kind, *argument) {
            (Kind::Value { bytes }, Argument::Value { start, end }) if (end - start) as u64 == bytes => {}
            (Kind::Buffer { is_constant, is_written, align, .. }, Argument::Buffer { view, writes })
                if writes || !is_written =>
            {
                same_device(self.queue, &view.queue)?;
                if is_written && !view.memory.kernels_may_write {
                    invalid!("the kernel writes it, but the buffer was made with CL_MEM_READ_ONLY");
                }
                let (len, limit) = (view.len, device.info().constant_memory);
                if is_constant && len as u64 > limit {
                    unsupported!(
                        "it takes {len} bytes of constant memory, but {} allows {limit}; pass a \
                         smaller buffer, or make the parameter `__global const`",
                        device.name()
                    );
                }
                if checking == Checking::On && (view.alignment() as u64) < align {
                    unsupported!(
                        "its elements must be aligned to {align} bytes, but the buffer is only known to be aligned to {}",
                        view.alignment()
                    );
                }
            }
            (Kind::Local { .. }, Argument::Local(LocalMem(0))) => {
                invalid!("local memory cannot have zero elements")
            }
            (Kind::Image { access, uses }, Argument::Image { image, writes })
                if writes || access == description::Access::ReadOnly =>
            {
                same_device(self.queue, &image.memory.home)?;
                check_format(image, access != description::Access::ReadOnly, uses)?;
            }
            (Kind::Sampler, Argument::Sampler(sampler)) => {
                if sampler.device != *device {
                    invalid!(
                        "the sampler belongs to another device ({}); make one on this queue",
                        sampler.device.name()
                    );
                }
            }
            (Kind::Local { .. }, Argument::Local(_)) | (Kind::Raw, Argument::Raw(_)) => {}
            _ => invalid!("it is not set, or does not fit the parameter"),
        }
        Ok(())
    }
}

fn check_format(image: &Untyped, written: bool, uses: PixelUses) -> Result<()> {
    let format = image.format;
    let families = [
        (uses.float, "f", "float or `Normalized`"),
        (uses.signed, "i", "signed integer"),
        (uses.unsigned, "ui", "unsigned integer"),
    ];
    let mut called = families.iter().filter(|(is_called, ..)| *is_called);
    if called.clone().any(|(_, suffix, _)| *suffix == format.suffix) {
        return Ok(());
    }
    let Some((_, used, wanted)) = called.next() else { return Ok(()) };
    let function = if written { "write_image" } else { "read_image" };
    invalid!(
        "the kernel calls `{function}{used}`, which needs {wanted} pixels, but the image's are `{}`, \
         which are for `{function}{}`",
        format.name,
        format.suffix
    )
}
