//! What a gate that can be open makes of the changes in its operands.

use std::ops::Range;

use super::gate::{Direction, Window};
use super::signal::{Change, Signal, Truth};
use super::window::Clock;

#[derive(Clone, Default)]
pub struct Tape {
    pub signal: Signal,
    /// For `eventually`, the first step whose window has not passed. For `once`, the first step of
    /// the operand that has not come into the window.
    pub edge: i64,
    /// For `once`, the place of the latest true step before the edge.
    latest: Option<i64>,
}

/// The signal of an operand.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub signal: &'a Signal,
    pub changes: &'a [Change],
    pub is_negated: bool,
}

impl<'a> Operand<'a> {
    #[inline]
    fn at(self, step: i64) -> Change {
        let (run, value) = self.signal.at(step);
        (run, value.negated_if(self.is_negated))
    }

    #[inline]
    fn changes(self) -> impl Iterator<Item = Change> + 'a {
        self.changes
            .iter()
            .map(move |(steps, value)| (steps.clone(), value.negated_if(self.is_negated)))
    }
}

/// One open gate, in one step.
pub struct Update<'a> {
    pub tape: &'a mut Tape,
    pub changes: &'a mut Vec<Change>,
    pub clock: &'a Clock,
}

impl Update<'_> {
    #[inline]
    fn resolve(&mut self, steps: Range<i64>, value: Truth) {
        self.tape.signal.resolve(steps, value, self.changes);
    }

    #[inline]
    pub fn and(&mut self, changed: Operand, other: Operand) {
        for (mut steps, value) in changed.changes() {
            if value == Truth::False {
                self.resolve(steps, value);
                continue;
            }
            while !steps.is_empty() {
                let (run, others) = other.at(steps.start);
                if others == Truth::True {
                    self.resolve(steps.start..steps.end.min(run.end), value);
                }
                steps.start = run.end;
            }
        }
    }

    /// The value is the goal's, or else what is held and the neighbour's. So it is the same wherever
    /// both operands are, and a change travels away from the neighbour.
    pub fn chain(&mut self, direction: Direction, held: Operand, goal: Operand) {
        let onward = if direction == Direction::Past { 1 } else { -1 };
        for (changed, _) in held.changes().chain(goal.changes()) {
            let steps = self.tape.signal.first_open()..self.clock.steps;
            let mut step =
                if onward == 1 { changed.start.max(steps.start) } else { changed.end - 1 };
            while steps.contains(&step) && (changed.contains(&step) || self.is_open(step)) {
                let (own, mut value) = self.tape.signal.at(step);
                let mut same = own;
                if value == Truth::Open {
                    let neighbour = match step - onward {
                        -1 => Truth::False,
                        next if next == steps.end => Truth::Open,
                        other => self.tape.signal.at(other).1,
                    };
                    let ((first, held), (second, goal)) = (held.at(step), goal.at(step));
                    value = goal.max(held.min(neighbour));
                    same = same.start.max(first.start).max(second.start)
                        ..same.end.min(first.end).min(second.end);
                    match value {
                        Truth::Open if !changed.contains(&step) => break,
                        Truth::Open => {}
                        _ if onward == 1 => self.resolve(step..same.end, value),
                        _ => self.resolve(same.start..step + 1, value),
                    }
                }
                step = if onward == 1 { same.end } else { same.start - 1 };
            }
        }
    }

    fn is_open(&self, step: i64) -> bool {
        self.tape.signal.remembers(step) && self.tape.signal.at(step).1 == Truth::Open
    }

    /// Makes an `eventually` false where its window has passed with nothing true or open in it.
    pub fn pass(&mut self, operand: Operand, window: Window) {
        while self.tape.edge < self.clock.steps && self.clock.has_passed(self.tape.edge, window) {
            let step = self.tape.edge;
            self.tape.edge += 1;
            if !self.is_open(step) {
                continue;
            }
            let steps = self.clock.reach(step, Direction::Future, window);
            if steps.is_empty()
                || matches!(operand.at(steps.start), (run, Truth::False) if run.end >= steps.end)
            {
                self.resolve(step..step + 1, Truth::False);
            }
        }
    }

    /// Gives a `once` its value at a new step, if that is known.
    pub fn look_back(&mut self, operand: Operand, window: Window, is_step: bool) {
        let (clock, step) = (self.clock, self.clock.steps - 1);
        let steps = clock.reach(step, Direction::Past, window);
        let entered = (self.tape.edge..steps.end).rfind(|&step| operand.at(step).1 == Truth::True);
        self.tape.edge = self.tape.edge.max(steps.end);
        let late = operand
            .changes()
            .filter(|(late, value)| *value == Truth::True && late.start < steps.end);
        let latest = late.map(|(late, _)| late.end.min(steps.end) - 1).chain(entered).max();
        self.tape.latest = self.tape.latest.max(latest.map(|step| clock.place(step, window)));
        if !is_step {
            return;
        }
        let is_recent = |place: i64| clock.place(step, window).saturating_sub(place) <= window.far;
        if self.tape.latest.is_some_and(is_recent) {
            self.resolve(step..step + 1, Truth::True);
        } else if steps.is_empty()
            || matches!(operand.at(steps.end - 1), (run, Truth::False) if run.start <= steps.start)
        {
            self.resolve(step..step + 1, Truth::False);
        }
    }

    /// Tells the steps whose windows hold a change.
    pub fn within(&mut self, direction: Direction, operand: Operand, window: Window) {
        let clock = self.clock;
        let back = if direction == Direction::Past { Direction::Future } else { Direction::Past };
        let seers = |step| clock.reach(step, back, window);
        for wanted in [Truth::True, Truth::False] {
            for (changed, _) in operand.changes().filter(|change| change.1 == wanted) {
                let Range { mut start, mut end } =
                    seers(changed.start).start..seers(changed.end - 1).end;
                if wanted == Truth::False {
                    if direction == Direction::Future {
                        end = end.min(self.tape.edge);
                    }
                    // A neighbour that is forgotten was true, and has had its effect.
                    let (run, _) = operand.at(changed.start);
                    if run.start > clock.first_remembered(window) {
                        start = start.max(seers(run.start - 1).end);
                    }
                    if run.end < clock.steps {
                        end = end.min(seers(run.end).start);
                    }
                }
                self.resolve(start..end, wanted);
            }
        }
    }
}
