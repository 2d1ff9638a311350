//! Owns the examples and integration tests. The library is in `runtime/`.
