//! Counters: the values, guards and edges of an automaton that keeps numbers outside its states.

mod cloud;
mod guard;
mod intervals;
mod solid;
mod sweep;
mod system;
mod zone;

use smallvec::SmallVec;

pub(crate) use cloud::Cloud;
pub(crate) use guard::{Guard, Test};
pub(crate) use solid::{MOST_PIECES, Solid, Swept};
pub(crate) use sweep::Slide;
pub(crate) use system::{Control, CounterSystem};
pub(crate) use zone::Zone;

use crate::arith::Linear;
use crate::automaton::Label;

/// The values of a state's counters, by number.
pub(crate) type Values = SmallVec<[u64; 4]>;

/// A number, or a counter plus an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Count {
    Number(u64),
    Counter { index: u32, offset: i8 },
}

impl Count {
    pub const ZERO: Self = Self::Number(0);

    pub fn counter(index: usize) -> Self {
        Self::Counter { index: index as u32, offset: 0 }
    }

    /// No count passes the number of events seen, and a guard comes before each decrement, so
    /// nothing here can wrap.
    pub fn plus(self, step: i8) -> Self {
        match self {
            Self::Number(number) => Self::Number(number.saturating_add_signed(step.into())),
            Self::Counter { index, offset } => Self::Counter { index, offset: offset + step },
        }
    }

    pub fn value(self, values: &[u64]) -> u64 {
        match self {
            Self::Number(number) => number,
            Self::Counter { index, offset } => {
                values[index as usize].saturating_add_signed(offset.into())
            }
        }
    }

    /// The number, or what is added to the counter.
    pub fn offset(self) -> i128 {
        match self {
            Self::Number(number) => number.into(),
            Self::Counter { offset, .. } => offset.into(),
        }
    }

    pub fn form(self) -> Linear {
        match self {
            Self::Number(_) => Linear::default(),
            Self::Counter { index, .. } => Linear::variable(index as usize),
        }
        .with_constant(self.offset())
    }

    /// The same count, where the counters are numbered from `base`.
    fn rebased(self, base: usize) -> Self {
        match self {
            Self::Number(_) => self,
            Self::Counter { index, offset } => Self::Counter { index: index + base as u32, offset },
        }
    }
}

/// For each counter of the next state, its value in terms of the counters of this one.
pub(crate) type Update = SmallVec<[Count; 2]>;

pub(crate) fn apply(update: &[Count], values: &[u64]) -> Values {
    update.iter().map(|count| count.value(values)).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Edge<State> {
    pub label: Label,
    pub guard: Guard,
    pub update: Update,
    pub target: State,
}

impl<State> Edge<State> {
    /// This edge and then `next`, unless their guards rule that out.
    pub fn then(&self, next: Self) -> Option<Self> {
        let earlier = |count: &Count| match *count {
            Count::Number(_) => *count,
            Count::Counter { index, offset } => self.update[index as usize].plus(offset),
        };
        let update = next.update.iter().map(earlier).collect();
        Some(Self { guard: self.guard_before(&next.guard)?, update, ..next })
    }

    /// The guard under which this edge is taken, and `later` holds after it.
    pub fn guard_before(&self, later: &Guard) -> Option<Guard> {
        later.tests().iter().try_fold(self.guard.clone(), |guard, &Test { counter, low, high }| {
            let (counter, offset) = match self.update[counter as usize] {
                Count::Number(number) => return (low..=high).contains(&number).then_some(guard),
                Count::Counter { index, offset } => (index, i64::from(offset)),
            };
            let high = if high == u64::MAX { high } else { high.checked_add_signed(-offset)? };
            let low = low.saturating_add_signed(-offset);
            guard.and(&Guard::from_iter([Test { counter, low, high }]))
        })
    }

    /// The same edge, where the counters that it reads are numbered from `base`.
    pub fn rebased(self, base: usize) -> Self {
        Self {
            guard: self.guard.rebased(base),
            update: self.update.iter().map(|count| count.rebased(base)).collect(),
            ..self
        }
    }
}
