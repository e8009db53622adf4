//! The automaton that a reader collects, edge by edge.

use bit_set::BitSet;

use crate::automaton::{Nfa, State};
use crate::base::{Event, EventSet};
use crate::flow::Flow;

#[derive(Default)]
pub(super) struct Graph {
    pub starts: Vec<State>,
    pub finals: BitSet,
    /// Each with an index into `symbols`.
    pub edges: Vec<(State, u32, State)>,
    /// `None` for an edge that reads nothing.
    pub symbols: Vec<Option<EventSet>>,
}

impl Graph {
    pub fn into_flow(self, state_count: usize) -> Flow {
        // An edge that reads nothing reads an event that no trace can hold, which is then hidden.
        let nothing = Event::reserved("");
        let has_empty_edges = self.symbols.contains(&None);
        let symbols = self.symbols.into_iter().map(|symbol| match symbol {
            None => EventSet::of([nothing.clone()]),
            Some(events) if events.is_complement() && has_empty_edges => {
                EventSet::except(events.listed().iter().chain([&nothing]).cloned())
            }
            Some(events) => events,
        });
        let flow = Flow::automaton(
            Nfa::new(state_count, self.starts, self.finals, &self.edges),
            symbols.collect(),
        );
        if has_empty_edges { flow.hide(EventSet::of([nothing])) } else { flow }
    }
}
