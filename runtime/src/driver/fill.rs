//! Fills of buffers, in commands that every driver can count.

use super::{RawMemory, RawQueue, call};
use crate::error::{Result, unsupported};
use crate::profile::Transfer;
use std::ops::Range;
use std::ptr::{null, null_mut};

/// NVIDIA keeps the position of a fill, counted in patterns, in an `int`. Past that it writes outside the buffer.
const MOST_PATTERNS: usize = i32::MAX as usize;
/// The longest pattern that OpenCL allows.
const WIDEST: usize = 128;
/// Keeps each command's size within 32 bits, for drivers that count in them.
const STEP: usize = 1 << 30;

impl RawQueue {
    /// Repeats `pattern` over `len` bytes of a buffer. Its length is a power of two that divides `offset` and `len`.
    pub(crate) fn fill(&self, buffer: &RawMemory, pattern: &[u8], offset: usize, len: usize) -> Result<()> {
        self.fill_within(MOST_PATTERNS, buffer, pattern, offset..offset + len)
    }

    fn fill_within(&self, most_patterns: usize, buffer: &RawMemory, pattern: &[u8], bytes: Range<usize>) -> Result<()> {
        if bytes.end / pattern.len() <= most_patterns {
            return self.fill_in_steps(buffer, pattern, bytes);
        }
        if bytes.end / WIDEST > most_patterns {
            unsupported!("a fill cannot reach past byte {} of a buffer", most_patterns * WIDEST);
        }
        let wide = pattern.repeat(WIDEST / pattern.len());
        let start = bytes.start.next_multiple_of(WIDEST).min(bytes.end);
        let end = (bytes.end / WIDEST * WIDEST).max(start);
        for edge in [bytes.start..start, end..bytes.end].into_iter().filter(|edge| !edge.is_empty()) {
            // SAFETY: an edge is shorter than `wide`, and with no event the write blocks.
            unsafe { self.write(buffer, edge.start, wide.as_ptr(), edge.len(), null_mut()) }?;
        }
        self.fill_in_steps(buffer, &wide, start..end)
    }

    fn fill_in_steps(&self, buffer: &RawMemory, pattern: &[u8], bytes: Range<usize>) -> Result<()> {
        let (queue, memory, start, size) = (self.get(), buffer.get(), pattern.as_ptr().cast(), pattern.len());
        bytes.clone().step_by(STEP).try_for_each(|offset| {
            let len = STEP.min(bytes.end - offset);
            // SAFETY: the driver copies the pattern during the call, and checks the range.
            unsafe {
                self.transfer((Transfer::Fill, len), null_mut(), |event| {
                    call!(clEnqueueFillBuffer(queue, memory, start, size, offset, len, 0, null(), event))
                })
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, Queue};

    #[test]
    fn a_fill_past_the_countable_patterns_covers_just_its_range() -> Result<()> {
        let (device, most_patterns) = (Device::best()?, 8);
        let queue = Queue::new(&device)?;
        for bytes in [0..1024, 2..1000, 128..258, 130..140, 250..260, 4..16] {
            let (buffer, mut after) = (RawMemory::with_bytes(device.context()?, &[9; 1024])?, [0; 1024]);
            queue.raw().fill_within(most_patterns, &buffer, &[1, 2], bytes.clone())?;
            queue.raw().read_all([(&buffer, &mut after[..])].into_iter())?;
            let expected = std::array::from_fn(|at| if bytes.contains(&at) { 1 + at as u8 % 2 } else { 9 });
            assert_eq!(after, expected, "{bytes:?}");
        }
        let buffer = RawMemory::with_bytes(device.context()?, &[9; 2048])?;
        let refusal = queue.raw().fill_within(most_patterns, &buffer, &[1], 0..2048).unwrap_err();
        assert_eq!(refusal.to_string(), "a fill cannot reach past byte 1024 of a buffer");
        Ok(())
    }
}
