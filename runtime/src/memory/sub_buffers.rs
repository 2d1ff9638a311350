//! The sub-buffers that a memory keeps, on drivers that crash if one is freed while any command uses the rest.
//!
//! They are freed newest first, since NVIDIA also crashes if one is freed before a newer one that lies in it.

use super::{Memory, Usage};
use crate::driver::{RawMemory, query};
use crate::error::Result;
use crate::sync::{lock, write};
use cl3::memory::CL_MEM_REFERENCE_COUNT;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// A driver goes through them all for each command.
const MOST_KEPT: usize = 64;

pub(super) struct SubBuffer {
    bytes: Range<usize>,
    raw: RawMemory,
    /// The user was given it, and may hold it for any time.
    is_exported: bool,
}

impl Memory {
    /// Has the device read from the whole buffer, if the driver needs that before any sub-buffer is made.
    /// Only one byte is copied, and then dropped, so it need not be in order with other queues.
    pub fn place_on_device(&self) -> Result<()> {
        let (queue, device) = (self.home.raw(), self.home.device());
        if device.quirks().misplaces_early_sub_buffers && self.may_be_on_host.load(Ordering::Acquire) {
            let scrap = self.home.spares().take(device.context()?, 1)?;
            queue.copy((&self.raw, 0), (&scrap, 0), 1, None)?;
            queue.finish()?;
            self.home.spares().give_back(queue, scrap, 1);
            self.may_be_on_host.store(false, Ordering::Release);
        }
        Ok(())
    }

    /// The sub-buffer for these bytes, from `make` if there is none yet.
    /// Unless it `is_exported`, the caller must be enqueueing a command on it.
    pub fn kept_sub_buffer(
        &self,
        bytes: Range<usize>,
        is_exported: bool,
        make: impl FnOnce() -> Result<RawMemory>,
    ) -> Result<RawMemory> {
        let mut kept = lock(&self.sub_buffers);
        if let Some(known) = kept.iter_mut().find(|known| known.bytes == bytes) {
            known.is_exported |= is_exported;
            return Ok(known.raw.clone());
        }
        let raw = make()?;
        kept.push(SubBuffer { bytes, raw: raw.clone(), is_exported });
        Ok(raw)
    }

    /// If it keeps too many, waits for its commands and frees them.
    pub fn limit_sub_buffers(&self) -> Result<()> {
        let newest = lock(&self.sub_buffers).iter().rev().take_while(|kept| !kept.is_exported).count();
        if newest > MOST_KEPT { self.try_free_sub_buffers() } else { Ok(()) }
    }

    /// The host holds no lock while it transfers or makes a mapping, so then a later call must try again.
    pub fn try_free_sub_buffers(&self) -> Result<()> {
        let usage = write(&self.usage);
        let is_busy = usage.host_writes || usage.host_readers > usage.mappings.len();
        if is_busy { Ok(()) } else { self.free_sub_buffers(&usage, false) }
    }

    /// Unless it frees `all`, it stops at one that the user holds.
    /// `usage` must be locked exclusively, so that no command is enqueued meanwhile.
    pub(super) fn free_sub_buffers(&self, usage: &Usage, all: bool) -> Result<()> {
        let mut kept = lock(&self.sub_buffers);
        let can_go = |newest: &mut SubBuffer| all || !newest.is_exported || !newest.is_shared();
        if !kept.last_mut().is_some_and(can_go) {
            return Ok(());
        }
        let waited = usage.history.as_ref().map_or_else(|| self.home.raw().finish(), |history| history.wait());
        let start = Instant::now();
        while let Some(newest) = kept.pop_if(can_go) {
            // A driver's thread that lets go last would free it later, while new commands run.
            while !newest.is_exported && newest.is_shared() && start.elapsed() < Duration::from_secs(1) {
                std::thread::yield_now();
            }
        }
        // A wait fails only once the commands have ended too.
        waited
    }
}

impl SubBuffer {
    fn is_shared(&self) -> bool {
        // SAFETY: the object is live.
        let count = unsafe { query!(clGetMemObjectInfo(self.raw.get(), CL_MEM_REFERENCE_COUNT)) };
        count.is_ok_and(|count| count.value::<u32>() > 1)
    }
}
