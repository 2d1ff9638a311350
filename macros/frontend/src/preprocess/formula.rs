//! Conditions that only a driver can decide, and whether several can hold at once.

use super::integer::holds;
use std::fmt;
use std::rc::Rc;

/// After this many steps, formulas are taken to be compatible, which at worst costs a run.
const SEARCH_STEPS: usize = 20_000;

/// Its text is an `#if` expression that is valid before the user's first line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Formula {
    Fixed(bool),
    /// A test of a variable, which is a macro's name or an expression that we do not look into.
    Test(Rc<str>, Test),
    Not(Rc<Formula>),
    /// `&&` if the flag is set, else `||`.
    Join(bool, Rc<Formula>, Rc<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Defined,
    Compare(&'static str, i128),
    Holds,
}

impl Formula {
    pub fn negated(self) -> Self {
        match self {
            Self::Fixed(truth) => Self::Fixed(!truth),
            Self::Not(inner) => Rc::unwrap_or_clone(inner),
            _ => Self::Not(Rc::new(self)),
        }
    }

    pub fn join(is_and: bool, left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Fixed(truth), other) | (other, Self::Fixed(truth)) => {
                if truth == is_and {
                    other
                } else {
                    Self::Fixed(truth)
                }
            }
            (left, right) => Self::Join(is_and, Rc::new(left), Rc::new(right)),
        }
    }

    /// `yes` where this holds, and `no` elsewhere.
    pub fn choose(&self, yes: Self, no: Self) -> Self {
        let (holds, fails) = (self.clone(), self.clone().negated());
        match (yes, no) {
            (Self::Fixed(true), no) => Self::join(false, holds, no),
            (yes, Self::Fixed(true)) => Self::join(false, fails, yes),
            (yes, no) => Self::join(false, Self::join(true, holds, yes), Self::join(true, fails, no)),
        }
    }

    pub fn tests(&self) -> Vec<(&str, Test)> {
        let (mut tests, mut pending) = (Vec::new(), vec![self]);
        while let Some(formula) = pending.pop() {
            match formula {
                Self::Fixed(_) => {}
                Self::Test(variable, test) => tests.push((&**variable, *test)),
                Self::Not(inner) => pending.push(inner),
                Self::Join(_, left, right) => pending.extend([&**right, &**left]),
            }
        }
        tests
    }

    /// Whether any name in it is wanted.
    pub fn mentions(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let is_in_name = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
        self.tests().into_iter().flat_map(|(text, _)| text.split(|other| !is_in_name(other))).any(is_wanted)
    }

    /// Whether some device could make this hold. It errs towards yes.
    pub fn is_possible(&self, steps: &mut usize) -> bool {
        let mut search = Search { tests: self.tests(), steps: 0 };
        let possible = search.satisfies(self);
        *steps += search.steps;
        possible
    }

    /// What is left once `variable` has a value, or is undefined.
    pub fn given(&self, variable: &str, value: Option<i128>, steps: &mut usize) -> Self {
        *steps += 4;
        match self {
            Self::Test(name, test) if **name == *variable => Self::Fixed(match *test {
                Test::Defined | Test::Holds => value.is_some(),
                Test::Compare(operator, bound) => holds(operator, value.unwrap_or(0).cmp(&bound)) == Some(true),
            }),
            Self::Fixed(_) | Self::Test(..) => self.clone(),
            Self::Not(inner) => inner.given(variable, value, steps).negated(),
            Self::Join(is_and, left, right) => {
                Self::join(*is_and, left.given(variable, value, steps), right.given(variable, value, steps))
            }
        }
    }

    fn first_variable(&self) -> Result<&str, bool> {
        match self {
            Self::Fixed(truth) => Err(*truth),
            Self::Test(variable, _) => Ok(variable),
            Self::Not(inner) | Self::Join(_, inner, _) => inner.first_variable(),
        }
    }
}

struct Search<'a> {
    tests: Vec<(&'a str, Test)>,
    steps: usize,
}

impl Search<'_> {
    fn satisfies(&mut self, formula: &Formula) -> bool {
        let variable = match formula.first_variable() {
            Ok(variable) => variable,
            Err(truth) => return truth,
        };
        // Comparisons can tell apart only their bounds and the ranges between them.
        let mut values = vec![None, Some(1)];
        for (name, test) in &self.tests {
            if let (true, Test::Compare(_, bound)) = (*name == variable, test) {
                values.extend([Some(bound - 1), Some(*bound), Some(bound + 1)]);
            }
        }
        self.steps += self.tests.len();
        values.sort_unstable();
        values.dedup();
        values.into_iter().any(|value| {
            let rest = formula.given(variable, value, &mut self.steps);
            self.steps > SEARCH_STEPS || self.satisfies(&rest)
        })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(truth) => write!(f, "{}", u8::from(*truth)),
            Self::Test(name, Test::Defined) => write!(f, "defined({name})"),
            Self::Test(name, Test::Compare(operator, bound)) => {
                write!(f, "{name} {operator} {bound}")
            }
            Self::Test(text, Test::Holds) => f.write_str(text),
            Self::Not(inner) => match **inner {
                Self::Test(_, Test::Defined | Test::Holds) => write!(f, "!{inner}"),
                _ => write!(f, "!({inner})"),
            },
            Self::Join(is_and, left, right) => {
                for (side, after) in [(left, if *is_and { " && " } else { " || " }), (right, "")] {
                    match **side {
                        Self::Join(inner, ..) if inner != *is_and => write!(f, "({side}){after}")?,
                        _ => write!(f, "{side}{after}")?,
                    }
                }
                Ok(())
            }
        }
    }
}
