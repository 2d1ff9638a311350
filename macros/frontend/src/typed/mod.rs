//! A file after checking: every name resolved and every expression typed.
//!
//! Nodes keep the extent of their tokens, which locates diagnostics.

mod constant;
mod layout;
mod spelling;
mod tree;
mod types;

pub(crate) use constant::{Constant, Value, integer_range, operate, wrap};
pub(crate) use layout::{MemberRules, lay_out};
pub(crate) use spelling::Qualifier;
pub(crate) use tree::*;
pub(crate) use types::*;

use crate::model::{Feature, Layout, Number, Scalar};
use crate::syntax::Extent;
use crate::token::{Span, Token};
use cl_kernels_description::{Table, ids};
use rustc_hash::FxHashMap;
use std::rc::Rc;

ids! {
    pub(crate) struct VariableId;
    pub(crate) struct FunctionId;
    pub(crate) struct RecordId;
    pub(crate) struct EnumId;
    pub(crate) struct ScopeId;
}

pub(crate) const FILE_SCOPE: ScopeId = ScopeId(0);

#[derive(Default)]
pub(crate) struct Unit {
    /// Of OpenCL C, such as 120.
    pub version: u32,
    pub tokens: Vec<Token>,
    pub items: Vec<TopLevel>,
    pub variables: Table<VariableId, Variable>,
    pub functions: Table<FunctionId, Function>,
    /// Every function, after those that it calls.
    pub callees_first: Vec<FunctionId>,
    pub records: Table<RecordId, Record>,
    pub enums: Table<EnumId, Enum>,
    /// The array lengths that can differ between runs or devices, by where they are written.
    pub lengths: FxHashMap<Extent, Expr>,
    /// Each scope's parent.
    pub scopes: Table<ScopeId, ScopeId>,
    /// The defaults of the job's run-time constants.
    pub runtime_constants: Vec<Number>,
    /// The extensions that a pragma enables anywhere.
    pub extensions: Vec<String>,
    /// Notes on what stands outside any function.
    pub notes: Notes,
    /// The first use of each optional feature anywhere.
    pub needs: Vec<(Feature, usize)>,
}

impl Unit {
    pub fn span(&self, token: usize) -> Span {
        self.tokens[token.min(self.tokens.len() - 1)].span
    }

    /// The kernels that the file defines, in source order.
    pub fn kernels(&self) -> impl Iterator<Item = FunctionId> {
        self.items.iter().filter_map(|item| match *item {
            TopLevel::Definition(id, _) if self.functions[id].is_kernel => Some(id),
            _ => None,
        })
    }

    /// The way to the member `name`, through any anonymous members: each record, and the position in it.
    pub fn member_path(&self, record: RecordId, name: &str) -> Option<Vec<(RecordId, usize)>> {
        self.records[record].members.iter().enumerate().find_map(|(position, member)| {
            let mut path = match (&member.name, &member.ty.kind) {
                (Some(own), _) if **own == *name => Vec::new(),
                (None, &Kind::Record(anonymous)) => self.member_path(anonymous, name)?,
                _ => return None,
            };
            path.insert(0, (record, position));
            Some(path)
        })
    }
}

/// Whether `inner` is `outer` or lies within it, given each scope's parent.
pub(crate) fn encloses(parents: &Table<ScopeId, ScopeId>, outer: ScopeId, mut inner: ScopeId) -> bool {
    while inner != outer && inner != FILE_SCOPE {
        inner = parents[inner];
    }
    inner == outer
}

pub(crate) enum TopLevel {
    Declaration(Stmt),
    Definition(FunctionId, Extent),
}

/// What only the checker is placed to notice, for the later stages.
#[derive(Default)]
pub(crate) struct Notes {
    /// The first use of each optional feature.
    pub needs: Vec<(Feature, usize)>,
    /// The first thing that rules out a safe launch, completing "this kernel …".
    pub uncheckable: Option<(String, usize)>,
    /// Each function that is called, and where first.
    pub calls: Vec<(FunctionId, usize)>,
}

pub(crate) struct Variable {
    pub name: Rc<str>,
    pub token: usize,
    /// With its address space filled in.
    pub ty: Type,
    pub scope: ScopeId,
    /// Known when it is `const` and has a constant initializer.
    pub value: Option<Constant>,
    /// For a sampler, the flags that it is initialised with.
    pub sampler: Option<SamplerFlags>,
    /// From an `aligned` attribute.
    pub align: Option<u64>,
    /// Whether a pointer to it, or into it, is ever made.
    pub addressed: bool,
    pub is_parameter: bool,
    /// Declared without a value, so that a later declaration may give one.
    pub tentative: bool,
}

/// A sampler that is written in the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SamplerFlags {
    /// What follows `CLK_ADDRESS_`, or `None` if reading outside the image is undefined.
    pub addressing: Option<&'static str>,
    pub normalized: bool,
    pub linear: bool,
}

pub(crate) struct Function {
    pub name: Rc<str>,
    pub token: usize,
    pub signature: Rc<Signature>,
    pub is_kernel: bool,
    pub overloadable: bool,
    pub required_local_size: Option<[Constant; 3]>,
    /// The attributes of all its declarations that bear on how it is compiled or launched.
    pub attributes: Vec<(&'static str, Vec<Expr>)>,
    pub definition: Option<Definition>,
}

impl Function {
    pub fn calls(&self) -> &[(FunctionId, usize)] {
        self.definition.as_ref().map_or(&[], |definition| &definition.notes.calls)
    }

    /// Its parameters and body, if it has a body that was read.
    pub fn code(&self) -> Option<(&[VariableId], &Stmt)> {
        let definition = self.definition.as_ref()?;
        Some((&definition.parameters, definition.body.as_ref()?))
    }
}

pub(crate) struct Definition {
    /// Everything before the body.
    pub header: Extent,
    pub parameters: Vec<VariableId>,
    /// `None` if it was skipped or has a syntax error.
    pub body: Option<Stmt>,
    pub scope: ScopeId,
    /// False if a pragma forbids fusing products and sums anywhere in it.
    pub may_contract: bool,
    pub notes: Notes,
}

pub(crate) struct Record {
    pub is_union: bool,
    pub tag: Option<Rc<str>>,
    /// The `struct` or `union` keyword of its definition.
    pub token: usize,
    pub scope: ScopeId,
    pub typedef_names: Vec<Rc<str>>,
    pub members: Vec<Member>,
    /// `None` until it is defined.
    pub layout: Option<Layout>,
    pub contents: Contents,
    /// How many records and arrays deep it nests.
    pub depth: usize,
    /// How many plain numbers initialise it.
    pub scalar_count: u64,
}

pub(crate) struct Member {
    /// `None` for an anonymous struct or union.
    pub name: Option<Rc<str>>,
    pub ty: Type,
    pub offset: u64,
    /// After packing.
    pub align: u64,
}

pub(crate) struct Enum {
    pub tag: Option<Rc<str>>,
    pub token: usize,
    pub scope: ScopeId,
    pub typedef_names: Vec<Rc<str>>,
    pub scalar: Scalar,
    pub constants: Vec<(Rc<str>, i128)>,
    pub varies: Varies,
}
