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
            (is_forbidden && self.may_be_run(flow, found))
                .then(|| (Fault::Forbidden, Some(Timeline::of_events(&found.word, shown).0)))
        })
    }

    pub fn always(&self, flow: &Flow, invariant: &Invariant) -> Decision {
        let conclusion = match invariant.violations() {
            Some(violations) => self.avoids(flow, &violations),
            None => self.observed(flow, invariant),
        };
        conclusion.judge(|found| {
            let (timeline, holds) = Timeline::of_events(&found.word, invariant);
            (!holds && self.may_be_run(flow, found)).then_some((Fault::Violation, Some(timeline)))
        })
    }

    pub fn progresses(&self, flow: &Flow, ending: Ending, shown: &Invariant) -> Decision {
        if ending == Ending::Doomed && flow.facts().has_cycle {
            return self.can_go_on(flow, shown);
        }
        let fault = if ending == Ending::Stuck { Fault::Deadlock } else { Fault::CannotFinish };
        self.runs(flow, ending).judge(|found| {
            let (timeline, _) = match &found.steps {
                Some(steps) => Timeline::of_steps(steps, shown),
                None => Timeline::of_events(&found.word, shown),
            };
            self.may_be_run(flow, found).then_some((fault, Some(timeline)))
        })
    }

    pub fn avoids(&self, flow: &Flow, bad_runs: &Flow) -> Conclusion {
        self.words(&[Question {
            left: flow.clone().runs(),
            right: bad_runs.clone(),
            relation: Relation::Apart,
        }])
    }

    pub fn may_be_run(&self, flow: &Flow, found: &Counterexample) -> bool {
        Replay::new(flow, &found.word, self.limits).is_run() != Some(false)
    }
}
