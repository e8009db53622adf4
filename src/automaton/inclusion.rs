//! Inclusion, as a search for a word of the left side that the right side lacks.
//!
//! A state pairs one state of the left with the subset that the right could be in. A pair with a
//! smaller subset fails at least as soon, so only an antichain of pairs is kept (De Wulf, Doyen,
//! Henzinger and Raskin, CAV 2006).

use smallvec::SmallVec;

use super::search::Pruning;
use super::{Automaton, Edges, Label, On, Subset, Subsets};
use crate::base::{Budget, Id, Limit, Map, Set, bloom_filter};

type Pair<State> = (State, Subset<State>);

/// Both sides are states of one automaton, so that a state they share is seen to be the same.
pub(crate) struct Difference<A: Automaton> {
    pub subsets: Subsets<A>,
    left_edges: Edges<A::State>,
}

impl<A: Automaton> Difference<A> {
    pub fn new(subsets: Subsets<A>) -> Self {
        Self { subsets, left_edges: Vec::new() }
    }
}

impl<A: Automaton<State: Ord>> Automaton for Difference<A> {
    type State = Pair<A::State>;

    fn edges(
        &mut self,
        (left, right): &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        self.left_edges.clear();
        self.subsets.inner.edges(left, on, &mut self.left_edges)?;
        for same in self.left_edges.chunk_by(|a, b| a.0 == b.0) {
            let right = match same[0].0 {
                Label::Event(letter) => self.subsets.after(*right, letter)?,
                Label::Silent(_) => *right,
            };
            out.extend(same.iter().map(|(label, left)| (*label, (left.clone(), right))));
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

/// A left state's first subsets are scanned in turn. Any more are filed under their last member,
/// since a subset can only be within one that has that member.
const MOST_SCANNED: usize = 128;

type Kept<State> = SmallVec<[Subset<State>; 4]>;

pub(crate) struct Antichain<State> {
    seen: Set<Pair<State>>,
    first_kept: Map<State, Kept<State>>,
    later_kept: Map<(State, Option<State>), Kept<State>>,
    /// For each subset by number, a Bloom filter of its members, which rules out most comparisons.
    filters: Vec<u128>,
    /// The comparisons of large subsets, which many left states repeat.
    compared: Map<[Subset<State>; 2], bool>,
}

impl<State> Default for Antichain<State> {
    fn default() -> Self {
        Self {
            seen: Set::default(),
            first_kept: Map::default(),
            later_kept: Map::default(),
            filters: Vec::new(),
            compared: Map::default(),
        }
    }
}

impl<State> Antichain<State> {
    pub fn bytes(&self) -> usize {
        let lists = self.first_kept.capacity() + self.later_kept.capacity();
        self.seen.capacity() * (size_of::<Pair<State>>() + 6)
            + lists * (3 * size_of::<State>() + 26)
            + 16 * (self.filters.len() + self.compared.capacity())
    }
}

impl<A: Automaton<State: Ord>> Pruning<Difference<A>> for Antichain<A::State> {
    fn admit(
        &mut self,
        Difference { subsets, .. }: &mut Difference<A>,
        (left, right): &Pair<A::State>,
    ) -> bool {
        let members = subsets.members(*right);
        if !self.seen.insert((left.clone(), *right)) || members.binary_search(left).is_ok() {
            return false;
        }
        for unfiltered in self.filters.len()..=right.index() {
            self.filters.push(bloom_filter(subsets.members(Id::at(unfiltered))));
        }
        let absent = !self.filters[right.index()];
        let mut covers = |&earlier: &Subset<A::State>| {
            let compare = || is_sorted_subset(subsets.members(earlier), members);
            self.filters[earlier.index()] & absent == 0
                && if members.len() < 8 {
                    compare()
                } else {
                    *self.compared.entry([earlier, *right]).or_insert_with(compare)
                }
        };
        let first = self.first_kept.entry(left.clone()).or_default();
        if first.iter().any(&mut covers) {
            return false;
        }
        if first.len() < MOST_SCANNED {
            first.push(*right);
            return true;
        }
        let possible_lasts = std::iter::once(None).chain(members.iter().cloned().map(Some));
        let is_covered = possible_lasts
            .filter_map(|last| self.later_kept.get(&(left.clone(), last)))
            .flatten()
            .any(covers);
        if !is_covered {
            self.later_kept
                .entry((left.clone(), members.last().cloned()))
                .or_default()
                .push(*right);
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
