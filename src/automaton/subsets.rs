//! The subset construction, on demand.

use smallvec::SmallVec;

use super::{Automaton, Edges, Label, On};
use crate::base::{Budget, Id, Interner, Letter, Limit, Map, OrderedSet};

/// Sorted, with no repeats.
pub(crate) type Members<State> = SmallVec<[State; 4]>;
pub(crate) type Subset<State> = Id<Members<State>>;
type Successors<State> = Map<(Subset<State>, Letter), Subset<State>>;

/// What an onlooker can tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Watching {
    /// Only events: a subset is closed under silent edges, and has none of its own.
    Events,
    /// Silent steps too. A choice then stays open for as long as the steps are the same.
    Steps,
}

pub(crate) struct Subsets<A: Automaton> {
    pub inner: A,
    watching: Watching,
    subsets: Interner<Members<A::State>>,
    successors: Successors<A::State>,
    member_count: usize,
    /// Empty, and kept for its room.
    spare_edges: Edges<A::State>,
}

impl<A: Automaton<State: Ord>> Subsets<A> {
    pub fn new(inner: A, watching: Watching) -> Self {
        Self {
            inner,
            watching,
            subsets: Interner::default(),
            successors: Map::default(),
            member_count: 0,
            spare_edges: Vec::new(),
        }
    }

    pub fn members(&self, subset: Subset<A::State>) -> &[A::State] {
        &self.subsets[subset]
    }

    pub fn subset(
        &mut self,
        states: impl IntoIterator<Item = A::State>,
    ) -> Result<Subset<A::State>, Limit> {
        let mut members: Members<A::State> = states.into_iter().collect();
        if self.watching == Watching::Events && self.inner.has_silent_edges() {
            members = self.close(members)?;
        }
        members.sort_unstable();
        members.dedup();
        self.inner.budget().spend(members.len())?;
        let (known, size) = (self.subsets.len(), members.capacity());
        let subset = self.subsets.intern(members);
        self.member_count += if subset.index() == known { size } else { 0 };
        Ok(subset)
    }

    /// The subset after `letter`, which may be empty.
    pub fn after(
        &mut self,
        from: Subset<A::State>,
        letter: Letter,
    ) -> Result<Subset<A::State>, Limit> {
        if let Some(&known) = self.successors.get(&(from, letter)) {
            return Ok(known);
        }
        let mut edges = self.member_edges(from, On::Event(letter))?;
        let to = self.subset(edges.drain(..).map(|(_, state)| state))?;
        self.spare_edges = edges;
        self.successors.insert((from, letter), to);
        Ok(to)
    }

    fn member_edges(&mut self, from: Subset<A::State>, on: On) -> Result<Edges<A::State>, Limit> {
        let mut edges = std::mem::take(&mut self.spare_edges);
        for member in &self.subsets[from] {
            self.inner.edges(member, on, &mut edges)?;
        }
        Ok(edges)
    }

    fn close(&mut self, seeds: Members<A::State>) -> Result<Members<A::State>, Limit> {
        let mut reached: OrderedSet<A::State> = seeds.into_iter().collect();
        let mut edges = Vec::new();
        let mut next = 0;
        while let Some(state) = reached.get_index(next) {
            self.inner.edges(state, On::Silent, &mut edges)?;
            reached.extend(edges.drain(..).map(|(_, state)| state));
            next += 1;
        }
        Ok(reached.into_iter().collect())
    }
}

impl<A: Automaton<State: Ord>> Automaton for Subsets<A> {
    type State = Subset<A::State>;

    /// At most one edge for each label, and none to the empty subset.
    fn edges(
        &mut self,
        from: &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        let mut edges = self.member_edges(*from, on)?;
        edges.retain(|(label, _)| {
            self.watching == Watching::Steps || matches!(label, Label::Event(_))
        });
        edges.sort_unstable();
        for group in edges.chunk_by(|a, b| a.0 == b.0) {
            out.push((group[0].0, self.subset(group.iter().map(|(_, state)| state.clone()))?));
        }
        Ok(())
    }

    fn is_final(&mut self, subset: &Self::State) -> Result<bool, Limit> {
        for member in &self.subsets[*subset] {
            if self.inner.is_final(member)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_silent_edges(&self) -> bool {
        self.watching == Watching::Steps && self.inner.has_silent_edges()
    }

    fn budget(&mut self) -> &mut Budget {
        self.inner.budget()
    }

    fn memory(&self) -> usize {
        let own = self.subsets.memory() + self.member_count * size_of::<A::State>();
        self.inner.memory() + own + self.successors.len() * 24
    }
}
