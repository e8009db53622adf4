//! The right side of a question as watchers that each see only a few events.
//!
//! A word of the left side is a counterexample exactly when it is one to some watcher, who sees it
//! with all other events erased.

use crate::automaton::{Label, Nfa, Watching};
use crate::base::{Event, EventSet, Letter, LetterSet, Limit, Set};
use crate::flow::{Effort, Flow, Kind, Ownership, View, parts_of};
use crate::prove::question::{Question, Relation};

const MOST_STATES: usize = 20_000;

pub(super) struct Watch {
    pub events: EventSet,
    /// Stands in the question's relation to what the watcher sees.
    pub right: Flow,
}

/// `None` if the right side must see everything.
pub(super) fn watches(
    question: &Question,
    effort: &mut Effort,
) -> Result<Option<Vec<Watch>>, Limit> {
    if question.right.facts().has_wildcard {
        let share = effort.left / 4;
        return Ok(effort
            .at_most(share, |effort| by_loops(question, effort))?
            .flatten()
            .map(|watch| vec![watch]));
    }
    Ok((question.relation == Relation::Within).then(|| by_parts(question)).flatten())
}

/// Each part of a `sync` or of a disjoint shuffle watches its own events.
fn by_parts(question: &Question) -> Option<Vec<Watch>> {
    let (parts, wrap): (_, fn(Flow) -> Flow) = match question.right.unnamed().kind() {
        Kind::Runs(inner) => (parts_of(inner), Flow::runs),
        _ => (parts_of(&question.right), |flow| flow),
    };
    let owned: Set<&Event> = parts.iter().flat_map(|part| part.events.listed()).collect();
    let shown = Ownership::default().of(&question.left);
    let strays = match shown.is_complement() {
        true => EventSet::except(parts.iter().flat_map(|part| part.events.listed()).cloned()),
        false => {
            EventSet::of(shown.listed().iter().filter(|event| !owned.contains(event)).cloned())
        }
    };
    let of_strays = (!strays.is_empty()).then(|| Watch { events: strays, right: Flow::empty() });
    let of_parts = parts
        .iter()
        .map(|part| Watch { events: part.events.clone(), right: wrap(part.flow.clone()) });
    (parts.len() > 1).then(|| of_strays.into_iter().chain(of_parts).collect())
}

/// An automaton with a wildcard need not see the events that loop on every one of its states.
fn by_loops(question: &Question, effort: &mut Effort) -> Result<Option<Watch>, Limit> {
    // Where the left side is all runs, the first forbidden one is enough, and what follows is moot.
    let stops_at_first =
        question.relation == Relation::Apart && matches!(question.left.kind(), Kind::Runs(_));
    effort.with_terms(&[&question.right], View::Words, |_, stepper, terms| {
        let Some(dfa) = stepper.deterministic(terms[0], Watching::Events, MOST_STATES)? else {
            return Ok(None);
        };
        let goes_on = |dfa: &Nfa, state| !(stops_at_first && dfa.is_final(state));
        let edges: Vec<_> = dfa.all_edges().filter(|&(from, ..)| goes_on(&dfa, from)).collect();
        let dfa = Nfa::new(dfa.len(), dfa.starts, dfa.finals, &edges).trimmed().merged();
        let always_loops = |&letter: &Letter| {
            dfa.states()
                .filter(|&state| goes_on(&dfa, state))
                .all(|state| dfa.after(state, Label::Event(letter)) == Some(state))
        };
        let ignored: LetterSet = stepper.alphabet.letters().filter(always_loops).collect();
        let watched = dfa.relabeled(|label| {
            Some(label)
                .filter(|label| label.letter().is_some_and(|letter| !ignored.contains(letter)))
        });
        let events = stepper.alphabet.event_set(&ignored.complement());
        Ok(ignored
            .contains(Letter::OTHER)
            .then(|| Watch { events, right: Flow::of_letters(&watched, &stepper.alphabet) }))
    })
}
