//! Measures cl-kernels beside the C API, opencl3 and ocl. `docs/performance.md` has the method.

mod allocations;
mod awkward;
mod launch;
mod measure;
#[cfg(target_os = "linux")]
mod overhead;
mod plain;
mod rig;
mod startup;
mod transfers;
mod workloads;

use rig::Rig;
use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Section = (&'static str, fn(&Rig) -> Result);

const SECTIONS: &[Section] = &[
    ("launch", launch::run),
    #[cfg(target_os = "linux")]
    ("overhead", overhead::run),
    ("awkward", awkward::run),
    ("checks", workloads::run),
    ("transfers", transfers::ordinary),
    ("pinned", transfers::pinned),
    ("startup", startup::run),
];

#[cl_kernels::cl_kernels("../kernels/benchmarks/")]
mod kernels {}

#[cl_kernels::cl_kernels(
    "../kernels/benchmarks/",
    flags = ["-include", "../kernels/benchmarks/unprovable.h"]
)]
mod unprovable {}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = match &arguments[..] {
        [flag, library] if flag == startup::CHILD => startup::child(library),
        #[cfg(target_os = "linux")]
        [flag] if flag == overhead::CHILD => overhead::child(),
        names => run(names),
    };
    if let Err(error) = &result {
        eprintln!("error: {error}");
    }
    ExitCode::from(u8::from(result.is_err()))
}

/// Runs the sections with these names, or all of them.
fn run(names: &[String]) -> Result {
    let known: Vec<_> = SECTIONS.iter().map(|(name, _)| *name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(format!("no section is called `{name}`; try {}", known.join(", ")).into());
    }
    let cache = tempfile::tempdir()?;
    // SAFETY: no other thread has started yet.
    unsafe { std::env::set_var(rig::CACHE_VARIABLE, cache.path()) };
    let rig = Rig::new()?;
    println!("{}", rig.describe()?);
    for (name, section) in SECTIONS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            section(&rig)?;
        }
    }
    println!("\nEvery result was right.");
    Ok(())
}
