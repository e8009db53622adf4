//! A counter automaton with all its states listed. With no counters it is a plain NFA or DFA.

use std::hash::Hash;

use super::{Edge, Guard, Update, Values, apply};
use crate::automaton::{Label, Nfa, State, coarsest_stable};
use crate::base::{Letter, Limit, OrderedMap, OrderedSet};

/// One control state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Control<Target = usize> {
    pub name: Option<String>,
    /// The guard under which it is final, if it can be.
    pub finish: Option<Guard>,
    pub edges: Vec<Edge<Target>>,
}

/// State 0 is the start.
#[derive(Clone, Debug)]
pub(crate) struct CounterSystem {
    pub initial: Update,
    pub states: Vec<Control>,
}

/// An edge, as its source and its place among that state's edges.
pub(crate) type EdgeId = (usize, usize);

impl<Target> Edge<Target> {
    fn retargeted<New>(self, target: impl FnOnce(Target) -> New) -> Edge<New> {
        Edge {
            label: self.label,
            guard: self.guard,
            update: self.update,
            target: target(self.target),
        }
    }
}

/// The automaton's only start must be its state 0.
impl From<&Nfa> for CounterSystem {
    fn from(nfa: &Nfa) -> Self {
        let edge = |&(label, to): &(Label, State)| Edge {
            label,
            guard: Guard::default(),
            update: Update::new(),
            target: to as usize,
        };
        let control = |state| Control {
            name: None,
            finish: nfa.is_final(state).then(Guard::default),
            edges: nfa.edges_of(state).iter().map(edge).collect(),
        };
        Self { initial: Update::new(), states: nfa.states().map(control).collect() }
    }
}

impl CounterSystem {
    /// Lists what `start` leads to; `None` if that is more than `most` states.
    pub fn explore<Shape: Clone + Eq + Hash>(
        (start, initial): (Shape, Update),
        most: usize,
        mut describe: impl FnMut(Shape) -> Result<Control<Shape>, Limit>,
    ) -> Result<Option<Self>, Limit> {
        let mut found = OrderedSet::from_iter([start]);
        let mut states = Vec::new();
        while let Some(state) = found.get_index(states.len()).cloned() {
            let Control { name, finish, edges } = describe(state)?;
            let edges = edges
                .into_iter()
                .map(|edge| edge.retargeted(|target| found.insert_full(target).0))
                .collect();
            states.push(Control { name, finish, edges });
            if found.len() > most {
                return Ok(None);
            }
        }
        Ok(Some(Self { initial, states }))
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge<usize>> {
        self.states.iter().flat_map(|state| &state.edges)
    }

    /// Joins the states that have one name and behave alike.
    pub fn merged(mut self) -> Self {
        let (mut effects, mut edges) = (OrderedSet::default(), Vec::new());
        for (from, state) in (0..).zip(&self.states) {
            for edge in &state.edges {
                edges.push((
                    from,
                    effects.insert_full((edge.label, &edge.guard, &edge.update)).0,
                    edge.target as State,
                ));
            }
        }
        let graph = Nfa::new(self.states.len(), Vec::new(), Default::default(), &edges);
        let kind =
            |state: State| (&self.states[state as usize].name, &self.states[state as usize].finish);
        let blocks = coarsest_stable(&graph, kind);
        let mut states = Vec::new();
        for (mut state, &block) in self.states.drain(..).zip(&blocks) {
            if block as usize == states.len() {
                state.edges.iter_mut().for_each(|edge| edge.target = blocks[edge.target] as usize);
                state.edges.sort_unstable();
                state.edges.dedup();
                states.push(state);
            }
        }
        Self { states, ..self }
    }

    /// Edges that spell `word`, ending in a final state if any do. If a search of `most`
    /// configurations finds none, they spell as much of it as they can.
    pub fn longest_path(&self, word: &[Letter], most: usize) -> Vec<EdgeId> {
        type Configuration = (usize, usize, Values);
        let mut arrivals: OrderedMap<Configuration, Option<(usize, EdgeId)>> =
            OrderedMap::default();
        arrivals.insert((0, 0, apply(&self.initial, &[])), None);
        let (mut next, mut end, mut furthest) = (0, 0, 0);
        while let Some(((read, state, values), _)) =
            arrivals.get_index(next).filter(|_| next < most)
        {
            let (read, state, values) = (*read, *state, values.clone());
            if read == word.len()
                && self.states[state].finish.as_ref().is_some_and(|guard| guard.holds(&values))
            {
                end = next;
                break;
            }
            if read > furthest {
                (end, furthest) = (next, read);
            }
            for (index, edge) in self.states[state]
                .edges
                .iter()
                .enumerate()
                .filter(|(_, edge)| edge.guard.holds(&values))
            {
                let read = match edge.label {
                    Label::Silent(_) => read,
                    Label::Event(letter) if word.get(read) == Some(&letter) => read + 1,
                    Label::Event(_) => continue,
                };
                arrivals
                    .entry((read, edge.target, apply(&edge.update, &values)))
                    .or_insert(Some((next, (state, index))));
            }
            next += 1;
        }
        let backwards = std::iter::successors(arrivals[end], |&(earlier, _)| arrivals[earlier]);
        let mut path: Vec<EdgeId> = backwards.map(|(_, edge)| edge).collect();
        path.reverse();
        path
    }
}
