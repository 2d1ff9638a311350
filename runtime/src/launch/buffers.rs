//! The sub-buffers and copies that stand for slices during one launch.

use super::argument::Argument;
use super::request::Request;
use crate::buffer::View;
use crate::driver::{RawEvent, RawMemory};
use crate::error::Result;
use crate::plan::{self, Binding, Region};
use crate::queue::Queue;
use cl_kernels_description::ParameterKind;
use std::ffi::c_void;

/// An object that serves for one launch.
pub(super) struct Temporary {
    binding: Binding,
    object: RawMemory,
    len: usize,
}

fn regions(request: &Request<'_>) -> impl Iterator<Item = Region> + Clone {
    let all = request.arguments.iter().zip(request.signature.parameters.iter()).enumerate();
    let has_sub_buffers = !request.queue.device().quirks().ignores_sub_buffer_origins;
    all.filter_map(move |(position, (argument, parameter))| {
        let &Argument::Buffer { view, writes } = argument else { return None };
        Some(Region {
            position,
            memory: (view.memory.id, view.memory.len),
            offset: view.offset,
            len: view.len,
            writes,
            is_constant: matches!(parameter.kind, ParameterKind::Buffer { is_constant: true, .. }),
            can_be_part: has_sub_buffers && view.can_be_sub_buffer(),
        })
    })
}

/// Whether any argument is less than a whole buffer.
#[inline]
pub(super) fn has_slices(request: &Request<'_>) -> bool {
    request
        .arguments
        .iter()
        .any(|argument| matches!(argument, Argument::Buffer { view, .. } if view.len != view.memory.len))
}

/// The object for the buffer argument at `position`, or `None` if its memory's own will do.
pub(super) fn stand_in(
    request: &Request<'_>,
    position: usize,
    view: &View,
    made: &mut Vec<Temporary>,
) -> Result<Option<*mut c_void>> {
    let region = regions(request).find(|region| region.position == position);
    let binding = region.map_or(Binding::Whole, |region| plan::binding(&region, regions(request)));
    if let Some(shared) = made.iter().find(|temporary| temporary.binding == binding) {
        return Ok(Some(shared.object.get()));
    }
    let object = match binding {
        Binding::Whole => None,
        Binding::Part(_) => view.sub_buffer_for_launch()?,
        Binding::Copy(_) => Some(copy(request.queue, view)?),
    };
    let handle = object.as_ref().map(RawMemory::get);
    made.extend(object.map(|object| Temporary { binding, object, len: view.len }));
    Ok(handle)
}

fn copy(queue: &Queue, view: &View) -> Result<RawMemory> {
    let copy = queue.spares().take(queue.device().context()?, view.len)?;
    queue.raw().copy((&view.memory.raw, view.offset), (&copy, 0), view.len, None)?;
    Ok(copy)
}

/// Returns what the kernel wrote to copies. `end` gets the event of the last, if there is any.
pub(super) fn copy_back(
    request: &Request<'_>,
    made: &[Temporary],
    mut end: Option<&mut Option<RawEvent>>,
) -> Result<()> {
    for region in regions(request).filter(|region| region.writes) {
        if let binding @ Binding::Copy(_) = plan::binding(&region, regions(request))
            && let Some(copy) = made.iter().find(|temporary| temporary.binding == binding)
            && let Argument::Buffer { view, .. } = request.arguments[region.position]
        {
            let to = (&view.memory.raw, view.offset);
            request.queue.raw().copy((&copy.object, 0), to, view.len, end.as_deref_mut())?;
        }
    }
    Ok(())
}

/// Lets go of the objects of a launch that has been enqueued.
pub(super) fn release(queue: &Queue, made: &mut Vec<Temporary>) {
    for Temporary { binding, object, len } in made.drain(..) {
        if let Binding::Copy(_) = binding {
            queue.spares().give_back(queue.raw(), object, len);
        }
    }
}
