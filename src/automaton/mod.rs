//! Automata that are explored on demand, constructions on them, and the searches for paths and for cycles.

mod buchi;
mod complement;
mod cycles;
mod described;
mod endless;
mod inclusion;
mod nfa;
mod partition;
mod search;
mod simulation;
mod subsets;
mod walker;

use std::hash::Hash;

pub(crate) use complement::{Accepting, Rejecting};
pub(crate) use cycles::{Cycles, Lasso, Marks, NOTHING_MET, ONCE};
pub(crate) use endless::{
    Endless, Exploration, Follower, KnownSteps, MOST_CONDITIONS, Marked, Product, SILENT, Walked,
};
pub(crate) use inclusion::{Antichain, Difference};
pub(crate) use nfa::{Nfa, State};
pub(crate) use partition::coarsest_stable;
pub(crate) use search::{Outcome, Pruning, Search, Unseen};
pub(crate) use subsets::{Subset, Subsets, Watching};
pub(crate) use walker::Walker;

use crate::base::{Budget, Letter, Limit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Label {
    Event(Letter),
    /// A step that traces do not show. Equal numbers mean the same step.
    Silent(u32),
}

impl Label {
    pub fn letter(self) -> Option<Letter> {
        match self {
            Self::Event(letter) => Some(letter),
            Self::Silent(_) => None,
        }
    }
}

/// Which edges a caller wants. Asking for one letter is often far cheaper than filtering them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum On {
    Any,
    Event(Letter),
    Silent,
}

impl On {
    pub fn admits(self, label: Label) -> bool {
        match self {
            Self::Any => true,
            Self::Event(letter) => label == Label::Event(letter),
            Self::Silent => matches!(label, Label::Silent(_)),
        }
    }
}

pub(crate) type Edges<State> = Vec<(Label, State)>;

/// States and labelled edges, perhaps infinitely many. The caller chooses where to start.
pub(crate) trait Automaton {
    type State: Clone + Eq + Hash;

    /// Appends the edges out of `from`.
    fn edges(
        &mut self,
        from: &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit>;

    fn is_final(&mut self, state: &Self::State) -> Result<bool, Limit>;

    /// `false` promises that no edge is silent.
    fn has_silent_edges(&self) -> bool;

    fn budget(&mut self) -> &mut Budget;

    /// The bytes that its states and caches take.
    fn memory(&self) -> usize;
}

/// The methods of [`Automaton`] that a construction takes from the automaton in one of its fields.
macro_rules! inherit_resources {
    ($field:ident) => {
        fn has_silent_edges(&self) -> bool {
            self.$field.has_silent_edges()
        }

        fn budget(&mut self) -> &mut $crate::base::Budget {
            self.$field.budget()
        }

        fn memory(&self) -> usize {
            self.$field.memory()
        }
    };
}
pub(crate) use inherit_resources;

impl<A: Automaton> Automaton for &mut A {
    type State = A::State;

    fn edges(&mut self, from: &A::State, on: On, out: &mut Edges<A::State>) -> Result<(), Limit> {
        (**self).edges(from, on, out)
    }

    fn is_final(&mut self, state: &A::State) -> Result<bool, Limit> {
        (**self).is_final(state)
    }

    fn has_silent_edges(&self) -> bool {
        (**self).has_silent_edges()
    }

    fn budget(&mut self) -> &mut Budget {
        (**self).budget()
    }

    fn memory(&self) -> usize {
        (**self).memory()
    }
}
