//! The automaton of the traces that break a formula.
//!
//! A state remembers what the past operators need, and lists what the rest of the trace still owes to
//! make the formula false. When nothing is owed, a monitor reports a violation. When only `always` and
//! its kin are, the trace is a counterexample if it ends there.

use super::circuit::{Circuit, Input};
use super::formula::Formula;
use super::runtime::engine::Engine;
use super::runtime::gate::{Direction, Gate, Window, Wire, open_gates};
use super::runtime::window::Echoes;
use crate::automaton::Nfa;
use crate::base::{Budget, Letter, Limit, Map, Set, descend};

/// The most operands of past operators that look ahead. Each doubles the edges.
const MOST_GUESSES: usize = 12;

/// A future operator that the next step takes up, with what is left of its window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Debt {
    wire: Wire,
    near: i64,
    far: i64,
}

/// Ways to make a wire true in this step, each with the debts that it leaves, sorted.
type Ways = Vec<Vec<Debt>>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum State {
    Start,
    Owing { states: Vec<u32>, echoes: Vec<Echoes>, debts: Vec<Debt> },
    Broken,
}

/// What a letter gives the inputs, and the nanoseconds that it moves the clock.
pub(crate) type Reading = (Vec<bool>, i64);

pub(crate) struct Tableau {
    pub inputs: Vec<Input>,
    engine: Engine,
    is_open: Vec<bool>,
    broken: Wire,
    /// A past operator reads an extra input in place of an operand that looks ahead. Each step guesses
    /// that input, and owes the operand if it guessed true.
    guessed: Vec<Wire>,
    is_broken_by_no_steps: bool,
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
        let is_open = open_gates(&Vec::from_iter(circuit.gates.clone()));
        let mut guessing =
            Guessing { circuit, is_open, known: Map::default(), guessed: Vec::new() };
        let broken = guessing.rewritten(!root);
        let Guessing { circuit: Circuit { gates, inputs }, guessed, .. } = guessing;
        if guessed.len() > MOST_GUESSES {
            return Err(Limit::Observer);
        }
        let gates = Vec::from_iter(gates);
        Ok(Self {
            inputs: Vec::from_iter(inputs),
            is_open: open_gates(&gates),
            engine: Engine::new(gates, &[]),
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
            match state {
                State::Start => is_broken_at_once,
                State::Owing { debts, .. } => debts.iter().all(|debt| debt.wire.is_negated()),
                State::Broken => reported.replace(states - 1).is_none(),
            }
        };
        let next = |state: &State, letter: Letter, budget: &mut Budget| {
            self.successors(state, &letters[letter.index()], budget)
        };
        let nfa = Nfa::described(State::Start, letters.len(), budget, next, may_end)?;
        let runs_out = |wire: Wire| {
            self.window(wire).is_some_and(|own| !own.is_timed && own.far != Window::ENDLESS)
        };
        let is_safety = owed.into_iter().all(|wire| !wire.is_negated() || runs_out(wire));
        Ok(Breaches { nfa, reported, is_safety })
    }

