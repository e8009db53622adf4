//! What checking a log says of each case, and of them all.

use std::fmt;
use std::sync::Arc;

use crate::base::{Diagnostic, Event, EventSet, Word};
use crate::log::Batch;
use crate::matching::{Outcome, Tally};
use crate::repair::Repair;

/// What became of the events that have one key.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// Its parts are joined by `+`. With no key it is the name of the log.
    pub key: String,
    /// How it stands.
    pub outcome: Outcome,
    /// The event that it stopped at, unless that was its end.
    pub event: Option<Event>,
    /// The line where it stopped, or of its last record.
    pub line: u64,
    /// If repairs were asked for, and no limit was reached first.
    pub cost: Option<u64>,
    /// 1 less the cost's share of the worst: to delete each event and insert a shortest word.
    pub fitness: Option<f64>,
    /// The edits, where there are any.
    pub repair: Option<Arc<Repair>>,
}

/// One way in which cases fail. `Display` says it in a phrase.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deviation {
    /// The event that is not allowed; `None` if the cases end too soon.
    pub event: Option<Event>,
    /// What is allowed there.
    pub expected: EventSet,
    /// The cases, with the key of the first as the example.
    pub cases: Remark,
}

impl fmt::Display for Deviation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.event {
            Some(event) if self.expected.is_empty() => {
                write!(f, "{event} comes when nothing more may")
            }
            Some(event) => write!(f, "{event} comes in place of {}", self.expected.briefly()),
            None => write!(f, "it ends before {}", self.expected.briefly()),
        }
    }
}

/// How often something was seen, and the first time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Remark {
    pub count: u64,
    pub file: String,
    pub line: u64,
    pub example: String,
}

impl Remark {
    pub(crate) fn note_unmatched(&mut self, batch: &Batch, file: &str) {
        if let Some((line, text)) = &batch.first_unmatched {
            self.note(batch.unmatched, file, batch.first_line + line, || text.clone());
        }
    }

    /// The error for a log that has only such lines, if any. `listing` names its fields.
    pub(crate) fn nothing_read(&self, file: &str, listing: Option<String>) -> Diagnostic {
        let example =
            (self.count > 0).then(|| format!("line {} is no event: {:?}", self.line, self.example));
        let error =
            Diagnostic::new(format!("there is nothing to check: no event was read from {file}"));
        example.into_iter().chain(listing).fold(error, Diagnostic::help)
    }

    pub(super) fn note(
        &mut self,
        count: u64,
        file: &str,
        line: u64,
        example: impl FnOnce() -> String,
    ) {
        if self.count == 0 {
            (self.file, self.line, self.example) = (file.into(), line, example());
        }
        self.count = self.count.saturating_add(count);
    }
}

/// A distinct trace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// Its events.
    pub word: Word,
    /// How many cases have it.
    pub cases: u64,
    /// How they stand.
    pub outcome: Outcome,
}

/// All the logs that a checker has read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The cases, by their outcomes.
    pub tally: Tally,
    /// The records that were events.
    pub events: u64,
    /// The field that told the cases apart; empty if a log was one case.
    pub key: String,
    /// The commonest first.
    pub deviations: Vec<Deviation>,
    /// The lines that match no pattern, and the records that have no event.
    pub unmatched: Remark,
    /// The events that were skipped as unknown.
    pub ignored: Remark,
    /// The records whose timestamp is before the last one of their case, which is the example.
    pub backwards: Remark,
    /// The failing cases for which no repair was found, with the reason as the example.
    pub unrepaired: Remark,
    /// The cost of all the repairs.
    pub cost: u64,
    /// If they were asked for.
    pub variants: Vec<Variant>,
    pub(super) worst_cost: Option<u64>,
}

impl Summary {
    /// As [`Case::fitness`], for the sums over all the cases that have one.
    pub fn fitness(&self) -> Option<f64> {
        self.worst_cost.map(|worst| fitness(self.cost, worst))
    }
}

pub(super) fn fitness(cost: u64, worst: u64) -> f64 {
    1. - cost as f64 / worst.max(1) as f64
}
