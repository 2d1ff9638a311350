//! The definitions that kernels share, and what each one needs before it.

use super::Emitter;
use cl_kernels_description::{PieceId, Table};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Pieces {
    /// Each with the pieces that it mentions, which all come earlier.
    all: Table<PieceId, (String, BTreeSet<PieceId>)>,
    by_name: FxHashMap<String, PieceId>,
    /// What the piece that is being written mentions so far.
    mentioned: BTreeSet<PieceId>,
}

impl Pieces {
    /// Adds a piece that mentions no other.
    pub fn add(&mut self, text: String) -> PieceId {
        self.all.push((text, BTreeSet::new()))
    }

    /// `roots` and all that they need, in the order of a program.
    pub fn with_dependencies(&self, mut roots: Vec<PieceId>) -> Vec<PieceId> {
        let mut found = BTreeSet::new();
        while let Some(id) = roots.pop() {
            if found.insert(id) {
                roots.extend(&self.all[id].1);
            }
        }
        found.into_iter().collect()
    }

    pub fn into_texts(mut self) -> Table<PieceId, String> {
        self.all.iter_mut().map(|piece| std::mem::take(&mut piece.0)).collect()
    }
}

impl Emitter<'_> {
    /// Returns `name`, which the current piece may now mention. `write` defines it, the first time.
    pub(super) fn define(&mut self, name: String, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        let id = match self.pieces.by_name.get(&name) {
            Some(&known) => known,
            None => {
                let id = self.piece(|emitter| write(emitter, &name));
                self.pieces.by_name.insert(name.clone(), id);
                id
            }
        };
        self.pieces.mentioned.insert(id);
        name
    }

    pub(super) fn piece(&mut self, write: impl FnOnce(&mut Self) -> String) -> PieceId {
        let outer = std::mem::take(&mut self.pieces.mentioned);
        let text = write(self);
        let mentioned = std::mem::replace(&mut self.pieces.mentioned, outer);
        self.pieces.all.push((text, mentioned))
    }
}
