//! A run as a table: each step, with the fluents and counts after it.

use std::collections::VecDeque;

use crate::base::{Event, Word};
use crate::flow::{Step, alphabet_of};
use crate::logic::{Invariant, Observer, Valuation};

/// A longer run keeps this many of its first steps, and as many of its last.
pub(super) const MOST_AT_EACH_END: usize = 25;

/// The steps of a run. The middle of a long one is left out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timeline {
    /// The names of the fluents and counts that are shown.
    pub columns: Vec<String>,
    /// In order.
    pub moments: Vec<Moment>,
}

/// One step of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moment {
    /// The place of its event in the run, from 1; `None` for a silent step.
    pub number: Option<u64>,
    /// The event, a hidden event in parentheses, or a step such as `lock(k)`.
    pub step: String,
    /// One for each column.
    pub values: Vec<String>,
    /// Whether it is one of the steps that repeat for ever.
    pub repeats: bool,
}

pub(super) fn word_of(steps: &[Step]) -> Word {
    steps
        .iter()
        .filter_map(|step| if let Step::Event(event) = step { Some(event.clone()) } else { None })
        .collect()
}

impl Timeline {
    /// The table, and whether `shown` holds at the last event.
    pub(super) fn of_events(word: &Word, shown: &Invariant) -> (Self, bool) {
        let steps = |events: &[Event]| events.iter().cloned().map(Step::Event).collect();
        Self::new(
            &word.blocks().map(|(events, times)| (steps(events), times)).collect::<Vec<_>>(),
            shown,
        )
    }

    pub(super) fn of_steps(steps: &[Step], shown: &Invariant) -> (Self, bool) {
        Self::new(&[(steps.to_vec(), 1)], shown)
    }

    fn new(blocks: &[(Vec<Step>, u64)], shown: &Invariant) -> (Self, bool) {
        let alphabet = alphabet_of(&[], &shown.event_sets());
        let observer = Observer::new(shown, &alphabet);
        let mut valuation = observer.start();
        let (mut first, mut last, mut events, mut holds) =
            (Vec::new(), VecDeque::new(), 0u64, true);
        for (steps, times) in blocks {
            let skipped = times.saturating_sub(2 * MOST_AT_EACH_END as u64);
            for round in 1..=times - skipped {
                let before = valuation.sums.clone();
                for step in steps {
                    let number = if let Step::Event(event) = step {
                        holds = observer.step(&mut valuation, alphabet.letter(event.as_str()));
                        events = events.saturating_add(1);
                        Some(events)
                    } else {
                        None
                    };
                    last.push_back((number, step, valuation.clone()));
                    if first.len() < MOST_AT_EACH_END {
                        first.extend(last.pop_front());
                    } else if last.len() > MOST_AT_EACH_END {
                        last.pop_front();
                    }
                }
                // Each round adds the same to the sums, and after one the fluents stay as they are.
                if round == MOST_AT_EACH_END as u64 {
                    events = events.saturating_add(skipped.saturating_mul(steps.len() as u64));
                    for (sum, before) in valuation.sums.iter_mut().zip(before) {
                        *sum = sum.saturating_add((*sum - before).saturating_mul(skipped.into()));
                    }
                }
            }
        }
        let moments =
            first.into_iter().chain(last).map(|(number, step, Valuation { fluents, sums })| {
                let fluents =
                    (0..shown.fluents.len()).map(|fluent| fluents.contains(fluent).to_string());
                let values = fluents.chain(sums.iter().map(i128::to_string)).collect();
                let step = match step {
                    Step::Event(event) => event.to_string(),
                    Step::Silent(step) => step.clone(),
                };
                Moment { number, step, values, repeats: false }
            });
        let moments = moments.collect();
        (
            Self {
                columns: shown.fluents.keys().chain(shown.sums.keys()).cloned().collect(),
                moments,
            },
            holds,
        )
    }
}
