//! Closures inside copies, with the inner copies of all the outer ones kept in one pool.
//!
//! A nested closure is a multiset of multisets, which no fixed set of counters holds. Here an inner
//! copy becomes a *guest* of the outer multiset, beside the *host* that started it. What is lost is
//! which host that was, and so when a host may go on from its closure:
//!
//! - From above: unless it is the last host of that closure, and the guests are not done.
//! - From below: the guests all belong to one of the hosts in each state. Another may always go.

use super::approximation::Side;
use super::stepper::{ALWAYS, Move, Moves, Stepper};
use super::term::{Copies, Loop, Node, Term, Terms, Wrapper};
use super::tree::Bounds;
use crate::automaton::On;
use crate::base::{Id, Limit, descend};
use crate::counter::{Count, Guard};

/// Whom a guest waits on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Host {
    /// Any copy that is in this closure.
    Within(Id<Loop>),
    /// One of the copies in this state.
    At(Term),
}

/// One way for a copy to move.
pub(super) struct Reading {
    /// Its target is the copy's next state, with its closures emptied.
    pub step: Move,
    pub guests: Vec<Term>,
    /// What it may have been, and is no longer.
    ceases: Vec<Host>,
}

impl Stepper {
    pub(super) fn pooled_moves(
        &mut self,
        copies: &Copies,
        side: Side,
        on: On,
    ) -> Result<Moves, Limit> {
        let Loop { body, bounds, .. } = self.terms.loops[copies.of];
        let mut moves = Moves::new();
        for (guard, started) in self.one_more(copies.started, bounds) {
            for reading in self.readings(body, side, on)? {
                moves.push(self.arrive(Copies { started, ..copies.clone() }, guard, &reading));
            }
        }
        for &(state, count) in &copies.members {
            let Some(is_there) = self.test(count, 1, u64::MAX) else { continue };
            for reading in self.readings(state, side, on)? {
                let mut ways = vec![(is_there, copies.clone())];
                for &host in &reading.ceases {
                    let mut narrowed = Vec::new();
                    for (guard, next) in ways {
                        for (also, next) in self.ways_to_leave(next, state, host)? {
                            narrowed.push((self.both_guards(guard, also), next));
                        }
                    }
                    ways = narrowed;
                }
                for (guard, mut next) in ways {
                    next.add(state, -1);
                    moves.push(self.arrive(next, guard, &reading));
                }
                self.spend(1 + copies.members.len())?;
            }
        }
        Ok(moves)
    }

    fn arrive(&mut self, mut copies: Copies, guard: Id<Guard>, reading: &Reading) -> Move {
        for &state in reading.guests.iter().chain([&reading.step.target]) {
            if state != Terms::DONE {
                copies.add(state, 1);
            }
        }
        Move { guard, ..reading.step.to(self.terms.copies(copies)) }
    }

    /// A copy in `state` may stop being a `host` if another is one, or if the guests can all finish.
    fn ways_to_leave(
        &mut self,
        mut copies: Copies,
        state: Term,
        host: Host,
    ) -> Result<Vec<(Id<Guard>, Copies)>, Limit> {
        let guests = self.guests_of(&copies, host);
        if guests.is_empty() {
            return Ok(vec![(ALWAYS, copies)]);
        }
        let (mut ways, mut is_last) = (Vec::new(), Some(ALWAYS));
        for (other, count) in copies.members.clone() {
            let is_host = match host {
                Host::Within(closure) => self.marked(other)?.1.contains(&closure),
                Host::At(at) => other == at,
            };
            if is_host {
                let own = u64::from(other == state);
                let is_another = self.narrowed(is_last, count, own + 1, u64::MAX);
                ways.extend(is_another.map(|guard| (guard, copies.clone())));
                is_last = self.narrowed(is_last, count, own, own);
            }
        }
        for at in guests {
            let (guest, count) = copies.members[at];
            if self.finish(guest)?.is_none() {
                is_last = self.narrowed(is_last, count, 0, 0);
            }
            copies.members[at].1 = Count::ZERO;
        }
        ways.extend(is_last.map(|guard| (guard, copies)));
        Ok(ways)
    }

    /// Their places among the members. From below, a guest's own guests count too.
    fn guests_of(&self, copies: &Copies, host: Host) -> Vec<usize> {
        let waits_on = |mut state: Term| {
            while let Node::Wrapped(Wrapper::Guest(own), _) = *self.terms.node(state) {
                match own {
                    _ if own == host => return true,
                    Host::At(next) => state = next,
                    Host::Within(_) => break,
                }
            }
            false
        };
        (0..copies.members.len()).filter(|&at| waits_on(copies.members[at].0)).collect()
    }

