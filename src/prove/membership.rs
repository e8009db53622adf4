//! `word in A`.

use super::decision::{Decision, Fault, Method, Verdict, Witness};
use crate::base::{Limits, Word};
use crate::flow::Flow;
use crate::matching::{Matcher, Outcome};

pub(super) fn contains(flow: &Flow, word: &Word, limits: Limits) -> Decision {
    let mut matcher = Matcher::new(flow, limits);
    matcher.feed_word(word);
    let bare = |verdict| Decision { methods: vec![Method::Matching], ..Decision::bare(verdict) };
    let fault = match matcher.outcome() {
        Outcome::Accepted => return bare(Verdict::Holds),
        Outcome::Unknown(limit) => return Decision::bare(Verdict::Unknown(limit)),
        Outcome::Incomplete { expected, .. } => Fault::NotAWord { at: None, expected },
        Outcome::Rejected { at, expected, .. } => Fault::NotAWord { at: Some(at), expected },
    };
    let witness = Witness { word: word.clone(), fault, is_shortest: true, timeline: None };
    Decision { witness: Some(witness), ..bare(Verdict::Fails) }
}