    fn successors(
        &mut self,
        from: &State,
        (inputs, elapsed): &Reading,
        budget: &mut Budget,
    ) -> Result<Vec<State>, Limit> {
        let mut targets = Vec::new();
        for guesses in 0..1usize << self.guessed.len() {
            let is_guessed = |bit: &usize| guesses >> bit & 1 == 1;
            let mut memory = self.engine.start();
            let owed = match from {
                State::Broken => return Ok(vec![State::Broken]),
                State::Start => vec![self.debt(self.broken)],
                State::Owing { states, echoes, debts } => {
                    (memory.states, memory.echoes) = (states.clone(), echoes.clone());
                    debts.iter().map(|debt| self.aged(*debt, *elapsed)).collect()
                }
            };
            let guessed = (0..self.guessed.len()).map(|bit| is_guessed(&bit));
            self.age(&mut memory.echoes, true, *elapsed);
            self.engine.step(
                &mut memory,
                &Vec::from_iter(inputs.iter().copied().chain(guessed)),
                0,
            );
            self.age(&mut memory.echoes, false, 1);
            budget.spend(
                self.is_open.len()
                    + memory.echoes.iter().map(|echoes| echoes.0.len()).sum::<usize>(),
            )?;

            let promised =
                (0..self.guessed.len()).filter(is_guessed).map(|bit| self.debt(self.guessed[bit]));
            let mut step = Step { tableau: self, known: Map::default(), budget };
            let ways =
                owed.into_iter().chain(promised).try_fold(vec![Vec::new()], |ways, debt| {
                    step.ways(debt).and_then(|own| step.both(&ways, &own))
                })?;
            if ways.iter().any(Vec::is_empty) {
                return Ok(vec![State::Broken]);
            }
            let owing = |debts| State::Owing {
                states: memory.states.clone(),
                echoes: memory.echoes.clone(),
                debts,
            };
            targets.extend(ways.into_iter().map(owing));
        }
        Ok(targets)
    }

    fn window(&self, wire: Wire) -> Option<Window> {
        match self.engine.gates[wire.gate()] {
            Gate::Within(_, _, window) => Some(window),
            _ => None,
        }
    }

    /// That a wire be true in this step.
    fn debt(&self, wire: Wire) -> Debt {
        let Window { near, far, .. } = self.window(wire).unwrap_or(Window::steps(0, 0));
        Debt { wire, near, far }
    }

    fn aged(&self, debt: Debt, elapsed: i64) -> Debt {
        let by =
            self.window(debt.wire).map_or(0, |window| if window.is_timed { elapsed } else { 1 });
        let (near, far) = nearer((debt.near, debt.far), by);
        Debt { near, far, ..debt }
    }

    /// Keeps the present at place 0, so that equal pasts are equal states.
    fn age(&self, echoes: &mut [Echoes], is_timed: bool, by: i64) {
        let settled = (0..self.is_open.len()).filter(|&gate| !self.is_open[gate]);
        let windows = settled.filter_map(|gate| self.window(Wire(2 * gate as u32)));
        for (Echoes(echoes), _) in
            echoes.iter_mut().zip(windows).filter(|own| own.1.is_timed == is_timed)
        {
            echoes.iter_mut().for_each(|echo| *echo = nearer(*echo, by));
            echoes.retain(|&(_, end)| end >= 0);
        }
    }
}

fn nearer((near, far): (i64, i64), by: i64) -> (i64, i64) {
    ((near - by).max(0), if far == Window::ENDLESS { far } else { far - by })
}

/// The settled gates have their values for one letter.
struct Step<'a> {
    tableau: &'a Tableau,
    known: Map<Debt, Ways>,
    budget: &'a mut Budget,
}

