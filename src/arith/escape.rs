//! The states from which a system can get nearer to its goal.
//!
//! If every reachable state can reach the goal or lower a rank that is never negative, then every
//! one can reach the goal. A short search from one state finds such a way, and the precondition of
//! that way covers many states.

use super::constraint::{Constraint, Polyhedron};
use super::facts::Facts;
use super::linear::{Linear, Point};
use super::samples::Samples;
use super::solver::Solver;
use super::system::{GOAL, Graph, Location, System};
use crate::base::Limit;

/// The most states that a search for one way looks at.
const LOOKAHEAD: usize = 400;

/// A system with a measure of how much is left to do.
pub(crate) trait Ranked: System {
    fn rank(&self, location: Location) -> Linear;
}

/// Between them they cover the facts of a location.
#[derive(Default)]
pub(super) struct Cover {
    pub escapes: Vec<Polyhedron>,
    /// Each is around a state from which no way was found.
    pub doubts: Vec<Polyhedron>,
}

pub(super) fn cover(
    location: Location,
    facts: &Facts,
    graph: &mut Graph,
    system: &mut impl Ranked,
) -> Result<Cover, Limit> {
    let assumed = facts.assumed()?;
    let known = Solver::default().assuming(&assumed, system.budget())?;
    let (mut cover, mut stuck) = (Cover::default(), Vec::<Point>::new());
    loop {
        // A doubt is all that fails the same constraints as its state, so it shrinks with each escape.
        cover.doubts.clear();
        for point in &stuck {
            cover.doubts.push(cell_around(point, &cover.escapes)?);
        }
        let covered: Vec<&Polyhedron> = cover.escapes.iter().chain(&cover.doubts).collect();
        let Some(mut point) = known.point_outside(&covered, system.budget())? else {
            return Ok(cover);
        };
        point.resize(facts.variables, 0);
        match escape_from(location, &point, graph, system)? {
            Some(escape) => cover.escapes.push(escape),
            None => stuck.push(point),
        }
    }
}

fn escape_from(
    location: Location,
    point: &[i128],
    graph: &mut Graph,
    system: &mut impl Ranked,
) -> Result<Option<Polyhedron>, Limit> {
    let ranks: Vec<Linear> = graph.locations().map(|location| system.rank(location)).collect();
    let height = ranks[location].value(point)?;
    let mut nearby = Samples::rooted_at(location, point.to_vec());
    let found = nearby.spread((0, LOOKAHEAD), graph, system, |location, point| {
        let Some(rank) = ranks.get(location) else { return Ok(false) };
        Ok(location == GOAL || (0..height).contains(&rank.value(point)?))
    })?;
    let Some(found) = found else { return Ok(None) };
    let way: Vec<_> = nearby.way_to(found).into_iter().flat_map(|part| part.transitions).collect();
    let Some(mut way) = graph.composed(&way)? else { return Ok(None) };
    if way.target != GOAL {
        let lower = ranks[way.target].substituted(|at| &way.update[at])?;
        way.guard.push(Constraint::at_least(ranks[location].minus(&lower)?, 1)?);
        way.guard.push(Constraint::non_negative(lower));
    }
    Ok(Some(way.guard))
}

/// A polyhedron that holds `point`, and meets none of `escapes` that the point is outside.
fn cell_around(point: &[i128], escapes: &[Polyhedron]) -> Result<Polyhedron, Limit> {
    let mut cell = Polyhedron::new();
    for escape in escapes {
        let failures = escape.iter().map(Constraint::failures).collect::<Result<Vec<_>, _>>()?;
        cell.extend(failures.into_iter().flatten().find(|each| each.holds(point) == Ok(true)));
    }
    Ok(cell)
}
