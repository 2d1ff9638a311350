//! Typed expressions and statements.

use super::{Constant, FunctionId, RecordId, SamplerFlags, Type, VariableId};
use crate::builtins::Effect;
use crate::syntax::Extent;
use std::collections::BTreeMap;
use std::rc::Rc;

pub(crate) struct Expr {
    pub kind: ExprKind,
    /// For a place, with its qualifiers and address space.
    pub ty: Type,
    pub extent: Extent,
}

pub(crate) enum ExprKind {
    /// What is left after an error.
    Invalid,
    /// Assembly, a block or the like, and the variables that it mentions.
    Opaque(Vec<VariableId>),
    /// A literal, an enumerator, or `sizeof` and its like.
    Constant(Constant),
    /// An enumerator, or `sizeof` and its like, that can have another value on the device.
    Varying(Constant, Rc<Derivation>),
    /// A name such as `FLT_MAX` or `CLK_ADDRESS_CLAMP`, whose value is the driver's.
    DriverConstant(Rc<str>),
    RuntimeConstant(usize),
    /// Its elements, without the last zero.
    String(Vec<u32>),
    Variable(VariableId),
    /// `*p`, or the `p` of `p->member`.
    Deref(Box<Expr>),
    /// A pointer and an index, whichever way round they were written.
    Index(Box<Expr>, Box<Expr>),
    /// A vector and an index.
    Lane(Box<Expr>, Box<Expr>),
    Member {
        base: Box<Expr>,
        record: RecordId,
        name: Rc<str>,
    },
    Swizzle {
        base: Box<Expr>,
        name: Rc<str>,
        lanes: Vec<u8>,
    },
    AddressOf(Box<Expr>),
    /// An array used as a pointer to its first element.
    Decay(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// `++` or `--`.
    Step {
        target: Box<Expr>,
        op: BinaryOp,
        prefix: bool,
    },
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// The middle operand is missing in `a ?: b`.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Comma(Vec<Expr>),
    /// A cast, or an implicit conversion to or from a pointer, which has its operand's extent.
    Convert(Box<Expr>),
    /// Flags used as a sampler; `None` if they are not plain `CLK_` names.
    MakeSampler(Option<SamplerFlags>),
    VectorLiteral(Vec<Expr>),
    CompoundLiteral(Initializer),
    Call(FunctionId, Vec<Expr>),
    Builtin {
        name: Rc<str>,
        effect: Effect,
        arguments: Vec<Expr>,
    },
    /// `({ .. })`.
    Statements(Box<Stmt>),
}

/// How to work out a [`ExprKind::Varying`] value.
pub(crate) enum Derivation {
    SizeOf(Type),
    /// The sum of these members' offsets, and of so many times these types' sizes.
    OffsetOf(Vec<(RecordId, usize)>, Vec<(Type, i128)>),
    /// An enumerator, so many after the one that has this value.
    After(Rc<Expr>, i128),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Minus,
    Complement,
    Not,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        const SYMBOLS: [&str; 18] =
            ["*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||"];
        SYMBOLS[self as usize]
    }

    pub fn compares(self) -> bool {
        matches!(
            self,
            Self::Less | Self::Greater | Self::LessOrEqual | Self::GreaterOrEqual | Self::Equal | Self::NotEqual
        )
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    pub fn shifts(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}

pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub extent: Extent,
}

pub(crate) enum StmtKind {
    /// `;`, or a declaration of types alone.
    Empty,
    Expr(Expr),
    Declaration(Vec<Declared>),
    Block(Vec<Stmt>),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    Loop(Box<Loop>),
    Switch(Expr, Box<Stmt>),
    /// No value for `default`, one for `case`, or the two ends of a range.
    Case(Vec<Expr>, Box<Stmt>),
    Label(Rc<str>, Box<Stmt>),
    Goto(Rc<str>),
    Break,
    Continue,
    Return(Option<Expr>),
}

pub(crate) struct Loop {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub step: Option<Expr>,
    pub body: Stmt,
    /// False for `do .. while`.
    pub tests_first: bool,
    pub unroll: Option<Unroll>,
}

/// What a pragma or an attribute asks for a loop.
pub(crate) enum Unroll {
    Fully,
    Never,
    By(Expr),
}

impl Loop {
    /// In source order.
    pub fn parts(&self) -> impl Iterator<Item = Node<'_>> {
        let body = Some(Node::Stmt(&self.body));
        let parts = [
            body.filter(|_| !self.tests_first),
            self.init.as_ref().map(Node::Stmt),
            self.condition.as_ref().map(Node::Expr),
            self.step.as_ref().map(Node::Expr),
            body.filter(|_| self.tests_first),
        ];
        parts.into_iter().flatten()
    }
}

