//! Launching a kernel: check its arguments, choose its form, plan it, and submit it.

mod argument;
mod buffers;
mod build;
mod inputs;
mod instance;
mod kernels;
mod object;
mod request;
#[cfg(feature = "sanitize")]
mod sanitizer;
mod submit;

pub(crate) use argument::Argument;
pub(crate) use kernels::Kernels;
pub(crate) use request::{Checking, Request};

use crate::error::{Error, Result};
use crate::event::Event;
use crate::memory::Command;
use crate::range::Grid;
use cl_kernels_description::Switches;
use instance::{Missing, Ready};
use std::sync::Arc;

impl Kernels {
    /// Builds the kernel as written, and with the fewest checks.
    pub fn build(self: &Arc<Self>, request: &Request<'_>) -> Result<()> {
        build::ahead(self.for_queue(request), request, &[Switches::fewest])
            .map(drop)
            .map_err(|error| name_kernel(request, error))
    }

    /// The largest group that any launch of the kernel can run.
    pub fn max_local_size(self: &Arc<Self>, request: &Request<'_>) -> Result<usize> {
        build::largest_group(self.for_queue(request), request).map_err(|error| name_kernel(request, error))
    }

    /// Those whose safe forms the request's queue runs.
    #[cfg_attr(not(feature = "sanitize"), allow(unused_variables))]
    fn for_queue<'a>(self: &'a Arc<Self>, request: &Request<'_>) -> &'a Arc<Self> {
        #[cfg(feature = "sanitize")]
        if request.queue.sanitize().is_some() {
            return &self.twin().kernels;
        }
        self
    }

    /// # Safety
    ///
    /// With checking off, the kernel must have no undefined behaviour.
    pub unsafe fn launch(
        self: &Arc<Self>,
        request: &Request<'_>,
        grid: Option<Grid>,
        checking: Checking,
    ) -> Result<()> {
        let Some(grid) = grid else { return Ok(()) };
        // SAFETY: the caller's promise is the same.
        unsafe { self.run(request, grid, checking, None) }.map_err(|error| name_kernel(request, error))
    }

    /// # Safety
    ///
    /// As for [`Self::launch`].
    pub unsafe fn launch_with_event(
        self: &Arc<Self>,
        request: &Request<'_>,
        grid: Option<Grid>,
        checking: Checking,
    ) -> Result<Event> {
        let mut event = None;
        if let Some(grid) = grid {
            // SAFETY: the caller's promise is the same.
            unsafe { self.run(request, grid, checking, Some(&mut event)) }
                .map_err(|error| name_kernel(request, error))?;
        }
        event.map_or_else(|| Event::new(&Command::new(request.queue), [None, None]), Ok)
    }

    /// # Safety
    ///
    /// As for [`Self::launch`].
    #[inline]
    unsafe fn run(
        self: &Arc<Self>,
        request: &Request<'_>,
        grid: Grid,
        checking: Checking,
        event: Option<&mut Option<Event>>,
    ) -> Result<()> {
        crate::trace::span!("launch", kernel = request.signature.name.as_str(), global = ?&grid.global[..grid.dimensions]);
        request.check_arguments(checking)?;
        #[cfg(feature = "sanitize")]
        if let (Some(extra), Checking::On) = (request.queue.sanitize(), checking) {
            return self.twin().run(request, &grid, extra, event);
        }
        self.with_form(request, &grid, checking, |Ready { object, origin, .. }| {
            object.prepare(request, &grid)?;
            // SAFETY: the form has every check that this launch needs, or the caller vouches for it.
            unsafe { submit::submit(request, object, origin, event, |_| Ok(())) }
        })
    }

    /// Lends `launch` the form that a request needs.
    #[inline]
    fn with_form(
        self: &Arc<Self>,
        request: &Request<'_>,
        grid: &Grid,
        checking: Checking,
        launch: impl FnOnce(Ready<'_>) -> Result<()>,
    ) -> Result<()> {
        // Only a first launch goes round again, after building what it found missing.
        loop {
            let mut instances = self.instances(request.kernel, request.queue);
            let instance = instances.get(request.queue.device(), request.constants).ok_or(Missing::Instance);
            let missing = match instance.and_then(|instance| instance.select(request, grid, checking)) {
                Ok(ready) => return launch(ready),
                Err(missing) => missing,
            };
            drop(instances);
            build::add(self, request, missing)?;
        }
    }
}

#[cold]
fn name_kernel(request: &Request<'_>, error: Error) -> Error {
    let name = &request.signature.name;
    error.in_kernel(name).within(format_args!("kernel `{name}`"))
}
