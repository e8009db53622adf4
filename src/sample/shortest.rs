//! The shortest words, by A* on the DFA. No state is needed more often than there are words to find.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Sampler, Walk, refuse_length};
use crate::automaton::{Automaton, On};
use crate::base::{Diagnostic, Event, Map, Word};

impl Sampler {
    /// Up to `count` different words, from the shortest on.
    ///
    /// # Errors
    ///
    /// If a limit is reached, or they are longer than ten million events.
    pub fn shortest(&self, count: usize) -> Result<Vec<Word>, Diagnostic> {
        let mut walk = Walk::new(&self.flow, self.limits)?;
        // Each visit has the one before it, and the event between them.
        let mut visits: Vec<(_, Option<(usize, Event)>)> = vec![(walk.start, None)];
        // The least length that a word through it can have. Of equals, the furthest on and then the first.
        let mut pending = BinaryHeap::from_iter(
            walk.fewest_events(walk.start)?.map(|fewest| (Reverse(fewest), 0, Reverse(0))),
        );
        let (mut words, mut uses, mut edges) = (Vec::new(), Map::<_, usize>::default(), Vec::new());
        while let Some((Reverse(least), length, Reverse(visit))) =
            pending.pop().filter(|_| words.len() < count)
        {
            let (subset, used) = (visits[visit].0, uses.entry(visits[visit].0).or_default());
            if std::mem::replace(used, *used + 1) >= count {
                continue;
            }
            refuse_length(least)?;
            if walk.subsets.is_final(&subset)? {
                let arrivals = std::iter::successors(visits[visit].1.as_ref(), |(earlier, _)| {
                    visits[*earlier].1.as_ref()
                });
                words.push(
                    Vec::from_iter(arrivals)
                        .into_iter()
                        .rev()
                        .map(|(_, event)| event.clone())
                        .collect(),
                );
            }
            walk.subsets.edges(&subset, On::Any, &mut edges)?;
            for (label, to) in edges.drain(..) {
                let Some((letter, fewest)) = label.letter().zip(walk.fewest_events(to)?) else {
                    continue;
                };
                for event in walk.events(letter).into_iter().take(count) {
                    pending.push((
                        Reverse(least.max(length + 1 + fewest)),
                        length + 1,
                        Reverse(visits.len()),
                    ));
                    visits.push((to, Some((visit, event))));
                }
            }
            let bytes =
                walk.subsets.memory() + 100 * visits.len() + words.len() * 16 * least as usize;
            walk.subsets.budget().hold(bytes)?;
        }
        Ok(words)
    }
}