pub(crate) struct Declared {
    pub variable: VariableId,
    /// The declarator and its initializer.
    pub extent: Extent,
    pub initializer: Option<Initializer>,
}

#[derive(Clone)]
pub(crate) enum Initializer {
    Value(Rc<Expr>),
    /// Elements or members by position, with the braces that C lets one leave out put back. The rest are zero.
    Parts(BTreeMap<u64, Initializer>),
    /// A long list of plain numbers, which was not parsed.
    Table(Extent),
}

impl Initializer {
    pub fn each_value<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Self::Value(value) => visit(value),
            Self::Parts(parts) => parts.values().for_each(|part| part.each_value(visit)),
            Self::Table(_) => {}
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
}

impl<'a> Node<'a> {
    /// Calls `visit` on each direct child, in source order but for `index[pointer]`.
    pub fn each_child(self, visit: &mut dyn FnMut(Self)) {
        match self {
            Self::Expr(expr) => expr.each_child(visit),
            Self::Stmt(stmt) => stmt.each_child(visit),
        }
    }

    /// Calls `visit` on this node and all below it, parents first.
    pub fn walk(self, visit: &mut dyn FnMut(Self)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    pub fn any(self, test: &dyn Fn(Self) -> bool) -> bool {
        let mut found = test(self);
        if !found {
            self.each_child(&mut |child| found = found || child.any(test));
        }
        found
    }
}

impl Expr {
    /// The bytes of a string literal.
    pub fn string(&self) -> Option<Vec<u8>> {
        match &self.kind {
            ExprKind::Decay(array) => array.string(),
            ExprKind::String(elements) => Some(elements.iter().map(|&element| element as u8).collect()),
            _ => None,
        }
    }

    fn each_child<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        use ExprKind::*;
        match &self.kind {
            Invalid | Opaque(_) | Constant(_) | DriverConstant(_) | RuntimeConstant(_) | String(_) | Variable(_)
            | Varying(..) | MakeSampler(_) => {}
            Deref(only)
            | Member { base: only, .. }
            | Swizzle { base: only, .. }
            | AddressOf(only)
            | Decay(only)
            | Unary(_, only)
            | Step { target: only, .. }
            | Convert(only) => visit(Node::Expr(only)),
            Index(left, right) | Lane(left, right) | Binary(_, left, right) | Assign(_, left, right) => {
                visit(Node::Expr(left));
                visit(Node::Expr(right));
            }
            Conditional(condition, then, otherwise) => {
                visit(Node::Expr(condition));
                if let Some(then) = then {
                    visit(Node::Expr(then));
                }
                visit(Node::Expr(otherwise));
            }
            Comma(list) | VectorLiteral(list) | Call(_, list) | Builtin { arguments: list, .. } => {
                for item in list {
                    visit(Node::Expr(item));
                }
            }
            CompoundLiteral(initializer) => initializer.each_value(&mut |value| visit(Node::Expr(value))),
            Statements(block) => visit(Node::Stmt(block)),
        }
    }

    /// What a place is part of: a variable, a literal, a value, or an access through a pointer.
    pub fn root(&self) -> &Self {
        match &self.kind {
            ExprKind::Member { base, .. } | ExprKind::Swizzle { base, .. } | ExprKind::Lane(base, _) => base.root(),
            ExprKind::Index(pointer, _) | ExprKind::Deref(pointer) => match &pointer.kind {
                ExprKind::Decay(array) => array.root(),
                _ => self,
            },
            _ => self,
        }
    }

    pub fn variable(&self) -> Option<VariableId> {
        match self.kind {
            ExprKind::Variable(id) => Some(id),
            _ => None,
        }
    }
}

impl Stmt {
    fn each_child<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        use StmtKind::*;
        match &self.kind {
            Empty | Goto(_) | Break | Continue | Return(None) => {}
            Expr(value) | Return(Some(value)) => visit(Node::Expr(value)),
            Declaration(variables) => {
                for initializer in variables.iter().filter_map(|declared| declared.initializer.as_ref()) {
                    initializer.each_value(&mut |value| visit(Node::Expr(value)));
                }
            }
            Block(statements) => {
                for statement in statements {
                    visit(Node::Stmt(statement));
                }
            }
            If(condition, then, otherwise) => {
                visit(Node::Expr(condition));
                visit(Node::Stmt(then));
                if let Some(otherwise) = otherwise {
                    visit(Node::Stmt(otherwise));
                }
            }
            Loop(looped) => looped.parts().for_each(visit),
            Switch(value, body) => {
                visit(Node::Expr(value));
                visit(Node::Stmt(body));
            }
            Case(_, inner) | Label(_, inner) => visit(Node::Stmt(inner)),
        }
    }
}
