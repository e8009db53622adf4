//! `<=`, `==` and `refines`.

use super::decision::{Decision, Fault, Witness};
use super::hunt::{Hunt, Replay, or_unknown, search};
use super::progress::is_seen_to_get_stuck;
use super::timeline::word_of;
use crate::automaton::{Antichain, Automaton, Difference, On, Subsets, Watching};
use crate::base::{Limit, Limits};
use crate::flow::{Flow, Term, View};

pub(super) fn subset(left: &Flow, right: &Flow, limits: Limits) -> Decision {
    let decision = all_included(&[(left, right, Fault::WordOfLeft)], limits);
    let weakness = || match () {
        () if has_no_event_in_a_word(left, limits) => Some("has no word with an event in it"),
        () if is_seen_to_get_stuck(left, limits) => Some("can get stuck"),
        () => None,
    };
    match decision.holds().then(weakness).flatten() {
        None => decision,
        Some(weakness) => {
            let note = format!(
                "the left side {weakness}; `<=` compares finished words only, and `refines` compares runs too"
            );
            Decision { note: Some(note), ..decision }
        }
    }
}

pub(super) fn equal(left: &Flow, right: &Flow, limits: Limits) -> Decision {
    all_included(&[(left, right, Fault::WordOfLeft), (right, left, Fault::WordOfRight)], limits)
}

pub(super) fn refines(left: &Flow, right: &Flow, limits: Limits) -> Decision {
    let (left_runs, right_runs) = (left.clone().runs(), right.clone().runs());
    all_included(
        &[(left, right, Fault::WordOfLeft), (&left_runs, &right_runs, Fault::RunOfLeft)],
        limits,
    )
}

/// One search serves all the inclusions, so its witness is the shortest against any of them.
fn all_included(inclusions: &[(&Flow, &Flow, Fault)], limits: Limits) -> Decision {
    or_unknown(|| {
        let flows: Vec<&Flow> =
            inclusions.iter().flat_map(|&(left, right, _)| [left, right]).collect();
        let mut hunt = Hunt::new(&flows, &[], View::Words, limits)?;
        let mut subsets = Subsets::new(&mut hunt.stepper, Watching::Events);
        let starts = hunt.terms.chunks(2).map(|sides| Ok((sides[0], subsets.subset([sides[1]])?)));
        let starts = starts.collect::<Result<_, _>>()?;
        let found = search(Difference { subsets }, Antichain::default(), starts);
        Ok(hunt.judge(found, |steps| {
            let word = word_of(&steps);
            let is_word_of = |flow| Replay::new(flow, &word, limits).is_word();
            let confirmed = inclusions.iter().filter_map(|(left, right, fault)| {
                match (is_word_of(left), is_word_of(right)) {
                    (Some(false), _) | (_, Some(true)) => None,
                    (of_left, of_right) => Some((of_left.is_none(), of_right.is_none(), fault)),
                }
            });
            let (_, _, fault) = confirmed.min_by_key(|&(left_in_doubt, right_in_doubt, _)| {
                (left_in_doubt, right_in_doubt)
            })?;
            Some(Witness { fault: fault.clone(), word, is_shortest: true, timeline: None })
        }))
    })
}

/// A glance, which answers no if it cannot tell.
fn has_no_event_in_a_word(flow: &Flow, limits: Limits) -> bool {
    let glance = || {
        let mut hunt = Hunt::new(&[flow], &[], View::Words, limits)?;
        hunt.glance();
        let mut subsets = Subsets::new(&mut hunt.stepper, Watching::Events);
        let (start, mut edges) = (subsets.subset(hunt.terms)?, Vec::new());
        subsets.edges(&start, On::Any, &mut edges)?;
        let seconds: Vec<Term> =
            edges.iter().flat_map(|&(_, subset)| subsets.members(subset)).copied().collect();
        seconds
            .into_iter()
            .try_fold(false, |found, term| Ok::<_, Limit>(found || hunt.stepper.has_word(term)?))
    };
    glance() == Ok(false)
}
