//! The automaton of the traces that break a formula.
//!
//! A state remembers what the past operators need, and lists what the rest of the trace still owes to
//! make the formula false. When nothing is owed, a monitor reports a violation. When only `always` and
//! its kin are, the trace is a counterexample if it ends there.

use super::circuit::{Circuit, Input};
use super::expansion::{Debt, Debts, Expansion, window_of};
use super::formula::Formula;
use super::guessing::with_guesses;
use super::past::{Past, Recollection};
use super::predicates::{Predicate, Predicates};
use super::runtime::gate::{Gate, Window, Wire};
use crate::automaton::Nfa;
use crate::base::{Budget, Letter, Limit, Set};

/// The most operands of past operators that look ahead. Each doubles the edges.
const MOST_GUESSES: usize = 12;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum State {
    Start,
    Owing { past: Recollection, debts: Debts },
    Broken,
}

impl State {
    pub fn is_breach_at_the_end(&self, is_broken_by_no_steps: bool) -> bool {
        match self {
            Self::Start => is_broken_by_no_steps,
            Self::Owing { debts, .. } => debts.iter().all(|debt| debt.wire.is_negated()),
            Self::Broken => true,
        }
    }
}

/// What a letter gives the inputs, and the nanoseconds that it moves the clock.
pub(crate) type Reading = (Vec<bool>, i64);

pub(crate) struct Tableau {
    pub inputs: Vec<Input>,
    past: Past,
    broken: Wire,
    /// The operands that look ahead, of past operators.
    guessed: Vec<Wire>,
    pub(super) is_broken_by_no_steps: bool,
}

/// Its final states are those in which the trace may end.
pub(crate) struct Breaches {
    pub nfa: Nfa,
    /// The state of the traces that a monitor has reported, if there are any.
    pub reported: Option<usize>,
    /// Whether every endless trace that breaks the formula is reported at some step.
    pub is_safety: bool,
}

impl Tableau {
    pub fn new(formula: &Formula, budget: &mut Budget) -> Result<Self, Limit> {
        let mut circuit = Circuit::default();
        let (root, _) = circuit.add(formula, budget)?;
        let (broken, guessed) = with_guesses(&mut circuit, !root);
        let Circuit { gates, inputs } = circuit;
        if guessed.len() > MOST_GUESSES {
            return Err(Limit::Observer);
        }
        Ok(Self {
            inputs: Vec::from_iter(inputs),
            past: Past::new(Vec::from_iter(gates)),
            broken,
            guessed,
            is_broken_by_no_steps: !formula.is_true_of_no_steps(),
        })
    }

    pub fn breaches(
        &mut self,
        letters: &[Reading],
        budget: &mut Budget,
    ) -> Result<Breaches, Limit> {
        let (mut states, mut reported, is_broken_at_once) = (0, None, self.is_broken_by_no_steps);
        let mut owed = Set::default();
        let may_end = |state: &State| {
            states += 1;
            if let State::Owing { debts, .. } = state {
                owed.extend(debts.iter().map(|debt| debt.wire));
            }
            reported = reported.or((*state == State::Broken).then_some(states - 1));
            state.is_breach_at_the_end(is_broken_at_once)
        };
        let next = |state: &State, letter: Letter, budget: &mut Budget| {
            self.successors(state, &letters[letter.index()], budget)
        };
        let nfa = Nfa::described(State::Start, letters.len(), budget, next, may_end)?;
        let runs_out = |wire: Wire| {
            window_of(wire, self.gates())
                .is_some_and(|own| !own.is_timed && own.far != Window::ENDLESS)
        };
        let is_safety = owed.into_iter().all(|wire| !wire.is_negated() || runs_out(wire));
        Ok(Breaches { nfa, reported, is_safety })
    }

    pub(super) fn successors(
        &mut self,
        from: &State,
        (inputs, elapsed): &Reading,
        budget: &mut Budget,
    ) -> Result<Vec<State>, Limit> {
        let mut targets = Vec::new();
        for guesses in 0..1usize << self.guessed.len() {
            let is_guessed = |bit: &usize| guesses >> bit & 1 == 1;
            let (before, owed) = match from {
                State::Broken => return Ok(vec![State::Broken]),
                State::Start => (None, vec![Debt::new(self.broken, self.gates())]),
                State::Owing { past, debts } => (
                    Some(past),
                    debts.iter().map(|debt| debt.aged(*elapsed, self.gates())).collect(),
                ),
            };
            let guessed = (0..self.guessed.len()).map(|bit| is_guessed(&bit));
            let past = self.past.after(
                before,
                &Vec::from_iter(inputs.iter().copied().chain(guessed)),
                *elapsed,
                budget,
            )?;

            let (gates, mut predicates) = (self.gates(), Predicates::default());
            let promised = (0..self.guessed.len())
                .filter(is_guessed)
                .map(|bit| Debt::new(self.guessed[bit], gates));
            let value = |gate: usize| Predicate::of(self.past.engine.value(Wire(2 * gate as u32)));
            let settled = Vec::from_iter(
                (0..gates.len()).map(|gate| (!self.past.is_open[gate]).then(|| value(gate))),
            );
            let ways = Expansion::new(gates, &settled, &mut predicates, budget)
                .all(owed.into_iter().chain(promised))?;
            if ways.iter().any(|way| way.1.is_empty()) {
                return Ok(vec![State::Broken]);
            }
            let owing = |(_, debts)| State::Owing { past: past.clone(), debts };
            targets.extend(ways.into_iter().map(owing));
        }
        Ok(targets)
    }

    pub(super) fn gates(&self) -> &[Gate] {
        &self.past.engine.gates
    }
}