impl Step<'_> {
    fn now(&mut self, wire: Wire) -> Result<Ways, Limit> {
        descend(|| self.ways(self.tableau.debt(wire)))
    }

    fn ways(&mut self, debt: Debt) -> Result<Ways, Limit> {
        let (wire, only_if) = (debt.wire, |is_so: bool| Vec::from_iter(is_so.then(Vec::new)));
        if !self.tableau.is_open[wire.gate()] {
            return Ok(only_if(self.tableau.engine.value(wire)));
        } else if let Some(known) = self.known.get(&debt) {
            return Ok(known.clone());
        }
        // Under a negation, each operand is negated, and `and` and `or` change places.
        let is_negated = wire.is_negated();
        let signed = |operand: Wire| if is_negated { !operand } else { operand };
        let ways = match self.tableau.engine.gates[wire.gate()] {
            Gate::And(left, right) => {
                let sides = [self.now(signed(left))?, self.now(signed(right))?];
                self.join(!is_negated, sides)?
            }
            Gate::Chain(_, held, goal) => {
                let later = [self.now(signed(held))?, vec![vec![debt]]];
                let sides = [self.now(signed(goal))?, self.join(!is_negated, later)?];
                self.join(is_negated, sides)?
            }
            Gate::Within(_, operand, window) if debt.far >= 0 => {
                let now =
                    if debt.near == 0 { self.now(signed(operand))? } else { only_if(is_negated) };
                let later = if debt.far > 0 || window.is_timed {
                    vec![vec![debt]]
                } else {
                    only_if(is_negated)
                };
                self.join(is_negated, [now, later])?
            }
            _ => only_if(is_negated),
        };
        self.known.insert(debt, ways.clone());
        Ok(ways)
    }

    fn join(&mut self, needs_both: bool, [left, right]: [Ways; 2]) -> Result<Ways, Limit> {
        if needs_both { self.both(&left, &right) } else { self.least([left, right].concat()) }
    }

    fn both(&mut self, left: &Ways, right: &Ways) -> Result<Ways, Limit> {
        self.budget.hold(200 * left.len() * right.len())?;
        let pairs =
            left.iter().flat_map(|one| right.iter().map(move |other| [&one[..], other].concat()));
        let merged = pairs.map(|mut debts| {
            debts.sort_unstable();
            debts.dedup_by(|later, kept| {
                let is_open_too = later.wire == kept.wire && later.near == kept.near;
                // Windows of one `always` that meet are one. Of two deadlines, the nearer is enough.
                let meets =
                    later.wire == kept.wire && kept.wire.is_negated() && later.near - 1 <= kept.far;
                if meets {
                    kept.far = kept.far.max(later.far);
                }
                meets || is_open_too
            });
            debts
        });
        self.least(merged.collect())
    }

    /// Without the ways that owe more than another does.
    fn least(&mut self, mut ways: Ways) -> Result<Ways, Limit> {
        self.budget.spend(1 + ways.len() * ways.len() / 8)?;
        ways.sort_by_key(Vec::len);
        let mut kept = Ways::new();
        for way in ways {
            if !kept.iter().any(|less| less.iter().all(|debt| way.binary_search(debt).is_ok())) {
                kept.push(way);
            }
        }
        Ok(kept)
    }
}

/// Rewrites a circuit so that no past operator is open.
struct Guessing {
    circuit: Circuit,
    is_open: Vec<bool>,
    known: Map<Wire, Wire>,
    guessed: Vec<Wire>,
}

impl Guessing {
    /// A wire that some guesses can make true exactly where this one is.
    fn rewritten(&mut self, wire: Wire) -> Wire {
        if let Some(&known) =
            self.known.get(&wire).or((!self.is_open[wire.gate()]).then_some(&wire))
        {
            return known;
        }
        let gate = self.circuit.gates[wire.gate()].clone();
        let is_past =
            matches!(gate, Gate::Chain(Direction::Past, ..) | Gate::Within(Direction::Past, ..));
        let signed = |own: Wire| if wire.is_negated() { !own } else { own };
        let mut operand = |operand: Wire| {
            let new = descend(|| self.rewritten(signed(operand)));
            signed(if is_past && self.is_open[operand.gate()] { self.guess(new) } else { new })
        };
        let gate = match gate {
            Gate::And(left, right) => Gate::And(operand(left), operand(right)),
            Gate::Chain(direction, held, goal) => {
                Gate::Chain(direction, operand(held), operand(goal))
            }
            Gate::Within(direction, own, window) => Gate::Within(direction, operand(own), window),
            settled => settled,
        };
        let new = signed(self.circuit.gate(gate));
        self.known.insert(wire, new);
        new
    }

    fn guess(&mut self, wire: Wire) -> Wire {
        let bit = self.guessed.iter().position(|&known| known == wire).unwrap_or_else(|| {
            self.guessed.push(wire);
            self.guessed.len() - 1
        });
        self.circuit.gate(Gate::Input(self.circuit.inputs.len() + bit))
    }
}
