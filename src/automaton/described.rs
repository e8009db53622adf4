//! Listing an automaton that two functions describe.

use std::hash::Hash;
use std::marker::PhantomData;

use super::{Automaton, Edges, Label, Nfa, On};
use crate::base::{Budget, Letter, Limit};

struct Described<'a, S, Next, IsFinal> {
    letters: usize,
    next: Next,
    is_final: IsFinal,
    budget: &'a mut Budget,
    state: PhantomData<S>,
}

impl<S, Next, Targets, IsFinal> Automaton for Described<'_, S, Next, IsFinal>
where
    S: Clone + Eq + Hash,
    Next: FnMut(&S, Letter, &mut Budget) -> Result<Targets, Limit>,
    Targets: IntoIterator<Item = S>,
    IsFinal: FnMut(&S) -> bool,
{
    type State = S;

    fn edges(&mut self, from: &S, on: On, out: &mut Edges<S>) -> Result<(), Limit> {
        for letter in (0..self.letters as u32).map(Letter) {
            if on.admits(Label::Event(letter)) {
                let targets = (self.next)(from, letter, self.budget)?;
                out.extend(targets.into_iter().map(|to| (Label::Event(letter), to)));
            }
        }
        Ok(())
    }

    fn is_final(&mut self, state: &S) -> Result<bool, Limit> {
        Ok((self.is_final)(state))
    }

    fn has_silent_edges(&self) -> bool {
        false
    }

    fn budget(&mut self) -> &mut Budget {
        self.budget
    }

    fn memory(&self) -> usize {
        0
    }
}

impl Nfa {
    /// Past this many states, or this many for all their letters together, it is [`Limit::Observer`].
    const MOST_DESCRIBED: [usize; 2] = [300_000, 20_000_000];

    /// `is_final` is asked of each state once, in the order of their numbers.
    pub fn described<S: Clone + Eq + Hash, Targets: IntoIterator<Item = S>>(
        start: S,
        letters: usize,
        budget: &mut Budget,
        next: impl FnMut(&S, Letter, &mut Budget) -> Result<Targets, Limit>,
        is_final: impl FnMut(&S) -> bool,
    ) -> Result<Self, Limit> {
        let [states, cells] = Self::MOST_DESCRIBED;
        let mut automaton = Described { letters, next, is_final, budget, state: PhantomData };
        Self::explore(&mut automaton, start, states.min(cells / letters))?.ok_or(Limit::Observer)
    }
}
