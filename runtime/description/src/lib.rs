//! What the front end of `cl-kernels` tells the runtime about a program, as typed data.
//!
//! The attribute embeds a [`Program`] with [`Program::encode`], and the runtime reads it back with
//! [`Program::decode`]. Both sides depend on this crate, which has no stable API of its own.

mod codec;
mod fault;
mod number;
mod program;
pub mod proof;
mod safe;
#[cfg(feature = "sanitize")]
pub mod sanitized;
mod table;

pub use codec::DecodeError;
pub use fault::{Fault, FaultKind, FaultRecord, IndexType, Object, ObjectId, Site, SiteId, SiteKind};
pub use number::Number;
pub use program::*;
pub use safe::{AddedParameter, CheckId, Dialect, PieceId, SafeCode, SafeKernel, Switch, Switches};
pub use table::{Id, Table};

#[doc(hidden)]
pub use borsh;
