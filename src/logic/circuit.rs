//! Formulas lowered to gates, with what they have in common shared.
//!
//! Each rewriting here keeps the step at which a value becomes known, since it is an identity between
//! monotone functions of the operands. So `p or not p` is not simplified.

use std::sync::Arc;

use super::formula::{Fluent, Formula, Logic, Part};
use super::qddc;
use super::runtime::gate::{Direction, Gate, Window, Wire};
use super::test::Test;
use crate::base::{Budget, EventSet, Limit, Map, OrderedMap, OrderedSet, descend};
use crate::syntax::ast::Temporal;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Events(EventSet),
    Test(Arc<Test>),
}

#[derive(Clone)]
pub(crate) struct Circuit {
    pub gates: OrderedSet<Gate>,
    pub inputs: OrderedSet<Input>,
}

/// The wires of a formula's named parts, the inner ones first.
pub(crate) type Names = OrderedMap<Arc<str>, Wire>;

impl Default for Circuit {
    fn default() -> Self {
        Self { gates: OrderedSet::from_iter([Gate::True]), inputs: OrderedSet::default() }
    }
}

impl Circuit {
    pub fn add(&mut self, formula: &Formula, budget: &mut Budget) -> Result<(Wire, Names), Limit> {
        let (names, known) = Default::default();
        let mut lowering = Lowering { circuit: self, budget, names, known };
        Ok((lowering.wire(formula, true)?, lowering.names))
    }

    pub fn gate(&mut self, gate: Gate) -> Wire {
        Wire(2 * self.gates.insert_full(gate).0 as u32)
    }

    fn input(&mut self, input: Input) -> Wire {
        let number = self.inputs.insert_full(input).0;
        self.gate(Gate::Input(number))
    }

    fn events(&mut self, events: &EventSet) -> Wire {
        match (events.is_complement(), events.listed()) {
            (true, _) => !self.events(&events.complement()),
            (false, []) => Wire::FALSE,
            _ => self.input(Input::Events(events.clone())),
        }
    }

    pub fn and(&mut self, left: Wire, right: Wire) -> Wire {
        match (left.min(right), left.max(right)) {
            (Wire::TRUE, other) => other,
            (Wire::FALSE, _) => Wire::FALSE,
            (left, right) if left == right => left,
            (left, right) => self.gate(Gate::And(left, right)),
        }
    }

    fn or(&mut self, left: Wire, right: Wire) -> Wire {
        !self.and(!left, !right)
    }

    /// `held until[window] goal`, or the same with `since`.
    fn chain(&mut self, direction: Direction, held: Wire, goal: Wire, window: Window) -> Wire {
        if window.is_whole() {
            return self.gate(Gate::Chain(direction, held, goal));
        } else if window == Window::steps(0, 0) {
            return goal;
        }
        let is_reached = self.gate(Gate::Within(direction, goal, window));
        if held == Wire::TRUE {
            return is_reached;
        }
        let mut is_held = self.gate(Gate::Chain(direction, held, goal));
        // Short of the window, each step holds and passes the chain on to its neighbour.
        if window.near > 0 {
            let is_passed_on = self.gate(Gate::Within(direction, is_held, Window::steps(1, 1)));
            let is_broken = !self.and(held, is_passed_on);
            let short = Window { near: 0, far: window.near - 1, ..window };
            is_held = !self.chain(direction, Wire::TRUE, is_broken, short);
        }
        self.and(is_reached, is_held)
    }

    fn temporal(&mut self, operator: Temporal, window: Window, left: Wire, right: Wire) -> Wire {
        use Temporal::*;
        let direction = if operator.is_past() { Direction::Past } else { Direction::Future };
        match operator {
            Eventually | Next | Once | Previous => self.chain(direction, Wire::TRUE, right, window),
            Always | Historically => !self.chain(direction, Wire::TRUE, !right, window),
            Until | Since => self.chain(direction, left, right, window),
            Release => !self.chain(direction, !left, !right, window),
            Unless if window.near == 0 => {
                let is_broken = self.and(!left, !right);
                !self.chain(direction, !right, is_broken, window)
            }
            Unless => {
                let until = self.chain(direction, left, right, window);
                let always = self.temporal(Always, Window { near: 0, ..window }, left, left);
                self.or(until, always)
            }
        }
    }

