//! The constructors of terms, and the algebraic laws that they apply.
//!
//! Every law keeps the runs as well as the words, silent steps included. So `A []` is not `[]`:
//! it has the runs of `A`, and then a deadlock.

use std::sync::Arc;

use super::approximation::Side;
use super::term::{Copies, Loop, Node, Term, Terms, Wiring, Wrapper};
use super::tree::Bounds;
use crate::automaton::State;
use crate::base::{Id, LetterSet};
use crate::counter::Count;

impl Terms {
    /// Flattening wider choices would copy a long chain of them once for each link.
    const WIDEST_FLATTENED: usize = 16;

    pub(super) fn class(&mut self, letters: LetterSet) -> Term {
        if letters.is_empty() {
            return Self::STOP;
        }
        let node = match letters.single() {
            Some(letter) => Node::Letter(letter),
            None => Node::Class(self.classes.intern(letters)),
        };
        self.intern(node)
    }

    pub(super) fn explicit(&mut self, automaton: u32, state: State) -> Term {
        let nfa = &self.automata[automaton as usize];
        match (nfa.edges_of(state), nfa.is_final(state)) {
            ([], true) => Self::DONE,
            ([], false) => Self::STOP,
            _ => self.intern(Node::Explicit(automaton, state)),
        }
    }

    pub(super) fn sequence(&mut self, head: Term, tail: Term) -> Term {
        match (head, tail) {
            (Self::STOP, _) | (_, Self::DONE) => head,
            (Self::DONE, _) => tail,
            _ => self.intern(Node::Sequence(head, tail)),
        }
    }

    pub(super) fn choice(&mut self, options: impl IntoIterator<Item = Term>) -> Term {
        let mut flat = smallvec::SmallVec::<[Term; 8]>::new();
        for option in options {
            match self.node(option) {
                Node::Stop => {}
                Node::Choice(inner) if inner.len() <= Self::WIDEST_FLATTENED => {
                    flat.extend_from_slice(inner)
                }
                _ => flat.push(option),
            }
        }
        flat.sort_unstable();
        flat.dedup();
        match *flat {
            [] => Self::STOP,
            [only] => only,
            _ => self.intern(Node::Choice(flat.as_slice().into())),
        }
    }

    pub(super) fn parallel(&mut self, left: Term, right: Term, wiring: Id<Wiring>) -> Term {
        // A finished side of a `sync` stays, since it still blocks the events that it owns.
        match (left, right) {
            (Self::DONE, Self::DONE) => Self::DONE,
            (Self::DONE, rest) | (rest, Self::DONE) if !self.wirings[wiring].is_joint => rest,
            _ => self.intern(Node::Parallel(left, right, wiring)),
        }
    }

    /// `body` between `bounds` times. A body that can finish at once must come with a `min` of 0.
    pub(super) fn looped(&mut self, body: Term, bounds: Bounds) -> Term {
        match (bounds.min, bounds.max) {
            _ if body == Self::DONE => Self::DONE,
            (0, Some(1)) => self.choice([Self::DONE, body]),
            (1, Some(1)) => body,
            (1, None) => {
                let more = self.looped(body, Bounds::ANY);
                self.sequence(body, more)
            }
            _ => {
                let of = self.loops.intern(Loop { body, bounds, pooling: None });
                self.repeat(of, Count::ZERO)
            }
        }
    }

    pub(super) fn repeat(&mut self, of: Id<Loop>, rounds: Count) -> Term {
        let Loop { body, bounds, .. } = self.loops[of];
        match (rounds, bounds.max) {
            (Count::Number(rounds), Some(max)) if rounds == max => Self::DONE,
            (Count::Number(rounds), None) if rounds == bounds.min && rounds > 0 => {
                self.looped(body, Bounds::ANY)
            }
            _ => self.intern(Node::Repeat(of, rounds)),
        }
    }

    /// Copies of `body`, under the same rule as [`Self::looped`].
    pub(super) fn copied(&mut self, mut body: Term, bounds: Bounds, pooling: Option<Side>) -> Term {
        match self.node(body) {
            _ if body == Self::DONE
                || bounds.max.is_some_and(|max| max <= u64::from(pooling.is_none())) =>
            {
                return self.looped(body, bounds);
            }
            // Copies of a closure are that closure.
            Node::Copies(inner)
                if self.loops[inner.of].bounds == Bounds::ANY && inner.members.is_empty() =>
            {
                let inner = self.loops[inner.of];
                return self.copied(inner.body, Bounds::ANY, pooling);
            }
            // A closure can run its copies one after another by itself.
            &Node::Repeat(inner, _)
                if self.loops[inner].bounds == Bounds::ANY && bounds == Bounds::ANY =>
            {
                body = self.loops[inner].body;
            }
            _ => {}
        }
        let of = self.loops.intern(Loop { body, bounds, pooling });
        self.copies(Copies { of, started: Count::ZERO, members: Default::default() })
    }

    pub(super) fn copies(&mut self, mut copies: Copies) -> Term {
        copies.members.retain(|(_, count)| *count != Count::ZERO);
        let are_all_started =
            self.loops[copies.of].bounds.max.map(Count::Number) == Some(copies.started);
        if are_all_started && copies.members.is_empty() {
            return Self::DONE;
        }
        self.intern(Node::Copies(Arc::new(copies)))
    }

    pub(super) fn wrap(&mut self, wrapper: Wrapper, inner: Term) -> Term {
        match (wrapper, inner) {
            (Wrapper::Complement | Wrapper::Section { .. } | Wrapper::Cycle { .. }, _) => {}
            (_, Self::DONE) | (Wrapper::Runs, Self::STOP) => return Self::DONE,
            _ => {}
        }
        self.intern(Node::Wrapped(wrapper, inner))
    }
}
