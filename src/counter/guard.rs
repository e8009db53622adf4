//! Conditions on counters.

use smallvec::SmallVec;

use crate::arith::{Constraint, Linear};
use crate::base::Limit;

/// `low <= counter <= high`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Test {
    pub counter: u32,
    pub low: u64,
    pub high: u64,
}

impl Test {
    pub fn holds(self, values: &[u64]) -> bool {
        (self.low..=self.high).contains(&values[self.counter as usize])
    }

    /// The tests for being below its range, and above.
    pub fn failures(self) -> impl Iterator<Item = Self> {
        let below = self.low.checked_sub(1).map(|high| Self { low: 0, high, ..self });
        let above = self.high.checked_add(1).map(|low| Self { low, high: u64::MAX, ..self });
        below.into_iter().chain(above)
    }

    /// For `values` that fail this test, the widest test that they pass and that rules it out.
    pub fn refuted_by(self, values: &[u64]) -> Self {
        if values[self.counter as usize] < self.low {
            Self { low: 0, high: self.low - 1, ..self }
        } else {
            Self { low: self.high + 1, high: u64::MAX, ..self }
        }
    }
}

/// Tests that must all hold, at most one for each counter. The default always holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Guard(SmallVec<[Test; 1]>);

impl Guard {
    pub fn tests(&self) -> &[Test] {
        &self.0
    }

    pub fn holds(&self, values: &[u64]) -> bool {
        self.0.iter().all(|test| test.holds(values))
    }

    /// As constraints, where each counter is a form.
    pub fn constraints(
        &self,
        value_of: impl Fn(usize) -> Linear,
    ) -> Result<Vec<Constraint>, Limit> {
        let mut constraints = Vec::new();
        for &Test { counter, low, high } in &self.0 {
            let value = &value_of(counter as usize);
            if low == high {
                constraints.push(Constraint::zero(value.clone().plus(-i128::from(low))?));
                continue;
            }
            if low > 0 {
                constraints.push(Constraint::at_least(value.clone(), low.into())?);
            }
            if high < u64::MAX {
                constraints.push(Constraint::at_most(value, high.into())?);
            }
        }
        Ok(constraints)
    }

    pub fn require(&mut self, test: Test) {
        match self.0.binary_search_by_key(&test.counter, |own| own.counter) {
            Ok(at) => {
                let own = &mut self.0[at];
                (own.low, own.high) = (own.low.max(test.low), own.high.min(test.high));
            }
            Err(at) => self.0.insert(at, test),
        }
    }

    /// Both guards at once, unless they rule each other out.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let both: Self = self.0.iter().chain(&other.0).copied().collect();
        both.0.iter().all(|test| test.low <= test.high).then_some(both)
    }

    /// What passes this guard and fails `other`, as guards that do not overlap.
    pub fn outside(&self, other: &Self) -> Vec<Self> {
        if self.and(other).is_none() {
            return vec![self.clone()];
        }
        let (mut parts, mut inside) = (Vec::new(), self.clone());
        for &test in &other.0 {
            parts.extend(test.failures().filter_map(|side| inside.and(&Self::from_iter([side]))));
            inside.require(test);
        }
        parts
    }

    pub fn rebased(&self, base: usize) -> Self {
        Self(
            self.0
                .iter()
                .map(|test| Test { counter: test.counter + base as u32, ..*test })
                .collect(),
        )
    }

    /// Narrows this guard until, for all values that pass it, `other` comes out as it does for
    /// `values`; returns how.
    pub fn decide(&mut self, other: &Self, values: &[u64]) -> bool {
        let tests = other.0.iter().copied();
        match tests.clone().find(|test| !test.holds(values)) {
            Some(failed) => self.require(failed.refuted_by(values)),
            None => {
                tests.for_each(|test| self.require(test));
                return true;
            }
        }
        false
    }
}

impl FromIterator<Test> for Guard {
    fn from_iter<I: IntoIterator<Item = Test>>(tests: I) -> Self {
        let mut guard = Self::default();
        tests.into_iter().for_each(|test| guard.require(test));
        guard
    }
}
