//! Statements: every effect, in order.

use super::{AccessId, BranchId, CheckId, Expr, FunctionId, LabelId, Module, ObjectId, Target, VariableId};
use crate::builtins::{Collective, Effect};
use crate::token::Span;
use std::rc::Rc;

pub(crate) type Block = Vec<Stmt>;

pub(crate) enum Stmt {
    /// With no `lanes`, the whole variable.
    Assign {
        variable: VariableId,
        lanes: Vec<u8>,
        value: Expr,
    },
    /// A private object starts to exist, with its initial value.
    Declare(ObjectId),
    /// Tests an access. It comes before the statements that make the access, with no change to its operands between.
    Guard(AccessId),
    /// Gives zero if the access failed its test.
    Load {
        result: VariableId,
        access: AccessId,
    },
    /// Does nothing if the access failed its test. With no `lanes`, it stores a whole value.
    Store {
        access: AccessId,
        lanes: Vec<u8>,
        value: Expr,
    },
    Call {
        result: Option<VariableId>,
        function: FunctionId,
        arguments: Vec<Expr>,
        span: Span,
    },
    Builtin(Box<BuiltinCall>),
    /// Assembly or the like, which can do anything with these pointers.
    Opaque(Vec<Expr>),
    If(If),
    Loop(Loop),
    /// Jumps to the first case whose value or range fits, or else to `default`.
    Switch {
        value: Expr,
        cases: Vec<(Vec<Expr>, LabelId)>,
        default: LabelId,
    },
    /// With the statement that jumps, or the test that ends a loop.
    Goto(LabelId, Span),
    Label(LabelId),
}

pub(crate) struct If {
    pub id: BranchId,
    /// Of the condition.
    pub span: Span,
    /// An integer.
    pub condition: Expr,
    pub then: Block,
    pub otherwise: Block,
}

/// Repeats its body until something jumps out.
pub(crate) struct Loop {
    pub id: BranchId,
    pub body: Block,
    /// The label right after it.
    pub exit: LabelId,
    pub stop: CheckId,
    /// Whether the source gives it a condition that can be false.
    pub has_limit: bool,
    pub unroll: Option<Unroll>,
}

impl Loop {
    /// The position of its first test, and the condition on which it goes on, if that leads the body.
    pub fn test(&self) -> Option<(usize, &Expr)> {
        let is_straight = |stmt: &Stmt| matches!(stmt, Stmt::Assign { .. } | Stmt::Guard(_) | Stmt::Load { .. });
        let position = self.body.iter().position(|stmt| !is_straight(stmt))?;
        let Stmt::If(test) = &self.body[position] else { return None };
        let leaves =
            matches!((&test.then[..], &test.otherwise[..]), ([], &[Stmt::Goto(label, _)]) if label == self.exit);
        leaves.then_some((position, &test.condition))
    }
}

pub(crate) enum Unroll {
    Fully,
    By(Expr),
}

/// A built-in with an effect, or whose result can differ between calls.
pub(crate) struct BuiltinCall {
    pub name: Rc<str>,
    pub span: Span,
    pub effect: Effect,
    pub result: Option<VariableId>,
    pub arguments: Vec<Argument>,
    /// If one failed its test, the call gives zero and is skipped. One that a whole group must
    /// make is made for no elements instead.
    pub accesses: Vec<AccessId>,
}

pub(crate) enum Argument {
    Value(Expr),
    /// The address of an access, as a pointer to what has this name in C.
    Pointer(AccessId, String),
    /// How many elements a group copies or waits for.
    Count(Expr),
}

impl BuiltinCall {
    /// Stands for whatever gives a value that has no meaning here.
    pub fn unknown(span: Span, result: VariableId) -> Self {
        let (arguments, accesses) = (Vec::new(), Vec::new());
        Self { name: "".into(), span, effect: Effect::Ordering, result: Some(result), arguments, accesses }
    }

    /// What a whole group or sub-group must call, if this is that.
    pub fn collective(&self) -> Option<Collective> {
        Collective::of(&self.name, self.effect)
    }

    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Value(value) | Argument::Count(value) => Some(value),
            Argument::Pointer(..) => None,
        })
    }
}

/// Calls `visit` on each statement of `block` and all within them, in order.
pub(crate) fn walk<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt {
            Stmt::If(branch) => {
                walk(&branch.then, visit);
                walk(&branch.otherwise, visit);
            }
            Stmt::Loop(looped) => walk(&looped.body, visit),
            _ => {}
        }
    }
}

/// Whether any statement of `block`, at any depth, passes `test`.
pub(crate) fn any(block: &[Stmt], test: &dyn Fn(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| {
        test(stmt)
            || match stmt {
                Stmt::If(branch) => any(&branch.then, test) || any(&branch.otherwise, test),
                Stmt::Loop(looped) => any(&looped.body, test),
                _ => false,
            }
    })
}

impl Stmt {
    /// The variable that it sets.
    pub fn assigned(&self, module: &Module) -> Option<VariableId> {
        match self {
            Self::Store { access, .. } => match module.accesses[*access].target {
                Target::Lane { vector, .. } => Some(vector),
                _ => None,
            },
            Self::Assign { variable, .. } | Self::Load { result: variable, .. } => Some(*variable),
            Self::Call { result, .. } => *result,
            Self::Builtin(call) => call.result,
            _ => None,
        }
    }

    /// The labels that it can jump to.
    pub fn targets(&self) -> Vec<LabelId> {
        match self {
            Self::Goto(label, _) => vec![*label],
            Self::Switch { cases, default, .. } => cases.iter().map(|case| case.1).chain([*default]).collect(),
            _ => Vec::new(),
        }
    }

    /// Calls `visit` on its own expressions. Those of an access count as its guard's.
    pub fn each_expr<'a>(&'a self, module: &'a Module, visit: &mut dyn FnMut(&'a Expr)) {
        match self {
            Self::Assign { value, .. } | Self::Store { value, .. } | Self::Switch { value, .. } => visit(value),
            Self::If(branch) => visit(&branch.condition),
            Self::Call { arguments, .. } | Self::Opaque(arguments) => arguments.iter().for_each(visit),
            Self::Builtin(call) => call.values().for_each(visit),
            Self::Guard(id) => match &module.accesses[*id].target {
                Target::Memory(memory) => {
                    memory.address.terms.iter().for_each(|term| visit(&term.index));
                    visit(&memory.bytes);
                }
                Target::Lane { index, .. } => visit(index),
                Target::Pixel { coordinates, .. } => coordinates.iter().for_each(visit),
            },
            Self::Declare(_) | Self::Load { .. } | Self::Loop(_) | Self::Goto(..) | Self::Label(_) => {}
        }
    }
}
