//! The deterministic automaton that follows an invariant's fluents and counts along a run.

use bit_set::BitSet;

use super::formula::Logic;
use super::invariant::{Condition, Fact, Invariant};
use crate::base::{Alphabet, Letter, LetterSet};

/// The observer's state.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Valuation {
    pub fluents: BitSet,
    /// Factors have 64 bits, so these are exact on any run whose events can be counted.
    pub sums: Vec<i128>,
}

pub(crate) struct Observer<'a> {
    pub invariant: &'a Invariant,
    cost: usize,
    events: Vec<LetterSet>,
    switches: Vec<(LetterSet, LetterSet)>,
    sums: Vec<Vec<(LetterSet, i64)>>,
}

impl<'a> Observer<'a> {
    /// The alphabet must tell apart [`Invariant::event_sets`].
    pub fn new(invariant: &'a Invariant, alphabet: &Alphabet) -> Self {
        let letters = |events| alphabet.letter_set(events);
        let mut atoms = 0;
        invariant.condition.each_atom(&mut |_| atoms += 1);
        Self {
            invariant,
            cost: 1 + (2 * atoms + invariant.fluents.len()) / 8,
            events: invariant.events.iter().map(letters).collect(),
            switches: invariant
                .fluents
                .values()
                .map(|fluent| (letters(&fluent.on), letters(&fluent.off)))
                .collect(),
            sums: (invariant.sums.values())
                .map(|sum| sum.iter().map(|(events, factor)| (letters(events), *factor)).collect())
                .collect(),
        }
    }

    /// About what one step costs, in moves.
    pub fn cost(&self) -> usize {
        self.cost
    }

    pub fn start(&self) -> Valuation {
        let fluents = self.invariant.fluents.values().enumerate();
        let fluents =
            fluents.filter(|(_, fluent)| fluent.initially).map(|(index, _)| index).collect();
        Valuation { fluents, sums: vec![0; self.sums.len()] }
    }

    /// Takes one step, and returns whether the invariant holds at it.
    pub fn step(&self, valuation: &mut Valuation, letter: Letter) -> bool {
        for (index, (on, off)) in self.switches.iter().enumerate() {
            if on.contains(letter) {
                valuation.fluents.insert(index);
            } else if off.contains(letter) {
                valuation.fluents.remove(index);
            }
        }
        for (total, sum) in valuation.sums.iter_mut().zip(&self.sums) {
            let counted = sum.iter().filter(|(letters, _)| letters.contains(letter));
            *total = total.saturating_add(counted.map(|&(_, factor)| i128::from(factor)).sum());
        }
        self.holds(&self.invariant.condition, valuation, letter)
    }

    pub(super) fn holds(
        &self,
        condition: &Condition,
        valuation: &Valuation,
        letter: Letter,
    ) -> bool {
        Logic::holds(condition, &|fact| match *fact {
            Fact::Event(set) => self.events[set].contains(letter),
            Fact::Fluent(index) => valuation.fluents.contains(index),
            Fact::Compare(sum, comparison, constant) => {
                comparison.holds(valuation.sums[sum], constant)
            }
        })
    }
}
