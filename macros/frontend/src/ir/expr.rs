//! Expressions, which read only variables and cannot fail.

use super::{BinaryOp, CheckId, ConstantId, FormulaId, ObjectId, SamplerFlags, Size, Type, UnaryOp, VariableId};
use crate::model::Scalar;
use crate::typed::wrap;
use cl_kernels_description::proof::Query;
use std::rc::Rc;

/// Past this, an index of 64 bits stays where it is, so that scaling cannot wrap it back into bounds.
pub(crate) const INDEX_LIMIT: i128 = 1 << 40;

#[derive(Clone)]
pub(crate) struct Expr {
    pub ty: Type,
    pub node: Rc<Node>,
    /// How many operations deep it is.
    pub depth: u32,
    /// Whether a compiler can evaluate it.
    pub is_constant: bool,
}

pub(crate) enum Node {
    Integer(i128),
    Float(f64),
    /// Zero in every part, of a type that is neither a scalar nor a pointer.
    Zero,
    /// A constant of the driver's, such as `FLT_MAX`.
    Named(Rc<str>),
    /// A string for `printf`.
    Text(Vec<u8>),
    Sampler(SamplerFlags),
    Constant(ConstantId),
    Formula(FormulaId),
    Variable(VariableId),
    WorkItem(Query, u8),
    /// Never the negation of an integer, which is a subtraction.
    Unary(UnaryOp, Expr),
    /// Both operands have one type. With its check turned off, the operation is C's own.
    Binary(BinaryOp, Expr, Expr, Option<CheckId>),
    /// Between numbers with as many lanes, but not from a float to an integer.
    Convert(Expr),
    /// From a float to an integer, with a rounding suffix such as `_rte`. It saturates, and NaN gives zero.
    ToInteger(Expr, &'static str),
    /// An integer as a `long` within [`INDEX_LIMIT`].
    Index(Expr, CheckId),
    /// The parts of a vector, or one scalar for every lane.
    Vector(Vec<Expr>),
    Swizzle(Expr, Vec<u8>),
    /// A member of a foreign value.
    Member(Expr, Rc<str>),
    /// `?:`, lane by lane if the condition is a vector.
    Select(Expr, Expr, Expr),
    /// A built-in that is defined for all arguments, and has no effect.
    Builtin(Rc<str>, Vec<Expr>),
    /// Every value of a pointer type is this.
    Pointer(Address),
    /// A pointer's distance from the start of its object.
    Offset(Expr),
    /// A pointer as a `ulong`.
    Bits(Expr),
    IsNull(Expr),
    SamePointer(Expr, Expr),
}

/// A place in an object: where `base` points, plus `constant` and each term, in 64 bits.
#[derive(Clone)]
pub(crate) struct Address {
    pub base: Base,
    pub constant: i64,
    pub terms: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Base {
    Null,
    Object(ObjectId),
    Variable(VariableId),
    /// Made from an integer, which rules out a safe launch.
    Unknown,
}

/// An integer of any type, times a number of bytes.
#[derive(Clone)]
pub(crate) struct Term {
    pub index: Expr,
    pub scale: i64,
}

impl Term {
    /// Its index with no [`INDEX_LIMIT`], which one that is tested before it is scaled does not need.
    pub fn unlimited(&self) -> &Expr {
        if let Node::Index(unlimited, _) = &*self.index.node { unlimited } else { &self.index }
    }
}

impl Address {
    pub fn of(base: Base) -> Self {
        Self { base, constant: 0, terms: Vec::new() }
    }

    /// A power of two that divides its distance from where the base points.
    pub fn step_alignment(&self) -> u64 {
        let bits = self.terms.iter().fold(self.constant | 1 << 32, |bits, term| bits | term.scale);
        1 << bits.trailing_zeros()
    }
}

impl Expr {
    pub fn new(ty: Type, node: Node) -> Self {
        let (mut depth, mut is_constant) = (0, true);
        node.each_operand(&mut |operand| {
            depth = depth.max(operand.depth + 1);
            is_constant &= operand.is_constant;
        });
        is_constant &= match node {
            Node::Variable(_) | Node::WorkItem(..) | Node::Builtin(..) | Node::Pointer(_) | Node::Index(..) => false,
            Node::Vector(_) | Node::Zero => true,
            _ => !ty.is_vector(),
        };
        Self { ty, node: Rc::new(node), depth, is_constant }
    }

