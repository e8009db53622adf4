//! A word that finishes a term, read off its structure where it can be.

use super::stepper::Stepper;
use super::term::{Node, Term, Wrapper};
use crate::automaton::{Outcome, Search, Unseen};
use crate::base::{Limit, Word, descend};

/// The work to spend on finding out whether a term has a word, where another way is at hand.
const GLANCE: u64 = 5000;

impl Stepper {
    /// False also if it would take long to tell.
    pub fn surely_has_word(&mut self, term: Term) -> bool {
        self.has_word_within(term, GLANCE) == Ok(true)
    }

    pub fn has_word_within(&mut self, term: Term, work: u64) -> Result<bool, Limit> {
        let outer = self.budget.narrow(work);
        let has_word = self.has_word(term);
        self.budget.restore(outer);
        has_word
    }

    /// Appends a word of `term`, which must have one. Counts stay folded.
    pub fn complete(&mut self, term: Term, word: &mut Word) -> Result<(), Limit> {
        self.spend(1)?;
        let pieces = match self.terms.node(term).clone() {
            _ if self.finish(term)?.is_some() => vec![],
            Node::Letter(letter) => {
                word.push(&[self.alphabet.example(letter)], 1);
                vec![]
            }
            Node::Sequence(first, second) => vec![(first, 1), (second, 1)],
            Node::Parallel(left, right, wiring) if !self.terms.wirings[wiring].is_joint => {
                vec![(left, 1), (right, 1)]
            }
            Node::Wrapped(Wrapper::Observe | Wrapper::Trim | Wrapper::Part(_), inner) => {
                vec![(inner, 1)]
            }
            Node::Repeat(of, rounds) => vec![self.owed(of, rounds)],
            Node::Copies(copies) => {
                let members =
                    copies.members.iter().map(|&(state, count)| (state, count.value(&[])));
                members.chain([self.owed(copies.of, copies.started)]).collect()
            }
            Node::Choice(options) => {
                let mut options = options.to_vec();
                options.sort_by_cached_key(|&option| self.distance(option));
                let finishing =
                    options.into_iter().find(|&option| self.has_word(option) == Ok(true));
                vec![(finishing.ok_or(Limit::Unbounded)?, 1)]
            }
            _ => return self.complete_by_search(term, word),
        };
        for (piece, times) in pieces {
            if times == 1 {
                descend(|| self.complete(piece, word))?;
                continue;
            }
            let mut round = Word::default();
            descend(|| self.complete(piece, &mut round))?;
            let cost = usize::try_from(round.cost_of_repeating(times))
                .map_or(usize::MAX / 128, |cost| cost.min(usize::MAX / 128));
            self.budget.hold(cost * 64)?;
            word.push_word(&round, times);
        }
        Ok(())
    }

    fn complete_by_search(&mut self, term: Term, word: &mut Word) -> Result<(), Limit> {
        let outcome = Search::new(&mut *self, Unseen::default(), vec![term])
            .run_by(|stepper, &term| u64::MAX - stepper.distance(term));
        match outcome {
            Outcome::Found { path, .. } => {
                word.push_word(
                    &path
                        .iter()
                        .filter_map(|label| Some(self.alphabet.example(label.letter()?)))
                        .collect(),
                    1,
                );
                Ok(())
            }
            Outcome::Exhausted => Err(Limit::Replay),
            Outcome::Stopped { limit, .. } => Err(limit),
        }
    }
}
