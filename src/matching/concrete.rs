//! The plain way to match: the set of terms that the trace could have led to.

use crate::automaton::{Automaton, On};
use crate::base::{Letter, Limit};
use crate::flow::{Stepper, Term};

/// How many terms are followed once silent moves have proved endless.
const BEAM_WIDTH: usize = 64;

pub(super) struct Frontier {
    /// As the last event left them, before any silent move.
    pub terms: Vec<Term>,
    /// Some terms were dropped, so only acceptance is certain from here on.
    pub is_lossy: bool,
}

impl Frontier {
    fn closed(self, stepper: &mut Stepper) -> Result<Self, Limit> {
        if !stepper.traits.has_silent_moves {
            return Ok(self);
        }
        let closure = stepper.silent_closure(self.terms)?;
        Ok(Self {
            terms: closure.terms.into_iter().collect(),
            is_lossy: self.is_lossy || !closure.is_complete,
        })
    }

    /// Empty only if no run goes on with `letter`.
    pub fn after(self, stepper: &mut Stepper, letter: Letter) -> Result<Self, Limit> {
        let Self { terms, is_lossy } = self.closed(stepper)?;
        let mut edges = Vec::new();
        for term in terms {
            stepper.edges(&term, On::Event(letter), &mut edges)?;
        }
        let mut terms: Vec<Term> = edges.into_iter().map(|(_, term)| term).collect();
        terms.sort_unstable();
        terms.dedup();
        if is_lossy {
            terms.sort_by_cached_key(|&term| stepper.distance(term));
            terms.truncate(BEAM_WIDTH);
        }
        if is_lossy && terms.is_empty() {
            Err(Limit::Unbounded)
        } else {
            Ok(Self { terms, is_lossy })
        }
    }

    pub fn accepts(self, stepper: &mut Stepper) -> Result<bool, Limit> {
        let Self { terms, is_lossy } = self.closed(stepper)?;
        for term in terms {
            if stepper.is_final(&term)? {
                return Ok(true);
            }
        }
        if is_lossy { Err(Limit::Unbounded) } else { Ok(false) }
    }

    /// Whether the events so far are a run, where a late trim leaves that in doubt.
    pub fn is_live(&self, stepper: &mut Stepper) -> Result<bool, Limit> {
        let mut answer = if self.is_lossy { Err(Limit::Unbounded) } else { Ok(false) };
        for &term in &self.terms {
            match stepper.is_live(term) {
                Ok(false) => {}
                Err(Limit::Unbounded) if answer.is_ok() => answer = Err(Limit::Unbounded),
                decisive => return decisive,
            }
        }
        answer
    }
}
