//! The search for a path to a final state with the fewest events.
//!
//! It goes level by level. A level is first closed under silent edges, which cost nothing, and its
//! events then lead to the next. Every question is put to it as an automaton whose final states
//! are the counterexamples.

use std::hash::Hash;

use super::{Automaton, Edges, Label, On};
use crate::base::{Limit, Set};

/// Which states are worth a visit.
pub(crate) trait Pruning<A: Automaton> {
    /// Whether `state` could reach a final state sooner than every state admitted so far.
    fn admit(&mut self, automaton: &mut A, state: &A::State) -> bool;
}

/// Admits each state once.
pub(crate) struct Unseen<State>(Set<State>);

impl<State> Default for Unseen<State> {
    fn default() -> Self {
        Self(Set::default())
    }
}

impl<State: Clone + Eq + Hash, A: Automaton<State = State>> Pruning<A> for Unseen<State> {
    fn admit(&mut self, _: &mut A, state: &State) -> bool {
        self.0.insert(state.clone())
    }
}

pub(crate) enum Outcome {
    Found {
        path: Vec<Label>,
        is_shortest: bool,
    },
    /// No final state can be reached.
    Exhausted,
    /// `cleared` events or fewer lead to no final state, where that much is known.
    Stopped {
        limit: Limit,
        cleared: Option<u64>,
    },
}

struct Visit<State> {
    state: State,
    arrival: Option<(u32, Label)>,
}

pub(crate) struct Search<A: Automaton, P> {
    automaton: A,
    pruning: P,
    visits: Vec<Visit<A::State>>,
    /// The events on the way to the level that is being filled.
    depth: u64,
    /// The first level with a state that had to be passed over.
    first_gap: Option<u64>,
}

impl<A: Automaton, P: Pruning<A>> Search<A, P> {
    /// Silent steps that spawn copies can fill one level for ever. Past this many in a level of an
    /// unbounded search, the rest are passed over so that later levels get their turn.
    const MOST_SILENT_VISITS: usize = 500;

    pub fn new(automaton: A, pruning: P) -> Self {
        Self { automaton, pruning, visits: Vec::new(), depth: 0, first_gap: None }
    }

    pub fn visited(&self) -> usize {
        self.visits.len()
    }

    pub fn run(&mut self, starts: Vec<A::State>) -> Outcome {
        let limit = match self.find(starts) {
            Ok(Some(goal)) => {
                let is_shortest = self.first_gap.is_none_or(|gap| gap >= self.depth);
                return Outcome::Found { path: self.path_to(goal), is_shortest };
            }
            Ok(None) if self.first_gap.is_none() => return Outcome::Exhausted,
            Ok(None) => Limit::Unbounded,
            Err(limit) => limit,
        };
        Outcome::Stopped { limit, cleared: self.first_gap.unwrap_or(self.depth).checked_sub(1) }
    }

    fn find(&mut self, starts: Vec<A::State>) -> Result<Option<usize>, Limit> {
        for start in starts {
            if self.visit(start, None)? {
                return Ok(Some(self.visits.len() - 1));
            }
        }
        let mut edges = Vec::new();
        let mut level = 0;
        while level < self.visits.len() {
            let entered = self.visits.len() - level;
            let mut next = level;
            while self.automaton.has_silent_edges() && next < self.visits.len() {
                if self.automaton.budget().has_endless_silence
                    && next - level > Self::MOST_SILENT_VISITS + 8 * entered
                {
                    self.first_gap.get_or_insert(self.depth);
                    break;
                }
                if self.expand(next, On::Silent, &mut edges)? {
                    return Ok(Some(self.visits.len() - 1));
                }
                next += 1;
            }
            self.depth += 1;
            let next_level = self.visits.len();
            for from in level..next_level {
                if self.expand(from, On::Any, &mut edges)? {
                    return Ok(Some(self.visits.len() - 1));
                }
            }
            level = next_level;
        }
        Ok(None)
    }

    /// Visits where the silent edges lead, or else the events. True if the last visit is final.
    fn expand(&mut self, from: usize, on: On, edges: &mut Edges<A::State>) -> Result<bool, Limit> {
        edges.clear();
        let listed = self.automaton.edges(&self.visits[from].state, on, edges);
        self.pass_over_if_unbounded(listed)?;
        let bytes = self.automaton.memory() + 3 * size_of_val(self.visits.as_slice());
        let budget = self.automaton.budget();
        budget.hold(bytes)?;
        budget.spend(1 + edges.len())?;
        for (label, state) in edges.drain(..) {
            let is_wanted = on == On::Silent || label.letter().is_some();
            if is_wanted && self.visit(state, Some((from as u32, label)))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn visit(&mut self, state: A::State, arrival: Option<(u32, Label)>) -> Result<bool, Limit> {
        if !self.pruning.admit(&mut self.automaton, &state) {
            return Ok(false);
        }
        let is_final = self.automaton.is_final(&state);
        self.visits.push(Visit { state, arrival });
        self.pass_over_if_unbounded(is_final)
    }

    /// A state whose own question is undecided spoils a proof, but not the hunt for a witness.
    fn pass_over_if_unbounded<T: Default>(&mut self, result: Result<T, Limit>) -> Result<T, Limit> {
        match result {
            Err(Limit::Unbounded) if !self.automaton.budget().is_past_horizon() => {
                self.first_gap.get_or_insert(self.depth);
                Ok(T::default())
            }
            other => other,
        }
    }

    fn path_to(&self, goal: usize) -> Vec<Label> {
        let arrivals = std::iter::successors(self.visits[goal].arrival, |&(parent, _)| {
            self.visits[parent as usize].arrival
        });
        let mut path: Vec<Label> = arrivals.map(|(_, label)| label).collect();
        path.reverse();
        path
    }
}
