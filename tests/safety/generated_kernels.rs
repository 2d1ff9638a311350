//! The short run of the generated kernels. `scripts/generated-kernels --seed N` prints one and runs it alone.

use crate::generated::judge::{Effort, judge};
use crate::generated::kernel::{Kernel, all_parts};
use crate::generated::report::Report;
use cl_kernels_frontend::{Job, compile};

#[test]
fn every_template_gives_kernels_with_a_safe_launch() {
    let folder = tempfile::tempdir().unwrap();
    for part in all_parts() {
        for seed in 0..4 {
            let Kernel { source, flags, .. } = Kernel::new(seed, Some(part));
            std::fs::write(folder.path().join("generated.cl"), &source).unwrap();
            let compiled = compile(&Job { flags, ..Job::new(folder.path(), "generated.cl") });
            let messages: String = compiled.diagnostics.iter().map(|diagnostic| &*diagnostic.text).collect();
            assert!(!compiled.has_errors(), "{source}\n{messages}");
            assert_eq!(compiled.program.kernels[0].unsafe_because, None, "{source}");
        }
    }
}

#[test]
fn stress_generated_kernels_stay_between_their_canaries() {
    let (queue, mut totals) = (crate::queue(), Report::default());
    for seed in 0..10 {
        let kernel = Kernel::new(seed, None);
        let report = judge(&queue, &kernel, Effort::FULL, &|_, _| {});
        assert!(report.failures.is_empty(), "seed {seed}: {:#?}\n{}", report.failures, kernel.source);
        report.counts.iter().for_each(|(name, &count)| totals.add(name, count));
    }
    // Each of the judge's rules must have had something to look at.
    for name in ["proved", "faulted", "compared with checked", "compared with unchecked"] {
        assert!(totals.count(name) > 0, "nothing was {name}: {:?}", totals.counts);
    }
}
