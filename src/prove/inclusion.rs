//! `<=`, `==` and `refines`.

use super::decision::{Decision, Fault, Verdict};
use super::portfolio::Prover;
use super::question::{Question, Relation};
use super::replay::Replay;
use crate::flow::{Flow, Kind};

impl Prover {
    pub fn subset(&self, left: &Flow, right: &Flow) -> Decision {
        let decision = self.all_included(&[(left, right, Fault::WordOfLeft)]);
        let advice = "`<=` compares finished words only, and `refines` compares runs too";
        match decision.holds().then(|| self.weakness(left)).flatten() {
            None => decision,
            Some(weakness) => {
                Decision { note: Some(format!("the left side {weakness}; {advice}")), ..decision }
            }
        }
    }

    pub fn equal(&self, left: &Flow, right: &Flow) -> Decision {
        self.all_included(&[(left, right, Fault::WordOfLeft), (right, left, Fault::WordOfRight)])
    }

    pub fn refines(&self, left: &Flow, right: &Flow) -> Decision {
        let (left_runs, right_runs) = (left.clone().runs(), right.clone().runs());
        self.all_included(&[
            (left, right, Fault::WordOfLeft),
            (&left_runs, &right_runs, Fault::RunOfLeft),
        ])
    }

    fn all_included(&self, inclusions: &[(&Flow, &Flow, Fault)]) -> Decision {
        let cyclic = inclusions.iter().filter(|(left, ..)| left.facts().has_cycle);
        cyclic.fold(self.finite_words_included(inclusions), |decision, (left, right, fault)| {
            let unknown = |limit| Decision::bare(Verdict::Unknown(limit));
            if decision.witness.is_some() {
                decision
            } else {
                decision.and(self.endless_words_within(left, right, fault).unwrap_or_else(unknown))
            }
        })
    }

    fn finite_words_included(&self, inclusions: &[(&Flow, &Flow, Fault)]) -> Decision {
        let question = |&(left, right, _): &(&Flow, &Flow, Fault)| Question {
            left: left.clone(),
            right: right.clone(),
            relation: Relation::Within,
        };
        self.words(&inclusions.iter().map(question).collect::<Vec<_>>()).judge(|found| {
            let is_word_of = |flow: &Flow| match flow.kind() {
                // The matcher knows runs by itself, and keeps more of their structure.
                Kind::Runs(inner) => Replay::new(inner, &found.word, self.limits).is_run(),
                _ => Replay::new(flow, &found.word, self.limits).is_word(),
            };
            let mut in_doubt = None;
            for (left, right, fault) in inclusions {
                match (is_word_of(left), is_word_of(right)) {
                    (Some(true), Some(false)) => return Some((fault.clone(), None)),
                    (Some(false), _) | (_, Some(true)) => {}
                    _ => in_doubt = in_doubt.or(Some((fault.clone(), None))),
                }
            }
            in_doubt
        })
    }
}
