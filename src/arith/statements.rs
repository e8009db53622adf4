//! An invariant as statements about named variables.

use super::constraint::Constraint;
use super::invariant::Region;
use super::linear::Linear;
use crate::base::{Limit, joined};

impl Region {
    pub fn statements(&self, names: &[String]) -> Result<Vec<String>, Limit> {
        let Self { facts, excluded } = self;
        let mut statements = Vec::new();
        for form in solved(&facts.equalities)? {
            statements.push(comparison(&form, ["=", "="], names)?);
        }
        for &(variable, most) in &facts.ceilings {
            let is_pinned = facts
                .equalities
                .iter()
                .any(|form| matches!(form.terms(), [(only, _)] if *only == variable));
            statements.extend((!is_pinned).then(|| format!("{} <= {most}", names[variable])));
        }
        for congruence in &facts.congruences {
            statements.push(format!(
                "{} is a multiple of {}",
                sum(&congruence.form, names),
                congruence.modulus
            ));
        }
        for polyhedron in excluded {
            let mut ways_out = Vec::new();
            for failure in polyhedron.iter().map(Constraint::failures) {
                for way in failure? {
                    ways_out.push(comparison(way.form(), [">=", "<="], names)?);
                }
            }
            statements.push(ways_out.join(" or "));
        }
        Ok(statements)
    }
}

/// The same equalities, each with a last variable that no other has.
fn solved(equalities: &[Linear]) -> Result<Vec<Linear>, Limit> {
    let mut forms = equalities.to_vec();
    for at in 0..forms.len() {
        let pivot = forms[at].clone();
        let Some(&(variable, _)) = pivot.terms().last() else { continue };
        for (_, form) in forms.iter_mut().enumerate().filter(|(other, _)| *other != at) {
            *form = form.cancelled(variable, &pivot)?.reduced();
        }
    }
    Ok(forms)
}

/// `form` against zero, with its last variable on the left. The second sign is for turning it round.
fn comparison(form: &Linear, signs: [&str; 2], names: &[String]) -> Result<String, Limit> {
    let is_turned = form.terms().last().is_some_and(|term| term.1 < 0);
    let form = form.times(if is_turned { -1 } else { 1 })?;
    let left = Linear::of((0..names.len()).map(|variable| form.factor(variable).max(0)));
    let right = left.minus(&form)?;
    Ok(format!("{} {} {}", sum(&left, names), signs[usize::from(is_turned)], sum(&right, names)))
}

/// For a form with no negative factor.
fn sum(form: &Linear, names: &[String]) -> String {
    let terms = form.terms().iter().map(|&(variable, factor)| match (factor, &names[variable]) {
        (1, name) => name.clone(),
        (_, name) if name.contains(" - ") || name.contains(" + ") => format!("{factor} * ({name})"),
        (_, name) => format!("{factor} * {name}"),
    });
    match (joined(terms, " + "), form.constant) {
        (terms, constant) if terms.is_empty() => constant.to_string(),
        (terms, 0) => terms,
        (terms, constant @ 1..) => format!("{terms} + {constant}"),
        (terms, constant) => format!("{terms} - {}", -constant),
    }
}
