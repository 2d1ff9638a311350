//! The built forms of one kernel, and which of them a launch runs.

use super::Target;
use crate::driver::{RawProgram, lock};
use crate::{Device, Result};
use cl_kernels_description::{AddedParameter, Branch, Kernel, KernelFacts, KernelId, SafeKernel, Switches};
use std::sync::{Arc, Mutex};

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
    safe: Mutex<Vec<Arc<Form>>>,
}

/// A built program, and how to call the kernel in it.
pub(crate) struct Form {
    pub program: RawProgram,
    pub entry: String,
    /// `None` for the kernel as written.
    pub switches: Option<Switches>,
    /// What it takes after the user's parameters.
    pub added: Vec<AddedParameter>,
    pub can_fault: bool,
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
pub(crate) fn choose<'a>(built: impl ExactSizeIterator<Item = &'a Switches>, needed: &Switches) -> Choice {
    let has_room = built.len() < EXACT_FORMS;
    let covering = built.enumerate().filter(|(_, on)| on.covers(needed));
    match covering.min_by_key(|(_, on)| on.count()) {
        Some((position, on)) if !has_room || needed.covers(on) => Choice::Built(position),
        _ if has_room => Choice::Exact,
        _ => Choice::All,
    }
}

impl Forms {
    pub fn new(device: &Device, target: Arc<Target>, kernel: KernelId) -> Result<Self> {
        let facts = target.facts(device, kernel)?;
        let [private_bytes, local_bytes] =
            [&facts.private_bytes, &facts.local_bytes].map(|formula| formula.at_most(&target.constants));
        Ok(Self { branch: target.branch(device)?, target, kernel, private_bytes, local_bytes, safe: Mutex::default() })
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

    pub fn as_written(&self, device: &Device) -> Result<Form> {
        let (program, entry) = (self.target.as_written(device, self.branch())?, self.signature().name.clone());
        Ok(Form { program, entry, switches: None, added: Vec::new(), can_fault: false })
    }

    /// Builds a form that covers `needed` unless [`choose`] finds one, and returns all the safe forms
    /// in the order that they were built.
    pub fn cover(&self, device: &Device, kernel: &SafeKernel, needed: &Switches) -> Result<Vec<Arc<Form>>> {
        let mut forms = lock(&self.safe);
        let built: Vec<_> = forms.iter().filter_map(|form| form.switches.as_ref()).collect();
        let on = match choose(built.into_iter(), needed) {
            Choice::Built(_) => return Ok(forms.clone()),
            Choice::Exact => needed.clone(),
            Choice::All => Switches::all(kernel),
        };
        let (program, can_fault) = (self.target.safe(device, self.branch(), kernel, &on)?, kernel.can_fault(&on));
        let for_guards = kernel.added_for_guards.iter().filter(|_| can_fault);
        let added = kernel.added.iter().chain(for_guards).copied().collect();
        forms.push(Arc::new(Form { program, entry: kernel.entry.clone(), switches: Some(on), added, can_fault }));
        Ok(forms.clone())
    }
}
