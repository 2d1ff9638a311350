//! Times commands for `CL_KERNELS_PROFILE`, and reports when the process exits.

use super::{EventOut, RawEvent, RawQueue};
use crate::error::{Result, invalid};
use crate::profile::{Form, Interval, Profile, Track, Work};
use crate::sync::lock;
use cl3::event::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ffi::c_int;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

const VARIABLE: &str = "CL_KERNELS_PROFILE";

/// Set by the first queue.
static PROFILER: OnceLock<Result<Option<Profiler>>> = OnceLock::new();

struct Profiler {
    start: Instant,
    /// Where the timeline goes, if one is wanted in place of the tables.
    file: Option<(PathBuf, File)>,
    state: Mutex<State>,
}

struct State {
    profile: Profile,
    /// By handle.
    queues: FxHashMap<usize, Lane>,
    threads: Vec<ThreadId>,
}

struct Lane {
    track: Track,
    /// Wrapping one queue twice gives it two owners.
    owners: usize,
    /// The commands that had not been seen to end, with the host's time when each was enqueued.
    pending: VecDeque<(Work, RawEvent, Duration)>,
    /// One moment on the device's clock and on the host's.
    origin: Option<(u64, Duration)>,
}

/// Reads the variable, the first time. Returns whether commands are timed.
pub(crate) fn start() -> Result<bool> {
    PROFILER.get_or_init(Profiler::from_variable).as_ref().map(Option::is_some).map_err(Clone::clone)
}

#[inline]
fn profiler() -> Option<&'static Profiler> {
    PROFILER.get()?.as_ref().ok()?.as_ref()
}

pub(crate) fn is_on() -> bool {
    profiler().is_some()
}

pub(crate) fn add_queue(queue: &RawQueue, device: &str) {
    let Some(profiler) = profiler() else { return };
    let State { profile, queues, .. } = &mut *lock(&profiler.state);
    let lane = || Lane { track: profile.add_queue(device), owners: 0, pending: VecDeque::new(), origin: None };
    queues.entry(queue.get().addr()).or_insert_with(lane).owners += 1;
}

pub(crate) fn remove_queue(queue: &RawQueue) {
    let Some(profiler) = profiler() else { return };
    let State { profile, queues, .. } = &mut *lock(&profiler.state);
    queues.entry(queue.get().addr()).and_modify(|lane| lane.owners -= 1);
    queues.retain(|_, lane| {
        if lane.owners == 0 {
            lane.collect(profile, true);
        }
        lane.owners > 0
    });
}

/// Runs `enqueue`, and times its command on the device. `event` is where the caller wants the event, if anywhere.
///
/// # Safety
///
/// `event` must be null or writable. When `enqueue` succeeds, it must have stored a new event if it was given a place.
#[inline]
pub(crate) unsafe fn on_device(
    queue: &RawQueue,
    work: impl FnOnce() -> Work,
    event: EventOut,
    enqueue: impl FnOnce(EventOut) -> Result<()>,
) -> Result<()> {
    let Some(profiler) = profiler() else { return enqueue(event) };
    let enqueued = profiler.start.elapsed();
    // SAFETY: the caller vouches for the command.
    let own = unsafe { RawEvent::of(enqueue) }?;
    if !event.is_null() {
        // SAFETY: the place is writable, and takes over this second reference.
        unsafe { event.write(std::mem::ManuallyDrop::new(own.clone()).get()) };
    }
    profiler.with_lane(queue, |lane, profile| {
        lane.pending.push_back((work(), own, enqueued));
        lane.collect(profile, false);
    });
    Ok(())
}

/// Runs a transfer that blocks and has no one event, and times it on the host.
pub(crate) fn on_host<T>(queue: &RawQueue, work: Work, transfer: impl FnOnce() -> Result<T>) -> Result<T> {
    let Some(profiler) = profiler() else { return transfer() };
    let (result, interval) = profiler.time(transfer)?;
    profiler.with_lane(queue, |lane, profile| profile.add(lane.track, work, Some(interval)));
    Ok(result)
}

