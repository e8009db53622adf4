//! An invariant's observer with all its states listed, as a flow.

use super::{Invariant, Observer};
use crate::automaton::{Label, Nfa, State};
use crate::base::OrderedSet;
use crate::flow::{Flow, alphabet_of};

/// In the units of [`Observer::cost`].
const MOST_WORK: usize = 20_000_000;
const MOST_STATES: usize = 20_000;

impl Invariant {
    /// The traces that break it at their last event and not before; `None` if that takes counters,
    /// or too many states.
    pub fn violations(&self) -> Option<Flow> {
        const BROKEN: State = 0;
        let alphabet = alphabet_of(&[], &self.event_sets());
        let observer = Observer::new(self, &alphabet);
        let most_states = MOST_STATES.min(MOST_WORK / (alphabet.len() * observer.cost()));
        let mut states = OrderedSet::from_iter([None, Some(observer.start())]);
        let (mut edges, mut from) = (Vec::new(), 1);
        while let Some(Some(valuation)) = states.get_index(from).cloned() {
            if !self.sums.is_empty() || states.len() > most_states {
                return None;
            }
            for letter in alphabet.letters() {
                let mut next = valuation.clone();
                let holds = observer.step(&mut next, letter);
                edges.push((
                    from as State,
                    Label::Event(letter),
                    states.insert_full(holds.then_some(next)).0 as State,
                ));
            }
            from += 1;
        }
        let nfa = Nfa::new(states.len(), vec![1], [BROKEN as usize].into_iter().collect(), &edges);
        Some(Flow::of_letters(&nfa.merged(), &alphabet))
    }
}
