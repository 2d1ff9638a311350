//! Devices: what they are, their contexts, and their drivers' bugs.

mod discovery;
mod info;
mod quirks;

pub(crate) use discovery::wrap;
pub(crate) use info::{DeviceInfo, parse_version};
pub(crate) use quirks::Quirks;

use crate::driver::staging::{self, Staging};
use crate::driver::{Block, RawContext, RawQueue, RawSampler, create};
use crate::error::{Result, unsupported};
use crate::sync::{lock, unique_id};
use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// A GPU, CPU or accelerator that runs kernels.
///
/// Clones are cheap and refer to the same device. Its queues share memory and built programs.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

/// What sort of processor a [`Device`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// The host's processor.
    Cpu,
    /// Anything else, such as an FPGA.
    Other,
}

pub(crate) struct Shared {
    id: DeviceId,
    info: DeviceInfo,
    unique_id: u64,
    dependants: Mutex<Vec<Weak<dyn OnDeviceDrop>>>,
    staging: Staging,
    samplers: Mutex<Vec<([u32; 3], RawSampler)>>,
    side_queue: OnceLock<RawQueue>,
    context: OnceLock<RawContext>,
}

/// Something that keeps objects in devices' contexts, and may outlive those devices.
pub(crate) trait OnDeviceDrop: Send + Sync {
    /// Releases what it keeps for the device with this [`Device::unique_id`].
    fn forget(&self, device: u64);
}

impl Drop for Shared {
    fn drop(&mut self) {
        let dependants = std::mem::take(&mut *lock(&self.dependants));
        dependants.iter().filter_map(Weak::upgrade).for_each(|dependant| dependant.forget(self.unique_id));
    }
}

struct DeviceId(*mut c_void);

// SAFETY: a device's handle is only ever passed to thread-safe calls.
unsafe impl Send for DeviceId {}
// SAFETY: as for `Send`.
unsafe impl Sync for DeviceId {}

impl Device {
    /// Every usable device of every installed driver, of which there is at least one.
    ///
    /// # Errors
    ///
    /// If there is none, the error says what to install.
    pub fn all() -> Result<Vec<Self>> {
        discovery::all()
    }

