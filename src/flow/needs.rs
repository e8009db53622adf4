//! Bounds on the words of a term: their length, and how often each letter is in them.

use std::sync::Arc;

use super::stepper::Stepper;
use super::term::{Loop, Node, Term, Wrapper};
use crate::base::{Limit, Map, descend};

#[derive(Clone, Default)]
pub(crate) struct Needs {
    pub shortest: u32,
    /// For each letter, the fewest and the most. `u32::MAX` is any number.
    pub letters: Vec<[u32; 2]>,
}

impl Needs {
    fn with(self, other: &Self, [low, high]: [fn(u32, u32) -> u32; 2]) -> Self {
        let pairs = self.letters.iter().zip(&other.letters);
        let letters = pairs.map(|(a, b)| [low(a[0], b[0]), high(a[1], b[1])]).collect();
        Self { shortest: low(self.shortest, other.shortest), letters }
    }

    fn times(&self, fewest: u64, most: u64) -> Self {
        let scaled =
            |count: u32, times: u64| count.saturating_mul(times.try_into().unwrap_or(u32::MAX));
        let letters =
            self.letters.iter().map(|&[low, high]| [scaled(low, fewest), scaled(high, most)]);
        Self { shortest: scaled(self.shortest, fewest), letters: letters.collect() }
    }
}

const BOTH: [fn(u32, u32) -> u32; 2] = [u32::saturating_add; 2];
const EITHER: [fn(u32, u32) -> u32; 2] = [u32::min, u32::max];
const TOGETHER: [fn(u32, u32) -> u32; 2] = [u32::max; 2];

impl Stepper {
    /// For a term with no counters. `known` keeps what has been worked out.
    pub fn needs(
        &mut self,
        term: Term,
        known: &mut Map<Term, Arc<Needs>>,
    ) -> Result<Arc<Needs>, Limit> {
        self.needs_of_letters(term, self.alphabet.len(), known)
    }

    /// The same, about only so many letters. With none, it is quick to find the length.
    pub fn needs_of_letters(
        &mut self,
        term: Term,
        size: usize,
        known: &mut Map<Term, Arc<Needs>>,
    ) -> Result<Arc<Needs>, Limit> {
        if let Some(needs) = known.get(&term) {
            return Ok(needs.clone());
        }
        let node = self.terms.node(term).clone();
        self.spend(1 + size / 16)?;
        let all = |range| Needs { shortest: 0, letters: vec![range; size] };
        let mut of =
            |stepper: &mut Self, term| descend(|| stepper.needs_of_letters(term, size, known));
        let mut owed = |stepper: &mut Self, Loop { body, bounds, .. }: Loop, done: u64| {
            Ok(of(stepper, body)?.times(
                bounds.min.saturating_sub(done),
                bounds.max.map_or(u64::MAX, |max| max - done),
            ))
        };
        let needs = match node {
            Node::Stop | Node::Done | Node::Act(_) => all([0, 0]),
            Node::Letter(letter) => {
                let mut needs = Needs { shortest: 1, ..all([0, 0]) };
                needs.letters.get_mut(letter.index()).into_iter().for_each(|own| *own = [1, 1]);
                needs
            }
            Node::Class(class) => {
                let once = |letter| [0, self.terms.classes[class].contains(letter).into()];
                Needs {
                    shortest: 1,
                    letters: self.alphabet.letters().take(size).map(once).collect(),
                }
            }
            Node::Repeat(of, rounds) => owed(self, self.terms.loops[of], rounds.value(&[]))?,
            Node::Copies(copies) => {
                let mut needs = owed(self, self.terms.loops[copies.of], copies.started.value(&[]))?;
                // A copy that gets back to its start may go again.
                if self.terms.loops[copies.of].bounds.min == 0 {
                    needs = needs.with(
                        &of(self, self.terms.loops[copies.of].body)?.times(0, u64::MAX),
                        BOTH,
                    );
                }
                for &(state, count) in &copies.members {
                    needs = needs
                        .with(&of(self, state)?.times(count.value(&[]), count.value(&[])), BOTH);
                }
                needs
            }
            Node::Wrapped(Wrapper::Runs | Wrapper::Prefixes, inner) => of(self, inner)?.times(0, 1),
            Node::Call(_)
            | Node::Explicit(..)
            | Node::Wrapped(Wrapper::Complement | Wrapper::Relabel(_), _) => all([0, u32::MAX]),
            node => {
                let rule = match node {
                    Node::Choice(_) => EITHER,
                    Node::Parallel(.., wiring) if self.terms.wirings[wiring].is_joint => TOGETHER,
                    _ => BOTH,
                };
                let parts = node.children();
                let first = Needs::clone(&*of(self, parts[0])?);
                parts[1..]
                    .iter()
                    .try_fold(first, |needs, &part| Ok(needs.with(&*of(self, part)?, rule)))?
            }
        };
        Ok(known.entry(term).or_insert(needs.into()).clone())
    }
}
