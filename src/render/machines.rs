//! The automaton that stands for a flow in one panel.

use super::diagram::{DrawOptions, Form};
use crate::automaton::{Automaton, On, Subsets, Watching};
use crate::base::Limit;
use crate::counter::{Control, CounterSystem, Edge, Guard, Update};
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
        Form::Natural => with_counters(&mut stepper, flow, most_unmerged),
        Form::Deterministic => deterministic(&mut stepper, flow, View::Runs, most_unmerged),
        Form::Minimal => deterministic(&mut stepper, flow, View::Words, most_unmerged),
    };
    let system = match explored {
        Ok(None) | Err(Limit::Unbounded) => return Ok(None),
        Err(limit) => return Err(limit),
        Ok(Some(system)) => match options.form {
            Form::Natural => system.merged(),
            Form::Deterministic => system,
            Form::Minimal => system.without_dead_ends().merged(),
        },
    };
    Ok((system.states.len() <= most).then_some(Drawn { system, stepper }))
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
) -> Result<Option<CounterSystem>, Limit> {
    let starts = stepper.lower(&[flow], view)?;
    stepper.budget.set_horizon(stepper.traits.has_closure.then_some(1000 * most as u64));
    let mut subsets = Subsets::new(stepper, Watching::Events);
    CounterSystem::explore((subsets.subset(starts)?, Update::new()), most, |subset| {
        let mut edges = Vec::new();
        subsets.edges(&subset, On::Any, &mut edges)?;
        let plain = |(label, target)| Edge {
            label,
            guard: Guard::default(),
            update: Update::new(),
            target,
        };
        Ok(Control {
            name: None,
            finish: subsets.is_final(&subset)?.then(Guard::default),
            edges: edges.into_iter().map(plain).collect(),
        })
    })
}
