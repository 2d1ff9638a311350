//! The form of a branch that the sanitizer runs: safe code with a *probe* at each thing that it checks.
//!
//! The probes call functions that the runtime puts before the code, and that keep their state in *shadow memory*.

use crate::proof::Formula;
use crate::{KernelId, Location, ObjectId, ParameterId, SafeCode, SafeKernel, Table};
use borsh::{BorshDeserialize, BorshSerialize};

crate::ids! {
    /// A [`Probe`].
    #[derive(BorshSerialize, BorshDeserialize)]
    pub struct ProbeId;
}

/// What [`Branch::sanitized`](crate::Branch::sanitized) encodes.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Sanitized {
    /// It stands in for the branch's own.
    pub code: SafeCode,
    /// The places that a report can name.
    pub probes: Table<ProbeId, Probe>,
    /// `None` for a kernel with no such form.
    pub kernels: Table<KernelId, Option<SanitizedKernel>>,
}

/// One kernel's sanitized launch.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct SanitizedKernel {
    /// It stands in for the kernel's own.
    pub safe: SafeKernel,
    /// It stands in for [`KernelFacts::private_bytes`](crate::KernelFacts::private_bytes).
    pub private_bytes: Formula,
    /// The memory that work-items can share, and the samplers.
    pub shared: Vec<Shared>,
    /// Whether anything in it can order two work-items' accesses to global memory.
    pub orders_global: bool,
}

/// An argument or a variable that several work-items can use.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Shared {
    /// Its id in [`Sanitized::code`].
    pub object: ObjectId,
    /// Where it is.
    pub home: Home,
    /// A power of two that divides the address and the size of every access to it.
    pub granule: u64,
    /// Where the kernel's text first writes it, if it does.
    pub first_write: Option<ProbeId>,
    /// Whether atomics may order the other accesses to it, so that barriers alone do not show a race.
    pub is_ordered_by_atomics: bool,
}

/// Where a [`Shared`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Home {
    /// The launch passes it.
    Argument(ParameterId),
    /// A `__local` variable.
    Local,
    /// A program-scope variable.
    Global,
}

/// A place that is checked.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Probe {
    /// Where it is.
    pub location: Location,
    /// What happens there.
    pub action: Action,
    /// The array of a subscript, or the built-in that is called. Otherwise it is empty.
    pub subject: String,
}

/// What a [`Probe`]'s place does to memory.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Action {
    Read,
    Write,
    Atomic,
}

impl Sanitized {
    /// It as bytes.
    pub fn encode(&self) -> Vec<u8> {
        borsh::to_vec(self).expect("the front end's limits keep every list below 2^32 entries")
    }

    /// Reads what [`Self::encode`] wrote.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        borsh::from_slice(bytes).ok()
    }
}
