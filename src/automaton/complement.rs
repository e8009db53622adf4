//! Following a Büchi automaton, to accept its endless words or all the others.
//!
//! The complement is by slices (Kähler and Wilke, 2008). The runs on a word form a tree of sets of
//! states, in which final states branch to the left, and a state stays only in the leftmost set that has
//! it. The word is rejected if, from some step on, all that branches to the left dies out.

use bit_set::BitSet;

use super::cycles::Marks;
use super::endless::{Follower, KnownSteps};
use super::{Label, Nfa, On, State};
use crate::base::{Budget, Letter, Limit, OrderedSet};

pub(crate) struct Accepting<'a> {
    buchi: &'a Nfa,
    targets: Vec<(Marks, State)>,
}

impl<'a> Accepting<'a> {
    pub fn new(buchi: &'a Nfa) -> Self {
        Self { buchi, targets: Vec::new() }
    }
}

impl Follower for Accepting<'_> {
    fn starts(&mut self) -> Vec<State> {
        self.buchi.starts.clone()
    }

    fn after(
        &mut self,
        from: State,
        letter: Letter,
        _: &mut Budget,
    ) -> Result<&[(Marks, State)], Limit> {
        let marked = |&(_, to): &(Label, State)| (Marks::from(!self.buchi.is_final(to)), to);
        self.targets.splice(.., self.buchi.edges_on(from, On::Event(letter)).iter().map(marked));
        Ok(&self.targets)
    }

    fn accepts(&self, _: State, _: bool) -> bool {
        false
    }

    fn memory(&self) -> usize {
        self.buchi.memory()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fate {
    /// The step from which nothing may turn left has not been guessed yet.
    Early,
    MayLast,
    /// It must die before the condition is met again.
    Dying,
    /// It is next to be made to die.
    Marked,
}

type Slice = Vec<(Fate, Vec<State>)>;

pub(crate) struct Rejecting<'a> {
    buchi: &'a Nfa,
    slices: OrderedSet<Slice>,
    known: KnownSteps,
    bytes: usize,
}

impl<'a> Rejecting<'a> {
    pub fn new(buchi: &'a Nfa) -> Self {
        let slices = OrderedSet::from_iter([vec![(Fate::Early, buchi.starts.clone())]]);
        Self { buchi, slices, known: KnownSteps::default(), bytes: 0 }
    }

    fn next(buchi: &Nfa, slice: &Slice, letter: Letter) -> Slice {
        let doomed =
            if slice.iter().any(|set| set.0 == Fate::Dying) { Fate::Marked } else { Fate::Dying };
        let (mut next, mut placed) = (Slice::new(), BitSet::new());
        for (fate, states) in slice {
            let edges = states.iter().flat_map(|&state| buchi.edges_on(state, On::Event(letter)));
            let new = edges.map(|edge| edge.1).filter(|&to| placed.insert(to as usize));
            let (left, right): (Vec<_>, Vec<_>) = new.partition(|&to| buchi.is_final(to));
            let fates = match fate {
                Fate::MayLast => [doomed, *fate],
                Fate::Marked => [doomed; 2],
                _ => [*fate; 2],
            };
            for (fate, states) in
                fates.into_iter().zip([left, right]).filter(|set| !set.1.is_empty())
            {
                match next.last_mut() {
                    // Neighbours that must both die need not be told apart.
                    Some((last, own))
                        if *last == fate && matches!(fate, Fate::Dying | Fate::Marked) =>
                    {
                        own.extend(states)
                    }
                    _ => next.push((fate, states)),
                }
            }
        }
        next.iter_mut().for_each(|set| set.1.sort_unstable());
        next
    }
}

impl Follower for Rejecting<'_> {
    fn starts(&mut self) -> Vec<State> {
        vec![0]
    }

    fn after(
        &mut self,
        from: State,
        letter: Letter,
        budget: &mut Budget,
    ) -> Result<&[(Marks, State)], Limit> {
        self.known.after(from, letter, || {
            let next = Self::next(self.buchi, &self.slices[from as usize], letter);
            let is_early = next.first().is_some_and(|set| set.0 == Fate::Early);
            let guessed = is_early
                .then(|| Slice::from_iter(next.iter().map(|set| (Fate::MayLast, set.1.clone()))));
            let size: usize = next.iter().map(|set| 16 + set.1.len()).sum();
            self.bytes += 8 * size;
            budget.spend(size)?;
            let targets = [next].into_iter().chain(guessed).map(|slice| {
                let is_unmet = slice.iter().any(|set| matches!(set.0, Fate::Early | Fate::Dying));
                (Marks::from(is_unmet), self.slices.insert_full(slice).0 as State)
            });
            Ok(targets.collect())
        })
    }

    fn accepts(&self, _: State, _: bool) -> bool {
        false
    }

    fn memory(&self) -> usize {
        self.buchi.memory() + self.known.memory() + self.bytes
    }
}
