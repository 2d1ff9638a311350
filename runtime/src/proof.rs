//! Showing on the host that every access of a launch is in bounds.
#![allow(dead_code)]

pub(crate) enum Proof {}

pub(crate) struct Range {
    pub dimensions: u32,
    pub global: [u64; 3],
    pub offset: [u64; 3],
    pub local: Option<[u64; 3]>,
}

pub(crate) trait Launch {
    fn integer(&self, parameter: usize) -> Option<u64>;
    fn bytes(&self, parameter: usize) -> Option<u64>;
    fn image_size(&self, parameter: usize) -> Option<[u64; 3]>;
    fn constant(&self, index: usize) -> Option<i128>;
    fn range(&self) -> Range;
}

impl Proof {
    /// No form of proof is understood yet, so every safe launch runs with its checks.
    pub fn parse(_text: &str) -> Option<Self> {
        None
    }

    pub fn holds(&self, _launch: &impl Launch) -> bool {
        match *self {}
    }
}
