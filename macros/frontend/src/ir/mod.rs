//! The lowered form of a file, in which everything has one defined meaning.
//!
//! - Expressions are pure and total. Integers wrap, a divisor of zero counts as one, and a float
//!   becomes the nearest integer that its new type has. Every conversion is written out.
//! - Effects are statements, so their order is fixed. The only jump is `Goto`.
//! - A [`Variable`] has no address. All that has one is an [`Object`], with a layout of ours. Both start at zero.
//! - A pointer is an object and an offset. Each use of one is an [`Access`], listed in one table.
//! - Whatever a compiler could take for undefined has a check, which the plan may turn off.
//!
//! The analyses, the prover and the emitter read this and nothing earlier.

mod expr;
mod stmt;
mod types;

pub(crate) use crate::typed::{BinaryOp, FunctionId, RecordId, SamplerFlags, UnaryOp};
pub(crate) use cl_kernels_description::{CheckId, ConstantId};
pub(crate) use expr::*;
pub(crate) use stmt::*;
pub(crate) use types::*;

use crate::model::{AddressSpace, Feature, Scalar};
use crate::token::Span;
use crate::typed::ScopeId;
use cl_kernels_description::proof::Query;
use cl_kernels_description::{Table, ids};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

ids! {
    pub(crate) struct VariableId;
    pub(crate) struct ObjectId;
    pub(crate) struct AccessId;
    pub(crate) struct LabelId;
    pub(crate) struct FormulaId;
    /// An `If` or a `Loop`.
    pub(crate) struct BranchId;
}

#[derive(Default)]
pub(crate) struct Module {
    /// Of OpenCL C, such as 120.
    pub version: u32,
    pub extensions: Vec<String>,
    /// Whether the file names `double`. If not, its literals may be `float`s on a device without it.
    pub names_double: bool,
    /// The types of the file's run-time constants at their defaults.
    pub constants: Table<ConstantId, Scalar>,
    /// In source order.
    pub kernels: Vec<FunctionId>,
    /// The kernels and all that they call, each after those that it calls.
    pub callees_first: Vec<FunctionId>,
    pub functions: Table<FunctionId, Function>,
    pub variables: Table<VariableId, Variable>,
    pub objects: Table<ObjectId, Object>,
    pub accesses: Table<AccessId, Access>,
    pub checks: Table<CheckId, CheckKind>,
    pub labels: Table<LabelId, Label>,
    /// Constant integer expressions whose value only the driver knows.
    pub formulas: Table<FormulaId, Expr>,
    pub records: FxHashMap<RecordId, Record>,
    /// Each scope's parent.
    pub scopes: Table<ScopeId, ScopeId>,
    /// What rules out a safe launch of every kernel.
    pub hazard: Option<Hazard>,
}

/// Something that rules out a safe launch.
#[derive(Clone)]
pub(crate) struct Hazard {
    /// Completes "this kernel …".
    pub what: String,
    pub span: Span,
}

impl Hazard {
    pub fn new(what: impl Into<String>, span: Span) -> Self {
        Self { what: what.into(), span }
    }
}

pub(crate) struct Function {
    pub name: Rc<str>,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    /// What holds its result when the body ends.
    pub result: Option<VariableId>,
    /// `None` if there is none, it was not read, or no kernel reaches it.
    pub body: Option<Block>,
    /// The label that ends the body.
    pub end: LabelId,
    /// Its variables, parameters and temporaries.
    pub variables: Vec<VariableId>,
    /// Its private and `__local` objects.
    pub objects: Vec<ObjectId>,
    pub checks: Vec<CheckId>,
    pub callees: Vec<FunctionId>,
    /// Each work-item function that it calls, with the axis if that is a constant.
    pub queries: Vec<(Query, Option<u8>)>,
    pub attributes: Vec<(&'static str, Vec<Expr>)>,
    pub may_contract: bool,
    /// The first use of each optional feature.
    pub needs: Vec<(Feature, Span)>,
    /// The first thing in it that has no defined meaning here.
    pub hazard: Option<Hazard>,
}

impl Function {
    /// `reqd_work_group_size` along an axis, if that is the same in every launch.
    pub fn required_size(&self, axis: u8) -> Option<i128> {
        let (_, sizes) = self.attributes.iter().find(|attribute| attribute.0 == "reqd_work_group_size")?;
        sizes.get(usize::from(axis))?.integer()
    }
}

pub(crate) struct Parameter {
    pub variable: VariableId,
    /// What a kernel's pointer points to.
    pub pointee: Option<Pointee>,
}

#[derive(Clone, Copy)]
pub(crate) struct Pointee {
    /// The size of its innermost element, by which faults count.
    pub element_bytes: u64,
    pub align: u64,
    pub is_restrict: bool,
}

/// A value with a name but no address.
pub(crate) struct Variable {
    /// Empty for a temporary, unless it is a parameter.
    pub name: Rc<str>,
    pub ty: Type,
    /// `None` for a temporary, which lives for less than a statement of the source.
    pub scope: Option<ScopeId>,
    /// The optimiser must learn nothing about it, since we do not know the type that it came from.
    pub is_opaque: bool,
}

/// A variable or a literal in memory.
pub(crate) struct Object {
    pub name: Rc<str>,
    pub span: Span,
    pub ty: Type,
    pub size: Size,
    pub element_bytes: u64,
    pub align: u64,
    pub space: AddressSpace,
    pub is_const: bool,
    /// `None` for a temporary, or one that lasts as long as the program.
    pub scope: Option<ScopeId>,
    pub initial: Initial,
}

/// The constant value that an object starts with.
#[derive(Clone)]
pub(crate) enum Initial {
    Value(Expr),
    /// Elements or members by position. The rest are zero.
    Parts(BTreeMap<u64, Initial>),
}

impl Initial {
    pub const ZERO: Self = Self::Parts(BTreeMap::new());
}

pub(crate) struct Access {
    pub span: Span,
    pub writes: bool,
    /// It gives an object its first value, as even a `const` one needs.
    pub initialises: bool,
    pub target: Target,
    /// That it lies inside its target.
    pub bounds: CheckId,
}

impl Access {
    pub fn memory(&self) -> Option<&Memory> {
        if let Target::Memory(memory) = &self.target { Some(memory) } else { None }
    }

