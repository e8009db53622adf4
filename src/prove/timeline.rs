//! A run as a table: each step, with the fluents and counts after it.

use crate::base::Word;
use crate::flow::{Step, alphabet_of};
use crate::logic::{Invariant, Observer};

/// A longer run keeps this many of its first steps, and as many of its last.
const MOST_AT_EACH_END: usize = 25;
const LONGEST_WALKED: u64 = 10_000_000;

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
}

pub(super) fn word_of(steps: &[Step]) -> Word {
    steps
        .iter()
        .filter_map(|step| if let Step::Event(event) = step { Some(event.clone()) } else { None })
        .collect()
}

impl Timeline {
    /// As [`Self::of_steps`]; `None` for a word that is too long to walk.
    pub(super) fn of_events(word: &Word, shown: &Invariant) -> Option<(Self, bool)> {
        (word.len() <= LONGEST_WALKED)
            .then(|| Self::new(word.events().cloned().map(Step::Event), word.len() as usize, shown))
    }

    /// The table, and whether `shown` holds at the last event.
    pub(super) fn of_steps(steps: &[Step], shown: &Invariant) -> (Self, bool) {
        Self::new(steps.iter().cloned(), steps.len(), shown)
    }

    fn new(steps: impl Iterator<Item = Step>, len: usize, shown: &Invariant) -> (Self, bool) {
        let alphabet = alphabet_of(&[], &shown.event_sets());
        let observer = Observer::new(shown, &alphabet);
        let mut valuation = observer.start();
        let (mut moments, mut events, mut holds) = (Vec::new(), 0, true);
        for (index, step) in steps.enumerate() {
            if let Step::Event(event) = &step {
                holds = observer.step(&mut valuation, alphabet.letter(event.as_str()));
                events += 1;
            }
            if index.min(len - 1 - index) < MOST_AT_EACH_END {
                let fluents = (0..shown.fluents.len())
                    .map(|fluent| valuation.fluents.contains(fluent).to_string());
                let values = fluents.chain(valuation.sums.iter().map(i128::to_string)).collect();
                moments.push(match step {
                    Step::Event(event) => {
                        Moment { number: Some(events), step: event.to_string(), values }
                    }
                    Step::Silent(step) => Moment { number: None, step, values },
                });
            }
        }
        (
            Self {
                columns: shown.fluents.keys().chain(shown.sums.keys()).cloned().collect(),
                moments,
            },
            holds,
        )
    }
}
