//! An invariant in the user's terms.

use super::product::{Goal, Product};
use super::word_of;
use crate::arith::{Constraint, Linear, Location, Proof, Region};
use crate::base::{Limit, OrderedMap, counted, joined};

const MOST_STATEMENTS: usize = 40;

/// One line for each statement, with where it holds. Those that say most come first.
pub(super) fn reasons(product: &Product, proof: &Proof) -> Result<Vec<String>, Limit> {
    let mut places: OrderedMap<String, Vec<Location>> = OrderedMap::default();
    let regions = || product.locations().filter_map(|at| Some((at, proof.invariant.at(at)?)));
    for (location, region) in regions() {
        for statement in statements(region, &names_at(product, location))? {
            places.entry(statement).or_default().push(location);
        }
    }
    places.sort_by_key(|statement, _| (!statement.contains("count("), statement.ends_with(" = 0")));
    let (mut lines, all) = (Vec::new(), regions().count());
    for (statement, locations) in places.into_iter().take(MOST_STATEMENTS) {
        let example = match locations.iter().find_map(|&location| proof.run_to(location)) {
            Some(run) => word_of(product.stepper, &product.labels(&run)?),
            None => Default::default(),
        };
        let example = if example.is_empty() {
            "before any event".into()
        } else {
            format!("after `{example}`")
        };
        lines.push(match locations.len() {
            many if many == all => statement,
            1 => format!("{statement}, in a state {example}"),
            many => {
                format!("{statement}, in {} such as one {example}", counted(many as u64, "state"))
            }
        });
    }
    lines
        .extend(lines.is_empty().then(|| "it does not depend on how large any count grows".into()));
    Ok(lines)
}

fn names_at(product: &Product, location: Location) -> Vec<String> {
    let mut names = Vec::new();
    let shapes = product.place(location).map_or(&[][..], |place| &place.control.0);
    for (at, &(shape, _)) in shapes.iter().enumerate() {
        for counter in product.stepper.counters_of(shape) {
            let side = if at == 0 { "" } else { " on the right" };
            let name = product.stepper.name_of(counter) + side;
            let earlier = names.iter().filter(|other: &&String| other.starts_with(&name)).count();
            names.push(if earlier == 0 { name } else { format!("{name} #{}", earlier + 1) });
        }
    }
    if let (Goal::Violation(observer), false) = (product.goal, shapes.is_empty()) {
        names.extend(observer.invariant.sums.keys().cloned());
    }
    names
}

fn statements(Region { facts, excluded }: &Region, names: &[String]) -> Result<Vec<String>, Limit> {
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
