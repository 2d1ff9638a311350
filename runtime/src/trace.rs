//! Spans and events for the optional `tracing` feature.

/// Enters a span until the end of the block. Without the feature, the fields are not evaluated.
macro_rules! span {
    ($name:literal, $($fields:tt)*) => {
        #[cfg(feature = "tracing")]
        let _span = tracing::debug_span!(target: "cl_kernels", $name, $($fields)*).entered();
    };
}

pub(crate) use span;

/// Explains a pause that is long enough to make people wonder.
#[cfg(feature = "tracing")]
pub(crate) fn report_slow_build(file: &str, device: &str, time: std::time::Duration) {
    if let seconds @ 1.0.. = time.as_secs_f64() {
        tracing::info!(target: "cl_kernels", file, device, seconds, "a program was slow to build");
    }
}

#[cfg(all(test, feature = "tracing"))]
mod tests {
    use std::sync::mpsc::{Sender, channel};
    use std::time::Duration;
    use tracing::{Event, Metadata, span};

    struct Events(Sender<String>);

    impl tracing::Subscriber for Events {
        fn event(&self, event: &Event<'_>) {
            self.0.send(format!("{event:?}")).unwrap();
        }
        fn enabled(&self, _: &Metadata<'_>) -> bool {
            true
        }
        fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
            span::Id::from_u64(1)
        }
        fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
        fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
        fn enter(&self, _: &span::Id) {}
        fn exit(&self, _: &span::Id) {}
    }

    #[test]
    fn only_a_slow_build_is_reported() {
        let (sender, events) = channel();
        tracing::subscriber::with_default(Events(sender), || {
            super::report_slow_build("quick.cl", "GPU", Duration::from_millis(900));
            super::report_slow_build("slow.cl", "GPU", Duration::from_millis(2500));
        });
        let events = Vec::from_iter(events.try_iter());
        assert!(matches!(&events[..], [one] if one.contains("slow.cl") && one.contains("2.5")), "{events:?}");
    }
}
