//! The facts that hold at each location.
//!
//! They start as what the samples have in common. While a transition can lead from the facts of its
//! source to a point outside those of its target, that point is taken in.

use super::facts::Facts;
use super::linear::Point;
use super::samples::Samples;
use super::solver::Solver;
use super::system::{Graph, Location, System, Transition};
use crate::base::{Budget, Limit, OrderedSet};

/// `None` for a location that cannot be reached.
pub(super) fn facts(
    samples: &Samples,
    graph: &mut Graph,
    system: &mut dyn System,
) -> Result<Vec<Option<Facts>>, Limit> {
    let (mut all, mut pending) = (Vec::new(), OrderedSet::default());
    for (location, point) in (0..samples.len()).map(|sample| samples.state(sample)) {
        system.budget().spend(1 + point.len() / 2)?;
        admit(&mut all, location, point, graph)?;
        pending.insert(location);
    }
    while !pending.is_empty() {
        for source in std::mem::take(&mut pending) {
            graph.expand(source, system)?;
            all.resize(graph.locations().end, None);
            let (Some(facts), budget) = (all[source].clone(), system.budget()) else { continue };
            let known = Solver::default().assuming(&facts.polyhedron(), budget)?;
            for (_, transition) in graph.leaving(source) {
                let unused = facts.variables + transition.inputs;
                let multiples = facts.multiples(unused)?;
                let enabled = known.assuming(transition.guard.iter().chain(&multiples), budget)?;
                let unused = unused + multiples.len();
                while let Some(point) =
                    stray(&enabled, transition, all[transition.target].as_ref(), unused, budget)?
                {
                    admit(&mut all, transition.target, &transition.after(&point)?, graph)?;
                    pending.insert(transition.target);
                }
            }
        }
    }
    Ok(all)
}

fn admit(
    all: &mut Vec<Option<Facts>>,
    location: Location,
    point: &[i128],
    graph: &Graph,
) -> Result<(), Limit> {
    all.resize(all.len().max(location + 1), None);
    all[location].get_or_insert_with(|| Facts::of(point)).admit(point, &graph.thresholds)
}

/// A point from which `transition` leaves the facts of its target.
fn stray(
    enabled: &Solver,
    transition: &Transition,
    target: Option<&Facts>,
    unused: usize,
    budget: &mut Budget,
) -> Result<Option<Point>, Limit> {
    let Some(target) = target else { return enabled.point(budget) };
    let inside = transition.before(&target.polyhedron())?;
    let mut found = enabled.point_outside(&[&inside], budget)?;
    for congruence in &target.congruences {
        if found.is_none() {
            found = enabled
                .assuming(&congruence.broken_by(&transition.update, unused)?, budget)?
                .point(budget)?;
        }
    }
    Ok(found)
}
