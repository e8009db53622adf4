//! An automaton with all its states and edges listed.

use std::collections::VecDeque;

use bit_set::BitSet;

use super::partition::coarsest_stable;
use super::{Automaton, Label, On};
use crate::base::{Limit, OrderedSet};

pub(crate) type State = u32;

#[derive(Clone, Debug)]
pub(crate) struct Nfa<L = Label> {
    pub starts: Vec<State>,
    pub finals: BitSet,
    /// The edges of state `s` are `edges[offsets[s]..offsets[s + 1]]`, sorted.
    offsets: Vec<u32>,
    edges: Vec<(L, State)>,
}

impl<L: Copy + Ord> Nfa<L> {
    /// Takes the edges in any order, and drops repeats. Linear but for sorting each state's own.
    pub fn new(
        state_count: usize,
        starts: Vec<State>,
        finals: BitSet,
        listed: &[(State, L, State)],
    ) -> Self {
        let mut ends = vec![0; state_count + 1];
        listed.iter().for_each(|&(from, ..)| ends[from as usize + 1] += 1);
        (0..state_count).for_each(|state| ends[state + 1] += ends[state]);
        let mut grouped: Vec<(L, State)> =
            listed.iter().map(|&(_, label, to)| (label, to)).collect();
        for &(from, label, to) in listed {
            grouped[ends[from as usize]] = (label, to);
            ends[from as usize] += 1;
        }
        let mut nfa =
            Self { starts, finals, offsets: vec![0], edges: Vec::with_capacity(listed.len()) };
        let mut start = 0;
        for &end in &ends[..state_count] {
            let own = &mut grouped[std::mem::replace(&mut start, end)..end];
            own.sort_unstable();
            nfa.edges.extend(own.chunk_by(|a, b| a == b).map(|same| same[0]));
            nfa.offsets.push(nfa.edges.len() as u32);
        }
        nfa.starts.sort_unstable();
        nfa.starts.dedup();
        nfa
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn states(&self) -> std::ops::Range<State> {
        0..self.len() as State
    }

    pub fn is_final(&self, state: State) -> bool {
        self.finals.contains(state as usize)
    }

    pub fn edges_of(&self, state: State) -> &[(L, State)] {
        &self.edges
            [self.offsets[state as usize] as usize..self.offsets[state as usize + 1] as usize]
    }

    pub fn all_edges(&self) -> impl Iterator<Item = (State, L, State)> {
        self.states()
            .flat_map(|from| self.edges_of(from).iter().map(move |&(label, to)| (from, label, to)))
    }

    /// Each edge becomes one for each of its label's images.
    pub fn relabeled<New: Copy + Ord, Images: IntoIterator<Item = New>>(
        &self,
        mut images: impl FnMut(L) -> Images,
    ) -> Nfa<New> {
        let (starts, finals) = (self.starts.clone(), self.finals.clone());
        let mut nfa =
            Nfa { starts, finals, offsets: vec![0], edges: Vec::with_capacity(self.edges.len()) };
        let mut own = Vec::new();
        for state in self.states() {
            own.extend(
                self.edges_of(state)
                    .iter()
                    .flat_map(|&(label, to)| images(label).into_iter().map(move |new| (new, to))),
            );
            nfa.push_state(&mut own);
        }
        nfa
    }

    /// Adds a state with these edges, and leaves `edges` empty.
    pub(super) fn push_state(&mut self, edges: &mut Vec<(L, State)>) {
        edges.sort_unstable();
        edges.dedup();
        self.edges.append(edges);
        self.offsets.push(self.edges.len() as u32);
    }

    /// Both automata as one. The states of `other` are numbered after those of this one.
    pub fn beside(mut self, other: &Self) -> Self {
        let (base, edge_base) = (self.len() as State, self.edges.len() as u32);
        self.starts.extend(other.starts.iter().map(|start| base + start));
        self.finals.extend(other.finals.iter().map(|state| base as usize + state));
        self.edges.extend(other.edges.iter().map(|&(label, to)| (label, base + to)));
        self.offsets.extend(other.offsets[1..].iter().map(|offset| edge_base + offset));
        self
    }

    /// Where `label` leads from `state`, if the automaton is deterministic.
    pub fn after(&self, state: State, label: L) -> Option<State> {
        let edges = self.edges_of(state);
        edges.binary_search_by_key(&label, |edge| edge.0).ok().map(|at| edges[at].1)
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The states that lead to a final one.
    pub fn live(&self) -> BitSet {
        self.reversed().reachable().map(|state| state as usize).collect()
    }

    pub fn reversed(&self) -> Self {
        let mut edges = Vec::with_capacity(self.edges.len());
        self.all_edges().for_each(|(from, label, to)| edges.push((to, label, from)));
        let starts = self.finals.iter().map(|state| state as State).collect();
        Self::new(
            self.len(),
            starts,
            self.starts.iter().map(|&state| state as usize).collect(),
            &edges,
        )
    }

    /// These states and all that they lead to, nearest first.
    pub fn reachable_from(
        &self,
        seeds: impl IntoIterator<Item = State>,
    ) -> impl Iterator<Item = State> {
        let mut seen = BitSet::new();
        let mut pending: VecDeque<State> =
            seeds.into_iter().filter(|&state| seen.insert(state as usize)).collect();
        std::iter::from_fn(move || {
            let state = pending.pop_front()?;
            pending.extend(
                self.edges_of(state)
                    .iter()
                    .map(|edge| edge.1)
                    .filter(|&to| seen.insert(to as usize)),
            );
            Some(state)
        })
    }

    fn reachable(&self) -> impl Iterator<Item = State> {
        self.reachable_from(self.starts.iter().copied())
    }

    /// The same words, with only the starts and the states that lie on the way to one.
    pub fn trimmed(&self) -> Self {
        let live = self.live();
        let kept = self.reachable().filter(|state| {
            live.contains(*state as usize) || self.starts.binary_search(state).is_ok()
        });
        let mut numbers = vec![None; self.len()];
        let count =
            kept.zip(0..).map(|(state, number)| numbers[state as usize] = Some(number)).count();
        self.renumbered(count, |state| numbers[state as usize], |to| live.contains(to as usize))
    }

    /// Joins the states that can mimic one another step for step, which keeps words and runs. A
    /// trimmed DFA becomes the minimal one.
    pub fn merged(&self) -> Self {
        self.quotient(&coarsest_stable(self, |state| self.is_final(state)))
    }

    /// One state for each block.
    pub fn quotient(&self, blocks: &[u32]) -> Self {
        let count = blocks.iter().max().map_or(0, |&last| last as usize + 1);
        self.renumbered(count, |state| Some(blocks[state as usize]), |_| true)
    }

    /// With each start and each edge led to the state that stands in for its target, and only what can
    /// then be reached.
    pub fn redirected(&self, stand_in: impl Fn(State) -> State) -> Self {
        let mut kept = OrderedSet::from_iter(self.starts.iter().map(|&start| stand_in(start)));
        let (mut nfa, mut own) =
            (Self::new(0, Vec::from_iter(0..kept.len() as State), BitSet::new(), &[]), Vec::new());
        while let Some(&state) = kept.get_index(nfa.len()) {
            nfa.finals.extend(self.is_final(state).then_some(nfa.len()));
            own.extend(
                self.edges_of(state)
                    .iter()
                    .map(|&(label, to)| (label, kept.insert_full(stand_in(to)).0 as State)),
            );
            nfa.push_state(&mut own);
        }
        nfa
    }

    fn renumbered(
        &self,
        count: usize,
        number: impl Fn(State) -> Option<State>,
        may_enter: impl Fn(State) -> bool,
    ) -> Self {
        let entering = self.all_edges().filter(|&(.., to)| may_enter(to));
        let edges: Vec<_> = entering
            .filter_map(|(from, label, to)| Some((number(from)?, label, number(to)?)))
            .collect();
        let finals =
            self.finals.iter().filter_map(|state| Some(number(state as State)? as usize)).collect();
        Self::new(
            count,
            self.starts.iter().filter_map(|&state| number(state)).collect(),
            finals,
            &edges,
        )
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.offsets.as_slice()) + size_of_val(self.edges.as_slice())
    }
}

impl Nfa {
    /// Lists what `start` leads to; `None` if that is more than `most` states.
    pub fn explore<A: Automaton>(
        automaton: &mut A,
        start: A::State,
        most: usize,
    ) -> Result<Option<Self>, Limit> {
        let mut found = OrderedSet::from_iter([start]);
        let mut nfa = Self::new(0, vec![0], BitSet::new(), &[]);
        let (mut edges, mut numbered) = (Vec::new(), Vec::new());
        while let Some(state) = found.get_index(nfa.len()) {
            if automaton.is_final(state)? {
                nfa.finals.insert(nfa.len());
            }
            automaton.edges(state, On::Any, &mut edges)?;
            numbered.extend(
                edges.drain(..).map(|(label, to)| (label, found.insert_full(to).0 as State)),
            );
            automaton.budget().spend(1 + numbered.len())?;
            nfa.push_state(&mut numbered);
            let bytes = automaton.memory() + nfa.memory() + 32 * found.len();
            automaton.budget().hold(bytes)?;
            if found.len() > most {
                return Ok(None);
            }
        }
        Ok(Some(nfa))
    }

    pub fn edges_on(&self, state: State, on: On) -> &[(Label, State)] {
        let edges = self.edges_of(state);
        let first = match on {
            On::Any => return edges,
            On::Event(letter) => Label::Event(letter),
            On::Silent => Label::Silent(0),
        };
        let rest = &edges[edges.partition_point(|edge| edge.0 < first)..];
        &rest[..rest.iter().take_while(|edge| on.admits(edge.0)).count()]
    }
}
