//! The searches for endless counterexamples in flows, and their replay.

use super::decision::{Decision, Fault, Method, Witness};
use super::portfolio::Prover;
use super::replay::Replay;
use super::timeline::Timeline;
use crate::automaton::{
    Accepting, Endless, Exploration, Follower, Lasso, Marked, Nfa, Product, Rejecting,
};
use crate::base::{Alphabet, Budget, Letter, Limit, Word};
use crate::flow::{Flow, Words, alphabet_of};
use crate::logic::Invariant;

/// The events of a lasso. Its cycle is empty if it is finite.
pub(super) struct Found {
    pub stem: Vec<Letter>,
    pub cycle: Vec<Letter>,
    has_silent_steps: bool,
}

/// Writes the same endless sequence with the shortest stem and cycle.
pub(super) fn tighten<T: PartialEq>(stem: &mut Vec<T>, cycle: &mut Vec<T>) {
    let is_period = |&len: &usize| {
        cycle.len().is_multiple_of(len) && cycle[len..] == cycle[..cycle.len() - len]
    };
    cycle.truncate((1..cycle.len()).find(is_period).unwrap_or(cycle.len()));
    let shared = stem
        .iter()
        .rev()
        .zip(cycle.iter().rev().cycle())
        .take_while(|(one, other)| one == other)
        .count();
    stem.truncate(stem.len() - shared);
    let turn = shared.checked_rem(cycle.len()).unwrap_or(0);
    cycle.rotate_right(turn);
}

impl Found {
    fn new(lasso: &Lasso<Marked>) -> Self {
        let [mut stem, mut cycle] = [&lasso.stem, &lasso.cycle]
            .map(|edges| Vec::from_iter(edges.iter().filter_map(|((label, _), _)| label.letter())));
        let has_silent_steps = stem.len() < lasso.stem.len();
        tighten(&mut stem, &mut cycle);
        Self { stem, cycle, has_silent_steps }
    }

    pub fn automaton(&self) -> Nfa<Marked> {
        Nfa::of_lasso(&self.stem, &self.cycle)
    }
}

impl Prover {
    /// Looks for a path of `flow`'s automaton that `follower` accepts. `confirm` says what that shows.
    pub fn lasso(
        &self,
        (flow, alphabet, shown): (&Flow, &Alphabet, &Invariant),
        mut product: Product<impl Endless, impl Follower>,
        confirm: impl FnOnce(&Found) -> Result<Option<Fault>, Limit>,
    ) -> Decision {
        let mut exploration = Exploration::default();
        let witness = |lasso| {
            let found = Found::new(&lasso);
            let word = |parts: &[&Vec<Letter>]| {
                Word::from_iter(
                    parts.iter().copied().flatten().map(|&letter| alphabet.example(letter)),
                )
            };
            let Found { stem, cycle, has_silent_steps } = &found;
            let is_run = Replay::new(flow, &word(&[stem, cycle, cycle]), self.limits).is_run()
                != Some(false);
            let fault = confirm(&found)?.filter(|_| is_run).ok_or(Limit::Replay)?;
            let mut timeline = Timeline::of_events(&word(&[stem, cycle]), shown).0;
            timeline
                .moments
                .iter_mut()
                .for_each(|moment| moment.repeats = moment.number > Some(stem.len() as u64));
            let timeline =
                (!matches!(fault, Fault::WordOfLeft | Fault::WordOfRight)).then_some(timeline);
            let is_shortest = cycle.is_empty() && !has_silent_steps;
            Ok(Witness {
                word: word(&[stem]),
                cycle: (!cycle.is_empty()).then(|| word(&[cycle])),
                fault,
                is_shortest,
                timeline,
            })
        };
        let found =
            exploration.accepted(&mut product).and_then(|lasso| lasso.map(witness).transpose());
        Decision::of_search(found, Method::Cycles, exploration.states.len())
    }

    /// Whether every endless word of `left` is one of `right`.
    pub fn endless_words_within(
        &self,
        left: &Flow,
        right: &Flow,
        fault: &Fault,
    ) -> Result<Decision, Limit> {
        let alphabet = alphabet_of(&[left, right], &[]);
        let (mut words, buchi) = (
            Words::new(left, alphabet.clone(), self.limits)?,
            Words::buchi(right, alphabet.clone(), self.limits)?,
        );
        Ok(self.lasso(
            (left, &alphabet, &Invariant::default()),
            Product::new(&mut words, Rejecting::new(&buchi)),
            |found| {
                let is_shared = found
                    .automaton()
                    .meets(Accepting::new(&buchi), &mut Budget::new(self.limits))?;
                Ok((!is_shared).then(|| fault.clone()))
            },
        ))
    }
}
