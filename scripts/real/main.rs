//! The program behind `scripts/real-kernels`: what a safe launch costs on other people's kernels.

mod argument;
mod binaries;
mod compare;
mod device_time;
mod first_launch;
mod launcher;
mod launches;
mod options;
mod report;
mod safe_form;
mod sources;

use cl_kernels::{Device, DeviceKind};
use launcher::Launcher;
use launches::{CPU_PICTURE, GPU_PICTURE, Launch};
use options::{Mode, Options};
use safe_form::SafeForm;
use sources::Sources;
use std::path::Path;
use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match Options::parse().and_then(|options| run(&options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result {
    match &options.mode {
        Mode::DeviceTime => {
            let (device, _, launches) = prepare(options)?;
            device_time::run(&device, &launches)
        }
        Mode::DeviceTimeChild(name) => {
            let (device, sources, launches) = prepare(options)?;
            device_time::run_one(&device, &sources, launches::find(&launches, name)?)
        }
        Mode::Print(name) => print(options, name),
        Mode::Dump(folder) => dump(options, folder),
        Mode::CopyCorpus(folder) => copy_corpus(options, folder),
        Mode::FirstLaunch => first_launch::run(options),
        Mode::FirstLaunchChild(form) => {
            first_launch::child::run(options.files.first().ok_or("a child needs --file")?, *form)
        }
    }
}

fn prepare(options: &Options) -> Result<(Device, Sources, Vec<Launch>)> {
    let device = Device::best()?;
    let picture = if options.as_gpu || device.kind() == DeviceKind::Gpu { GPU_PICTURE } else { CPU_PICTURE };
    Ok((device, Sources::new(&options.corpus)?, options.select(launches::all(picture), Launch::name)?))
}

fn print(options: &Options, name: &str) -> Result {
    let (device, sources, launches) = prepare(options)?;
    let launch = launches::find(&launches, name)?;
    let launcher = Launcher::for_launch(&sources, launch)?;
    let mut form = SafeForm::new(&device, &launcher, launch)?;
    if options.as_gpu {
        form.suit_gpu();
    }
    print!("{}", form.source());
    Ok(())
}

fn dump(options: &Options, folder: &Path) -> Result {
    let (device, sources, launches) = prepare(options)?;
    launches
        .iter()
        .try_for_each(|launch| binaries::dump(&device, &Launcher::for_launch(&sources, launch)?, launch, folder))
}

fn copy_corpus(options: &Options, folder: &Path) -> Result {
    let sources = Sources::new(&options.corpus)?;
    for launch in launches::all(GPU_PICTURE) {
        sources.copy(&sources.job(&launch.file, &launch.flags)?, folder)?;
    }
    first_launch::largest(&sources)?.iter().try_for_each(|subject| sources.copy(&subject.job, folder))
}
