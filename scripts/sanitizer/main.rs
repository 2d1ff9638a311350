//! Measures the sanitizer, on the device that `CL_KERNELS_DEVICE` picks. compare.py runs it on PoCL and under Oclgrind.

mod corpus;
mod cost;
#[path = "../../tests/sanitizer/generated/mod.rs"]
mod generated;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/safety/harness.rs"]
mod harness;
#[allow(dead_code, reason = "the soundness program uses the rest")]
#[path = "../corpus/random_launch.rs"]
mod random_launch;

use cl_kernels::{Device, Queue};
use std::process::ExitCode;

const USAGE: &str = "\
usage: sanitizer-trials [--as-written] COMMAND
  cost WORK_ITEMS           the slowdown and the memory, for some kernels of this size
  generated FIRST END       random kernels, each judged against all its pairs of accesses
  show SEED                 the text of one of those
  corpus SEED FILE FLAGS... each kernel of a file, with random arguments
With --as-written, the kernels run unchecked and with no sanitizer. For `corpus` that is only allowed under Oclgrind.";

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let command = arguments.strip_prefix(&["--as-written"]).unwrap_or(&arguments);
    let is_as_written = command.len() < arguments.len();
    match command {
        ["cost", count] => cost::run(&Device::best()?, count.parse()?, is_as_written)?,
        ["generated", first, end] => return run_generated(first.parse()?..end.parse()?, is_as_written),
        ["show", seed] => print!("{}", generated::Kernel::new(seed.parse()?)),
        ["corpus", seed, file, flags @ ..] => corpus::run(&Device::best()?, seed.parse()?, file, flags, is_as_written)?,
        _ => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Progress goes to stderr, among Oclgrind's reports, so that each report can be tied to a launch.
fn run_generated(seeds: std::ops::Range<u64>, is_as_written: bool) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (queue, mut wrong) = (Queue::with_sanitizer(&Device::best()?)?, 0);
    for seed in seeds.clone() {
        let kernel = generated::Kernel::new(seed);
        eprintln!("@ {seed}");
        let verdict = if is_as_written { Ok(kernel.run(&queue, true).map(|()| None)?) } else { kernel.judge(&queue) };
        wrong += u32::from(verdict.is_err());
        match verdict {
            Ok(report) => eprintln!("= {}", report.as_deref().unwrap_or("clean")),
            Err(problem) => eprintln!("= wrong: {problem}"),
        }
    }
    println!("{wrong} wrong verdicts in {} kernels on {}", seeds.count(), queue.device().name());
    Ok(if wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
