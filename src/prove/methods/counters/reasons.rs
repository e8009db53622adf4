//! An invariant in the user's terms.

use super::product::{Goal, Product};
use super::word_of;
use crate::arith::{Location, Proof};
use crate::base::{Limit, OrderedMap, counted};

const MOST_STATEMENTS: usize = 40;

/// One line for each statement, with where it holds. Those that say most come first.
pub(super) fn reasons(product: &Product, proof: &Proof) -> Result<Vec<String>, Limit> {
    let mut places: OrderedMap<String, Vec<Location>> = OrderedMap::default();
    let regions = || product.locations().filter_map(|at| Some((at, proof.invariant.at(at)?)));
    for (location, region) in regions() {
        for statement in region.statements(&names_at(product, location))? {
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
