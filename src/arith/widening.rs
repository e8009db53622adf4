//! Guessing a larger set of unreachable states than the one in hand.
//!
//! A guess may hold no state that is known to be reachable. If it is wrong, the backward search
//! finds one more such state, and guesses again (Conchon et al., "Invariants for finite instances
//! and beyond", 2013).

use super::constraint::{Constraint, Polyhedron, contains};
use super::linear::{Linear, Point};
use super::projection::without;
use crate::base::{Budget, Limit};

/// `exact` has inequalities only, and holds none of `reachable`. `earlier` are the sets that have
/// been found at the same location.
pub(super) fn widened(
    exact: &Polyhedron,
    earlier: &[&Polyhedron],
    (variables, reachable): (usize, &[&Point]),
    budget: &mut Budget,
) -> Result<Polyhedron, Limit> {
    let lean = thinned(exact, reachable, budget)?;
    for previous in earlier.iter().rev() {
        if let Some(ray) = extrapolated(previous, &lean, variables, budget)?
            && !reachable.iter().any(|point| contains(&ray, point) != Ok(false))
        {
            return thinned(&ray, reachable, budget);
        }
    }
    Ok(lean)
}

/// With every constraint dropped that is not needed to keep `reachable` out.
fn thinned(
    all: &Polyhedron,
    reachable: &[&Point],
    budget: &mut Budget,
) -> Result<Polyhedron, Limit> {
    budget.spend(all.len() * reachable.len() / 16)?;
    // Upper bounds go first: a bad state mostly stays bad with more copies. Then the wordier ones.
    let mut all: Vec<&Constraint> = all.iter().collect();
    all.sort_by_key(|constraint| {
        let terms = constraint.form().terms();
        (terms.iter().any(|term| term.1 > 0), std::cmp::Reverse(terms.len()))
    });
    let (mut failures, mut failing) = (vec![0; reachable.len()], Vec::new());
    for constraint in &all {
        let mut own = Vec::new();
        for (at, point) in reachable.iter().enumerate() {
            if !constraint.holds(point)? {
                failures[at] += 1;
                own.push(at);
            }
        }
        failing.push(own);
    }
    let mut kept = Polyhedron::new();
    for (constraint, own) in all.into_iter().zip(failing) {
        if own.iter().any(|&at| failures[at] == 1) {
            kept.push(constraint.clone());
        } else {
            own.into_iter().for_each(|at| failures[at] -= 1);
        }
    }
    kept.sort_unstable();
    Ok(kept)
}

/// If the two differ in their constants alone: `next`, and all that more such steps would make.
fn extrapolated(
    previous: &Polyhedron,
    next: &Polyhedron,
    variables: usize,
    budget: &mut Budget,
) -> Result<Option<Polyhedron>, Limit> {
    let pairs = || previous.iter().map(Constraint::form).zip(next.iter().map(Constraint::form));
    if previous.len() != next.len() || pairs().any(|(old, new)| old.terms() != new.terms()) {
        return Ok(None);
    }
    let steps = Linear::variable(variables);
    let mut moving = vec![Constraint::non_negative(steps.clone())];
    for (old, new) in pairs() {
        moving.push(Constraint::non_negative(new.combined(1, &steps, new.minus(old)?.constant)?));
    }
    without(variables..variables + 1, &moving, budget).map(Some)
}