/// Notes a build that began at `start` and has just ended.
pub(crate) fn add_build(form: &Arc<Form>, start: Instant) {
    let Some(profiler) = profiler() else { return };
    let interval = Interval { start: start.duration_since(profiler.start), length: start.elapsed() };
    let (State { profile, threads, .. }, own) = (&mut *lock(&profiler.state), std::thread::current().id());
    let number = threads.iter().position(|&thread| thread == own).unwrap_or_else(|| {
        threads.push(own);
        threads.len() - 1
    });
    profile.add(Track::Thread(number), Work::Build(form.clone()), Some(interval));
}

impl Profiler {
    fn from_variable() -> Result<Option<Self>> {
        unsafe extern "C" {
            safe fn atexit(handler: extern "C" fn()) -> c_int;
        }
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        let file = match PathBuf::from(&value) {
            _ if value.is_empty() || value == "0" => return Ok(None),
            _ if value == "1" => None,
            // It is made now, so that a long run does not end by finding that it cannot be.
            path if path.extension().is_some_and(|ending| ending == "json") => match File::create(&path) {
                Ok(file) => Some((path, file)),
                Err(error) => invalid!("{VARIABLE} names {}, which cannot be written: {error}", path.display()),
            },
            _ => invalid!("{VARIABLE} is {value:?}; set it to 1 for a table, or to a `.json` file for a timeline"),
        };
        atexit(report);
        let state = State { profile: Profile::new(file.is_some()), queues: FxHashMap::default(), threads: Vec::new() };
        Ok(Some(Self { start: Instant::now(), file, state: Mutex::new(state) }))
    }

    fn time<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Interval)> {
        let start = self.start.elapsed();
        Ok((work()?, Interval { start, length: self.start.elapsed() - start }))
    }

    /// The runtime's own queues have no lane.
    fn with_lane(&self, queue: &RawQueue, then: impl FnOnce(&mut Lane, &mut Profile)) {
        let State { profile, queues, .. } = &mut *lock(&self.state);
        queues.get_mut(&queue.get().addr()).into_iter().zip([then]).for_each(|(lane, then)| then(lane, profile));
    }
}

impl Lane {
    /// Moves the commands that have ended into the profile. With `is_last`, the others follow with no time.
    fn collect(&mut self, profile: &mut Profile, is_last: bool) {
        while self.pending.front().is_some_and(|(_, event, _)| is_last || event.has_ended()) {
            let Some((work, event, enqueued)) = self.pending.pop_front() else { return };
            let interval = self.interval(&event, enqueued);
            profile.add(self.track, work, interval);
        }
    }

    fn interval(&mut self, event: &RawEvent, enqueued: Duration) -> Option<Interval> {
        let [queued, start, end] = [CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END]
            .map(|name| event.timestamp(name).ok().filter(|&time| time > 0));
        let (start, end) = (start?, end?);
        let (on_device, on_host) = *self.origin.get_or_insert((queued.unwrap_or(start).min(start), enqueued));
        let since = |earlier, later: u64| Duration::from_nanos(later.saturating_sub(earlier));
        Some(Interval { start: on_host + since(on_device, start), length: since(start, end) })
    }
}

/// It waits for nothing, since a driver may have begun to shut down.
extern "C" fn report() {
    let Some(profiler) = profiler() else { return };
    let State { profile, queues, .. } = &mut *lock(&profiler.state);
    queues.values_mut().for_each(|lane| lane.collect(profile, true));
    let text = match &profiler.file {
        None => profile.tables(),
        Some((path, file)) => match profile.write_timeline(&mut BufWriter::new(file)) {
            Ok(()) => return,
            Err(error) => format!("cl-kernels: the profile could not be written to {}: {error}\n", path.display()),
        },
    };
    let _ = std::io::stderr().write_all(text.as_bytes());
}
