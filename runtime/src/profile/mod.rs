//! What `CL_KERNELS_PROFILE` gathers: totals for each kernel and kind of transfer, and a timeline.

mod table;
mod timeline;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

/// The timeline ends after this many entries, so that a long run keeps its memory. The totals go on.
const MOST_ENTRIES: usize = 1_000_000;

/// A way for bytes to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Transfer {
    Upload,
    Download,
    Copy,
    Fill,
    Map,
}

impl Transfer {
    fn name(self) -> &'static str {
        match self {
            Self::Upload => "upload",
            Self::Download => "download",
            Self::Copy => "copy",
            Self::Fill => "fill",
            Self::Map => "map",
        }
    }
}

/// A kernel on a device.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kernel {
    pub device: String,
    pub name: String,
    pub file: String,
}

/// One built form of a kernel.
#[derive(Debug)]
pub(crate) struct Form {
    pub kernel: Kernel,
    /// The files and lines that have guards in it, or `None` for the kernel as written.
    pub guarded: Option<BTreeSet<(String, u32)>>,
}

/// Something that takes time.
#[derive(Clone, Debug)]
pub(crate) enum Work {
    Build(Arc<Form>),
    Launch(Arc<Form>),
    /// The second part of a launch that was enqueued in two.
    Tail(Arc<Form>),
    /// With its bytes.
    Transfer(Transfer, usize),
}

/// When some work ran, counted from the start of the profile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub start: Duration,
    pub length: Duration,
}

/// A row of the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Track {
    /// Numbered from 0 in the order that they were made.
    Queue(usize),
    /// A thread's builds, numbered likewise.
    Thread(usize),
}

#[derive(Default)]
pub(crate) struct Profile {
    /// The name of each queue's device.
    queues: Vec<String>,
    kernels: BTreeMap<Kernel, KernelTotals>,
    /// By device.
    transfers: BTreeMap<(String, Transfer), TransferTotals>,
    /// `None` if no timeline is wanted.
    entries: Option<Vec<(Track, Work, Interval)>>,
    /// The commands that were counted, but have no time.
    untimed: u64,
}

#[derive(Default)]
struct KernelTotals {
    launches: u64,
    unchecked_launches: u64,
    device_time: Duration,
    build_time: Duration,
    /// The safe forms that were launched.
    forms: Vec<Arc<Form>>,
}

#[derive(Default)]
struct TransferTotals {
    count: u64,
    bytes: u64,
    timed_bytes: u64,
    time: Duration,
}

impl Profile {
    pub fn new(has_timeline: bool) -> Self {
        Self { entries: has_timeline.then(Vec::new), ..Self::default() }
    }

    pub fn add_queue(&mut self, device: &str) -> Track {
        self.queues.push(device.to_owned());
        Track::Queue(self.queues.len() - 1)
    }

    pub fn add(&mut self, track: Track, work: Work, interval: Option<Interval>) {
        let length = interval.map_or(Duration::ZERO, |interval| interval.length);
        self.untimed += u64::from(interval.is_none());
        match (&work, track) {
            (Work::Build(form), _) => self.totals(form).build_time += length,
            (Work::Tail(form), _) => self.totals(form).device_time += length,
            (Work::Launch(form), _) => {
                let totals = self.totals(form);
                totals.launches += 1;
                totals.device_time += length;
                match form.guarded {
                    None => totals.unchecked_launches += 1,
                    Some(_) if totals.forms.iter().rev().any(|known| known.guarded == form.guarded) => {}
                    Some(_) => totals.forms.push(form.clone()),
                }
            }
            (&Work::Transfer(kind, bytes), Track::Queue(queue)) => {
                let totals = self.transfers.entry((self.queues[queue].clone(), kind)).or_default();
                totals.count += 1;
                totals.bytes += bytes as u64;
                totals.timed_bytes += interval.map_or(0, |_| bytes as u64);
                totals.time += length;
            }
            (Work::Transfer(..), Track::Thread(_)) => unreachable!("every transfer has a queue"),
        }
        if let Some((entries, interval)) = self.entries.as_mut().zip(interval)
            && entries.len() < MOST_ENTRIES
        {
            entries.push((track, work, interval));
        }
    }

    fn totals(&mut self, form: &Form) -> &mut KernelTotals {
        self.kernels.entry(form.kernel.clone()).or_default()
    }
}
