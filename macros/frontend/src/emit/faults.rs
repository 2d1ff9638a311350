//! The tables that give a fault record its meaning.
//!
//! A work-item keeps a fault as one number, its *key*: the site plus one, and below that the object.

use super::Emitter;
use crate::ir::*;
use cl_kernels_description::{self as description, Site, SiteId, SiteKind, Table};
use rustc_hash::FxHashMap;

/// What an access can be checked against.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Argument(VariableId),
    Object(ObjectId),
    /// The vector of an access to a lane.
    Vector(AccessId),
}

pub(super) struct Faults {
    pub sites: Table<SiteId, Site>,
    pub objects: Table<description::ObjectId, description::Object>,
    site_ids: FxHashMap<(AccessId, bool), SiteId>,
    /// A site of each check that has been printed.
    pub check_sites: FxHashMap<CheckId, SiteId>,
    pub object_ids: FxHashMap<Subject, description::ObjectId>,
    object_bits: u32,
    key_bits: u32,
}

impl Faults {
    pub fn new(module: &Module) -> Self {
        let bits = |count: usize| (count + 1).ilog2() + 1;
        let arguments: usize = module.kernels.iter().map(|&id| module.functions[id].parameters.len()).sum();
        let vectors = module.accesses.iter().filter(|access| matches!(access.target, Target::Lane { .. })).count();
        let object_bits = bits(arguments + vectors + module.objects.len());
        let mut sites = module.accesses.len();
        for body in module.functions.iter().filter_map(|function| function.body.as_ref()) {
            walk(body, &mut |stmt| sites += usize::from(matches!(stmt, Stmt::Builtin(_))));
        }
        let null = description::Object { name: "NULL".to_owned(), element_bytes: 1, bytes: Some(0) };
        Self {
            sites: Table::default(),
            objects: [null].into_iter().collect(),
            site_ids: FxHashMap::default(),
            check_sites: FxHashMap::default(),
            object_ids: FxHashMap::default(),
            object_bits,
            key_bits: object_bits + bits(2 * sites),
        }
    }

    pub fn key_definitions(&self) -> String {
        let (ty, bits) = (if self.key_bits <= 32 { "uint" } else { "ulong" }, self.object_bits);
        format!(
            "typedef {ty} clk__key;\n\
             #define CLK__OBJECT_BITS {bits}\n\
             #define CLK__KEY(site, object) ((clk__key)(site + 1) << {bits} | object)\n\
             #define CLK__OBJECT(key) ((uint)(key) & {})\n",
            (1_u64 << bits) - 1
        )
    }
}

impl Emitter<'_> {
    /// The key of a fault at an access. `object` is an expression for the object's id.
    pub(super) fn key(&mut self, id: AccessId, check: CheckId, kind: SiteKind, object: &str) -> String {
        let access = &self.module.accesses[id];
        // A kernel that is also a helper may test one access in two ways.
        let site = *self.faults.site_ids.entry((id, matches!(kind, SiteKind::Element { .. }))).or_insert_with(|| {
            self.faults.sites.push(Site { location: self.sources.location(access.span), writes: access.writes, kind })
        });
        self.faults.check_sites.insert(check, site);
        format!("CLK__KEY({site}, {object})")
    }

    pub(super) fn object_id(
        &mut self,
        subject: Subject,
        name: &str,
        element_bytes: u64,
        bytes: Option<u64>,
    ) -> description::ObjectId {
        let object = || description::Object { name: name.to_owned(), element_bytes, bytes };
        *self.faults.object_ids.entry(subject).or_insert_with(|| self.faults.objects.push(object()))
    }
}
