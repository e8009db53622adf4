//! The traces of all the cases, as a tree of their prefixes. A case holds only the number of its own.

use crate::base::{Event, OrderedSet, Word};

pub(super) type Trace = u32;

#[derive(Default)]
pub(super) struct Variants {
    events: OrderedSet<Event>,
    /// Trace `n + 1` is an earlier one, and an event some times more. Trace 0 is empty.
    steps: OrderedSet<(Trace, u32, u64)>,
}

impl Variants {
    pub fn extended(&mut self, trace: Trace, event: &str, times: u64) -> Trace {
        let event = self
            .events
            .get_index_of(event)
            .unwrap_or_else(|| self.events.insert_full(event.into()).0);
        self.steps.insert_full((trace, event as u32, times)).0 as Trace + 1
    }

    pub fn word(&self, trace: Trace) -> Word {
        let step = |trace: Trace| trace.checked_sub(1).map(|at| self.steps[at as usize]);
        let backwards: Vec<_> =
            std::iter::successors(step(trace), |&(earlier, ..)| step(earlier)).collect();
        let mut word = Word::default();
        for &(_, event, times) in backwards.iter().rev() {
            word.push(std::slice::from_ref(&self.events[event as usize]), times);
        }
        word
    }

    pub fn memory(&self) -> usize {
        40 * self.steps.len() + 100 * self.events.len()
    }
}
