//! Bisimulation, by refining a partition of the states.
//!
//! A state's signature is the set of its labels, each with the block that it leads to. A block is
//! split by signature, and its largest part keeps its number. So a state is renumbered at most
//! log n times, and only then do its predecessors need new signatures (Jacobs and Wißmann,
//! POPL 2023).

use std::hash::Hash;
use std::ops::Range;

use super::nfa::{Nfa, State};
use crate::base::OrderedSet;

struct Partition {
    /// Grouped by block. In each, the marked states come last.
    states: Vec<State>,
    places: Vec<usize>,
    block_of: Vec<u32>,
    blocks: Vec<Block>,
    /// The blocks with a marked state.
    pending: Vec<u32>,
}

struct Block {
    range: Range<usize>,
    first_marked: usize,
}

impl Partition {
    fn mark(&mut self, state: State) {
        let (number, place) = (self.block_of[state as usize], self.places[state as usize]);
        let block = &mut self.blocks[number as usize];
        if place >= block.first_marked || block.range.len() == 1 {
            return;
        }
        if block.first_marked == block.range.end {
            self.pending.push(number);
        }
        block.first_marked -= 1;
        self.states.swap(place, block.first_marked);
        self.places[self.states[place] as usize] = place;
        self.places[state as usize] = block.first_marked;
    }

    /// Splits a block into its unmarked states and the runs of `marked` with equal keys. Appends
    /// the states that were renumbered to `moved`.
    fn split<K: PartialEq>(&mut self, number: u32, marked: &[(K, State)], moved: &mut Vec<State>) {
        let Block { range, first_marked } = &self.blocks[number as usize];
        let (mut parts, mut end) =
            (Vec::from_iter(Some(range.start..*first_marked)), *first_marked);
        for run in marked.chunk_by(|a, b| a.0 == b.0) {
            parts.push(end..end + run.len());
            for &(_, state) in run {
                (self.states[end], self.places[state as usize]) = (state, end);
                end += 1;
            }
        }
        let largest = (0..parts.len()).max_by_key(|&part| parts[part].len()).unwrap_or(0);
        let unmarked = |range: Range<usize>| Block { first_marked: range.end, range };
        self.blocks[number as usize] = unmarked(parts.swap_remove(largest));
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            for &state in &self.states[part.clone()] {
                self.block_of[state as usize] = self.blocks.len() as u32;
                moved.push(state);
            }
            self.blocks.push(unmarked(part));
        }
    }
}

/// For each state, its block in the coarsest bisimulation that keeps states of different `kind`
/// apart. Blocks are numbered in the order of their first states.
pub(crate) fn coarsest_stable<L: Copy + Ord, K: Hash + Eq>(
    nfa: &Nfa<L>,
    kind: impl Fn(State) -> K,
) -> Vec<u32> {
    let backwards = nfa.reversed();
    let mut partition = Partition {
        states: nfa.states().collect(),
        places: (0..nfa.len()).collect(),
        block_of: vec![0; nfa.len()],
        blocks: vec![Block { range: 0..nfa.len(), first_marked: 0 }],
        pending: Vec::new(),
    };
    let mut kinds = OrderedSet::default();
    let mut by_kind: Vec<(usize, State)> =
        nfa.states().map(|state| (kinds.insert_full(kind(state)).0, state)).collect();
    by_kind.sort_unstable();
    let mut moved = Vec::new();
    partition.split(0, &by_kind, &mut moved);
    nfa.states().for_each(|state| partition.mark(state));

    let (mut signatures, mut own, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(number) = partition.pending.pop() {
        let block = &partition.blocks[number as usize];
        signatures.clear();
        for &state in &partition.states[block.first_marked..block.range.end] {
            own.extend(
                nfa.edges_of(state)
                    .iter()
                    .map(|&(label, to)| (label, partition.block_of[to as usize])),
            );
            own.sort_unstable();
            own.dedup();
            ends.push((signatures.len()..signatures.len() + own.len(), state));
            signatures.append(&mut own);
        }
        let mut marked: Vec<_> =
            ends.drain(..).map(|(range, state)| (&signatures[range], state)).collect();
        marked.sort_unstable_by_key(|(signature, _)| *signature);
        moved.clear();
        partition.split(number, &marked, &mut moved);
        for &state in &moved {
            backwards.edges_of(state).iter().for_each(|&(_, source)| partition.mark(source));
        }
    }
    let mut numbers = OrderedSet::default();
    partition.block_of.iter().map(|&block| numbers.insert_full(block).0 as u32).collect()
}
