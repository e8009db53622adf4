//! Taking variables out of a polyhedron, by Fourier-Motzkin elimination.

use std::ops::Range;

use super::constraint::{Constraint, Polyhedron};
use super::linear::{Linear, Variable};
use crate::base::{Budget, Limit, OrderedMap};

/// Inequalities on the other variables that hold wherever `polyhedron` does. Where factors are not
/// units, they may hold at more integer points.
pub(super) fn without(
    variables: Range<Variable>,
    polyhedron: &[Constraint],
    budget: &mut Budget,
) -> Result<Polyhedron, Limit> {
    let mut forms = Vec::new();
    for constraint in polyhedron {
        forms.push(constraint.form().clone());
        if constraint.is_equality() {
            forms.push(constraint.form().times(-1)?);
        }
    }
    let mut forms = tightest(forms);
    for variable in variables {
        let with_sign = |sign| forms.iter().filter(move |f| f.factor(variable).signum() == sign);
        let mut next: Vec<Linear> = with_sign(0).cloned().collect();
        for lower in with_sign(1) {
            for upper in with_sign(-1) {
                next.push(lower.cancelled(variable, upper)?);
            }
            budget.spend(forms.len())?;
            budget.hold(200 * next.len())?;
        }
        forms = tightest(next);
    }
    Ok(forms.into_iter().map(Constraint::non_negative).collect())
}

/// Of parallel inequalities the strongest, and none that is always true.
fn tightest(forms: Vec<Linear>) -> Vec<Linear> {
    let mut constants: OrderedMap<Linear, i128> = OrderedMap::default();
    for form in forms.into_iter().filter(|form| !form.terms().is_empty() || form.constant < 0) {
        let divisor = form.content();
        let form = form.divided(divisor);
        let constant = form.constant;
        let known = constants.entry(form.with_constant(0)).or_insert(constant);
        *known = constant.min(*known);
    }
    constants.sort_unstable_keys();
    constants.into_iter().map(|(normal, constant)| normal.with_constant(constant)).collect()
}
