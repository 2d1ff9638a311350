//! What a proof can ask about a launch.

use super::Interval;
use crate::{ConstantId, ParameterId};
use borsh::{BorshDeserialize, BorshSerialize};

/// Something that only a launch settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Input {
    /// An integer in an argument that is passed by value: all of it, a lane or a member.
    #[allow(missing_docs)]
    Argument { parameter: ParameterId, offset: u32, bytes: u8, is_signed: bool },
    /// An integer run-time constant.
    Constant(ConstantId),
    /// The size of a buffer or `__local` argument.
    Bytes(ParameterId),
    /// A power of two that divides a buffer's address on the device.
    Alignment(ParameterId),
    /// An image's size along an axis; an array's layers count as its last axis.
    ImageSize(ParameterId, u8),
    /// What a work-item function gives for an axis.
    WorkItem(Query, u8),
}

/// The work-item functions that take an axis.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
}

/// A launch's sizes. An axis that it does not use has size 1 and offset 0.
///
/// The runtime must see to it that the device gives exactly these ids, in groups of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The global size.
    pub global: [u64; 3],
    /// The global offset.
    pub offset: [u64; 3],
    /// The local size, or `None` if any may be chosen.
    pub local: Option<[u64; 3]>,
}

/// A launch, as a proof sees it. `None` stands for a value that is not known.
pub trait Launch {
    /// The bytes of an argument that is passed by value.
    fn value(&self, parameter: ParameterId) -> Option<&[u8]>;
    /// See [`Input::Constant`].
    fn constant(&self, constant: ConstantId) -> Option<i128>;
    /// See [`Input::Bytes`].
    fn bytes(&self, parameter: ParameterId) -> Option<u64>;
    /// See [`Input::Alignment`].
    fn alignment(&self, parameter: ParameterId) -> Option<u64>;
    /// See [`Input::ImageSize`].
    fn image_size(&self, parameter: ParameterId) -> Option<[u64; 3]>;
    /// Its sizes.
    fn grid(&self) -> &Grid;
}

impl Input {
    /// Its values in `launch`.
    #[inline]
    pub(super) fn of(self, launch: &impl Launch) -> Interval {
        let value = match self {
            Self::Argument { parameter, offset, bytes, is_signed } => {
                let part = launch.value(parameter).and_then(|all| all.get(offset as usize..)?.get(..bytes.into()));
                part.and_then(|part| integer(part, is_signed))
            }
            Self::Constant(constant) => launch.constant(constant),
            Self::Bytes(parameter) => launch.bytes(parameter).map(i128::from),
            Self::Alignment(parameter) => launch.alignment(parameter).map(i128::from),
            Self::ImageSize(parameter, axis) => launch.image_size(parameter).map(|size| size[usize::from(axis)].into()),
            Self::WorkItem(query, axis) => return launch.grid().query(query, axis.into()),
        };
        value.map_or(Interval::ANY, Interval::exactly)
    }
}

#[inline]
fn integer(bytes: &[u8], is_signed: bool) -> Option<i128> {
    let bits = match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    };
    let unused = 64 - 8 * bytes.len();
    Some(if is_signed { (bits.cast_signed() << unused >> unused).into() } else { bits.into() })
}

impl Grid {
    #[inline]
    fn query(&self, query: Query, axis: usize) -> Interval {
        let (size, offset) = (self.global[axis], i128::from(self.offset[axis]));
        let (least, most) = self.local.map_or((1, size), |local| (local[axis], local[axis]));
        let groups = |local: u64| i128::from(size.div_ceil(local.max(1)));
        match query {
            Query::GlobalId => Interval::new(offset, offset + i128::from(size) - 1),
            Query::LocalId => Interval::new(0, i128::from(most) - 1),
            Query::GroupId => Interval::new(0, groups(least) - 1),
            Query::GlobalSize => Interval::exactly(size.into()),
            Query::LocalSize => Interval::new(least.into(), most.into()),
            Query::GroupCount => Interval::new(groups(most), groups(least)),
            Query::GlobalOffset => Interval::exactly(offset),
        }
    }
}
