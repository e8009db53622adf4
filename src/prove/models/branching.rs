//! CTL, and more: a path quantifier may hold any formula of LTL.
//!
//! The model is listed along with what the past operators remember. From the innermost quantifier out, each
//! then labels the states, by the same product that checks LTL.

use bit_set::BitSet;

use super::Question;
use super::paths::Path;
use crate::action::States;
use crate::automaton::{Exploration, Follower, Label, Marked, Nfa, Product, State, Walked};
use crate::base::{Budget, Letter, Limit, descend};
use crate::logic::{Breaking, Formula, Logic, Part, Recalling, number_of, read_bits};
use crate::prove::decision::{Decision, Fault, Method};
use crate::prove::portfolio::Prover;
use crate::syntax::ast::Quantifier;

struct Labelling<'a> {
    graph: &'a Nfa<Marked>,
    /// For each state, a bit for each proposition.
    bits: Vec<u32>,
    budget: &'a mut Budget,
}

/// A stem from one of some states, and perhaps a cycle.
type Explanation = [Vec<State>; 2];

impl Prover {
    pub(super) fn by_labelling(&self, question: &Question) -> Result<Decision, Limit> {
        let (mut formula, atoms) = question
            .formula
            .abstracted(&|own| !own.has(|part| part.looks_ahead() || part.is_branching()))?;
        if !formula.is_about_a_state() {
            formula = Logic::Atom(Part::Path(Quantifier::All, formula.into()));
        }
        let mut states =
            States::new(question.model, &question.propositions, None, self.budget(None));
        let recalling = Recalling::new(&atoms, read_bits, &mut states.budget)?;
        let mut product = Product::new(&mut states, recalling);
        let all = Exploration::all(&mut product)?;
        let bits =
            all.states.iter().map(|state| product.follower.values(state.1).unwrap_or(0)).collect();
        let mut labelling = Labelling { graph: &all.graph, bits, budget: &mut states.budget };
        let holding = labelling.states(&formula)?;
        let failing = Vec::from_iter(
            all.graph
                .edges_of(0)
                .iter()
                .map(|edge| edge.1)
                .filter(|&first| !holding.contains(first as usize)),
        );
        let witness = (!failing.is_empty()).then(|| {
            let explanation = labelling.explain(&formula, true, &failing)?;
            let [stem, cycle] = explanation.map(|own| {
                own.into_iter()
                    .map(|state| states.values[all.states[state as usize].0 as usize].clone())
                    .collect()
            });
            let path = Path::new(stem, cycle);
            let fault =
                if path.cycle.is_empty() { Fault::FalseOfState } else { Fault::FalseOfPath };
            question.replayed(path, fault, &mut self.budget(None))
        });
        Ok(Decision::of_search(witness.transpose(), Method::Labelling, all.states.len() - 1))
    }
}

impl Labelling<'_> {
    /// Where a formula about a state is true.
    fn states(&mut self, formula: &Formula) -> Result<BitSet, Limit> {
        let (mut atoms, mut sets) = (Vec::new(), Vec::new());
        formula.each_atom(&mut |part| atoms.push(part));
        for atom in &atoms {
            sets.push(match atom {
                Part::Events(proposition) => {
                    let bit = number_of(proposition);
                    (0..self.bits.len()).filter(|&state| self.bits[state] >> bit & 1 == 1).collect()
                }
                Part::Path(quantifier, body) => {
                    let all = Vec::from_iter(self.graph.states());
                    let (graph, breaking) = descend(|| self.paths(*quantifier, body, &all))?;
                    let broken = Exploration::all(&mut Product::new(
                        &mut Walked(&graph, self.budget),
                        breaking,
                    ))?
                    .graph
                    .promises()
                    .finals;
                    (0..all.len())
                        .filter(|&state| {
                            broken.contains(state) == (*quantifier == Quantifier::Some)
                        })
                        .collect()
                }
                _ => return Err(Limit::Observer),
            });
        }
        let set =
            |part: &Part| atoms.iter().position(|own| std::ptr::eq(*own, part)).map(|at| &sets[at]);
        Ok((0..self.bits.len())
            .filter(|&state| {
                formula.holds(&|part| set(part).is_some_and(|set: &BitSet| set.contains(state)))
            })
            .collect())
    }

    /// The graph with a new start before each of `firsts`, and the automaton of the paths that decide the quantifier.
    fn paths(
        &mut self,
        quantifier: Quantifier,
        body: &Formula,
        firsts: &[State],
    ) -> Result<(Nfa<Marked>, impl Follower + use<>), Limit> {
        let (body, atoms) = body.abstracted(&Formula::is_about_a_state)?;
        let mut letters = vec![0; self.graph.len()];
        for (bit, atom) in atoms.iter().enumerate() {
            self.states(atom)?.iter().for_each(|state| letters[state] |= 1 << bit);
        }
        let starts = self.graph.len() as State..(self.graph.len() + firsts.len()) as State;
        let steps = self
            .graph
            .all_edges()
            .map(|(from, _, to)| (from, to))
            .chain(starts.clone().zip(firsts.iter().copied()));
        let edges = Vec::from_iter(
            steps.map(|(from, to)| (from, (Label::Event(Letter(letters[to as usize])), 0), to)),
        );
        let graph =
            Nfa::new(starts.end as usize, starts.collect(), self.graph.finals.clone(), &edges);
        Ok((
            graph,
            Breaking::new(
                &if quantifier == Quantifier::All { body } else { body.negated() },
                read_bits,
                self.budget,
            )?,
        ))
    }

    /// Why a formula lacks the value that is wanted, as it does at each of `firsts`. Only what asks something of all
    /// paths has a path against it.
    fn explain(
        &mut self,
        formula: &Formula,
        is_wanted: bool,
        firsts: &[State],
    ) -> Result<Explanation, Limit> {
        match formula {
            Logic::Not(operand) => return descend(|| self.explain(operand, !is_wanted, firsts)),
            Logic::And(operands) | Logic::Or(operands) => {
                for operand in operands.iter().filter(|operand| operand.has(Part::is_branching)) {
                    let holding = self.states(operand)?;
                    let failing = Vec::from_iter(
                        firsts
                            .iter()
                            .copied()
                            .filter(|&first| holding.contains(first as usize) != is_wanted),
                    );
                    if !failing.is_empty() {
                        return descend(|| self.explain(operand, is_wanted, &failing));
                    }
                }
            }
            Logic::Atom(Part::Path(quantifier, body))
                if (*quantifier == Quantifier::All) == is_wanted =>
            {
                let ((graph, breaking), mut exploration) =
                    (self.paths(*quantifier, body, firsts)?, Exploration::default());
                let lasso = exploration
                    .accepted(&mut Product::new(&mut Walked(&graph, self.budget), breaking))?
                    .ok_or(Limit::Replay)?;
                return Ok([lasso.stem, lasso.cycle].map(|edges| {
                    edges.iter().map(|edge| exploration.states[edge.1 as usize].0).collect()
                }));
            }
            _ => {}
        }
        Ok([firsts[..1].to_vec(), Vec::new()])
    }
}
