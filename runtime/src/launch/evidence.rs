//! A launch, as a proof sees it.

use super::Request;
use super::argument::{Argument, Parameter};
use crate::private::Number;
use crate::proof::{Launch, Proof, Range};
use crate::range::Grid;

pub(super) struct Evidence<'a> {
    pub request: &'a Request<'a>,
    pub parameters: &'a [Parameter],
    pub grid: &'a Grid,
}

impl Evidence<'_> {
    /// Whether every access of the launch is in bounds.
    #[inline]
    pub fn satisfies(&self, proof: &mut Proof) -> bool {
        // Proofs take alignment and 64-bit ids for granted, but a wrapped buffer may lie anywhere in the host's memory.
        let is_aligned = |argument: &Argument<'_>| match argument {
            Argument::Buffer { view, alignment, .. } => view.memory.alignment >= (*alignment).max(128),
            _ => true,
        };
        let has_wide_ids = self.request.queue.device().info().address_bits == 64;
        has_wide_ids && self.request.arguments.iter().all(is_aligned) && proof.holds(self)
    }
}

impl Launch for Evidence<'_> {
    #[inline]
    fn integer(&self, parameter: usize) -> Option<u64> {
        let Argument::Value { start, end } = *self.request.arguments.get(parameter)? else {
            return None;
        };
        match self.request.values[start..end] {
            [a] => Some(a.into()),
            [a, b] => Some(u16::from_ne_bytes([a, b]).into()),
            [a, b, c, d] => Some(u32::from_ne_bytes([a, b, c, d]).into()),
            ref bytes => bytes.try_into().ok().map(u64::from_ne_bytes),
        }
    }

    #[inline]
    fn bytes(&self, parameter: usize) -> Option<u64> {
        let bytes = self.request.arguments.get(parameter)?.bytes(self.parameters.get(parameter)?)?;
        Some(bytes as u64)
    }

    fn image_size(&self, parameter: usize) -> Option<[u64; 3]> {
        match self.request.arguments.get(parameter)? {
            Argument::Image { image, .. } => Some(widen(image.extent)),
            _ => None,
        }
    }

    fn constant(&self, index: usize) -> Option<i128> {
        match *self.request.constants.get(index)? {
            Number::Signed(value) => Some(value.into()),
            Number::Unsigned(value) => Some(value.into()),
            Number::Float(_) | Number::Double(_) => None,
        }
    }

    #[inline]
    fn range(&self) -> Range {
        let Grid { dimensions, global, offset, local } = *self.grid;
        Range { dimensions: dimensions as u32, global: widen(global), offset: widen(offset), local: local.map(widen) }
    }
}

#[inline]
fn widen([x, y, z]: [usize; 3]) -> [u64; 3] {
    [x as u64, y as u64, z as u64]
}
