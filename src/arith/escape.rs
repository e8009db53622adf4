//! The states from which a system can get nearer to its goal.
//!
//! If every reachable state can reach the goal or lower a rank that is never negative, then every
//! one can reach the goal. A short search from one state finds such a way, and the precondition of
//! that way covers many states.

use super::constraint::{Constraint, Polyhedron};
use super::linear::Linear;
use super::samples::Samples;
use super::system::{GOAL, Graph, Location, System};
use crate::base::Limit;

/// The most states that a search for one way looks at.
const LOOKAHEAD: usize = 400;

/// States that can do as `point` can. There is a rank for each location that can be reached.
pub(super) fn escape_from(
    (location, point): (Location, &[i128]),
    ranks: &[Linear],
    graph: &mut Graph,
    system: &mut dyn System,
) -> Result<Option<Polyhedron>, Limit> {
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
