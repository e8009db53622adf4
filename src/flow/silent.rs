//! Where silent moves can lead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::stepper::{Moves, Stepper};
use super::term::Term;
use crate::automaton::On;
use crate::base::{Limit, OrderedSet};

/// How many states an endless closure gets beyond a few for each seed.
const SPARE_STATES: usize = 1000;

pub(crate) struct SilentClosure {
    pub terms: OrderedSet<Term>,
    /// If not, `terms` are the ones nearest to finishing, of what may be infinitely many.
    pub is_complete: bool,
}

impl Stepper {
    pub fn silent_closure(
        &mut self,
        seeds: impl IntoIterator<Item = Term>,
    ) -> Result<SilentClosure, Limit> {
        let mut terms: OrderedSet<Term> = seeds.into_iter().collect();
        let may_be_endless = self.traits.may_spawn_silently;
        let most = if may_be_endless { SPARE_STATES + 4 * terms.len() } else { usize::MAX };
        let mut pending: BinaryHeap<_> = terms.iter().map(|&term| Reverse((0, term))).collect();
        while let Some(Reverse((_, term))) = pending.pop() {
            for step in self.inner_moves(term, On::Silent)? {
                if terms.insert(step.target) {
                    let distance = if may_be_endless { self.distance(step.target) } else { 0 };
                    pending.push(Reverse((distance, step.target)));
                }
            }
            self.spend(1)?;
            if terms.len() > most {
                return Ok(SilentClosure { terms, is_complete: false });
            }
        }
        Ok(SilentClosure { terms, is_complete: true })
    }

    /// The events that `term` can show after any number of silent moves.
    pub(super) fn observed_moves(&mut self, term: Term, on: On) -> Result<Moves, Limit> {
        let mut moves = Moves::new();
        if on != On::Silent {
            let closure = self.silent_closure([term])?;
            if !closure.is_complete {
                return Err(Limit::Unbounded);
            }
            for term in closure.terms {
                moves.extend(
                    self.inner_moves(term, on)?
                        .into_iter()
                        .filter(|step| step.label.letter().is_some()),
                );
            }
        }
        Ok(moves)
    }

    pub(super) fn finishes_silently(&mut self, term: Term) -> Result<bool, Limit> {
        let closure = self.silent_closure([term])?;
        for &term in &closure.terms {
            if self.finish(term)?.is_some() {
                return Ok(true);
            }
        }
        if closure.is_complete { Ok(false) } else { Err(Limit::Unbounded) }
    }
}
