//! What stands for a buffer as an argument.
//!
//! Deref coercion would almost do, but rustc does not apply it to `&buffer.slice(..4)?`.

use super::Buffer;
use std::ops::{Deref, DerefMut};

/// No other crate can name this, so none can implement the traits below but through `Deref`.
pub trait Sealed {}

impl<T> Sealed for Buffer<T> {}
impl<P: Deref<Target: Sealed>> Sealed for P {}

/// A [`Buffer`], or anything that dereferences to one, such as a [`Slice`](super::Slice).
#[diagnostic::on_unimplemented(
    message = "expected a `Buffer<{T}>` or a slice of one, found `{Self}`",
    label = "wrong type"
)]
pub trait AsBuffer<T>: Sealed {
    #[doc(hidden)]
    fn as_buffer(&self) -> &Buffer<T>;
}

/// A [`Buffer`], or anything that mutably dereferences to one, such as a [`SliceMut`](super::SliceMut).
#[diagnostic::on_unimplemented(
    message = "expected a `Buffer<{T}>` or a mutable slice of one, found `{Self}`",
    label = "wrong type"
)]
pub trait AsBufferMut<T>: AsBuffer<T> {
    #[doc(hidden)]
    fn as_buffer_mut(&mut self) -> &mut Buffer<T>;
}

#[diagnostic::do_not_recommend]
impl<T> AsBuffer<T> for Buffer<T> {
    fn as_buffer(&self) -> &Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T, P: Deref<Target: AsBuffer<T>>> AsBuffer<T> for P {
    fn as_buffer(&self) -> &Buffer<T> {
        P::Target::as_buffer(self.deref())
    }
}

#[diagnostic::do_not_recommend]
impl<T> AsBufferMut<T> for Buffer<T> {
    fn as_buffer_mut(&mut self) -> &mut Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T, P: DerefMut<Target: AsBufferMut<T>>> AsBufferMut<T> for P {
    fn as_buffer_mut(&mut self) -> &mut Buffer<T> {
        P::Target::as_buffer_mut(self.deref_mut())
    }
}
