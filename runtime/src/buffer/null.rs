//! The null pointer, and what a setter takes for a buffer.

use super::borrow::Sealed;
use super::{AsBuffer, AsBufferMut, Buffer};

/// A null pointer, for a buffer that a kernel can do without: pass `&Null`, or `&mut Null` if it may write it.
///
/// In the kernel, `if (pointer)` is false. In a safe launch, any access through it is a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Null;

/// An [`AsBuffer<T>`], or [`Null`].
#[diagnostic::on_unimplemented(
    message = "expected a `Buffer<{T}>` or a slice of one, found `{Self}`",
    label = "wrong type"
)]
pub trait BufferOrNull<T> {
    /// The buffer, unless it is null.
    fn buffer_or_none(&self) -> Option<&Buffer<T>>;
}

/// An [`AsBufferMut<T>`], or [`Null`].
#[diagnostic::on_unimplemented(
    message = "expected a `Buffer<{T}>` or a mutable slice of one, found `{Self}`",
    label = "wrong type"
)]
pub trait BufferMutOrNull<T> {
    /// The buffer, unless it is null.
    fn buffer_mut_or_none(&mut self) -> Option<&mut Buffer<T>>;
}

/// Settles `T` for a setter that takes several types of element, which [`Null`] alone would leave open.
#[diagnostic::on_unimplemented(message = "expected a `Buffer` or a slice of one, found `{Self}`", label = "wrong type")]
pub trait Holds<T> {}

// `Sealed` shows rustc that these cannot apply to `Null`.
#[diagnostic::do_not_recommend]
impl<T, B: AsBuffer<T> + Sealed> BufferOrNull<T> for B {
    #[inline]
    fn buffer_or_none(&self) -> Option<&Buffer<T>> {
        Some(self.as_buffer())
    }
}

#[diagnostic::do_not_recommend]
impl<T, B: AsBufferMut<T> + Sealed> BufferMutOrNull<T> for B {
    #[inline]
    fn buffer_mut_or_none(&mut self) -> Option<&mut Buffer<T>> {
        Some(self.as_buffer_mut())
    }
}

#[diagnostic::do_not_recommend]
impl<T, B: AsBuffer<T> + Sealed> Holds<T> for B {}

#[diagnostic::do_not_recommend]
impl<T> BufferOrNull<T> for Null {
    fn buffer_or_none(&self) -> Option<&Buffer<T>> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T> BufferMutOrNull<T> for Null {
    fn buffer_mut_or_none(&mut self) -> Option<&mut Buffer<T>> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl Holds<u8> for Null {}
