//! A program's description, as generated code hands it over.

use crate::error::{Error, Result, invalid};
use crate::launch::Kernels;
use cl_kernels_description::{Kernel, KernelId, Number};
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// An encoded description that is known to be true. It is decoded on first use, and owns everything
/// that is then built from it.
pub struct Program {
    bytes: Cow<'static, [u8]>,
    decoded: OnceLock<Result<Arc<Kernels>>>,
}

impl Program {
    /// Vouches for the description that the attribute embedded.
    ///
    /// # Safety
    ///
    /// If the bytes decode, every statement in them must be true: the parameters, which of them are
    /// written, and that the safe code stays in bounds with the switches that its proofs leave on.
    pub const unsafe fn embedded(bytes: &'static [u8]) -> Self {
        Self { bytes: Cow::Borrowed(bytes), decoded: OnceLock::new() }
    }

    /// Vouches for a description that was made at run time. Dropping the result frees its kernels.
    ///
    /// # Safety
    ///
    /// As for [`Self::embedded`].
    pub unsafe fn owned(bytes: Vec<u8>) -> Self {
        Self { bytes: Cow::Owned(bytes), decoded: OnceLock::new() }
    }

    /// Finds a kernel, and writes each constant's chosen value or else its default to the start of `values`.
    ///
    /// It is neither generic nor inline, so that users' crates do not compile it again for each kernel.
    pub(super) fn resolve<'a>(
        &'a self,
        kernel: KernelId,
        chosen: &[Option<Number>],
        values: &'a mut [Number],
    ) -> Result<(&'a Arc<Kernels>, &'a Kernel, &'a [Number])> {
        let program = self.kernels()?;
        let (constants, kernels) = (&program.description.constants, &program.description.kernels);
        let (Some(signature), Some(values)) = (kernels.get(kernel), values.get_mut(..constants.len())) else {
            invalid!("the call does not fit the description of {}", program.description.path);
        };
        for ((value, chosen), constant) in values.iter_mut().zip(chosen).zip(constants.iter()) {
            *value = chosen.unwrap_or(constant.default);
        }
        Ok((program, signature, values))
    }

    #[inline]
    fn kernels(&self) -> Result<&Arc<Kernels>> {
        let decode = || match cl_kernels_description::Program::decode(&self.bytes) {
            Ok(description) => Ok(Arc::new(Kernels::new(description))),
            Err(error) => Err(Error::Invalid { message: format!("the program cannot be used: {error}") }),
        };
        self.decoded.get_or_init(decode).as_ref().map_err(Error::clone)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").finish_non_exhaustive()
    }
}
