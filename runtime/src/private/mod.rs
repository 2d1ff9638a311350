//! Everything that generated code uses. It is not part of the public API.
//!
//! The one unsafe promise is [`Program::embedded`]: that the description is true of the source. A
//! [`Call`] checks its arguments against that description, so its methods are safe but for the
//! unchecked launches and raw arguments.
//!
//! For `kernel void scale(float factor, global float *values) { values[get_global_id(0)] *= factor; }`
//! the macro generates:
//!
//! ```
//! use cl_kernels::{__private as rt, Queue, Result};
//! use core::marker::PhantomData;
//!
//! // SAFETY: the front end derived the description from the source.
//! static PROGRAM: rt::Program = unsafe { rt::Program::embedded(b"the encoded description") };
//!
//! // Traits whose only use is to word rustc's messages.
//! #[allow(non_camel_case_types)]
//! mod checks {
//!     use cl_kernels::__private::{HasValue, TakesValue};
//!     #[diagnostic::on_unimplemented(message = "argument `factor` of kernel `scale` is not set")]
//!     pub trait factor_is_set {}
//!     impl<S: HasValue> factor_is_set for S {}
//!     #[diagnostic::on_unimplemented(message = "argument `factor` of kernel `scale` is set twice")]
//!     pub trait factor_is_unset {}
//!     impl<S: TakesValue> factor_is_unset for S {}
//!     // Likewise for `values`, and for the number of dimensions.
//! #   pub use {factor_is_set as values_is_set, factor_is_unset as values_is_unset};
//! }
//!
//! #[must_use]
//! pub struct Scale<'a, A = rt::Unset, B = rt::Unset>(rt::Call<'a, 2, 4>, PhantomData<(A, B)>);
//!
//! impl<'a> Scale<'a> {
//!     pub fn new(queue: &'a Queue) -> Self {
//!         Self(rt::Call::new(queue, &PROGRAM, 0), PhantomData)
//!     }
//! }
//!
//! impl<'a, A, B> Scale<'a, A, B> {
//!     pub fn factor(self, value: f32) -> Scale<'a, rt::Set, B>
//!     where
//!         A: checks::factor_is_unset,
//!     {
//!         Scale(self.0.value(0, value), PhantomData)
//!     }
//!
//!     pub fn values(self, value: &'a mut impl rt::BufferMutOrNull<f32>) -> Scale<'a, A, rt::Set>
//!     where
//!         B: checks::values_is_unset,
//!     {
//!         Scale(self.0.buffer_mut(1, value), PhantomData)
//!     }
//!
//!     pub fn build(&self) -> Result<()> {
//!         self.0.build()
//!     }
//!
//!     // Likewise `launch_with_event`, which returns `Result<Event>`, and the two unsafe forms,
//!     // `launch_unchecked` and `launch_unchecked_with_event`.
//!     pub fn launch(&self, global: impl rt::Dimensions<1>) -> Result<()>
//!     where
//!         A: checks::factor_is_set,
//!         B: checks::values_is_set,
//!     {
//!         self.0.launch(global)
//!     }
//! }
//! ```
//!
//! A kernel that fits any number of dimensions takes `impl rt::AnyDimensions`. For a kernel that
//! cannot be checked, `launch` is an `unsafe fn` that calls [`Call::launch_unchecked`].
//!
//! | Parameter | The setter takes | and calls |
//! |---|---|---|
//! | by value | `T` | [`Call::value`] |
//! | buffer | `&'a impl BufferOrNull<T>`, `&'a mut impl BufferMutOrNull<T>` | [`Call::buffer`], [`Call::buffer_mut`] |
//! | `char *` | the same, of any `rt::Char` | the same |
//! | `void *` | the same, of any `rt::Pod` | the same |
//! | `__local` | `LocalMem` | [`Call::local`] |
//! | image | `&'a Image2d<impl Pixel>`, `&'a mut …` | [`Call::image`], [`Call::image_mut`] |
//! | sampler | `&'a Sampler` | [`Call::sampler`] |
//! | raw | `&'a (impl ?Sized)`, in an `unsafe fn` | [`Call::raw`] |
//! | run-time constant | its Rust type; a required one has a state, as an argument does | [`Call::constant`] |
//!
//! Setters take references, so that a `&mut` is reborrowed and rustc's own message names a missing `mut`.
//!
//! Generated structs and unions implement [`Pod`], so each byte of them must belong to a field.

mod call;
mod data;
mod program;
mod typestate;

pub use crate::buffer::{BufferMutOrNull, BufferOrNull, Holds};
pub use crate::range::{constant_global, constant_local, integer};
pub use bytemuck::{self, Pod, Zeroable};
pub use call::Call;
pub use data::{Data, from_lanes, lanes, zeroed};
pub use half;
pub use program::Program;
pub use typestate::{AnyDimensions, Char, Dimensions, HasValue, Kept, Same, Set, TakesValue, Unset};

/// The dialect of a device's safe launches, for the benchmarks that print and build their code.
pub fn dialect(device: &crate::device::Device) -> cl_kernels_description::Dialect {
    device.quirks().dialect()
}
