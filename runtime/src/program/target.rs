//! A file with values for its constants, on one device.

use super::options::{quiet, standard};
use super::{compile, log};
use crate::device::Device;
use crate::driver::RawProgram;
use crate::error::{Error, Result, unsupported};
use crate::sync::lock;
use cl_kernels_description::{
    Branch, Feature, KernelFacts, KernelId, Need, Number, ParameterKind, Program, SafeKernel, Switches,
};
use std::collections::HashMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, OnceLock};

/// The missing overload, as empty as the driver's own, since its copies block. At the end, it moves no line.
const WAIT_GROUP_EVENTS: &str =
    "\n__attribute__((overloadable)) void wait_group_events(int clk__count, __private event_t *clk__events) {}\n";

/// The programs that have been built from a file. Every method takes the same device, which is not
/// kept here, so that a program does not keep a context of the user's alive.
pub(crate) struct Target {
    pub description: Arc<Program>,
    pub constants: Box<[Number]>,
    branch: OnceLock<usize>,
    /// By source and options, so that kernels with the same text share their program-scope variables.
    built: Mutex<HashMap<(String, String), Slot>>,
}

/// Each program has its own lock, so that it is built once, and others meanwhile.
type Slot = Arc<Mutex<Option<RawProgram>>>;

impl Target {
    pub fn new(description: Arc<Program>, constants: &[Number]) -> Self {
        Self { description, constants: constants.into(), branch: OnceLock::new(), built: Mutex::default() }
    }

    /// The index of the branch that the device's compiler takes.
    pub fn branch(&self, device: &Device) -> Result<usize> {
        let Program { selector, branches, path, .. } = &*self.description;
        if let Some(&known) = self.branch.get() {
            return Ok(known);
        }
        let index = match (selector, branches.first()) {
            (Some(selector), Some(first)) => {
                let built = self.build(device, selector, quiet(&self.options()));
                let built = built.map_err(|error| self.blame(device, error, "the device test of ", first))?;
                compile::kernel_names(&built)?.strip_prefix("branch_").and_then(|index| index.parse().ok())
            }
            _ => Some(0),
        };
        match index.filter(|&index| index < branches.len()) {
            Some(index) => Ok(*self.branch.get_or_init(|| index)),
            None => unsupported!("on {}, the `#if`s of {path} select code that has not been checked", device.name()),
        }
    }

    /// What a kernel is on the device, if it can be launched there.
    pub fn facts(&self, device: &Device, kernel: KernelId) -> Result<&KernelFacts> {
        let facts = match &self.description.branches[self.branch(device)?].kernels[kernel] {
            Ok(facts) => facts,
            Err(why) => unsupported!("it cannot be launched on {}: {why}", device.name()),
        };
        if let Some(lack) = lack(device, &facts.needs) {
            unsupported!("it {lack}; choose another device with CL_KERNELS_DEVICE");
        }
        Ok(facts)
    }

    /// The file as written.
    pub(super) fn as_written(&self, device: &Device, branch: &Branch) -> Result<RawProgram> {
        let source = &self.description.source;
        let built = self.build(device, &source.text, self.options());
        #[cfg(feature = "tracing")]
        if let Ok(program) = &built {
            let log = log::locate(&compile::build_log(device, program), &source.origins);
            if !log.is_empty() {
                tracing::warn!(target: "cl_kernels", log, "the driver has remarks on a program");
            }
        }
        built.map_err(|error| match self.explain(device, error, "") {
            Error::Build { mut message, log } => {
                if let Some(lack) = lack(device, &branch.needs).or_else(|| self.newer_standard(device)) {
                    message = format!("{message}: it {lack}");
                }
                Error::Build { message, log: log::locate(&log, &source.origins) }
            }
            other => other,
        })
    }

