//! The built forms of one kernel, and which of them a launch runs.

use super::{Target, options};
use crate::device::Device;
use crate::driver::{RawProgram, profiler};
use crate::error::Result;
use crate::profile;
use crate::sync::lock;
use cl_kernels_description::{AddedParameter, Branch, Kernel, KernelFacts, KernelId, SafeKernel, Switches};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// A kernel gets this many safe forms that fit their launches exactly. Each costs a build.
const EXACT_FORMS: usize = 4;

/// One kernel of a [`Target`].
pub(crate) struct Forms {
    pub target: Arc<Target>,
    pub kernel: KernelId,
    pub branch: usize,
    /// See [`KernelFacts::private_bytes`].
    pub private_bytes: u64,
    /// See [`KernelFacts::local_bytes`].
    pub local_bytes: u64,
    safe: Mutex<Vec<(Switches, Arc<Form>)>>,
    /// The largest group that `max_local_size` has promised.
    promised_group: AtomicUsize,
}

/// A built program, and how to call the kernel in it.
pub(crate) struct Form {
    pub program: RawProgram,
    pub entry: String,
    /// What it takes after the user's parameters.
    pub added: Vec<AddedParameter>,
    pub added_local_bytes: u64,
    pub can_fault: bool,
    /// Its proof takes groups of one size for granted, but a driver may choose otherwise.
    pub needs_uniform_groups: bool,
    /// What a profile calls it, if one is being made.
    pub profiled: Option<Arc<profile::Form>>,
}

/// What to run for a safe launch.
#[derive(Debug, PartialEq)]
pub(crate) enum Choice {
    /// The built form at this position.
    Built(usize),
    /// A new form with just the switches that the launch needs.
    Exact,
    /// A new form with every switch on.
    All,
}

/// Chooses among the switches of a kernel's `built` forms.
#[inline]
pub(crate) fn choose<'a>(built: impl ExactSizeIterator<Item = &'a Switches> + Clone, needed: &Switches) -> Choice {
    if let Some(position) = built.clone().position(|on| on.covers(needed) && needed.covers(on)) {
        return Choice::Built(position);
    }
    if built.len() < EXACT_FORMS {
        return Choice::Exact;
    }
    let covering = built.enumerate().filter(|(_, on)| on.covers(needed));
    covering.min_by_key(|(_, on)| on.count()).map_or(Choice::All, |(position, _)| Choice::Built(position))
}

/// What the form with these switches takes after the user's parameters.
pub(crate) fn added_parameters(kernel: &SafeKernel, on: &Switches) -> Vec<AddedParameter> {
    let for_guards = if kernel.can_fault(on) { &*kernel.added_for_guards } else { &[] };
    [&kernel.added, for_guards].concat()
}

impl Forms {
    pub fn new(device: &Device, target: Arc<Target>, kernel: KernelId) -> Result<Self> {
        let facts = target.facts(device, kernel)?;
        let [private_bytes, local_bytes] =
            [&facts.private_bytes, &facts.local_bytes].map(|formula| formula.at_most(&target.constants));
        Ok(Self {
            branch: target.branch(device)?,
            target,
            kernel,
            private_bytes,
            local_bytes,
            safe: Mutex::default(),
            promised_group: AtomicUsize::new(0),
        })
    }

    #[inline]
    pub fn signature(&self) -> &Kernel {
        &self.target.description.kernels[self.kernel]
    }

    #[inline]
    pub fn facts(&self) -> &KernelFacts {
        self.branch().kernels[self.kernel].as_ref().expect("`Forms::new` refuses a kernel that cannot be launched")
    }

    #[inline]
    pub fn branch(&self) -> &Branch {
        &self.target.description.branches[self.branch]
    }

    pub fn promised_group(&self) -> usize {
        self.promised_group.load(Ordering::Relaxed)
    }

    pub fn promise_group(&self, size: usize) {
        self.promised_group.fetch_max(size, Ordering::Relaxed);
    }

    pub fn as_written(&self, device: &Device) -> Result<Form> {
        let start = Instant::now();
        let (program, entry) = (self.target.as_written(device, self.branch())?, self.signature().name.clone());
        Ok(Form {
            program,
            entry,
            added: Vec::new(),
            added_local_bytes: 0,
            can_fault: false,
            needs_uniform_groups: false,
            profiled: self.profile_build(device, None, start),
        })
    }

    /// Builds a form that covers `needed` unless [`choose`] finds one, and returns all the safe forms
    /// in the order that they were built.
    pub fn cover(&self, device: &Device, kernel: &SafeKernel, needed: &Switches) -> Result<Vec<(Switches, Arc<Form>)>> {
        let mut forms = lock(&self.safe);
        let on = match choose(forms.iter().map(|(on, _)| on), needed) {
            Choice::Built(_) => return Ok(forms.clone()),
            Choice::Exact => needed.clone(),
            Choice::All => Switches::all(kernel),
        };
        let start = Instant::now();
        let form = Form {
            program: self.target.safe(device, self.branch(), kernel, &on)?,
            entry: kernel.entry.clone(),
            added: added_parameters(kernel, &on),
            added_local_bytes: kernel.added_local_bytes,
            can_fault: kernel.can_fault(&on),
            needs_uniform_groups: options::allow_uneven_groups(&self.target.description.safe_options),
            profiled: self.profile_build(device, Some((kernel, &on)), start),
        };
        forms.push((on, Arc::new(form)));
        Ok(forms.clone())
    }

    /// Notes the build of a safe form, or of the kernel as written, that began at `start`.
    fn profile_build(
        &self,
        device: &Device,
        safe: Option<(&SafeKernel, &Switches)>,
        start: Instant,
    ) -> Option<Arc<profile::Form>> {
        profiler::is_on().then(|| {
            let (name, file) = (self.signature().name.clone(), self.target.description.path.clone());
            let guarded = safe.map(|(kernel, on)| {
                let places = kernel.guarded_sites(on).map(|site| &self.branch().code.sites[site].location);
                places.map(|place| (place.file.clone(), place.line)).collect()
            });
            let kernel = profile::Kernel { device: device.name().to_owned(), name, file };
            let form = Arc::new(profile::Form { kernel, guarded });
            profiler::add_build(&form, start);
            form
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use cl_kernels_description::{CheckId, Switch};

    /// Four switches, of which those of the set bits are on.
    fn switches(bits: u32) -> Switches {
        let switch =
            |bit| Switch { check: CheckId(bit), can_fault: true, claims: (bits >> bit & 1 == 0).then(Vec::new) };
        Switches::fewest(&SafeKernel {
            entry: String::new(),
            pieces: Vec::new(),
            proof: Default::default(),
            switches: (0..4).map(switch).collect(),
            always_guards: false,
            guards: Vec::new(),
            added: Vec::new(),
            added_for_guards: Vec::new(),
            added_local_bytes: 0,
        })
    }

    #[test]
    fn a_kernel_gets_a_few_exact_forms_and_then_reuses_them() {
        let built = [0b0111, 0b0000, 0b0011, 0b0100].map(switches);
        let choose = |count: usize, needed| choose(built[..count].iter(), &switches(needed));
        assert_eq!(choose(3, 0b0011), Choice::Built(2));
        assert_eq!(choose(3, 0b0001), Choice::Exact);
        assert_eq!(choose(4, 0b0001), Choice::Built(2));
        assert_eq!(choose(4, 0b0101), Choice::Built(0));
        assert_eq!(choose(4, 0b1000), Choice::All);
    }
}
