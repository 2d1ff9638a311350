//! Large transfers between ordinary memory and a discrete GPU.
//!
//! A driver copies such data through pinned memory on one thread, which is slower than the bus.
//! Here several threads each take a stripe, and alternate between two pinned chunks.

use super::{Block, RawEvent, RawMemory, RawQueue, call, profiler};
use crate::error::Result;
use crate::profile::{Transfer, Work};
use crate::sync::lock;
use std::ops::Range;
use std::ptr::{copy_nonoverlapping, null, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Below this, starting threads costs more than they save.
pub(crate) const SMALLEST: usize = 16 << 20;
/// Pinning the chunks is slow, so the driver moves this many bytes of large transfers first.
const BEFORE_PINNING: usize = 128 << 20;
const CHUNK: usize = 2 << 20;
const MOST_THREADS: usize = 8;

#[derive(Default)]
pub(crate) struct Staging {
    /// Two chunks for each thread, allocated by the first staged transfer.
    block: Mutex<Option<Block>>,
    /// The bytes of the large transfers so far, counted until there is a block.
    moved: AtomicUsize,
    /// The addresses of the user's `Pinned` memory, which needs no staging.
    pinned: Mutex<Vec<Range<usize>>>,
}

impl Staging {
    fn has_earned_chunks(&self, len: usize) -> bool {
        let before = self.moved.fetch_add(len, Ordering::Relaxed);
        before.saturating_add(len) >= BEFORE_PINNING
    }

    pub fn note_pinned(&self, block: &Block) {
        lock(&self.pinned).push(block.start.addr()..block.start.addr() + block.len);
    }

    pub fn forget_pinned(&self, block: &Block) {
        lock(&self.pinned).retain(|range| range.start != block.start.addr());
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Upload,
    Download,
}

/// A blocking transfer.
pub(crate) struct Job<'a> {
    pub direction: Direction,
    pub queue: &'a RawQueue,
    pub buffer: &'a RawMemory,
    pub offset: usize,
    pub host: *mut u8,
    pub len: usize,
}

// SAFETY: the threads of a job take separate chunks of the host's memory.
unsafe impl Sync for Job<'_> {}

impl Job<'_> {
    /// # Safety
    ///
    /// `host` must be valid for `len` bytes: to read for an upload, and to write for a download.
    pub unsafe fn run_staged(&self, staging: &Staging, allocate: impl FnOnce(usize) -> Result<Block>) -> Result<()> {
        let is_pinned = lock(&staging.pinned).iter().any(|range| range.contains(&self.host.addr()));
        // When another transfer has the chunks, or there is no room for them, the driver does it.
        if !is_pinned && let Ok(mut block) = staging.block.try_lock() {
            if block.is_none() && staging.has_earned_chunks(self.len) {
                let threads = std::thread::available_parallelism().map_or(1, usize::from);
                *block = allocate(threads.min(MOST_THREADS) * 2 * CHUNK).ok();
            }
            if let Some(block) = &*block {
                if profiler::is_on() {
                    // The wait for earlier work is no part of the transfer's time.
                    self.queue.finish()?;
                }
                let kind = if self.direction == Direction::Upload { Transfer::Upload } else { Transfer::Download };
                // SAFETY: the caller vouches for `host`, and the lock makes the block ours.
                let run = || unsafe { self.run_in_stages(block, CHUNK) };
                return profiler::on_host(self.queue, Work::Transfer(kind, self.len), run);
            }
        }
        // SAFETY: the caller's promise is the same.
        unsafe { self.run() }
    }

    /// # Safety
    ///
    /// As for [`Job::run_staged`].
    pub unsafe fn run(&self) -> Result<()> {
        let raw = self.queue;
        // SAFETY: the caller vouches for `host`, and the commands block.
        unsafe {
            match self.direction {
                _ if self.len == 0 => Ok(()),
                Direction::Upload => raw.write(self.buffer, self.offset, self.host, self.len, null_mut()),
                Direction::Download => raw.read(self.buffer, self.offset, self.host, self.len, null_mut()),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Job::run`]. Nothing else may use the block, which holds at least two chunks.
    unsafe fn run_in_stages(&self, block: &Block, chunk: usize) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = |thread: usize| {
            let stages = [0, 1].map(|half| block.start.wrapping_add((2 * thread + half) * chunk));
            // SAFETY: each thread has its own two chunks of the block.
            let result = unsafe { self.work(stages, chunk, &next) };
            // A command that is still running must not outlive our hold on the block.
            result.inspect_err(|_| drop(self.queue.finish()))
        };
        std::thread::scope(|scope| {
            // The work of a thread that cannot be started falls to the others.
            let helpers: Vec<_> = (1..block.len / (2 * chunk))
                .filter_map(|thread| std::thread::Builder::new().spawn_scoped(scope, move || work(thread)).ok())
                .collect();
            let results = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            results.fold(work(0), Result::and)
        })
    }

    /// Takes chunks until there are none, keeping one on the bus while it copies the other.
    ///
    /// # Safety
    ///
    /// As for [`Job::run`]. Each stage must be `chunk` bytes that nothing else uses.
    unsafe fn work(&self, mut stages: [*mut u8; 2], chunk: usize, next: &AtomicUsize) -> Result<()> {
        let raw = self.queue;
        let mut in_flight: Option<(RawEvent, usize, usize)> = None;
        loop {
            let start = next.fetch_add(chunk, Ordering::Relaxed).min(self.len);
            let len = chunk.min(self.len - start);
            let [free, busy] = stages;
            let mut started = None;
            if len > 0 {
                let (queue, buffer, offset) = (raw.get(), self.buffer.get(), self.offset + start);
                // SAFETY: this chunk of `host` is this thread's alone, and the last command that
                // used `free` has ended. Both commands store an event.
                let event = unsafe {
                    RawEvent::of(|event| match self.direction {
                        Direction::Upload => {
                            copy_nonoverlapping(self.host.add(start), free, len);
                            call!(clEnqueueWriteBuffer(queue, buffer, 0, offset, len, free.cast(), 0, null(), event))
                        }
                        Direction::Download => {
                            call!(clEnqueueReadBuffer(queue, buffer, 0, offset, len, free.cast(), 0, null(), event))
                        }
                    })
                }?;
                raw.flush()?;
                started = Some((event, start, len));
            }
            if let Some((event, start, len)) = std::mem::replace(&mut in_flight, started) {
                event.wait()?;
                if self.direction == Direction::Download {
                    // SAFETY: the command has filled `busy`, and this chunk of `host` is ours.
                    unsafe { copy_nonoverlapping(busy, self.host.add(start), len) };
                }
            }
            if in_flight.is_none() {
                return Ok(());
            }
            stages = [busy, free];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_pinned_for_one_huge_transfer_or_many_large_ones() {
        assert!(Staging::default().has_earned_chunks(256 << 20));
        let staging = Staging::default();
        let first = (1..20).find(|_| staging.has_earned_chunks(SMALLEST));
        assert_eq!(first, Some(8));
    }

    /// Only a GPU takes this path by itself.
    #[test]
    fn stages_move_every_byte_to_its_place() -> Result<()> {
        let device = crate::Device::best()?;
        let queue = &device.create_queue(0)?;
        let (offset, chunk) = (7, 100);
        let block = device.pinned_block(3 * 2 * chunk)?;
        for len in [1, 100, 101, 600, 5003] {
            let buffer = &RawMemory::with_bytes(device.context()?, &vec![0; len + 20])?;
            let mut data: Vec<u8> = (0..len).map(|index| (index % 251) as u8 + 1).collect();
            let (mut staged, mut direct) = (vec![0; len], vec![9; len + 20]);
            let job = |direction, host: &mut [u8], offset| Job {
                direction,
                queue,
                buffer,
                offset,
                host: host.as_mut_ptr(),
                len: host.len(),
            };
            // SAFETY: each job covers one live vector, and the block is this test's.
            unsafe {
                job(Direction::Upload, &mut data, offset).run_in_stages(&block, chunk)?;
                job(Direction::Download, &mut staged, offset).run_in_stages(&block, chunk)?;
                job(Direction::Download, &mut direct, 0).run()?;
            }
            assert_eq!(staged, data);
            assert_eq!(direct, [&[0; 7], &data[..], &[0; 13]].concat());
        }
        Ok(())
    }
}
