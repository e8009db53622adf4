//! The values of an invariant's sums at which it is false, as polyhedra.

use super::formula::Logic;
use super::invariant::{Condition, Fact};
use super::{Observer, Valuation};
use crate::arith::{Constraint, Linear, Polyhedron};
use crate::base::{Budget, Letter, Limit, descend};
use crate::syntax::ast::Comparison;

/// A step of a run: its event, the fluents after it, and a form for each sum.
pub(crate) struct SymbolicStep<'a> {
    pub observer: &'a Observer<'a>,
    pub letter: Letter,
    pub valuation: &'a Valuation,
    pub sums: &'a [Linear],
}

impl SymbolicStep<'_> {
    pub fn failures(&self, budget: &mut Budget) -> Result<Vec<Polyhedron>, Limit> {
        self.cases(&self.observer.invariant.condition, false, budget)
    }

    /// Where `formula` has this truth value.
    fn cases(
        &self,
        formula: &Condition,
        truth: bool,
        budget: &mut Budget,
    ) -> Result<Vec<Polyhedron>, Limit> {
        let mut cases = |formula, truth| descend(|| self.cases(formula, truth, budget));
        Ok(match formula {
            Logic::Atom(Fact::Event(_) | Fact::Fluent(_)) => {
                let is_so = self.observer.holds(formula, self.valuation, self.letter) == truth;
                Vec::from_iter(is_so.then(Polyhedron::new))
            }
            Logic::Atom(Fact::Compare(sum, comparison, constant)) => {
                compared(self.sums[*sum].minus(&Linear::number(*constant))?, *comparison, truth)?
            }
            Logic::Not(operand) => cases(operand, !truth)?,
            Logic::Iff(left, right) => {
                let sides = [
                    (cases(left, true)?, cases(right, truth)?),
                    (cases(left, false)?, cases(right, !truth)?),
                ];
                let [first, second] = sides.map(|(left, right)| both(&left, &right, budget));
                [first?, second?].concat()
            }
            Logic::And(operands) | Logic::Or(operands) => {
                let each = operands.iter().map(|operand| cases(operand, truth));
                let each = each.collect::<Result<Vec<_>, _>>()?;
                if matches!(formula, Logic::And(_)) == truth {
                    each.iter()
                        .try_fold(vec![Polyhedron::new()], |all, own| both(&all, own, budget))?
                } else {
                    each.concat()
                }
            }
        })
    }
}

fn both(
    left: &[Polyhedron],
    right: &[Polyhedron],
    budget: &mut Budget,
) -> Result<Vec<Polyhedron>, Limit> {
    budget.spend(1 + left.len() * right.len())?;
    budget.hold(1000 * left.len() * right.len())?;
    Ok(left
        .iter()
        .flat_map(|one| right.iter().map(move |other| [&one[..], other].concat()))
        .collect())
}

/// Where `difference`, compared with zero, gives this truth value.
fn compared(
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
