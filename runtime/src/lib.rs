//! Typed, bounds-checked OpenCL kernels, generated from your `.cl` files.
//!
//! The attribute reads OpenCL C at build time and makes a struct for each `__kernel`, with a setter
//! for each argument. The text is inline here; `#[cl_kernels("kernels/")]` reads a folder of files.
//!
//! ```
//! use cl_kernels::{Buffer, Device, Queue, cl_kernels, global};
//!
//! #[cl_kernels(source = "
//!     kernel void square(global const float *input, global float *output, uint count) {
//!         size_t i = get_global_id(0);
//!         if (i < count) output[i] = input[i] * input[i];
//!     }
//! ")]
//! mod kernels {}
//!
//! fn main() -> cl_kernels::Result<()> {
//!     let queue = Queue::new(&Device::best()?)?;
//!     let input = Buffer::from_slice(&queue, &[2.0f32; 1024])?;
//!     let mut output = Buffer::<f32>::zeroed(&queue, 1024)?;
//!     kernels::Square::new(&queue).input(&input).output(&mut output).count(1024).launch(global![1024])?;
//!     assert_eq!(output.to_vec()?, [4.0; 1024]);
//!     Ok(())
//! }
//! ```
//!
//! | For | See |
//! |---|---|
//! | Where kernels run | [`Device`], [`Queue`] |
//! | Their data | [`Buffer`], [`Null`], [`Image`], [`Sampler`], [`LocalMem`], vectors such as [`Float4`] |
//! | Their sizes | [`Global`], [`Local`], [`Offset`], [`global!`], [`local!`] |
//! | Overlap and timing | [`Event`], [`Transfer`], [`Pinned`] |
//! | Failures | [`Error`] |
//!
//! The features `image`, `mint` and `ndarray` convert to and from those crates' types, and `tracing` adds
//! spans for builds, launches and transfers. `runtime-source` adds `Program`, which checks and launches
//! text that exists only at run time. `sanitize` adds `Queue::with_sanitizer`, whose launches find data races.

#[cfg(all(windows, target_arch = "x86"))]
compile_error!("32-bit Windows is not supported: `cl3` calls the driver with the wrong calling convention there");

mod buffer;
mod convert;
mod device;
mod driver;
mod error;
mod event;
mod fault;
mod image;
mod interop;
mod launch;
mod memory;
mod pinned;
mod plan;
mod profile;
mod program;
mod queue;
mod range;
mod sampler;
mod sanitize;
#[cfg(feature = "runtime-source")]
mod source;
mod sync;
mod trace;
mod transfer;
mod vector;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

pub use crate::image::{
    Image, Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d, Normalized, Pixel, shape,
};
pub use buffer::{AsBuffer, AsBufferMut, Buffer, Mapped, MappedMut, Null, Rect, Slice, SliceMut};
pub use cl_kernels_macros::cl_kernels;
#[cfg(feature = "image")]
pub use convert::ImagePixel;
pub use device::{Device, DeviceKind};
pub use error::{Error, FaultDetails, Result};
pub use event::Event;
#[cfg(feature = "mint")]
pub use mint;
pub use pinned::Pinned;
pub use queue::Queue;
pub use range::{Global, Local, LocalMem, Offset};
pub use sampler::{Addressing, Coordinates, Filter, Sampler};
#[cfg(feature = "runtime-source")]
pub use source::{Argument, Kernel, Program};
pub use transfer::{HostMemory, Transfer};
pub use vector::*;
pub use {bytemuck, half, opencl3};
