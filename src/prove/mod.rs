//! Deciding claims.
//!
//! `inclusion` and `safety` turn a claim into a `question`. `portfolio` sets the `methods` to it in
//! turn. `replay` runs whatever counterexample they find through the matcher, and only then is it a
//! witness.

mod decision;
mod doom;
mod finding;
mod inclusion;
mod lassos;
mod lengths;
mod membership;
mod methods;
mod models;
mod portfolio;
mod question;
mod replay;
mod safety;
mod temporal;
#[cfg(test)]
mod tests;
mod timeline;

pub use decision::{Decision, Fault, Method, Verdict, Witness};
pub use lengths::Lengths;
pub use timeline::{Moment, Timeline};

use self::portfolio::Prover;
use self::question::Ending;
use crate::base::{Limits, Progress};
use crate::flow::Flow;
use crate::logic::Invariant;
use crate::spec::{Check, Claim};

fn prover(limits: Limits) -> Prover {
    Prover::new(limits, Progress::default())
}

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
        prover(limits).subset(self, other)
    }

    /// `A == B`: whether the two flows have the same words.
    pub fn equals(&self, other: &Self, limits: Limits) -> Decision {
        prover(limits).equal(self, other)
    }

    /// `A refines B`: whether every word and every run of this flow is one of `other`.
    pub fn refines(&self, other: &Self, limits: Limits) -> Decision {
        prover(limits).refines(self, other)
    }

    /// `A never B`: whether no run of this flow holds a word of `piece`.
    pub fn never(&self, piece: &Self, limits: Limits) -> Decision {
        prover(limits).never(self, piece, &Invariant::default())
    }

    /// `A deadlock-free`: whether no run gets stuck before it has finished.
    pub fn deadlock_free(&self, limits: Limits) -> Decision {
        prover(limits).progresses(self, Ending::Stuck, &Invariant::default())
    }

    /// `A can-finish`: whether every run can go on to a word.
    pub fn can_finish(&self, limits: Limits) -> Decision {
        prover(limits).progresses(self, Ending::Doomed, &Invariant::default())
    }
}

impl Check {
    /// The verdict on the claim with its `not`. A witness is always against the claim without it.
    pub fn decide(&self, limits: Limits) -> Decision {
        self.decide_showing(limits, &Progress::default())
    }

    /// As [`Self::decide`], keeping `progress` up to date.
    pub fn decide_showing(&self, limits: Limits, progress: &Progress) -> Decision {
        self.decide_with(&Prover::new(limits, progress.clone()))
    }

    fn decide_with(&self, prover: &Prover) -> Decision {
        let decision = match &self.claim {
            Claim::In(word, flow) => membership::contains(flow, word, prover),
            Claim::Subset(left, right) => prover.subset(left, right),
            Claim::Equal(left, right) => prover.equal(left, right),
            Claim::Refines(left, right) => prover.refines(left, right),
            Claim::Never(flow, piece) => prover.never(flow, piece, &self.fluents),
            Claim::DeadlockFree(flow) => prover.progresses(flow, Ending::Stuck, &self.fluents),
            Claim::CanFinish(flow) => prover.progresses(flow, Ending::Doomed, &self.fluents),
            Claim::Models(model, formula) => prover.models(model, formula),
            Claim::Satisfies(flow, formula, tick) => match Invariant::of(formula) {
                Some(invariant) => prover.always(flow, &invariant),
                None => prover.satisfies(flow, formula, tick.as_ref()),
            },
        };
        match (self.is_negated, decision.verdict) {
            (true, Verdict::Holds) => Decision { verdict: Verdict::Fails, ..decision },
            (true, Verdict::Fails) => Decision { verdict: Verdict::Holds, ..decision },
            _ => decision,
        }
    }
}
