//! The search for cycles: strongly connected components (Tarjan, 1972), and the fair ones among them.

use super::{Nfa, State};
use crate::base::OrderedMap;

/// The conditions that an edge leaves unmet. An endless path is fair if it meets each again and again.
pub(crate) type Marks = u64;

/// A fair path takes edges with this mark only finitely often.
pub(crate) const ONCE: Marks = 1 << 63;
pub(crate) const NOTHING_MET: Marks = !ONCE;

/// A path, and then a cycle for ever. With no cycle, the path ends in a final state.
pub(crate) struct Lasso<L> {
    pub start: State,
    pub stem: Vec<(L, State)>,
    pub cycle: Vec<(L, State)>,
}

impl<L: Copy + Ord> Nfa<L> {
    /// A number for each state's component, such that no edge leads to a higher one. Edges to states
    /// that are not listed yet are passed over.
    pub fn components(&self, may_use: impl Fn(L) -> bool) -> Vec<u32> {
        const UNSEEN: u32 = u32::MAX;
        let (mut lowest, mut components) = (vec![UNSEEN; self.len()], vec![UNSEEN; self.len()]);
        let (mut open, mut calls, mut count) = (Vec::new(), Vec::new(), 0);
        for root in self.states() {
            let mut entering = (lowest[root as usize] == UNSEEN).then_some(root as usize);
            loop {
                if let Some(state) = entering.take() {
                    lowest[state] = open.len() as u32;
                    calls.push((state, open.len(), self.edges_of(state as State)));
                    open.push(state);
                }
                let Some((state, depth, edges)) = calls.last_mut() else { break };
                if let [(label, to), rest @ ..] = *edges {
                    let to = *to as usize;
                    match lowest.get(to).filter(|_| may_use(*label)) {
                        Some(&UNSEEN) => {
                            entering = Some(to);
                            continue;
                        }
                        Some(&low) if components[to] == UNSEEN => {
                            lowest[*state] = low.min(lowest[*state])
                        }
                        _ => {}
                    }
                    *edges = rest;
                    continue;
                }
                if lowest[*state] as usize == *depth {
                    open.drain(*depth..).for_each(|member| components[member] = count);
                    count += 1;
                }
                calls.pop();
            }
        }
        components
    }

    /// A shortest path of one or more edges, with the state that it starts from.
    pub fn path(
        &self,
        starts: &[State],
        may_use: impl Fn(L, State) -> bool,
        is_last: impl Fn(L, State) -> bool,
    ) -> Option<(State, Vec<(L, State)>)> {
        let mut arrivals: OrderedMap<State, Option<(usize, L)>> =
            starts.iter().map(|&start| (start, None)).collect();
        let mut next = 0;
        while let Some((&from, _)) = arrivals.get_index(next) {
            let edges = if (from as usize) < self.len() { self.edges_of(from) } else { &[] };
            for &(label, to) in edges.iter().filter(|edge| may_use(edge.0, edge.1)) {
                if is_last(label, to) {
                    let mut path = vec![(label, to)];
                    while let Some((&state, &Some((earlier, label)))) = arrivals.get_index(next) {
                        path.push((label, state));
                        next = earlier;
                    }
                    path.reverse();
                    return Some((*arrivals.get_index(next)?.0, path));
                }
                arrivals.entry(to).or_insert(Some((next, label)));
            }
            next += 1;
        }
        None
    }

    /// A shortest path from a start, which may have no edge.
    pub fn way_to(&self, is_goal: impl Fn(State) -> bool) -> Option<Lasso<L>> {
        let at_once =
            self.starts.iter().find(|&&start| is_goal(start)).map(|&start| (start, Vec::new()));
        let (start, stem) =
            at_once.or_else(|| self.path(&self.starts, |_, _| true, |_, to| is_goal(to)))?;
        Some(Lasso { start, stem, cycle: Vec::new() })
    }
}

/// The components of the edges that may repeat.
pub(crate) struct Cycles {
    pub components: Vec<u32>,
    /// For each, what some edge within it leaves unmet; `None` if it has no fair cycle.
    pub conditions: Vec<Option<Marks>>,
}

impl Cycles {
    pub fn of<L: Copy + Ord>(nfa: &Nfa<(L, Marks)>) -> Self {
        let components = nfa.components(|(_, unmet)| unmet & ONCE == 0);
        let mut marks = vec![
            (ONCE | NOTHING_MET, 0);
            components.iter().max().map_or(0, |&last| last as usize + 1)
        ];
        for (from, (_, unmet), to) in nfa.all_edges() {
            if unmet & ONCE == 0 && components.get(to as usize) == Some(&components[from as usize])
            {
                let (by_all, by_some) = &mut marks[components[from as usize] as usize];
                (*by_all, *by_some) = (*by_all & unmet, *by_some | unmet);
            }
        }
        let conditions =
            marks.into_iter().map(|(by_all, by_some)| (by_all == 0).then_some(by_some));
        Self { components, conditions: conditions.collect() }
    }

    /// The conditions of the fair component that a state is in, if it is in one.
    pub fn around(&self, state: State) -> Option<Marks> {
        self.conditions[*self.components.get(state as usize)? as usize]
    }

    pub fn are_together(&self, one: State, other: State) -> bool {
        self.components.get(one as usize) == self.components.get(other as usize)
    }
}

impl<L: Copy + Ord> Nfa<(L, Marks)> {
    /// The same graph, in which a state is final if a path from it ends in one, or is endless and fair.
    pub fn promises(&self) -> Nfa<L> {
        let cycles = Cycles::of(self);
        let goals =
            self.states().filter(|&state| self.is_final(state) || cycles.around(state).is_some());
        let mut nfa = self.relabeled(|(label, _)| [label]);
        nfa.finals = goals.map(|state| state as usize).collect();
        nfa.finals = nfa.live();
        nfa
    }

    /// A shortest way to a fair component, and a short fair cycle in it.
    pub fn fair_lasso(&self) -> Option<Lasso<(L, Marks)>> {
        let cycles = Cycles::of(self);
        cycles.conditions.iter().find(|conditions| conditions.is_some())?;
        let mut lasso = self.way_to(|state| cycles.around(state).is_some())?;
        let entry = lasso.stem.last().map_or(lasso.start, |edge| edge.1);
        let is_inside =
            |(_, unmet): (L, Marks), to| unmet & ONCE == 0 && cycles.are_together(entry, to);
        let (mut here, mut owed) = (entry, cycles.around(entry)?);
        while owed != 0 || here != entry || lasso.cycle.is_empty() {
            let is_last = |(_, unmet): (L, Marks), to| {
                if owed == 0 { to == entry } else { owed & !unmet != 0 }
            };
            for edge @ ((_, unmet), to) in self.path(&[here], is_inside, is_last)?.1 {
                (here, owed) = (to, owed & unmet);
                lasso.cycle.push(edge);
            }
        }
        Some(lasso)
    }
}
