//! What a monitor says.

use std::fmt;

use crate::spec::Property;

/// How a property stands when its trace ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compliance {
    /// Nothing is violated, and nothing is still open.
    Holds,
    /// Nothing is violated, but only more of the trace could settle it.
    Pending,
    /// It is violated.
    Fails,
}

/// One obligation that was not met. Steps count the records of its case from 0.
#[non_exhaustive]
pub struct Violation<'a> {
    /// What is violated.
    pub property: &'a Property,
    /// Where it became known. If time ran out after the last step, it is that step.
    pub step: u64,
    /// Where the obligation began.
    pub from: u64,
    pub(super) evidence: &'a dyn Fn() -> Evidence,
}

impl Violation<'_> {
    /// What led to it. This allocates.
    pub fn evidence(&self) -> Evidence {
        (self.evidence)()
    }
}

/// The circumstances of a violation. A value is a part of the formula, and what it was.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// The key of its case, in a log that has several.
    pub key: Option<String>,
    /// The line of a log where it became known.
    pub line: u64,
    /// The line where the obligation began.
    pub from_line: u64,
    /// The timestamp where it became known, as it was written.
    pub time: Option<String>,
    /// Whether it became known through time passing with no step.
    pub is_timeout: bool,
    /// The values where the obligation began, if that was at an earlier step.
    pub trigger: Vec<(String, String)>,
    /// The values where it became known.
    pub values: Vec<(String, String)>,
}

/// What has become of a property, over all the cases so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standing {
    /// Whose standing it is.
    pub property: Property,
    /// How many obligations were not met.
    pub violations: u64,
    /// How many were open when their trace ended.
    pub open: u64,
    /// The step at which the first of those began, and its key.
    pub first_open: Option<(u64, Option<String>)>,
}

impl Standing {
    pub(super) fn new(property: &Property) -> Self {
        Self { property: property.clone(), violations: 0, open: 0, first_open: None }
    }

    pub(super) fn note_open(&mut self, step: i64, open: u64, key: impl FnOnce() -> Option<String>) {
        self.open += open;
        self.first_open.get_or_insert_with(|| (step as u64, key()));
    }

    /// The verdict.
    pub fn compliance(&self) -> Compliance {
        match (self.violations, self.open) {
            (0, 0) => Compliance::Holds,
            (0, _) => Compliance::Pending,
            _ => Compliance::Fails,
        }
    }
}

impl fmt::Display for Compliance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Holds => "holds",
            Self::Pending => "pending",
            Self::Fails => "fails",
        })
    }
}
