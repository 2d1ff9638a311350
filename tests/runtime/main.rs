//! The runtime, on a real device.
//!
//! Tests named `stress_…` are too heavy for a simulator, and those named `pocl_…` need PoCL.

mod buffers;
mod devices;
mod images;
mod interop;
mod support;
