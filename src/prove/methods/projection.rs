//! Splitting a question by projection, and shrinking each side to what is watched.
//!
//! `L <= B1 || … || Bn` is n small questions, each about L with all but one part's events erased.

use super::watches::{Watch, watches};
use super::{directed, intervals, stubborn};
use crate::base::{EventSet, Limit, Word};
use crate::flow::{Effort, Flow, Network, Purpose, hides_a_sync, project};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::question::{Ending, Question, Relation};

/// `settle` answers the smaller questions.
pub(in crate::prove) fn words(
    question: &Question,
    effort: &mut Effort,
    settle: fn(&Question, &mut Effort) -> Attempt,
) -> Attempt {
    let watches = match watches(question, effort)? {
        Some(watches) => watches,
        None if hides_a_network(&question.left) || hides_a_network(&question.right) => {
            vec![Watch { events: EventSet::all(), right: question.right.clone() }]
        }
        None => return Ok(Finding::NoUse),
    };
    let mut is_undecided = false;
    for Watch { events, right } in watches {
        let left = project(&question.left, &events, effort)?;
        let right = if hides_a_network(&right) {
            project(&right, &EventSet::all(), effort)?
        } else {
            right
        };
        match settle(&Question { left, right, relation: question.relation }, effort)? {
            Finding::Holds => {}
            Finding::NoUse => is_undecided = true,
            found @ Finding::Fails(_) if events == EventSet::all() => return Ok(found),
            Finding::Fails(seen) => return lift(&question.left, events, &seen.word, effort),
        }
    }
    Ok(if is_undecided { Finding::NoUse } else { Finding::Holds })
}

/// It only proves: what is left of the network has no steps to show.
pub(in crate::prove) fn runs(flow: &Flow, ending: Ending, effort: &mut Effort) -> Attempt {
    let Some(network) =
        Network::new(flow, Purpose::Steps, effort)?.filter(|network| network.parts.len() > 1)
    else {
        return Ok(Finding::NoUse);
    };
    Ok(if network.always_ends(ending == Ending::Stuck, effort)? {
        Finding::Holds
    } else {
        Finding::NoUse
    })
}

fn hides_a_network(flow: &Flow) -> bool {
    flow.facts().has_resource || hides_a_sync(flow)
}

/// A word of `left` in which a watcher of `events` sees `seen`.
fn lift(left: &Flow, events: EventSet, seen: &Word, effort: &mut Effort) -> Attempt {
    let right = Flow::shuffle([Flow::of_word(seen), Flow::one_of(events.complement()).repeat(..)]);
    let question = Question { left: left.clone(), right, relation: Relation::Apart };
    let watch = Watch { events, right: Flow::of_word(seen) };
    let attempts: [&dyn Fn(&mut Effort) -> Attempt; 3] = [
        &|effort| stubborn::watched(&question, &watch, effort),
        &|effort| intervals::words(&question, effort),
        &|effort| directed::words(&question, effort),
    ];
    for attempt in attempts {
        if let Some(found @ Finding::Fails(_)) = effort.at_most(effort.left / 2, attempt)? {
            return Ok(found.perhaps_not_shortest());
        }
    }
    Err(Limit::Unbounded)
}
