//! Launches a kernel on slices that lie between canaries, and looks at what became of them.

use super::arguments::Arguments;
use super::grammar::Mode;
use super::kernel::Kernel;
use super::report::Report;
use crate::harness::{Form, Launch, Loaded};
use cl_kernels::{Error, Queue};

/// The bytes on each side of a slice, which suit any device's alignment.
const MARGIN: usize = 8192;

pub enum Outcome {
    /// What each buffer holds.
    Finished(Vec<Vec<u8>>),
    Faulted(String),
    /// Any other error, which is in the report.
    Failed,
}

pub struct Launcher<'a> {
    pub queue: &'a Queue,
    pub kernel: &'a Kernel,
    pub loaded: &'a Loaded,
    pub report: &'a mut Report,
    /// Hears of each launch beforehand, so that a crash can be laid to its form.
    pub announce: &'a dyn Fn(Form, &Arguments),
}

impl Launcher<'_> {
    pub fn describe(&self, arguments: &Arguments) -> Launch {
        Launch { arguments: arguments.bytes(self.kernel), global: self.kernel.global, local: Some(self.kernel.local) }
    }

    /// # Safety
    ///
    /// In the unchecked form, the launch must have no undefined behaviour.
    pub unsafe fn launch(&mut self, arguments: &Arguments, form: Form) -> Outcome {
        (self.announce)(form, arguments);
        self.report.add("launches", 1);
        // Each form has its own, so that a stray read also makes their results differ.
        let canary = 0x7ac3_95d1 + 0x0002_0406 * form as u32;
        let (launch, margin) = (self.describe(arguments), canary.to_ne_bytes().repeat(MARGIN / 4));
        let mut fail = |kind, what: &str| self.report.fail(kind, format!("{what}; {form:?} form, {arguments}"));
        // SAFETY: the caller's promise.
        let (fault, buffers) = match unsafe { self.loaded.run_between(self.queue, 0, &launch, form, &margin) } {
            Ok(result) => result,
            Err(error) => {
                fail(if matches!(error, Error::Build { .. }) { "build failure" } else { "error" }, &error.to_string());
                return Outcome::Failed;
            }
        };

        let mut slices = Vec::new();
        let parts = self.kernel.parts.iter().enumerate();
        let roles = [("results".to_owned(), false), ("in".to_owned(), true)]
            .into_iter()
            .chain(parts.map(|(index, (name, mode))| (format!("b{index} ({name})"), *mode == Mode::Read)));
        let buffers = buffers.iter().zip(&launch.arguments).filter(|(after, _)| !after.is_empty());
        for ((name, is_read_only), (after, before)) in roles.zip(buffers) {
            let slice = &after[MARGIN..after.len() - MARGIN];
            if !after.starts_with(&margin) || !after.ends_with(&margin) {
                fail("stray write", &format!("a canary beside {name} changed"));
            }
            if is_read_only && slice != before {
                fail("stray write", &format!("the read-only {name} changed"));
            }
            slices.push(slice.to_vec());
        }
        let results: Vec<u32> = bytemuck::pod_collect_to_vec(&slices[0]);
        if let Some(at) = results.iter().position(|&result| result == canary) {
            fail("stray read", &format!("results[{at}] is a canary"));
        }
        if let Some(fault) = fault {
            self.report.add("faulted", 1);
            return Outcome::Faulted(fault.to_string());
        }
        let items = self.kernel.global.iter().product();
        let unmet = results[..items].iter().fold(0, |all, item| all | item);
        if unmet != 0 && self.kernel.is_repeatable() {
            fail("wrong value", &format!("an expectation of part {} is not met", unmet.trailing_zeros()));
        }
        Outcome::Finished(slices)
    }
}
