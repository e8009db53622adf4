//! The automaton that stands for a flow in one panel.

use super::diagram::{DrawOptions, Form};
use crate::automaton::{Nfa, On, Watching};
use crate::base::Limit;
use crate::counter::{Control, CounterSystem};
use crate::flow::{Flow, Opening, Stepper, Term, View, alphabet_of};

pub(super) struct Drawn {
    pub system: CounterSystem,
    /// Knows the names of the labels.
    pub stepper: Stepper,
}

/// `None` if it would have more than `most` states.
pub(super) fn automaton(
    flow: &Flow,
    options: &DrawOptions,
    most: usize,
) -> Result<Option<Drawn>, Limit> {
    let mut stepper = Stepper::new(alphabet_of(&[flow], &[]), options.limits);
    // Merging can shrink it a good deal.
    let most_unmerged =
        most.saturating_mul(if options.form == Form::Deterministic { 1 } else { 8 });
    let explored = match options.form {
        Form::Natural => natural(&mut stepper, flow, most_unmerged),
        Form::Deterministic => deterministic(&mut stepper, flow, View::Runs, most_unmerged)
            .map(|found| found.map(|dfa| (&dfa).into())),
        Form::Minimal => deterministic(&mut stepper, flow, View::Words, most_unmerged)
            .map(|found| found.map(|dfa| (&dfa.trimmed().merged()).into())),
    };
    match explored {
        Ok(Some(system)) if system.states.len() <= most => Ok(Some(Drawn { system, stepper })),
        Ok(_) | Err(Limit::Unbounded) => Ok(None),
        Err(limit) => Err(limit),
    }
}

/// The flow's own states or, where there are no counters or names to keep, a DFA if that is no larger.
fn natural(
    stepper: &mut Stepper,
    flow: &Flow,
    most: usize,
) -> Result<Option<CounterSystem>, Limit> {
    let start = stepper.lower(&[flow], View::Steps)?[0];
    let Some(own) = with_counters(stepper, start, most)?.map(CounterSystem::merged) else {
        return Ok(None);
    };
    let has_counters = !own.initial.is_empty() || own.edges().any(|edge| !edge.update.is_empty());
    if has_counters || own.states.iter().any(|state| state.name.is_some()) {
        return Ok(Some(own));
    }
    let dfa = stepper
        .deterministic(start, Watching::Steps, 4 * own.states.len())?
        .map(|dfa| dfa.merged());
    Ok(Some(dfa.filter(|dfa| dfa.len() <= own.states.len()).map_or(own, |dfa| (&dfa).into())))
}

fn with_counters(
    stepper: &mut Stepper,
    start: Term,
    most: usize,
) -> Result<Option<CounterSystem>, Limit> {
    CounterSystem::explore(stepper.split(start, Opening::All)?, most, |shape| {
        Ok(Control {
            name: stepper.state_name(shape).map(str::to_owned),
            finish: stepper.shape_finish(shape)?,
            edges: stepper.shape_edges(shape, On::Any, Opening::All)?,
        })
    })
}

fn deterministic(
    stepper: &mut Stepper,
    flow: &Flow,
    view: View,
    most: usize,
) -> Result<Option<Nfa>, Limit> {
    let start = stepper.lower(&[flow], view)?[0];
    stepper.budget.set_horizon(stepper.traits.has_closure.then_some(1000 * most as u64));
    stepper.deterministic(start, Watching::Events, most)
}
