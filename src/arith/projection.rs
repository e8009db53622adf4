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

/// Uses up each equality that gives the value of a variable that `may_go`, in the rest and in `forms`.
pub(crate) fn substitute_equalities(
    polyhedron: &mut Polyhedron,
    forms: &mut [Linear],
    may_go: impl Fn(Variable) -> bool,
) -> Result<(), Limit> {
    let solved = |constraint: &Constraint| {
        let mut terms = constraint.form().terms().iter().filter(|_| constraint.is_equality());
        terms.rfind(|term| term.1.abs() == 1 && may_go(term.0)).map(|term| term.0)
    };
    while let Some((at, variable)) =
        polyhedron.iter().enumerate().find_map(|(at, own)| Some((at, solved(own)?)))
    {
        let equality = polyhedron.remove(at);
        for other in polyhedron.iter_mut().filter(|other| other.form().factor(variable) != 0) {
            *other = other.on(other.form().cancelled(variable, equality.form())?);
        }
        for form in forms.iter_mut().filter(|form| form.factor(variable) != 0) {
            *form = form.cancelled(variable, equality.form())?;
        }
    }
    Ok(())
}

/// Exactly the values of the others at which these variables have some. It is exact when all the lower
/// bounds of a variable, or all the upper ones, have unit factors (Pugh, 1991), and is refused otherwise.
pub(crate) fn exactly_without(
    variables: &[Variable],
    mut polyhedron: Polyhedron,
    budget: &mut Budget,
) -> Result<Polyhedron, Limit> {
    substitute_equalities(&mut polyhedron, &mut [], |variable| variables.contains(&variable))?;
    for &variable in variables {
        let (own, others): (Polyhedron, Polyhedron) =
            polyhedron.into_iter().partition(|each| each.form().factor(variable) != 0);
        let has_units = |sign: i128| {
            own.iter().all(|each| !each.is_equality() && each.form().factor(variable) * sign <= 1)
        };
        if !has_units(1) && !has_units(-1) {
            return Err(Limit::Overflow);
        }
        polyhedron = [others, without(variable..variable + 1, &own, budget)?].concat();
    }
    Ok(polyhedron)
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
