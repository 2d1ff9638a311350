//! The command line.

use crate::Result;
use crate::first_launch::Subject;
use crate::launcher::Form;
use std::env;
use std::path::PathBuf;
use std::time::Duration;

const USAGE: &str = "\
Usage: real-kernels [OPTION...] [FILTER...]

Times safe launches of real kernels against the kernels as written, on the device that CL_KERNELS_DEVICE picks.
With filters, only kernels whose `project/name` contains one of them run.

  --corpus DIR        where the corpus is (default: ~/.cache/cl-kernels-corpus)
  --copy-corpus DIR   copy just the files that this program needs into DIR
  --print NAME        print the safe source of the form that this launch needs
  --dump DIR          write both forms' sources and driver binaries (PTX on NVIDIA) into DIR
  --gpu               use a GPU's sizes on any device, and print a GPU's source
  --first-launch      time first launches of the corpus's ten largest kernels, with cold caches and then warm ones
  --time-limit SECS   give up on a first launch after this long (default: 120)
  --file PATH KERNEL [FLAG...]
                      add a kernel, named `file/KERNEL`, to --first-launch. Its flags end at the next `--` option.
                      As written, it must stay in bounds with small integers, and 1 MiB buffers of 1s or floats.";

pub enum Mode {
    DeviceTime,
    /// One row of `DeviceTime`, in a process of its own.
    DeviceTimeChild(String),
    Print(String),
    Dump(PathBuf),
    CopyCorpus(PathBuf),
    FirstLaunch,
    /// One measurement for `FirstLaunch`, in a process of its own.
    FirstLaunchChild(Form),
}

pub struct Options {
    pub mode: Mode,
    pub corpus: PathBuf,
    pub as_gpu: bool,
    pub time_limit: Duration,
    pub files: Vec<Subject>,
    filters: Vec<String>,
}

impl Options {
    pub fn parse() -> Result<Self> {
        let home_cache = || env::home_dir().unwrap_or_default().join(".cache");
        let mut options = Self {
            mode: Mode::DeviceTime,
            corpus: env::var_os("XDG_CACHE_HOME").map_or_else(home_cache, PathBuf::from).join("cl-kernels-corpus"),
            as_gpu: false,
            time_limit: Duration::from_secs(120),
            files: Vec::new(),
            filters: Vec::new(),
        };
        let mut words = env::args().skip(1).peekable();
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or_else(|| format!("{word} lacks a value"));
            match word.as_str() {
                "--corpus" => options.corpus = value()?.into(),
                "--copy-corpus" => options.mode = Mode::CopyCorpus(value()?.into()),
                "--print" => options.mode = Mode::Print(value()?),
                "--dump" => options.mode = Mode::Dump(value()?.into()),
                "--gpu" => options.as_gpu = true,
                "--first-launch" => options.mode = Mode::FirstLaunch,
                "--time-limit" => options.time_limit = Duration::from_secs(value()?.parse()?),
                "--child-time" => options.mode = Mode::DeviceTimeChild(value()?),
                "--child-safe" => options.mode = Mode::FirstLaunchChild(Form::Safe),
                "--child-as-written" => options.mode = Mode::FirstLaunchChild(Form::AsWritten),
                "--file" => {
                    let (path, kernel) = (value()?, value()?);
                    let flags = std::iter::from_fn(|| words.next_if(|word| !word.starts_with("--"))).collect();
                    options.files.push(Subject::from_file(path, kernel, flags));
                }
                "--help" | "-h" => {
                    println!("{USAGE}");
                    std::process::exit(0);
                }
                _ if word.starts_with('-') => return Err(format!("unknown option {word}\n\n{USAGE}").into()),
                _ => options.filters.push(word),
            }
        }
        if !options.files.is_empty() && !matches!(options.mode, Mode::FirstLaunch | Mode::FirstLaunchChild(_)) {
            return Err("--file needs --first-launch".into());
        }
        Ok(options)
    }

    /// The items that the filters keep.
    pub fn select<T>(&self, mut items: Vec<T>, name: impl Fn(&T) -> String) -> Result<Vec<T>> {
        items.retain(|item| self.filters.is_empty() || self.filters.iter().any(|filter| name(item).contains(filter)));
        if items.is_empty() { Err("no kernel matches the filters".into()) } else { Ok(items) }
    }
}