    /// Its check of bounds, and any of alignment.
    pub fn checks(&self) -> impl Iterator<Item = CheckId> + use<> {
        [self.bounds].into_iter().chain(self.memory().map(|memory| memory.alignment))
    }

    /// The object that it names, rather than reaches through a pointer.
    pub fn object(&self) -> Option<ObjectId> {
        if let Base::Object(id) = self.memory()?.address.base { Some(id) } else { None }
    }
}

pub(crate) enum Target {
    Memory(Memory),
    /// A lane that is chosen at run time, of a vector with this name in the source.
    Lane {
        vector: VariableId,
        name: Rc<str>,
        index: Expr,
    },
    /// The `int` coordinates of a pixel along the image's first axes.
    Pixel {
        image: VariableId,
        coordinates: Vec<Expr>,
    },
}

pub(crate) struct Memory {
    pub address: Address,
    pub space: AddressSpace,
    /// What is loaded or stored; for a built-in, the elements that it takes.
    pub ty: Type,
    /// A `ulong`.
    pub bytes: Expr,
    pub align: u64,
    /// That the address is a multiple of `align`.
    pub alignment: CheckId,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CheckKind {
    /// Skips an access that is out of bounds or misaligned, and records a fault.
    Guard,
    /// Makes an operation defined: it wraps, avoids a bad divisor, or keeps an index from wrapping.
    Arithmetic,
    /// Ends a loop once the work-item has faulted.
    Stop,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Label {
    /// Some jump to it goes backwards, or comes from outside its block.
    pub is_irregular: bool,
}

impl Module {
    /// Whether `inner` is `outer` or lies within it.
    pub fn encloses(&self, outer: ScopeId, inner: ScopeId) -> bool {
        crate::typed::encloses(&self.scopes, outer, inner)
    }

    /// The size of a type, if it is the same in every run.
    pub fn fixed_size(&self, ty: &Type) -> Option<u64> {
        match ty {
            Type::Number(scalar, lanes) => Some(scalar.size() * u64::from(lanes.next_power_of_two())),
            Type::Pointer { .. } | Type::Event => Some(HANDLE_BYTES),
            Type::Array(element, length) => self.fixed_size(element)?.checked_mul(length.fixed()?),
            Type::Record(id) => self.records[id].size.fixed(),
            _ => None,
        }
    }

    pub fn has_irregular_label(&self, block: &[Stmt]) -> bool {
        any(block, &|stmt| matches!(stmt, Stmt::Label(label) if self.labels[*label].is_irregular))
    }

    /// Whether an access is at a constant place inside an object that it names.
    pub fn is_evidently_inside(&self, id: AccessId) -> bool {
        let (Some(object), Some(memory)) = (self.accesses[id].object(), self.accesses[id].memory()) else {
            return false;
        };
        let (start, room) = (memory.address.constant, self.objects[object].size.fixed().zip(memory.bytes.integer()));
        memory.address.terms.is_empty()
            && start >= 0
            && room.is_some_and(|(size, bytes)| i128::from(start) + bytes <= size.into())
    }

    /// A function and all that it calls, callees first.
    pub fn reached_from(&self, start: &[FunctionId]) -> Vec<FunctionId> {
        let mut is_reached = self.functions.map(|_| false);
        let mut pending = start.to_vec();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                pending.extend(&self.functions[id].callees);
            }
        }
        self.callees_first.iter().copied().filter(|&id| is_reached[id]).collect()
    }
}
