//! The `#[cl_kernels]` attribute. Use it through the `cl-kernels` crate.
