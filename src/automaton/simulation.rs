//! Determinising with the states left out that another in their subset simulates.
//!
//! Of many running deadlines only the nearest or the farthest matters. Plain subsets would list every
//! combination of them before minimising could tell.

use bit_set::BitSet;

use super::{Label, Nfa, On, State};
use crate::base::{Budget, Letter, Limit};

/// Past this many edges squared, over the letters, no state is left out.
const MOST_WORK: usize = 1_000_000_000;

/// The pairs in which the second cannot follow the first step for step.
struct Outdone {
    pairs: BitSet,
    states: usize,
}

impl Outdone {
    fn has(&self, first: State, second: State) -> bool {
        self.pairs.contains(first as usize * self.states + second as usize)
    }

    fn add(&mut self, first: State, second: State) -> bool {
        self.pairs.insert(first as usize * self.states + second as usize)
    }

    fn of(nfa: &Nfa, budget: &mut Budget) -> Result<Self, Limit> {
        let (backwards, mut pending) = (nfa.reversed(), Vec::new());
        let mut outdone = Self { pairs: BitSet::new(), states: nfa.len() };
        let on = |label: Label| label.letter().map_or(On::Silent, On::Event);
        for (first, second) in
            nfa.states().flat_map(|first| nfa.states().map(move |second| (first, second)))
        {
            let lacks = |&(label, _): &(Label, State)| nfa.edges_on(second, on(label)).is_empty();
            let is_worse = (nfa.is_final(first) && !nfa.is_final(second))
                || nfa.edges_of(first).iter().any(lacks);
            pending.extend((is_worse && outdone.add(first, second)).then_some((first, second)));
            budget.spend(1)?;
            while let Some((target, follower)) = pending.pop() {
                for &(label, second) in backwards.edges_of(follower) {
                    let sources = backwards.edges_on(target, on(label));
                    let answers = nfa.edges_on(second, on(label));
                    budget.spend(1 + sources.len())?;
                    if !sources.is_empty() && answers.iter().all(|edge| outdone.has(target, edge.1))
                    {
                        let pairs = sources.iter().map(|edge| (edge.1, second));
                        pending.extend(pairs.filter(|&(first, second)| outdone.add(first, second)));
                    }
                }
            }
        }
        Ok(outdone)
    }
}

impl Nfa {
    /// The minimal DFA with an edge for every letter. There must be no silent edges.
    pub fn minimal(&self, letters: usize, budget: &mut Budget) -> Result<Self, Limit> {
        let nfa = self.trimmed().merged();
        let is_deterministic =
            nfa.states().all(|state| nfa.edges_of(state).is_sorted_by(|a, b| a.0 < b.0));
        let is_small =
            nfa.edge_count().max(nfa.len() * letters).saturating_pow(2) / letters < MOST_WORK;
        let outdone =
            (is_small && !is_deterministic).then(|| Outdone::of(&nfa, budget)).transpose()?;
        let mut members = 0;
        let next = |subset: &Vec<State>, letter: Letter, budget: &mut Budget| {
            let edges = subset.iter().flat_map(|&state| nfa.edges_on(state, On::Event(letter)));
            let mut targets: Vec<State> = edges.map(|edge| edge.1).collect();
            targets.sort_unstable();
            targets.dedup();
            if let Some(outdone) = &outdone {
                let mut kept: Vec<State> = Vec::new();
                for &target in &targets {
                    if kept.iter().all(|&other| outdone.has(target, other)) {
                        kept.retain(|&other| outdone.has(other, target));
                        kept.push(target);
                    }
                }
                targets = kept;
            }
            members += targets.len();
            budget.spend(targets.len())?;
            budget.hold(4 * members / letters)?;
            Ok([targets])
        };
        let is_final = |subset: &Vec<State>| subset.iter().any(|&state| nfa.is_final(state));
        Ok(Self::described(nfa.starts.clone(), letters, budget, next, is_final)?.merged())
    }
}
