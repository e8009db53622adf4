//! Near misses: words of the flow, each with one edit that takes it out of the flow.

use super::{Sampler, word_of};
use crate::base::{Budget, Diagnostic, Event, Letter, OrderedSet, Word};
use crate::matching::{Matcher, Standing};

/// The words that are edited.
const ORIGINALS: usize = 50;
/// The edits that are tried for each trace that is wanted.
const TRIES: usize = 200;

impl Sampler {
    /// Up to `count` different traces that the flow rejects, each a short word with one event dropped, added or
    /// replaced, or two swapped. If it rejects none, they are incomplete instead.
    ///
    /// # Errors
    ///
    /// If a limit is reached.
    pub fn near_misses(&self, count: usize) -> Result<Vec<Word>, Diagnostic> {
        let (originals, mut matcher) =
            (self.shortest(ORIGINALS.max(count))?, Matcher::new(&self.flow, self.limits));
        let (alphabet, mut random, mut budget) =
            (matcher.alphabet(), self.generator(), Budget::new(self.limits));
        let mut events: Vec<Event> = matcher.events().cloned().collect();
        events.extend(
            (events.len() < 2 || self.flow.facts().has_wildcard)
                .then(|| alphabet.example(Letter(0))),
        );
        let [mut rejected, mut incomplete] = [(); 2].map(|()| OrderedSet::default());
        for _ in 0..count.saturating_mul(TRIES) {
            let Some((original, event)) = random
                .choice(&originals)
                .zip(random.choice(&events))
                .filter(|_| rejected.len() < count)
            else {
                break;
            };
            let (mut trace, at) = (
                Vec::from_iter(original.events().cloned()),
                random.usize(..=original.len() as usize),
            );
            match random.u8(..4) {
                0 if at < trace.len() => drop(trace.remove(at)),
                1 if at < trace.len() => trace[at] = event.clone(),
                2 if at + 1 < trace.len() => trace.swap(at, at + 1),
                _ => trace.insert(at, event.clone()),
            }
            matcher.reset();
            trace.iter().all(|event| matcher.feed(event.as_str()));
            budget.spend(1 + trace.len())?;
            match matcher.standing() {
                Standing::Rejected => rejected.extend([trace]),
                Standing::Incomplete { .. } if incomplete.len() < count => {
                    incomplete.extend([trace])
                }
                _ => {}
            }
        }
        let mut traces = Vec::from_iter(if rejected.is_empty() { incomplete } else { rejected });
        traces.sort_by_key(Vec::len);
        Ok(traces.iter().map(|trace| word_of(trace)).collect())
    }
}
