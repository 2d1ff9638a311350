//! Launching a kernel: choose its form, check everything, set what has changed, and enqueue.

mod argument;
mod compiled;
mod inputs;
mod kernels;
mod limits;
mod plan;
mod slices;

pub(crate) use argument::Argument;
pub(crate) use kernels::Kernels;

use crate::driver::{RawEvent, call};
use crate::error::unsupported;
use crate::fault::Origin;
use crate::ledger::Access;
use crate::program::{Choice, Forms, choose};
use crate::range::Grid;
use crate::{Error, Event, Queue, Result};
use cl_kernels_description::{Kernel, KernelId, Number, SafeKernel, Switches};
use compiled::Compiled;
use inputs::Inputs;
use kernels::Instance;
use std::ptr::{null, null_mut};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Checking {
    On,
    Off,
}

/// A [`Call`](crate::private::Call) without its sizes, so that launching is compiled once.
pub(crate) struct Request<'a> {
    pub queue: &'a Queue,
    pub program: &'a Arc<Kernels>,
    pub kernel: KernelId,
    pub signature: &'a Kernel,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [u8],
    pub constants: &'a [Number],
}

/// The events of a launch's one or two parts.
type Parts = [Option<RawEvent>; 2];

impl Request<'_> {
    pub fn build(&self) -> Result<()> {
        self.build_with(Switches::fewest).map_err(|error| self.name_kernel(error))
    }

    /// The largest group that the kernel allows as written, and with the fewest and the most checks.
    pub fn max_local_size(&self) -> Result<usize> {
        self.build()?;
        self.build_with(Switches::all).map_err(|error| self.name_kernel(error))?;
        let device = self.queue.device();
        let mut instances = self.program.instances(self.kernel, self.queue);
        let instance = instances.get(device, self.constants).into_iter();
        let forms = instance.flat_map(|instance| instance.as_written.iter().chain(&instance.safe));
        Ok(forms.map(|form| form.max_group).fold(device.max_local_size(), usize::min))
    }

    fn build_with(&self, switches: fn(&SafeKernel) -> Switches) -> Result<()> {
        let forms = self.add_instance()?;
        let safe = forms.facts().safe.as_ref();
        limits::check_local_memory(self, forms.local_bytes, 0, self.queue.device().info())?;
        safe.map_or(Ok(()), |_| limits::check_private_memory(forms.private_bytes))?;
        self.add_as_written(&forms)?;
        safe.map_or(Ok(()), |safe| self.add_safe(&forms, safe, &switches(safe)))
    }

    #[cold]
    fn add_instance(&self) -> Result<Arc<Forms>> {
        let device = self.queue.device();
        let forms = self.program.forms(device, self.kernel, self.constants)?;
        limits::check_constant_count(&self.signature.parameters, device.info())?;
        self.program.instances(self.kernel, self.queue).add(device, forms.clone());
        Ok(forms)
    }

    #[cold]
    fn add_as_written(&self, forms: &Forms) -> Result<()> {
        let device = self.queue.device();
        let compiled = Compiled::new(device, Arc::new(forms.as_written(device)?), &self.signature.parameters)?;
        if let Some(instance) = self.program.instances(self.kernel, self.queue).get(device, self.constants) {
            instance.as_written.get_or_insert(compiled);
        }
        Ok(())
    }

    #[cold]
    fn add_safe(&self, forms: &Forms, safe: &SafeKernel, needed: &Switches) -> Result<()> {
        let device = self.queue.device();
        let all = forms.cover(device, safe, needed)?;
        if let Some(instance) = self.program.instances(self.kernel, self.queue).get(device, self.constants) {
            for form in all.into_iter().skip(instance.safe.len()) {
                instance.safe.push(Compiled::new(device, form, &self.signature.parameters)?);
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// With checking off, the kernel must have no undefined behaviour.
    pub unsafe fn launch(&self, grid: Option<Grid>, checking: Checking) -> Result<()> {
        let Some(grid) = grid else { return Ok(()) };
        // SAFETY: the caller's promise is the same.
        unsafe { self.run(grid, checking, false) }.map(drop).map_err(|error| self.name_kernel(error))
    }

    /// # Safety
    ///
    /// As for [`Request::launch`].
    pub unsafe fn launch_with_event(&self, grid: Option<Grid>, checking: Checking) -> Result<Event> {
        // SAFETY: the caller's promise is the same.
        let parts = grid.map(|grid| unsafe { self.run(grid, checking, true) }).transpose();
        let parts = parts.map_err(|error| self.name_kernel(error))?;
        let accesses = self.accesses().filter(|_| grid.is_some());
        Event::new(&self.queue.device().lock().ledger, self.queue, accesses, parts.unwrap_or_default())
    }

    /// # Safety
    ///
    /// As for [`Request::launch`].
    #[inline]
    unsafe fn run(&self, mut grid: Grid, checking: Checking, with_events: bool) -> Result<Parts> {
        crate::trace::span!("launch", kernel = self.signature.name.as_str(), global = ?&grid.global[..grid.dimensions]);
        let device = self.queue.device();
        limits::check_ids(&grid, device.info())?;
        // Only a first launch goes round again, after building what it found missing.
        loop {
            let mut instances = self.program.instances(self.kernel, self.queue);
            let Some(Instance { forms, origin, evaluator, as_written, safe: built, .. }) =
                instances.get(device, self.constants)
            else {
                drop(instances);
                self.add_instance()?;
                continue;
            };
            self.check_arguments(checking)?;
            let (facts, mut added_local) = (forms.facts(), 0);
            let compiled = if checking == Checking::Off {
                limits::check_local_memory(self, forms.local_bytes, 0, device.info())?;
                as_written.as_mut().ok_or(None)
            } else {
                let (Some(safe), Some(evaluator)) = (&facts.safe, evaluator) else {
                    unsupported!(
                        "the code that its `#if`s select on {} cannot be bounds-checked; use `launch_unchecked`",
                        device.name()
                    );
                };
                added_local = safe.added_local_bytes;
                limits::check_local_memory(self, forms.local_bytes, added_local, device.info())?;
                limits::check_private_memory(forms.private_bytes)?;
                // The proof may need a required local size, which only a built kernel knows.
                grid.local = grid.local.or_else(|| built.first()?.required_local);
                if self.signature.requires_local_size && grid.local.is_none() && built.is_empty() {
                    Err(Some(Switches::fewest(safe)))
                } else {
                    let needed = evaluator.needed(safe, &Inputs::new(self, &grid));
                    match choose(built.iter().map(|built| built.form.switches.as_ref().expect("a safe form")), needed) {
                        Choice::Built(position) => Ok(&mut built[position]),
                        Choice::Exact | Choice::All => Err(Some(needed.clone())),
                    }
                }
            };
            let compiled = match compiled {
                Ok(compiled) => compiled,
                Err(needed) => {
                    let forms = forms.clone();
                    drop(instances);
                    match needed.zip(forms.facts().safe.as_ref()) {
                        Some((needed, safe)) => self.add_safe(&forms, safe, &needed)?,
                        None => self.add_as_written(&forms)?,
                    }
                    continue;
                }
            };
            limits::settle_local(&mut grid, compiled, device.info())?;
            limits::check_local_memory(
                self,
                compiled.local_memory.saturating_sub(added_local),
                added_local,
                device.info(),
            )?;
            let splittable =
                facts.splittable && !self.arguments.iter().any(|argument| matches!(argument, Argument::Local(_)));
            let split = (splittable && grid.local.is_none()).then(|| compiled.planner.split(&mut grid)).flatten();
            let grids = split.as_ref().map_or(std::slice::from_ref(&grid), |parts| parts);
            limits::check_group_count(&grids[0], device.info())?;
            // SAFETY: the form has every check that this launch needs, or the caller vouches for it.
            return unsafe { self.enqueue(compiled, origin, grids, with_events) };
        }
    }

    /// # Safety
    ///
    /// Over these grids, with these arguments, the kernel must have no undefined behaviour.
    #[inline]
    unsafe fn enqueue(
        &self,
        compiled: &mut Compiled,
        origin: &Arc<Origin>,
        grids: &[Grid],
        with_events: bool,
    ) -> Result<Parts> {
        let (parameters, ledger) = (&self.signature.parameters, &mut self.queue.device().lock().ledger);
        let seclusion = self.seclusion(self.queue.device(), parameters.iter().map(|parameter| parameter.kind));
        let sub_buffers = compiled.set_arguments(self, parameters)?;
        let watch = compiled.form.can_fault.then(|| ledger.watch(self.queue)).transpose()?;
        watch.iter().for_each(|watch| watch.expect(origin));
        compiled.set_added(self, watch.as_deref().map(|watch| (origin.number, watch)))?;
        let (queue, kernel) = (self.queue.raw().get(), compiled.raw.get());
        let parts = ledger.enqueue(self.queue, self.accesses(), watch, || {
            let mut parts = Parts::default();
            for (grid, part) in grids.iter().zip(&mut parts) {
                let offset = if grid.offset == [0; 3] { null() } else { grid.offset.as_ptr() };
                let local = grid.local.as_ref().map_or(null(), |local| local.as_ptr());
                // SAFETY: the arrays cover the dimensions, every argument is set to something that
                // is alive, and the caller vouches for what the kernel does.
                let enqueue = |event| unsafe {
                    call!(clEnqueueNDRangeKernel(
                        queue,
                        kernel,
                        grid.dimensions as u32,
                        offset,
                        grid.global.as_ptr(),
                        local,
                        0,
                        null(),
                        event
                    ))
                };
                let result = match with_events {
                    // SAFETY: the call stores an event.
                    true => unsafe { RawEvent::of(enqueue) }.map(|event| *part = Some(event)),
                    false => enqueue(null_mut()),
                };
                result.map_err(|error| limits::explain_refusal(error, grid, compiled, self.queue.device().info()))?;
            }
            Ok(parts)
        });
        if let Some(seclusion) = &seclusion {
            seclusion.wait(self.queue, &sub_buffers);
        }
        compiled.release(sub_buffers);
        parts
    }

    #[inline]
    fn accesses(&self) -> impl Iterator<Item = Access<'_>> + Clone {
        self.arguments.iter().filter_map(Argument::access)
    }

    #[cold]
    fn name_kernel(&self, error: Error) -> Error {
        let name = &self.signature.name;
        error.in_kernel(name).within(format_args!("kernel `{name}`"))
    }
}