    pub(super) fn readings(
        &mut self,
        state: Term,
        side: Side,
        on: On,
    ) -> Result<Vec<Reading>, Limit> {
        let (marked, closures) = self.marked(state)?;
        let mut readings = Vec::new();
        for step in self.member_moves(marked, on)? {
            for option in self.apart(step.target)? {
                let (mut guests, mut stayed) = (Vec::new(), Vec::new());
                let target = self.lodge(option, side, &mut guests, &mut stayed)?;
                let left = closures.iter().filter(|closure| !stayed.contains(closure));
                let ceases = match side {
                    Side::Above => left.copied().map(Host::Within).collect(),
                    Side::Below if stayed.len() == closures.len() && target == state => Vec::new(),
                    Side::Below => vec![Host::At(state)],
                };
                readings.push(Reading { step: step.to(target), guests, ceases });
            }
        }
        Ok(readings)
    }

    /// `state` with a member that never moves in each closure that it is in, and those closures. A
    /// move keeps the mark if and only if it stays in the closure.
    fn marked(&mut self, state: Term) -> Result<(Term, Vec<Id<Loop>>), Limit> {
        let (mark, mut closures) = (self.mark(), Vec::new());
        let marked = self.map_closures(state, &mut |closure| {
            closures.push(closure.of);
            closure.add(mark, 1);
        })?;
        Ok((marked, closures))
    }

    fn mark(&mut self) -> Term {
        self.terms.intern(Node::Wrapped(Wrapper::Runs, Terms::DONE))
    }

    /// The options of a choice that hold inner copies each alone, and the others together.
    fn apart(&mut self, state: Term) -> Result<Vec<Term>, Limit> {
        let Node::Choice(options) = self.terms.node(state).clone() else { return Ok(vec![state]) };
        let (mut apart, mut plain) = (Vec::new(), Vec::new());
        for &option in options.iter() {
            let is_plain =
                self.map_closures(option, &mut |closure| closure.members.clear())? == option;
            if is_plain { &mut plain } else { &mut apart }.push(option);
        }
        apart.extend((!plain.is_empty()).then(|| self.terms.choice(plain)));
        Ok(apart)
    }

    /// Empties the closures of `state` into `guests`. One move has started at most one copy in each.
    fn lodge(
        &mut self,
        state: Term,
        side: Side,
        guests: &mut Vec<Term>,
        stayed: &mut Vec<Id<Loop>>,
    ) -> Result<Term, Limit> {
        let (mut members, mark) = (Vec::new(), self.mark());
        let emptied = self.map_closures(state, &mut |closure| {
            members.extend(closure.members.drain(..).map(|(member, _)| (closure.of, member)));
        })?;
        for (closure, member) in members {
            if member == mark {
                stayed.push(closure);
                continue;
            }
            let host = if side == Side::Above { Host::Within(closure) } else { Host::At(emptied) };
            let guest = self.terms.wrap(Wrapper::Guest(host), member);
            let guest = descend(|| self.lodge(guest, side, guests, stayed))?;
            guests.push(guest);
        }
        Ok(emptied)
    }

    /// Changes each closure that is running in `state`, and that nothing there constrains. One that
    /// has a pool of its own keeps it.
    fn map_closures(
        &mut self,
        state: Term,
        change: &mut impl FnMut(&mut Copies),
    ) -> Result<Term, Limit> {
        self.spend(1)?;
        descend(|| {
            Ok(match self.terms.node(state).clone() {
                Node::Sequence(head, tail) => {
                    let head = self.map_closures(head, change)?;
                    self.terms.sequence(head, tail)
                }
                Node::Parallel(left, right, wiring) if !self.terms.wirings[wiring].is_joint => {
                    let (left, right) =
                        (self.map_closures(left, change)?, self.map_closures(right, change)?);
                    self.terms.parallel(left, right, wiring)
                }
                Node::Wrapped(wrapper @ (Wrapper::Section { .. } | Wrapper::Guest(_)), inner) => {
                    let inner = self.map_closures(inner, change)?;
                    self.terms.wrap(wrapper, inner)
                }
                Node::Copies(copies)
                    if matches!(
                        self.terms.loops[copies.of],
                        Loop { bounds: Bounds::ANY, pooling: None, .. }
                    ) =>
                {
                    let mut copies = Copies::clone(&copies);
                    change(&mut copies);
                    self.terms.copies(copies)
                }
                _ => state,
            })
        })
    }
}
