//! Which steps lie within a window.

use std::collections::VecDeque;
use std::ops::Range;

use super::gate::{Direction, Window};

/// The steps so far, and the times of those that a window may still reach.
#[derive(Clone, Default)]
pub struct Clock {
    pub steps: i64,
    /// No later step can come before it.
    pub now: i64,
    pub times: VecDeque<i64>,
}

impl Clock {
    pub fn first_remembered(&self, window: Window) -> i64 {
        if window.is_timed { self.steps - self.times.len() as i64 } else { 0 }
    }

    /// Where a step lies, in the unit of a window.
    #[inline]
    pub fn place(&self, step: i64, window: Window) -> i64 {
        match window.is_timed {
            true => self.times[(step - self.first_remembered(window)) as usize],
            false => step,
        }
    }

    /// Whether all the steps in the window after `step` have come.
    #[inline]
    pub fn has_passed(&self, step: i64, window: Window) -> bool {
        let next = if window.is_timed { self.now } else { self.steps };
        next.saturating_sub(self.place(step, window)) > window.far
    }

    /// The steps so far in the window before or after `step`. If it is empty, it still has its place.
    #[inline]
    pub fn reach(&self, step: i64, direction: Direction, window: Window) -> Range<i64> {
        let place = self.place(step, window);
        let steps_before = |place: i64| match window.is_timed {
            true => {
                self.first_remembered(window)
                    + self.times.partition_point(|&time| time < place) as i64
            }
            false => place.clamp(0, self.steps),
        };
        let (near, far) = (window.near, window.far);
        match direction {
            Direction::Future => {
                let end = steps_before(place.saturating_add(far).saturating_add(1));
                steps_before(place.saturating_add(near)).max(step)..end
            }
            Direction::Past => {
                let end = steps_before(place.saturating_sub(near).saturating_add(1));
                steps_before(place.saturating_sub(far))..end.min(step + 1)
            }
        }
    }
}

/// The stretches of the future in which a `once` is true, because of what has happened.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Echoes(pub VecDeque<(i64, i64)>);

impl Echoes {
    /// Takes the operand's value at the next step, which lies at `place`, and gives that of the `once`.
    #[inline]
    pub fn step(&mut self, is_true: bool, place: i64, window: Window) -> bool {
        while self.0.front().is_some_and(|&(_, end)| end < place) {
            self.0.pop_front();
        }
        if is_true {
            let (start, end) =
                (place.saturating_add(window.near), place.saturating_add(window.far));
            match self.0.back_mut() {
                Some((_, last)) if start.saturating_sub(1) <= *last => *last = end,
                _ => self.0.push_back((start, end)),
            }
        }
        self.0.front().is_some_and(|&(start, _)| start <= place)
    }
}
