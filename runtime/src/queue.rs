//! In-order command queues.

use crate::driver::RawQueue;
use crate::{Device, Result, fault};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Runs launches and transfers on a device, in the order that they were asked for.
///
/// Clones are cheap and refer to the same queue, and threads may share one. Separate queues run
/// side by side; a buffer or image that is used on several is still used in program order.
///
/// A queue lives as long as its clones and the buffers made on it. Dropping the last of them waits
/// for its work.
#[derive(Clone)]
pub struct Queue(Arc<Shared>);

struct Shared {
    raw: RawQueue,
    device: Device,
    /// Unlike a slot or an address, this is never reused.
    id: u64,
    /// Its place in the device's ledger.
    slot: usize,
    wrapped: bool,
}

impl Queue {
    /// Makes a queue.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self::from_raw(device.clone(), device.create_queue(0)?, false))
    }

    /// Makes a queue whose events know their [`device_time`](crate::Event::device_time), at a small
    /// cost for every command.
    pub fn with_profiling(device: &Device) -> Result<Self> {
        let raw = device.create_queue(cl3::command_queue::CL_QUEUE_PROFILING_ENABLE)?;
        Ok(Self::from_raw(device.clone(), raw, false))
    }

    /// The device that it runs on.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Starts the work so far without waiting for it. Some drivers hold work back until then.
    pub fn flush(&self) -> Result<()> {
        self.raw().flush()
    }

    /// Waits for the work so far.
    ///
    /// # Errors
    ///
    /// [`Error::Fault`](crate::Error::Fault) if a kernel went out of bounds. The queue stays usable.
    pub fn finish(&self) -> Result<()> {
        let suspects = self.device().lock().ledger.suspects(self, []);
        let verdict = fault::report(&suspects);
        verdict.and(self.raw().finish())
    }

    pub(crate) fn from_raw(device: Device, raw: RawQueue, wrapped: bool) -> Self {
        let slot = device.lock().ledger.add_queue();
        Self(Arc::new(Shared { raw, device, id: unique_id(), slot, wrapped }))
    }

    #[inline]
    pub(crate) fn raw(&self) -> &RawQueue {
        &self.0.raw
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    #[inline]
    pub(crate) fn slot(&self) -> usize {
        self.0.slot
    }
}

/// A number that no other object in this process has.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Drop for Shared {
    fn drop(&mut self) {
        // A CPU driver that is still compiling or running when the process exits can crash it.
        if !self.wrapped {
            let _ = self.raw.finish();
        }
        self.device.lock().ledger.remove_queue(self.slot);
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").field("device", &self.device().name()).finish_non_exhaustive()
    }
}
