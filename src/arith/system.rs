//! Counter systems: finitely many locations, each with some integer variables.
//!
//! A transition may choose inputs freely, within its guard. So it can be any linear relation
//! between the current and the next values, and parameters are the inputs of the first transition.

use std::collections::BTreeSet;
use std::ops::Range;

use super::constraint::{Constraint, Polyhedron, contains};
use super::linear::{Linear, Point};
use super::solver::Solver;
use crate::base::{Budget, Limit};

pub(crate) type Location = usize;

/// Where every run starts. It has no variables.
pub(crate) const START: Location = 0;
/// What the question is about. It has no variables, and nothing leaves it.
pub(crate) const GOAL: Location = 1;

#[derive(Clone, Debug)]
pub(crate) struct Transition {
    pub target: Location,
    /// They are numbered after the variables of the source.
    pub inputs: usize,
    pub guard: Polyhedron,
    /// The value of each variable of the target.
    pub update: Vec<Linear>,
}

/// A system that is listed only as far as it seems to be reachable.
pub(crate) trait System {
    /// Asked once for a location.
    fn transitions(&mut self, source: Location) -> Result<Vec<Transition>, Limit>;
    fn budget(&mut self) -> &mut Budget;
}

/// A location, and a place among its transitions.
pub(crate) type TransitionId = (Location, usize);

/// Some transitions in a row, taken a number of times.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub transitions: Vec<TransitionId>,
    pub times: i128,
    /// The values that it ends with.
    pub end: Point,
}

impl Transition {
    /// The variables and inputs with which it is enabled, and leads into `polyhedron`.
    pub(super) fn leading_into(&self, polyhedron: &[Constraint]) -> Result<Polyhedron, Limit> {
        Ok([self.guard.clone(), self.before(polyhedron)?].concat())
    }

    /// What `polyhedron` says of the target's variables, in terms of the source's.
    pub(super) fn before(&self, polyhedron: &[Constraint]) -> Result<Polyhedron, Limit> {
        polyhedron.iter().map(|constraint| constraint.substituted(|at| &self.update[at])).collect()
    }

    /// The next values, given the variables and inputs.
    pub fn after(&self, point: &[i128]) -> Result<Point, Limit> {
        self.update.iter().map(|form| form.value(point)).collect()
    }

    /// `point`, with inputs that take it into `polyhedron`, if there are any.
    pub(super) fn aim(
        &self,
        point: &[i128],
        polyhedron: &[Constraint],
        budget: &mut Budget,
    ) -> Result<Option<Point>, Limit> {
        if self.inputs == 0 {
            let fits = contains(&self.guard, point)? && contains(polyhedron, &self.after(point)?)?;
            return Ok(fits.then(|| point.to_vec()));
        }
        let pin = |(at, &value): (usize, &i128)| {
            Constraint::zero(Linear::variable(at).with_constant(-value))
        };
        let known: Polyhedron = point.iter().enumerate().map(pin).collect();
        let needed = self.leading_into(polyhedron)?;
        let found =
            Solver::default().assuming(known.iter().chain(&needed), budget)?.point(budget)?;
        Ok(found.map(|mut found| {
            found.resize(point.len() + self.inputs, 0);
            found
        }))
    }

    /// This transition and then `next`, where neither has inputs.
    pub(super) fn then(&self, next: &Self) -> Result<Self, Limit> {
        let update = next.update.iter().map(|form| form.substituted(|at| &self.update[at]));
        let (guard, update) = (self.leading_into(&next.guard)?, update.collect::<Result<_, _>>()?);
        Ok(Self { target: next.target, inputs: 0, guard, update })
    }
}

/// The part of a system that has been listed.
#[derive(Default)]
pub(super) struct Graph {
    transitions: Vec<Option<Vec<Transition>>>,
    /// Where a guard stops a variable that rises by one. The smallest are left to the equalities.
    pub thresholds: BTreeSet<i128>,
    bytes: usize,
}

impl Graph {
    pub fn expand(&mut self, source: Location, system: &mut dyn System) -> Result<(), Limit> {
        if self.transitions.get(source).is_none_or(Option::is_none) {
            let listed = if source == GOAL { Vec::new() } else { system.transitions(source)? };
            let last = listed.iter().map(|transition| transition.target).fold(source, usize::max);
            self.transitions.resize(self.transitions.len().max(last + 1).max(GOAL + 1), None);
            let forms: usize =
                listed.iter().map(|each| 1 + each.guard.len() + each.update.len()).sum();
            for form in listed.iter().flat_map(|each| &each.guard).map(Constraint::form) {
                if matches!(form.terms(), [(_, -1)]) && form.constant > 1 {
                    self.thresholds.insert(form.constant.saturating_add(1));
                }
            }
            self.bytes += 160 * forms;
            self.transitions[source] = Some(listed);
            system.budget().spend(forms)?;
            system.budget().hold(2 * self.bytes)?;
        }
        Ok(())
    }

    pub fn locations(&self) -> Range<Location> {
        0..self.transitions.len()
    }

    /// `None` if the location has not been expanded.
    pub fn listed(&self, source: Location) -> Option<&[Transition]> {
        self.transitions.get(source)?.as_deref()
    }

    pub fn leaving(&self, source: Location) -> impl Iterator<Item = (TransitionId, &Transition)> {
        let listed = self.listed(source).unwrap_or_default();
        listed.iter().enumerate().map(move |(at, transition)| ((source, at), transition))
    }

    pub fn transition(&self, (source, at): TransitionId) -> &Transition {
        &self.listed(source).unwrap_or_default()[at]
    }

    /// Transitions in a row as one; `None` if there are none, or one has inputs.
    pub fn composed(&self, path: &[TransitionId]) -> Result<Option<Transition>, Limit> {
        let mut transitions = path.iter().map(|&id| self.transition(id));
        match transitions.clone().all(|each| each.inputs == 0).then(|| transitions.next()).flatten()
        {
            Some(first) => {
                transitions.try_fold(first.clone(), |all, next| all.then(next)).map(Some)
            }
            None => Ok(None),
        }
    }
}
