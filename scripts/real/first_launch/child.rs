//! One first launch, in a process of its own.

use super::Subject;
use crate::Result;
use crate::argument::{Argument, floats, image, ints_by, local, volume};
use crate::launcher::{Form, Launcher, upload};
use crate::launches::Launch;
use crate::safe_form::SafeForm;
use cl_kernels::{Device, Error, Queue};
use cl_kernels_frontend::model::{DataType, ImageShape, Kernel, Parameter, ParameterKind, Scalar};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// The side of every image, and the size of a group along one axis.
const SIDE: usize = 16;
const BUFFER_BYTES: usize = 1 << 20;
/// Several must fit in the 64 KiB that every device has.
const CONSTANT_BYTES: usize = 8 << 10;
const LOCAL_BYTES: u64 = 8 << 10;

pub struct Outcome {
    pub time: Duration,
    pub has_faulted: bool,
    pub guards: String,
}

/// Runs a child whose caches are all in `caches`. Gives `None` if it does not end within the limit.
pub fn spawn(subject: &Subject, form: Form, caches: &Path, limit: Duration) -> Result<Option<Outcome>> {
    let mut child = Command::new(std::env::current_exe()?)
        .args([if form == Form::Safe { "--child-safe" } else { "--child-as-written" }, "--file"])
        .arg(&subject.job.path)
        .arg(&subject.kernel)
        .args(&subject.job.flags)
        .current_dir(&subject.job.root)
        .env("CL_KERNELS_CACHE", caches.join("cl-kernels"))
        .env("POCL_CACHE_DIR", caches.join("pocl"))
        // Disabling NVIDIA's cache would leave the second process cold too.
        .env("CUDA_CACHE_PATH", caches.join("cuda"))
        .env_remove("CUDA_CACHE_DISABLE")
        .stdout(Stdio::piped())
        .spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > limit {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let output = child.wait_with_output()?;
    let text = String::from_utf8_lossy(&output.stdout);
    match text.lines().last().unwrap_or_default().split('\t').collect::<Vec<_>>()[..] {
        [seconds, has_faulted, guards] if output.status.success() => Ok(Some(Outcome {
            time: Duration::from_secs_f64(seconds.parse()?),
            has_faulted: has_faulted.parse()?,
            guards: guards.to_owned(),
        })),
        _ => Err(format!("the launch ({form:?}) ended with {}", output.status).into()),
    }
}

/// The child's side. The front end is not timed, since a user's runs in `cargo build`. Nor is opening the device,
/// which costs both forms the same and would hide the difference.
pub fn run(subject: &Subject, form: Form) -> Result {
    let launcher = Launcher::new(&subject.job, &subject.kernel)?;
    let launch = small_launch(launcher.kernel())?;
    let queue = Queue::new(&Device::best()?)?;
    let mut arguments = upload(&queue, &launch)?;
    queue.finish()?;
    let start = Instant::now();
    // SAFETY: the parent asks for the kernel as written only if the same safe launch did not fault. Where that did
    // not end in time, this rests on the promise that `--file` asks for, which the corpus's kernels keep too.
    let has_faulted = match unsafe { launcher.run(&queue, &launch, &mut arguments, form) } {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Fault { .. })) => {
            eprintln!("{error}");
            true
        }
        other => other.map(|_| false)?,
    };
    let seconds = start.elapsed().as_secs_f64();
    let guards =
        if form == Form::Safe { SafeForm::new(queue.device(), &launcher, &launch)?.guards() } else { String::new() };
    println!("{seconds}\t{has_faulted}\t{guards}");
    Ok(())
}

/// One group, with arguments that are made up from the signature.
fn small_launch(kernel: &Kernel) -> Result<Launch> {
    let by_dimensions = if kernel.dimensions.unwrap_or(1) == 1 { [SIDE, 1, 1] } else { [8, 8, 1] };
    let group = kernel.required_local_size.map_or(by_dimensions, |sizes| sizes.map(|size| size as usize));
    // Integers are small, since some choose among a few modes. Beside byte pointers, they must be aligned offsets.
    let is_bytes = |parameter: &Parameter| parameter.metadata.is_pointer && parameter.metadata.base_type == "uchar";
    let integer = if kernel.parameters.iter().any(is_bytes) { 16 } else { 2 };
    Ok(Launch {
        file: String::new(),
        kernel: kernel.name.clone(),
        flags: Vec::new(),
        global: group,
        local: Some(group),
        arguments: kernel
            .parameters
            .iter()
            .map(|parameter| small_argument(parameter, integer))
            .collect::<Result<_>>()?,
    })
}

fn small_argument(parameter: &Parameter, integer: u64) -> Result<Argument> {
    let size = parameter.metadata.layout.map_or(4, |layout| layout.size as usize);
    Ok(match &parameter.kind {
        ParameterKind::Value(ty) => {
            let lane = match ty {
                DataType::Scalar(scalar) | DataType::Vector(scalar, _) => number(*scalar, integer),
                _ => number(Scalar::Int, integer),
            };
            Argument::Value(lane.into_iter().cycle().take(size).collect())
        }
        ParameterKind::Buffer { constant, element, .. } => {
            let words = if *constant { CONSTANT_BYTES } else { BUFFER_BYTES } / 4;
            match element {
                Some(DataType::Scalar(Scalar::Float) | DataType::Vector(Scalar::Float, _)) => floats(words),
                _ => ints_by(words, |_, _| 1),
            }
        }
        ParameterKind::Local(element_bytes) => local((LOCAL_BYTES / element_bytes) as usize),
        ParameterKind::Image { shape: ImageShape::Image2d, .. } => image(SIDE, SIDE),
        ParameterKind::Image { shape: ImageShape::Image3d, .. } => volume([SIDE; 3]),
        ParameterKind::Sampler => Argument::Sampler,
        _ => return Err(format!("cannot make up an argument for `{}`", parameter.declaration).into()),
    })
}

fn number(scalar: Scalar, integer: u64) -> Vec<u8> {
    match scalar {
        Scalar::Float => 1_f32.to_ne_bytes().to_vec(),
        Scalar::Double => 1_f64.to_ne_bytes().to_vec(),
        _ => integer.to_le_bytes()[..scalar.size() as usize].to_vec(),
    }
}
