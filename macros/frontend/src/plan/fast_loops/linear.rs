//! Integers that change by a fixed step in each round of a loop, as expressions that are known before it.

use crate::ir::*;
use crate::model::Scalar;
use crate::typed::integer_range;
use rustc_hash::{FxHashMap, FxHashSet};

/// A larger expression costs more to test before the loop than it is likely to save.
const MOST_NODES: usize = 48;

/// In round `r` it is `first + r * step`, as far as the bits of its type go, provided that its conditions hold.
/// Its expressions have no checks, so they are defined wherever they are evaluated.
#[derive(Clone)]
pub(crate) struct Linear {
    pub first: Expr,
    pub step: Expr,
    pub conditions: Vec<Stays>,
    nodes: usize,
}

/// That the `long` `first + r * step` is one of the `count` numbers from `low`, in every round.
#[derive(Clone)]
pub(crate) struct Stays {
    pub first: Expr,
    pub step: Expr,
    pub low: i128,
    pub count: i128,
    /// This many low bytes of the result are right without it.
    bytes: u64,
}

/// The narrowest type that an integer can have.
fn least(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Chosen(chosen) => Some(chosen.least),
        &Type::Number(scalar, 1) if !scalar.is_float() => Some(scalar),
        _ => None,
    }
}

pub(super) fn converted(value: &Expr, to: &Type) -> Expr {
    match (value.integer(), to) {
        _ if value.ty == *to => value.clone(),
        (Some(number), &Type::Number(scalar, 1)) => Expr::literal(scalar, number),
        _ => Expr::new(to.clone(), Node::Convert(value.clone())),
    }
}

fn is_zero(value: &Expr) -> bool {
    matches!(*value.node, Node::Integer(0))
}

/// A sum, difference or product, which wraps.
pub(super) fn combined(op: BinaryOp, a: &Expr, b: &Expr) -> Expr {
    use BinaryOp::*;
    match (op, a.integer().zip(b.integer()).zip(least(&a.ty))) {
        (Add, Some(((a, b), scalar))) => Expr::literal(scalar, a + b),
        (Subtract, Some(((a, b), scalar))) => Expr::literal(scalar, a - b),
        (Multiply, Some(((a, b), scalar))) => Expr::literal(scalar, a.wrapping_mul(b)),
        (Add | Subtract, _) if is_zero(b) => a.clone(),
        (Add, _) if is_zero(a) => b.clone(),
        (Multiply, _) if is_zero(a) || b.integer() == Some(1) => a.clone(),
        (Multiply, _) if is_zero(b) || a.integer() == Some(1) => b.clone(),
        _ => Expr::new(a.ty.clone(), Node::Binary(op, a.clone(), b.clone(), None)),
    }
}

impl Linear {
    pub fn new(first: Expr, step: Expr) -> Self {
        Self { first, step, conditions: Vec::new(), nodes: 1 }
    }

    fn fixed(value: Expr) -> Self {
        let zero = Expr::zero(&value.ty);
        Self::new(value, zero)
    }

    pub fn is_fixed(&self) -> bool {
        is_zero(&self.step)
    }

    /// The same as a `long`, on condition that it stays within these numbers.
    pub fn within(mut self, (low, high): (i128, i128), bytes: u64) -> Self {
        let signed = match self.step.ty {
            Type::Number(scalar, _) => converted(&self.step, &Scalar::integer_of(scalar.size(), false).into()),
            _ => self.step.clone(),
        };
        let step = if self.is_fixed() { Expr::zero(&Type::LONG) } else { converted(&signed, &Type::LONG) };
        let first = converted(&self.first, &Type::LONG);
        self.conditions.push(Stays { first: first.clone(), step: step.clone(), low, count: high - low + 1, bytes });
        Self { first, step, ..self }
    }

    pub fn convert(mut self, to: &Type) -> Option<Self> {
        let (from, bytes) = (least(&self.first.ty)?, if let Type::Number(scalar, _) = to { scalar.size() } else { 8 });
        if self.is_fixed() {
            return Some(Self { first: converted(&self.first, to), step: Expr::zero(to), ..self });
        }
        self.conditions.retain(|condition| condition.bytes < bytes);
        let wide = if from.size() < bytes { self.within(integer_range(from), from.size()) } else { self };
        Some(Self { first: converted(&wide.first, to), step: converted(&wide.step, to), ..wide })
    }

