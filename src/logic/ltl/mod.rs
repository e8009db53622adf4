//! Future LTL over free propositions, to a small Büchi automaton.
//!
//! The formula is `simplified`, and its `expansion` gives an automaton with a condition on edges for each
//! `until`. That is `reduced` by simulation, given one set of final states, and reduced again. Many
//! formulas have a `weak` deterministic automaton, whose minimal form may be smaller still.

mod implication;
mod reduced;
mod simplified;
mod weak;

use super::breaking::Conditions;
use super::circuit::{Circuit, Input};
use super::expansion::{Debt, Debts, Expansion};
use super::formula::Formula;
use super::predicates::{Predicate, Predicates};
use super::runtime::gate::{Gate, Wire};
use crate::automaton::{Marks, Nfa, State};
use crate::base::{Budget, Limit, OrderedSet};
use simplified::{Shape, Simplifier};

type Generalised = Nfa<(Predicate, Marks)>;

pub(crate) struct Translation {
    pub propositions: Vec<Input>,
    pub predicates: Predicates,
    /// It has one start, which is state 0, and at most one edge between two states.
    pub buchi: Nfa<Predicate>,
}

impl Translation {
    pub fn new(formula: &Formula, budget: &mut Budget) -> Result<Self, Limit> {
        let mut circuit = Circuit::default();
        let root = circuit.add(formula, budget)?.0;
        if circuit.inputs.len() > Predicates::MOST_PROPOSITIONS {
            return Err(Limit::Observer);
        }
        let mut predicates = Predicates::new(circuit.inputs.len());
        let mut simplifier = Simplifier::new(&mut predicates);
        let root = simplifier.simplified(&circuit, root, budget)?;
        let (gates, settled) = simplifier.into_gates();
        let mut expansion = Expansion::new(&gates, &settled, &mut predicates, budget);
        let automaton = expanded(root, &gates, &mut expansion)?;
        let mut reducer =
            reduced::Reducer { predicates: expansion.predicates, budget: expansion.budget };
        let generalised = reducer.generalised(&automaton)?;
        let mut buchi = reducer.buchi(&generalised)?;
        if let Some(weak) = reducer.weak(&buchi)?.filter(|weak| weak.len() < buchi.len()) {
            let opposite = expanded(!root, &gates, &mut expansion)?.fair_part();
            let mut reducer =
                reduced::Reducer { predicates: expansion.predicates, budget: expansion.budget };
            if reducer.separates(&weak, &generalised, &opposite)? {
                buchi = reducer.buchi(&weak.marked())?;
            }
        }
        Ok(Self { propositions: Vec::from_iter(circuit.inputs), predicates, buchi })
    }
}

impl Nfa<Predicate> {
    /// With its one condition on the edges that leave a state.
    fn marked(&self) -> Generalised {
        let edges = self
            .all_edges()
            .map(|(from, label, to)| (from, (label, Marks::from(!self.is_final(from))), to));
        Nfa::new(self.len(), self.starts.clone(), Default::default(), &Vec::from_iter(edges))
    }
}

fn expanded(root: Wire, gates: &[Gate], expansion: &mut Expansion) -> Result<Generalised, Limit> {
    let (mut states, mut conditions) =
        (OrderedSet::from_iter([state_of([Debt::new(root, gates)], gates)]), Conditions::default());
    let (mut edges, mut from) = (Vec::new(), 0);
    while let Some(state) = states.get_index(from as usize) {
        for (predicate, debts) in expansion.all(state.clone())? {
            let unmet =
                conditions.marks(debts.iter().filter_map(|debt| debt.puts_off(0, gates)))?;
            let target = state_of(debts.iter().map(|debt| debt.aged(0, gates)), gates);
            edges.push((from, (predicate, unmet), states.insert_full(target).0 as State));
        }
        expansion.budget.hold(200 * (states.len() + edges.len()))?;
        from += 1;
    }
    Ok(Nfa::new(states.len(), vec![0], Default::default(), &edges))
}

/// The same debts with conjunctions taken apart, and without those that another asks for anyway.
fn state_of(debts: impl IntoIterator<Item = Debt>, gates: &[Gate]) -> Debts {
    let (mut state, mut asked) = (Debts::new(), Vec::new());
    let mut pending = Vec::from_iter(debts.into_iter().map(|debt| (debt, true)));
    while let Some((debt, is_kept)) = pending.pop() {
        let now = |wire| Debt::new(wire, gates);
        match Shape::of(debt.wire, gates) {
            Shape::And(left, right) => {
                pending.extend([left, right].map(|wire| (now(wire), is_kept)))
            }
            Shape::Next(operand) if debt.far == 0 => pending.push((now(operand), is_kept)),
            _ if debt.wire == Wire::TRUE || asked.contains(&debt) => {}
            shape => {
                if is_kept {
                    state.push(debt)
                } else {
                    asked.push(debt)
                }
                pending.extend(if let Shape::Release(_, kept) = shape {
                    Some((now(kept), false))
                } else {
                    None
                });
            }
        }
    }
    state.retain(|debt| !asked.contains(debt));
    state.sort_unstable();
    state.dedup();
    state
}
