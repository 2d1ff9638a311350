//! Spans for the optional `tracing` feature.

/// Enters a span until the end of the block. Without the feature, the fields are not evaluated.
macro_rules! span {
    ($name:literal, $($fields:tt)*) => {
        #[cfg(feature = "tracing")]
        let _span = tracing::debug_span!(target: "cl_kernels", $name, $($fields)*).entered();
    };
}

pub(crate) use span;
