//! What matching says of a trace.

use crate::base::{EventSet, Limit};

/// How a trace stands against a flow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is a word.
    Accepted,
    /// It is a run, but not a word.
    Incomplete {
        /// What could come next.
        expected: EventSet,
        /// If not, it is surely no word, but whether it is a run is undecided. That takes a closure
        /// or a great many states under `&`, `\` or `~`.
        is_exact: bool,
    },
    /// It is not a run.
    Rejected {
        /// The first event that no run allows, counted from 1.
        at: u64,
        /// What was allowed in its place.
        expected: EventSet,
        /// If not, an earlier event may already have left every run, for the same reasons.
        is_exact: bool,
    },
    /// A limit was reached first.
    Unknown(Limit),
}

impl Outcome {
    /// Whether the trace is a word.
    pub fn is_accepted(&self) -> bool {
        *self == Self::Accepted
    }

    /// Whether the trace is known not to be a run.
    pub fn is_rejected(&self) -> bool {
        matches!(self, Self::Rejected { .. })
    }
}

/// An [`Outcome`] without the details that cost time to work out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Accepted,
    Incomplete { is_exact: bool },
    Rejected,
    Unknown(Limit),
}

impl Standing {
    /// Where an incomplete trace passes, one that may not even be a run is unknown.
    pub fn for_prefix(self, allows_incomplete: bool) -> Self {
        match self {
            Self::Incomplete { is_exact: false } if allows_incomplete => {
                Self::Unknown(Limit::Unbounded)
            }
            standing => standing,
        }
    }
}

/// How many traces had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tally {
    pub accepted: u64,
    pub incomplete: u64,
    pub rejected: u64,
    pub unknown: u64,
}

impl Tally {
    /// All the traces.
    pub fn total(&self) -> u64 {
        self.accepted + self.incomplete + self.rejected + self.unknown
    }

    pub(crate) fn of(&mut self, outcome: &Outcome) -> &mut u64 {
        match outcome {
            Outcome::Accepted => &mut self.accepted,
            Outcome::Incomplete { .. } => &mut self.incomplete,
            Outcome::Rejected { .. } => &mut self.rejected,
            Outcome::Unknown(_) => &mut self.unknown,
        }
    }

    pub(super) fn count(&mut self, standing: Standing) {
        *match standing {
            Standing::Accepted => &mut self.accepted,
            Standing::Incomplete { .. } => &mut self.incomplete,
            Standing::Rejected => &mut self.rejected,
            Standing::Unknown(_) => &mut self.unknown,
        } += 1;
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.accepted += other.accepted;
        self.incomplete += other.incomplete;
        self.rejected += other.rejected;
        self.unknown += other.unknown;
    }
}