    /// The program of a safe form.
    pub(super) fn safe(
        &self,
        device: &Device,
        branch: &Branch,
        kernel: &SafeKernel,
        on: &Switches,
    ) -> Result<RawProgram> {
        let source = kernel.source(&branch.code, on, &self.constants, device.quirks().dialect());
        let options = quiet(&self.description.safe_options);
        #[cfg(feature = "sanitize")]
        let options = super::options::for_probes(options, kernel, &device.info().extensions);
        self.build(device, &source, options).map_err(|mut error| {
            if let Error::Build { log, .. } = &mut error {
                *log = log::locate(log, &log::origins_of_directives(&source));
            }
            self.blame(device, error, "the bounds-checked form of ", branch)
        })
    }

    /// A program of the runtime's own, which serves this file's launches.
    #[cfg(feature = "sanitize")]
    pub fn support(&self, device: &Device, source: &str) -> Result<RawProgram> {
        self.build(device, source, quiet(""))
            .map_err(|error| self.explain(device, error, "the sanitizer's support for "))
    }

    /// The file's options, with a `-D` for each constant but the `bool`s that are false.
    fn options(&self) -> String {
        let mut options = self.description.options.clone();
        for (constant, value) in self.description.constants.iter().zip(&self.constants) {
            if *value != Number::Bool(false) {
                let _ = write!(options, " -D{}={value}", constant.name);
            }
        }
        options
    }

    /// When code of ours fails to build, the user's own usually does too, with a more useful log.
    fn blame(&self, device: &Device, error: Error, form: &str, branch: &Branch) -> Error {
        self.as_written(device, branch).err().unwrap_or_else(|| self.explain(device, error, form))
    }

    fn explain(&self, device: &Device, mut error: Error, form: &str) -> Error {
        if let Error::Build { message, .. } = &mut error {
            *message = format!("{form}{} failed to build on {}{message}", self.description.path, device.name());
        }
        error
    }

    /// Completes "it …" if the file's OpenCL C is newer than the device. Some drivers' logs do not say so.
    fn newer_standard(&self, device: &Device) -> Option<String> {
        let (wanted, own) = (standard(&self.description.options)?, device.info().opencl_version?);
        let [wanted_text, own_text] = [wanted, own].map(|[major, minor]| format!("{major}.{minor}"));
        (wanted > own).then(|| format!("is in OpenCL C {wanted_text}, but the device has only OpenCL {own_text}"))
    }

    fn uses_images(&self) -> bool {
        let Program { branches, kernels, .. } = &*self.description;
        let mut parameters = kernels.iter().flat_map(|kernel| kernel.parameters.iter());
        branches.iter().flat_map(|branch| &branch.needs).any(|need| need.feature == Feature::Images)
            || parameters.any(|parameter| matches!(parameter.kind, ParameterKind::Image { .. } | ParameterKind::Raw))
    }

    fn build(&self, device: &Device, source: &str, mut options: String) -> Result<RawProgram> {
        if device.quirks().hides_image_functions && device.has_images() && self.uses_images() {
            options.push_str(" -D__opencl_c_images=1");
        }
        let lacks_wait = device.quirks().lacks_wait_group_events && source.contains("wait_group_events");
        let source = &[source, if lacks_wait { WAIT_GROUP_EVENTS } else { "" }].concat();
        let slot = lock(&self.built).entry((source.clone(), options.clone())).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(program) = &*slot {
            return Ok(program.clone());
        }
        crate::trace::span!("build", file = self.description.path.as_str(), options = options.as_str());
        #[cfg(feature = "tracing")]
        let start = std::time::Instant::now();
        let program = compile::compile(device, source, &options, &self.description.source.text)?;
        #[cfg(feature = "tracing")]
        crate::trace::report_slow_build(&self.description.path, device.name(), start.elapsed());
        Ok(slot.insert(program).clone())
    }
}

/// Completes "it …" for the first of `needs` that the device lacks.
fn lack(device: &Device, needs: &[Need]) -> Option<String> {
    needs.iter().find_map(|Need { feature, location }| {
        let (is_present, name) = match feature {
            Feature::Fp64 => (device.has_fp64(), "`double` (fp64)"),
            Feature::Fp16 => (device.has_fp16(), "`half` arithmetic (fp16)"),
            Feature::Images => (device.has_images(), "images"),
        };
        (!is_present).then(|| format!("uses {name} at {location}, which {} does not support", device.name()))
    })
}
