//! Safe launches on a queue with the sanitizer.
//!
//! A program has a twin whose safe code is the sanitized form, and which is built and launched in the usual way.
//! Each launch borrows shadow memory, and is followed by a kernel that puts what was found in the fault
//! record. So it waits for nothing, and its finding travels like any other fault.

mod layout;
mod needs;
mod shadow;

use super::instance::Ready;
use super::kernels::Kernels;
use super::request::{Checking, Request};
use super::submit;
use crate::error::{Result, unsupported};
use crate::event::Event;
use crate::range::Grid;
use crate::sanitize::Sanitize;
use cl_kernels_description::proof::{Interval, Operation, Step};
use cl_kernels_description::sanitized::Sanitized;
use cl_kernels_description::{Branch, Program};
use layout::{Layout, MOST_PROBES, STATE_BYTES};
use shadow::Shadow;
use std::sync::Arc;

pub(super) struct Twin {
    pub kernels: Arc<Kernels>,
    /// One for each branch.
    forms: Vec<Sanitized>,
}

impl Twin {
    fn new(description: &Program) -> Self {
        let mut description = description.clone();
        let forms = description.branches.iter_mut().map(swap_in).collect();
        Self { kernels: Arc::new(Kernels::new(description)), forms }
    }
}

/// Replaces a branch's safe code with its sanitized form, and returns that. A kernel with none gets no safe launch.
fn swap_in(branch: &mut Branch) -> Sanitized {
    let form = Sanitized::decode(&branch.sanitized).filter(|form| form.probes.len() <= MOST_PROBES).unwrap_or_default();
    branch.code = form.code.clone();
    let library = branch.code.pieces.push(layout::definitions() + include_str!("probes.cl"));
    for id in branch.kernels.ids() {
        match (&mut branch.kernels[id], form.kernels.get(id).and_then(Option::as_ref)) {
            (Ok(facts), _) if facts.safe.is_none() => {}
            (Ok(facts), Some(kernel)) => {
                // The first piece redefines built-ins, which the probes call too.
                facts.safe.insert(kernel.safe.clone()).pieces.insert(1, library);
                facts.private_bytes = kernel.private_bytes.clone();
                let steps = &mut facts.private_bytes.0;
                let (own, state) =
                    (steps.ids().last(), steps.push(Step::Constant(Interval::exactly(STATE_BYTES.into()))));
                steps.push(Step::Apply(Operation::Add, own.unwrap_or(state), state));
            }
            (facts @ Ok(_), None) => *facts = Err("the sanitizer has no form of it, since it is too large".to_owned()),
            (Err(_), _) => {}
        }
    }
    form
}

impl Kernels {
    pub(super) fn twin(&self) -> &Twin {
        self.twin.get_or_init(|| Twin::new(&self.description))
    }
}

impl Twin {
    /// A safe launch, whose arguments have been checked.
    #[cold]
    pub fn run(
        &self,
        request: &Request<'_>,
        grid: &Grid,
        extra: Sanitize,
        event: Option<&mut Option<Event>>,
    ) -> Result<()> {
        let device = request.queue.device();
        self.kernels.with_form(request, grid, Checking::On, |Ready { object, origin, forms }| {
            let form = &self.forms[forms.branch];
            let Some(kernel) = form.kernels.get(request.kernel).and_then(Option::as_ref) else {
                unsupported!("its description has safe code, but no sanitized form");
            };
            // This refuses the sizes that the device cannot run, before any memory is taken for them.
            object.prepare(request, grid)?;
            let layout =
                Layout::new(device.info(), grid, &needs::needs(request, form, kernel, forms.local_bytes, extra))?;
            let shadow = Shadow::new(request.queue, &forms.target, layout)?;
            object.set_shadow(request, shadow.memory())?;
            // SAFETY: the form has every check that this launch needs. Its probes follow those checks, and
            // touch only the cells that the layout has for the launch's own memory.
            unsafe { submit::submit(request, object, origin, event, |record| shadow.conclude(origin, record)) }
        })
    }
}
