//! The command line.

use crate::generated::judge::Effort;
use crate::generated::kernel::all_parts;
use crate::generated::part::Part;
use std::ops::Range;
use std::time::Duration;

const USAGE: &str = "\
Launches random kernels between canaries, on the device that CL_KERNELS_DEVICE picks.

  --seeds FROM..TO   the seeds to run, without TO (default 0..1000)
  --seed SEED        print that kernel, then run it
  --print            print the kernels, and run nothing
  --only PART        make every kernel from one template
  --quick            try each kernel with half the arguments, one safe form, and no search for a guard's edge
  --workers COUNT    processes at a time (default: one for each core)
  --seconds LIMIT    start no kernel after this long
  --timeout SECONDS  call a build or a launch hung after this long (default 120)

Templates:";

pub struct Options {
    pub seeds: Range<u64>,
    pub only: Option<&'static Part>,
    pub effort: Effort,
    pub prints: bool,
    pub runs: bool,
    pub workers: usize,
    pub time_limit: Duration,
    pub timeout: Duration,
    /// This process was started by another, and reads its seeds from standard input.
    pub is_worker: bool,
}

pub fn usage() -> String {
    all_parts().fold(USAGE.to_owned(), |text, part| text + " " + part.name)
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Option<Self> {
        let mut options = Self {
            seeds: 0..1000,
            only: None,
            effort: Effort::FULL,
            prints: false,
            runs: true,
            workers: std::thread::available_parallelism().map_or(1, usize::from),
            time_limit: Duration::MAX,
            timeout: Duration::from_secs(120),
            is_worker: false,
        };
        while let Some(word) = words.next() {
            match word.as_str() {
                "--seeds" => {
                    let range = words.next()?;
                    let (from, to) = range.split_once("..")?;
                    options.seeds = from.parse().ok()?..to.parse().ok()?;
                }
                "--seed" => {
                    let seed: u64 = words.next()?.parse().ok()?;
                    (options.seeds, options.prints) = (seed..seed.checked_add(1)?, true);
                }
                "--print" => (options.prints, options.runs) = (true, false),
                "--only" => {
                    let name = words.next()?;
                    options.only = Some(all_parts().find(|part| part.name == name)?);
                }
                "--quick" => options.effort = Effort { argument_sets: 4, safe_forms: 1, finds_edges: false },
                "--workers" => options.workers = words.next()?.parse().ok()?,
                "--seconds" => options.time_limit = Duration::from_secs(words.next()?.parse().ok()?),
                "--timeout" => options.timeout = Duration::from_secs(words.next()?.parse().ok()?),
                "--worker" => options.is_worker = true,
                _ => return None,
            }
        }
        Some(options)
    }
}
