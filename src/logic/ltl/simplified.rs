//! Rewriting a circuit by laws that hold of endless traces.
//!
//! Each law is stated for `and`, `until` or `next`, and serves `or` and `release` under a negation.

use crate::base::{Budget, Limit, Map, OrderedSet, descend};
use crate::logic::circuit::Circuit;
use crate::logic::predicates::{Predicate, Predicates};
use crate::logic::runtime::gate::{Direction::Future, Gate, Window, Wire};

const NEXT: Window = Window::steps(1, 1);
/// A longer conjunction is not compared pair by pair.
const MOST_COMPARED: usize = 64;

/// A wire with its negation pushed inwards.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    And(Wire, Wire),
    Or(Wire, Wire),
    Until(Wire, Wire),
    Release(Wire, Wire),
    Next(Wire),
    Other,
}

impl Shape {
    pub fn of(wire: Wire, gates: &(impl std::ops::Index<usize, Output = Gate> + ?Sized)) -> Self {
        match (&gates[wire.gate()], wire.is_negated()) {
            (&Gate::And(left, right), false) => Self::And(left, right),
            (&Gate::And(left, right), true) => Self::Or(!left, !right),
            (&Gate::Chain(_, held, goal), false) => Self::Until(held, goal),
            (&Gate::Chain(_, held, goal), true) => Self::Release(!held, !goal),
            (&Gate::Within(_, operand, NEXT), is_negated) => {
                Self::Next(signed(operand, is_negated))
            }
            _ => Self::Other,
        }
    }
}

fn signed(wire: Wire, is_negated: bool) -> Wire {
    if is_negated { !wire } else { wire }
}

/// In the new circuit, an input is a whole predicate.
pub(super) struct Simplifier<'a> {
    pub predicates: &'a mut Predicates,
    gates: OrderedSet<Gate>,
    settled: Vec<Option<Predicate>>,
    inputs: Map<Predicate, Wire>,
    /// For each wire.
    pub eventual: Vec<bool>,
    pub implications: Map<(Wire, Wire), bool>,
    untils: Map<(Wire, Wire), Wire>,
}

impl<'a> Simplifier<'a> {
    pub fn new(predicates: &'a mut Predicates) -> Self {
        Self {
            predicates,
            gates: OrderedSet::from_iter([Gate::True]),
            settled: vec![Some(Predicate::TRUE)],
            inputs: Map::from_iter([
                (Predicate::TRUE, Wire::TRUE),
                (Predicate::FALSE, Wire::FALSE),
            ]),
            eventual: vec![true; 2],
            implications: Map::default(),
            untils: Map::default(),
        }
    }

    pub fn into_gates(self) -> (Vec<Gate>, Vec<Option<Predicate>>) {
        (Vec::from_iter(self.gates), self.settled)
    }

    pub fn simplified(
        &mut self,
        circuit: &Circuit,
        root: Wire,
        budget: &mut Budget,
    ) -> Result<Wire, Limit> {
        let mut wires: Vec<Wire> = Vec::new();
        for gate in &circuit.gates {
            let new = |wire: Wire| signed(wires[wire.gate()], wire.is_negated());
            wires.push(match *gate {
                Gate::Input(number) => {
                    let predicate = self.predicates.proposition(number);
                    self.input(predicate)
                }
                Gate::And(left, right) => self.and(new(left), new(right)),
                Gate::Chain(_, held, goal) => self.until(new(held), new(goal)),
                Gate::Within(_, operand, NEXT) => self.next(new(operand)),
                Gate::Within(direction, operand, window) => {
                    self.gate(Gate::Within(direction, new(operand), window), None)
                }
                Gate::True | Gate::Table(..) => Wire::TRUE,
            });
            budget.look_at_clock()?;
            budget.hold(200 * self.gates.len() + self.predicates.memory())?;
        }
        Ok(signed(wires[root.gate()], root.is_negated()))
    }

