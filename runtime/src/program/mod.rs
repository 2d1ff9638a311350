//! Building a file's programs once for each device and each value of its constants.

mod cache;
mod compile;
mod constants;
mod log;

use crate::driver::{RawProgram, lock};
use crate::private::description::rows;
use crate::private::{Branch, Checked, Description, Number};
use crate::{Device, Error, Result};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// A device's programs. Each has its own lock, so that it is built once, and others meanwhile.
#[derive(Default)]
pub(crate) struct Programs(Mutex<HashMap<Key, Arc<Mutex<Option<RawProgram>>>>>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// The address and length of static text.
    source: (usize, usize),
    options: String,
}

/// A file, with values for its constants, on a device.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub device: &'a Device,
    pub program: &'static Description,
    pub constants: &'a [Number],
}

impl Target<'_> {
    /// The branch that this device's compiler takes.
    pub fn branch(self) -> Result<&'static Branch> {
        let Some(selector) = self.program.selector else {
            return Ok(&self.program.branches[0]);
        };
        let built = self.build(selector, self.quiet_options());
        let built = built.map_err(|error| self.blame(error, "the device test of ", &self.program.branches[0]))?;
        let name = compile::kernel_names(&built)?;
        let branch =
            name.strip_prefix("branch_").and_then(|index| self.program.branches.get(index.parse::<usize>().ok()?));
        branch.ok_or_else(|| {
            let (path, device) = (self.program.path, self.device.name());
            Error::Unsupported {
                message: format!("on {device}, the `#if`s of {path} select code that has not been checked"),
            }
        })
    }

    /// The file as written.
    pub fn as_written(self, branch: &Branch) -> Result<RawProgram> {
        let built = self.build(self.program.source, self.options());
        built.map_err(|error| match self.explain(error, "") {
            Error::Build { mut message, log } => {
                if let Some(lack) = self.lack(branch.needs) {
                    message = format!("{message}: it {lack}");
                }
                Error::Build { message, log: log::locate(&log, self.program.origins) }
            }
            other => other,
        })
    }

    /// The file with its bounds checks.
    pub fn checked(self, branch: &Branch, checked: &Checked) -> Result<RawProgram> {
        self.build(checked.source, self.quiet_options())
            .map_err(|error| self.blame(error, "the bounds-checked form of ", branch))
    }

    /// Completes "it …" for the first of `needs` that the device lacks.
    pub fn lack(self, needs: &str) -> Option<String> {
        rows(needs).find_map(|(feature, place)| {
            let (present, name) = match feature {
                "fp64" => (self.device.has_fp64(), "`double` (fp64)"),
                "fp16" => (self.device.has_fp16(), "`half` arithmetic (fp16)"),
                _ => (self.device.has_images(), "images"),
            };
            (!present).then(|| format!("uses {name} at {place}, which {} does not support", self.device.name()))
        })
    }

    fn options(self) -> String {
        let mut options = constants::options(self.program, self.constants);
        // Without this macro, PoCL 7 leaves the image built-ins out of OpenCL C 1.x.
        if self.device.info().is_pocl() && self.device.has_images() && self.program.source.contains("image") {
            options.push_str(" -D__opencl_c_images=1");
        }
        options
    }

    /// Warnings about code of ours are of no use to the user, and must not fail a build.
    fn quiet_options(self) -> String {
        let options = self.options();
        let words = options.split_whitespace().filter(|word| !word.starts_with("-Werror"));
        words.chain(["-w"]).collect::<Vec<_>>().join(" ")
    }

    /// When code of ours fails to build, the user's own usually does too, with a more useful log.
    fn blame(self, error: Error, form: &str, branch: &Branch) -> Error {
        self.as_written(branch).err().unwrap_or_else(|| self.explain(error, form))
    }

    fn explain(self, mut error: Error, form: &str) -> Error {
        if let Error::Build { message, .. } = &mut error {
            *message = format!("{form}{} failed to build on {}{message}", self.program.path, self.device.name());
        }
        error
    }

    fn build(self, source: &'static str, options: String) -> Result<RawProgram> {
        let key = Key { source: (source.as_ptr().addr(), source.len()), options: options.clone() };
        let slot = lock(&self.device.programs().0).entry(key).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(program) = &*slot {
            return Ok(program.clone());
        }
        crate::trace::span!("build", file = self.program.path, options = options.as_str());
        let program = compile::compile(self.device, source, &options, self.program.source)?;
        #[cfg(feature = "tracing")]
        if source == self.program.source {
            let log = log::locate(&compile::build_log(self.device, &program), self.program.origins);
            if !log.is_empty() {
                tracing::warn!(target: "cl_kernels", log, "the driver has remarks on a program");
            }
        }
        Ok(slot.insert(program).clone())
    }
}
