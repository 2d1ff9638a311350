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

#[cfg(test)]
mod tests {
    use crate::{Kernel, Parameter, ParameterKind, Program};

    fn with_parameter(kind: ParameterKind) -> Program {
        let parameters = [Parameter { name: "x".to_owned(), kind }].into_iter().collect();
        let kernel = Kernel { name: "k".to_owned(), parameters, requires_local_size: false };
        Program { kernels: [kernel].into_iter().collect(), ..Program::default() }
    }

    #[test]
    fn an_unknown_code_is_an_error() {
        let (sampler, mut raw) =
            (with_parameter(ParameterKind::Sampler).encode(), with_parameter(ParameterKind::Raw).encode());
        let code = sampler.iter().zip(&raw).position(|(a, b)| a != b).unwrap();
        assert_eq!(Program::decode(&raw).unwrap(), with_parameter(ParameterKind::Raw));
        raw[code] += 1;
        assert!(Program::decode(&raw).unwrap_err().to_string().contains("variant"));
    }

    #[test]
    fn bytes_that_end_early_or_late_are_an_error() {
        let bytes = with_parameter(ParameterKind::Value { bytes: 4 }).encode();
        assert!((0..bytes.len()).all(|end| Program::decode(&bytes[..end]).is_err()));
        assert!(Program::decode(&[&bytes[..], &[0]].concat()).is_err());
    }
}