    fn combine(mut self, op: BinaryOp, other: Self) -> Option<Self> {
        let step = match op {
            BinaryOp::Multiply if other.is_fixed() => combined(op, &self.step, &other.first),
            BinaryOp::Multiply if self.is_fixed() => combined(op, &self.first, &other.step),
            BinaryOp::Add | BinaryOp::Subtract => combined(op, &self.step, &other.step),
            _ => return None,
        };
        self.conditions.extend(other.conditions);
        let whole =
            Self { first: combined(op, &self.first, &other.first), step, nodes: self.nodes + other.nodes + 1, ..self };
        (whole.nodes <= MOST_NODES).then_some(whole)
    }
}

/// What is known at one place in a loop's body.
#[derive(Clone)]
pub(super) struct Values<'a> {
    /// The variables that the loop sets.
    pub changed: &'a FxHashSet<VariableId>,
    /// Those of them that are linear here. For a pointer, its offset is.
    pub known: FxHashMap<VariableId, Linear>,
}

/// A variable as it is before the loop; for a pointer, its offset.
pub(super) fn before_loop(id: VariableId, ty: &Type) -> Expr {
    match ty {
        Type::Pointer { .. } => {
            Expr::new(Type::LONG, Node::Offset(Expr::new(ty.clone(), Node::Pointer(Address::of(Base::Variable(id))))))
        }
        _ => Expr::new(ty.clone(), Node::Variable(id)),
    }
}

impl Values<'_> {
    fn variable(&self, id: VariableId, ty: &Type) -> Option<Linear> {
        if self.changed.contains(&id) { self.known.get(&id).cloned() } else { Some(Linear::fixed(before_loop(id, ty))) }
    }

    /// An address's distance from the start of its object.
    pub fn offset(&self, module: &Module, address: &Address) -> Option<Linear> {
        let number = |value: i64| Linear::fixed(Expr::literal(Scalar::Long, value.into()));
        let mut total = number(address.constant);
        if let Base::Variable(id) = address.base {
            total = self.variable(id, &module.variables[id].ty)?.combine(BinaryOp::Add, total)?;
        }
        address.terms.iter().try_fold(total, |total, term| {
            let index = match &*term.index.node {
                Node::Index(index, _) => self.of(index)?.convert(&Type::LONG)?.within((-INDEX_LIMIT, INDEX_LIMIT), 0),
                _ => self.of(&term.index)?.convert(&Type::LONG)?,
            };
            total.combine(BinaryOp::Add, index.combine(BinaryOp::Multiply, number(term.scale))?)
        })
    }

    /// An integer.
    pub fn of(&self, expr: &Expr) -> Option<Linear> {
        let bits = least(&expr.ty)?.size() * 8;
        // Any operation will do on what does not change.
        let fixed = |operands: &[&Expr], rebuild: &dyn Fn(Vec<Expr>) -> Node| {
            let operands: Vec<Linear> = operands.iter().map(|operand| self.of(operand)).collect::<Option<_>>()?;
            let nodes = 1 + 2 * operands.iter().map(|operand| operand.nodes).sum::<usize>();
            let is_plain = operands.iter().all(|operand| operand.is_fixed() && operand.conditions.is_empty());
            let value =
                Expr::new(expr.ty.clone(), rebuild(operands.into_iter().map(|operand| operand.first).collect()));
            (is_plain && nodes <= MOST_NODES).then(|| Linear { nodes, ..Linear::fixed(value) })
        };
        match &*expr.node {
            Node::Integer(_) | Node::Constant(_) | Node::Formula(_) | Node::WorkItem(..) => {
                Some(Linear::fixed(expr.clone()))
            }
            &Node::Variable(id) => self.variable(id, &expr.ty),
            Node::Swizzle(vector, _) => {
                vector.variable().filter(|id| !self.changed.contains(id)).map(|_| Linear::fixed(expr.clone()))
            }
            Node::Convert(operand) => self.of(operand)?.convert(&expr.ty),
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply), a, b, _) => {
                self.of(a)?.combine(*op, self.of(b)?)
            }
            Node::Binary(BinaryOp::ShiftLeft, a, count, _)
                if count.integer().is_some() && matches!(a.ty, Type::Number(..)) =>
            {
                let factor = Expr::literal(least(&expr.ty)?, 1 << count.integer()?.rem_euclid(bits.into()));
                self.of(a)?.combine(BinaryOp::Multiply, Linear::fixed(factor))
            }
            Node::Binary(op, a, b, _) => {
                fixed(&[a, b], &|parts| Node::Binary(*op, parts[0].clone(), parts[1].clone(), None))
            }
            Node::Select(condition, a, b) => {
                fixed(&[condition, a, b], &|parts| Node::Select(parts[0].clone(), parts[1].clone(), parts[2].clone()))
            }
            Node::Builtin(name, arguments) => {
                fixed(&Vec::from_iter(arguments), &|parts| Node::Builtin(name.clone(), parts))
            }
            _ => None,
        }
    }
}