    fn fluent(&mut self, fluent: &Fluent) -> Wire {
        let (on, off) = (self.events(&fluent.on), self.events(&fluent.off));
        match fluent.initially {
            false => self.gate(Gate::Chain(Direction::Past, !off, on)),
            true => {
                let is_turned_off = self.and(off, !on);
                !self.gate(Gate::Chain(Direction::Past, !on, is_turned_off))
            }
        }
    }
}

struct Lowering<'a> {
    circuit: &'a mut Circuit,
    budget: &'a mut Budget,
    names: Names,
    /// The operands of an equivalence, which are lowered in both senses.
    known: Map<(*const Formula, bool), Wire>,
}

impl Lowering<'_> {
    /// `is_wanted` says whether the whole is helped by this part's being true. A comparison of an
    /// occurrence that is undefined takes the other value, so that it never hides a violation.
    fn wire(&mut self, formula: &Formula, is_wanted: bool) -> Result<Wire, Limit> {
        descend(|| match formula {
            Logic::Atom(part) => self.part(part, is_wanted),
            Logic::Not(operand) => Ok(!self.wire(operand, !is_wanted)?),
            Logic::And(operands) => operands.iter().try_fold(Wire::TRUE, |all, operand| {
                self.wire(operand, is_wanted).map(|own| self.circuit.and(all, own))
            }),
            Logic::Or(operands) => operands.iter().try_fold(Wire::FALSE, |any, operand| {
                self.wire(operand, is_wanted).map(|own| self.circuit.or(any, own))
            }),
            Logic::Iff(left, right) => {
                let both = (self.shared(left, is_wanted)?, self.shared(right, is_wanted)?);
                let neither = (!self.shared(left, !is_wanted)?, !self.shared(right, !is_wanted)?);
                let [both, neither] = [both, neither].map(|(a, b)| self.circuit.and(a, b));
                Ok(self.circuit.or(both, neither))
            }
        })
    }

    fn shared(&mut self, formula: &Formula, is_wanted: bool) -> Result<Wire, Limit> {
        let key = (std::ptr::from_ref(formula), is_wanted);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let wire = self.wire(formula, is_wanted)?;
        self.known.insert(key, wire);
        Ok(wire)
    }

    fn part(&mut self, part: &Part, is_wanted: bool) -> Result<Wire, Limit> {
        let (name, wire) = match part {
            Part::Events(events) => (events.as_class().into(), self.circuit.events(events)),
            Part::Fluent(name, fluent) => (name.as_str().into(), self.circuit.fluent(fluent)),
            Part::Named(name, inner) => (name.clone(), self.wire(inner, is_wanted)?),
            Part::Test(test) if !is_wanted && test.reads_occurrences() => {
                return Ok(!self.circuit.input(Input::Test(test.opposite().into())));
            }
            Part::Test(test) => return Ok(self.circuit.input(Input::Test(test.clone()))),
            Part::Temporal(operator, window, operands) => {
                let mut wires = [Wire::TRUE; 2];
                for operand in operands {
                    wires = [wires[1], self.wire(operand, is_wanted)?];
                }
                return Ok(self.circuit.temporal(*operator, *window, wires[0], wires[1]));
            }
            Part::Duration(body) => {
                let (mut propositions, mut wires) = (Vec::new(), Map::default());
                body.each_proposition(&mut |proposition| propositions.push(proposition));
                for proposition in propositions {
                    wires.insert(std::ptr::from_ref(proposition), self.wire(proposition, true)?);
                }
                let wire_of = |proposition: &Formula| wires[&std::ptr::from_ref(proposition)];
                let table = qddc::table(body, &wire_of, &self.circuit.gates, self.budget)?;
                return Ok(self.circuit.gate(table));
            }
            // `Obligations` take the first, and a model's checker replaces the others.
            Part::Quantified(..) | Part::Constraint(_) | Part::Path(..) => {
                return Err(Limit::Observer);
            }
        };
        self.names.entry(name).or_insert(wire);
        Ok(wire)
    }
}
