//! A few words that between them take every event on every edge of the minimal DFA.
//!
//! Each word goes on to the nearest edge that is still untaken, for as long as one is near.

use std::cell::Cell;

use super::{Sampler, Walk, word_of};
use crate::automaton::{Label, Nfa, State};
use crate::base::{Diagnostic, Event, Word, grouped};

const MOST_STATES: usize = 500_000;
/// A closure is covered with this many copies.
const COPIES: u64 = 2;
/// The edges that a word looks at for one that is untaken, before it finishes instead.
const SIGHT: usize = 10_000;

/// For each state, the edge by which a search from the starts first came to it, backwards.
fn arrivals(nfa: &Nfa) -> Vec<Option<(Label, State)>> {
    let mut arrivals = vec![None; nfa.len()];
    for from in nfa.reachable_from(nfa.starts.iter().copied()) {
        for &(label, to) in
            nfa.edges_of(from).iter().filter(|edge| nfa.starts.binary_search(&edge.1).is_err())
        {
            arrivals[to as usize].get_or_insert((label, from));
        }
    }
    arrivals
}

impl Sampler {
    /// Words that between them take every transition of the minimal automaton. A closure counts as two copies.
    ///
    /// # Errors
    ///
    /// If a limit is reached, or the automaton has over 500,000 states.
    pub fn cover(&self) -> Result<Vec<Word>, Diagnostic> {
        let mut walk = Walk::new(&self.flow.with_few_copies(COPIES), self.limits)?;
        let too_large = || {
            Diagnostic::new(format!(
                "the flow has more than {} states to cover",
                grouped(MOST_STATES as u64)
            ))
            .help("cover each of its parts by name, or take random traces")
        };
        let dfa = Nfa::explore(&mut walk.subsets, walk.start, MOST_STATES)?
            .ok_or_else(too_large)?
            .trimmed()
            .merged();
        let events =
            |label: Label| label.letter().map(|letter| walk.events(letter)).unwrap_or_default();
        let of_state = |state| {
            dfa.edges_of(state)
                .iter()
                .flat_map(|&(label, to)| events(label).into_iter().map(move |event| (event, to)))
                .rev()
                .collect()
        };
        let mut untaken: Vec<Vec<(Event, State)>> = dfa.states().map(of_state).collect();
        let (ways_in, ways_out, mut budget) =
            (arrivals(&dfa), arrivals(&dfa.reversed()), walk.subsets.inner.budget.clone());
        let along = |ways: &[Option<(Label, State)>], state: State| {
            Vec::from_iter(std::iter::successors(ways[state as usize], |edge| {
                ways[edge.1 as usize]
            }))
        };
        let example = |&(label, _): &(Label, State)| {
            label.letter().map(|letter| walk.subsets.inner.alphabet.example(letter))
        };
        let (mut words, mut total) = (Vec::new(), 0);
        for first in dfa.reachable_from(dfa.starts.iter().copied()) {
            while !untaken[first as usize].is_empty() {
                let (mut word, mut here) = (
                    Vec::from_iter(along(&ways_in, first).iter().rev().filter_map(example)),
                    first,
                );
                loop {
                    while let Some((event, to)) = untaken[here as usize].pop() {
                        word.push(event);
                        here = to;
                    }
                    let seen = Cell::new(0);
                    let near = dfa.path(
                        &[here],
                        |_, _| seen.replace(seen.get() + 1) < SIGHT,
                        |_, to| !untaken[to as usize].is_empty(),
                    );
                    budget.spend(seen.get())?;
                    let Some((_, way)) = near else { break };
                    word.extend(way.iter().filter_map(example));
                    here = way.last().map_or(here, |edge| edge.1);
                }
                word.extend(along(&ways_out, here).iter().filter_map(example));
                total += 4 + word.len();
                budget.hold(16 * total)?;
                words.push(word_of(&word));
            }
        }
        words.extend((words.is_empty() && dfa.finals.count() > 0).then(Word::default));
        Ok(words)
    }
}
