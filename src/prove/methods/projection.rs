//! Splitting a question by projection, and shrinking each side to what is watched.
//!
//! `L <= B1 || … || Bn` is n small questions, each about L with all but one part's events erased.

use super::watches::{Watch, watches};
use super::{directed, intervals, stubborn};
use crate::base::{Alphabet, Event, EventSet, Limit, Word};
use crate::flow::{Effort, Flow, Network, Purpose, alphabet_of, hides_a_sync, project};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::question::{Ending, Question, Relation};

/// The watchers after this many lines go unexplained.
const MOST_REASONS: usize = 40;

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
    let (mut is_undecided, is_split) = (false, watches.len() > 1);
    for Watch { events, right } in watches {
        let alike = alphabet_of(&[&right], std::slice::from_ref(&events));
        let left = project(&question.left, &events, Some(&alike), effort)?;
        let right = if hides_a_network(&right) {
            project(&right, &EventSet::all(), None, effort)?
        } else {
            right
        };
        let is_unique = |event: &Event| alike.events_of(alike.letter(event.as_str())).len() <= 1;
        let earlier = effort.reasons.len();
        match settle(&Question { left, right, relation: question.relation }, effort)? {
            Finding::Holds if question.has_counts() => {
                explain(&events, &mut effort.reasons, earlier)
            }
            Finding::Holds => effort.reasons.truncate(earlier),
            Finding::NoUse => is_undecided = true,
            Finding::Fails(seen)
                if events == EventSet::all()
                    && seen.word.blocks().flat_map(|block| block.0).all(is_unique) =>
            {
                let found = Finding::Fails(seen);
                return Ok(if is_split { found.perhaps_not_shortest() } else { found });
            }
            Finding::Fails(seen) => {
                return lift(&question.left, events, any_alike(&seen.word, &alike), effort);
            }
        }
    }
    Ok(if is_undecided { Finding::NoUse } else { Finding::Holds })
}

/// Says what a watcher sees, above the reasons from `first` on, which are why it is content.
fn explain(seen: &EventSet, reasons: &mut Vec<String>, first: usize) {
    if *seen != EventSet::all() {
        let how = if reasons.len() > first { ":" } else { ", few states are left" };
        reasons[first..].iter_mut().for_each(|reason| reason.insert_str(0, "  "));
        reasons.insert(first, format!("with only {} in sight{how}", seen.as_class()));
    }
    reasons.truncate(MOST_REASONS);
}

/// It only proves: what is left of the network has no steps to show.
pub(in crate::prove) fn runs(flow: &Flow, ending: Ending, effort: &mut Effort) -> Attempt {
    let Some(network) = Network::new(flow, Purpose::Steps, effort)? else {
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

/// The words that differ from `word` only in events of the same letter.
fn any_alike(word: &Word, alphabet: &Alphabet) -> Flow {
    let alike = |event: &Event| {
        Flow::one_of(EventSet::of(
            alphabet.events_of(alphabet.letter(event.as_str())).iter().chain([event]).cloned(),
        ))
    };
    Flow::sequence(
        word.blocks()
            .map(|(events, times)| Flow::sequence(events.iter().map(alike)).repeat(times..=times)),
    )
}

/// A word of `left` in which a watcher of `events` sees a word of `seen`.
fn lift(left: &Flow, events: EventSet, seen: Flow, effort: &mut Effort) -> Attempt {
    let right = Flow::shuffle([seen.clone(), Flow::one_of(events.complement()).repeat(..)]);
    let question = Question { left: left.clone(), right, relation: Relation::Apart };
    let watch = Watch { events, right: seen };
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
