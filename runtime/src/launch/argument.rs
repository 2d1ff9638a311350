//! What the setters record.

use crate::buffer::{Buffer, View};
use crate::image::shape::Shape;
use crate::image::{Image, Pixel, Untyped};
use crate::memory::Access;
use crate::range::LocalMem;
use crate::sampler::Sampler;
use bytemuck::Pod;
use cl_kernels_description::{Parameter, ParameterKind as Kind};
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
    Null,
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

    /// Only an unsafe setter may record this.
    #[inline]
    pub fn raw<T: ?Sized>(value: &'a T) -> Self {
        let start = std::ptr::from_ref(value).cast::<MaybeUninit<u8>>();
        // SAFETY: these are the bytes of a value that is borrowed for as long.
        Self::Raw(unsafe { std::slice::from_raw_parts(start, size_of_val(value)) })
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
            (Self::Null, _) => Some(0),
            (Self::Local(LocalMem(count)), Kind::Local { element_bytes }) => {
                Some(count.saturating_mul(element_bytes.try_into().unwrap_or(usize::MAX)))
            }
            _ => None,
        }
    }
}
