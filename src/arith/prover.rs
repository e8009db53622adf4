//! The questions that can be asked of a counter system.

use super::backward::{self, Ending};
use super::constraint::Polyhedron;
use super::cover::doubts;
use super::escape::escape_from;
use super::facts::Facts;
use super::forward;
use super::invariant::{Invariant, Region};
use super::linear::{Linear, Point};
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
    let allowed =
        |_: &mut _, location| Ok(Vec::from_iter((location != GOAL).then(Polyhedron::new)));
    decide(graph, samples, system, allowed, |_, _, _, _| Ok(None))
}

/// Proves that every state is in a polyhedron that is `allowed` there, or gives a run to one that is not.
pub(crate) fn stays_within<S: System>(
    system: &mut S,
    allowed: impl Fn(&mut S, Location) -> Result<Vec<Polyhedron>, Limit>,
) -> Result<Outcome, Limit> {
    let (graph, samples) = sampled(system)?;
    decide(graph, samples, system, allowed, |_, _, _, _| Ok(None))
}

/// Proves that every run can go on to [`GOAL`], or gives one that seems unable to. The `rank` of a
/// location is a guess at how much is left to do.
pub(crate) fn can_always_reach_goal<S: System>(
    system: &mut S,
    rank: impl Fn(&mut S, Location) -> Result<Linear, Limit>,
) -> Result<Outcome, Limit> {
    let ((graph, samples), mut ranks) = (sampled(system)?, Vec::new());
    let allowed =
        |_: &mut _, location| Ok(Vec::from_iter((location == GOAL).then(Polyhedron::new)));
    decide(graph, samples, system, allowed, |location, point, graph, system| {
        for location in graph.locations().skip(ranks.len()) {
            ranks.push(rank(system, location)?);
        }
        escape_from((location, point), &ranks, graph, system)
    })
}

fn sampled(system: &mut dyn System) -> Result<(Graph, Samples), Limit> {
    let (mut graph, mut samples) = (Graph::default(), Samples::new());
    samples.spread((0, FIRST_SAMPLES), &mut graph, system, |_, _| Ok(false))?;
    Ok((graph, samples))
}

/// Whether every reachable state is `allowed`, or has an `excuse`, which is then allowed too.
fn decide<S: System>(
    mut graph: Graph,
    mut samples: Samples,
    system: &mut S,
    allowed: impl Fn(&mut S, Location) -> Result<Vec<Polyhedron>, Limit>,
    mut excuse: impl FnMut(Location, &Point, &mut Graph, &mut S) -> Result<Option<Polyhedron>, Limit>,
) -> Result<Outcome, Limit> {
    let facts = forward::facts(&samples, &mut graph, system)?;
    let reachable =
        || facts.iter().enumerate().filter_map(|(at, facts)| Some((at, facts.as_ref()?)));
    let mut all_allowed = vec![Vec::new(); facts.len()];
    for (location, _) in reachable() {
        all_allowed[location] = allowed(system, location)?;
    }
    let excluded = loop {
        let mut targets = Vec::new();
        for (location, facts) in reachable() {
            let excuse =
                |point: &Point, system: &mut S| excuse(location, point, &mut graph, system);
            let doubts = doubts(facts, &mut all_allowed[location], system, excuse)?;
            targets.extend(doubts.into_iter().map(|doubt| (location, doubt)));
        }
        let sample = match backward::search(&targets, &facts, &mut samples, &mut graph, system)? {
            Ending::Excluded(excluded) => break excluded,
            Ending::Reached(sample) => sample,
        };
        let (location, point) = samples.state(sample);
        match excuse(location, point, &mut graph, system)? {
            Some(polyhedron) => all_allowed[location].push(polyhedron),
            None => return Ok(Outcome::Run(samples.way_to(sample))),
        }
    };
    let region = |(facts, excluded): (Option<Facts>, Vec<Polyhedron>)| {
        let is_empty = excluded.iter().any(Polyhedron::is_empty);
        facts.filter(|_| !is_empty).map(|facts| Region { facts, excluded })
    };
    let invariant = Invariant(facts.into_iter().zip(excluded).map(region).collect());
    let mut is_proof = invariant.is_inductive(&graph, system.budget())?;
    for (location, allowed) in all_allowed.iter().enumerate() {
        is_proof &= invariant.is_within(location, allowed, system.budget())?;
    }
    if is_proof { Ok(Outcome::Proved(Proof { invariant, samples })) } else { Err(Limit::Replay) }
}
