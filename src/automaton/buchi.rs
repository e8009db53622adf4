//! From any number of conditions on edges to one set of final states, which a path must visit for ever.

use super::cycles::{Cycles, Marks, NOTHING_MET, ONCE};
use super::endless::Marked;
use super::{Nfa, State};
use crate::base::{Budget, Limit, OrderedSet};

impl Nfa<Marked> {
    /// The same endless words, with no silent edge.
    pub fn without_silence(&self, budget: &mut Budget) -> Result<Self, Limit> {
        let joined = |one: Marks, other: Marks| (one & other) | ((one | other) & ONCE);
        let mut edges = Vec::new();
        for from in self.states() {
            let (mut reached, mut next) = (OrderedSet::from_iter([(from, NOTHING_MET)]), 0);
            while let Some(&(state, before)) = reached.get_index(next) {
                for &((label, unmet), to) in self.edges_of(state) {
                    match label.letter() {
                        Some(_) => edges.push((from, (label, joined(before, unmet)), to)),
                        None => reached.extend([(to, joined(before, unmet))]),
                    }
                }
                budget.spend(1 + self.edges_of(state).len())?;
                next += 1;
            }
            budget.hold(3 * size_of_val(&edges[..]))?;
        }
        Ok(Self::new(self.len(), self.starts.clone(), Default::default(), &edges))
    }
}

impl<L: Copy + Ord> Nfa<(L, Marks)> {
    /// The same endless words, with only the starts and the states on the way to a fair cycle.
    pub fn fair_part(&self) -> Self {
        let (mut nfa, cycles) = (self.clone(), Cycles::of(self));
        nfa.finals = self
            .states()
            .filter(|&state| cycles.around(state).is_some())
            .map(|state| state as usize)
            .collect();
        nfa = nfa.trimmed();
        nfa.finals = Default::default();
        nfa
    }

    /// If an edge that may not repeat lies on a cycle, a path guesses when it is past all such.
    fn repeatable(&self) -> Self {
        let components = self.components(|_| true);
        let on_a_cycle = |(from, (_, unmet), to): (State, (L, Marks), State)| {
            unmet & ONCE != 0 && components[from as usize] == components[to as usize]
        };
        if !self.all_edges().any(on_a_cycle) {
            return self.clone();
        }
        let (base, mut edges) = (self.len() as State, Vec::new());
        for (from, (label, unmet), to) in self.all_edges() {
            edges.push((from, (label, NOTHING_MET), to));
            if unmet & ONCE == 0 {
                edges.extend([from, base + from].map(|from| (from, (label, unmet), base + to)));
            }
        }
        Self::new(2 * self.len(), self.starts.clone(), Default::default(), &edges)
    }

    /// A state gets a copy for each condition of its component that a path can be waiting for, and a
    /// final one for having met them all.
    pub fn buchi(&self, budget: &mut Budget) -> Result<Nfa<L>, Limit> {
        let nfa = self.repeatable().fair_part();
        let cycles = Cycles::of(&nfa);
        let entered =
            |state: State| (state, if cycles.around(state).is_some() { 0 } else { NOTHING_MET });
        let mut copies: OrderedSet<(State, Marks)> =
            nfa.starts.iter().map(|&start| entered(start)).collect();
        let (starts, mut edges, mut from) = (copies.len() as State, Vec::new(), 0);
        while let Some(&(state, owed)) = copies.get_index(from as usize) {
            for &((label, unmet), to) in nfa.edges_of(state) {
                let copy = match cycles.around(state).filter(|_| cycles.are_together(state, to)) {
                    Some(all) => {
                        let owed = if owed == 0 { all } else { owed };
                        // The conditions are met in order, as far as the first that is not.
                        (to, owed & Marks::MAX.unbounded_shl((owed & unmet).trailing_zeros()))
                    }
                    None => entered(to),
                };
                edges.push((from, label, copies.insert_full(copy).0 as State));
            }
            budget.spend(1 + nfa.edges_of(state).len())?;
            budget.hold(4 * size_of_val(&edges[..]))?;
            from += 1;
        }
        let finals = (0..copies.len()).filter(|&copy| copies[copy].1 == 0);
        let all = Nfa::new(copies.len(), Vec::from_iter(0..starts), finals.collect(), &edges);
        // The copies of a state have the same words, so an edge may as well lead to the deepest.
        let (depths, mut deepest) = (all.components(|_| true), vec![None; nfa.len()]);
        for copy in all.states().rev() {
            let known = deepest[copies[copy as usize].0 as usize].get_or_insert(copy);
            *known = std::cmp::min_by_key(copy, *known, |&copy| depths[copy as usize]);
        }
        Ok(all.redirected(|copy| {
            let deepest = deepest[copies[copy as usize].0 as usize].unwrap_or(copy);
            if depths[deepest as usize] < depths[copy as usize] { deepest } else { copy }
        }))
    }
}
