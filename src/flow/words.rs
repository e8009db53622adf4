//! The finite and the endless words of a flow, as an automaton.
//!
//! An endless path is a word if, in the end, each cycle that is running begins round after round, and all
//! else stays where it could finish.

use std::sync::Arc;

use super::lower::View;
use super::stepper::{Stepper, condition_of};
use super::term::{Node, Term, Wrapper};
use super::tree::Flow;
use crate::automaton::{Automaton, Endless, Exploration, Marked, Marks, Nfa, ONCE, On, SILENT};
use crate::base::{Alphabet, Budget, Limit, Limits, descend};

/// The work after which a flow with a closure is taken to have no end of states.
const HORIZON: u64 = 20_000_000;

pub(crate) struct Words {
    pub stepper: Stepper,
    start: Term,
    cycles: u8,
}

impl Words {
    pub fn new(flow: &Flow, alphabet: Arc<Alphabet>, limits: Limits) -> Result<Self, Limit> {
        let mut stepper = Stepper::new(alphabet, limits);
        let (flow, cycles) = flow.with_numbered_cycles()?;
        let start = stepper.lower(&[&flow], View::Steps)?[0];
        stepper.budget.set_horizon(stepper.traits.has_closure.then_some(HORIZON));
        Ok(Self { stepper, start, cycles })
    }

    pub fn listed(&mut self) -> Result<Nfa<Marked>, Limit> {
        Ok(Exploration::all(self)?.graph)
    }

    /// The endless words of a flow, with no silent edge.
    pub fn buchi(flow: &Flow, alphabet: Arc<Alphabet>, limits: Limits) -> Result<Nfa, Limit> {
        let mut words = Self::new(
            &if flow.facts().has_cycle { flow.clone() } else { Flow::nothing() },
            alphabet,
            limits,
        )?;
        let (listed, budget) = (words.listed()?, &mut words.stepper.budget);
        Ok(listed.fair_part().without_silence(budget)?.buchi(budget)?.merged())
    }

    /// The cycles that a term is in; `None` if anything else in it must still move.
    fn running(&mut self, term: Term) -> Result<Option<Marks>, Limit> {
        let inside = match *self.stepper.terms.node(term) {
            Node::Wrapped(Wrapper::Cycle { number, .. }, _) => Some(condition_of(number)),
            Node::Sequence(inner, _)
            | Node::Wrapped(Wrapper::Relabel(_) | Wrapper::Part(_) | Wrapper::Scope(_), inner) => {
                descend(|| self.running(inner))?
            }
            Node::Parallel(left, right, _) => self
                .running(left)?
                .zip(descend(|| self.running(right))?)
                .map(|(left, right)| left | right),
            _ => None,
        };
        match inside {
            Some(1..) => Ok(inside),
            _ => Ok(self.stepper.finish(term)?.map(|_| 0)),
        }
    }
}

impl Endless for Words {
    type State = Term;

    fn starts(&mut self) -> Result<Vec<Term>, Limit> {
        Ok(vec![self.start])
    }

    fn edges(&mut self, from: &Term, out: &mut Vec<(Marked, Term)>) -> Result<bool, Limit> {
        let running = self.running(*from)?;
        for step in self.stepper.moves(*from, On::Any)? {
            let rounds = self.stepper.rounds[step.rounds];
            let unmet =
                running.filter(|_| rounds & ONCE == 0).map_or(ONCE, |running| running & !rounds);
            out.push((
                (step.label, unmet | step.label.letter().map_or(SILENT, |_| 0)),
                step.target,
            ));
        }
        self.stepper.is_final(from)
    }

    fn conditions(&self) -> usize {
        self.cycles.into()
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.stepper.budget
    }

    fn memory(&self) -> usize {
        self.stepper.memory()
    }
}
