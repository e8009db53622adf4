//! `&`, `\` and `prefix` of cyclic flows. They work on words, so they are worked out on automata, and
//! the result is a flow again.

use super::mentions::alphabet_of;
use super::tree::{Cycle, Flow};
use super::words::Words;
use crate::automaton::{
    Accepting, Exploration, Follower, Nfa, Product, Rejecting, State, Watching,
};
use crate::base::{Alphabet, Limit, Limits};

impl Flow {
    /// `self & other`, or `self \ other`, with their endless words.
    pub(crate) fn within_or_without(
        self,
        other: Self,
        is_within: bool,
        limits: Limits,
    ) -> Result<Self, Limit> {
        let finite =
            if is_within { self.finite() & other.finite() } else { self.finite() - other.finite() };
        if !self.facts().has_cycle || (is_within && !other.facts().has_cycle) {
            return Ok(finite);
        }
        let (alphabet, limits) = (alphabet_of(&[&self, &other], &[]), limits.starting_now());
        let (mut words, buchi) =
            (Words::new(&self, alphabet.clone(), limits)?, Words::buchi(&other, alphabet, limits)?);
        Ok(finite
            | if is_within {
                endless(&mut words, Accepting::new(&buchi))
            } else {
                endless(&mut words, Rejecting::new(&buchi))
            }?)
    }

    /// `prefix(self)`, with the prefixes of its endless words.
    pub(crate) fn all_prefixes(self, limits: Limits) -> Result<Self, Limit> {
        if !self.facts().has_cycle {
            return Ok(self.prefixes());
        }
        let mut words = Words::new(&self, alphabet_of(&[&self], &[]), limits.starting_now())?;
        let prefixes = words
            .listed()?
            .promises()
            .deterministic(Watching::Events, &words.stepper.budget)?
            .trimmed()
            .merged();
        // The finite words add none, and keep the events for a `sync` to own.
        Ok(Self::of_letters(&prefixes, &words.stepper.alphabet) | self.finite().prefixes())
    }
}

/// An endless word is a way to some final state, and then ways back to it for ever.
fn endless(words: &mut Words, follower: impl Follower) -> Result<Flow, Limit> {
    let both = Exploration::all(&mut Product::new(words, follower))?.graph;
    let (alphabet, budget): (&Alphabet, _) = (&words.stepper.alphabet, &mut words.stepper.budget);
    let buchi = both.fair_part().without_silence(budget)?.buchi(budget)?.merged();
    budget.hold(100 * buchi.finals.count() * buchi.edge_count())?;
    let through = |state: usize| {
        let (mut way, end) = (buchi.clone(), buchi.len());
        way.finals = [state].into_iter().collect();
        let edges = buchi.all_edges().map(|(from, label, to)| {
            (from, label, if to as usize == state { end as State } else { to })
        });
        let round = Nfa::new(
            end + 1,
            vec![state as State],
            [end].into_iter().collect(),
            &Vec::from_iter(edges),
        )
        .trimmed();
        let [way, cycle] = [&way.trimmed(), &round].map(|nfa| Flow::of_letters(nfa, alphabet));
        (round.edge_count() > 0).then(|| way.then(cycle.cycled(Cycle::Written)))
    };
    Ok(Flow::choice(buchi.finals.iter().filter_map(through)))
}
