//! What is known of a value, and of one that differs between two paths.

use super::Prover;
use super::facts::{Comparison, FactId};
use super::floats::Float;
use super::sums::{Atom, Range, SumId};
use crate::ir::{BinaryOp, ObjectId};
use crate::model::Scalar;
use cl_kernels_description::ParameterId;
use cl_kernels_description::proof::{Interval, Operation};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub(super) enum Value {
    /// Any value of its type.
    Unknown,
    /// A sum for each lane of an integer or a vector of them, not yet wrapped into its type.
    Integers(Vec<SumId>),
    /// One or zero.
    Test(Test),
    Float(Float),
    Pointer(Pointer),
    Image(ParameterId),
    /// The integers in a struct or an array, by offset.
    Cells(Rc<Cells>),
}

pub(super) type Cells = BTreeMap<u64, (Scalar, SumId)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    /// `None` if it may be one of several.
    pub object: Option<Target>,
    /// The object has at least this many bytes.
    pub size: SumId,
    /// A power of two that divides the object's address.
    pub align: SumId,
    pub offset: SumId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Argument(ParameterId),
    Object(ObjectId),
}

#[derive(Clone)]
pub(super) enum Test {
    Unknown,
    Compare(Comparison),
    Not(Rc<Test>),
    And(Rc<(Test, Test)>),
}

/// By identity: tests share parts, so comparing their contents could take exponential time.
impl PartialEq for Test {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Compare(a), Self::Compare(b)) => a == b,
            (Self::Not(a), Self::Not(b)) => Rc::ptr_eq(a, b),
            (Self::And(a), Self::And(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Test {
    pub fn not(self) -> Self {
        match self {
            Self::Compare(comparison) => Self::Compare(comparison.negated()),
            Self::Not(inner) => Self::clone(&inner),
            other => Self::Not(Rc::new(other)),
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self::And(Rc::new((self, other)))
    }

    pub fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    /// Some of the comparisons that hold if it does.
    pub fn comparisons(&self) -> Vec<Comparison> {
        const MOST_PARTS: usize = 40;
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        for _ in 0..MOST_PARTS {
            match pending.pop() {
                Some(Self::Compare(comparison)) => found.push(*comparison),
                Some(Self::And(both)) => pending.extend([&both.1, &both.0]),
                Some(_) => {}
                None => break,
            }
        }
        found
    }
}

/// One of two paths that meet: a value on it, and the facts that hold only on it.
pub(super) type Arm<'a, T> = (T, &'a [FactId]);

impl Prover<'_> {
    /// A sum for each lane of an integer or a vector of them.
    pub(super) fn lanes(&mut self, value: Value, (scalar, count): (Scalar, u8)) -> Vec<SumId> {
        match value {
            Value::Integers(lanes) if lanes.len() == usize::from(count) => lanes,
            Value::Test(_) if count == 1 => vec![self.bounds.sums.fresh(Atom::Unknown, Interval::new(0, 1), false)],
            _ => (0..count).map(|_| self.bounds.sums.unknown(scalar)).collect(),
        }
    }

    pub(super) fn integer(&mut self, value: Value, scalar: Scalar) -> SumId {
        self.lanes(value, (scalar, 1))[0]
    }

    /// The same, as a sum that equals it.
    pub(super) fn exact(&mut self, value: Value, scalar: Scalar) -> SumId {
        let sum = self.integer(value, scalar);
        self.bounds.sums.exact(sum, Range::Type(scalar))
    }

    pub(super) fn truth(&mut self, value: Value, scalar: Scalar) -> Test {
        match value {
            Value::Test(test) => test,
            Value::Integers(lanes) if lanes.len() == 1 => {
                let right = self.bounds.sums.number(0);
                Test::Compare(Comparison { op: BinaryOp::NotEqual, left: lanes[0], right, scalar })
            }
            _ => Test::Unknown,
        }
    }

    pub(super) fn facts_of(&mut self, test: &Test) -> Vec<FactId> {
        let bounds = &mut self.bounds;
        test.comparisons().into_iter().flat_map(|comparison| bounds.facts.of(&mut bounds.sums, comparison)).collect()
    }

    pub(super) fn choice(&mut self, cases: &[Arm<'_, SumId>]) -> SumId {
        /// The older facts of a long path seldom bear on the choice.
        const MOST_FACTS: usize = 8;
        let sums = &mut self.bounds.sums;
        if cases.iter().all(|case| case.0 == cases[0].0) {
            return cases[0].0;
        }
        let widest = cases.iter().fold(Interval::EMPTY, |all, case| Operation::Union.apply(all, sums.widest(case.0)));
        if cases.iter().all(|case| sums.as_number(case.0).is_some()) && cases.len() > 2 {
            return sums.fresh(Atom::Unknown, widest, false);
        }
        let is_wild = cases.iter().all(|case| sums.is_wild(case.0));
        let cases = cases.iter().map(|(sum, facts)| (*sum, facts[facts.len().saturating_sub(MOST_FACTS)..].to_vec()));
        sums.fresh(Atom::Choice(cases.collect()), widest, is_wild)
    }

    /// A value that is `a` on one path and `b` on another. `test` holds on the first and not on the second.
    pub(super) fn either(
        &mut self,
        test: &Test,
        (a, a_facts): Arm<'_, &Value>,
        (b, b_facts): Arm<'_, &Value>,
    ) -> Value {
        let choose = |prover: &mut Self, a, b| prover.choice(&[(a, a_facts), (b, b_facts)]);
        let number = |value: &Value| match value {
            Value::Integers(lanes) if lanes.len() == 1 => self.bounds.sums.as_number(lanes[0]),
            _ => None,
        };
        match (a, b) {
            (a, b) if a == b => a.clone(),
            (Value::Test(a), b) if number(b) == Some(0) => Value::Test(test.clone().and(a.clone())),
            (Value::Test(a), b) if number(b) == Some(1) => Value::Test(test.clone().not().or(a.clone())),
            (a, Value::Test(b)) if number(a) == Some(0) => Value::Test(test.clone().not().and(b.clone())),
            (a, Value::Test(b)) if number(a) == Some(1) => Value::Test(test.clone().or(b.clone())),
            (Value::Test(_), Value::Test(_)) => Value::Test(Test::Unknown),
            (Value::Integers(_), Value::Test(_)) | (Value::Test(_), Value::Integers(_)) => {
                let [a, b] = [a, b].map(|side| self.integer(side.clone(), Scalar::Long));
                Value::Integers(vec![choose(self, a, b)])
            }
            (Value::Integers(a), Value::Integers(b)) => {
                Value::Integers(a.iter().zip(b).map(|(&a, &b)| choose(self, a, b)).collect())
            }
            (Value::Pointer(a), Value::Pointer(b)) => {
                let mut lesser = |a, b| if a == b { a } else { self.bounds.sums.apply(Operation::Min, a, b) };
                let (object, size, align) =
                    (a.object.filter(|_| a.object == b.object), lesser(a.size, b.size), lesser(a.align, b.align));
                Value::Pointer(Pointer { object, size, align, offset: choose(self, a.offset, b.offset) })
            }
            (Value::Cells(a), Value::Cells(b)) => {
                let shared = a.iter().filter_map(|(offset, a)| {
                    let b = b.get(offset).filter(|b| b.0 == a.0)?;
                    Some((*offset, (a.0, choose(self, a.1, b.1))))
                });
                Value::Cells(Rc::new(shared.collect()))
            }
            _ => Value::Unknown,
        }
    }
}
