//! How interleaved copies move: `A||{m,n}` and the closure `A||*`.
//!
//! Copies have no identity, so the state counts how many are in each state of the body. Each copy
//! moves deterministically, to the choice of all that it could become. That leaves only the real
//! ambiguity, of which copy took an event.

use std::sync::Arc;

use super::stepper::{Move, Moves, SilentStep, Stepper};
use super::term::{Copies, Loop, Term, Terms};
use crate::automaton::On;
use crate::base::{Id, Limit, OrderedSet};
use crate::counter::{Count, Guard};

/// A body with more states than this keeps its counts inside the term.
const MOST_COUNTED_STATES: usize = 200;

impl Copies {
    pub(super) fn add(&mut self, state: Term, step: i8) {
        match self.members.binary_search_by_key(&state, |member| member.0) {
            Ok(at) => self.members[at].1 = self.members[at].1.plus(step),
            Err(at) => self.members.insert(at, (state, Count::ZERO.plus(step))),
        }
    }
}

impl Stepper {
    pub(super) fn copies_moves(&mut self, copies: &Copies, on: On) -> Result<Moves, Limit> {
        let Loop { body, bounds, pooling } = self.terms.loops[copies.of];
        if let Some(side) = pooling {
            return self.pooled_moves(copies, side, on);
        }
        let mut moves = Moves::new();
        for &(state, count) in &copies.members {
            for step in self.member_moves(state, on)? {
                let Some(guard) = self.test(count, 1, u64::MAX) else { continue };
                let mut next = copies.clone();
                next.add(state, -1);
                moves.push(Move { guard, ..step.to(self.with_member(next, step.target)?) });
            }
            self.budget.spend(1 + moves.len() / 8)?;
        }
        for step in self.member_moves(body, on)? {
            for (guard, started) in self.one_more(copies.started, bounds) {
                let next = Copies { started, ..copies.clone() };
                moves.push(Move { guard, ..step.to(self.with_member(next, step.target)?) });
            }
        }
        Ok(moves)
    }

    pub(super) fn copies_finish(&mut self, copies: &Copies) -> Result<Option<Id<Guard>>, Limit> {
        let mut finish =
            self.test(copies.started, self.terms.loops[copies.of].bounds.min, u64::MAX);
        for &(state, count) in &copies.members {
            if self.finish(state)?.is_none() {
                finish = self.narrowed(finish, count, 0, 0);
            }
        }
        Ok(finish)
    }

    fn with_member(&mut self, mut copies: Copies, state: Term) -> Result<Term, Limit> {
        if self.is_as_new(copies.of, state)? {
            if self.terms.loops[copies.of].bounds.max.is_some() {
                copies.started = copies.started.plus(-1);
            }
        } else if state != Terms::DONE {
            copies.add(state, 1);
        }
        Ok(self.terms.copies(copies))
    }

    /// A copy that is back at its start, and need not go on, is as good as one never started.
    fn is_as_new(&mut self, of: Id<Loop>, state: Term) -> Result<bool, Limit> {
        Ok(state == self.terms.loops[of].body && self.finish(state)?.is_some())
    }

    pub(super) fn member_moves(&mut self, state: Term, on: On) -> Result<Moves, Limit> {
        let mut moves = self.inner_moves(state, on)?;
        if self.traits.tells_copies_apart {
            self.attribute(&mut moves, |step| SilentStep::ByCopy(state, step));
        }
        let groups = moves.chunk_by(|a, b| (a.label, a.actions) == (b.label, b.actions));
        Ok(groups
            .map(|group| group[0].to(self.terms.choice(group.iter().map(|step| step.target))))
            .collect())
    }

    /// Every state that a copy can be counted in, sorted, if they are few.
    pub(super) fn member_states(&mut self, of: Id<Loop>) -> Result<Option<Arc<[Term]>>, Limit> {
        if let Some(known) = self.memo.member_states.get(&of) {
            return Ok(known.clone());
        }
        let states = match self.list_member_states(of) {
            Err(Limit::Unbounded) => None,
            listed => listed?,
        };
        self.memo.member_states.insert(of, states.clone());
        Ok(states)
    }

    fn list_member_states(&mut self, of: Id<Loop>) -> Result<Option<Arc<[Term]>>, Limit> {
        let mut states = OrderedSet::default();
        let (mut from, mut next) = (Some(self.terms.loops[of].body), 0);
        while let Some(state) = from {
            if let Some(side) = self.terms.loops[of].pooling {
                for reading in self.readings(state, side, On::Any)? {
                    states.extend(reading.guests.into_iter().chain([reading.step.target]));
                }
            } else {
                for step in self.member_moves(state, On::Any)? {
                    states.extend((!self.is_as_new(of, step.target)?).then_some(step.target));
                }
            }
            if states.len() > MOST_COUNTED_STATES {
                return Ok(None);
            }
            (from, next) = (states.get_index(next).copied(), next + 1);
        }
        states.swap_remove(&Terms::DONE);
        states.sort_unstable();
        Ok(Some(states.into_iter().collect()))
    }
}
