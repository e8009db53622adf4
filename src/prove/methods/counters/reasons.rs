//! An invariant in the user's terms.

use super::product::{Goal, Product};
use crate::arith::{Constraint, Invariant, Linear, Location, Region, START};
use crate::automaton::Label;
use crate::base::{Limit, OrderedMap, Word, counted, joined};

/// One line for each statement, with where it holds.
pub(super) fn reasons(product: &Product, invariant: &Invariant) -> Result<Vec<String>, Limit> {
    let mut places: OrderedMap<String, Vec<Word>> = OrderedMap::default();
    let mut with_variables = 0;
    for (location, word) in words_to(product, invariant) {
        let (Some(region), names) = (invariant.at(location), names_at(product, location)) else {
            continue;
        };
        with_variables += usize::from(location != START);
        for statement in statements(region, &names)? {
            places.entry(statement).or_default().push(word.clone());
        }
    }
    // What relates two things says more than what pins one.
    places.sort_by_key(|statement, _| statement.ends_with(" = 0"));
    let lines = places.into_iter().map(|(statement, words)| {
        let first = match &words[0] {
            word if word.is_empty() => "at the start".to_owned(),
            word => format!("after `{word}`"),
        };
        match words.len() {
            all if all == with_variables => format!("always, {statement}"),
            1 => format!("in the state {first}, {statement}"),
            many => format!("in {}, as {first}, {statement}", counted(many as u64, "state")),
        }
    });
    let lines: Vec<String> = lines.collect();
    Ok(if lines.is_empty() {
        vec!["it does not depend on how large any count grows".into()]
    } else {
        lines
    })
}

/// The locations of the invariant, each with a shortest path to it that ignores the guards.
fn words_to(product: &Product, invariant: &Invariant) -> OrderedMap<Location, Word> {
    let (mut words, mut next) = (OrderedMap::from_iter([(START, Word::default())]), 0);
    while let Some((source, word)) = words.get_index(next).map(|(at, word)| (*at, word.clone())) {
        for &(label, target) in product.steps.get(&source).into_iter().flatten() {
            if invariant.at(target).is_some() && !words.contains_key(&target) {
                let event =
                    label.and_then(Label::letter).map(|l| product.stepper.alphabet.example(l));
                let mut word = word.clone();
                word.push(event.as_slice(), 1);
                words.insert(target, word);
            }
        }
        next += 1;
    }
    words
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
