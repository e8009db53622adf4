//! Any number of rounds of a cycle, as one transition.

use super::constraint::Constraint;
use super::linear::Linear;
use super::system::Transition;
use crate::base::Limit;

/// For a cycle that adds a number to each variable, or sets it to the number that it has. The one
/// input of the result counts the rounds, from 1. A guard is convex, so it holds in every round if
/// it does in the first and the last.
pub(super) fn accelerated(cycle: &Transition) -> Result<Option<Transition>, Limit> {
    let rounds = Linear::variable(cycle.update.len());
    let mut guard = vec![Constraint::at_least(rounds.clone(), 1)?];
    let (mut update, mut in_last_round, mut moves) = (Vec::new(), Vec::new(), false);
    for (variable, next) in cycle.update.iter().enumerate() {
        let own = Linear::variable(variable);
        let step = match next.terms() {
            [] => {
                guard.push(Constraint::zero(own.minus(next)?));
                0
            }
            terms if terms == own.terms() => next.constant,
            _ => return Ok(None),
        };
        let after = own.combined(1, &rounds, step)?;
        in_last_round.push(after.clone().plus(-step)?);
        update.push(after);
        moves |= step != 0;
    }
    for constraint in &cycle.guard {
        guard.extend([constraint.clone(), constraint.substituted(|at| &in_last_round[at])?]);
    }
    Ok(moves.then_some(Transition { target: cycle.target, inputs: 1, guard, update }))
}
