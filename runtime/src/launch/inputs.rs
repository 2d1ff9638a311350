//! A launch, as a proof sees it.

use super::argument::Argument;
use super::request::Request;
use crate::range::Grid;
use cl_kernels_description::proof::{self, Launch};
use cl_kernels_description::{ConstantId, Id, ParameterId};

pub(super) struct Inputs<'a> {
    request: &'a Request<'a>,
    grid: proof::Grid,
}

impl<'a> Inputs<'a> {
    #[inline]
    pub fn new(request: &'a Request<'a>, grid: &Grid, local: Option<[usize; 3]>) -> Self {
        let grid = proof::Grid { global: widen(grid.global), offset: widen(grid.offset), local: local.map(widen) };
        Self { request, grid }
    }

    #[inline]
    fn argument(&self, parameter: ParameterId) -> Option<&Argument<'a>> {
        self.request.arguments.get(parameter.index())
    }
}

impl Launch for Inputs<'_> {
    #[inline]
    fn value(&self, parameter: ParameterId) -> Option<&[u8]> {
        match *self.argument(parameter)? {
            Argument::Value { start, end } => self.request.values.get(start..end),
            _ => None,
        }
    }

    #[inline]
    fn constant(&self, constant: ConstantId) -> Option<i128> {
        self.request.constants.get(constant.index())?.integer()
    }

    #[inline]
    fn bytes(&self, parameter: ParameterId) -> Option<u64> {
        let bytes = self.argument(parameter)?.bytes(self.request.signature.parameters.get(parameter)?)?;
        Some(bytes as u64)
    }

    #[inline]
    fn alignment(&self, parameter: ParameterId) -> Option<u64> {
        match self.argument(parameter)? {
            Argument::Buffer { view, .. } => Some(view.alignment() as u64),
            _ => None,
        }
    }

    #[inline]
    fn image_size(&self, parameter: ParameterId) -> Option<[u64; 3]> {
        match self.argument(parameter)? {
            Argument::Image { image, .. } => Some(widen(image.extent)),
            _ => None,
        }
    }

    #[inline]
    fn grid(&self) -> &proof::Grid {
        &self.grid
    }
}

#[inline]
fn widen([x, y, z]: [usize; 3]) -> [u64; 3] {
    [x as u64, y as u64, z as u64]
}
