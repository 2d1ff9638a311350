//! One call of a kernel, and the checks of its arguments.

use super::argument::Argument;
use crate::error::{Result, invalid, unsupported};
use crate::image::Untyped;
use crate::plan;
use crate::queue::{Queue, same_device};
use crate::range::LocalMem;
use cl_kernels_description::{Access, Kernel, KernelId, Number, Parameter, ParameterKind as Kind, PixelUses};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Checking {
    On,
    Off,
}

/// A call without its sizes or const parameters, so that launching is compiled once.
pub(crate) struct Request<'a> {
    pub queue: &'a Queue,
    pub kernel: KernelId,
    pub signature: &'a Kernel,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [u8],
    pub constants: &'a [Number],
}

impl Request<'_> {
    /// Checks each argument against its parameter and the device.
    #[inline]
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

    /// The kernel has `own` bytes of `__local` variables, and its form `added` more.
    pub(super) fn check_local_memory(&self, own: u64, added: u64) -> Result<()> {
        let all = self.signature.parameters.iter().zip(self.arguments);
        let locals = all.filter(|(parameter, _)| matches!(parameter.kind, Kind::Local { .. }));
        let sizes =
            locals.map(|(parameter, argument)| (&*parameter.name, argument.bytes(parameter).unwrap_or(0) as u64));
        plan::check_local_memory(self.queue.device().info(), sizes, own, added)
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
                if writes || access == Access::ReadOnly =>
            {
                same_device(self.queue, &image.memory.home)?;
                check_access(image, access)?;
                check_format(image, access != Access::ReadOnly, uses)?;
            }
            (Kind::Sampler, Argument::Sampler(sampler)) => {
                if sampler.device != *device {
                    invalid!(
                        "the sampler belongs to another device ({}); make one on this queue",
                        sampler.device.name()
                    );
                }
            }
            (Kind::Buffer { .. }, Argument::Null)
            | (Kind::Local { .. }, Argument::Local(_))
            | (Kind::Raw, Argument::Raw(_)) => {}
            _ => invalid!("it is not set, or does not fit the parameter"),
        }
        Ok(())
    }
}

fn check_access(image: &Untyped, access: Access) -> Result<()> {
    let (format, device) = (image.format.name, image.memory.home.device().name());
    match access {
        Access::WriteOnly | Access::ReadWrite if !image.memory.kernels_may_write => {
            unsupported!("the kernel writes it, but {device} can only read images of this shape with `{format}` pixels")
        }
        Access::ReadWrite if !image.allows_read_write => {
            unsupported!("it is `read_write`, which {device} does not support for `{format}` pixels; use two images")
        }
        _ => Ok(()),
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
