//! Zones: sets of counter values, given by a bound on the difference of each two counters.
//!
//! They are the difference-bound matrices of timed automata (Dill, 1989), over the integers.

use super::{Count, Guard, Test};

/// Greater than any difference, and safe to add to itself.
const UNBOUNDED: i128 = 1 << 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Zone {
    /// The counters, and before them one that is always zero.
    size: usize,
    /// Entry `(i, j)` is the tightest bound on variable `i` minus variable `j`.
    bounds: Vec<i128>,
}

/// A count as a variable and an offset from it.
fn term_of(count: Count) -> (usize, i128) {
    match count {
        Count::Number(number) => (0, number.into()),
        Count::Counter { index, offset } => (index as usize + 1, offset.into()),
    }
}

impl Zone {
    /// The zone of no counters.
    pub fn empty_tuple() -> Self {
        Self { size: 1, bounds: vec![0] }
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.bounds.as_slice())
    }

    fn at(&self, i: usize, j: usize) -> i128 {
        self.bounds[i * self.size + j]
    }

    fn from_fn(size: usize, bound: impl Fn(usize, usize) -> i128) -> Self {
        let clamped = |at: usize| {
            Some(bound(at / size, at % size))
                .filter(|&bound| bound < UNBOUNDED / 2)
                .unwrap_or(UNBOUNDED)
        };
        Self { size, bounds: (0..size * size).map(clamped).collect() }
    }

    /// The part where variable `i` minus variable `j` is at most `bound`, if there is one.
    fn with_difference(self, i: usize, j: usize, bound: i128) -> Option<Self> {
        match bound {
            _ if bound >= self.at(i, j) => Some(self),
            _ if bound + self.at(j, i) < 0 => None,
            _ => Some(Self::from_fn(self.size, |a, b| {
                self.at(a, b).min(self.at(a, i) + bound + self.at(j, b))
            })),
        }
    }

    fn with_range(self, variable: usize, low: i128, high: i128) -> Option<Self> {
        self.with_difference(variable, 0, high)?.with_difference(0, variable, -low)
    }

    pub fn passing(self, test: Test) -> Option<Self> {
        self.with_range(test.counter as usize + 1, test.low.into(), test.high.into())
    }

    pub fn within(&self, guard: &Guard) -> Option<Self> {
        guard.tests().iter().try_fold(self.clone(), |zone, &test| zone.passing(test))
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(own, other)| own >= other)
    }

    pub fn updated(&self, update: &[Count]) -> Self {
        let term = |variable: usize| {
            variable.checked_sub(1).map_or((0, 0), |counter| term_of(update[counter]))
        };
        Self::from_fn(update.len() + 1, |i, j| {
            self.at(term(i).0, term(j).0) + term(i).1 - term(j).1
        })
    }

    /// Whether a variable rises under an update that keeps each counter in its place.
    fn rises(update: &[Count], variable: usize) -> bool {
        variable > 0 && term_of(update[variable - 1]).1 == 1
    }

    /// All that any number of rounds of `update` make of the zone. That is a zone, and this is not
    /// `None`, when some counters rise by one and the others stay at one value.
    pub fn after_any_rounds(&self, update: &[Count]) -> Option<Self> {
        let is_steady = |(counter, &count): (usize, &Count)| match term_of(count) {
            (variable, 1) => variable == counter + 1,
            (variable, 0) => {
                variable == counter + 1 && self.at(variable, 0) + self.at(0, variable) == 0
            }
            _ => false,
        };
        let rises = |variable| Self::rises(update, variable);
        let is_exact = update.len() + 1 == self.size
            && update.iter().enumerate().all(is_steady)
            && (1..self.size).any(rises);
        is_exact.then(|| {
            Self::from_fn(
                self.size,
                |i, j| if rises(i) && !rises(j) { UNBOUNDED } else { self.at(i, j) },
            )
        })
    }

    /// For a point of [`Self::after_any_rounds`], the fewest rounds that lead to it, and from where.
    pub fn before_rounds(&self, update: &[Count], point: &[u64]) -> (u64, Vec<u64>) {
        let rises = |variable| Self::rises(update, variable);
        let excess = (1..self.size)
            .filter(|&variable| rises(variable))
            .map(|variable| i128::from(point[variable - 1]) - self.at(variable, 0));
        let rounds = excess.fold(0, i128::max) as u64;
        (
            rounds,
            (1..)
                .zip(point)
                .map(|(variable, &value)| if rises(variable) { value - rounds } else { value })
                .collect(),
        )
    }

    /// The part that `update` takes to `point`.
    pub fn leading_to(self, update: &[Count], point: &[u64]) -> Option<Self> {
        update.iter().zip(point).try_fold(self, |zone, (&count, &value)| {
            let (variable, offset) = term_of(count);
            zone.with_range(variable, i128::from(value) - offset, i128::from(value) - offset)
        })
    }

    /// The point where each counter is least.
    pub fn least_point(&self) -> Vec<u64> {
        (1..self.size).map(|variable| -self.at(0, variable) as u64).collect()
    }
}
