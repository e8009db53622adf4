//! The shortest and the longest stretch of a run that meets a duration formula.

use super::models::Question;
use super::temporal::reading;
use crate::action::States;
use crate::automaton::{Endless, Exploration, Nfa, Outcome, Product, Search, Unseen, Walker};
use crate::base::{Budget, Letter, Limit, Limits};
use crate::flow::{Words, alphabet_of};
use crate::logic::{Formula, Input, Reading, Recalling, read_bits};
use crate::spec::{Measure, Measured, Tick};

/// Lengths as `slen` has them: one less than the number of events, or of states of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lengths {
    /// That of a shortest stretch.
    pub shortest: u64,
    /// That of a longest; `None` if there is no bound.
    pub longest: Option<u64>,
}

impl Measure {
    /// `None` if no stretch meets the formula.
    ///
    /// # Errors
    ///
    /// If the states of the design cannot be listed within the limits.
    pub fn lengths(&self, limits: Limits) -> Result<Option<Lengths>, Limit> {
        let limits = limits.starting_now();
        let stretches = match &self.design {
            Measured::Model(model) => {
                let Question { formula, propositions, .. } = Question::new(model, &self.formula)?;
                stretches(
                    &mut States::new(model, &propositions, None, Budget::new(limits)),
                    formula,
                    read_bits,
                )
            }
            Measured::Flow(flow, tick) => {
                let alphabet = alphabet_of(
                    &[flow],
                    &Vec::from_iter(
                        self.formula.event_sets().into_iter().chain(tick.iter().map(Tick::events)),
                    ),
                );
                let read = |inputs: &[Input], letter| {
                    reading(inputs, &alphabet.example(letter), tick.as_ref())
                };
                stretches(
                    &mut Words::new(&flow.clone().runs(), alphabet.clone(), limits)?,
                    self.formula.clone(),
                    read,
                )
            }
        }?;
        match Search::new(
            Walker::new(&stretches, Budget::new(limits)),
            Unseen::default(),
            stretches.starts.clone(),
        )
        .run()
        {
            Outcome::Exhausted => Ok(None),
            Outcome::Stopped { limit, .. } => Err(limit),
            Outcome::Found { path, .. } => {
                let events = path.iter().filter_map(|label| label.letter()).count() as u64;
                Ok(Some(Lengths {
                    shortest: events - 1,
                    longest: most_events(&stretches).map(|events| events - 1),
                }))
            }
        }
    }
}

/// Its words are the stretches that meet the formula.
fn stretches(
    design: &mut impl Endless,
    formula: Formula,
    read: impl Fn(&[Input], Letter) -> Reading,
) -> Result<Nfa, Limit> {
    let mut recalling = Recalling::new(&[formula], read, design.budget())?;
    recalling.may_begin_late = true;
    let mut product = Product::new(design, recalling);
    let Exploration { states, graph } = Exploration::all(&mut product)?;
    let value = |state: u32| product.follower.values(states[state as usize].1);
    let edges = graph
        .all_edges()
        .filter(|edge| value(edge.2).is_some())
        .map(|(from, (label, _), to)| (from, label, to));
    let (starts, finals) = (
        graph.states().filter(|&state| value(state).is_none()),
        graph.states().filter(|&state| value(state) == Some(1)),
    );
    Ok(Nfa::new(
        graph.len(),
        starts.collect(),
        finals.map(|state| state as usize).collect(),
        &Vec::from_iter(edges),
    )
    .trimmed())
}

/// In a word of a trimmed automaton; `None` if there is no bound.
fn most_events(nfa: &Nfa) -> Option<u64> {
    let components = nfa.components(|_| true);
    let mut edges = Vec::from_iter(nfa.all_edges().map(|(from, label, to)| {
        (
            components[from as usize] as usize,
            label.letter().is_some(),
            components[to as usize] as usize,
        )
    }));
    edges.sort_unstable();
    let mut longest = vec![0; nfa.len()];
    for (from, is_event, to) in edges {
        (from != to || !is_event).then_some(())?;
        longest[from] = longest[from].max(longest[to] + u64::from(is_event));
    }
    longest.into_iter().max()
}
