//! One launch's shadow memory, and the kernels that read it afterwards.

use super::layout::{Layout, definitions};
use crate::driver::{RawKernel, RawMemory, RawProgram, call, create};
use crate::error::Result;
use crate::fault::{Origin, Record};
use crate::program::Target;
use crate::queue::Queue;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

/// The work-items in a group of `tally`, if the device allows as many.
const GROUP: usize = 64;

/// It goes back to the queue's spares when it is dropped, since the queue runs in order.
pub(super) struct Shadow<'a> {
    queue: &'a Queue,
    memory: RawMemory,
    layout: Layout,
    /// Built from `conclude.cl`.
    program: RawProgram,
}

impl<'a> Shadow<'a> {
    /// Enqueues the commands that give it its first contents.
    pub fn new(queue: &'a Queue, target: &Target, layout: Layout) -> Result<Self> {
        crate::trace::span!("shadow", bytes = layout.bytes);
        let (device, source) = (queue.device(), definitions() + include_str!("conclude.cl"));
        let (program, context) = (target.support(device, &source)?, device.context()?);
        let shadow = Self { queue, memory: queue.spares().take(context, layout.bytes)?, layout, program };
        let header: &[u8] = bytemuck::cast_slice(&shadow.layout.header);
        queue.raw().fill(&shadow.memory, &[0; 16], 0, shadow.layout.bytes)?;
        queue.raw().copy((&RawMemory::with_bytes(context, header)?, 0), (&shadow.memory, 0), header.len(), None)?;
        Ok(shadow)
    }

    pub fn memory(&self) -> &RawMemory {
        &self.memory
    }

    /// Follows the launch, whose fault record this is.
    pub fn conclude(&self, origin: &Origin, record: &Record) -> Result<()> {
        let group = GROUP.min(self.queue.device().info().max_local[0]);
        for &(output, words) in &self.layout.outputs {
            // SAFETY: `tally` takes an output's id, and tests its own.
            unsafe { self.run(c"tally", output.0, None, [words.next_multiple_of(group), group]) }?;
        }
        // SAFETY: `conclude` takes any number, and a fault record.
        unsafe { self.run(c"conclude", origin.number, Some(&record.buffer), [1, 1]) }
    }

    /// # Safety
    ///
    /// The kernel must take the shadow memory, then `number`, then any `record`, and stay within them.
    unsafe fn run(
        &self,
        name: &CStr,
        number: u32,
        record: Option<&RawMemory>,
        [global, local]: [usize; 2],
    ) -> Result<()> {
        // SAFETY: the program is built, the name ends in a NUL, and the new kernel is ours.
        let kernel = unsafe { RawKernel::own(create!(clCreateKernel(self.program.get(), name.as_ptr()))?) };
        let (queue, raw) = (self.queue.raw().get(), kernel.get());
        for (index, memory) in [(0, &self.memory)].into_iter().chain(record.map(|record| (2, record))) {
            let handle = memory.get();
            // SAFETY: the caller vouches that the parameter is a buffer, and this one is alive.
            unsafe { call!(clSetKernelArg(raw, index, size_of_val(&handle), (&raw const handle).cast())) }?;
        }
        // SAFETY: the caller vouches that the parameter is a `uint`.
        unsafe { call!(clSetKernelArg(raw, 1, size_of_val(&number), (&raw const number).cast())) }?;
        // SAFETY: every argument is set, the sizes cover one dimension, and the caller vouches for the kernel.
        unsafe {
            call!(clEnqueueNDRangeKernel(
                queue,
                raw,
                1,
                null(),
                &raw const global,
                &raw const local,
                0,
                null(),
                null_mut()
            ))
        }
    }
}

impl Drop for Shadow<'_> {
    fn drop(&mut self) {
        self.queue.spares().give_back(self.queue.raw(), self.memory.clone(), self.layout.bytes);
    }
}
