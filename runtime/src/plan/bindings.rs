//! Which OpenCL object stands for each buffer argument.
//!
//! OpenCL leaves it undefined to write through one object while another overlaps it, be that a
//! sub-buffer or the parent. So overlapping arguments share an object, or the one that is only read is copied.

/// The bytes of a buffer that an argument covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    /// The argument's position.
    pub position: usize,
    /// The id of the buffer's memory, and its size.
    pub memory: (u64, usize),
    pub offset: usize,
    pub len: usize,
    pub writes: bool,
    /// It is `__constant`, so its object's size counts against a limit.
    pub is_constant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binding {
    /// The memory's own object. A kernel cannot see where that ends, so it will do for a prefix too.
    Whole,
    /// A sub-buffer. Arguments that give the same position share one.
    Part(usize),
    /// A copy, taken just before the launch.
    Copy,
}

/// Binds one of `all` the launch's regions.
pub(crate) fn binding(region: &Region, all: impl Iterator<Item = Region> + Clone) -> Binding {
    let mut siblings = all.filter(|other| other.memory == region.memory && other.len > 0);
    let is_part = |region: &Region| region.len != region.memory.1;
    let has_parts = siblings.clone().any(|other| is_part(&other) && (other.offset != 0 || other.is_constant));
    if !has_parts || region.len == 0 {
        return Binding::Whole;
    }
    let is_same = |other: &Region| (other.offset, other.len) == (region.offset, region.len);
    let overlaps =
        |other: &Region| other.offset.max(region.offset) < (other.offset + other.len).min(region.offset + region.len);
    if !region.writes && siblings.clone().any(|other| other.writes && overlaps(&other) && !is_same(&other)) {
        return Binding::Copy;
    }
    match is_part(region) {
        true => Binding::Part(siblings.find(is_same).map_or(region.position, |first| first.position)),
        false => Binding::Whole,
    }
}