    /// The device most likely to be fastest: a discrete GPU, then any GPU, then anything else.
    ///
    /// The environment variable `CL_KERNELS_DEVICE` narrows the choice. It holds an index into
    /// [`Device::all`], `gpu`, `cpu`, or part of the name of a device or its platform.
    ///
    /// # Errors
    ///
    /// If the variable matches nothing, the error lists the devices.
    pub fn best() -> Result<Self> {
        let wanted = std::env::var_os("CL_KERNELS_DEVICE").unwrap_or_default();
        discovery::choose(&Self::all()?, &wanted.to_string_lossy())
    }

    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.info().name
    }

    /// The name of its driver's platform, such as "NVIDIA CUDA".
    pub fn platform(&self) -> &str {
        &self.info().platform
    }

    /// What sort of processor it is.
    pub fn kind(&self) -> DeviceKind {
        self.info().kind
    }

    /// Its global memory, in bytes.
    pub fn memory(&self) -> u64 {
        self.info().memory
    }

    /// The size of its largest buffer, in bytes.
    pub fn max_allocation(&self) -> u64 {
        self.info().max_allocation
    }

    /// The `__local` memory of one work-group, in bytes.
    pub fn local_memory(&self) -> u64 {
        self.info().local_memory
    }

    /// The most work-items in a group. A kernel's own limit may be lower.
    pub fn max_local_size(&self) -> usize {
        self.info().max_group
    }

    /// How many work-groups it runs side by side, as its driver counts them.
    pub fn compute_units(&self) -> u32 {
        self.info().compute_units
    }

    /// A slice that starts at a multiple of this many bytes goes to a kernel with no copy.
    pub fn slice_alignment(&self) -> usize {
        self.info().base_alignment
    }

    /// Whether kernels can use `double`.
    pub fn has_fp64(&self) -> bool {
        self.info().fp64
    }

    /// Whether kernels can compute with `half`.
    pub fn has_fp16(&self) -> bool {
        self.extensions().any(|name| name == "cl_khr_fp16")
    }

    /// Whether kernels can use images.
    pub fn has_images(&self) -> bool {
        self.info().images
    }

    /// The names of its OpenCL extensions.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.info().extensions.split_whitespace()
    }

    /// # Safety
    ///
    /// `id` must stay alive as long as the result, and belong to `context` if there is one.
    unsafe fn new(id: *mut c_void, context: Option<RawContext>) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            id: DeviceId(id),
            // SAFETY: the device is live.
            info: unsafe { DeviceInfo::read(id) }?,
            unique_id: unique_id(),
            dependants: Mutex::default(),
            staging: Staging::default(),
            samplers: Mutex::default(),
            side_queue: OnceLock::new(),
            context: context.map_or_else(OnceLock::new, OnceLock::from),
        })))
    }

    pub(crate) fn id(&self) -> *mut c_void {
        self.0.id.0
    }

    #[inline]
    pub(crate) fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    #[inline]
    pub(crate) fn quirks(&self) -> &Quirks {
        &self.0.info.quirks
    }

    /// Unlike an address, this is never reused.
    #[inline]
    pub(crate) fn unique_id(&self) -> u64 {
        self.0.unique_id
    }

    pub(crate) fn on_drop(&self, dependant: Weak<dyn OnDeviceDrop>) {
        let mut dependants = lock(&self.0.dependants);
        dependants.retain(|other| other.strong_count() > 0);
        dependants.push(dependant);
    }

    pub(crate) fn staging(&self) -> &Staging {
        &self.0.staging
    }

    /// Whether a transfer of this many bytes is faster in stages.
    pub(crate) fn stages(&self, len: usize) -> bool {
        len >= staging::SMALLEST && self.info().is_discrete()
    }

    pub(crate) fn pinned_block(&self, len: usize) -> Result<Block> {
        Block::new(self.context()?, self.side_queue()?, len)
    }

    /// Made on first use, since listing devices should not wake them all.
    pub(crate) fn context(&self) -> Result<&RawContext> {
        if let Some(context) = self.0.context.get() {
            return Ok(context);
        }
        discovery::alone(|| {
            get_or_try(&self.0.context, || {
                let id = self.id();
                // SAFETY: the list is one live device, and the new context is ours.
                unsafe { Ok(RawContext::own(create!(clCreateContext(null(), 1, &raw const id, None, null_mut()))?)) }
            })
        })
    }

    pub(crate) fn create_queue(&self, properties: u64) -> Result<RawQueue> {
        let context = self.context()?.get();
        // SAFETY: the device is in the context, and the new queue is ours.
        unsafe { Ok(RawQueue::own(create!(clCreateCommandQueue(context, self.id(), properties))?)) }
    }

    /// The sampler with these coordinates, addressing and filter. There are few, and each lives as long as the
    /// device, since a driver may not keep one alive for a launch that has yet to run.
    pub(crate) fn sampler(&self, modes: [u32; 3]) -> Result<RawSampler> {
        let context = self.context()?.get();
        let mut samplers = lock(&self.0.samplers);
        if let Some((_, sampler)) = samplers.iter().find(|(known, _)| *known == modes) {
            return Ok(sampler.clone());
        }
        let [normalized, addressing, filter] = modes;
        // SAFETY: the context is live, and the new sampler is ours.
        let sampler = unsafe { RawSampler::own(create!(clCreateSampler(context, normalized, addressing, filter))?) };
        samplers.push((modes, sampler.clone()));
        Ok(sampler)
    }

    /// Whether a launch that has yet to run could read a sampler that is freed with this device.
    pub(crate) fn must_outlive_launches(&self) -> bool {
        self.quirks().frees_samplers_in_use && !lock(&self.0.samplers).is_empty()
    }

    /// A queue for chores that must not wait behind the user's work.
    pub(crate) fn side_queue(&self) -> Result<&RawQueue> {
        get_or_try(&self.0.side_queue, || self.create_queue(0))
    }

    /// The bytes in `len` elements of `size` bytes each, if one allocation can hold them.
    pub(crate) fn allocation_size(&self, len: usize, size: usize) -> Result<usize> {
        let limit = self.max_allocation();
        let bytes = len as u128 * size as u128;
        if bytes > u128::from(limit).min(isize::MAX as u128) {
            unsupported!(
                "{len} elements of {size} bytes need {bytes} bytes, but {} allocates at most \
                 {limit} bytes at once; split the data",
                self.name()
            );
        }
        Ok(len * size)
    }
}

fn get_or_try<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.unique_id().hash(state);
    }
}

/// One line with the name, kind, platform, memory and features.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, kind, platform) = (self.name(), self.kind(), self.platform());
        write!(f, "{name} ({kind}, {platform}, {} MiB", self.memory() >> 20)?;
        let features = [("fp64", self.has_fp64()), ("fp16", self.has_fp16()), ("images", self.has_images())];
        for (feature, _) in features.iter().filter(|(_, present)| *present) {
            write!(f, ", {feature}")?;
        }
        f.write_str(")")
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gpu => "GPU",
            Self::Cpu => "CPU",
            Self::Other => "other",
        })
    }
}
