//! What deciding a claim comes to.

use std::fmt;

use super::timeline::Timeline;
use crate::base::{EventSet, Limit, Word, grouped};

/// The answer to a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Proved.
    Holds,
    /// Refuted.
    Fails,
    /// Neither, for this reason.
    Unknown(Limit),
}

/// A verdict, and what it rests on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// The answer.
    pub verdict: Verdict,
    /// The counterexample, if there is one.
    pub witness: Option<Witness>,
    /// What else the reader should know: how far an unknown search got, or why a proof says little.
    pub note: Option<String>,
    /// What a proof about any number of copies or rounds rests on, a statement to a line.
    pub reasons: Vec<String>,
    /// How it was reached: one method, or one for each direction of the claim.
    pub methods: Vec<Method>,
    /// The states that all the methods tried visited.
    pub explored: usize,
}

impl Decision {
    /// Whether the claim is proved.
    pub fn holds(&self) -> bool {
        self.verdict == Verdict::Holds
    }

    /// The decision on both of two claims.
    pub(super) fn and(self, other: Self) -> Self {
        let explored = self.explored + other.explored;
        if self.holds() || other.witness.is_some() {
            Self { explored, ..other }
        } else {
            Self { explored, ..self }
        }
    }

    /// What one search has found, after it has visited so many states.
    pub(super) fn of_search(
        found: Result<Option<Witness>, Limit>,
        method: Method,
        explored: usize,
    ) -> Self {
        let decision = match found {
            Ok(None) => Self::bare(Verdict::Holds),
            Ok(witness) => Self { witness, ..Self::bare(Verdict::Fails) },
            Err(limit) => return Self { explored, ..Self::bare(Verdict::Unknown(limit)) },
        };
        Self { methods: vec![method], explored, ..decision }
    }

    pub(super) fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            witness: None,
            note: None,
            reasons: Vec::new(),
            methods: Vec::new(),
            explored: 0,
        }
    }
}

/// A way to decide a claim. The prover chooses among them by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The matcher, for `in`.
    Matching,
    /// A breadth-first search of the product.
    Search,
    /// Comparing the two sides operand by operand.
    Laws,
    /// Splitting by the parts of the right side, and hiding and minimising the left part by part.
    Projection,
    /// A search that takes all the rounds of a count at once.
    Intervals,
    /// Invariants over the numbers of copies and rounds, found and checked by arithmetic.
    Counters,
    /// A search among the words that have few copies open at once.
    FewCopies,
    /// A search that heads for a witness.
    Directed,
    /// A search that tries independent actions in one order only.
    StubbornSets,
    /// Forward and backward searches of listed automata, with bisimulation.
    Antichains,
    /// A search for a fair cycle in a product of Büchi automata.
    Cycles,
    /// Listing a model, and labelling its states with the parts of a formula.
    Labelling,
}

impl Method {
    /// What reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Matching => "matching",
            Self::Search => "search",
            Self::Laws => "algebraic laws",
            Self::Projection => "projection",
            Self::Intervals => "counts as intervals",
            Self::Counters => "counter arithmetic",
            Self::FewCopies => "search with few copies",
            Self::Directed => "directed search",
            Self::StubbornSets => "stubborn sets",
            Self::Antichains => "antichains",
            Self::Cycles => "cycle search",
            Self::Labelling => "labelling",
        }
    }
}

/// A word or a run that refutes a claim. It has been replayed through the matcher.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Witness {
    /// Its events, or those of its stem.
    pub word: Word,
    /// For an endless one, the events that then repeat for ever.
    pub cycle: Option<Word>,
    /// What is wrong with it.
    pub fault: Fault,
    /// Whether none with fewer events exists.
    pub is_shortest: bool,
    /// For a claim about runs, the run step by step.
    pub timeline: Option<Timeline>,
}

/// What a witness shows. `Display` says it in a phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// It is a word of the left side only.
    WordOfLeft,
    /// It is a word of the right side only.
    WordOfRight,
    /// It is a run of the left side only.
    RunOfLeft,
    /// It is the word of an `in`, and the flow lacks it.
    NotAWord {
        /// The event that the flow does not allow, from 1; `None` if the word stops short.
        at: Option<u64>,
        /// What the flow allows there.
        expected: EventSet,
    },
    /// It is a run that ends in a forbidden piece.
    Forbidden,
    /// It is a run whose last step breaks the invariant.
    Violation,
    /// It is a word of which the formula is false.
    FalseOfWord,
    /// It is a run that gets stuck, and of which the formula is false.
    FalseOfDeadEnd,
    /// It is an endless run that can never become a word, and of which the formula is false.
    FalseOfSpin,
    /// It is a path of a model, of which the formula is false.
    FalseOfPath,
    /// It leads to a state of a model at which a part of the formula is false.
    FalseOfState,
    /// It is a run after which nothing can move.
    Deadlock,
    /// It is a run that cannot go on to a word.
    CannotFinish,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WordOfLeft => f.write_str("a word of the left side that the right side lacks"),
            Self::WordOfRight => f.write_str("a word of the right side that the left side lacks"),
            Self::RunOfLeft => f.write_str("a run of the left side that the right side lacks"),
            Self::NotAWord { at: Some(at), expected } => {
                write!(
                    f,
                    "the word leaves the flow at event {}, which allows {expected}",
                    grouped(*at)
                )
            }
            Self::NotAWord { at: None, expected } => {
                write!(f, "the word stops short; the flow goes on with {expected}")
            }
            Self::Forbidden => f.write_str("a run that ends in a forbidden piece"),
            Self::Violation => f.write_str("a run whose last step makes the formula false"),
            Self::FalseOfWord => f.write_str("a word of which the formula is false"),
            Self::FalseOfDeadEnd => f.write_str("a run that gets stuck with the formula false"),
            Self::FalseOfSpin => {
                f.write_str("a run that spins, and can never finish, with the formula false")
            }
            Self::FalseOfPath => f.write_str("a path of which the formula is false"),
            Self::FalseOfState => f.write_str("a path to a state where the formula fails"),
            Self::Deadlock => f.write_str("a run that ends in a deadlock"),
            Self::CannotFinish => f.write_str("a run that can no longer finish"),
        }
    }
}
