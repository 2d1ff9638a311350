//! A kernel's parameters, and the arguments given for them.

use super::Request;
use crate::buffer::View;
use crate::error::{invalid, unsupported};
use crate::image::Untyped;
use crate::ledger::{Access, same_device};
use crate::shape::Shape;
use crate::{Buffer, Image, LocalMem, Pixel, Result, Sampler};
use bytemuck::Pod;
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
    /// `alignment` is the element's.
    Buffer {
        view: &'a View,
        writes: bool,
        alignment: usize,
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
        Self::Buffer { view: buffer.view(), writes, alignment: align_of::<T>() }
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
            (Self::Local(LocalMem(count)), Kind::Local(element)) => Some(count.saturating_mul(element)),
            _ => None,
        }
    }
}

pub(super) struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    is_restrict: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// With its size.
    Value(usize),
    Global {
        written: bool,
    },
    Constant,
    /// With its element's size.
    Local(usize),
    /// With the letters of the built-ins that use it.
    Image {
        written: bool,
        uses: &'static str,
    },
    Sampler,
    Raw,
}

impl Parameter {
    /// Reads [`Kernel::parameters`](crate::private::Kernel::parameters).
    pub fn parse_all(words: &'static str) -> Vec<Self> {
        words.split_whitespace().map(Self::parse).collect()
    }

    fn parse(word: &'static str) -> Self {
        let mut fields = word.split(':');
        let [name, kind, detail] = [(); 3].map(|()| fields.next().unwrap_or(""));
        let kind = match (kind, detail.parse()) {
            ("value", Ok(size)) => Kind::Value(size),
            ("read" | "write", _) => Kind::Global { written: kind == "write" },
            ("constant", _) => Kind::Constant,
            ("local", Ok(element)) => Kind::Local(element),
            ("read_image" | "write_image", _) => Kind::Image { written: kind == "write_image", uses: detail },
            ("sampler", _) => Kind::Sampler,
            _ => Kind::Raw,
        };
        Self { name, kind, is_restrict: detail == "restrict" }
    }

    /// Whether the checked form takes its size too.
    pub fn has_size(&self) -> bool {
        matches!(self.kind, Kind::Global { .. } | Kind::Constant | Kind::Local(_) | Kind::Image { .. })
    }
}

impl Request<'_> {
    /// Checks each argument against its parameter and the device.
    pub(super) fn check_arguments(&self, parameters: &[Parameter]) -> Result<()> {
        if parameters.len() != self.arguments.len() {
            invalid!("it takes {} arguments, not {}", parameters.len(), self.arguments.len());
        }
        for (parameter, argument) in parameters.iter().zip(self.arguments) {
            self.check_argument(parameter.kind, argument)
                .and_then(|()| self.check_restrict(parameter, argument, parameters))
                .map_err(|error| error.within(format_args!("argument `{}`", parameter.name)))?;
        }
        Ok(())
    }

    /// C leaves it undefined to write memory that a `restrict` pointer shares with another.
    #[inline]
    fn check_restrict(&self, own: &Parameter, argument: &Argument<'_>, parameters: &[Parameter]) -> Result<()> {
        let (true, &Argument::Buffer { view, writes, .. }) = (own.is_restrict, argument) else {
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
    fn check_argument(&self, kind: Kind, argument: &Argument<'_>) -> Result<()> {
        let device = self.queue.device();
        match (kind, *argument) {
            (Kind::Value(size), Argument::Value { start, end }) if end - start == size => {}
            (Kind::Global { written }, Argument::Buffer { view, writes, .. }) if writes || !written => {
                same_device(self.queue, &view.queue)?;
                if written && !view.memory.kernels_may_write {
                    invalid!("the kernel writes it, but the buffer was made with CL_MEM_READ_ONLY");
                }
            }
            (Kind::Constant, Argument::Buffer { view, .. }) => {
                same_device(self.queue, &view.queue)?;
                let (len, limit) = (view.len, device.info().constant_memory);
                if len as u64 > limit {
                    unsupported!(
                        "it takes {len} bytes of constant memory, but {} allows {limit}; pass a \
                         smaller buffer, or make the parameter `__global const`",
                        device.name()
                    );
                }
            }
            (Kind::Local(_), Argument::Local(LocalMem(0))) => {
                invalid!("local memory cannot have zero elements")
            }
            (Kind::Image { written, uses }, Argument::Image { image, writes }) if writes || !written => {
                same_device(self.queue, &image.memory.home)?;
                check_format(image, written, uses)?;
            }
            (Kind::Sampler, Argument::Sampler(sampler)) => {
                if sampler.device != *device {
                    invalid!(
                        "the sampler belongs to another device ({}); make one on this queue",
                        sampler.device.name()
                    );
                }
            }
            (Kind::Local(_), Argument::Local(_)) | (Kind::Raw, Argument::Raw(_)) => {}
            _ => invalid!("it is not set, or does not fit the parameter"),
        }
        Ok(())
    }
}

fn check_format(image: &Untyped, written: bool, uses: &str) -> Result<()> {
    let format = image.format;
    if uses.is_empty() || uses.contains(&format.suffix[..1]) {
        return Ok(());
    }
    let function = if written { "write_image" } else { "read_image" };
    let (used, wanted) = match uses.chars().next() {
        Some('f') => ("f", "float or `Normalized`"),
        Some('i') => ("i", "signed integer"),
        _ => ("ui", "unsigned integer"),
    };
    invalid!(
        "the kernel calls `{function}{used}`, which needs {wanted} pixels, but the image's are `{}`, \
         which are for `{function}{}`",
        format.name,
        format.suffix
    )
}
