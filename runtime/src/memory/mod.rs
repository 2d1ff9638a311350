//! The allocation under a buffer or image, and the order of its uses by queues and by the host.

mod command;
mod history;
mod host;
mod sub_buffers;

pub(crate) use command::{Command, enqueue};
pub(crate) use host::HostAccess;

use crate::driver::RawMemory;
use crate::error::Result;
use crate::fault::{Dependencies, report_read};
use crate::queue::Queue;
use crate::sync::{read, unique_id, write};
use history::History;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, RwLock};
use sub_buffers::SubBuffer;

/// An initialised OpenCL memory object.
pub(crate) struct Memory {
    pub raw: RawMemory,
    /// The queue that it was made on.
    pub home: Queue,
    pub id: u64,
    /// Its size in bytes.
    pub len: usize,
    /// The buffer that it is part of, and where it starts there.
    pub parent: Option<(RawMemory, usize)>,
    /// Its address on the device is a multiple of this.
    pub alignment: usize,
    /// False if it was made with `CL_MEM_READ_ONLY`.
    pub kernels_may_write: bool,
    /// It was not filled by a command of ours, so the driver may not have given it memory on the device yet.
    pub may_be_on_host: AtomicBool,
    /// A command holds this while it is enqueued: shared if it only reads the memory.
    usage: RwLock<Usage>,
    sub_buffers: Mutex<Vec<SubBuffer>>,
}

#[derive(Default)]
struct Usage {
    host_readers: usize,
    host_writes: bool,
    /// The addresses of its mappings.
    mappings: Vec<usize>,
    /// `None` while only its home queue has used it, which needs no events.
    history: Option<History>,
    /// The launches with guards that its contents were computed from.
    dependencies: Dependencies,
}

/// A command's use of one buffer or image.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub memory: &'a Memory,
    pub writes: bool,
}

impl Memory {
    pub fn new(home: &Queue, raw: RawMemory, len: usize) -> Self {
        Self {
            raw,
            home: home.clone(),
            id: unique_id(),
            len,
            parent: None,
            alignment: home.device().slice_alignment(),
            kernels_may_write: true,
            may_be_on_host: AtomicBool::new(false),
            usage: RwLock::default(),
            sub_buffers: Mutex::default(),
        }
    }

    pub fn reading(&self) -> Access<'_> {
        Access { memory: self, writes: false }
    }

    pub fn writing(&self) -> Access<'_> {
        Access { memory: self, writes: true }
    }

    /// Returns any fault that a read on `queue` must hear of first.
    pub fn report_faults(&self, queue: &Queue) -> Result<()> {
        let mut dependencies = Dependencies::default();
        dependencies.include(&read(&self.usage).dependencies, false);
        report_read(queue.faults(), &dependencies)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let usage = write(&self.usage);
        let _ = self.free_sub_buffers(&usage, true);
        // These mappings' guards were forgotten.
        for &address in &usage.mappings {
            let start = std::ptr::with_exposed_provenance_mut(address);
            // SAFETY: the mapping's guard borrowed this memory, so it can no longer be used.
            let _ = unsafe { self.home.raw().unmap(&self.raw, start) };
        }
    }
}
