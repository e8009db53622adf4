//! Connectives over linear constraints, as a union of polyhedra.

use super::formula::Logic;
use crate::arith::{Constraint, Linear, Polyhedron, Solver};
use crate::base::{Budget, Limit, descend};
use crate::syntax::ast::Comparison;

/// Of more cases than this, the empty ones are dropped before they multiply.
const FEW: usize = 8;

type Cases = Result<Vec<Polyhedron>, Limit>;

impl<Atom> Logic<Atom> {
    /// Where it has this truth value, given where an atom has one.
    pub fn polyhedra(
        &self,
        truth: bool,
        atom: &dyn Fn(&Atom, bool) -> Cases,
        budget: &mut Budget,
    ) -> Cases {
        let mut cases = |formula: &Self, truth| descend(|| formula.polyhedra(truth, atom, budget));
        let all = match self {
            Self::Atom(own) => atom(own, truth)?,
            Self::Not(operand) => cases(operand, !truth)?,
            Self::Iff(left, right) => {
                let sides = [
                    (cases(left, true)?, cases(right, truth)?),
                    (cases(left, false)?, cases(right, !truth)?),
                ];
                let [first, second] = sides.map(|(left, right)| both(&left, &right, budget));
                [first?, second?].concat()
            }
            Self::And(operands) | Self::Or(operands) => {
                let each = operands
                    .iter()
                    .map(|operand| cases(operand, truth))
                    .collect::<Result<Vec<_>, _>>()?;
                match matches!(self, Self::And(_)) == truth {
                    true => each
                        .iter()
                        .try_fold(vec![Polyhedron::new()], |all, own| both(&all, own, budget))?,
                    false => each.concat(),
                }
            }
        };
        Ok(if all.iter().any(Vec::is_empty) { vec![Polyhedron::new()] } else { all })
    }
}

fn both(
    left: &[Polyhedron],
    right: &[Polyhedron],
    budget: &mut Budget,
) -> Result<Vec<Polyhedron>, Limit> {
    budget.spend(1 + left.len() * right.len())?;
    budget.hold(1000 * left.len() * right.len())?;
    let pairs =
        left.iter().flat_map(|one| right.iter().map(move |other| [&one[..], other].concat()));
    if left.len() * right.len() <= FEW {
        return Ok(pairs.collect());
    }
    let mut if_possible =
        |own: Polyhedron| Ok(Solver::default().assuming(&own, budget)?.point(budget)?.map(|_| own));
    pairs.filter_map(|own| if_possible(own).transpose()).collect()
}

/// Where `difference`, compared with zero, gives this truth value.
pub(crate) fn compared(
    difference: Linear,
    comparison: Comparison,
    truth: bool,
) -> Result<Vec<Polyhedron>, Limit> {
    let [below, at, above] = [-1, 0, 1].map(|sign| comparison.holds(sign, 0) == truth);
    let mut cases = Vec::new();
    if below {
        cases.push(vec![Constraint::at_most(&difference, i128::from(at) - 1)?]);
    }
    if above {
        cases.push(vec![Constraint::at_least(difference, 1 - i128::from(at))?]);
    } else if !below {
        cases.push(vec![Constraint::zero(difference)]);
    }
    Ok(cases)
}
