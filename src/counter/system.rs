//! A counter automaton with all its states listed. With no counters it is a plain NFA or DFA.

use std::hash::Hash;

use super::{Edge, Guard, Update, Values, apply};
use crate::automaton::Label;
use crate::base::{Letter, Limit, OrderedMap, OrderedSet};

/// One control state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Control<State = usize> {
    pub name: Option<String>,
    /// The guard under which it is final, if it can be.
    pub finish: Option<Guard>,
    pub edges: Vec<Edge<State>>,
}

/// State 0 is the start.
#[derive(Clone, Debug)]
pub(crate) struct CounterSystem {
    pub initial: Update,
    pub states: Vec<Control>,
}

/// An edge, as its source and its place among that state's edges.
pub(crate) type EdgeId = (usize, usize);

impl<State> Edge<State> {
    fn retargeted<New>(self, target: impl FnOnce(State) -> New) -> Edge<New> {
        Edge {
            label: self.label,
            guard: self.guard,
            update: self.update,
            target: target(self.target),
        }
    }
}

impl CounterSystem {
    /// Lists what `start` leads to; `None` if that is more than `most` states.
    pub fn explore<State: Clone + Eq + Hash>(
        (start, initial): (State, Update),
        most: usize,
        mut describe: impl FnMut(State) -> Result<Control<State>, Limit>,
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

    /// Joins the states that have one name and behave alike, by refining a partition until it is
    /// stable. Each round is linear, and a chain of states takes a round for each.
    pub fn merged(self) -> Self {
        let mut blocks = vec![0; self.states.len()];
        let mut block_count = 1;
        loop {
            let mut signatures: OrderedSet<Control> = OrderedSet::default();
            let refined = self.states.iter().map(|state| {
                let mut signature = state.clone();
                signature.edges.iter_mut().for_each(|edge| edge.target = blocks[edge.target]);
                signature.edges.sort_unstable();
                signature.edges.dedup();
                signatures.insert_full(signature).0
            });
            blocks = refined.collect();
            if std::mem::replace(&mut block_count, signatures.len()) == signatures.len() {
                return Self { initial: self.initial, states: signatures.into_iter().collect() };
            }
        }
    }

    /// Drops the edges into states that lead to no final state, whatever the guards say.
    pub fn without_dead_ends(mut self) -> Self {
        let mut sources = vec![Vec::new(); self.states.len()];
        for (source, state) in self.states.iter().enumerate() {
            state.edges.iter().for_each(|edge| sources[edge.target].push(source));
        }
        let mut live = bit_set::BitSet::new();
        let mut pending: Vec<usize> =
            (0..self.states.len()).filter(|&state| self.states[state].finish.is_some()).collect();
        while let Some(state) = pending.pop() {
            if live.insert(state) {
                pending.append(&mut sources[state]);
            }
        }
        self.states
            .iter_mut()
            .for_each(|state| state.edges.retain(|edge| live.contains(edge.target)));
        let reachable = Self::explore((0, self.initial.clone()), usize::MAX, |state| {
            Ok(self.states[state].clone())
        });
        reachable.ok().flatten().unwrap_or(self)
    }

    /// Edges that spell `word`, ending in a final state if any do; `None` if a search of `most`
    /// configurations finds none.
    pub fn path(&self, word: &[Letter], most: usize) -> Option<Vec<EdgeId>> {
        type Configuration = (usize, usize, Values);
        let mut arrivals: OrderedMap<Configuration, Option<(usize, EdgeId)>> =
            OrderedMap::default();
        arrivals.insert((0, 0, apply(&self.initial, &[])), None);
        let (mut next, mut end) = (0, None);
        while let Some(((read, state, values), _)) =
            arrivals.get_index(next).filter(|_| next < most)
        {
            let (read, state, values) = (*read, *state, values.clone());
            if read == word.len() {
                if self.states[state].finish.as_ref().is_some_and(|guard| guard.holds(&values)) {
                    end = Some(next);
                    break;
                }
                end.get_or_insert(next);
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
        let backwards = std::iter::successors(arrivals[end?], |&(earlier, _)| arrivals[earlier]);
        let mut path: Vec<EdgeId> = backwards.map(|(_, edge)| edge).collect();
        path.reverse();
        Some(path)
    }
}