    pub fn shape(&self, wire: Wire) -> Shape {
        Shape::of(wire, &self.gates)
    }

    pub fn predicate(&mut self, wire: Wire) -> Option<Predicate> {
        self.settled[wire.gate()]
            .map(|own| if wire.is_negated() { self.predicates.not(own) } else { own })
    }

    fn gate(&mut self, gate: Gate, predicate: Option<Predicate>) -> Wire {
        let (number, is_new) = self.gates.insert_full(gate);
        let wire = Wire(2 * number as u32);
        if is_new {
            self.settled.push(predicate);
            self.eventual.extend([wire, !wire].map(|wire| self.seems_eventual(wire)));
        }
        wire
    }

    fn input(&mut self, predicate: Predicate) -> Wire {
        if !self.inputs.contains_key(&predicate) {
            let wire = self.gate(Gate::Input(self.inputs.len()), Some(predicate));
            self.inputs.extend([(predicate, wire), (self.predicates.not(predicate), !wire)]);
        }
        self.inputs[&predicate]
    }

    fn conjuncts(&self, mut wire: Wire) -> Vec<Wire> {
        let mut all = Vec::new();
        while let (Shape::And(rest, last), true) = (self.shape(wire), all.len() < MOST_COMPARED) {
            all.push(last);
            wire = rest;
        }
        all.push(wire);
        all
    }

    fn and(&mut self, left: Wire, right: Wire) -> Wire {
        let (mut kept, mut pending) = (self.conjuncts(left), self.conjuncts(right));
        while let Some(wire) = pending.pop() {
            match (0..kept.len())
                .find_map(|at| Some((at, descend(|| self.merged(kept[at], wire))?)))
            {
                Some((at, merged)) => {
                    kept.swap_remove(at);
                    pending.extend(self.conjuncts(merged));
                }
                None => kept.push(wire),
            }
        }
        kept.sort_unstable_by_key(|&wire| (!matches!(self.shape(wire), Shape::And(..)), wire));
        kept.into_iter()
            .reduce(|rest, last| self.gate(Gate::And(rest, last), None))
            .unwrap_or(Wire::TRUE)
    }

    fn all(&mut self, wires: Vec<Wire>) -> Wire {
        wires.into_iter().fold(Wire::TRUE, |all, wire| self.and(all, wire))
    }

    /// Both as one, if a law has a shorter form for that.
    fn merged(&mut self, left: Wire, right: Wire) -> Option<Wire> {
        if let (Some(left), Some(right)) = (self.predicate(left), self.predicate(right)) {
            let both = self.predicates.and(left, right);
            return Some(self.input(both));
        }
        let cases = [(left, right, left), (right, left, right), (left, !right, Wire::FALSE)];
        if let Some(case) = cases.into_iter().find(|case| self.implies(case.0, case.1)) {
            return Some(case.2);
        }
        Some(match (self.shape(left), self.shape(right)) {
            (Shape::Next(left), Shape::Next(right)) => {
                let both = self.and(left, right);
                self.next(both)
            }
            (Shape::Release(end, left), Shape::Release(same, right)) if end == same => {
                let both = self.and(left, right);
                !self.until(!end, !both)
            }
            (Shape::Until(left, goal), Shape::Until(right, same)) if goal == same => {
                let both = self.and(left, right);
                self.until(both, goal)
            }
            (Shape::Until(Wire::TRUE, left), Shape::Until(Wire::TRUE, right))
                if self.is_eventual(!left) && self.is_eventual(!right) =>
            {
                let both = self.and(left, right);
                self.until(Wire::TRUE, both)
            }
            _ => return None,
        })
    }

    fn next(&mut self, operand: Wire) -> Wire {
        if self.is_timeless(operand) {
            return operand;
        }
        let is_negated = operand.is_negated();
        signed(self.gate(Gate::Within(Future, signed(operand, is_negated), NEXT), None), is_negated)
    }

