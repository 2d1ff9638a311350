//! A file after checking: every name resolved and every expression typed.
//!
//! Nodes keep the extent of their tokens, which locates diagnostics and lets the instrumenter
//! copy whatever it does not rewrite.

mod constant;
mod layout;
mod spelling;
mod tree;
mod types;

pub(crate) use constant::{Constant, Value, integer_range};
pub(crate) use layout::{MemberRules, lay_out};
pub(crate) use tree::*;
pub(crate) use types::*;

use crate::model::{Feature, Layout, Number, Scalar};
use crate::syntax::Extent;
use crate::token::{Span, Token};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(crate) type VariableId = usize;
pub(crate) type FunctionId = usize;
pub(crate) type RecordId = usize;
pub(crate) type EnumId = usize;
pub(crate) type ScopeId = usize;

pub(crate) const FILE_SCOPE: ScopeId = 0;

#[derive(Default)]
pub(crate) struct Unit {
    /// Of OpenCL C, such as 120.
    pub version: u32,
    pub tokens: Vec<Token>,
    pub items: Vec<TopLevel>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// Every function, after those that it calls.
    pub callees_first: Vec<FunctionId>,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    /// The array lengths that depend on run-time constants, by where they are written.
    pub lengths: FxHashMap<Extent, Expr>,
    /// Each scope's parent.
    pub scopes: Vec<ScopeId>,
    /// The defaults of the job's run-time constants.
    pub runtime_constants: Vec<Number>,
    /// Their names, which are macros in every program that the driver builds.
    pub constant_names: Vec<String>,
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

    /// Whether `inner` is `outer` or lies within it.
    pub fn encloses(&self, outer: ScopeId, mut inner: ScopeId) -> bool {
        while inner != outer && inner != FILE_SCOPE {
            inner = self.scopes[inner];
        }
        inner == outer
    }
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
    /// Each token that names a pointer variable or an array of them, even inside `sizeof`.
    pub pointer_uses: Vec<(usize, VariableId)>,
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
    /// Whether a pointer to it, or into it, is ever made.
    pub addressed: bool,
    pub is_parameter: bool,
    /// Declared without a value, so that a later declaration may give one.
    pub tentative: bool,
}

/// What a sampler written in the source does, as far as safety goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SamplerFlags {
    /// Reading outside the image is defined.
    pub handles_edges: bool,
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
