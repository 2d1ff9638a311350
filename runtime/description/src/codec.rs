//! A program as bytes, which cost rustc far less than the same data as Rust expressions.

use crate::Program;
use std::fmt;

/// The bytes are not what [`Program::encode`] of this version writes.
#[derive(Debug)]
pub struct DecodeError(std::io::Error);

impl Program {
    /// The program as bytes.
    pub fn encode(&self) -> Vec<u8> {
        borsh::to_vec(self).expect("the front end's limits keep every list below 2^32 entries")
    }

    /// Reads what [`Self::encode`] wrote.
    ///
    /// # Errors
    ///
    /// If the bytes end early, go on too long, or hold a code that stands for nothing.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        borsh::from_slice(bytes).map_err(DecodeError)
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "its description cannot be read: {}", self.0)
    }
}

impl std::error::Error for DecodeError {}
