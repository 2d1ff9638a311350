//! What launching a kernel showed.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Report {
    pub counts: BTreeMap<String, u64>,
    /// The first failure of each kind, with its details.
    pub failures: BTreeMap<String, String>,
}

impl Report {
    pub fn add(&mut self, name: &str, count: u64) {
        *self.counts.entry(name.to_owned()).or_default() += count;
    }

    pub fn count(&self, name: &str) -> u64 {
        self.counts.get(name).copied().unwrap_or(0)
    }

    pub fn fail(&mut self, kind: &str, details: String) {
        self.failures.entry(kind.to_owned()).or_insert(details);
    }
}
