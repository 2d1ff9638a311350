//! Buffers that the launches on one queue borrow, so that a loop of them allocates no device memory.
//!
//! The queue runs in order, so a buffer can be lent again as soon as its last use is enqueued.

use super::{RawContext, RawMemory, RawQueue};
use crate::error::Result;
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::Mutex;

/// The most that is kept, and also the most that may be waiting to be freed.
const MOST_BYTES: usize = 64 << 20;
/// A smaller buffer counts as this large, which bounds their number.
const LEAST_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct Spares(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each with its size, oldest first.
    kept: VecDeque<(usize, RawMemory)>,
    kept_bytes: usize,
    /// The driver frees a released buffer only once the commands that use it have run.
    released_bytes: usize,
}

impl Spares {
    /// A buffer of exactly `len` bytes, whose contents are undefined.
    pub fn take(&self, context: &RawContext, len: usize) -> Result<RawMemory> {
        let mut state = lock(&self.0);
        let position = state.kept.iter().rposition(|(size, _)| *size == len);
        if let Some((_, spare)) = position.and_then(|position| state.kept.remove(position)) {
            state.kept_bytes -= len.max(LEAST_BYTES);
            return Ok(spare);
        }
        drop(state);
        RawMemory::allocate(context, cl3::memory::CL_MEM_READ_WRITE, len)
    }

    /// Takes back a buffer of `len` bytes. It waits for the queue if that holds on to too much memory.
    pub fn give_back(&self, queue: &RawQueue, spare: RawMemory, len: usize) {
        let mut state = lock(&self.0);
        state.kept.push_back((len, spare));
        state.kept_bytes += len.max(LEAST_BYTES);
        while state.kept_bytes > MOST_BYTES
            && let Some((len, _)) = state.kept.pop_front()
        {
            state.kept_bytes -= len.max(LEAST_BYTES);
            state.released_bytes += len.max(LEAST_BYTES);
        }
        if state.released_bytes > MOST_BYTES {
            state.released_bytes = 0;
            drop(state);
            // The user's next wait hears of any failure.
            let _ = queue.finish();
        }
    }
}
