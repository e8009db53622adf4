//! What to read and report, and the report on one trace.

use std::num::NonZero;

use super::matcher::Matcher;
use super::outcome::{Outcome, Standing};
use crate::base::Event;
use crate::trace::Layout;

/// How to read traces, and which of them to report.
#[derive(Clone, Copy, Debug, Default)]
pub struct TraceOptions {
    pub(super) layout: Layout,
    allows_incomplete: bool,
    pub(super) most_failures: Option<u64>,
    pub(super) threads: Option<NonZero<usize>>,
}

impl TraceOptions {
    /// Each line is a trace, where by default the whole input is one.
    pub fn lines(mut self, yes: bool) -> Self {
        self.layout.has_trace_per_line = yes;
        self
    }

    /// Each character but a line end is an event.
    pub fn characters(mut self, yes: bool) -> Self {
        self.layout.has_event_per_character = yes;
        self
    }

    /// An incomplete trace is no failure. One that may not even be a run is then unknown.
    pub fn prefix(self, yes: bool) -> Self {
        Self { allows_incomplete: yes, ..self }
    }

    /// Reports only this many traces, and only those that fail. The rest are just counted, which is
    /// much faster.
    pub fn first_failures(self, most: u64) -> Self {
        Self { most_failures: Some(most), ..self }
    }

    /// The most threads to use; by default, one for each core.
    pub fn threads(self, most: NonZero<usize>) -> Self {
        Self { threads: Some(most), ..self }
    }

    pub(super) fn standing(&self, matcher: &mut Matcher) -> Standing {
        matcher.standing().for_prefix(self.allows_incomplete)
    }

    pub(super) fn reports(&self, standing: Standing, reported: u64) -> bool {
        let passes = standing == Standing::Accepted
            || (self.allows_incomplete && matches!(standing, Standing::Incomplete { .. }));
        self.most_failures.is_none_or(|most| !passes && reported < most)
    }
}

/// A line and a character of it, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Place {
    pub line: u64,
    pub column: u64,
}

/// What became of one trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How it stands.
    pub outcome: Outcome,
    /// Where matching stopped. Of an accepted trace, only the line is known.
    pub place: Place,
    /// The event that it stopped at, unless that was its end.
    pub event: Option<Event>,
    /// The last few events before that, unless it was accepted.
    pub before: Vec<Event>,
}

pub(super) struct Location {
    pub place: Place,
    /// `None` at the end of a trace.
    pub event: Option<Event>,
    pub before: Vec<Event>,
}

impl Report {
    pub(super) fn new(
        outcome: Outcome,
        Location { place, mut event, mut before }: Location,
    ) -> Self {
        if event.is_none() && outcome.is_rejected() {
            event = before.pop();
        }
        Self { outcome, place, event, before }
    }

    pub(super) fn accepted(line: u64) -> Self {
        Self {
            outcome: Outcome::Accepted,
            place: Place { line, column: 1 },
            event: None,
            before: Vec::new(),
        }
    }
}
