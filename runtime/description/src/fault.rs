//! The record that a faulting kernel fills in, and what it means.

use crate::{Location, SafeCode};
use borsh::{BorshDeserialize, BorshSerialize};

crate::ids! {
    /// An access that can fault.
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct SiteId;
    /// What an access is checked against.
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct ObjectId;
}

impl ObjectId {
    /// What a null pointer points into.
    pub const NULL: Self = Self(0);
}

/// An access or a barrier that can fault.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Site {
    /// Where it is.
    pub location: Location,
    /// Whether it writes.
    pub writes: bool,
    /// What it touches.
    pub kind: SiteKind,
}

/// What an access touches, which says how to read [`FaultRecord::at`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum SiteKind {
    /// Memory. `at[0]` is the offset in bytes.
    Memory {
        /// How many bytes, or `None` if `at[1]` says.
        bytes: Option<u64>,
        /// The alignment that they need.
        align: u64,
    },
    /// One element of an array, or one lane of a vector. `at[0]` is its index.
    Element {
        /// The size of the element.
        bytes: u64,
        /// One of 32 bits is in the low half.
        index: IndexType,
    },
    /// A pixel. `at[0]` holds x in its low half and y in its high half, and `at[1]` is z.
    Pixel,
    /// Nothing: it is a barrier, or another function that a whole group must call.
    Barrier {
        /// Only the sub-group must.
        is_sub_group: bool,
    },
}

/// The type in which an index is tested.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum IndexType {
    Int,
    Uint,
    Long,
}

/// A buffer, array, variable or image that an access is checked against.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Object {
    /// Its name in the kernel.
    pub name: String,
    /// The bytes in one element; for nested arrays, in the innermost.
    pub element_bytes: u64,
    /// Its size, or `None` if [`FaultRecord::extent`] says.
    pub bytes: Option<u64>,
}

/// What the first work-item to report a fault writes. Safe code declares the same struct.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FaultRecord {
    /// Zero until there is a fault.
    pub is_filled: u32,
    /// The number that the host gave the launch.
    pub launch: u32,
    /// A [`SiteId`].
    pub site: u32,
    /// An [`ObjectId`].
    pub object: u32,
    /// See [`SiteKind`].
    pub at: [i64; 2],
    /// The object's bytes, or [`Self::NULL_EXTENT`]; or the image's size, 0 in unused dimensions.
    pub extent: [u64; 3],
    /// The global id.
    pub work_item: [u64; 3],
}

// SAFETY: the fields are integers, with no padding between them.
unsafe impl bytemuck::Zeroable for FaultRecord {}
// SAFETY: as for `Zeroable`.
unsafe impl bytemuck::Pod for FaultRecord {}

/// A fault, in the terms of the user's code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault<'a> {
    /// The access.
    pub site: &'a Site,
    /// What it was meant to stay within.
    pub object: &'a Object,
    /// What was wrong with it.
    pub kind: FaultKind,
    /// The global id.
    pub work_item: [u64; 3],
}

/// What was wrong with an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// It went through a null pointer.
    Null,
    /// It went through an argument that is null.
    NullArgument,
    /// It touched the elements `first..end`, of an object that has `count`.
    #[allow(missing_docs)]
    OutOfBounds { first: i128, end: i128, count: u64 },
    /// It started at this byte of the object, at an address that is no multiple of `align`.
    #[allow(missing_docs)]
    Misaligned { offset: i128, align: u64 },
    /// It named a pixel outside an image, whose size is 0 in unused dimensions.
    #[allow(missing_docs)]
    OutsideImage { pixel: [i64; 3], size: [u64; 3] },
    /// The work-item did not reach a barrier that others of its group, or sub-group, did.
    #[allow(missing_docs)]
    Parted { is_sub_group: bool },
}

impl FaultRecord {
    /// The extent of a buffer argument that is null.
    pub const NULL_EXTENT: u64 = u64::MAX;

    /// What a filled record says, or `None` if `code` cannot have written it.
    pub fn fault<'a>(&self, code: &'a SafeCode) -> Option<Fault<'a>> {
        let (site, object) = (code.sites.get(SiteId(self.site))?, code.objects.get(ObjectId(self.object))?);
        let at = i128::from(self.at[0]);
        let kind = match site.kind {
            SiteKind::Pixel => {
                let pixel = [(self.at[0] as i32).into(), self.at[0] >> 32, self.at[1]];
                FaultKind::OutsideImage { pixel, size: self.extent }
            }
            SiteKind::Barrier { is_sub_group } => FaultKind::Parted { is_sub_group },
            _ if ObjectId(self.object) == ObjectId::NULL => FaultKind::Null,
            _ if self.extent[0] == Self::NULL_EXTENT => FaultKind::NullArgument,
            SiteKind::Element { bytes, index } => {
                let index = match index {
                    IndexType::Int => (at as i32).into(),
                    IndexType::Uint => (at as u32).into(),
                    IndexType::Long => at,
                };
                self.in_memory(object, index.saturating_mul(bytes.into()), bytes, 1)
            }
            SiteKind::Memory { bytes, align } => {
                self.in_memory(object, at, bytes.unwrap_or(self.at[1].cast_unsigned()), align)
            }
        };
        Some(Fault { site, object, kind, work_item: self.work_item })
    }

    fn in_memory(&self, object: &Object, offset: i128, bytes: u64, align: u64) -> FaultKind {
        let (size, element) = (object.bytes.unwrap_or(self.extent[0]), object.element_bytes.max(1));
        let last = offset.saturating_add(i128::from(bytes) - 1);
        if offset >= 0 && last < size.into() {
            return FaultKind::Misaligned { offset, align };
        }
        let [first, last] = [offset, last].map(|byte| byte.div_euclid(element.into()));
        FaultKind::OutOfBounds { first, end: last.saturating_add(1), count: size / element }
    }
}
