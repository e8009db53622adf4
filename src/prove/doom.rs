//! The runs of a flow that can no longer become a word, finite or endless.

use super::decision::{Decision, Fault, Method, Witness};
use super::portfolio::Prover;
use super::replay::Replay;
use super::timeline::{Timeline, word_of};
use crate::automaton::{Cycles, Label, Marked, Nfa, ONCE, State, Watching};
use crate::base::Limit;
use crate::flow::{Flow, Step, Words, alphabet_of};
use crate::logic::Invariant;

/// A DFA over all steps, since a choice stays open until a step makes it. A state is final if a word
/// can still come of it. `None` if that is always so.
fn prospects(words: &mut Words) -> Result<Option<Nfa>, Limit> {
    let promises = words.listed()?.promises();
    let is_in_doubt = promises.finals.count() < promises.len();
    is_in_doubt.then(|| promises.deterministic(Watching::Steps, &words.stepper.budget)).transpose()
}

/// Accepts the doomed runs that are maximal: those after which no event need come, and the endless ones.
pub(super) fn dead_ends_and_spins(words: &mut Words) -> Result<Option<Nfa<Marked>>, Limit> {
    Ok(prospects(words)?.map(|dfa| {
        let silent =
            Cycles::of(&dfa.relabeled(|label| label.letter().is_none().then_some((label, 0))));
        let is_end = |&state: &State| {
            !dfa.is_final(state)
                && (dfa.edges_of(state).is_empty() || silent.around(state).is_some())
        };
        let edges = dfa.all_edges().map(|(from, label, to)| {
            (from, (label, if dfa.is_final(from) { ONCE } else { 0 }), to)
        });
        let ends = dfa.states().filter(is_end).map(|state| state as usize).collect();
        Nfa::new(dfa.len(), vec![0], ends, &Vec::from_iter(edges))
    }))
}

impl Prover {
    /// `can-finish`, where an endless word counts as finishing.
    pub fn can_go_on(&self, flow: &Flow, shown: &Invariant) -> Decision {
        if flow.never_gets_stuck() {
            return Decision::of_search(Ok(None), Method::Laws, 0);
        }
        let mut explored = 0;
        let mut search = || {
            let mut words =
                Words::new(flow, alphabet_of(&[flow], &shown.event_sets()), self.limits)?;
            let dfa = prospects(&mut words)?;
            explored = dfa.as_ref().map_or(0, Nfa::len);
            let Some(way) = dfa.and_then(|dfa| dfa.way_to(|state| !dfa.is_final(state))) else {
                return Ok(None);
            };
            let step = |&(label, _): &(Label, State)| match label {
                Label::Event(letter) => Step::Event(words.stepper.alphabet.example(letter)),
                Label::Silent(_) => Step::Silent(words.stepper.describe(label)),
            };
            let steps = Vec::from_iter(way.stem.iter().map(step));
            let (word, timeline) = (word_of(&steps), Some(Timeline::of_steps(&steps, shown).0));
            if Replay::new(flow, &word, self.limits).is_run() == Some(false) {
                return Err(Limit::Replay);
            }
            Ok(Some(Witness {
                word,
                cycle: None,
                fault: Fault::CannotFinish,
                is_shortest: !flow.facts().has_silent_steps,
                timeline,
            }))
        };
        Decision::of_search(search(), Method::Cycles, explored)
    }
}