    fn until(&mut self, held: Wire, goal: Wire) -> Wire {
        if let Some(&known) = self.untils.get(&(held, goal)) {
            return known;
        }
        let shorter = descend(|| self.shorter_until(held, goal));
        let wire = shorter.unwrap_or_else(|| self.gate(Gate::Chain(Future, held, goal), None));
        *self.untils.entry((held, goal)).or_insert(wire)
    }

    fn shorter_until(&mut self, held: Wire, goal: Wire) -> Option<Wire> {
        if self.is_eventual(goal) || self.implies(held, goal) {
            return Some(goal);
        } else if held != Wire::TRUE && self.implies(!goal, held) {
            return Some(self.until(Wire::TRUE, goal));
        }
        // What does not depend on when the goal comes is taken out of it.
        for is_or in [false, true] {
            let is_apart =
                |&part: &Wire| self.is_eventual(!part) && (is_or || self.is_eventual(part));
            let (apart, rest): (Vec<_>, Vec<_>) =
                self.conjuncts(signed(goal, is_or)).into_iter().partition(is_apart);
            if !apart.is_empty() && (!is_or || held != Wire::TRUE) {
                let (apart, rest) = (self.all(apart), self.all(rest));
                let inner = self.until(held, signed(rest, is_or));
                return Some(signed(self.and(signed(inner, is_or), apart), is_or));
            }
        }
        match (self.shape(held), self.shape(goal)) {
            (Shape::Next(held), Shape::Next(goal)) => {
                Some(self.until(held, goal)).map(|inner| self.next(inner))
            }
            (_, Shape::Next(goal)) if held == Wire::TRUE => {
                Some(self.until(held, goal)).map(|inner| self.next(inner))
            }
            (_, Shape::Until(inner, _)) if self.implies(held, inner) => Some(goal),
            (_, Shape::Until(inner, end)) if self.implies(inner, held) => {
                Some(self.until(held, end))
            }
            (Shape::Until(_, end), _) if end == goal => Some(held),
            _ if held == Wire::TRUE => {
                Some(self.sought(goal)).filter(|&new| new != goal).map(|new| self.until(held, new))
            }
            _ => None,
        }
    }

    /// A formula that comes true some day exactly if this one does.
    fn sought(&mut self, goal: Wire) -> Wire {
        let options = Vec::from_iter(self.conjuncts(!goal).into_iter().map(|option| !option));
        let simpler = options.iter().map(|&option| match self.shape(option) {
            Shape::Until(_, end) => end,
            Shape::Next(operand) if self.is_eventual(!operand) => operand,
            Shape::Release(Wire::FALSE, kept) => {
                let kept = !self.recurring(!kept);
                !self.until(Wire::TRUE, !kept)
            }
            _ => option,
        });
        let simpler = Vec::from_iter(simpler);
        if simpler == options {
            goal
        } else {
            !self.all(simpler.into_iter().map(|option| !option).collect())
        }
    }

    /// A formula that is true again and again exactly if this one is.
    fn recurring(&mut self, wire: Wire) -> Wire {
        let is_or = matches!(self.shape(wire), Shape::Or(..));
        let parts = Vec::from_iter(
            self.conjuncts(signed(wire, is_or)).into_iter().map(|part| signed(part, is_or)),
        );
        let simpler = parts.iter().map(|&part| match self.shape(part) {
            Shape::Next(operand) if is_or => operand,
            _ if is_or || parts.len() == 1 => part,
            // Each of these is in the end as good as true for ever, or false for ever.
            _ if self.is_eventual(part) => !self.until(Wire::TRUE, !part),
            _ if self.is_eventual(!part) => self.until(Wire::TRUE, part),
            _ => part,
        });
        let simpler = Vec::from_iter(simpler);
        if simpler == parts {
            wire
        } else {
            signed(self.all(simpler.into_iter().map(|part| signed(part, is_or)).collect()), is_or)
        }
    }
}
