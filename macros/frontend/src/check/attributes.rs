//! `__attribute__` lists.

use super::{Checker, known_attributes};
use crate::syntax::{Attribute, Extent};
use crate::typed::{Constant, Kind, RecordId, Type, Varies};
use rustc_hash::FxHashMap;

const MAX_ALIGN: i128 = 1 << 28;

pub(super) struct Attributes {
    /// Each with whether a declaration has claimed it.
    all: Vec<(Attribute, bool)>,
    /// What declarations ask of a struct before its definition.
    pub early: FxHashMap<RecordId, Requests>,
}

impl Attributes {
    pub fn new(all: Vec<Attribute>) -> Self {
        Self { all: all.into_iter().map(|attribute| (attribute, false)).collect(), early: FxHashMap::default() }
    }

    /// Those that are written in `extent`.
    pub fn within(&self, extent: Extent) -> impl Iterator<Item = &Attribute> {
        let first = self.all.partition_point(|(attribute, _)| attribute.token < extent.start);
        self.all[first..].iter().map(|entry| &entry.0).take_while(move |attribute| attribute.token < extent.end)
    }

    /// Those that stand right before a token.
    pub fn before(&self, token: usize) -> impl Iterator<Item = &Attribute> {
        let first = self.all.partition_point(|(attribute, _)| attribute.before < token);
        self.all[first..].iter().map(|entry| &entry.0).take_while(move |attribute| attribute.before == token)
    }
}

/// What the attributes of one declaration ask for.
#[derive(Clone, Copy, Default)]
pub(super) struct Requests {
    pub packed: bool,
    pub aligned: Option<u64>,
    /// Whether the alignment is the same in every run.
    pub varies: Varies,
    pub overloadable: bool,
    pub required_local_size: Option<[Constant; 3]>,
    vector: Option<VectorRequest>,
}

#[derive(Clone, Copy)]
enum VectorRequest {
    Lanes(i128),
    Bytes(i128),
    /// `mode` or `address_space`, or a width that is not fixed.
    Unknown,
}

impl Requests {
    /// `ty` as `ext_vector_type` and its like change it.
    pub fn reshape(&self, ty: Type) -> Type {
        let lanes = match (self.vector, ty.scalar()) {
            (None, _) => return ty,
            (Some(VectorRequest::Lanes(lanes)), Some(scalar)) => Some((scalar, lanes)),
            (Some(VectorRequest::Bytes(bytes)), Some(scalar)) => Some((scalar, bytes / i128::from(scalar.size()))),
            _ => None,
        };
        match lanes {
            Some((scalar, lanes @ (2 | 3 | 4 | 8 | 16))) => {
                Type { kind: Kind::Vector(scalar, lanes as u8), alias: None, ..ty }
            }
            _ => Type::unknown(),
        }
    }
}

impl Checker<'_> {
    /// Adds to `requests` the unclaimed attributes before, within and right after `extent`.
    /// Inner declarations must be read first, so that they claim their own.
    pub(super) fn claim_attributes(&mut self, extent: Extent, requests: Requests) -> Requests {
        let mut last = extent.end.saturating_sub(1);
        if self.word(extent.end).starts_with("__attribute") {
            let all = &self.attributes.all;
            let next = all.get(all.partition_point(|(attribute, _)| attribute.token < extent.end));
            // Empty lists may come first.
            let is_filler = |at| matches!(self.word(at), "(" | ")" | "," | "__attribute__" | "__attribute");
            last = next.filter(|next| (extent.end..next.0.token).all(is_filler)).map_or(last, |next| next.0.before);
        }
        self.claim_between(extent.start, last, requests)
    }

    /// Adds to `requests` the unclaimed attributes that stand before the tokens `first..=last`.
    pub(super) fn claim_between(&mut self, first: usize, last: usize, mut requests: Requests) -> Requests {
        let mut index = self.attributes.all.partition_point(|(attribute, _)| attribute.before < first);
        while let Some((attribute, claimed)) = self.attributes.all.get_mut(index) {
            if attribute.before > last {
                break;
            }
            if !std::mem::replace(claimed, true) {
                let attribute = attribute.clone();
                self.read_attribute(&attribute, &mut requests);
            }
            index += 1;
        }
        requests
    }

    fn read_attribute(&mut self, attribute: &Attribute, requests: &mut Requests) {
        match &*attribute.name {
            "_Alignas" => {
                let own =
                    self.side_specifiers(attribute.arguments, "int x;").map(|own| own.requests).unwrap_or_default();
                requests.aligned = requests.aligned.max(own.aligned);
                requests.varies = requests.varies.max(own.varies);
            }
            "packed" => requests.packed = true,
            "overloadable" => requests.overloadable = true,
            "mode" | "address_space" => requests.vector = Some(VectorRequest::Unknown),
            "aligned" if attribute.arguments.indices().is_empty() => {
                // The largest alignment that the target has, which is 16 for SPIR.
                requests.aligned = requests.aligned.max(Some(16));
                requests.varies = requests.varies.max(Varies::WithDevice);
            }
            "aligned" => {
                if let Some([align]) = self.positive_arguments(attribute) {
                    self.request_alignment(align, attribute.token, requests);
                }
            }
            "reqd_work_group_size" => requests.required_local_size = self.positive_arguments(attribute),
            name @ ("ext_vector_type" | "vector_size") => {
                let request = if name == "vector_size" { VectorRequest::Bytes } else { VectorRequest::Lanes };
                let fixed = self.positive_arguments(attribute).filter(|[width]| width.varies == Varies::No);
                requests.vector =
                    Some(fixed.and_then(|[width]| width.integer()).map_or(VectorRequest::Unknown, request));
            }
            _ => {}
        }
    }

    pub(super) fn request_alignment(&mut self, align: Constant, token: usize, requests: &mut Requests) {
        match align.integer() {
            Some(bytes @ 1..=MAX_ALIGN) if bytes.count_ones() == 1 => {
                requests.aligned = requests.aligned.max(Some(bytes as u64));
                requests.varies = requests.varies.max(align.varies);
            }
            _ => self.error(token, "an alignment must be a power of two", "use a value such as 8 or 16"),
        }
    }

    fn positive_arguments<const N: usize>(&mut self, attribute: &Attribute) -> Option<[Constant; N]> {
        let before = self.problems.len();
        let values = self.side_expressions(attribute.arguments).map_err(|problem| self.report(problem)).ok()?;
        let constants: Option<Vec<Constant>> = values
            .iter()
            .map(|value| self.unit.constant(value).filter(|constant| constant.integer().is_some_and(|n| n > 0)))
            .collect();
        let constants = constants.and_then(|constants| constants.try_into().ok());
        if constants.is_none() && self.problems.len() == before {
            let count = if N == 1 { "one positive integer" } else { "three positive integers" };
            self.error(
                attribute.token,
                format!("`{}` takes {count}", attribute.name),
                "write numbers, macros or enum constants",
            );
        }
        constants
    }

    /// Notes any attribute in `extent` whose meaning we do not know.
    pub(super) fn vet_attributes(&mut self, extent: Extent) {
        let unknown = self.attributes.within(extent).find(|attribute| !known_attributes::is_known(&attribute.name));
        if let Some(unknown) = unknown {
            let (what, token) = (format!("uses the unknown attribute `{}`", unknown.name), unknown.token);
            self.uncheckable(what, token);
        }
    }
}
