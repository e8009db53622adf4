//! Quantified real-time logic, by trying every number and every way for the trace to go on.

use std::fmt;

use quickcheck::Gen;

use super::generate::{COMPARISONS, number};
use super::{NAMES, Step, compare};
use crate::reference::generate::{below, pick};

/// An event, a variable and an offset.
type Term = (usize, usize, i64);

#[derive(Clone, Debug)]
pub struct Rule {
    /// `forall` or `exists`, if there is a second variable.
    inner: Option<&'static str>,
    is_conjunction: bool,
    /// `left - right` against some seconds.
    comparisons: Vec<([Term; 2], &'static str, i64)>,
}

impl Rule {
    pub fn new(g: &mut Gen) -> Self {
        let inner = pick(g, &[None, Some("forall"), Some("exists")]);
        let comparison = |g: &mut Gen| {
            let (name, offset) = (below(g, 3), pick(g, &[0, 0, 0, 1]));
            let other = if inner.is_some() { (below(g, 3), 1, 0) } else { (below(g, 3), 0, 0) };
            let terms = [(name, 0, offset + i64::from((name, 0, offset) == other)), other];
            (terms, pick(g, &COMPARISONS), number(g, 9) - 4)
        };
        Self {
            inner,
            is_conjunction: below(g, 2) == 0,
            comparisons: (0..=below(g, 2)).map(|_| comparison(g)).collect(),
        }
    }

    fn terms(&self, variable: usize) -> impl Iterator<Item = Term> {
        self.comparisons
            .iter()
            .flat_map(|comparison| comparison.0)
            .filter(move |term| term.1 == variable)
    }

    /// The steps at which each number of `i` is first known to fail, with the steps at which they began.
    pub fn violations(&self, steps: &[Step]) -> Vec<(u64, u64)> {
        let numbers = 1..=steps.len() as i64 + 1;
        let step_of = |(name, _, offset): Term, number: i64, last: usize| {
            (0..=last).filter(|&at| steps[at].is_true[name]).nth((number + offset - 1) as usize)
        };
        let start = |variable, number, last| {
            self.terms(variable).filter_map(|term| step_of(term, number, last)).min()
        };
        let may_hold = |values: [i64; 2], last: usize| {
            let mut each = self.comparisons.iter().map(|&(terms, operator, number)| {
                let [left, right] =
                    terms.map(|term| step_of(term, values[term.1], last).map(|at| steps[at].time));
                let times = |time: Option<i64>| {
                    time.map_or(steps[last].time..=steps[last].time + 10, |time| time..=time)
                };
                times(left)
                    .any(|left| times(right).any(|right| compare(left - right, operator, number)))
            });
            if self.is_conjunction { each.all(|may| may) } else { each.any(|may| may) }
        };
        let fails = |i: i64, last: usize| match self.inner {
            None => !may_hold([i, 0], last),
            Some("forall") => {
                numbers.clone().any(|j| start(1, j, last).is_some() && !may_hold([i, j], last))
            }
            _ => numbers.clone().all(|j| !may_hold([i, j], last)),
        };
        let violation = |i: i64| {
            let from = start(0, i, steps.len() - 1)?;
            Some(((from..steps.len()).find(|&last| fails(i, last))? as u64, from as u64))
        };
        let mut violations = Vec::from_iter(numbers.clone().filter_map(violation));
        violations.sort_unstable();
        violations
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comparisons = self.comparisons.iter().map(|(terms, operator, number)| {
            let [left, right] = terms.map(|(name, variable, offset)| {
                format!("@({}, {} + {offset})", NAMES[name], ["i", "j"][variable])
            });
            format!("{left} - {right} {operator} {number}s")
        });
        let body =
            Vec::from_iter(comparisons).join(if self.is_conjunction { " and " } else { " or " });
        match self.inner {
            Some(quantifier) => write!(f, "forall(i, {quantifier}(j, {body}))"),
            None => write!(f, "forall(i, {body})"),
        }
    }
}
