//! Integer values as formulas, and their intervals under the conditions known to hold.
//!
//! Formulas are over unbounded integers. Each C operation is wrapped in a `Fit`, which makes the
//! interval undefined if the operation could overflow.

use super::steps::{Claim, Operation, Step, StepId, Steps};
use super::{Outcome, Unprovable};
use crate::model::Scalar;
use crate::typed::integer_range;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

pub(super) type Symbol = usize;

/// The innermost condition that holds, which links to the others.
pub(super) type Facts = Option<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Formula {
    Constant(i128),
    /// One value for the whole launch.
    Exact(StepId),
    /// Some value in an interval. The number tells apart values that share one.
    Some(StepId, usize),
    Apply(Operation, Symbol, Symbol),
    Fit(Symbol, i128, i128),
}

/// A formula as a sum of multiples of formulas that are not sums.
#[derive(Clone, Default)]
struct Sum {
    terms: BTreeMap<Symbol, i128>,
    constant: i128,
}

struct Fact {
    about: Symbol,
    interval: StepId,
    outer: Facts,
}

#[derive(Default)]
pub(super) struct Symbols {
    pub steps: Steps,
    pub work: usize,
    formulas: Vec<(Formula, Rc<Sum>, bool)>,
    numbers: FxHashMap<Formula, Symbol>,
    facts: Vec<Fact>,
    intervals: FxHashMap<(Symbol, Facts), StepId>,
}

impl Sum {
    /// `self + factor * other`, unless a number grows out of hand.
    fn plus(mut self, factor: i128, other: &Self) -> Option<Self> {
        self.constant = self.constant.checked_add(factor.checked_mul(other.constant)?)?;
        for (symbol, coefficient) in &other.terms {
            let own = self.terms.entry(*symbol).or_default();
            *own = own.checked_add(factor.checked_mul(*coefficient)?)?;
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        (self.terms.len() <= 16).then_some(self)
    }
}

impl Symbols {
    fn intern(&mut self, formula: Formula) -> Symbol {
        if let Some(&symbol) = self.numbers.get(&formula) {
            return symbol;
        }
        let symbol = self.formulas.len();
        let sum_of = |operand: Symbol| &*self.formulas[operand].1;
        let sum = match formula {
            Formula::Constant(constant) => Some(Sum { constant, ..Sum::default() }),
            Formula::Fit(operand, ..) => Some(sum_of(operand).clone()),
            Formula::Apply(Operation::Add, left, right) => sum_of(left).clone().plus(1, sum_of(right)),
            Formula::Apply(Operation::Multiply, left, right) => match (self.as_constant(left), self.as_constant(right))
            {
                (Some(factor), _) => Sum::default().plus(factor, sum_of(right)),
                (_, Some(factor)) => Sum::default().plus(factor, sum_of(left)),
                _ => None,
            },
            _ => None,
        };
        let is_exact = match formula {
            Formula::Constant(_) | Formula::Exact(_) => true,
            Formula::Some(..) | Formula::Apply(Operation::Wrap | Operation::BitAnd | Operation::Union, ..) => false,
            Formula::Fit(operand, ..) => self.formulas[operand].2,
            Formula::Apply(_, left, right) => self.formulas[left].2 && self.formulas[right].2,
        };
        let sum = sum.unwrap_or_else(|| Sum { terms: [(symbol, 1)].into(), constant: 0 });
        self.formulas.push((formula, Rc::new(sum), is_exact));
        self.numbers.insert(formula, symbol);
        symbol
    }

    pub fn constant(&mut self, value: i128) -> Symbol {
        self.intern(Formula::Constant(value))
    }

