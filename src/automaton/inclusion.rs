//! Inclusion, as a search for a word of the left side that the right side lacks.
//!
//! A state pairs one state of the left with the subset that the right could be in. A pair with a
//! smaller subset fails at least as soon, so only an antichain of pairs is kept (De Wulf, Doyen,
//! Henzinger and Raskin, CAV 2006).

use smallvec::SmallVec;

use super::search::Pruning;
use super::{Automaton, Edges, Label, On, Subset, Subsets};
use crate::base::{Budget, Limit, Map, Set};

type Pair<State> = (State, Subset<State>);

/// Both sides are states of one automaton, so that a state they share is seen to be the same.
pub(crate) struct Difference<A: Automaton> {
    pub subsets: Subsets<A>,
}

impl<A: Automaton<State: Ord>> Automaton for Difference<A> {
    type State = Pair<A::State>;

    fn edges(
        &mut self,
        (left, right): &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        let mut edges = Vec::new();
        self.subsets.inner.edges(left, on, &mut edges)?;
        for (label, left) in edges {
            let right = match label {
                Label::Event(letter) => self.subsets.after(*right, letter)?,
                Label::Silent(_) => *right,
            };
            out.push((label, (left, right)));
        }
        Ok(())
    }

    fn is_final(&mut self, (left, right): &Self::State) -> Result<bool, Limit> {
        Ok(self.subsets.inner.is_final(left)? && !self.subsets.is_final(right)?)
    }

    fn has_silent_edges(&self) -> bool {
        self.subsets.inner.has_silent_edges()
    }

    fn budget(&mut self) -> &mut Budget {
        self.subsets.budget()
    }

    fn memory(&self) -> usize {
        self.subsets.memory()
    }
}

pub(crate) struct Antichain<State> {
    seen: Set<Pair<State>>,
    /// The subsets met with each left state, filed under their last member.
    kept: Map<(State, Option<State>), SmallVec<[Subset<State>; 4]>>,
}

impl<State> Default for Antichain<State> {
    fn default() -> Self {
        Self { seen: Set::default(), kept: Map::default() }
    }
}

impl<State> Antichain<State> {
    pub fn bytes(&self) -> usize {
        self.seen.capacity() * (size_of::<Pair<State>>() + 6)
            + self.kept.capacity() * (3 * size_of::<State>() + 26)
    }
}

impl<A: Automaton<State: Ord>> Pruning<Difference<A>> for Antichain<A::State> {
    fn admit(&mut self, difference: &mut Difference<A>, (left, right): &Pair<A::State>) -> bool {
        let subsets = &difference.subsets;
        let members = subsets.members(*right);
        if members.binary_search(left).is_ok() || !self.seen.insert((left.clone(), *right)) {
            return false;
        }
        let possible_lasts = std::iter::once(None).chain(members.iter().cloned().map(Some));
        let is_covered = possible_lasts
            .filter_map(|last| self.kept.get(&(left.clone(), last)))
            .flatten()
            .any(|&earlier| is_sorted_subset(subsets.members(earlier), members));
        if !is_covered {
            self.kept.entry((left.clone(), members.last().cloned())).or_default().push(*right);
        }
        !is_covered
    }

    fn memory(&self) -> usize {
        self.bytes()
    }
}

fn is_sorted_subset<T: Ord>(small: &[T], large: &[T]) -> bool {
    let mut rest = large.iter();
    small.len() <= large.len()
        && small.iter().all(|item| rest.find(|other| *other >= item) == Some(item))
}
