//! The sub-buffers that stand for slices during one launch.

use super::Request;
use super::argument::Argument;
use crate::buffer::View;
use crate::driver::{RawMemory, query};
use crate::{Device, Queue};
use cl_kernels_description::ParameterKind as Kind;
use std::sync::{PoisonError, RwLockWriteGuard};
use std::time::{Duration, Instant};

impl Request<'_> {
    /// Whether an argument needs a sub-buffer. A kernel cannot see where a buffer ends, so the whole
    /// will do for a prefix, unless its size counts against a limit or the launch also has a part.
    #[inline]
    pub(super) fn needs_sub_buffer(&self, view: &View, kind: Kind) -> bool {
        let is_later_part = |argument: &Argument<'_>| matches!(argument, Argument::Buffer { view: other, .. } if other.memory.id == view.memory.id && other.offset != 0);
        view.len != view.memory.len
            && (matches!(kind, Kind::Buffer { is_constant: true, .. }) || self.arguments.iter().any(is_later_part))
    }

    /// PoCL 7 walks a buffer's sub-buffers, with no lock, whenever a command on it is enqueued, and
    /// crashes if another thread frees one meanwhile. There, a launch with sub-buffers keeps the
    /// device to itself until it has freed them.
    #[inline]
    pub(super) fn seclusion<'a>(&self, device: &'a Device, kinds: impl Iterator<Item = Kind>) -> Option<Seclusion<'a>> {
        let has_part = |(argument, kind): (&Argument<'_>, Kind)| matches!(argument, Argument::Buffer { view, .. } if self.needs_sub_buffer(view, kind));
        (device.info().is_pocl_since_7 && self.arguments.iter().zip(kinds).any(has_part))
            .then(|| Seclusion { _transfers: device.host_gate().write().unwrap_or_else(PoisonError::into_inner) })
    }
}

/// Keeps out the blocking transfers, which the device's lock does not.
pub(super) struct Seclusion<'a> {
    _transfers: RwLockWriteGuard<'a, ()>,
}

impl Seclusion<'_> {
    /// Waits until the driver has let go of the sub-buffers, so that this thread frees them.
    pub fn wait(&self, queue: &Queue, sub_buffers: &[RawMemory]) {
        let _ = queue.raw().finish();
        let is_shared = |part: &RawMemory| {
            // SAFETY: the sub-buffer is live.
            let count = unsafe { query!(clGetMemObjectInfo(part.get(), cl3::memory::CL_MEM_REFERENCE_COUNT)) };
            count.is_ok_and(|count| count.value::<u32>() > 1)
        };
        let start = Instant::now();
        while sub_buffers.iter().any(is_shared) && start.elapsed() < Duration::from_secs(1) {
            std::thread::yield_now();
        }
    }
}
