//! The program behind `scripts/generated-kernels`: the long run of `tests/safety/generated`.

#[path = "../../tests/safety/generated/mod.rs"]
mod generated;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/safety/harness.rs"]
mod harness;
mod options;
mod worker;

use cl_kernels::Device;
use generated::judge::NO_SAFE_LAUNCH;
use generated::kernel::Kernel;
use generated::report::Report;
use options::Options;
use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;
use worker::Worker;

/// Built programs are kept as long as their device, so a worker's memory grows.
const KERNELS_PER_WORKER: usize = 40;

#[derive(Default)]
struct Summary {
    totals: Report,
    /// The seeds that failed in each way.
    failed: BTreeMap<String, Vec<u64>>,
}

impl Summary {
    fn add(&mut self, kernel: &Kernel, report: &Report) {
        report.counts.iter().for_each(|(name, &count)| self.totals.add(name, count));
        for (kind, details) in &report.failures {
            let parts: Vec<_> = kernel.parts.iter().map(|&(name, _)| name).collect();
            println!("seed {} [{}]: {kind}: {}", kernel.seed, parts.join(" "), details.trim_end());
            self.failed.entry(kind.clone()).or_default().push(kernel.seed);
        }
    }

    /// The front end may refuse a safe launch, but if it often does, the run shows little.
    fn has_passed(&self) -> bool {
        let is_rare = |seeds: &[u64]| seeds.len() as u64 * 100 <= self.totals.count("kernels");
        self.totals.count("launches") > 0
            && self.failed.iter().all(|(kind, seeds)| kind == NO_SAFE_LAUNCH && is_rare(seeds))
    }

    fn print(&self) {
        self.totals.counts.iter().for_each(|(name, count)| println!("{count:>9} {name}"));
        for (kind, seeds) in &self.failed {
            println!("{:>9} kernels with: {kind}, first at seeds {:?}", seeds.len(), &seeds[..seeds.len().min(10)]);
        }
        println!("{}", if self.has_passed() { "Passed." } else { "FAILED." });
    }
}

fn run(options: &Options) -> Summary {
    let (start, seeds, summary) = (Instant::now(), Mutex::new(options.seeds.clone()), Mutex::new(Summary::default()));
    let next_seed = || seeds.lock().unwrap().next().filter(|_| start.elapsed() < options.time_limit);
    let work = || {
        let mut worker = None;
        for (index, seed) in std::iter::from_fn(next_seed).enumerate() {
            let report = worker.get_or_insert_with(Worker::start).judge(seed, options.timeout);
            // After a failure, the process's memory may be damaged.
            if !report.failures.is_empty() || (index + 1) % KERNELS_PER_WORKER == 0 {
                worker = None;
            }
            summary.lock().unwrap().add(&Kernel::new(seed, options.only), &report);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..options.workers {
            scope.spawn(work);
        }
    });
    summary.into_inner().unwrap()
}

fn main() -> cl_kernels::Result<ExitCode> {
    let Some(options) = Options::parse(std::env::args().skip(1)) else {
        eprintln!("{}", options::usage());
        return Ok(ExitCode::from(2));
    };
    if options.is_worker {
        worker::serve(&options);
        return Ok(ExitCode::SUCCESS);
    }
    if options.prints {
        for seed in options.seeds.clone() {
            let Kernel { source, flags, global, local, .. } = Kernel::new(seed, options.only);
            println!("// seed {seed}, global {global:?}, local {local:?}, flags {flags:?}\n{source}");
        }
    }
    if !options.runs {
        return Ok(ExitCode::SUCCESS);
    }
    let (device, start) = (Device::best()?, Instant::now());
    println!("Running on {device}");
    let summary = run(&options);
    println!("\n{device}, in {} s:", start.elapsed().as_secs());
    summary.print();
    Ok(if summary.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
