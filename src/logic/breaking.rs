//! A tableau as a Büchi automaton, made only as far as a search needs it.

use super::circuit::Input;
use super::formula::Formula;
use super::runtime::gate::Wire;
use super::tableau::{Reading, State, Tableau};
use crate::automaton::{self, Follower, KnownSteps, MOST_CONDITIONS, Marks};
use crate::base::{Budget, Letter, Limit, OrderedSet};

/// The conditions of a Büchi automaton, numbered as they are met with.
#[derive(Default)]
pub(super) struct Conditions(OrderedSet<(Wire, bool)>);

impl Conditions {
    pub fn marks(&mut self, unmet: impl Iterator<Item = (Wire, bool)>) -> Result<Marks, Limit> {
        let bits = unmet.map(|condition| self.0.insert_full(condition).0);
        let marks = bits.fold(0, |marks, bit| marks | 1 << bit.min(MOST_CONDITIONS));
        if self.0.len() > MOST_CONDITIONS { Err(Limit::Conditions) } else { Ok(marks) }
    }
}

/// It accepts the finite and the endless traces that break a formula.
pub(crate) struct Breaking<Read> {
    tableau: Tableau,
    read: Read,
    states: OrderedSet<State>,
    conditions: Conditions,
    known: KnownSteps,
}

impl<Read: Fn(&[Input], Letter) -> Reading> Breaking<Read> {
    pub fn new(formula: &Formula, read: Read, budget: &mut Budget) -> Result<Self, Limit> {
        let (tableau, states) =
            (Tableau::new(formula, budget)?, OrderedSet::from_iter([State::Start]));
        Ok(Self {
            tableau,
            read,
            states,
            conditions: Conditions::default(),
            known: KnownSteps::default(),
        })
    }
}

impl<Read: Fn(&[Input], Letter) -> Reading> Follower for Breaking<Read> {
    fn starts(&mut self) -> Vec<automaton::State> {
        vec![0]
    }

    fn after(
        &mut self,
        from: automaton::State,
        letter: Letter,
        budget: &mut Budget,
    ) -> Result<&[(Marks, automaton::State)], Limit> {
        self.known.after(from, letter, || {
            let (reading, mut targets) = ((self.read)(&self.tableau.inputs, letter), Vec::new());
            for target in self.tableau.successors(&self.states[from as usize], &reading, budget)? {
                let debts = if let State::Owing { debts, .. } = &target { &debts[..] } else { &[] };
                let unmet =
                    debts.iter().filter_map(|debt| debt.puts_off(reading.1, self.tableau.gates()));
                targets.push((
                    self.conditions.marks(unmet)?,
                    self.states.insert_full(target).0 as automaton::State,
                ));
            }
            Ok(targets)
        })
    }

    fn accepts(&self, state: automaton::State, may_end: bool) -> bool {
        let state = &self.states[state as usize];
        *state == State::Broken
            || (may_end && state.is_breach_at_the_end(self.tableau.is_broken_by_no_steps))
    }

    fn memory(&self) -> usize {
        self.states.len() * (300 + 24 * self.tableau.gates().len()) + self.known.memory()
    }
}
