//! Owns the examples, integration tests and benchmarks. The library is in `runtime/`.
