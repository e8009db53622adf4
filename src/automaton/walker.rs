//! An [`Nfa`] as an [`Automaton`].

use super::{Automaton, Edges, Nfa, On, State, Subsets, Watching};
use crate::base::{Budget, Limit};

pub(crate) struct Walker<'a> {
    nfa: &'a Nfa,
    budget: Budget,
    has_silent_edges: bool,
}

impl<'a> Walker<'a> {
    pub fn new(nfa: &'a Nfa, budget: Budget) -> Self {
        let has_silent_edges = nfa
            .states()
            .any(|state| nfa.edges_of(state).last().is_some_and(|edge| edge.0.letter().is_none()));
        Self { nfa, budget, has_silent_edges }
    }
}

impl Nfa {
    pub fn deterministic(&self, watching: Watching, budget: &Budget) -> Result<Self, Limit> {
        let mut subsets = Subsets::new(Walker::new(self, budget.clone()), watching);
        let start = subsets.subset(self.starts.iter().copied())?;
        Self::explore(&mut subsets, start, usize::MAX)?.ok_or(Limit::Unbounded)
    }
}

impl Automaton for Walker<'_> {
    type State = State;

    #[inline]
    fn edges(&mut self, from: &State, on: On, out: &mut Edges<State>) -> Result<(), Limit> {
        let edges = self.nfa.edges_on(*from, on);
        out.extend_from_slice(edges);
        self.budget.spend(1 + edges.len())
    }

    fn is_final(&mut self, state: &State) -> Result<bool, Limit> {
        Ok(self.nfa.is_final(*state))
    }

    fn has_silent_edges(&self) -> bool {
        self.has_silent_edges
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn memory(&self) -> usize {
        self.nfa.memory()
    }
}
