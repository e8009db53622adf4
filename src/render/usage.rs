//! A picture of how a log uses a flow: edges as wide as they are busy, and deviations marked.
//!
//! A small flow is drawn whole. Of a large one, only the busiest steps that the log takes are drawn.

use std::cmp::Reverse;

use super::diagram::{Arrow, Diagram, DrawOptions, Light, Panel, State};
use super::labels::panel;
use super::machines::{Drawn, automaton};
use crate::automaton::{Automaton, Label, Nfa, Subsets, Watching};
use crate::base::{Diagnostic, Event, Letter, Limit, Map, OrderedMap, OrderedSet, grouped};
use crate::cases::Variant;
use crate::flow::{Flow, Stepper, View, alphabet_of};
use crate::matching::Outcome;

const MOST_STATES: usize = 24;
const MOST_STEPS: usize = 50;
const MOST_DEVIATIONS: usize = 12;
/// The events of a longer trace are not followed, and the search for its path gives up after as many.
const LONGEST: usize = 200_000;

/// The letters of a variant that the flow allows, and the event that it does not.
type Run<'a> = (Vec<Letter>, Option<&'a Event>, &'a Variant);

impl Diagram {
    /// The flow as the traces of a log use it.
    ///
    /// # Errors
    ///
    /// If a limit is reached.
    pub fn of_log(
        flow: &Flow,
        variants: &[Variant],
        options: &DrawOptions,
    ) -> Result<Self, Diagnostic> {
        let whole = automaton(flow, options, MOST_STATES)?
            .filter(|drawn| drawn.system.edges().count() <= 2 * MOST_STEPS);
        let alphabet = whole
            .as_ref()
            .map_or_else(|| alphabet_of(&[flow], &[]), |drawn| drawn.stepper.alphabet.clone());
        let runs = variants
            .iter()
            .filter(|variant| !matches!(variant.outcome, Outcome::Unknown(_)))
            .map(|variant| {
                let len = if let Outcome::Rejected { at, .. } = variant.outcome {
                    at.saturating_sub(1)
                } else {
                    variant.word.len()
                };
                let mut events = variant.word.events().take(LONGEST);
                let letters = events
                    .by_ref()
                    .take(len as usize)
                    .map(|event| alphabet.letter(event.as_str()))
                    .collect();
                (letters, events.next(), variant)
            });
        let (runs, mut caption): (Vec<Run>, _) = (runs.collect(), Vec::new());
        let drawn = match whole {
            Some(drawn) => drawn,
            None => {
                caption.push(format!("the flow is large, so these are only the steps that the log takes most, up to {MOST_STEPS}"));
                busiest(flow, Stepper::new(alphabet, options.limits), &runs)?
            }
        };
        let mut panel = panel(&drawn, "usage".into(), None);
        weigh(&mut panel, &drawn, &runs);
        Ok(Self { panels: vec![panel], caption })
    }
}

fn busiest(flow: &Flow, mut stepper: Stepper, runs: &[Run]) -> Result<Drawn, Limit> {
    let start = stepper.lower(&[flow], View::Runs)?;
    let mut subsets = Subsets::new(&mut stepper, Watching::Events);
    let (start, mut uses) = (subsets.subset(start)?, OrderedMap::default());
    for (letters, _, variant) in runs {
        let mut from = start;
        for &letter in letters {
            let to = subsets.after(from, letter)?;
            *uses.entry((std::mem::replace(&mut from, to), letter, to)).or_insert(0) +=
                variant.cases;
        }
    }
    uses.sort_by_key(|_, count| Reverse(*count));
    let (mut states, mut edges) = (OrderedSet::from_iter([start]), Vec::new());
    // Each step leaves a state that is already shown.
    while edges.len() < MOST_STEPS
        && let Some(((from, letter, to), _)) = uses
            .keys()
            .position(|step| states.contains(&step.0))
            .and_then(|at| uses.shift_remove_index(at))
    {
        edges.push((
            states.insert_full(from).0 as u32,
            Label::Event(letter),
            states.insert_full(to).0 as u32,
        ));
    }
    let mut finals = bit_set::BitSet::new();
    for (at, state) in states.iter().enumerate() {
        finals.extend(subsets.is_final(state)?.then_some(at));
    }
    Ok(Drawn { system: (&Nfa::new(states.len(), vec![0], finals, &edges)).into(), stepper })
}

fn weigh(panel: &mut Panel, Drawn { system, .. }: &Drawn, runs: &[Run]) {
    let (mut uses, mut deviations) = (Map::default(), OrderedMap::default());
    for (letters, refused, variant) in runs {
        let path = system.longest_path(letters, 8 * LONGEST);
        let (mut state, mut read) = (0, 0);
        for (from, at) in path {
            let edge = &system.states[from].edges[at];
            *uses.entry((from, edge.target, edge.label.letter().is_none())).or_insert(0) +=
                variant.cases;
            (state, read) = (edge.target, read + usize::from(edge.label.letter().is_some()));
        }
        if read == letters.len() && read < LONGEST && !variant.outcome.is_accepted() {
            *deviations.entry((state, *refused)).or_insert(0) += variant.cases;
        }
    }
    let most = uses.values().chain(deviations.values()).copied().max().unwrap_or(1) as f64;
    let width = |count: u64| 0.4 + 5. * (count as f64 / most).sqrt();
    for arrow in &mut panel.arrows {
        let count = uses.get(&(arrow.from, arrow.to, arrow.is_silent)).copied().unwrap_or(0);
        arrow.lines.push(format!("{}×", grouped(count)));
        arrow.width = Some(width(count));
    }
    deviations.sort_by_key(|_, count| Reverse(*count));
    for ((from, refused), count) in deviations.into_iter().take(MOST_DEVIATIONS) {
        let lines =
            vec![refused.map_or("(ends)".into(), Event::to_string), format!("{}×", grouped(count))];
        panel.arrows.push(Arrow {
            from,
            to: panel.states.len(),
            lines,
            is_silent: true,
            is_lit: true,
            width: Some(width(count)),
        });
        panel.states.push(State {
            lines: vec!["×".into()],
            is_final: false,
            light: Light::Reached,
        });
    }
}
