//! The side that must keep up with the other: a set of shapes, each with one value for each counter.
//!
//! Where a step could lead to one shape with two sets of values, a strategy keeps one. Dropping a
//! reading only loses words, so a proof with any strategy is a simulation, and stands.

use crate::automaton::{Label, On};
use crate::base::{Limit, OrderedSet};
use crate::counter::{Count, Edge, Guard};
use crate::flow::{Opening, Stepper, Term};
use crate::prove::methods::control::Control;

/// Small counts stay in the shapes, where any number of readings can be kept.
pub(super) const OPENING: Opening = Opening::Large;
/// The most ways that are followed through silent steps that change counters.
const MOST_SILENT_WAYS: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Strategy {
    /// Goes on with an open copy if it can, or else with a new one if it can. Among open copies it
    /// takes one in the earliest state, or the latest.
    Choose { prefers_new: bool, prefers_late: bool },
    /// Has no counters, and keeps every reading with at most this many copies open.
    Cap(u64),
}

pub(super) struct Follower {
    strategy: Strategy,
    /// Whether it takes silent steps only when the leader takes the same.
    pub watches_steps: bool,
    pub has_dropped: bool,
}

/// The edges that are kept wherever a guard holds.
pub(super) type Case = (Guard, Vec<Edge<Term>>);

impl Follower {
    pub fn new(strategy: Strategy, watches_steps: bool) -> Self {
        Self { strategy, watches_steps, has_dropped: false }
    }

    pub fn opening(&self) -> Opening {
        if let Strategy::Cap(_) = self.strategy { Opening::NONE } else { OPENING }
    }

    /// Where its shapes, which are all of `control` but the first, can be before the next event.
    pub fn positions(
        &mut self,
        stepper: &mut Stepper,
        control: &Control,
    ) -> Result<Vec<Edge<Term>>, Limit> {
        let mut ways: OrderedSet<Edge<Term>> = control.unmoved(Label::Silent(0)).skip(1).collect();
        let (mut next, mut counting) = (0, 0);
        while let Some(way) = ways.get_index(next).filter(|_| !self.watches_steps).cloned() {
            for edge in self.edges_after(stepper, &way, On::Silent)? {
                counting += usize::from(!edge.update.is_empty());
                if edge.update.is_empty() || counting <= MOST_SILENT_WAYS {
                    ways.insert(Edge { label: way.label, ..edge });
                } else {
                    self.has_dropped = true;
                }
            }
            next += 1;
        }
        Ok(ways.into_iter().collect())
    }

    fn edges_after(
        &mut self,
        stepper: &mut Stepper,
        way: &Edge<Term>,
        on: On,
    ) -> Result<Vec<Edge<Term>>, Limit> {
        let edges = stepper.shape_edges(way.target, on, self.opening())?;
        stepper.spend(1 + edges.len())?;
        let mut edges: Vec<_> = edges.into_iter().filter_map(|edge| way.then(edge)).collect();
        if let Strategy::Cap(most) = self.strategy {
            let all = edges.len();
            edges.retain(|edge| stepper.open_copies(edge.target) <= most);
            self.has_dropped |= edges.len() < all;
        }
        Ok(edges)
    }

    /// How it answers a step, in cases that cover all values.
    pub fn answers(
        &mut self,
        stepper: &mut Stepper,
        positions: &[Edge<Term>],
        label: Label,
    ) -> Result<Vec<Case>, Limit> {
        let mut edges = Vec::new();
        for way in positions {
            edges.extend(self.edges_after(
                stepper,
                way,
                label.letter().map_or(On::Silent, On::Event),
            )?);
        }
        edges.retain(|edge| edge.label == label);
        if let Strategy::Choose { prefers_new, prefers_late } = self.strategy {
            edges.sort_by_cached_key(|edge| {
                let growth: i128 = edge.update.iter().copied().map(Count::offset).sum();
                let taken = edge.guard.tests().iter().find(|test| test.low > 0);
                let state = taken.map_or(0, |test| i64::from(test.counter));
                (
                    if prefers_new { -growth } else { growth },
                    if prefers_late { state } else { -state },
                )
            });
        }
        let mut cases: Vec<Case> = vec![Default::default()];
        for edge in edges {
            for (guard, kept) in std::mem::take(&mut cases) {
                if let Some(rival) = kept.iter().find(|kept| kept.target == edge.target) {
                    self.has_dropped |=
                        rival.update != edge.update && guard.and(&edge.guard).is_some();
                    cases.push((guard, kept));
                    continue;
                }
                stepper.spend(1 + kept.len() / 4)?;
                cases.extend(
                    guard.outside(&edge.guard).into_iter().map(|part| (part, kept.clone())),
                );
                cases.extend(
                    guard.and(&edge.guard).map(|part| (part, [kept, vec![edge.clone()]].concat())),
                );
            }
            stepper.budget.hold(1000 * cases.len())?;
        }
        Ok(cases)
    }
}
