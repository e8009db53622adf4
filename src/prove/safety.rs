//! `never`, `satisfies always`, `deadlock-free` and `can-finish`: the claims about every run.

use super::decision::{Decision, Fault};
use super::finding::Counterexample;
use super::portfolio::{Conclusion, Prover};
use super::question::{Ending, Question, Relation};
use super::replay::Replay;
use super::timeline::Timeline;
use crate::base::EventSet;
use crate::flow::Flow;
use crate::logic::Invariant;

impl Prover {
    pub fn never(&self, flow: &Flow, piece: &Flow, shown: &Invariant) -> Decision {
        let ends_in_piece = Flow::one_of(EventSet::all()).repeat(..).then(piece.clone());
        self.avoids(flow, &ends_in_piece).judge(|found| {
            let is_forbidden =
                Replay::new(&ends_in_piece, &found.word, self.limits).is_word() != Some(false);
            (is_forbidden && self.may_be_run(flow, found)).then(|| {
                (
                    Fault::Forbidden,
                    Timeline::of_events(&found.word, shown).map(|(timeline, _)| timeline),
                )
            })
        })
    }

    pub fn always(&self, flow: &Flow, invariant: &Invariant) -> Decision {
        let violations = invariant.violations();
        let conclusion = violations
            .as_ref()
            .map(|violations| self.avoids(flow, violations))
            .unwrap_or_else(|| self.observed(flow, invariant));
        conclusion.judge(|found| {
            let (timeline, holds) = Timeline::of_events(&found.word, invariant).unzip();
            let is_broken = holds
                .map(|holds| !holds)
                .or_else(|| Replay::new(violations.as_ref()?, &found.word, self.limits).is_word());
            (is_broken != Some(false) && self.may_be_run(flow, found))
                .then_some((Fault::Violation, timeline))
        })
    }

    pub fn progresses(&self, flow: &Flow, ending: Ending, shown: &Invariant) -> Decision {
        let fault = if ending == Ending::Stuck { Fault::Deadlock } else { Fault::CannotFinish };
        self.runs(flow, ending).judge(|found| {
            let timeline = found
                .steps
                .as_ref()
                .map(|steps| Timeline::of_steps(steps, shown))
                .or_else(|| Timeline::of_events(&found.word, shown));
            self.may_be_run(flow, found).then_some((fault, timeline.map(|(timeline, _)| timeline)))
        })
    }

    fn avoids(&self, flow: &Flow, bad_runs: &Flow) -> Conclusion {
        self.words(&[Question {
            left: flow.clone().runs(),
            right: bad_runs.clone(),
            relation: Relation::Apart,
        }])
    }

    fn may_be_run(&self, flow: &Flow, found: &Counterexample) -> bool {
        Replay::new(flow, &found.word, self.limits).is_run() != Some(false)
    }
}
