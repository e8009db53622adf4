//! Terms: the states of a running flow, interned so that equal states are one number.

use std::sync::Arc;

use smallvec::SmallVec;

use super::approximation::Side;
use super::pooling::Host;
use super::resources::{Action, Raised};
use super::tree::Bounds;
use crate::automaton::{Nfa, State};
use crate::base::{Id, Interner, Letter, LetterSet, Map, OrderedSet};
use crate::counter::Count;

pub(crate) type Term = Id<Node>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// Stuck: no move, and not finished.
    Stop,
    Done,
    Letter(Letter),
    Class(Id<LetterSet>),
    Act(Action),
    Sequence(Term, Term),
    Choice(Arc<[Term]>),
    /// A state of a machine: an index into [`Terms::definitions`].
    Call(u32),
    /// A state of one of [`Terms::automata`].
    Explicit(u32, State),
    /// Many parts form a balanced tree of these, so that a move renews few nodes.
    Parallel(Term, Term, Id<Wiring>),
    /// A loop, and the rounds begun so far.
    Repeat(Id<Loop>, Count),
    Copies(Arc<Copies>),
    Wrapped(Wrapper, Term),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrapper {
    /// The words that the inner term lacks. The inner term has no silent moves.
    Complement,
    /// Takes silent moves out of sight, together with the event that follows them.
    Observe,
    /// Makes only the moves after which the inner term can still finish.
    Trim,
    /// A [`Self::Trim`] that would cost too much at each move, left for `is_live` to check.
    LateTrim {
        has_moved: bool,
    },
    /// A [`Self::Trim`] that may finish anywhere.
    Prefixes,
    /// May finish anywhere.
    Runs,
    Relabel(Id<Relabeling>),
    /// Marks the silent steps within as those of this operand of a shuffle or a `sync`.
    Part(u32),
    /// A copy of an inner closure, in the pool of an outer one.
    Guest(Host),
    /// Enforces the rules of the locks and semaphores within.
    Scope(Id<Raised>),
    /// Around what is left of a round, after which `body` comes again.
    Cycle {
        number: u8,
        body: Term,
    },
    /// A critical section that takes its lock along with its first move.
    Section {
        lock: u32,
        is_held: bool,
    },
}

impl Wrapper {
    /// Whether it moves once for each inner move, whatever the inner term's other moves are. Only
    /// then can a guard on a counter pass through it.
    pub fn is_transparent(self) -> bool {
        !matches!(self, Self::Complement | Self::Observe | Self::Trim | Self::Prefixes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loop {
    pub body: Term,
    pub bounds: Bounds,
    /// For copies whose inner closures are approximated by one pool.
    pub pooling: Option<Side>,
}

impl Loop {
    fn is_short(self) -> bool {
        self.bounds.max.unwrap_or(self.bounds.min) <= 2000
    }
}

/// Interleaved copies of a body, as a multiset of the states that they are in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Copies {
    pub of: Id<Loop>,
    pub started: Count,
    /// Sorted by state.
    pub members: SmallVec<[(Term, Count); 2]>,
}

/// The letters that each side of a [`Node::Parallel`] can show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wiring {
    pub left: LetterSet,
    pub right: LetterSet,
    /// Whether a letter of both sides moves both.
    pub is_joint: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relabeling {
    Hide(LetterSet),
    /// Sorted pairs of old and new.
    Rename(Vec<(Letter, Letter)>),
}

impl Relabeling {
    /// `None` if the letter is hidden.
    pub fn apply(&self, letter: Letter) -> Option<Letter> {
        match self {
            Self::Hide(hidden) => (!hidden.contains(letter)).then_some(letter),
            Self::Rename(pairs) => Some(
                pairs.binary_search_by_key(&letter, |pair| pair.0).map_or(letter, |at| pairs[at].1),
            ),
        }
    }

    /// The letters that come out as `letter`.
    pub fn sources(&self, letter: Letter) -> SmallVec<[Letter; 2]> {
        let pairs = if let Self::Rename(pairs) = self { pairs.as_slice() } else { &[] };
        let others = pairs.iter().map(|pair| pair.0).filter(|&source| source != letter);
        others.chain([letter]).filter(|&source| self.apply(source) == Some(letter)).collect()
    }
}

#[derive(Clone)]
pub(crate) struct Terms {
    nodes: Interner<Node>,
    /// For each term, the largest count that could become a counter.
    peaks: Vec<u8>,
    /// The terms that lowering made. They outlive [`Self::retain`].
    permanent: usize,
    permanent_bytes: usize,
    heap_bytes: usize,
    pub definitions: Vec<Term>,
    pub automata: Vec<Arc<Nfa>>,
    pub classes: Interner<LetterSet>,
    pub wirings: Interner<Wiring>,
    pub loops: Interner<Loop>,
    pub relabelings: Interner<Relabeling>,
}

impl Terms {
    pub const STOP: Term = Id::at(0);
    pub const DONE: Term = Id::at(1);
    /// The peak of a term that holds a counter.
    pub const SYMBOLIC: u8 = u8::MAX;

    pub fn new() -> Self {
        Self {
            nodes: Interner::starting_with([Node::Stop, Node::Done]),
            peaks: vec![0; 2],
            permanent: 2,
            permanent_bytes: 0,
            heap_bytes: 0,
            definitions: Vec::new(),
            automata: Vec::new(),
            classes: Interner::default(),
            wirings: Interner::default(),
            loops: Interner::default(),
            relabelings: Interner::default(),
        }
    }

    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term]
    }

