//! Automata with endless paths, explored on demand, and their products.
//!
//! Exploring is breadth first, and looks for a fair cycle each time the graph has doubled. So a
//! counterexample is short, and is found even where the states have no end.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use bit_set::BitSet;

use super::cycles::{Lasso, Marks};
use super::{Label, Nfa, State};
use crate::base::{Budget, Letter, Limit, Map, OrderedSet};

pub(crate) type Marked = (Label, Marks);

/// Silent edges leave it unmet, so that an endless word has endlessly many events.
pub(crate) const SILENT: Marks = 1 << 62;
/// The other conditions. A follower numbers its own from the lowest, and what it follows from the highest.
pub(crate) const MOST_CONDITIONS: usize = 62;

/// It accepts the paths that end where they may, and the endless ones that are fair.
pub(crate) trait Endless {
    type State: Clone + Eq + Hash;

    fn starts(&mut self) -> Result<Vec<Self::State>, Limit>;

    /// Appends the edges out of `from`, and returns whether a path may end there.
    fn edges(
        &mut self,
        from: &Self::State,
        out: &mut Vec<(Marked, Self::State)>,
    ) -> Result<bool, Limit>;

    /// How many it has.
    fn conditions(&self) -> usize {
        0
    }

    fn budget(&mut self) -> &mut Budget;

    /// The bytes that its states and caches take.
    fn memory(&self) -> usize;
}

/// An automaton that only reads the events of another.
pub(crate) trait Follower {
    fn starts(&mut self) -> Vec<State>;

    fn after(
        &mut self,
        from: State,
        letter: Letter,
        budget: &mut Budget,
    ) -> Result<&[(Marks, State)], Limit>;

    /// Whether it accepts here, given whether the other may end.
    fn accepts(&self, state: State, may_end: bool) -> bool;

    fn memory(&self) -> usize;
}

/// The steps that a follower has worked out so far.
#[derive(Default)]
pub(crate) struct KnownSteps(Map<(State, Letter), Vec<(Marks, State)>>);

impl KnownSteps {
    pub fn after(
        &mut self,
        from: State,
        letter: Letter,
        work_out: impl FnOnce() -> Result<Vec<(Marks, State)>, Limit>,
    ) -> Result<&[(Marks, State)], Limit> {
        Ok(match self.0.entry((from, letter)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(work_out()?),
        })
    }

    pub fn memory(&self) -> usize {
        100 * self.0.len()
    }
}

/// The paths of the first that the second accepts.
pub(crate) struct Product<'a, A: Endless, F> {
    pub leader: &'a mut A,
    pub follower: F,
    edges: Vec<(Marked, A::State)>,
}

impl<'a, A: Endless, F> Product<'a, A, F> {
    pub fn new(leader: &'a mut A, follower: F) -> Self {
        Self { leader, follower, edges: Vec::new() }
    }
}

impl<A: Endless, F: Follower> Endless for Product<'_, A, F> {
    type State = (A::State, State);

    fn starts(&mut self) -> Result<Vec<Self::State>, Limit> {
        let (own, others) = (self.leader.starts()?, self.follower.starts());
        Ok(own.iter().flat_map(|own| others.iter().map(|&other| (own.clone(), other))).collect())
    }

    fn edges(
        &mut self,
        (own, other): &Self::State,
        out: &mut Vec<(Marked, Self::State)>,
    ) -> Result<bool, Limit> {
        let may_end = self.leader.edges(own, &mut self.edges)?;
        let of_follower = (SILENT >> self.leader.conditions()) - 1;
        for ((label, unmet), to) in self.edges.drain(..) {
            let Some(letter) = label.letter() else {
                out.push(((label, unmet | SILENT | of_follower), (to, *other)));
                continue;
            };
            for &(more, next) in self.follower.after(*other, letter, self.leader.budget())? {
                if more > of_follower {
                    return Err(Limit::Conditions);
                }
                out.push(((label, unmet | more), (to.clone(), next)));
            }
        }
        Ok(self.follower.accepts(*other, may_end))
    }

    fn budget(&mut self) -> &mut Budget {
        self.leader.budget()
    }

    fn memory(&self) -> usize {
        self.leader.memory() + self.follower.memory()
    }
}

