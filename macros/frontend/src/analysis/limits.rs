//! Whether a loop's counters are seen to move towards their limits, as they do not in `for (uint i = n; i <= n; i--)`.

use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// How a value changes from round to round, if that is known: the sign of its step.
type Trend = Option<i8>;

/// What a loop does to its variables.
#[derive(Default)]
struct Changes {
    trends: FxHashMap<VariableId, Trend>,
    /// Those that may hold the outcome of a test.
    flags: FxHashSet<VariableId>,
}

/// Whether one of a loop's exits may test a counter that moves away from a limit which is not a constant.
pub(super) fn may_count_away(module: &Module, looped: &Loop) -> bool {
    let (mut changes, mut labels) = (Changes::default(), FxHashSet::default());
    walk(&looped.body, &mut |stmt| {
        labels.extend(if let Stmt::Label(label) = stmt { Some(*label) } else { None });
        stmt.assigned(module).into_iter().for_each(|id| changes.note(id, stmt));
    });
    let leaves = |arm: &[Stmt]| arm.iter().any(|stmt| matches!(stmt, Stmt::Goto(label, _) if !labels.contains(label)));
    any(&looped.body, &|stmt| {
        let Stmt::If(If { condition, then, otherwise, .. }) = stmt else { return false };
        leaves(otherwise) && changes.may_recede(condition, true) || leaves(then) && changes.may_recede(condition, false)
    })
}

fn trend_of_assignment(id: VariableId, stmt: &Stmt) -> Trend {
    let value = match stmt {
        Stmt::Load { .. } => return Some(0),
        Stmt::Assign { value, .. } => value,
        _ => return None,
    };
    let (op, step) = value.update_of(id)?;
    // An unsigned step with its top bit set counts down.
    let sign = if (1..1 << 31).contains(&step.integer()?) { 1 } else { -1 };
    match op {
        BinaryOp::Add => Some(sign),
        BinaryOp::Subtract => Some(-sign),
        _ => None,
    }
}

/// Whether a part of `value` compares integers, as `min` does too.
fn holds_test(value: &Expr) -> bool {
    let mut found = false;
    value.walk(&mut |part| match &*part.node {
        Node::Binary(op, left, ..) => found |= op.compares() && !left.ty.is_float(),
        Node::Builtin(..) => found |= !part.ty.is_float(),
        _ => {}
    });
    found
}

impl Changes {
    fn note(&mut self, id: VariableId, assignment: &Stmt) {
        let trend = trend_of_assignment(id, assignment);
        self.trends.entry(id).and_modify(|known| *known = known.filter(|_| *known == trend)).or_insert(trend);
        let is_flag = matches!(assignment, Stmt::Assign { value, .. } if value.is_constant || holds_test(value));
        self.flags.extend(is_flag.then_some(id));
    }

    /// For an exit that is not taken while `condition` is `stays`.
    fn may_recede(&self, condition: &Expr, stays: bool) -> bool {
        use BinaryOp::*;
        let (op, left, right) = match &*condition.unconverted().node {
            Node::Unary(UnaryOp::Not, operand) => return self.may_recede(operand, !stays),
            Node::Binary(op, left, right, _) => (*op, left, right),
            Node::Variable(id) => return self.flags.contains(id),
            _ => return holds_test(condition),
        };
        match op {
            And | Or | BitAnd | BitOr => self.may_recede(left, stays) || self.may_recede(right, stays),
            Equal | NotEqual if right.integer() == Some(0) => self.may_recede(left, stays == (op == NotEqual)),
            Equal | NotEqual => holds_test(left) || holds_test(right),
            _ if left.is_constant || right.is_constant || left.ty.is_float() => false,
            Less | LessOrEqual | Greater | GreaterOrEqual => {
                let (low, high) = if matches!(op, Less | LessOrEqual) == stays { (left, right) } else { (right, left) };
                let closes = self.of_sum(low, high, -1);
                if matches!(op, Less | Greater) == stays { closes == Some(-1) } else { closes != Some(1) }
            }
            _ => false,
        }
    }

    fn of(&self, value: &Expr) -> Trend {
        match &*value.unconverted().node {
            Node::Variable(id) => self.trends.get(id).copied().unwrap_or(Some(0)),
            Node::Binary(BinaryOp::Add, left, right, _) => self.of_sum(left, right, 1),
            Node::Binary(BinaryOp::Subtract, left, right, _) => self.of_sum(left, right, -1),
            _ => (!value.reads(&|id| self.trends.contains_key(&id))).then_some(0),
        }
    }

    /// The trend of `left + sign * right`.
    fn of_sum(&self, left: &Expr, right: &Expr, sign: i8) -> Trend {
        let (left, right) = (self.of(left)?, sign * self.of(right)?);
        (left * right >= 0).then_some((left + right).signum())
    }
}
