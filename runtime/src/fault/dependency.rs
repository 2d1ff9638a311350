//! The launches that some data was computed from.

use super::record::Record;
use std::sync::Arc;

/// A launch that may have faulted, or have followed one that did.
#[derive(Clone)]
pub(crate) struct Dependency {
    pub(super) record: Arc<Record>,
    pub(super) launch: u64,
    /// The launch wrote the data itself.
    pub(super) is_direct: bool,
}

/// The latest launch of each record, in the order of the records' ids.
#[derive(Clone, Default)]
pub(crate) struct Dependencies(Vec<Dependency>);

impl Dependency {
    #[inline]
    pub(super) fn is_cleared(&self) -> bool {
        self.record.is_cleared(self.launch)
    }

    /// Whether what this thread writes next still depends on it.
    #[inline]
    fn is_live(&self) -> bool {
        !self.is_cleared() && !self.record.is_acknowledged()
    }
}

impl Dependencies {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Drops those that no longer count for data that this thread is changing.
    #[inline]
    pub fn prune(&mut self) {
        self.0.retain(Dependency::is_live);
    }

    /// Adds those of data that this is computed from.
    #[inline]
    pub fn inherit(&mut self, source: &Self) {
        source.0.iter().filter(|dependency| dependency.is_live()).for_each(|dependency| self.insert(dependency, false));
    }

    /// Adds all that a reader of `data` must hear of. With `is_own`, those that wrote it stay direct.
    pub fn include(&mut self, data: &Self, is_own: bool) {
        data.uncleared().for_each(|dependency| self.insert(dependency, is_own && dependency.is_direct));
    }

    /// Adds the launch that writes the data.
    #[inline]
    pub fn add(&mut self, writer: &Dependency) {
        self.insert(writer, true);
    }

    /// The launches that wrote the data.
    #[inline]
    pub fn writers(&self) -> impl DoubleEndedIterator<Item = &Dependency> {
        self.uncleared().filter(|dependency| dependency.is_direct)
    }

    /// Whether a launch with the record of `writer` wrote this data too.
    #[inline]
    pub fn shares_writer(&self, writer: &Dependency) -> bool {
        self.position(writer).is_ok_and(|position| self.0[position].is_direct && !self.0[position].is_cleared())
    }

    #[inline]
    pub(super) fn uncleared(&self) -> impl DoubleEndedIterator<Item = &Dependency> + Clone {
        self.0.iter().filter(|dependency| !dependency.is_cleared())
    }

    pub(super) fn all(&self) -> &[Dependency] {
        &self.0
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.uncleared().map(|dependency| &*dependency.record)
    }

    #[inline]
    fn position(&self, of: &Dependency) -> Result<usize, usize> {
        self.0.binary_search_by_key(&of.record.id, |known| known.record.id)
    }

    #[inline]
    fn insert(&mut self, new: &Dependency, is_direct: bool) {
        match self.position(new) {
            Ok(position) => {
                let known = &mut self.0[position];
                known.is_direct = is_direct || (known.is_direct && !known.is_cleared());
                known.launch = known.launch.max(new.launch);
            }
            Err(position) => self.0.insert(position, Dependency { is_direct, ..new.clone() }),
        }
    }
}
