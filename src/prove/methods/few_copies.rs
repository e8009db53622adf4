//! The plain search, among the words that have few copies open at once.
//!
//! Each bound gives a finite space, so this finds long witnesses that the plain search has no time
//! for, and says what an unknown verdict has covered.

use super::search;
use crate::flow::{Effort, Flow};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::question::{Ending, Question};

pub(in crate::prove) fn words(questions: &[Question], effort: &mut Effort) -> Attempt {
    let mut flows = questions.iter().flat_map(|question| [&question.left, &question.right]);
    let has_closure = flows.any(|flow| flow.facts().has_closure);
    deepen(has_closure, effort, |most, effort| search::words_within(questions, most, effort))
}

pub(in crate::prove) fn runs(flow: &Flow, ending: Ending, effort: &mut Effort) -> Attempt {
    deepen(flow.facts().has_closure, effort, |most, effort| {
        search::runs_within(flow, ending, most, effort)
    })
}

/// Doubles the bound until something is found. It never proves: a bounded search shows no more.
pub(in crate::prove) fn deepen(
    has_closure: bool,
    effort: &mut Effort,
    search: impl Fn(Option<u64>, &mut Effort) -> Attempt,
) -> Attempt {
    for most in (0..u64::BITS).map(|doublings| 1 << doublings).filter(|_| has_closure) {
        let found = search(Some(most), effort);
        // Words with more copies were passed over, however short.
        effort.cleared = None;
        match found? {
            Finding::Holds => effort.cleared_copies = Some(most),
            found => return Ok(found.perhaps_not_shortest()),
        }
    }
    Ok(Finding::NoUse)
}
