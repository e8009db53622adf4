//! Random words of one length, by a walk that backs out of where no such word is left.

use fastrand::Rng;

use super::{Sampler, Walk, refuse_length, word_of};
use crate::automaton::{Automaton, On, Subset};
use crate::base::{Diagnostic, Event, Letter, Limit, OrderedSet, Set, Word};
use crate::flow::Term;

/// So many letters are tried blindly before all the edges of a state are listed, which costs much in a wide shuffle.
const BLIND_TRIES: usize = 8;

/// After so many words in a row that are not new, there seem to be no more.
const MOST_REPEATS: usize = 30;

/// States, each with a number of events in which it cannot finish.
type Failures = Set<(Subset<Term>, u64)>;

impl Walk {
    fn is_hopeful(
        &mut self,
        to: Subset<Term>,
        left: u64,
        failures: &Failures,
    ) -> Result<bool, Limit> {
        Ok(!failures.contains(&(to, left))
            && self.fewest_events(to)?.is_some_and(|fewest| fewest <= left))
    }

    fn choose(
        &mut self,
        from: Subset<Term>,
        left: u64,
        failures: &Failures,
        random: &mut Rng,
    ) -> Result<Option<(Letter, Subset<Term>)>, Limit> {
        for _ in 0..BLIND_TRIES {
            let letter = Letter(random.u32(..self.subsets.inner.alphabet.len() as u32));
            let to = self.subsets.after(from, letter)?;
            if self.is_hopeful(to, left, failures)? {
                return Ok(Some((letter, to)));
            }
        }
        let mut edges = Vec::new();
        self.subsets.edges(&from, On::Any, &mut edges)?;
        random.shuffle(&mut edges);
        for (label, to) in edges {
            if self.is_hopeful(to, left, failures)? {
                return Ok(label.letter().map(|letter| (letter, to)));
            }
        }
        Ok(None)
    }

    fn word(
        &mut self,
        length: u64,
        failures: &mut Failures,
        random: &mut Rng,
    ) -> Result<Option<Vec<Event>>, Limit> {
        let mut path: Vec<(Letter, Subset<Term>)> = Vec::new();
        loop {
            let (here, left) =
                (path.last().map_or(self.start, |edge| edge.1), length - path.len() as u64);
            let edge = match left.checked_sub(1) {
                None if self.subsets.is_final(&here)? => break,
                None => None,
                Some(left) => self.choose(here, left, failures, random)?,
            };
            match edge {
                Some(edge) => path.push(edge),
                None if path.pop().is_some() => failures.extend([(here, left)]),
                None => return Ok(None),
            }
            let bytes = self.subsets.memory() + 24 * (failures.len() + path.len());
            self.subsets.budget().hold(bytes)?;
            self.subsets.budget().spend(1)?;
        }
        let alphabet = &self.subsets.inner.alphabet;
        Ok(Some(
            path.into_iter()
                .map(|(letter, _)| {
                    random
                        .choice(alphabet.events_of(letter))
                        .cloned()
                        .unwrap_or_else(|| alphabet.example(letter))
                })
                .collect(),
        ))
    }
}

impl Sampler {
    /// Up to `count` different words of exactly `length` events. There are none only if the flow has no such word.
    ///
    /// # Errors
    ///
    /// If a limit is reached, or the length is over ten million.
    pub fn random(&self, length: u64, count: usize) -> Result<Vec<Word>, Diagnostic> {
        refuse_length(length)?;
        let (mut walk, mut failures, mut random) =
            (Walk::new(&self.flow, self.limits)?, Failures::default(), self.generator());
        walk.subsets.budget().hold(count.saturating_mul(100 + 16 * length as usize))?;
        let (mut words, mut repeats) = (OrderedSet::default(), 0);
        while words.len() < count && repeats < MOST_REPEATS {
            let Some(word) = walk.word(length, &mut failures, &mut random)? else { break };
            repeats = if words.insert(word) { 0 } else { repeats + 1 };
        }
        Ok(words.iter().map(|word| word_of(word)).collect())
    }
}
