//! Typed, bounds-checked OpenCL kernels.
