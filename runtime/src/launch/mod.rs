//! Launching a kernel: choose its form, check everything, set what has changed, and enqueue.

mod argument;
mod compiled;
mod evidence;
mod instance;
mod limits;
mod plan;
mod slices;

pub(crate) use argument::Argument;
pub(crate) use instance::Kernels;

use crate::device::State;
use crate::driver::{RawEvent, call};
use crate::ledger::{Access, Ledger};
use crate::private::{Description, Kernel, Number};
use crate::range::Grid;
use crate::{Error, Event, Queue, Result};
use argument::Parameter;
use compiled::Compiled;
use evidence::Evidence;
use instance::{Form, Instance};
use std::ptr::{null, null_mut};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Checking {
    On,
    Off,
}

/// A [`Call`](crate::private::Call) without its sizes, so that launching is compiled once.
pub(crate) struct Request<'a> {
    pub queue: &'a Queue,
    pub program: &'static Description,
    pub kernel: usize,
    pub arguments: &'a [Argument<'a>],
    pub values: &'a [u8],
    pub constants: &'a [Number],
}

/// The events of a launch's one or two parts.
type Parts = [Option<RawEvent>; 2];

impl Request<'_> {
    pub fn build(&self) -> Result<()> {
        let build = || {
            let (branch, facts) = self.add_instance()?;
            self.add_form(branch, facts, Form::AsWritten)?;
            if facts.checked { self.add_form(branch, facts, Form::Checked) } else { Ok(()) }
        };
        build().map_err(|error| self.name_kernel(error))
    }

    /// The largest group that every form of the kernel allows.
    pub fn max_local_size(&self) -> Result<usize> {
        self.build()?;
        let device = self.queue.device();
        let kernels = &mut device.lock().kernels;
        let forms = kernels.get(self).into_iter().flat_map(|instance| instance.forms.iter().flatten());
        Ok(forms.map(|form| form.max_group).fold(device.max_local_size(), usize::min))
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
        crate::trace::span!("launch", kernel = self.signature().name, global = ?&grid.global[..grid.dimensions]);
        let device = self.queue.device();
        limits::check_ids(&grid, device.info())?;
        // Only a first launch goes round again, after building what it found missing.
        loop {
            let mut state = device.lock();
            let State { ledger, kernels } = &mut *state;
            let Some(instance) = kernels.get(self) else {
                drop(state);
                self.add_instance()?;
                continue;
            };
            self.check_arguments(&instance.parameters)?;
            let form = self.choose_form(instance, &grid, checking);
            let Instance { branch, facts, splittable, takes_local_memory, .. } = *instance;
            let Some(compiled) = &mut instance.forms[form as usize] else {
                drop(state);
                self.add_form(branch, facts, form)?;
                continue;
            };
            limits::settle_local(&mut grid, compiled, device.info())?;
            if takes_local_memory || compiled.local_memory > device.info().local_memory {
                limits::check_local_memory(self, &instance.parameters, compiled, device.info())?;
            }
            let split = (splittable && grid.local.is_none()).then(|| compiled.planner.split(&mut grid)).flatten();
            let grids = split.as_ref().map_or(std::slice::from_ref(&grid), |parts| parts);
            limits::check_group_count(&grids[0], device.info())?;
            // SAFETY: the form is checked, or proved for this launch, or the caller vouches for it.
            return unsafe { self.enqueue(ledger, compiled, &instance.parameters, grids, with_events) };
        }
    }

    #[inline]
    fn choose_form(&self, instance: &mut Instance, grid: &Grid, checking: Checking) -> Form {
        if checking == Checking::Off {
            return Form::AsWritten;
        }
        let Some(proof) = instance.proof.as_mut().filter(|_| instance.facts.checked) else {
            return Form::Checked;
        };
        let mut grid = *grid;
        if self.signature().requires_local_size && grid.local.is_none() {
            // The proof may need the local size, which only the built kernel knows. This form is
            // built first and the choice made again, so it is never launched from here.
            let Some(built) = &instance.forms[Form::AsWritten as usize] else {
                return Form::AsWritten;
            };
            grid.local = built.required_local;
        }
        let evidence = Evidence { request: self, parameters: &instance.parameters, grid: &grid };
        if evidence.satisfies(proof) { Form::AsWritten } else { Form::Checked }
    }

    /// # Safety
    ///
    /// Over these grids, with these arguments, the kernel must have no undefined behaviour.
    #[inline]
    unsafe fn enqueue(
        &self,
        ledger: &mut Ledger,
        compiled: &mut Compiled,
        parameters: &[Parameter],
        grids: &[Grid],
        with_events: bool,
    ) -> Result<Parts> {
        let seclusion = self.seclusion(self.queue.device(), parameters.iter().map(|parameter| parameter.kind));
        let sub_buffers = compiled.set_arguments(self, parameters)?;
        let mut watch = None;
        if let Some(launch_name) = compiled.launch_name {
            compiled.set_checks(self, parameters, launch_name, watch.insert(ledger.watch(self.queue)?))?;
        }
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

    #[inline]
    fn signature(&self) -> &'static Kernel {
        &self.program.kernels[self.kernel]
    }

    #[cold]
    fn name_kernel(&self, error: Error) -> Error {
        let name = self.signature().name;
        error.in_kernel(name).within(format_args!("kernel `{name}`"))
    }
}
