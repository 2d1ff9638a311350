//! From a typed unit to the model that bindings are generated from.

mod assertions;
mod data_types;
mod fingerprint;
mod kernels;

pub(crate) use assertions::interface_assertions;

use crate::Job;
use crate::analysis::Analysis;
use crate::model::{DataType, Kernel, ParameterKind, UserType};
use crate::problem::Problem;
use crate::sources::Sources;
use crate::typed::{FunctionId, Unit};
use data_types::DataTypes;

/// The kernels and types of one branch.
pub(crate) struct Interface {
    pub kernels: Vec<(FunctionId, Kernel)>,
    pub types: Vec<UserType>,
    /// For each type, a hash of everything that the host relies on.
    type_hashes: Vec<u64>,
    pub problems: Vec<Problem>,
}

impl Interface {
    pub fn new(job: &Job, sources: &Sources, unit: &Unit, analysis: &Analysis) -> Self {
        let mut types = DataTypes::new(sources, unit);
        let mut problems = Vec::new();
        let mut reader = kernels::Reader { job, sources, unit, types: &mut types, problems: &mut problems };
        let fingerprints = fingerprint::fingerprints(unit);
        let kernels =
            unit.kernels().map(|id| (id, reader.kernel(id, &analysis.summaries[id], fingerprints[id]))).collect();
        let (types, type_hashes) = types.finish();
        Self { kernels, types, type_hashes, problems }
    }

    /// How `theirs`, a kernel of `other`, differs from `ours` for the host, if it does.
    pub fn difference(&self, ours: &Kernel, other: &Self, theirs: &Kernel) -> Option<String> {
        if ours.parameters.len() != theirs.parameters.len() {
            return Some(format!("it takes {} arguments, not {}", theirs.parameters.len(), ours.parameters.len()));
        }
        let same = |a: &DataType, b: &DataType| {
            data_types::hash(a, &self.type_hashes) == data_types::hash(b, &other.type_hashes)
        };
        ours.parameters.iter().zip(&theirs.parameters).find_map(|(a, b)| {
            use ParameterKind::*;
            let agrees = match (&a.kind, &b.kind) {
                (Value(a), Value(b)) | (Buffer { element: Some(a), .. }, Buffer { element: Some(b), .. }) => same(a, b),
                // Any of the file's structs may be behind a `void` pointer.
                (Buffer { element: None, .. }, Buffer { element: None, .. }) => self.types_agree(other),
                (Image { shape, access, .. }, Image { shape: their_shape, access: their_access, .. }) => {
                    (shape, access) == (their_shape, their_access)
                }
                (Raw(_), Raw(_)) => a.metadata == b.metadata,
                (a, b) => a == b,
            };
            let is_constant = |kind: &ParameterKind| matches!(kind, Buffer { constant: true, .. });
            let is_moved = a.name != b.name && ours.parameters.iter().any(|other| other.name == b.name);
            (!agrees || is_moved || is_constant(&a.kind) != is_constant(&b.kind))
                .then(|| format!("argument `{}` has another type or layout (`{}`)", a.name, b.declaration))
        })
    }

    /// Whether the types that both branches name are laid out alike.
    pub fn types_agree(&self, other: &Self) -> bool {
        self.types.iter().zip(&self.type_hashes).filter(|(ours, _)| ours.name.is_some()).all(|(ours, hash)| {
            other
                .types
                .iter()
                .zip(&other.type_hashes)
                .all(|(theirs, their_hash)| ours.name != theirs.name || hash == their_hash)
        })
    }
}
