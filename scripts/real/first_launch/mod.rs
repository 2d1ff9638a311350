//! The time from nothing to the end of a first launch, with cold caches and then in a second process.

pub mod child;

use crate::Result;
use crate::launcher::Form;
use crate::options::Options;
use crate::report::{self, Table};
use crate::sources::Sources;
use child::Outcome;
use cl_kernels::Device;
use cl_kernels_frontend::Job;
use std::time::Duration;

/// The corpus's largest kernels, by the instructions in them and the functions they reach, under `clang -O0`.
/// `filter2DSmall` would be among them, but PoCL cannot build it as written. So would `moments`, which is valid
/// only in groups that are one wide.
const LARGEST: [(&str, &str); 10] = [
    ("darktable/filmic.cl", "filmicrgb_chroma"),
    ("darktable/extended.cl", "colorbalancergb"),
    ("darktable/filmic.cl", "filmicrgb_split"),
    ("darktable/blendop.cl", "blendop_Lab"),
    ("darktable/blendop.cl", "blendop_rgb_hsl"),
    ("darktable/demosaic_ppg.cl", "color_smoothing"),
    ("opencv/imgproc/src/opencl/medianFilter.cl", "medianFilter5"),
    ("opencv/video/src/opencl/pyrlk.cl", "lkSparse"),
    ("darktable/blendop.cl", "blendop_display_channel"),
    ("pyfai/ocl_azim_CSR.cl", "csr_sigma_clip4"),
];

#[derive(Clone)]
pub struct Subject {
    name: String,
    pub job: Job,
    kernel: String,
}

impl Subject {
    pub fn from_file(path: String, kernel: String, flags: Vec<String>) -> Self {
        Self { name: format!("file/{kernel}"), job: Job { flags, ..Job::new(".", path) }, kernel }
    }
}

pub fn largest(sources: &Sources) -> Result<Vec<Subject>> {
    let subject = |&(file, kernel): &(&str, &str)| {
        let job = sources.job(file, &[])?;
        Ok(Subject { name: crate::launches::name(file, kernel), job, kernel: kernel.to_owned() })
    };
    LARGEST.iter().map(subject).collect()
}

pub fn run(options: &Options) -> Result {
    let sources = Sources::new(&options.corpus)?;
    let mut subjects = largest(&sources)?;
    subjects.extend(options.files.iter().cloned());
    let subjects = options.select(subjects, |subject| subject.name.clone())?;
    let columns = ["Kernel", "Cold, as written", "Cold, safe", "Ratio", "Warm, as written", "Warm, safe", "Guards on"];
    let mut table = Table::start(&Device::best()?, &columns);
    for subject in &subjects {
        if let Err(error) = measure(subject, options.time_limit, &mut table) {
            table.fail(&subject.name, error);
        }
    }
    table.finish()
}

fn measure(subject: &Subject, limit: Duration, table: &mut Table) -> Result {
    let [safe, warm_safe] = cold_then_warm(subject, Form::Safe, limit)?;
    // As written, a launch that faults would be undefined.
    let [written, warm_written] = match &safe {
        Some(Outcome { has_faulted: true, .. }) => [None, None],
        _ => cold_then_warm(subject, Form::AsWritten, limit)?,
    };
    let ratio = safe.as_ref().zip(written.as_ref()).map(|(safe, written)| safe.time.div_duration_f64(written.time));
    let time = |outcome: &Option<Outcome>| outcome.as_ref().map_or("-".to_owned(), |done| report::duration(done.time));
    let guards = safe
        .as_ref()
        .map_or("-".to_owned(), |safe| format!("{}{}", safe.guards, if safe.has_faulted { "; faulted" } else { "" }));
    let shown_ratio = ratio.map_or("-".to_owned(), report::ratio);
    let cells = [time(&written), time(&safe), shown_ratio, time(&warm_written), time(&warm_safe), guards];
    table.row(&subject.name, ratio, &cells);
    match safe {
        Some(safe) if safe.has_faulted || written.is_some() => Ok(()),
        _ => Err(format!("unfinished after {} s", limit.as_secs()).into()),
    }
}

/// `None` stands for a launch that did not end within the limit.
fn cold_then_warm(subject: &Subject, form: Form, limit: Duration) -> Result<[Option<Outcome>; 2]> {
    let caches = tempfile::tempdir()?;
    let cold = child::spawn(subject, form, caches.path(), limit)?;
    let warm = if cold.is_some() { child::spawn(subject, form, caches.path(), limit)? } else { None };
    Ok([cold, warm])
}