    pub fn as_constant(&self, symbol: Symbol) -> Option<i128> {
        match self.formulas[symbol].0 {
            Formula::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn exact(&mut self, step: Step) -> Symbol {
        let step = self.steps.add(step);
        self.intern(Formula::Exact(step))
    }

    /// The same value each time it is asked for, such as a work-item's id.
    pub fn stable(&mut self, step: Step) -> Symbol {
        let step = self.steps.add(step);
        self.intern(Formula::Some(step, usize::MAX))
    }

    /// A new value, related to no other.
    pub fn fresh(&mut self, interval: StepId) -> Symbol {
        self.intern(Formula::Some(interval, self.formulas.len()))
    }

    pub fn any(&mut self, (low, high): (i128, i128)) -> Symbol {
        let interval = self.steps.add(Step::Range(low, high));
        self.fresh(interval)
    }

    pub fn undefined(&mut self) -> Symbol {
        let interval = self.steps.add(Step::Undefined);
        self.fresh(interval)
    }

    pub fn apply(&mut self, operation: Operation, left: Symbol, right: Symbol) -> Symbol {
        let folded = self.as_constant(left).zip(self.as_constant(right)).and_then(|(a, b)| match operation {
            Operation::Add => a.checked_add(b),
            Operation::Multiply => a.checked_mul(b),
            Operation::Divide => a.checked_div(b),
            Operation::PowerOfTwo if (0..b).contains(&a) => Some(1 << a),
            _ => None,
        });
        self.intern(folded.map_or(Formula::Apply(operation, left, right), Formula::Constant))
    }

    pub fn with_constant(&mut self, operation: Operation, left: Symbol, right: i128) -> Symbol {
        let right = self.constant(right);
        self.apply(operation, left, right)
    }

    /// `value` where it must lie in a range for the C operation to mean the mathematical one.
    pub fn fit(&mut self, value: Symbol, (low, high): (i128, i128)) -> Symbol {
        match self.formulas[value].0 {
            Formula::Constant(constant) if (low..=high).contains(&constant) => value,
            Formula::Fit(_, least, greatest) if low <= least && greatest <= high => value,
            _ => self.intern(Formula::Fit(value, low, high)),
        }
    }

    /// `value` where only its being of type `scalar` matters, as under a mask.
    pub fn wrapped(&mut self, value: Symbol, scalar: Scalar) -> Symbol {
        let (low, high) = integer_range(scalar);
        let range = self.stable(Step::Range(low, high));
        self.apply(Operation::Wrap, value, range)
    }

    pub fn interval(&mut self, symbol: Symbol, facts: Facts) -> StepId {
        if let Some(&known) = self.intervals.get(&(symbol, facts)) {
            return known;
        }
        self.work += 1;
        if self.work > super::BUDGET {
            return self.steps.add(Step::Undefined);
        }
        let mut interval = match self.formulas[symbol].0 {
            Formula::Constant(value) => return self.steps.constant(value),
            Formula::Exact(step) => return step,
            Formula::Some(step, _) => step,
            Formula::Apply(operation, left, right) => {
                let (left, right) = (self.interval(left, facts), self.interval(right, facts));
                self.steps.apply(operation, left, right)
            }
            Formula::Fit(operand, low, high) => {
                // Facts about the operand were applied to it, and say the same of this.
                let (operand, range) = (self.interval(operand, facts), self.steps.add(Step::Range(low, high)));
                let fitted = self.steps.apply(Operation::Fit, operand, range);
                self.intervals.insert((symbol, facts), fitted);
                return fitted;
            }
        };
        if let Some(bound) = self.bound_from_facts(symbol, facts) {
            interval = self.steps.apply(Operation::Within, interval, bound);
        }
        self.intervals.insert((symbol, facts), interval);
        interval
    }

    /// An interval for `symbol` from the newest fact about it, or about a sum that is part of it.
    fn bound_from_facts(&mut self, symbol: Symbol, facts: Facts) -> Option<StepId> {
        let sum = Rc::clone(&self.formulas[symbol].1);
        let mut next = facts;
        while let Some(Fact { about, interval, outer }) = next.map(|index| &self.facts[index]) {
            next = *outer;
            let known = &self.formulas[*about].1;
            // A fact about one term reaches a longer sum through that term's own interval.
            let applies = known.terms.len() > 1 || sum.terms.len() == 1;
            let Some((first, coefficient)) = known.terms.first_key_value().filter(|_| applies) else { continue };
            let factor = sum.terms.get(first).map_or(0, |own| own / coefficient);
            let Some(rest) = Sum::clone(&sum).plus(-factor, known) else { continue };
            if factor == 0
                || known.terms.keys().any(|term| rest.terms.contains_key(term))
                || rest.terms.contains_key(&symbol)
            {
                continue;
            }
            let (interval, mut total) = (*interval, self.steps.constant(rest.constant));
            let parts: Vec<(StepId, i128)> =
                rest.terms.iter().map(|(term, factor)| (self.interval(*term, facts), *factor)).collect();
            for (part, factor) in parts.into_iter().chain([(interval, factor)]) {
                let factor = self.steps.constant(factor);
                let scaled = self.steps.apply(Operation::Multiply, part, factor);
                total = self.steps.apply(Operation::Add, total, scaled);
            }
            return Some(total);
        }
        None
    }

    /// The facts with `symbol` narrowed by `operation` against `bound`.
    pub fn narrow(&mut self, facts: Facts, symbol: Symbol, operation: Operation, bound: StepId) -> Facts {
        if self.formulas[symbol].2 {
            return facts;
        }
        let own = self.interval(symbol, facts);
        let interval = self.steps.apply(operation, own, bound);
        self.facts.push(Fact { about: symbol, interval, outer: facts });
        Some(self.facts.len() - 1)
    }

    /// What holds on both of two paths.
    pub fn common(&self, mut a: Facts, mut b: Facts) -> Facts {
        while a != b {
            let newer = if a > b { &mut a } else { &mut b };
            *newer = newer.and_then(|index| self.facts[index].outer);
        }
        a
    }

    /// Claims that `symbol` is a multiple of `factor`, a power of two.
    pub fn claim_multiple(&mut self, symbol: Symbol, factor: i128) -> Outcome<()> {
        let sum = Rc::clone(&self.formulas[symbol].1);
        if sum.constant % factor != 0 {
            return Err(Unprovable);
        }
        for (&term, coefficient) in sum.terms.iter().filter(|(_, coefficient)| *coefficient % factor != 0) {
            let exact = match self.formulas[term] {
                (_, _, true) => term,
                (Formula::Apply(Operation::Multiply, left, right), ..) => {
                    [left, right].into_iter().find(|&side| self.formulas[side].2).ok_or(Unprovable)?
                }
                _ => return Err(Unprovable),
            };
            let (value, factor) =
                (self.interval(exact, None), self.steps.constant(factor >> coefficient.trailing_zeros()));
            self.steps.claim(Claim::Multiple(value, factor));
        }
        Ok(())
    }
}
