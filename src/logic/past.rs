//! The gates that only look back, as a deterministic automaton.

use super::circuit::{Circuit, Input};
use super::expansion::{nearer, window_of};
use super::formula::Formula;
use super::runtime::engine::Engine;
use super::runtime::gate::{Gate, Wire, open_gates};
use super::runtime::window::Echoes;
use super::tableau::Reading;
use crate::automaton::{Follower, KnownSteps, Marks, State};
use crate::base::{Budget, Letter, Limit, OrderedSet};

/// The present is always at place 0, so that equal pasts are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recollection {
    states: Vec<u32>,
    echoes: Vec<Echoes>,
}

pub(super) struct Past {
    pub engine: Engine,
    pub is_open: Vec<bool>,
}

impl Past {
    pub fn new(gates: Vec<Gate>) -> Self {
        Self { is_open: open_gates(&gates), engine: Engine::new(gates, &[]) }
    }

    /// Takes a step, the first if nothing came `before`. The engine then has the values of the gates.
    pub fn after(
        &mut self,
        before: Option<&Recollection>,
        inputs: &[bool],
        elapsed: i64,
        budget: &mut Budget,
    ) -> Result<Recollection, Limit> {
        let mut memory = self.engine.start();
        if let Some(Recollection { states, echoes }) = before {
            (memory.states, memory.echoes) = (states.clone(), echoes.clone());
        }
        self.age(&mut memory.echoes, true, elapsed);
        self.engine.step(&mut memory, inputs, 0);
        self.age(&mut memory.echoes, false, 1);
        budget.spend(
            self.is_open.len() + memory.echoes.iter().map(|echoes| echoes.0.len()).sum::<usize>(),
        )?;
        Ok(Recollection { states: memory.states, echoes: memory.echoes })
    }

    fn age(&self, echoes: &mut [Echoes], is_timed: bool, by: i64) {
        let settled = (0..self.is_open.len()).filter(|&gate| !self.is_open[gate]);
        let windows =
            settled.filter_map(|gate| window_of(Wire(2 * gate as u32), &self.engine.gates));
        for (Echoes(echoes), _) in
            echoes.iter_mut().zip(windows).filter(|own| own.1.is_timed == is_timed)
        {
            echoes.iter_mut().for_each(|echo| *echo = nearer(*echo, by));
            echoes.retain(|&(_, end)| end >= 0);
        }
    }
}

/// Follows a trace, and knows the values of some formulas that do not look ahead.
pub(crate) struct Recalling<Read> {
    past: Past,
    inputs: Vec<Input>,
    roots: Vec<Wire>,
    read: Read,
    /// Each with a bit for each formula, or with none if those have not begun.
    states: OrderedSet<(Option<Recollection>, Option<u32>)>,
    known: KnownSteps,
    /// The one formula is a `dc{ }`, whose stretch may begin at any step.
    pub may_begin_late: bool,
}

impl<Read: Fn(&[Input], Letter) -> Reading> Recalling<Read> {
    pub fn new(formulas: &[Formula], read: Read, budget: &mut Budget) -> Result<Self, Limit> {
        let mut circuit = Circuit::default();
        let roots = formulas
            .iter()
            .map(|formula| Ok(circuit.add(formula, budget)?.0))
            .collect::<Result<_, Limit>>()?;
        let (past, inputs) =
            (Past::new(Vec::from_iter(circuit.gates)), Vec::from_iter(circuit.inputs));
        Ok(Self {
            past,
            inputs,
            roots,
            read,
            states: OrderedSet::from_iter([(None, None)]),
            known: KnownSteps::default(),
            may_begin_late: false,
        })
    }

    pub fn values(&self, state: State) -> Option<u32> {
        self.states[state as usize].1
    }
}

impl<Read: Fn(&[Input], Letter) -> Reading> Follower for Recalling<Read> {
    fn starts(&mut self) -> Vec<State> {
        vec![0]
    }

    fn after(
        &mut self,
        from: State,
        letter: Letter,
        budget: &mut Budget,
    ) -> Result<&[(Marks, State)], Limit> {
        self.known.after(from, letter, || {
            let ((inputs, elapsed), (before, values)) =
                ((self.read)(&self.inputs, letter), &self.states[from as usize]);
            let after = self.past.after(before.as_ref(), &inputs, elapsed, budget)?;
            // The automaton of the outermost `dc{ }` is the last gate that has a state.
            let waiting = (self.may_begin_late && values.is_none()).then(|| after.clone()).map(
                |mut waiting| {
                    waiting.states.last_mut().into_iter().for_each(|state| *state = 0);
                    (Some(waiting), None)
                },
            );
            let values = self
                .roots
                .iter()
                .rfold(0, |bits, &root| bits << 1 | u32::from(self.past.engine.value(root)));
            let targets = waiting.into_iter().chain([(Some(after), Some(values))]);
            Ok(targets.map(|target| (0, self.states.insert_full(target).0 as State)).collect())
        })
    }

    fn accepts(&self, _: State, may_end: bool) -> bool {
        may_end
    }

    fn memory(&self) -> usize {
        self.states.len() * (200 + 24 * self.past.is_open.len()) + self.known.memory()
    }
}
