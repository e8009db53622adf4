//! The values of a gate at all the steps that still matter, as runs of equal values.

use std::ops::Range;

/// In this order, `and` is the minimum and `or` the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Open,
    True,
}

impl Truth {
    pub fn of(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        match (self, is_negated) {
            (Self::True, true) => Self::False,
            (Self::False, true) => Self::True,
            _ => self,
        }
    }
}

/// Steps that have just become known.
pub type Change = (Range<i64>, Truth);

/// The runs are a gap buffer. A deadline passes step by step in the middle of them, and the gap stays
/// there, so that the cost does not depend on how many runs there are.
#[derive(Clone, Default)]
pub struct Signal {
    /// Four times the first step of each, plus its value.
    runs: Vec<i64>,
    gap: Range<usize>,
    end: i64,
    /// No step before it is open.
    known: i64,
}

/// This near to the end, moving the runs after an edit is cheaper than moving the gap.
const NEAR: usize = 8;

impl Signal {
    pub fn reserve(&mut self, runs: usize) {
        self.runs.reserve(runs);
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() + 8 * self.runs.capacity()
    }

    #[inline]
    fn len(&self) -> usize {
        self.runs.len() - self.gap.len()
    }

    #[inline]
    fn slot(&self, run: usize) -> usize {
        if run < self.gap.start { run } else { run + self.gap.len() }
    }

    #[inline]
    fn start(&self, run: usize) -> i64 {
        if run < self.len() { self.runs[self.slot(run)] >> 2 } else { self.end }
    }

    #[inline]
    fn value(&self, run: usize) -> Truth {
        match self.runs[self.slot(run)] & 3 {
            0 => Truth::False,
            1 => Truth::Open,
            _ => Truth::True,
        }
    }

    /// A step that has been forgotten gives the first run.
    #[inline]
    fn find(&self, step: i64) -> usize {
        let last = self.len() - 1;
        if self.start(last) <= step {
            return last;
        }
        let begun = |runs: &[i64]| runs.partition_point(|run| run >> 2 <= step);
        let (before, after) = (&self.runs[..self.gap.start], &self.runs[self.gap.end..]);
        match after.first() {
            Some(run) if run >> 2 <= step => before.len() + begun(after) - 1,
            _ => begun(before).saturating_sub(1),
        }
    }

    /// The run that holds a step.
    #[inline]
    pub fn at(&self, step: i64) -> Change {
        let run = self.find(step);
        (self.start(run)..self.start(run + 1), self.value(run))
    }

    pub fn remembers(&self, step: i64) -> bool {
        self.start(0) <= step && step < self.end
    }

    #[inline]
    pub fn push(&mut self, value: Truth) {
        if self.len() == 0 || self.value(self.len() - 1) != value {
            self.runs.push(self.end << 2 | value as i64);
        }
        self.end += 1;
    }

    /// Gives `value` to those of the steps that are open, and lists them.
    #[inline]
    pub fn resolve(&mut self, steps: Range<i64>, value: Truth, changes: &mut Vec<Change>) {
        let mut step = steps.start.max(self.known);
        while step < steps.end {
            let run = self.find(step);
            let end = self.start(run + 1).min(steps.end);
            if self.value(run) == Truth::Open {
                self.overwrite(run, step..end, value);
                changes.push((step..end, value));
            }
            step = end;
        }
    }

    fn overwrite(&mut self, mut run: usize, steps: Range<i64>, value: Truth) {
        let (new, rest) = (steps.start << 2 | value as i64, steps.end << 2 | Truth::Open as i64);
        let (is_first, is_last) =
            (self.start(run) == steps.start, self.start(run + 1) == steps.end);
        let joins_left = is_first && run > 0 && self.value(run - 1) == value;
        if is_last && run + 1 < self.len() && self.value(run + 1) == value {
            self.remove(run + 1);
        }
        let slot = self.slot(run);
        match (joins_left, is_last) {
            (true, true) => return self.remove(run),
            (true, false) => return self.runs[slot] = rest,
            _ if is_first => self.runs[slot] = new,
            _ => {
                run += 1;
                self.insert(run, new);
            }
        }
        if !is_last {
            self.insert(run + 1, rest);
        }
    }

    fn is_near_the_end(&self, run: usize) -> bool {
        run >= self.gap.start && run + NEAR >= self.len()
    }

    fn insert(&mut self, run: usize, packed: i64) {
        if self.is_near_the_end(run) {
            return self.runs.insert(self.slot(run), packed);
        }
        if self.gap.is_empty() {
            let len = self.runs.len();
            self.runs.resize(len + len / 4 + NEAR, 0);
            self.gap = len..self.runs.len();
        }
        self.move_gap(run);
        self.runs[run] = packed;
        self.gap.start += 1;
    }

    fn remove(&mut self, run: usize) {
        if self.is_near_the_end(run) {
            self.runs.remove(self.slot(run));
        } else {
            self.move_gap(run);
            self.gap.end += 1;
        }
    }

    fn move_gap(&mut self, run: usize) {
        let (Range { start, end }, width) = (self.gap.clone(), self.gap.len());
        if run < start {
            self.runs.copy_within(run..start, run + width);
        } else {
            self.runs.copy_within(end..run + width, start);
        }
        self.gap = run..run + width;
    }

    /// The next step to come, if none is open.
    pub fn first_open(&mut self) -> i64 {
        while self.known < self.end {
            match self.at(self.known) {
                (_, Truth::Open) => break,
                (run, _) => self.known = run.end,
            }
        }
        self.known
    }

    /// May drop the runs that end before a step.
    pub fn forget_before(&mut self, step: i64) {
        let (dropped, len) = (self.find(step), self.len());
        if 2 * dropped >= len || self.gap.len() > len + NEAR {
            self.move_gap(len);
            self.runs.truncate(len);
            self.runs.drain(..dropped);
            self.gap = 0..0;
        }
    }
}
