//! The types that `arg` takes.

use super::Kernel;
use super::element::Given;
use super::signature::Offer;
use crate::buffer::{AsBuffer, AsBufferMut, Buffer, Null};
use crate::image::shape::Shape;
use crate::image::{Image, Pixel};
use crate::launch::Argument as Recorded;
use crate::range::LocalMem;
use crate::sampler::Sampler;
use bytemuck::Pod;
use sealed::{ByReference, ByValue, Elements, Sealed};

/// What [`Kernel::arg`] takes. `Kind` is always inferred.
///
/// | OpenCL C | Rust |
/// |---|---|
/// | a number or vector | exactly its type, such as `2.0f32` or a [`Float4`](crate::Float4) |
/// | a struct or union | any [`Pod`] type of its size, other than a number or vector |
/// | an enum | the same, or an integer of its size |
/// | a `__global` or `__constant` pointer | a `&`[`Buffer`] of such elements, `&mut` if it may be written; or `&`[`Null`] |
/// | a `__local` pointer | [`LocalMem`] |
/// | an image | an `&`[`Image`] of its shape, `&mut` unless it is `read_only` |
/// | `sampler_t` | a `&`[`Sampler`] |
///
/// A `char *` takes `u8` or `i8`, a `void *` takes any element, and a `bool` in a buffer is a `u8`.
///
/// ```compile_fail,E0277
/// fn set(kernel: cl_kernels::Kernel<'_>) {
///     let _ = kernel.arg("x", vec![1.0f32]);
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a kernel",
    note = "pass a number, a `Pod` struct or a `LocalMem` by value, and a buffer, image or sampler by reference"
)]
pub trait Argument<'a, Kind>: Sealed<'a, Kind> {}

#[diagnostic::do_not_recommend]
impl<'a, Kind, A: Sealed<'a, Kind>> Argument<'a, Kind> for A {}

mod sealed {
    /// Without `Kind`, rustc would take the implementations to overlap.
    pub trait Sealed<'a, Kind> {
        fn pass(self, kernel: &mut super::Kernel<'a>, name: &str);
    }

    pub enum ByValue {}
    pub enum ByReference {}
    pub struct Elements<T>(T);
}

impl<'a, T: Pod> Sealed<'a, ByValue> for T {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        kernel.set_value(name, Given::of::<T>(), bytemuck::bytes_of(&self));
    }
}

fn pass_buffer<'a, T: Pod>(buffer: &'a Buffer<T>, is_mutable: bool, kernel: &mut Kernel<'a>, name: &str) {
    let offer = Offer::Buffer { element: Given::of::<T>(), is_mutable };
    kernel.set(name, offer, Recorded::buffer(buffer, is_mutable));
}

impl<'a, T: Pod, B: AsBuffer<T>> Sealed<'a, Elements<T>> for &'a B {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        pass_buffer(B::as_buffer(self), false, kernel, name);
    }
}

impl<'a, T: Pod, B: AsBufferMut<T>> Sealed<'a, Elements<T>> for &'a mut B {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        pass_buffer(B::as_buffer_mut(self), true, kernel, name);
    }
}

impl<'a, S: Shape, P: Pixel> Sealed<'a, ByReference> for &'a Image<S, P> {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        kernel.set(name, Offer::Image { shape: S::NAME, is_mutable: false }, Recorded::image(self, false));
    }
}

impl<'a, S: Shape, P: Pixel> Sealed<'a, ByReference> for &'a mut Image<S, P> {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        kernel.set(name, Offer::Image { shape: S::NAME, is_mutable: true }, Recorded::image(self, true));
    }
}

impl<'a> Sealed<'a, ByReference> for &'a Sampler {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        kernel.set(name, Offer::Sampler, Recorded::Sampler(self));
    }
}

impl<'a> Sealed<'a, ByReference> for &Null {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        kernel.set(name, Offer::Null, Recorded::Null);
    }
}

impl<'a> Sealed<'a, ByReference> for &mut Null {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        kernel.set(name, Offer::Null, Recorded::Null);
    }
}

impl<'a> Sealed<'a, ByValue> for LocalMem {
    fn pass(self, kernel: &mut Kernel<'a>, name: &str) {
        kernel.set(name, Offer::Local, Recorded::Local(self));
    }
}