/// One that is listed already.
pub(crate) struct Walked<'a>(pub &'a Nfa<Marked>, pub &'a mut Budget);

impl Endless for Walked<'_> {
    type State = State;

    fn starts(&mut self) -> Result<Vec<State>, Limit> {
        Ok(self.0.starts.clone())
    }

    fn edges(&mut self, from: &State, out: &mut Vec<(Marked, State)>) -> Result<bool, Limit> {
        out.extend_from_slice(self.0.edges_of(*from));
        Ok(self.0.is_final(*from))
    }

    fn budget(&mut self) -> &mut Budget {
        self.1
    }

    fn memory(&self) -> usize {
        self.0.memory()
    }
}

/// The part of an automaton that has been listed.
pub(crate) struct Exploration<S> {
    pub states: OrderedSet<S>,
    pub graph: Nfa<Marked>,
}

impl<S> Default for Exploration<S> {
    fn default() -> Self {
        Self { states: OrderedSet::default(), graph: Nfa::new(0, Vec::new(), BitSet::new(), &[]) }
    }
}

impl<S: Clone + Eq + Hash> Exploration<S> {
    pub fn all(automaton: &mut impl Endless<State = S>) -> Result<Self, Limit> {
        let mut all = Self::default();
        all.grow(automaton, usize::MAX, false).map(|()| all)
    }

    /// A path that the automaton accepts. Where a limit has stopped it, it can go on later.
    pub fn accepted(
        &mut self,
        automaton: &mut impl Endless<State = S>,
    ) -> Result<Option<Lasso<Marked>>, Limit> {
        loop {
            let grown = self.grow(automaton, 64 + 2 * self.graph.len(), true);
            let ending = self
                .graph
                .finals
                .iter()
                .next()
                .and_then(|end| self.graph.way_to(|state| state as usize == end));
            match ending.or_else(|| self.graph.fair_lasso()) {
                None if grown.is_ok() && self.graph.len() < self.states.len() => {}
                None => return grown.map(|()| None),
                found => return Ok(found),
            }
        }
    }

    fn grow(
        &mut self,
        automaton: &mut impl Endless<State = S>,
        most: usize,
        stops_at_an_end: bool,
    ) -> Result<(), Limit> {
        let Self { states, graph } = self;
        if states.is_empty() {
            states.extend(automaton.starts()?);
            graph.starts.extend(0..states.len() as State);
        }
        let (mut edges, mut numbered) = (Vec::new(), Vec::new());
        while let Some(state) = states.get_index(graph.len()).filter(|_| graph.len() < most) {
            let may_end = automaton.edges(state, &mut edges)?;
            graph.finals.extend(may_end.then_some(graph.len()));
            numbered.extend(
                edges.drain(..).map(|(label, to)| (label, states.insert_full(to).0 as State)),
            );
            let work = 1 + numbered.len();
            graph.push_state(&mut numbered);
            let bytes = automaton.memory() + graph.memory() + (48 + size_of::<S>()) * states.len();
            automaton.budget().hold(bytes)?;
            automaton.budget().spend(work)?;
            if may_end && stops_at_an_end {
                break;
            }
        }
        Ok(())
    }
}

impl Nfa<Marked> {
    /// The automaton of one word.
    pub fn of_lasso(stem: &[Letter], cycle: &[Letter]) -> Self {
        let len = stem.len() + cycle.len();
        let target = |at| if at == len && !cycle.is_empty() { stem.len() } else { at } as State;
        let edges = (stem.iter().chain(cycle).enumerate())
            .map(|(at, &letter)| (at as State, (Label::Event(letter), 0), target(at + 1)));
        Self::new(len + 1, vec![0], BitSet::from_iter([len]), &Vec::from_iter(edges))
    }

    /// Whether `follower` accepts any of its paths.
    pub fn meets(&self, follower: impl Follower, budget: &mut Budget) -> Result<bool, Limit> {
        Ok(Exploration::default()
            .accepted(&mut Product::new(&mut Walked(self, budget), follower))?
            .is_some())
    }
}
