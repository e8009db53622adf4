//! Shapes: terms with their counts taken out and kept as counters.
//!
//! A billion states of `t^1000000000` are one shape. Stepping a shape gives the edges of a counter
//! automaton, which matching runs on registers and drawing shows as guards and updates.

use super::stepper::Stepper;
use super::term::{Copies, Loop, Node, Term, Terms};
use super::tree::Bounds;
use crate::automaton::On;
use crate::base::{Limit, descend};
use crate::counter::{Count, Edge, Guard, Update};

const FEW_COPIES: u64 = 4;

/// Which counts become counters. A counter stays one until its loop is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opening {
    /// Those that have passed this number. A short loop counts as being in its first round.
    Above(u8),
    /// All of them, from the moment that their loop is next.
    All,
    /// The same, but for the counts that cannot pass a few.
    Large,
}

impl Opening {
    pub const NONE: Self = Self::Above(Terms::SYMBOLIC);

    fn passes_over(self, Bounds { min, max }: Bounds, few: u64) -> bool {
        self == Self::Large && max.unwrap_or(min) < few
    }
}

impl Stepper {
    /// The shape of `term`, and what each of its counters stands for.
    pub fn split(&mut self, term: Term, opening: Opening) -> Result<(Term, Update), Limit> {
        let mut update = Update::new();
        let mut open = |count| {
            update.push(count);
            Count::counter(update.len() - 1)
        };
        Ok((self.map_counts(term, opening, &mut open)?, update))
    }

    /// The term that `shape` is with these values.
    pub fn fill(&mut self, shape: Term, values: &[u64]) -> Result<Term, Limit> {
        self.map_counts(shape, Opening::Above(Terms::SYMBOLIC - 1), &mut |count| {
            Count::Number(count.value(values))
        })
    }

    pub fn shape_edges(
        &mut self,
        shape: Term,
        on: On,
        opening: Opening,
    ) -> Result<Vec<Edge<Term>>, Limit> {
        let mut edges = Vec::new();
        for step in self.inner_moves(shape, on)? {
            let (target, update) = self.split(step.target, opening)?;
            edges.push(Edge {
                label: step.label,
                guard: self.guards[step.guard].clone(),
                update,
                target,
            });
        }
        Ok(edges)
    }

    /// The guard under which `shape` is finished, if there is one.
    pub fn shape_finish(&mut self, shape: Term) -> Result<Option<Guard>, Limit> {
        Ok(self.finish(shape)?.map(|guard| self.guards[guard].clone()))
    }

    fn map_counts(
        &mut self,
        term: Term,
        opening: Opening,
        map: &mut impl FnMut(Count) -> Count,
    ) -> Result<Term, Limit> {
        if matches!(opening, Opening::Above(floor) if self.terms.peak(term) <= floor) {
            return Ok(term);
        }
        self.spend(1)?;
        descend(|| {
            Ok(match self.terms.node(term).clone() {
                Node::Sequence(head, tail) => {
                    let head = self.map_counts(head, opening, map)?;
                    // A loop in the tail has begun only if the head is one of its rounds.
                    let has_begun = self.terms.peak(tail) > 0;
                    let tail = if has_begun { self.map_counts(tail, opening, map)? } else { tail };
                    self.terms.sequence(head, tail)
                }
                Node::Parallel(left, right, wiring) => {
                    let (left, right) = (
                        self.map_counts(left, opening, map)?,
                        self.map_counts(right, opening, map)?,
                    );
                    self.terms.parallel(left, right, wiring)
                }
                Node::Wrapped(wrapper, inner) if wrapper.is_transparent() => {
                    let inner = self.map_counts(inner, opening, map)?;
                    self.terms.wrap(wrapper, inner)
                }
                Node::Repeat(of, _)
                    if opening.passes_over(self.terms.loops[of].bounds, Bounds::LARGE) =>
                {
                    term
                }
                Node::Copies(copies) if matches!(self.terms.loops[copies.of], Loop { bounds, pooling: None, .. } if bounds.max.is_some() && opening.passes_over(bounds, FEW_COPIES)) => {
                    term
                }
                Node::Repeat(of, rounds) if self.terms.loops[of].bounds != Bounds::ANY => {
                    self.terms.repeat(of, map(rounds))
                }
                Node::Copies(copies) => self.map_member_counts(term, &copies, map)?,
                _ => term,
            })
        })
    }

    /// Lists every state of the body, the empty ones too, so that all multisets have one shape.
    fn map_member_counts(
        &mut self,
        term: Term,
        copies: &Copies,
        map: &mut impl FnMut(Count) -> Count,
    ) -> Result<Term, Limit> {
        let Some(states) = self.member_states(copies.of)? else { return Ok(term) };
        let counts_starts = self.terms.loops[copies.of].bounds != Bounds::ANY;
        let started = if counts_starts { map(copies.started) } else { copies.started };
        let count_in = |state| {
            copies.members.iter().find(|member| member.0 == state).map_or(Count::ZERO, |m| m.1)
        };
        let members = states.iter().map(|&state| (state, map(count_in(state)))).collect();
        Ok(self.terms.copies(Copies { of: copies.of, started, members }))
    }
}
