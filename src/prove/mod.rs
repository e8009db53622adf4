//! Deciding claims.
//!
//! Each claim becomes an automaton whose final states are its counterexamples. A search that runs
//! out of states is a proof, a path that it finds is replayed through the matcher and becomes the
//! witness, and anything else is unknown.

mod decision;
mod hunt;
mod inclusion;
mod membership;
mod progress;
mod safety;
mod timeline;

pub use decision::{Decision, Fault, Verdict, Witness};
pub use timeline::{Moment, Timeline};

use crate::base::Limits;
use crate::flow::Flow;
use crate::logic::Invariant;
use crate::spec::{Check, Claim};

impl Flow {
    /// `A <= B`: whether every word of this flow is a word of `other`.
    ///
    /// ```
    /// use flowexpr::{Flow, Limits};
    ///
    /// let in_order = Flow::parse("a b")?;
    /// let any_order = Flow::parse("a || b")?;
    /// assert!(in_order.subset_of(&any_order, Limits::default()).holds());
    ///
    /// let witness = any_order.subset_of(&in_order, Limits::default()).witness.unwrap();
    /// assert_eq!(witness.word.to_string(), "b a");
    /// # Ok::<(), flowexpr::Diagnostic>(())
    /// ```
    pub fn subset_of(&self, other: &Self, limits: Limits) -> Decision {
        inclusion::subset(self, other, limits)
    }

    /// `A == B`: whether the two flows have the same words.
    pub fn equals(&self, other: &Self, limits: Limits) -> Decision {
        inclusion::equal(self, other, limits)
    }

    /// `A refines B`: whether every word and every run of this flow is one of `other`.
    pub fn refines(&self, other: &Self, limits: Limits) -> Decision {
        inclusion::refines(self, other, limits)
    }

    /// `A never B`: whether no run of this flow holds a word of `piece`.
    pub fn never(&self, piece: &Self, limits: Limits) -> Decision {
        safety::never(self, piece, &Invariant::default(), limits)
    }

    /// `A deadlock-free`: whether no run gets stuck before it has finished.
    pub fn deadlock_free(&self, limits: Limits) -> Decision {
        progress::deadlock_free(self, &Invariant::default(), limits)
    }

    /// `A can-finish`: whether every run can go on to a word.
    pub fn can_finish(&self, limits: Limits) -> Decision {
        progress::can_finish(self, &Invariant::default(), limits)
    }
}

impl Check {
    /// The verdict on the claim with its `not`. A witness is always against the claim without it.
    pub fn decide(&self, limits: Limits) -> Decision {
        let decision = match &self.claim {
            Claim::In(word, flow) => membership::contains(flow, word, limits),
            Claim::Subset(left, right) => left.subset_of(right, limits),
            Claim::Equal(left, right) => left.equals(right, limits),
            Claim::Refines(left, right) => left.refines(right, limits),
            Claim::Never(flow, piece) => safety::never(flow, piece, &self.fluents, limits),
            Claim::DeadlockFree(flow) => progress::deadlock_free(flow, &self.fluents, limits),
            Claim::CanFinish(flow) => progress::can_finish(flow, &self.fluents, limits),
            Claim::Satisfies(flow, invariant) => safety::always(flow, invariant, limits),
        };
        match (self.is_negated, decision.verdict) {
            (true, Verdict::Holds) => Decision { verdict: Verdict::Fails, ..decision },
            (true, Verdict::Fails) => Decision { verdict: Verdict::Holds, ..decision },
            _ => decision,
        }
    }
}
