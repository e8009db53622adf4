//! Deciding claims.
//!
//! `inclusion` and `safety` turn a claim into a `question`. `portfolio` sets the `methods` to it in
//! turn. `replay` runs whatever counterexample they find through the matcher, and only then is it a
//! witness.

mod decision;
mod description;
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
mod vacuity;

pub use decision::{Decision, Fault, Method, Verdict, Witness};
pub use description::Description;
pub use lengths::Lengths;
pub use timeline::{Moment, Timeline};

use std::time::Instant;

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
        let started = Instant::now();
        let mut decision = prover.decide(&self.claim, &self.fluents);
        if decision.holds() && decision.note.is_none() {
            decision.note = prover.vacuity(&self.claim, started.elapsed());
        }
        match (self.is_negated, decision.verdict) {
            (true, Verdict::Holds) => Decision { verdict: Verdict::Fails, ..decision },
            (true, Verdict::Fails) => Decision { verdict: Verdict::Holds, ..decision },
            _ => decision,
        }
    }
}

impl Prover {
    /// A run shows the fluents of `shown`, where the claim has no formula.
    fn decide(&self, claim: &Claim, shown: &Invariant) -> Decision {
        match claim {
            Claim::In(word, flow) => membership::contains(flow, word, self),
            Claim::Subset(left, right) => self.subset(left, right),
            Claim::Equal(left, right) => self.equal(left, right),
            Claim::Refines(left, right) => self.refines(left, right),
            Claim::Never(flow, piece) => self.never(flow, piece, shown),
            Claim::DeadlockFree(flow) => self.progresses(flow, Ending::Stuck, shown),
            Claim::CanFinish(flow) => self.progresses(flow, Ending::Doomed, shown),
            Claim::Models(model, formula) => self.models(model, formula),
            Claim::Satisfies(flow, formula, tick) => match Invariant::of(formula) {
                Some(invariant) => self.always(flow, &invariant),
                None => self.satisfies(flow, formula, tick.as_ref()),
            },
        }
    }
}
