//! Rewriting a circuit so that no past operator looks ahead.
//!
//! Such an operator reads an extra input in place of that operand. Each step guesses the input, and owes
//! the operand if it guessed true.

use super::circuit::Circuit;
use super::runtime::gate::{Direction, Gate, Wire, open_gates};
use crate::base::{Map, descend};

/// The new root, and the operand that each extra input stands for.
pub(super) fn with_guesses(circuit: &mut Circuit, root: Wire) -> (Wire, Vec<Wire>) {
    let is_open = open_gates(&Vec::from_iter(circuit.gates.clone()));
    let mut guessing = Guessing { circuit, is_open, known: Map::default(), guessed: Vec::new() };
    (guessing.rewritten(root), guessing.guessed)
}

struct Guessing<'a> {
    circuit: &'a mut Circuit,
    is_open: Vec<bool>,
    known: Map<Wire, Wire>,
    guessed: Vec<Wire>,
}

impl Guessing<'_> {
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
