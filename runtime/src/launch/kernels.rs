//! What a program keeps so that its kernels can be launched again at once.

use super::instance::Instance;
use crate::device::{Device, OnDeviceDrop};
use crate::error::Result;
use crate::program::{Forms, Target};
use crate::queue::Queue;
use crate::sync::lock;
use cl_kernels_description::{KernelId, Number, Program, Table};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

/// Up to this many queues launch a kernel without sharing a lock or a kernel object.
const LANES: usize = 16;

/// By the id of a device, then by the values of the constants.
type ByTarget<T> = FxHashMap<u64, FxHashMap<Box<[Number]>, T>>;

/// A decoded program, with all that has been built from it.
pub(crate) struct Kernels {
    pub description: Arc<Program>,
    targets: Mutex<ByTarget<Built>>,
    lanes: Table<KernelId, [OnceLock<Box<Lane>>; LANES]>,
    #[cfg(feature = "sanitize")]
    pub(super) twin: OnceLock<super::sanitizer::Twin>,
}

struct Built {
    target: Arc<Target>,
    forms: FxHashMap<KernelId, Arc<Forms>>,
}

/// On cache lines of its own, so that threads do not slow each other.
#[derive(Default)]
#[repr(align(128))]
struct Lane(Mutex<Instances>);

/// One kernel's instances for some of the queues. Their lock is held from a launch's first argument
/// until it is enqueued.
#[derive(Default)]
pub(super) struct Instances {
    list: Vec<Instance>,
    positions: ByTarget<usize>,
    /// The one that a loop of launches will ask for again.
    last: usize,
}

impl Kernels {
    pub fn new(description: Program) -> Self {
        let lanes = description.kernels.map(|_| Default::default());
        Self {
            description: Arc::new(description),
            targets: Mutex::default(),
            lanes,
            #[cfg(feature = "sanitize")]
            twin: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn instances(&self, kernel: KernelId, queue: &Queue) -> MutexGuard<'_, Instances> {
        lock(&self.lanes[kernel][queue.slot() % LANES].get_or_init(Box::default).0)
    }

    /// Finds out what the kernel is on this device, which may take a build.
    #[cold]
    pub(super) fn forms(
        self: &Arc<Self>,
        device: &Device,
        kernel: KernelId,
        constants: &[Number],
    ) -> Result<Arc<Forms>> {
        let target = self.with_built(device, constants, |built| built.target.clone());
        let forms = Arc::new(Forms::new(device, target, kernel)?);
        Ok(self.with_built(device, constants, |built| built.forms.entry(kernel).or_insert(forms).clone()))
    }

    fn with_built<T>(self: &Arc<Self>, device: &Device, constants: &[Number], then: impl FnOnce(&mut Built) -> T) -> T {
        let mut targets = lock(&self.targets);
        let of_device = targets.entry(device.unique_id()).or_insert_with(|| {
            device.on_drop(Arc::<Self>::downgrade(self));
            FxHashMap::default()
        });
        then(of_device.entry(constants.into()).or_insert_with(|| Built {
            target: Arc::new(Target::new(self.description.clone(), constants)),
            forms: FxHashMap::default(),
        }))
    }
}

impl OnDeviceDrop for Kernels {
    fn forget(&self, device: u64) {
        lock(&self.targets).remove(&device);
        for lane in self.lanes.iter().flatten().filter_map(OnceLock::get) {
            let mut instances = lock(&lane.0);
            let others = std::mem::take(&mut *instances).list.into_iter().filter(|instance| instance.device != device);
            others.for_each(|instance| instances.push(instance));
        }
    }
}

impl Instances {
    #[inline]
    pub fn get(&mut self, device: &Device, constants: &[Number]) -> Option<&mut Instance> {
        let device = device.unique_id();
        let fits = |last: &Instance| {
            last.device == device && (constants.is_empty() || *last.forms.target.constants == *constants)
        };
        if !self.list.get(self.last).is_some_and(fits) {
            self.last = *self.positions.get(&device)?.get(constants)?;
        }
        self.list.get_mut(self.last)
    }

    pub fn get_or_add(&mut self, device: &Device, forms: &Arc<Forms>) -> &mut Instance {
        if self.get(device, &forms.target.constants).is_none() {
            self.last = self.list.len();
            self.push(Instance::new(device.unique_id(), forms.clone()));
        }
        &mut self.list[self.last]
    }

    fn push(&mut self, instance: Instance) {
        let constants = instance.forms.target.constants.clone();
        self.positions.entry(instance.device).or_default().insert(constants, self.list.len());
        self.list.push(instance);
    }
}
