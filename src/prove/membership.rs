//! `word in A`.

use super::decision::{Decision, Fault, Method, Verdict, Witness};
use super::portfolio::Prover;
use crate::base::{Limit, Word};
use crate::flow::Flow;
use crate::matching::{Matcher, Outcome};

pub(super) fn contains(flow: &Flow, word: &Word, prover: &Prover) -> Decision {
    let mut matcher = Matcher::new(flow, prover.limits);
    matcher.feed_word(word);
    let bare = |verdict| Decision { methods: vec![Method::Matching], ..Decision::bare(verdict) };
    let fault = match matcher.outcome() {
        Outcome::Accepted => return bare(Verdict::Holds),
        Outcome::Unknown(Limit::Unbounded) if prover.lacks(flow, word) => {
            let witness = Witness {
                cycle: None,
                word: word.clone(),
                fault: Fault::WordOfLeft,
                is_shortest: true,
                timeline: None,
            };
            return Decision {
                witness: Some(witness),
                methods: vec![Method::Counters],
                ..Decision::bare(Verdict::Fails)
            };
        }
        Outcome::Unknown(limit) => return Decision::bare(Verdict::Unknown(limit)),
        Outcome::Incomplete { expected, .. } => Fault::NotAWord { at: None, expected },
        Outcome::Rejected { at, expected, .. } => Fault::NotAWord { at: Some(at), expected },
    };
    let witness =
        Witness { cycle: None, word: word.clone(), fault, is_shortest: true, timeline: None };
    Decision { witness: Some(witness), ..bare(Verdict::Fails) }
}
