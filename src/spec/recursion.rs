//! Which definitions form state machines, and the refusal of all other recursion.
//!
//! A machine is a strongly connected component of the references between definitions.
//! Within one, every reference must be the last thing that its definition does.

use super::program::{Place, Program};
use crate::automaton::{Nfa, State};
use crate::base::{Diagnostic, Map, OrderedMap, Span, joined};
use crate::syntax::ast::{Combinator, Count, Expr, ExprKind};

struct Reference {
    target: Place,
    span: Span,
    is_tail: bool,
}

type References = OrderedMap<Place, Vec<Reference>>;

pub(super) fn find_machines(program: &Program) -> Result<Map<Place, usize>, Diagnostic> {
    let definitions = program.flow_definitions();
    let references: References = definitions
        .map(|(place, definition)| (place, references_in(program, place, &definition.body)))
        .collect();
    let number = |place: &Place| references.get_index_of(place).unwrap_or(0) as State;
    let edges = references
        .iter()
        .flat_map(|(from, all)| all.iter().map(|each| (number(from), (), number(&each.target))));
    let components =
        Nfa::new(references.len(), Vec::new(), Default::default(), &Vec::from_iter(edges))
            .components(|()| true);
    let component = |place: &Place| components[number(place) as usize] as usize;
    let mut machines = Map::default();
    for (place, outgoing) in &references {
        for reference in
            outgoing.iter().filter(|reference| component(&reference.target) == component(place))
        {
            if !reference.is_tail {
                return Err(not_in_tail(program, &references, *place, reference));
            }
            machines.insert(*place, component(place));
        }
    }
    Ok(machines)
}

fn references_in(program: &Program, place: Place, body: &Expr) -> Vec<Reference> {
    let mut references = Vec::new();
    let mut pending = vec![(body, true)];
    while let Some((expr, is_tail)) = pending.pop() {
        let children = expr.children();
        let first_in_tail = match &expr.value {
            ExprKind::Reference { flow, .. } => {
                let target = program.scopes[place.module].flows[flow];
                references.extend(program.flow_definition(target).map(|_| Reference {
                    target,
                    span: expr.span,
                    is_tail,
                }));
                continue;
            }
            ExprKind::Combine(Combinator::Sequence, parts) => parts.len().saturating_sub(1),
            ExprKind::Combine(Combinator::Union, _)
            | ExprKind::Indexed(Combinator::Union, ..)
            | ExprKind::If(..) => 0,
            ExprKind::Repeat(_, count) if matches!(**count, Count::Optional) => 0,
            _ => children.len(),
        };
        pending.extend(
            children
                .into_iter()
                .enumerate()
                .rev()
                .map(|(at, child)| (child, is_tail && at >= first_in_tail)),
        );
    }
    references
}

fn not_in_tail(
    program: &Program,
    references: &References,
    from: Place,
    reference: &Reference,
) -> Diagnostic {
    let mut came_from = OrderedMap::from_iter([(reference.target, None)]);
    let mut next = 0;
    while let Some((&place, _)) = came_from.get_index(next) {
        for onward in &references[&place] {
            came_from.entry(onward.target).or_insert(Some(place));
        }
        next += 1;
    }
    let mut cycle: Vec<Place> =
        std::iter::successors(Some(from), |place| came_from[place]).chain([from]).collect();
    cycle.reverse();
    let names =
        cycle.into_iter().filter_map(|place| Some(&program.flow_definition(place)?.name.value));
    Diagnostic::at(
        reference.span,
        format!("this recursion is not in tail position: {}", joined(names, " -> ")),
    )
    .within(&program.modules[from.module].source)
    .help("a state may only end in another state; to count matching events, use `||*` or a count")
}
