//! In-order command queues.

use crate::device::Device;
use crate::driver::{RawQueue, Spares, profiler};
use crate::error::{Result, invalid};
use crate::fault::{FaultLog, report_finish};
use crate::sanitize::Sanitize;
use crate::sync::{lock, unique_id};
use cl3::command_queue::CL_QUEUE_PROFILING_ENABLE;
use slab::Slab;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

static SLOTS: Mutex<Slab<()>> = Mutex::new(Slab::new());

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
    id: u64,
    /// A small number that no other live queue has.
    slot: usize,
    is_profiling: bool,
    is_wrapped: bool,
    faults: FaultLog,
    spares: Spares,
    #[cfg_attr(not(feature = "sanitize"), allow(dead_code, reason = "it is always `None`"))]
    sanitize: Option<Sanitize>,
}

impl Queue {
    /// Makes a queue.
    pub fn new(device: &Device) -> Result<Self> {
        Self::plain(device, None)
    }

    /// Makes a queue whose events know their [`device_time`](crate::Event::device_time), at a small
    /// cost for every command.
    pub fn with_profiling(device: &Device) -> Result<Self> {
        let raw = device.create_queue(CL_QUEUE_PROFILING_ENABLE)?;
        Self::from_raw(device.clone(), raw, CL_QUEUE_PROFILING_ENABLE, false, None)
    }

    /// Makes a queue whose safe launches also look for data races, reads of unset `__local` memory,
    /// overruns of inner arrays and the like. The next wait or read returns what they find as an
    /// [`Error::Fault`](crate::Error::Fault).
    ///
    /// They are many times slower. `CL_KERNELS_SANITIZE=1` makes every queue such a one.
    #[cfg(feature = "sanitize")]
    pub fn with_sanitizer(device: &Device) -> Result<Self> {
        Self::plain(device, Some(Sanitize::default()))
    }

    fn plain(device: &Device, sanitize: Option<Sanitize>) -> Result<Self> {
        let raw = device.create_queue(if profiler::start()? { CL_QUEUE_PROFILING_ENABLE } else { 0 })?;
        Self::from_raw(device.clone(), raw, 0, false, sanitize)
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
        report_finish(self.faults()).and(self.raw().finish())
    }

    /// The environment can ask for more than `sanitize`.
    pub(crate) fn from_raw(
        device: Device,
        raw: RawQueue,
        properties: u64,
        is_wrapped: bool,
        sanitize: Option<Sanitize>,
    ) -> Result<Self> {
        let sanitize = Sanitize::from_environment()?.or(sanitize);
        profiler::start()?;
        profiler::add_queue(&raw, device.name());
        let (slot, is_profiling) = (lock(&SLOTS).insert(()), properties & CL_QUEUE_PROFILING_ENABLE != 0);
        Ok(Self(Arc::new(Shared {
            raw,
            device,
            id: unique_id(),
            slot,
            is_profiling,
            is_wrapped,
            faults: FaultLog::default(),
            spares: Spares::default(),
            sanitize,
        })))
    }

    #[cfg(feature = "sanitize")]
    #[inline]
    pub(crate) fn sanitize(&self) -> Option<Sanitize> {
        self.0.sanitize
    }

    #[inline]
    pub(crate) fn faults(&self) -> &FaultLog {
        &self.0.faults
    }

    pub(crate) fn spares(&self) -> &Spares {
        &self.0.spares
    }

    pub(crate) fn is_profiling(&self) -> bool {
        self.0.is_profiling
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

/// Refuses to use something that was made on `home` with a queue of another device.
#[inline]
pub(crate) fn same_device(queue: &Queue, home: &Queue) -> Result<()> {
    if queue.device() != home.device() {
        invalid!(
            "it belongs to another device or context ({}) than the queue ({}); make one on this \
             queue, and bring any data across with `copy_from`",
            home.device().name(),
            queue.device().name()
        );
    }
    Ok(())
}

impl Drop for Shared {
    fn drop(&mut self) {
        if !self.is_wrapped {
            let _ = self.faults.inspect_all();
        }
        // A CPU driver that is still compiling or running when the process exits can crash it.
        if !self.is_wrapped || self.device.must_outlive_launches() {
            let _ = self.raw.finish();
        }
        profiler::remove_queue(&self.raw);
        lock(&SLOTS).remove(self.slot);
    }
}

/// A queue equals only its own clones.
impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Queue {}

impl Hash for Queue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").field("device", &self.device().name()).finish_non_exhaustive()
    }
}
