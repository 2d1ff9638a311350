//! What a device keeps for each kernel and each value of its constants.

use super::argument::{Kind, Parameter};
use super::compiled::Compiled;
use super::{Request, limits};
use crate::error::{invalid, unsupported};
use crate::private::{Branch, Facts, Number};
use crate::program::Target;
use crate::proof::Proof;
use crate::{Result, fault};
use rustc_hash::FxHashMap;

/// A device's kernels.
#[derive(Default)]
pub(crate) struct Kernels {
    instances: Vec<Instance>,
    /// By the address of their program and their index there, then by constants.
    positions: FxHashMap<Key, FxHashMap<Box<[Number]>, usize>>,
    /// The last kernel without constants, which a loop of launches will ask for again.
    last: Option<(Key, usize)>,
}

type Key = (usize, usize);

pub(super) struct Instance {
    pub branch: &'static Branch,
    pub facts: &'static Facts,
    pub parameters: Vec<Parameter>,
    pub proof: Option<Proof>,
    pub splittable: bool,
    pub takes_local_memory: bool,
    /// Each [`Form`], once it has been needed.
    pub forms: [Option<Compiled>; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    AsWritten,
    Checked,
}

impl Kernels {
    #[inline]
    pub(super) fn get(&mut self, request: &Request<'_>) -> Option<&mut Instance> {
        let position = match self.last {
            Some((key, position)) if key == request.key() && request.constants.is_empty() => position,
            _ => self.find(request)?,
        };
        self.instances.get_mut(position)
    }

    fn find(&mut self, request: &Request<'_>) -> Option<usize> {
        let position = *self.positions.get(&request.key())?.get(request.constants)?;
        self.last = request.constants.is_empty().then_some((request.key(), position));
        Some(position)
    }

    /// Keeps the one that is there, if another thread was first.
    fn add(&mut self, request: &Request<'_>, instance: Instance) {
        let by_constants = self.positions.entry(request.key()).or_default();
        by_constants.entry(request.constants.into()).or_insert_with(|| {
            self.instances.push(instance);
            self.instances.len() - 1
        });
    }
}

/// The slow steps of a first launch, each taken without the device's lock.
impl Request<'_> {
    #[inline]
    fn key(&self) -> Key {
        (std::ptr::from_ref(self.program).addr(), self.kernel)
    }

    fn target(&self) -> Target<'_> {
        Target { device: self.queue.device(), program: self.program, constants: self.constants }
    }

    /// Finds out what the kernel is on this device.
    #[cold]
    pub(super) fn add_instance(&self) -> Result<(&'static Branch, &'static Facts)> {
        let device = self.queue.device();
        if self.constants.len() != self.program.constants.len() {
            invalid!("it takes {} run-time constants, not {}", self.program.constants.len(), self.constants.len());
        }
        let branch = self.target().branch()?;
        let facts = match &branch.kernels[self.kernel] {
            Ok(facts) => facts,
            Err(why) => unsupported!("it cannot be launched on {}: {why}", device.name()),
        };
        if let Some(lack) = self.target().lack(facts.needs) {
            unsupported!("it {lack}; choose another device with CL_KERNELS_DEVICE");
        }
        let parameters = Parameter::parse_all(self.signature().parameters);
        limits::check_constant_count(&parameters, device.info())?;
        let takes_local_memory = parameters.iter().any(|parameter| matches!(parameter.kind, Kind::Local(_)));
        let instance = Instance {
            branch,
            facts,
            proof: facts.proof.and_then(|text| Proof::parse(text, device.info().is_pocl())),
            splittable: facts.splittable && !takes_local_memory,
            takes_local_memory,
            parameters,
            forms: [None, None],
        };
        device.lock().kernels.add(self, instance);
        Ok((branch, facts))
    }

    /// Builds one form of a kernel whose instance has been added.
    #[cold]
    pub(super) fn add_form(&self, branch: &'static Branch, facts: &Facts, form: Form) -> Result<()> {
        let (device, signature) = (self.queue.device(), self.signature());
        let (program, launch_name) = match (form, &branch.checked) {
            (Form::AsWritten, _) => (self.target().as_written(branch)?, None),
            (Form::Checked, Some(checked)) if facts.checked => {
                (self.target().checked(branch, checked)?, Some(fault::launch_name(signature.name, checked)))
            }
            (Form::Checked, _) => unsupported!(
                "the code that its `#if`s select on {} cannot be bounds-checked; use `launch_unchecked`",
                device.name()
            ),
        };
        let parameters = Parameter::parse_all(signature.parameters);
        let compiled = Compiled::new(device, &program, signature.name, &parameters, launch_name)?;
        if let Some(instance) = device.lock().kernels.get(self) {
            instance.forms[form as usize].get_or_insert(compiled);
        }
        Ok(())
    }
}
