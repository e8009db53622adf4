//! Whether a term can still finish.
//!
//! The structure answers for most operators: a shuffle can finish if both sides can. Only where
//! parts constrain one another does it take a search, which tries first what looks nearest to done.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::{SmallVec, smallvec};

use super::stepper::Stepper;
use super::term::{Loop, Node, Term, Terms, Wrapper};
use crate::automaton::On;
use crate::base::{Id, Limit, Map, descend};
use crate::counter::Count;

/// The states that a search among infinitely many gets, beyond a few for each step it needs.
const SPARE_STATES: u64 = 2000;

/// Terms of which one has a word exactly if the term in hand has.
type Reductions = SmallVec<[Term; 4]>;

impl Stepper {
    /// Whether some word finishes `term`, which holds no counters.
    pub fn has_word(&mut self, term: Term) -> Result<bool, Limit> {
        if let Some(&known) = self.memo.has_word.get(&term) {
            return Ok(known);
        }
        if self.memo.undecided.contains(&term) {
            return Err(Limit::Unbounded);
        }
        let found = self.search_for_word(term);
        if found == Err(Limit::Unbounded) && !self.budget.is_past_horizon() {
            self.memo.undecided.insert(term);
        }
        found
    }

    fn search_for_word(&mut self, term: Term) -> Result<bool, Limit> {
        let patience = match self.traits.has_closure {
            true => SPARE_STATES.saturating_add(self.distance(term).saturating_mul(16)),
            false => u64::MAX,
        };
        let mut sources: Map<Term, SmallVec<[Term; 2]>> = Map::from_iter([(term, SmallVec::new())]);
        let mut pending = BinaryHeap::from([(Reverse(0), term)]);
        let (mut searched, mut is_in_doubt) = (0, false);
        while let Some((_, next)) = pending.pop() {
            let reductions = match self.memo.has_word.get(&next) {
                Some(false) => continue,
                Some(true) => Ok(smallvec![Terms::DONE]),
                None => descend(|| self.reductions(next, &mut searched)),
            };
            let reductions = match reductions {
                Err(Limit::Unbounded) if !self.budget.is_past_horizon() => {
                    is_in_doubt = true;
                    continue;
                }
                other => other?,
            };
            if reductions.contains(&Terms::DONE) {
                let mut finishing = vec![next];
                while let Some(term) = finishing.pop() {
                    self.memo.has_word.insert(term, true);
                    finishing.extend(sources.remove(&term).into_iter().flatten());
                }
                return Ok(true);
            }
            for reduction in reductions {
                let known = sources.entry(reduction).or_insert_with(|| {
                    pending.push((Reverse(self.distance(reduction)), reduction));
                    SmallVec::new()
                });
                known.push(next);
            }
            self.budget.hold(sources.len() * 96)?;
            self.spend(1)?;
            if searched > patience {
                return Err(Limit::Unbounded);
            }
        }
        if is_in_doubt {
            return Err(Limit::Unbounded);
        }
        self.memo.has_word.extend(sources.into_keys().map(|term| (term, false)));
        Ok(false)
    }

    fn reductions(&mut self, term: Term, searched: &mut u64) -> Result<Reductions, Limit> {
        let (first, then): (Reductions, Term) = match self.terms.node(term).clone() {
            Node::Stop => return Ok(smallvec![]),
            Node::Choice(options) => return Ok(Reductions::from_slice(&options)),
            Node::Call(definition) => (smallvec![], self.terms.definitions[definition as usize]),
            Node::Sequence(head, tail) => (smallvec![head], tail),
            Node::Parallel(left, right, wiring) if !self.terms.wirings[wiring].is_joint => {
                (smallvec![left], right)
            }
            Node::Repeat(of, rounds) => (smallvec![], self.owed(of, rounds).0),
            Node::Copies(copies) => (
                copies.members.iter().map(|member| member.0).collect(),
                self.owed(copies.of, copies.started).0,
            ),
            Node::Explicit(..)
            | Node::Parallel(..)
            | Node::Wrapped(Wrapper::Complement | Wrapper::Scope(_), _) => {
                *searched += 1;
                if self.finish(term)?.is_some() {
                    return Ok(smallvec![Terms::DONE]);
                }
                return Ok(self.moves(term, On::Any)?.iter().map(|step| step.target).collect());
            }
            Node::Wrapped(wrapper, inner) if wrapper != Wrapper::Runs => (smallvec![], inner),
            _ => (smallvec![], Terms::DONE),
        };
        for needed in first {
            if !self.has_word(needed)? {
                return Ok(smallvec![]);
            }
        }
        Ok(smallvec![then])
    }

    /// The body that a loop must still run, and how many times.
    pub(super) fn owed(&self, of: Id<Loop>, count: Count) -> (Term, u64) {
        let Loop { body, bounds, .. } = self.terms.loops[of];
        match bounds.min.saturating_sub(count.value(&[])) {
            0 => (Terms::DONE, 0),
            times => (body, times),
        }
    }

    /// A guess at the moves that `term` needs to finish. It orders searches, and decides nothing.
    pub fn distance(&mut self, term: Term) -> u64 {
        if let Some(&known) = self.memo.distances.get(&term) {
            return known;
        }
        let parts: SmallVec<[(Term, u64); 4]> = match self.terms.node(term).clone() {
            Node::Done
            | Node::Wrapped(Wrapper::Complement | Wrapper::Runs | Wrapper::Prefixes, _) => {
                return 0;
            }
            Node::Stop
            | Node::Letter(_)
            | Node::Class(_)
            | Node::Act(_)
            | Node::Call(_)
            | Node::Explicit(..) => {
                return 1;
            }
            Node::Choice(options) => {
                let nearest =
                    options.iter().min_by_key(|&&option| descend(|| self.distance(option)));
                nearest.map(|&option| (option, 1)).into_iter().collect()
            }
            Node::Sequence(a, b) | Node::Parallel(a, b, _) => smallvec![(a, 1), (b, 1)],
            Node::Wrapped(_, inner) => smallvec![(inner, 1)],
            Node::Repeat(of, rounds) => smallvec![self.owed(of, rounds)],
            Node::Copies(copies) => {
                (copies.members.iter().map(|&(state, count)| (state, count.value(&[]))))
                    .chain([self.owed(copies.of, copies.started)])
                    .collect()
            }
        };
        let distances = parts
            .into_iter()
            .map(|(part, times)| descend(|| self.distance(part)).saturating_mul(times));
        let distance = distances.fold(0, u64::saturating_add);
        self.memo.distances.insert(term, distance);
        distance
    }

    /// Whether the moves that led to `term` were a run: each late trim that moved can still finish.
    pub fn is_live(&mut self, term: Term) -> Result<bool, Limit> {
        let (parts, needs_all): (Reductions, bool) = match self.terms.node(term).clone() {
            Node::Wrapped(Wrapper::LateTrim { has_moved: true }, inner) => {
                return self.has_word(inner);
            }
            Node::Wrapped(_, inner) | Node::Sequence(inner, _) => (smallvec![inner], true),
            Node::Parallel(left, right, _) => (smallvec![left, right], true),
            Node::Copies(copies) => (copies.members.iter().map(|member| member.0).collect(), true),
            Node::Choice(options) if !self.terms.is_permanent(term) => {
                (Reductions::from_slice(&options), false)
            }
            _ => return Ok(true),
        };
        for part in parts {
            if descend(|| self.is_live(part))? != needs_all {
                return Ok(!needs_all);
            }
        }
        Ok(needs_all)
    }
}
