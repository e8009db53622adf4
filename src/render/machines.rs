//! The automaton that stands for a flow in one panel.

use super::diagram::{DrawOptions, Form};
use crate::automaton::{Nfa, On};
use crate::base::Limit;
use crate::counter::{Control, CounterSystem};
use crate::flow::{Flow, Opening, Stepper, View, alphabet_of};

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
        Form::Natural => with_counters(&mut stepper, flow, most_unmerged)
            .map(|found| found.map(CounterSystem::merged)),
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

fn with_counters(
    stepper: &mut Stepper,
    flow: &Flow,
    most: usize,
) -> Result<Option<CounterSystem>, Limit> {
    let start = stepper.lower(&[flow], View::Steps)?[0];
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
    stepper.deterministic(start, most)
}
