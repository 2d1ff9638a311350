//! Which OpenCL object stands for each buffer argument.
//!
//! OpenCL leaves it undefined to write through one object while another overlaps it, be that a
//! sub-buffer or the parent. So overlapping arguments share an object, or the one that is only read is copied.
//! So is a slice that starts where no sub-buffer can.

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
    /// A sub-buffer can start where it does.
    pub can_be_part: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Binding {
    /// The memory's own object. A kernel cannot see where that ends, so it will do for a prefix too.
    Whole,
    /// A sub-buffer. Arguments that give the same position share one.
    Part(usize),
    /// A copy, which is taken just before the launch, and copied back if it is written. It is shared in the same way.
    Copy(usize),
}

impl Region {
    fn is_part(&self) -> bool {
        self.len != self.memory.1
    }

    /// Whether the memory's own object will not do.
    fn needs_own_object(&self) -> bool {
        self.is_part() && (self.offset != 0 || self.is_constant)
    }

    fn needs_copy(&self) -> bool {
        self.needs_own_object() && !self.can_be_part
    }
}

/// Binds one of `all` the launch's regions.
pub(crate) fn binding(region: &Region, all: impl Iterator<Item = Region> + Clone) -> Binding {
    if region.len == 0 {
        return Binding::Whole;
    }
    let siblings = all.filter(|other| other.memory == region.memory && other.len > 0);
    let is_same = |other: &Region| (other.offset, other.len) == (region.offset, region.len);
    let owner = || siblings.clone().find(is_same).map_or(region.position, |first| first.position);
    if region.needs_copy() {
        return Binding::Copy(owner());
    }
    let mut in_place = siblings.clone().filter(|other| !other.needs_copy());
    if !in_place.clone().any(|other| other.needs_own_object()) {
        return Binding::Whole;
    }
    let overlaps =
        |other: &Region| other.offset.max(region.offset) < (other.offset + other.len).min(region.offset + region.len);
    if in_place.any(|other| other.writes && overlaps(&other) && !is_same(&other)) {
        return Binding::Copy(owner());
    }
    if region.is_part() { Binding::Part(owner()) } else { Binding::Whole }
}
