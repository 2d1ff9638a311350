//! A kernel on a device with values for its constants, and the choice among its forms.

use super::inputs::Inputs;
use super::object::KernelObject;
use super::request::{Checking, Request};
use crate::fault::Origin;
use crate::program::{Choice, Forms, choose};
use crate::range::Grid;
use cl_kernels_description::Switches;
use cl_kernels_description::proof::Evaluator;
use std::sync::Arc;

pub(super) struct Instance {
    /// The device's unique id.
    pub device: u64,
    pub forms: Arc<Forms>,
    origin: Arc<Origin>,
    /// `None` if it has no safe launch.
    evaluator: Option<Evaluator>,
    pub as_written: Option<KernelObject>,
    /// The first of the safe forms, in the order of [`Forms`].
    pub safe: Vec<(Switches, KernelObject)>,
}

pub(super) struct Ready<'a> {
    pub object: &'a mut KernelObject,
    pub origin: &'a Arc<Origin>,
    #[cfg(feature = "sanitize")]
    pub forms: &'a Forms,
}

/// What must be built before a launch can go on.
pub(super) enum Missing {
    Instance,
    AsWritten,
    /// A safe form with at least these switches on, or with the fewest.
    Safe(Option<Switches>),
}

impl Instance {
    pub fn new(device: u64, forms: Arc<Forms>) -> Self {
        let origin = Arc::new(Origin::new(forms.target.description.clone(), forms.branch, forms.kernel));
        let evaluator = forms.facts().safe.as_ref().map(Evaluator::new);
        Self { device, forms, origin, evaluator, as_written: None, safe: Vec::new() }
    }

    #[inline]
    pub fn select(&mut self, request: &Request<'_>, grid: &Grid, checking: Checking) -> Result<Ready<'_>, Missing> {
        let object = match checking {
            Checking::Off => self.as_written.as_mut().ok_or(Missing::AsWritten)?,
            Checking::On => {
                let position = self.select_safe(request, grid)?;
                &mut self.safe[position].1
            }
        };
        Ok(Ready {
            object,
            origin: &self.origin,
            #[cfg(feature = "sanitize")]
            forms: &self.forms,
        })
    }

    #[inline]
    fn select_safe(&mut self, request: &Request<'_>, grid: &Grid) -> Result<usize, Missing> {
        let (Some(kernel), Some(evaluator)) = (&self.forms.facts().safe, &mut self.evaluator) else {
            return Err(Missing::Safe(None));
        };
        // The proof may need a required local size, which only a built kernel knows. If the
        // launch's own differs, its plan refuses it.
        let local = match (grid.local, request.signature.requires_local_size) {
            (None, true) => self.safe.first().ok_or(Missing::Safe(None))?.1.limits.required_local,
            (given, _) => given,
        };
        let built = &self.safe;
        let find = |needed: &Switches| match choose(built.iter().map(|(on, _)| on), needed) {
            Choice::Built(position) => Ok(position),
            Choice::Exact | Choice::All => Err(Missing::Safe(Some(needed.clone()))),
        };
        let position = find(evaluator.needed(kernel, &Inputs::new(request, grid, local)))?;
        // A form that was built after `max_local_size` gave its promise may allow less than those that it asked.
        let group = local.map_or(1, |local| local.iter().fold(1_usize, |count, size| count.saturating_mul(*size)));
        if group > built[position].1.limits.max_group && group <= self.forms.promised_group() {
            return find(&Switches::all(kernel));
        }
        Ok(position)
    }
}
