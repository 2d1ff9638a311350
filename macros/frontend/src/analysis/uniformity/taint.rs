//! How far a value can differ between the work-items of a group.

use crate::ir::BranchId;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    #[default]
    Uniform,
    /// Loaded by all from one address, so the same unless there is a data race.
    Racy,
    Unknown,
    /// Derived from a work-item's id.
    ById,
}

/// Something that safe code must do for a value to be uniform.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promise {
    /// A work-item that has faulted does not leave this loop on its own.
    KeepLoop(BranchId),
    /// The group votes on this condition, or on leaving this loop after a fault.
    Vote(BranchId),
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Taint {
    pub level: Level,
    /// It depends on memory, and so can change when an access faults.
    pub loaded: bool,
    promises: Option<Rc<BTreeSet<Promise>>>,
}

impl Taint {
    pub fn of(level: Level, loaded: bool) -> Self {
        Self { level, loaded, promises: None }
    }

    pub fn given(promise: Promise) -> Self {
        Self { promises: Some(Rc::new([promise].into())), ..Self::default() }
    }

    pub fn promises(&self) -> impl Iterator<Item = Promise> {
        self.promises.iter().flat_map(|promises| promises.iter().copied())
    }

    pub fn with(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    pub fn add(&mut self, other: &Self) {
        self.level = self.level.max(other.level);
        self.loaded |= other.loaded;
        match (&mut self.promises, &other.promises) {
            // No promise can make it uniform.
            _ if self.level > Level::Racy => self.promises = None,
            (_, None) => {}
            (Some(own), Some(theirs)) if Rc::ptr_eq(own, theirs) || theirs.is_subset(own) => {}
            (Some(own), Some(theirs)) => Rc::make_mut(own).extend(theirs.iter()),
            (None, theirs) => self.promises.clone_from(theirs),
        }
    }
}
