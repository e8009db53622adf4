//! Covering the facts of a location with the polyhedra that are allowed, and with doubts.
//!
//! A doubt is a cell around a state that is in none of them. Only the cells that the facts leave are
//! listed, where the whole complement could have exponentially many.

use super::constraint::{Constraint, Polyhedron};
use super::facts::Facts;
use super::linear::Point;
use super::solver::Solver;
use super::system::System;
use crate::base::Limit;

/// Doubts that cover the rest of `facts`. For a state that is not yet `allowed`, `excuse` may give
/// one more polyhedron that holds it.
pub(super) fn doubts<S: System>(
    facts: &Facts,
    allowed: &mut Vec<Polyhedron>,
    system: &mut S,
    mut excuse: impl FnMut(&Point, &mut S) -> Result<Option<Polyhedron>, Limit>,
) -> Result<Vec<Polyhedron>, Limit> {
    let known = Solver::default().assuming(&facts.assumed()?, system.budget())?;
    let (mut doubts, mut doubted) = (Vec::new(), Vec::<Point>::new());
    loop {
        let covered: Vec<&Polyhedron> = allowed.iter().chain(&doubts).collect();
        let Some(mut point) = known.point_outside(&covered, system.budget())? else {
            return Ok(doubts);
        };
        point.resize(facts.variables, 0);
        match excuse(&point, system)? {
            Some(polyhedron) => {
                allowed.push(polyhedron);
                doubts.clear();
            }
            None => doubted.push(point),
        }
        for point in &doubted[doubts.len()..] {
            system.budget().spend(allowed.len())?;
            doubts.push(cell_around(point, allowed)?);
        }
    }
}

/// A polyhedron that holds `point`, and meets none of `polyhedra` that the point is outside.
fn cell_around(point: &[i128], polyhedra: &[Polyhedron]) -> Result<Polyhedron, Limit> {
    let mut cell = Polyhedron::new();
    for polyhedron in polyhedra {
        let failures =
            polyhedron.iter().map(Constraint::failures).collect::<Result<Vec<_>, _>>()?;
        cell.extend(failures.into_iter().flatten().find(|each| each.holds(point) == Ok(true)));
    }
    Ok(cell)
}
