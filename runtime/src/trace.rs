//! Spans for the optional `tracing` feature.

/// Enters a span until the end of the block. Without the feature, the fields are not evaluated.
macro_rules! span {
    ($name:literal, $($fields:tt)*) => {
        #[cfg(feature = "tracing")]
        let _span = tracing::debug_span!(target: "cl_kernels", $name, $($fields)*).entered();
    };
}

pub(crate) use span;

#[cfg(all(test, feature = "tracing"))]
mod tests {
    use crate::private::{Call, Program};
    use crate::{Buffer, Device, Queue, Result, global};
    use cl_kernels_description::{self as description, Branch, Kernel, KernelFacts, Source};
    use std::sync::Mutex;
    use std::thread::{self, ThreadId};
    use tracing::span::{Attributes, Id, Record};

    static SPANS: Mutex<Vec<(ThreadId, &str)>> = Mutex::new(Vec::new());

    struct Recorder;

    impl tracing::Subscriber for Recorder {
        fn new_span(&self, span: &Attributes<'_>) -> Id {
            SPANS.lock().unwrap().push((thread::current().id(), span.metadata().name()));
            Id::from_u64(1)
        }
        fn enabled(&self, _: &tracing::Metadata<'_>) -> bool {
            true
        }
        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn event(&self, _: &tracing::Event<'_>) {}
        fn enter(&self, _: &Id) {}
        fn exit(&self, _: &Id) {}
    }

    fn idle() -> Program {
        let kernel = Kernel { name: "idle".into(), parameters: Default::default(), requires_local_size: false };
        let kernels = [Ok(KernelFacts::default())].into_iter().collect();
        let description = description::Program {
            source: Source { text: "kernel void idle(void) {}".into(), origins: Vec::new() },
            kernels: [kernel].into_iter().collect(),
            branches: vec![Branch { needs: Vec::new(), kernels, code: Default::default() }],
            ..Default::default()
        };
        // SAFETY: the kernel has no parameters, and no safe launch is claimed.
        unsafe { Program::owned(description.encode()) }
    }

    #[test]
    fn builds_launches_and_transfers_have_spans() -> Result<()> {
        tracing::subscriber::set_global_default(Recorder).unwrap();
        let queue = Queue::new(&Device::best()?)?;
        Buffer::from_slice(&queue, &[1])?.to_vec()?;
        // SAFETY: the kernel does nothing.
        unsafe { Call::<0, 0>::new(&queue, &idle(), 0).launch_unchecked(global![1]) }?;
        let spans = SPANS.lock().unwrap();
        let ours = spans.iter().filter(|(thread, _)| *thread == thread::current().id());
        assert_eq!(ours.map(|(_, name)| *name).collect::<Vec<_>>(), ["upload", "download", "launch", "build"]);
        Ok(())
    }
}
