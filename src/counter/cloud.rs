//! The set of values that a state's counters could have, when the trace has not settled which.
//!
//! Ambiguity makes that set grow with the trace, but in an orderly way: each undecided event adds
//! or does not add the same vector. So the points are kept as parallel lines, each with a set of
//! positions along it. A guard cuts a line at its ends and an update moves it, in constant time.

use smallvec::SmallVec;

use super::intervals::Intervals;
use super::{Count, Guard, Values};
use crate::arith::gcd;
use crate::base::OrderedMap;

type Vector = SmallVec<[i128; 3]>;

/// Further from zero than any position on a line.
const FAR: i128 = 1 << 100;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cloud {
    /// Its first coordinate that is not zero is positive. Empty until two points have met.
    direction: Vector,
    /// The points `origin + position * direction`. Each line has one origin that could name it.
    lines: OrderedMap<Vector, Intervals>,
}

impl Cloud {
    /// Steeper directions than this are accidents, and could overflow.
    const STEEPEST: i128 = 1 << 20;

    pub fn insert(&mut self, values: &[u64]) {
        self.add_point(values.iter().map(|&value| value.into()).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn segment_count(&self) -> usize {
        self.lines.values().map(Intervals::interval_count).sum()
    }

    pub fn only_point(&self) -> Option<Values> {
        let mut points = self.points();
        points.next().filter(|_| points.next().is_none())
    }

    pub fn memory(&self) -> usize {
        self.lines.values().map(|line| 256 + 48 * line.interval_count()).sum()
    }

    pub fn points(&self) -> impl Iterator<Item = Values> + '_ {
        self.lines.iter().flat_map(move |(origin, positions)| {
            positions.values().map(move |at| {
                along(origin, &self.direction, at).iter().map(|&v| v as u64).collect()
            })
        })
    }

    /// About how much of the cloud passes `guard`; zero only if none does.
    pub fn weight_within(&self, guard: &Guard) -> usize {
        let weights = self.lines.iter().map(|(origin, positions)| {
            let (low, high) = passing(origin, &self.direction, guard);
            positions.count_within(low, high)
        });
        weights.sum()
    }

    /// Adds to `target` the points that pass `guard`, updated. Returns the work done.
    pub fn copy_into(&self, guard: &Guard, update: &[Count], target: &mut Self) -> usize {
        let lines = self.lines.iter().map(|(origin, positions)| {
            let (low, high) = passing(origin, &self.direction, guard);
            let part = positions.within(low, high);
            part.interval_count() / 8 + target.add_image(origin, &self.direction, part, update)
        });
        lines.sum()
    }

    /// As [`Self::copy_into`], with no cost for the positions that are kept.
    pub fn move_into(self, guard: &Guard, update: &[Count], target: &mut Self) -> usize {
        let lines = self.lines.into_iter().map(|(origin, mut positions)| {
            let (low, high) = passing(&origin, &self.direction, guard);
            positions.keep_within(low, high);
            target.add_image(&origin, &self.direction, positions, update)
        });
        lines.sum()
    }

    fn add_image(
        &mut self,
        origin: &[i128],
        direction: &[i128],
        positions: Intervals,
        update: &[Count],
    ) -> usize {
        let image = |count: &Count| match *count {
            Count::Number(number) => (number.into(), 0),
            Count::Counter { index, offset } => (
                origin[index as usize] + i128::from(offset),
                direction.get(index as usize).copied().unwrap_or(0),
            ),
        };
        let (origin, mut direction): (Vector, Vector) = update.iter().map(image).unzip();
        let mut ends = positions.values();
        let Some(first) = ends.next() else { return 1 };
        let is_point = ends.next().is_none();
        drop(ends);
        let Some(pivot) = pivot(&direction).filter(|_| !is_point) else {
            self.add_point(along(&origin, &direction, first));
            return 1;
        };
        let mut positions = positions;
        if direction[pivot] < 0 {
            direction.iter_mut().for_each(|step| *step = -*step);
            positions = positions.negated();
        }
        if self.direction != direction && self.holds_fewer_points_than(&positions) {
            self.turn(direction.clone());
        }
        if self.direction == direction {
            self.add_line(origin, positions);
            return 1;
        }
        positions.values().map(|at| self.add_point(along(&origin, &direction, at))).count()
    }

    fn holds_fewer_points_than(&self, positions: &Intervals) -> bool {
        let (mut own, mut other) =
            (self.lines.values().flat_map(Intervals::values), positions.values());
        while other.next().is_some() {
            if own.next().is_none() {
                return true;
            }
        }
        false
    }

    /// Files the same points under another direction.
    fn turn(&mut self, direction: Vector) {
        let old = std::mem::replace(self, Self { direction, lines: OrderedMap::default() });
        for (origin, positions) in &old.lines {
            for at in positions.values() {
                self.add_line(along(origin, &old.direction, at), Intervals::single(0));
            }
        }
    }

    fn add_point(&mut self, point: Vector) {
        if let (true, Some((first, _))) = (self.direction.is_empty(), self.lines.first()) {
            let difference: Vector = point.iter().zip(first).map(|(a, b)| a - b).collect();
            if let Some(pivot) = pivot(&difference) {
                let divisor =
                    difference.iter().fold(0, |d, &step| gcd(d, step)) * difference[pivot].signum();
                let direction: Vector = difference.iter().map(|step| step / divisor).collect();
                if direction.iter().all(|step| step.abs() <= Self::STEEPEST) {
                    self.turn(direction);
                }
            }
        }
        self.add_line(point, Intervals::single(0));
    }

    fn add_line(&mut self, mut origin: Vector, mut positions: Intervals) {
        if let Some(pivot) = pivot(&self.direction) {
            let steps = origin[pivot].div_euclid(self.direction[pivot]);
            origin = along(&origin, &self.direction, -steps);
            positions.shift(steps);
        }
        self.lines.entry(origin).or_default().unite(positions);
    }
}

fn pivot(direction: &[i128]) -> Option<usize> {
    direction.iter().position(|&step| step != 0)
}

fn along(origin: &[i128], direction: &[i128], position: i128) -> Vector {
    let steps = direction.iter().chain(std::iter::repeat(&0));
    origin.iter().zip(steps).map(|(start, step)| start + position * step).collect()
}

/// The first and last position on a line at which `guard` holds.
fn passing(origin: &[i128], direction: &[i128], guard: &Guard) -> (i128, i128) {
    guard.tests().iter().fold((-FAR, FAR), |(first, last), test| {
        let counter = test.counter as usize;
        let (low, high) =
            (i128::from(test.low) - origin[counter], i128::from(test.high) - origin[counter]);
        let step = direction.get(counter).copied().unwrap_or(0);
        let (low, high) = if step < 0 { (-high, -low) } else { (low, high) };
        match step.abs() {
            0 if (low..=high).contains(&0) => (first, last),
            0 => (FAR, -FAR),
            1 => (first.max(low), last.min(high)),
            step => (first.max(-(-low).div_euclid(step)), last.min(high.div_euclid(step))),
        }
    })
}
