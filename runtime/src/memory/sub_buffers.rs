//! The sub-buffers that a memory keeps, on drivers that crash if one is freed while any command uses the rest.

use super::{Memory, Usage};
use crate::driver::{RawMemory, query};
use crate::error::Result;
use crate::sync::{lock, write};
use cl3::memory::CL_MEM_REFERENCE_COUNT;
use std::ops::Range;
use std::time::{Duration, Instant};

/// A driver goes through them all for each command.
const MOST_KEPT: usize = 64;

pub(super) struct SubBuffer {
    bytes: Range<usize>,
    raw: RawMemory,
}

impl Memory {
    /// The sub-buffer for these bytes, from `make` if there is none yet. The caller must be enqueueing a command on it.
    pub fn kept_sub_buffer(&self, bytes: Range<usize>, make: impl FnOnce() -> Result<RawMemory>) -> Result<RawMemory> {
        let mut kept = lock(&self.sub_buffers);
        if let Some(known) = kept.iter().find(|known| known.bytes == bytes) {
            return Ok(known.raw.clone());
        }
        let raw = make()?;
        kept.push(SubBuffer { bytes, raw: raw.clone() });
        Ok(raw)
    }

    /// If it keeps too many, waits for its commands and frees them all.
    pub fn limit_sub_buffers(&self) -> Result<()> {
        if lock(&self.sub_buffers).len() <= MOST_KEPT {
            return Ok(());
        }
        let usage = write(&self.usage);
        // The host holds no lock while it transfers or makes a mapping, so then a later launch must try again.
        let is_busy = usage.host_writes || usage.host_readers > usage.mappings.len();
        if is_busy { Ok(()) } else { self.free_sub_buffers(&usage) }
    }

    /// `usage` must be locked exclusively, so that no command is enqueued meanwhile.
    pub(super) fn free_sub_buffers(&self, usage: &Usage) -> Result<()> {
        let mut kept = lock(&self.sub_buffers);
        if kept.is_empty() {
            return Ok(());
        }
        usage.history.as_ref().map_or_else(|| self.home.raw().finish(), |history| history.wait())?;
        // A driver's thread that lets go last would free one later, while new commands run.
        let start = Instant::now();
        while kept.iter().any(SubBuffer::is_shared) && start.elapsed() < Duration::from_secs(1) {
            std::thread::yield_now();
        }
        kept.clear();
        Ok(())
    }
}

impl SubBuffer {
    fn is_shared(&self) -> bool {
        // SAFETY: the object is live.
        let count = unsafe { query!(clGetMemObjectInfo(self.raw.get(), CL_MEM_REFERENCE_COUNT)) };
        count.is_ok_and(|count| count.value::<u32>() > 1)
    }
}
