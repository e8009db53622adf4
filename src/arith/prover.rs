//! The two questions that can be asked of a counter system.

use super::backward::{self, Ending};
use super::constraint::Polyhedron;
use super::escape::{Cover, Ranked, cover};
use super::facts::Facts;
use super::forward;
use super::invariant::{Invariant, Region};
use super::samples::Samples;
use super::system::{GOAL, Graph, Location, Stretch, System};
use crate::base::Limit;

/// How many states are sampled before anything is guessed.
const FIRST_SAMPLES: usize = 400;

pub(crate) enum Outcome {
    Proved(Proof),
    /// A run from the start.
    Run(Vec<Stretch>),
}

pub(crate) struct Proof {
    /// It has passed its check.
    pub invariant: Invariant,
    samples: Samples,
}

impl Proof {
    /// A short run to a location, if one was seen.
    pub fn run_to(&self, location: Location) -> Option<Vec<Stretch>> {
        self.samples.at(location).next().map(|(sample, _)| self.samples.way_to(sample))
    }
}

/// Proves that no run reaches [`GOAL`], or gives one that does.
pub(crate) fn avoids_goal(system: &mut impl System) -> Result<Outcome, Limit> {
    let (mut graph, mut samples) = (Graph::default(), Samples::new());
    let is_goal = |location, _: &_| Ok(location == GOAL);
    if let Some(found) = samples.spread((0, FIRST_SAMPLES), &mut graph, system, is_goal)? {
        return Ok(Outcome::Run(samples.way_to(found)));
    }
    let facts = forward::facts(&samples, &mut graph, system)?;
    let allowed = [(GOAL, Vec::new())];
    conclude(&[(GOAL, Polyhedron::new())], &allowed, facts, samples, graph, system)
}

/// Proves that every run can go on to [`GOAL`], or gives one that seems unable to.
pub(crate) fn can_always_reach_goal(system: &mut impl Ranked) -> Result<Outcome, Limit> {
    let (mut graph, mut samples) = (Graph::default(), Samples::new());
    samples.spread((0, FIRST_SAMPLES), &mut graph, system, |_, _| Ok(false))?;
    let facts = forward::facts(&samples, &mut graph, system)?;
    let (mut targets, mut allowed) = (Vec::new(), Vec::new());
    for (location, facts) in facts.iter().enumerate().filter(|(location, _)| *location != GOAL) {
        let Some(facts) = facts else { continue };
        let Cover { escapes, doubts } = cover(location, facts, &mut graph, system)?;
        targets.extend(doubts.into_iter().map(|doubt| (location, doubt)));
        allowed.push((location, escapes));
    }
    conclude(&targets, &allowed, facts, samples, graph, system)
}

/// Searches back from `targets`. If none is reached, the invariant must keep each location that
/// `allowed` lists within those polyhedra.
fn conclude(
    targets: &[(Location, Polyhedron)],
    allowed: &[(Location, Vec<Polyhedron>)],
    facts: Vec<Option<Facts>>,
    mut samples: Samples,
    mut graph: Graph,
    system: &mut dyn System,
) -> Result<Outcome, Limit> {
    let excluded = match backward::search(targets, &facts, &mut samples, &mut graph, system)? {
        Ending::Excluded(excluded) => excluded,
        Ending::Reached(sample) => return Ok(Outcome::Run(samples.way_to(sample))),
    };
    let region = |(facts, excluded): (Option<Facts>, Vec<Polyhedron>)| {
        let is_empty = excluded.iter().any(Polyhedron::is_empty);
        facts.filter(|_| !is_empty).map(|facts| Region { facts, excluded })
    };
    let invariant = Invariant(facts.into_iter().zip(excluded).map(region).collect());
    let mut is_proof = invariant.is_inductive(&graph, system.budget())?;
    for (location, polyhedra) in allowed {
        is_proof &= invariant.is_within(*location, polyhedra, system.budget())?;
    }
    if is_proof { Ok(Outcome::Proved(Proof { invariant, samples })) } else { Err(Limit::Replay) }
}
