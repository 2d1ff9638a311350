//! Handing a planned launch to the driver.

use super::argument::Argument;
use super::buffers::{copy_back, has_slices, release};
use super::object::KernelObject;
use super::request::Request;
use crate::driver::{RawEvent, call, profiler};
use crate::error::Result;
use crate::event::Event;
use crate::fault::{Origin, Record};
use crate::memory::Command;
use crate::plan;
use crate::profile::Work;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// Enqueues the launch that `object` was last prepared for, and fills in `event` if there is one.
/// If the launch has a fault record, `conclude` enqueues whatever else may write to it.
///
/// # Safety
///
/// That must be `request`, with its arguments checked. Over its grid, the kernel must have no undefined behaviour.
#[inline]
pub(super) unsafe fn submit(
    request: &Request<'_>,
    object: &mut KernelObject,
    origin: &Arc<Origin>,
    event: Option<&mut Option<Event>>,
    conclude: impl Fn(&Record) -> Result<()>,
) -> Result<()> {
    if request.queue.device().quirks().races_on_sub_buffers && has_slices(request) {
        request.arguments.iter().filter_map(Argument::access).try_for_each(|used| used.memory.limit_sub_buffers())?;
    }
    let mut command = Command::new(request.queue);
    command.admit(request.arguments.iter().filter_map(Argument::access))?;
    let (can_fault, has_event, mut parts, mut end) = (object.form.can_fault, event.is_some(), [None, None], None);
    let mut launch = |record: Option<&Record>| {
        object.set_arguments(request, record.map(|record| (origin.number, record)))?;
        // SAFETY: every argument is set to something that is alive, and the caller vouches for the kernel.
        unsafe { enqueue(request, object, has_event.then_some(&mut parts)) }?;
        record.map_or(Ok(()), &conclude)?;
        match &*object.temporaries {
            [] => Ok(()),
            made => copy_back(request, made, has_event.then_some(&mut end)),
        }
    };
    let result = match can_fault {
        true => command.run_guarded(origin, has_event, |record| launch(Some(record))),
        false => command.run(|| launch(None)),
    };
    if !object.temporaries.is_empty() {
        release(request.queue, &mut object.temporaries);
    }
    result?;
    if let Some(event) = event {
        *event = Some(Event::new(&command, parts)?.ending_with(end));
    }
    Ok(())
}

/// # Safety
///
/// The object's arguments must be set and alive, and over its plan it must have no undefined behaviour.
#[inline]
unsafe fn enqueue(
    request: &Request<'_>,
    object: &KernelObject,
    mut events: Option<&mut [Option<RawEvent>; 2]>,
) -> Result<()> {
    let (queue, kernel) = (request.queue.raw().get(), object.raw.get());
    for (part, grid) in object.grids().iter().enumerate() {
        let (dimensions, global) = (grid.dimensions as u32, grid.global.as_ptr());
        let offset = if grid.offset.iter().all(|&first| first == 0) { null() } else { grid.offset.as_ptr() };
        let local = grid.local.as_ref().map_or(null(), |local| local.as_ptr());
        // SAFETY: the arrays cover the dimensions, and the caller vouches for the rest.
        let launch = |event| unsafe {
            call!(clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, 0, null(), event))
        };
        let enqueue = |event| match &object.form.profiled {
            None => launch(event),
            Some(form) => {
                let work = || if part == 0 { Work::Launch(form.clone()) } else { Work::Tail(form.clone()) };
                // SAFETY: the call stores an event where it is told to.
                unsafe { profiler::on_device(request.queue.raw(), work, event, launch) }
            }
        };
        let result = match &mut events {
            // SAFETY: the call stores an event.
            Some(events) => unsafe { RawEvent::of(enqueue) }.map(|event| events[part] = Some(event)),
            None => enqueue(null_mut()),
        };
        result.map_err(|error| plan::explain_refusal(request.queue.device().info(), &object.limits, grid, error))?;
    }
    Ok(())
}
