//! The sub-buffers and copies that stand for slices during one launch.

use super::argument::Argument;
use super::request::Request;
use crate::buffer::View;
use crate::driver::{RawMemory, query};
use crate::error::Result;
use crate::plan::{self, Binding, Region};
use crate::queue::Queue;
use cl_kernels_description::ParameterKind;
use cl3::memory::{CL_MEM_READ_WRITE, CL_MEM_REFERENCE_COUNT};
use std::ffi::c_void;
use std::time::{Duration, Instant};

/// An object that lives for one launch, and the position of the argument that it was made for.
pub(super) type Temporary = (usize, RawMemory);

fn regions(request: &Request<'_>) -> impl Iterator<Item = Region> + Clone {
    let all = request.arguments.iter().zip(request.signature.parameters.iter()).enumerate();
    all.filter_map(|(position, (argument, parameter))| {
        let &Argument::Buffer { view: &View { ref memory, offset, len, .. }, writes } = argument else { return None };
        let is_constant = matches!(parameter.kind, ParameterKind::Buffer { is_constant: true, .. });
        Some(Region { position, memory: (memory.id, memory.len), offset, len, writes, is_constant })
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

pub(super) fn needs_sub_buffers(request: &Request<'_>) -> bool {
    regions(request).any(|region| matches!(plan::binding(&region, regions(request)), Binding::Part(_)))
}

/// The object for the buffer argument at `position`, or `None` if its memory's own will do.
pub(super) fn stand_in(
    request: &Request<'_>,
    position: usize,
    view: &View,
    made: &mut Vec<Temporary>,
) -> Result<Option<*mut c_void>> {
    let region = regions(request).find(|region| region.position == position);
    let (owner, object) = match region.map_or(Binding::Whole, |region| plan::binding(&region, regions(request))) {
        Binding::Whole => return Ok(None),
        Binding::Part(owner) => match made.iter().find(|(position, _)| *position == owner) {
            Some((_, shared)) => return Ok(Some(shared.get())),
            None if request.queue.device().quirks().ignores_sub_buffer_origins => {
                (owner, Some(copy(request.queue, view)?))
            }
            None => (owner, view.sub_buffer()?),
        },
        Binding::Copy => (position, Some(copy(request.queue, view)?)),
    };
    let handle = object.as_ref().map(RawMemory::get);
    made.extend(object.map(|object| (owner, object)));
    Ok(handle)
}

fn copy(queue: &Queue, view: &View) -> Result<RawMemory> {
    view.check_start()?;
    let copy = RawMemory::allocate(queue.device().context()?, CL_MEM_READ_WRITE, view.len)?;
    queue.raw().copy((&view.memory.raw, view.offset), (&copy, 0), view.len, None)?;
    Ok(copy)
}

/// Where copies stand in for sub-buffers, returns what the kernel wrote to them.
pub(super) fn copy_back(request: &Request<'_>, made: &[Temporary]) -> Result<()> {
    for region in regions(request).filter(|region| region.writes) {
        if let Binding::Part(owner) = plan::binding(&region, regions(request))
            && let Some((_, copy)) = made.iter().find(|(position, _)| *position == owner)
            && let Argument::Buffer { view, .. } = request.arguments[region.position]
        {
            request.queue.raw().copy((copy, 0), (&view.memory.raw, view.offset), view.len, None)?;
        }
    }
    Ok(())
}

/// Waits until the driver has let go of the objects, so that this thread frees them.
pub(super) fn wait_until_released(queue: &Queue, objects: &[Temporary]) {
    let _ = queue.raw().finish();
    let is_shared = |(_, object): &Temporary| {
        // SAFETY: the object is live.
        let count = unsafe { query!(clGetMemObjectInfo(object.get(), CL_MEM_REFERENCE_COUNT)) };
        count.is_ok_and(|count| count.value::<u32>() > 1)
    };
    let start = Instant::now();
    while objects.iter().any(is_shared) && start.elapsed() < Duration::from_secs(1) {
        std::thread::yield_now();
    }
}
