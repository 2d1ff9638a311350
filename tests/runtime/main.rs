//! The runtime, on a real device.
//!
//! Tests named `stress_…` are too heavy for a simulator.

mod buffers;
mod cache;
mod devices;
mod events;
mod faults;
mod image_kernels;
mod images;
mod interop;
mod launches;
mod lifetimes;
mod limits;
mod null;
mod profile;
mod programs;
mod queues;
mod slices;
#[cfg(feature = "runtime-source")]
mod source;
mod support;
mod threads;
mod values;

#[cl_kernels::cl_kernels("kernels/tests/runtime/", constants(SHIFT: i64 = 0, HUGE_COUNT: u64 = 1, GAIN: f32 = 1.0, GROUP: u32 = 4, ROW_LENGTH: i32 = 2, PRIVATE_WORDS: u32 = 512, LOCAL_WORDS: u32 = 4))]
mod kernels {}
