//! Making a Büchi automaton smaller by simulation, forwards and backwards (Somenzi and Bloem, 2000).

use super::Generalised;
use crate::automaton::{Cycles, Marks, NOTHING_MET, Nfa, State};
use crate::base::{Budget, Limit};
use crate::logic::predicates::{Predicate, Predicates};

/// With more edges than this, only states that move alike are joined.
const MOST_SIMULATED: usize = 20_000;
const MOST_SIMULATED_STATES: usize = 2000;

pub(super) struct Reducer<'a> {
    pub predicates: &'a mut Predicates,
    pub budget: &'a mut Budget,
}

/// Whether one state is simulated by another.
struct Order(usize, Vec<bool>);

impl Order {
    fn holds(&self, lower: State, upper: State) -> bool {
        self.1[lower as usize * self.0 + upper as usize]
    }
}

impl Reducer<'_> {
    pub fn generalised(&mut self, nfa: &Generalised) -> Result<Generalised, Limit> {
        let mut nfa = with_fewest_conditions(&nfa.fair_part());
        loop {
            let forwards = with_fewest_conditions(&self.simulated(&nfa)?);
            let smaller = with_fewest_conditions(&self.simulated_backwards(&forwards)?);
            if smaller.len() == nfa.len() {
                return Ok(smaller);
            }
            nfa = smaller;
        }
    }

    pub fn buchi(&mut self, nfa: &Generalised) -> Result<Nfa<Predicate>, Limit> {
        let mut nfa = nfa.buchi(self.budget)?.marked();
        loop {
            let smaller = self.simulated(&nfa)?;
            if std::mem::replace(&mut nfa, smaller).len() == nfa.len() {
                break;
            }
        }
        let mut buchi = nfa.relabeled(|(predicate, _)| [predicate]);
        buchi.finals =
            nfa.all_edges().filter(|edge| edge.1.1 == 0).map(|edge| edge.0 as usize).collect();
        Ok(buchi)
    }

    /// Edges that differ only in their predicates become one.
    pub fn gathered(
        &mut self,
        states: usize,
        mut edges: Vec<(State, (Predicate, Marks), State)>,
    ) -> Generalised {
        edges.retain(|edge| edge.1.0 != Predicate::FALSE);
        edges.sort_unstable_by_key(|&(from, (_, unmet), to)| (from, to, unmet));
        edges.dedup_by(|later, kept| {
            (later.0, later.1.1, later.2) == (kept.0, kept.1.1, kept.2) && {
                kept.1.0 = self.predicates.or(kept.1.0, later.1.0);
                true
            }
        });
        Nfa::new(states, vec![0], Default::default(), &edges)
    }

    /// What is left of an edge's predicate, where none of `others` that is as good can be taken.
    fn unmatched(
        &mut self,
        ((mut predicate, unmet), to): ((Predicate, Marks), State),
        others: &[((Predicate, Marks), State)],
        is_as_good: impl Fn(State, State, bool, bool) -> bool,
    ) -> Predicate {
        for &((theirs, also_unmet), next) in others {
            if is_as_good(to, next, also_unmet & !unmet == 0, also_unmet == unmet) {
                predicate = self.predicates.minus(predicate, theirs);
                if predicate == Predicate::FALSE {
                    break;
                }
            }
        }
        predicate
    }

    /// An edge that `is_free` lies on no cycle, so its marks do not matter.
    fn order(
        &mut self,
        nfa: &Generalised,
        is_free: impl Fn(State, State) -> bool,
    ) -> Result<Order, Limit> {
        let pairs = nfa.states().flat_map(|lower| {
            nfa.states().map(move |upper| !nfa.is_final(lower) || nfa.is_final(upper))
        });
        let (mut order, mut has_changed) = (Order(nfa.len(), pairs.collect()), true);
        while std::mem::take(&mut has_changed) {
            for (lower, upper) in
                nfa.states().rev().flat_map(|lower| nfa.states().map(move |upper| (lower, upper)))
            {
                if lower == upper || !order.holds(lower, upper) {
                    continue;
                }
                let is_as_good = |to, next, meets_all: bool, _| {
                    order.holds(to, next)
                        && (meets_all || is_free(lower, to) || is_free(upper, next))
                };
                let (own, others) = (nfa.edges_of(lower), nfa.edges_of(upper));
                if own
                    .iter()
                    .any(|&edge| self.unmatched(edge, others, is_as_good) != Predicate::FALSE)
                {
                    (order.1[lower as usize * order.0 + upper as usize], has_changed) =
                        (false, true);
                }
                self.budget.spend(own.len() + others.len())?;
            }
            self.budget.hold(self.predicates.memory())?;
        }
        Ok(order)
    }

    /// Joins the states that simulate each other, each to the first of them, and drops the edges that a better one covers.
    fn directly(&mut self, nfa: &Generalised) -> Result<Generalised, Limit> {
        let direct = self.order(nfa, |_, _| false)?;
        let stand_in = |state| {
            nfa.states()
                .find(|&other| direct.holds(state, other) && direct.holds(other, state))
                .unwrap_or(state)
        };
        let stand_ins = Vec::from_iter(nfa.states().map(stand_in));
        let edges = nfa.all_edges().map(|(from, label, to)| (from, label, stand_ins[to as usize]));
        let joined = self.gathered(nfa.len(), edges.collect());
        Ok(self.pruned(&joined, |_, to, next, meets_all, is_same| {
            meets_all && direct.holds(to, next) && !(is_same && to == next)
        }))
    }

    fn simulated_backwards(&mut self, nfa: &Generalised) -> Result<Generalised, Limit> {
        if is_large(nfa) {
            return Ok(nfa.clone());
        }
        let mut smaller = self.directly(&nfa.reversed())?.reversed();
        smaller.starts = vec![0];
        Ok(smaller.fair_part())
    }

    fn simulated(&mut self, nfa: &Generalised) -> Result<Generalised, Limit> {
        if is_large(nfa) {
            let merged = nfa.merged().redirected(|state| state);
            return Ok(self.gathered(merged.len(), merged.all_edges().collect()));
        }
        let nfa = self.directly(nfa)?.redirected(|state| state);

        // Where a path can never come back, it is enough that the words are the same, or more.
        let depths = nfa.components(|_| true);
        let is_below = |one: State, other: State| depths[one as usize] < depths[other as usize];
        let words = self.order(&nfa, |from, to| is_below(to, from))?;
        let are_equal = |one, other| words.holds(one, other) && words.holds(other, one);
        let deepest = |state| {
            nfa.states()
                .filter(|&other| is_below(other, state) && are_equal(state, other))
                .min_by_key(|&other| depths[other as usize])
        };
        let stand_ins = Vec::from_iter(nfa.states().map(|state| deepest(state).unwrap_or(state)));
        if nfa.states().ne(stand_ins.iter().copied()) {
            let moved = nfa.redirected(|state| stand_ins[state as usize]);
            return Ok(self.gathered(moved.len(), moved.all_edges().collect()));
        }
        Ok(self
            .pruned(&nfa, |from, to, next, _, _| {
                is_below(next, from) && words.holds(to, next) && !words.holds(next, to)
            })
            .redirected(|state| state))
    }

    /// No edge is taken where a better one can be.
    fn pruned(
        &mut self,
        nfa: &Generalised,
        is_better: impl Fn(State, State, State, bool, bool) -> bool,
    ) -> Generalised {
        let edges = nfa.all_edges().map(|(from, label, to)| {
            let left =
                self.unmatched((label, to), nfa.edges_of(from), |to, next, meets_all, is_same| {
                    is_better(from, to, next, meets_all, is_same)
                });
            (from, (left, label.1), to)
        });
        let edges = edges.collect();
        self.gathered(nfa.len(), edges)
    }
}