    pub fn peak(&self, term: Term) -> u8 {
        self.peaks[term.index()]
    }

    pub fn memory(&self) -> usize {
        self.nodes.memory() + self.heap_bytes
    }

    /// Interns a node as it is. The constructors in `laws` simplify first.
    pub(super) fn intern(&mut self, node: Node) -> Term {
        let term = self.nodes.intern(node);
        if term.index() == self.peaks.len() {
            let peak_of = |count: &Count| match *count {
                Count::Number(number) => number.min(u64::from(Self::SYMBOLIC - 1)) as u8,
                Count::Counter { .. } => Self::SYMBOLIC,
            };
            let (peak, bytes) = match self.node(term) {
                Node::Sequence(a, b) | Node::Parallel(a, b, _) => {
                    (self.peak(*a).max(self.peak(*b)), 0)
                }
                Node::Wrapped(wrapper, inner) if wrapper.is_transparent() => (self.peak(*inner), 0),
                // A short loop is unrolled for as long as that stays cheap.
                Node::Repeat(of, rounds @ Count::Number(_)) if self.loops[*of].is_short() => {
                    (peak_of(rounds).min(1), 0)
                }
                Node::Repeat(_, rounds) => (peak_of(rounds), 0),
                Node::Copies(copies) => {
                    let counts = copies.members.iter().map(|(_, count)| peak_of(count));
                    (
                        counts.fold(peak_of(&copies.started), u8::max),
                        112 + size_of_val(&*copies.members),
                    )
                }
                Node::Choice(options) => (0, 32 + size_of_val(&**options)),
                _ => (0, 0),
            };
            self.peaks.push(peak);
            self.heap_bytes += bytes;
        }
        term
    }

    pub fn is_permanent(&self, term: Term) -> bool {
        term.index() < self.permanent
    }

    pub(super) fn make_permanent(&mut self) {
        (self.permanent, self.permanent_bytes) = (self.nodes.len(), self.heap_bytes);
    }

    /// Frees every term that is neither permanent nor part of a root, and renumbers the roots.
    /// Terms keep their order, so what was sorted stays sorted.
    pub(super) fn retain(&mut self, roots: &mut [&mut Term]) {
        let mut live: OrderedSet<Term> = roots.iter().map(|root| **root).collect();
        let mut next = 0;
        while let Some(&term) = live.get_index(next) {
            if !self.is_permanent(term) {
                live.extend(self.node(term).children());
            }
            next += 1;
        }
        live.retain(|&term| !self.is_permanent(term));
        live.sort_unstable();
        let kept: Vec<Node> = live.iter().map(|&term| self.node(term).clone()).collect();
        self.nodes.truncate(self.permanent);
        self.peaks.truncate(self.permanent);
        self.heap_bytes = self.permanent_bytes;
        let mut moved: Map<Term, Term> = Map::default();
        for (old, node) in live.into_iter().zip(kept) {
            let new = self.intern(node.map_children(|child| *moved.get(&child).unwrap_or(&child)));
            moved.insert(old, new);
        }
        for root in roots {
            **root = *moved.get(root).unwrap_or(root);
        }
    }
}

impl Node {
    /// The terms in it. Loop bodies and definitions are permanent, and not among them.
    pub(super) fn children(&self) -> SmallVec<[Term; 4]> {
        let mut children = SmallVec::new();
        self.map_children(|child| {
            children.push(child);
            child
        });
        children
    }

    fn map_children(&self, mut map: impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Sequence(head, tail) => Self::Sequence(map(*head), map(*tail)),
            Self::Parallel(left, right, wiring) => Self::Parallel(map(*left), map(*right), *wiring),
            Self::Wrapped(wrapper, inner) => Self::Wrapped(*wrapper, map(*inner)),
            Self::Choice(options) => Self::Choice(options.iter().copied().map(map).collect()),
            Self::Copies(copies) => {
                let members =
                    copies.members.iter().map(|&(state, count)| (map(state), count)).collect();
                Self::Copies(Arc::new(Copies { members, ..**copies }))
            }
            _ => self.clone(),
        }
    }
}
