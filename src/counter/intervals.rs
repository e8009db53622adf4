//! A set of integers that shifts, and changes at either end, in constant time.
//!
//! It is the counting set of Turoňová et al. (OOPSLA 2020), with neighbours joined into intervals.

use std::collections::VecDeque;

/// Both ends are included.
type Interval = (i128, i128);

#[derive(Clone, Debug, Default)]
pub(super) struct Intervals {
    /// Sorted, with a gap between any two, and each `offset` less than it stands for.
    stored: VecDeque<Interval>,
    offset: i128,
}

impl Intervals {
    pub fn single(value: i128) -> Self {
        Self { stored: VecDeque::from([(value, value)]), offset: 0 }
    }

    pub fn interval_count(&self) -> usize {
        self.stored.len()
    }

    fn intervals(&self) -> impl DoubleEndedIterator<Item = Interval> + '_ {
        self.stored.iter().map(|&(low, high)| (low + self.offset, high + self.offset))
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = i128> + '_ {
        self.intervals().flat_map(|(low, high)| low..=high)
    }

    pub fn shift(&mut self, by: i128) {
        self.offset += by;
    }

    pub fn negated(&self) -> Self {
        Self {
            stored: self.intervals().rev().map(|(low, high)| (-high, -low)).collect(),
            offset: 0,
        }
    }

    /// The places of the stored intervals that meet `low..=high`, given in stored terms.
    fn meeting(&self, low: i128, high: i128) -> std::ops::Range<usize> {
        let first = self.stored.partition_point(|&(_, end)| end < low);
        first..self.stored.partition_point(|&(start, _)| start <= high).max(first)
    }

    /// How many intervals meet `low..=high`.
    pub fn count_within(&self, low: i128, high: i128) -> usize {
        if low > high { 0 } else { self.meeting(low - self.offset, high - self.offset).len() }
    }

    /// A copy of the part within `low..=high`, in time that follows the size of that part.
    pub fn within(&self, low: i128, high: i128) -> Self {
        let kept = self.stored.range(self.meeting(low - self.offset, high - self.offset));
        let mut part = Self { stored: kept.copied().collect(), offset: self.offset };
        part.keep_within(low, high);
        part
    }

    /// Drops what is outside `low..=high`.
    pub fn keep_within(&mut self, low: i128, high: i128) {
        let (low, high) = (low - self.offset, high - self.offset);
        let kept = if low > high { 0..0 } else { self.meeting(low, high) };
        self.stored.truncate(kept.end);
        self.stored.drain(..kept.start);
        if let Some((start, _)) = self.stored.front_mut() {
            *start = low.max(*start);
        }
        if let Some((_, end)) = self.stored.back_mut() {
            *end = high.min(*end);
        }
    }

    /// Adds the smaller set to the larger.
    pub fn unite(&mut self, mut other: Self) {
        if other.stored.len() > self.stored.len() {
            std::mem::swap(self, &mut other);
        }
        if other.stored.len() > 8 {
            // Each insertion in the middle would move the rest, so merge in one pass.
            let mut all: Vec<Interval> = self.intervals().chain(other.intervals()).collect();
            all.sort();
            *self = Self::default();
            all.into_iter().for_each(|interval| self.insert(interval));
        } else {
            other.intervals().for_each(|interval| self.insert(interval));
        }
    }

    fn insert(&mut self, (low, high): Interval) {
        let (low, high) = (low - self.offset, high - self.offset);
        let touching = self.meeting(low - 1, high + 1);
        if touching.is_empty() {
            self.stored.insert(touching.start, (low, high));
        } else {
            let joined =
                (low.min(self.stored[touching.start].0), high.max(self.stored[touching.end - 1].1));
            self.stored[touching.start] = joined;
            self.stored.drain(touching.start + 1..touching.end);
        }
    }
}