fn is_large(nfa: &Generalised) -> bool {
    nfa.edge_count() > MOST_SIMULATED || nfa.len() > MOST_SIMULATED_STATES
}

/// Each component numbers its own conditions, without those that are met whenever another is. An edge
/// on no fair cycle meets nothing.
fn with_fewest_conditions(nfa: &Generalised) -> Generalised {
    let cycles = Cycles::of(nfa);
    let inside = |from: State, to| {
        cycles
            .around(from)
            .filter(|_| cycles.are_together(from, to))
            .map(|_| cycles.components[from as usize] as usize)
    };
    let bits = |marks: Marks| {
        (0..Marks::BITS - marks.leading_zeros()).filter(move |bit| marks >> bit & 1 == 1)
    };
    let mut labels = vec![Vec::new(); cycles.conditions.len()];
    for (from, (_, unmet), to) in nfa.all_edges() {
        inside(from, to).into_iter().for_each(|component| labels[component].push(unmet));
    }
    let needed = |(all, labels): (&Option<Marks>, &Vec<Marks>)| {
        bits(all.unwrap_or(0)).fold(all.unwrap_or(0), |kept, bit| {
            let unmet_with_it = labels
                .iter()
                .filter(|&unmet| unmet >> bit & 1 == 1)
                .fold(kept, |common, unmet| common & unmet);
            if unmet_with_it == 1 << bit { kept } else { kept & !(1 << bit) }
        })
    };
    let needed = Vec::from_iter(cycles.conditions.iter().zip(&labels).map(needed));
    let edges = nfa.all_edges().map(|(from, (predicate, unmet), to)| {
        let renumbered = |component: usize| {
            bits(needed[component]).zip(0..).map(|(old, new)| (unmet >> old & 1) << new).sum()
        };
        (from, (predicate, inside(from, to).map_or(NOTHING_MET, renumbered)), to)
    });
    Nfa::new(nfa.len(), nfa.starts.clone(), Default::default(), &Vec::from_iter(edges))
}
