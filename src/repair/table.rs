//! Edit distance against a small automaton: a row of costs for each event, one for each state.
//!
//! With the distances between all states known, the insertions after an event are one pass of vector
//! minima for each state that the event made cheaper.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Step;
use crate::automaton::{Label, Nfa, State, Watching};
use crate::base::{Alphabet, Letter, Limits};
use crate::flow::{Flow, Stepper, View};

/// Signed, since every vector unit has a minimum for that.
type Cost = i16;

/// More than any cost, and safe to add to one.
const FAR: Cost = Cost::MAX / 2;
const MOST_STATES: usize = 1000;
/// Before minimising, and the work that listing them may take.
const MOST_EXPLORED: usize = 8000;
const MOST_WORK: u64 = 1_500_000;

pub(super) struct Table {
    dfa: Nfa,
    /// For each letter, its edges.
    edges: Vec<Vec<(State, State)>>,
    /// From each state, the fewest events to each other.
    distances: Vec<Vec<Cost>>,
}

impl Table {
    pub fn new(flow: &Flow, alphabet: &Arc<Alphabet>, limits: Limits) -> Option<Self> {
        let mut stepper = Stepper::new(alphabet.clone(), limits);
        stepper.budget.set_horizon(Some(if flow.facts().has_closure { 0 } else { MOST_WORK }));
        let start = stepper.lower(&[flow], View::Words).ok()?[0];
        let dfa =
            stepper.deterministic(start, Watching::Events, MOST_EXPLORED).ok()??.trimmed().merged();
        if dfa.len() > MOST_STATES || dfa.finals.is_empty() {
            return None;
        }
        let mut edges = vec![Vec::new(); alphabet.len()];
        for (from, label, to) in dfa.all_edges() {
            edges[label.letter()?.index()].push((from, to));
        }
        let distances = dfa.states().map(|state| distances_from(&dfa, state)).collect();
        Some(Self { dfa, edges, distances })
    }

    /// `None` if the trace is too long for the costs to fit.
    pub fn align(&self, trace: &[Letter]) -> Option<Vec<Step>> {
        let (width, start) = (self.dfa.len(), *self.dfa.starts.first()? as usize);
        if trace.len() + 2 * MOST_STATES >= FAR as usize {
            return None;
        }
        let mut costs = vec![0; width * (trace.len() + 1)];
        costs[..width].copy_from_slice(&self.distances[start]);
        for (at, letter) in trace.iter().enumerate() {
            let (old, new) = costs[at * width..][..2 * width].split_at_mut(width);
            new.iter_mut().zip(&*old).for_each(|(new, old)| *new = old + 1);
            for &(from, to) in &self.edges[letter.index()] {
                let kept = old[from as usize];
                if kept < new[to as usize] {
                    new.iter_mut()
                        .zip(&self.distances[to as usize])
                        .for_each(|(new, more)| *new = (kept + more).min(*new));
                }
            }
        }
        let rows: Vec<&[Cost]> = costs.chunks(width).collect();
        let mut state = self.dfa.finals.iter().min_by_key(|&state| rows[trace.len()][state])?;
        let mut steps = Vec::new();
        for (at, letter) in trace.iter().enumerate().rev() {
            let (old, cost) = (rows[at], rows[at + 1][state]);
            let leads_here = |edge: &&(State, State)| {
                old[edge.0 as usize] + self.distances[edge.1 as usize][state] == cost
            };
            match self.edges[letter.index()].iter().find(leads_here) {
                Some(&(from, to)) => {
                    steps
                        .extend(self.way(to as usize, state).into_iter().rev().chain([Step::Keep]));
                    state = from as usize;
                }
                None => steps.push(Step::Delete),
            }
        }
        steps.extend(self.way(start, state).into_iter().rev());
        steps.reverse();
        Some(steps)
    }

    /// The fewest insertions from one state to another.
    fn way(&self, mut from: usize, to: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        while from != to
            && let Some(&(Label::Event(letter), next)) = (self.dfa.edges_of(from as State).iter())
                .find(|edge| self.distances[edge.1 as usize][to] < self.distances[from][to])
        {
            steps.push(Step::Insert(letter));
            from = next as usize;
        }
        steps
    }
}

fn distances_from(dfa: &Nfa, source: State) -> Vec<Cost> {
    let (mut distances, mut pending) = (vec![FAR; dfa.len()], VecDeque::from([source]));
    distances[source as usize] = 0;
    while let Some(from) = pending.pop_front() {
        for &(_, to) in dfa.edges_of(from) {
            if distances[to as usize] == FAR {
                distances[to as usize] = distances[from as usize] + 1;
                pending.push_back(to);
            }
        }
    }
    distances
}
