//! The search for a path to a final state. Every question is put to it as an automaton whose final
//! states are the counterexamples.
//!
//! By default it finds a path with the fewest events, level by level. A level is first closed under
//! silent edges, which cost nothing, and its events then lead to the next.

use std::collections::BinaryHeap;
use std::hash::Hash;

use super::{Automaton, Edges, Label, On};
use crate::base::{Limit, Set};

/// Which states are worth a visit.
pub(crate) trait Pruning<A: Automaton> {
    /// Whether `state` could reach a final state sooner than every state admitted so far.
    fn admit(&mut self, automaton: &mut A, state: &A::State) -> bool;

    fn memory(&self) -> usize;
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

    fn memory(&self) -> usize {
        self.0.capacity() * (size_of::<State>() + 2)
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
    pub automaton: A,
    pruning: P,
    starts: Vec<A::State>,
    visits: Vec<Visit<A::State>>,
    edges: Edges<A::State>,
    /// The visits of the last level whose events are still to be followed.
    unexpanded: std::ops::Range<usize>,
    /// The events on the way to the level that is being filled.
    depth: u64,
    /// The first level with a state that had to be passed over.
    first_gap: Option<u64>,
}

/// How a stretch of searching ended.
enum End {
    /// The last visit is to a final state.
    Found,
    Exhausted,
    Paused,
}

impl<A: Automaton, P: Pruning<A>> Search<A, P> {
    /// Silent steps that start copies can fill one level for ever. Past this many in a level, the
    /// rest are passed over so that later levels get their turn.
    const MOST_SILENT_VISITS: usize = 500;

    pub fn new(automaton: A, pruning: P, starts: Vec<A::State>) -> Self {
        Self {
            automaton,
            pruning,
            starts,
            visits: Vec::new(),
            edges: Vec::new(),
            unexpanded: 0..0,
            depth: 0,
            first_gap: None,
        }
    }

    pub fn visited(&self) -> usize {
        self.visits.len()
    }

    /// The final state, once one is found.
    pub fn goal(&self) -> Option<&A::State> {
        self.visits.last().map(|visit| &visit.state)
    }

    pub fn run(&mut self) -> Outcome {
        self.advance(u64::MAX)
            .unwrap_or(Outcome::Stopped { limit: Limit::Unbounded, cleared: None })
    }

    /// Searches on for about this much work; `None` if that settles nothing.
    pub fn advance(&mut self, work: u64) -> Option<Outcome> {
        let pause_at = self.automaton.budget().work().saturating_add(work);
        let end = self.by_levels(pause_at);
        self.outcome(end)
    }

    /// Always goes on from the state of highest priority, and of those from the newest.
    pub fn run_by<Priority: Ord>(
        &mut self,
        mut priority: impl FnMut(&mut A, &A::State) -> Priority,
    ) -> Outcome {
        let mut by_priority = || {
            let (mut pending, mut queued) = (BinaryHeap::new(), 0);
            let mut is_found = self.visit_starts()?;
            while !is_found {
                let new = self.visits.iter().enumerate().skip(queued);
                pending.extend(
                    new.map(|(index, visit)| (priority(&mut self.automaton, &visit.state), index)),
                );
                queued = self.visits.len();
                let Some((_, from)) = pending.pop() else { return Ok(End::Exhausted) };
                is_found = self.expand(from, On::Any, |_| true)?;
            }
            Ok(End::Found)
        };
        let end = by_priority();
        match self.outcome(end) {
            Some(Outcome::Found { path, .. }) => Outcome::Found { path, is_shortest: false },
            other => other.unwrap_or(Outcome::Stopped { limit: Limit::Unbounded, cleared: None }),
        }
    }

    fn outcome(&self, end: Result<End, Limit>) -> Option<Outcome> {
        let limit = match end {
            Ok(End::Paused) => return None,
            Ok(End::Found) => {
                let is_shortest = self.first_gap.is_none_or(|gap| gap >= self.depth);
                return Some(Outcome::Found { path: self.path(), is_shortest });
            }
            Ok(End::Exhausted) if self.first_gap.is_none() => return Some(Outcome::Exhausted),
            Ok(End::Exhausted) => Limit::Unbounded,
            Err(limit) => limit,
        };
        Some(Outcome::Stopped {
            limit,
            cleared: self.first_gap.unwrap_or(self.depth).checked_sub(1),
        })
    }

    fn by_levels(&mut self, pause_at: u64) -> Result<End, Limit> {
        if self.visit_starts()? {
            return Ok(End::Found);
        }
        while self.automaton.budget().work() < pause_at {
            if let Some(from) = self.unexpanded.next() {
                if self.expand(from, On::Any, |label| label.letter().is_some())? {
                    return Ok(End::Found);
                }
                continue;
            }
            let level = self.unexpanded.end;
            if level == self.visits.len() {
                return Ok(End::Exhausted);
            }
            if self.automaton.has_silent_edges() && self.close_level(level)? {
                return Ok(End::Found);
            }
            (self.unexpanded, self.depth) = (level..self.visits.len(), self.depth + 1);
        }
        Ok(End::Paused)
    }

    fn visit_starts(&mut self) -> Result<bool, Limit> {
        for start in std::mem::take(&mut self.starts) {
            if self.visit(start, None)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn close_level(&mut self, first: usize) -> Result<bool, Limit> {
        let most = Self::MOST_SILENT_VISITS + 8 * (self.visits.len() - first);
        let mut next = first;
        while next < self.visits.len() {
            if self.automaton.budget().has_endless_silence && next - first > most {
                self.first_gap.get_or_insert(self.depth);
                break;
            }
            if self.expand(next, On::Silent, |_| true)? {
                return Ok(true);
            }
            next += 1;
        }
        Ok(false)
    }

    /// Visits where the wanted edges lead. True if the last visit is to a final state.
    fn expand(
        &mut self,
        from: usize,
        on: On,
        is_wanted: impl Fn(Label) -> bool,
    ) -> Result<bool, Limit> {
        let mut edges = std::mem::take(&mut self.edges);
        let listed = self.automaton.edges(&self.visits[from].state, on, &mut edges);
        self.pass_over_if_unbounded(listed)?;
        let bytes =
            self.automaton.memory() + self.pruning.memory() + size_of_val(self.visits.as_slice());
        let budget = self.automaton.budget();
        budget.hold(bytes)?;
        budget.spend(1 + edges.len())?;
        for (label, state) in edges.drain(..) {
            if is_wanted(label) && self.visit(state, Some((from as u32, label)))? {
                return Ok(true);
            }
        }
        self.edges = edges;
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

    /// The labels on the way to the last visit.
    fn path(&self) -> Vec<Label> {
        let last = self.visits.last().and_then(|visit| visit.arrival);
        let arrivals =
            std::iter::successors(last, |&(parent, _)| self.visits[parent as usize].arrival);
        let mut path: Vec<Label> = arrivals.map(|(_, label)| label).collect();
        path.reverse();
        path
    }
}
