//! Traces from a flow, to test an implementation with.

mod cover;
mod misses;
mod random;
mod shortest;

use std::sync::Arc;

use fastrand::Rng;

use crate::automaton::{Subset, Subsets, Watching};
use crate::base::{Diagnostic, Event, Letter, Limit, Limits, Map, Word, grouped};
use crate::flow::{Flow, Needs, Stepper, Term, View, alphabet_of};

/// The most events in one trace.
const LONGEST: u64 = 10_000_000;

const PATIENCE: u64 = 3_000_000;
const GIVING_UP: u64 = 1000;

/// Makes traces of a flow. Those of a cyclic flow are its runs, since its words have no end.
///
/// ```
/// use flowexpr::{Flow, Limits, Sampler};
///
/// let sampler = Sampler::new(&Flow::parse("open (read | write)* close")?, Limits::default());
/// let shortest = sampler.shortest(2)?;
/// assert_eq!(shortest[1].to_string(), "open read close");
/// assert_eq!(sampler.cover()?.len(), 1);
/// assert!(sampler.seed(7).random(100, 3)?.iter().all(|trace| trace.len() == 100));
/// # Ok::<(), flowexpr::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampler {
    flow: Flow,
    limits: Limits,
    seed: u64,
}

impl Sampler {
    /// With the seed 0.
    pub fn new(flow: &Flow, limits: Limits) -> Self {
        Self {
            flow: if flow.facts().has_cycle { flow.clone().runs() } else { flow.clone() },
            limits,
            seed: 0,
        }
    }

    /// The same seed gives the same traces.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn generator(&self) -> Rng {
        Rng::with_seed(self.seed)
    }
}

fn refuse_length(length: u64) -> Result<(), Diagnostic> {
    if length <= LONGEST {
        Ok(())
    } else {
        Err(Diagnostic::new(format!("a sample may have {} events at most", grouped(LONGEST))))
    }
}

/// The flow's DFA, made on demand.
struct Walk {
    subsets: Subsets<Stepper>,
    start: Subset<Term>,
    needs: Map<Term, Arc<Needs>>,
    /// The work that may still be wasted on asking whether a state is a dead end.
    patience: u64,
}

impl Walk {
    fn new(flow: &Flow, limits: Limits) -> Result<Self, Limit> {
        let mut stepper = Stepper::new(alphabet_of(&[flow], &[]), limits);
        let (start, mut subsets) =
            (stepper.lower(&[flow], View::Words)?, Subsets::new(stepper, Watching::Events));
        Ok(Self {
            start: subsets.subset(start)?,
            subsets,
            needs: Map::default(),
            patience: if flow.facts().may_get_stuck { PATIENCE } else { 0 },
        })
    }

    /// No word from here is shorter; `None` if there surely is none.
    fn fewest_events(&mut self, subset: Subset<Term>) -> Result<Option<u64>, Limit> {
        let mut fewest = None;
        for term in self.subsets.members(subset).to_vec() {
            let stepper = &mut self.subsets.inner;
            let before = stepper.budget.work();
            let has_word = if self.patience == 0 {
                Ok(!stepper.is_stop(term))
            } else {
                stepper.has_word_within(term, self.patience)
            };
            if has_word.is_err() {
                self.patience =
                    self.patience.saturating_sub(GIVING_UP + stepper.budget.work() - before);
            }
            if has_word != Ok(false) {
                let own = u64::from(stepper.needs_of_letters(term, 0, &mut self.needs)?.shortest);
                fewest = Some(own.min(fewest.unwrap_or(own)));
            }
        }
        self.subsets.inner.outside_memory = 100 * self.needs.len();
        Ok(fewest)
    }

    /// The events of a letter. One stands for all that the flow does not name.
    fn events(&self, letter: Letter) -> Vec<Event> {
        let alphabet = &self.subsets.inner.alphabet;
        Some(alphabet.events_of(letter).to_vec())
            .filter(|events| !events.is_empty())
            .unwrap_or_else(|| vec![alphabet.example(letter)])
    }
}

fn word_of(events: &[Event]) -> Word {
    events.iter().cloned().collect()
}