    /// An integer, wrapped into its type.
    pub fn literal(scalar: Scalar, value: i128) -> Self {
        Self::new(scalar.into(), Node::Integer(wrap(value, scalar)))
    }

    pub fn zero(ty: &Type) -> Self {
        let node = match ty {
            Type::Number(scalar, 1) if scalar.is_float() => Node::Float(0.0),
            Type::Number(_, 1) | Type::Chosen(_) | Type::Foreign => Node::Integer(0),
            Type::Pointer { .. } => Node::Pointer(Address::of(Base::Null)),
            _ => Node::Zero,
        };
        Self::new(ty.clone(), node)
    }

    /// A size as a `long`.
    pub fn size(size: Size) -> Self {
        match size {
            Size::Fixed(bytes) => Self::literal(Scalar::Long, bytes.into()),
            Size::Formula(id) => Self::new(Type::LONG, Node::Formula(id)),
        }
    }

    /// Its value, if it is an integer literal of a fixed type.
    pub fn integer(&self) -> Option<i128> {
        match (&*self.node, &self.ty) {
            (Node::Integer(value), Type::Number(..)) => Some(*value),
            _ => None,
        }
    }

    pub fn address(&self) -> Option<&Address> {
        if let Node::Pointer(address) = &*self.node { Some(address) } else { None }
    }

    pub fn variable(&self) -> Option<VariableId> {
        if let Node::Variable(id) = *self.node { Some(id) } else { None }
    }

    /// What it is a conversion of, or itself.
    pub fn unconverted(&self) -> &Self {
        if let Node::Convert(operand) = &*self.node { operand.unconverted() } else { self }
    }

    /// The operator and its right operand, if this applies one to `variable`, whatever is converted on the way.
    pub fn update_of(&self, variable: VariableId) -> Option<(BinaryOp, &Self)> {
        let Node::Binary(op, old, step, _) = &*self.unconverted().node else { return None };
        (old.unconverted().variable() == Some(variable)).then_some((*op, step))
    }

    /// The variable that it is, or that it is an address from.
    pub fn source(&self) -> Option<VariableId> {
        match *self.node {
            Node::Variable(id) | Node::Pointer(Address { base: Base::Variable(id), .. }) => Some(id),
            _ => None,
        }
    }

    /// Calls `visit` on it and on everything in it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        self.node.each_operand(&mut |operand| operand.walk(visit));
    }

    /// Whether it reads a variable that passes `test`.
    pub fn reads(&self, test: &dyn Fn(VariableId) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= part.source().is_some_and(test));
        found
    }
}

impl Node {
    pub fn each_operand<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        use Node::*;
        match self {
            Integer(_) | Float(_) | Zero | Named(_) | Text(_) | Sampler(_) | Constant(_) | Formula(_) | Variable(_)
            | WorkItem(..) => {}
            Unary(_, only)
            | Convert(only)
            | ToInteger(only, _)
            | Index(only, _)
            | Swizzle(only, _)
            | Member(only, _)
            | Offset(only)
            | Bits(only)
            | IsNull(only) => visit(only),
            Binary(_, left, right, _) | SamePointer(left, right) => [left, right].into_iter().for_each(visit),
            Select(condition, then, otherwise) => [condition, then, otherwise].into_iter().for_each(visit),
            Vector(list) | Builtin(_, list) => list.iter().for_each(visit),
            Pointer(address) => address.terms.iter().for_each(|term| visit(&term.index)),
        }
    }
}

/// Whether dividing by `divisor` is defined whatever the dividend.
pub(crate) fn is_safe_divisor(divisor: &Expr) -> bool {
    match &*divisor.node {
        Node::Integer(value) => !matches!(value, 0 | -1),
        Node::Vector(parts) => parts.iter().all(is_safe_divisor),
        _ => false,
    }
}
