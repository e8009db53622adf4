//! Proofs that no integer point exists, and their checker, which only adds and multiplies.

use super::constraint::{Constraint, Polyhedron};
use super::linear::Linear;
use crate::base::{Limit, descend};

/// Constraints by number, each with a factor.
pub(super) type Multiples = Vec<(usize, i128)>;

/// Shows that no point meets a list of constraints and lies outside a list of polyhedra.
#[derive(Clone, Debug)]
pub(crate) enum Refutation {
    /// These multiples of the constraints add up to a negative number (Farkas's lemma).
    Sum(Multiples),
    /// A point must fail some constraint of the polyhedron of this number. There is a refutation
    /// for each way to, with that failure and the constraints before it added to the list.
    Outside(usize, Vec<Refutation>),
    /// The same, for [`both_sides`] of a form.
    Split(Linear, Vec<Refutation>),
}

impl Refutation {
    pub fn refutes(
        &self,
        constraints: &mut Vec<Constraint>,
        excluded: &[&Polyhedron],
    ) -> Result<bool, Limit> {
        let (constraints_in_turn, refutations) = match self {
            Self::Sum(multiples) => return is_contradiction(multiples, constraints),
            Self::Split(form, refutations) => (&both_sides(form)?, refutations),
            Self::Outside(index, refutations) => match excluded.get(*index) {
                Some(&polyhedron) => (polyhedron, refutations),
                None => return Ok(false),
            },
        };
        let (known, mut refutations) = (constraints.len(), refutations.iter());
        for constraint in constraints_in_turn {
            for failure in constraint.failures()? {
                let Some(refutation) = refutations.next() else { return Ok(false) };
                constraints.push(failure);
                if !descend(|| refutation.refutes(constraints, excluded))? {
                    return Ok(false);
                }
                constraints.pop();
            }
            constraints.push(constraint.clone());
        }
        constraints.truncate(known);
        Ok(true)
    }
}

fn is_contradiction(multiples: &[(usize, i128)], known: &[Constraint]) -> Result<bool, Limit> {
    let mut total = Linear::default();
    for &(index, factor) in multiples {
        match known.get(index) {
            Some(constraint) if factor > 0 || constraint.is_equality() => {
                total = total.combined(1, constraint.form(), factor)?;
            }
            _ => return Ok(false),
        }
    }
    Ok(total.terms().is_empty() && total.constant < 0)
}

/// `form >= 0` and `form < 0`. Every point is outside this polyhedron.
pub(super) fn both_sides(form: &Linear) -> Result<Polyhedron, Limit> {
    Ok(vec![Constraint::non_negative(form.clone()), Constraint::at_most(form, -1)?])
}
