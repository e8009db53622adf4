//! Invariants, and the check that must pass before one is believed.
//!
//! The check knows nothing of how an invariant was found. It states what induction needs, one
//! transition at a time, and takes from the solver only refutations that it has verified.

use super::constraint::{Constraint, Polyhedron, contains};
use super::facts::Facts;
use super::solver::{Answer, Solver};
use super::system::{Graph, Location, START, Transition};
use crate::base::{Budget, Limit};

/// The states at one location that meet the facts and are in no excluded polyhedron.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub facts: Facts,
    pub excluded: Vec<Polyhedron>,
}

/// A region for each location, or `None` for no state at all.
#[derive(Clone, Debug)]
pub(crate) struct Invariant(pub Vec<Option<Region>>);

impl Invariant {
    pub fn at(&self, location: Location) -> Option<&Region> {
        self.0.get(location)?.as_ref()
    }

    /// Whether it holds at the start, and after each transition from a state where it holds.
    pub(super) fn is_inductive(&self, graph: &Graph, budget: &mut Budget) -> Result<bool, Limit> {
        let Some(start) = self.at(START) else { return Ok(false) };
        if !start.excluded.is_empty() || !start.facts.congruences.is_empty() {
            return Ok(false);
        }
        let mut is_inductive = contains(&start.facts.polyhedron(), &[])?;
        for (source, region) in self.0.iter().enumerate() {
            let Some(region) = region else { continue };
            let Some(transitions) = graph.listed(source) else { return Ok(false) };
            let known = Premises::default().and(&region.facts.polyhedron(), budget)?;
            for transition in transitions {
                is_inductive = is_inductive && self.is_kept(region, &known, transition, budget)?;
            }
        }
        Ok(is_inductive)
    }

    fn is_kept(
        &self,
        source: &Region,
        known: &Premises,
        transition: &Transition,
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let unused = source.facts.variables + transition.inputs;
        let multiples = source.facts.multiples(unused)?;
        let enabled = known.and(transition.guard.iter().chain(&multiples), budget)?;
        let excluded: Vec<&Polyhedron> = source.excluded.iter().collect();
        let Some(target) = self.at(transition.target) else {
            return enabled.are_within(&excluded, budget);
        };
        let facts_after = transition.before(&target.facts.polyhedron())?;
        let mut is_kept = enabled.are_within(&[&[&facts_after], &excluded[..]].concat(), budget)?;
        let mut faults = Vec::new();
        for polyhedron in &target.excluded {
            faults.push(transition.before(polyhedron)?);
        }
        for congruence in &target.facts.congruences {
            faults.push(congruence.broken_by(&transition.update, unused + multiples.len())?);
        }
        for fault in faults {
            is_kept = is_kept && enabled.and(&fault, budget)?.are_within(&excluded, budget)?;
        }
        Ok(is_kept)
    }

    /// Whether each of its states at `location` is in one of `polyhedra`.
    pub(super) fn is_within(
        &self,
        location: Location,
        polyhedra: &[Polyhedron],
        budget: &mut Budget,
    ) -> Result<bool, Limit> {
        let Some(Region { facts, excluded }) = self.at(location) else { return Ok(true) };
        let assumed = facts.assumed()?;
        let cover: Vec<&Polyhedron> = excluded.iter().chain(polyhedra).collect();
        Premises::default().and(&assumed, budget)?.are_within(&cover, budget)
    }
}

/// Constraints, listed apart from the solver that is asked about them.
#[derive(Default)]
struct Premises {
    listed: Vec<Constraint>,
    solver: Solver,
}

impl Premises {
    fn and<'a>(
        &self,
        more: impl IntoIterator<Item = &'a Constraint> + Clone,
        budget: &mut Budget,
    ) -> Result<Self, Limit> {
        let listed = self.listed.iter().cloned().chain(more.clone().into_iter().cloned()).collect();
        Ok(Self { listed, solver: self.solver.assuming(more, budget)? })
    }

    fn are_within(&self, cover: &[&Polyhedron], budget: &mut Budget) -> Result<bool, Limit> {
        match self.solver.solve(cover, budget)? {
            Answer::Point(_) => Ok(false),
            Answer::Impossible(refutation) => refutation.refutes(&mut self.listed.clone(), cover),
        }
    }
}
