//! The cheapest repair by A* search, over pairs of a place in the trace and a term.
//!
//! The estimate counts the events that the rest of the trace has too many of, or too few, for any
//! word of the term. For the single events of a wide shuffle that is exact, so their orders are not tried.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::Step;
use crate::automaton::{Automaton, Edges, Label, On};
use crate::base::{Alphabet, Budget, Letter, Limit, Limits, Map, OrderedMap};
use crate::flow::{Flow, Needs, Stepper, Term, View};

#[derive(Clone)]
pub(super) struct Search {
    stepper: Stepper,
    start: Term,
    needs: Map<Term, Arc<Needs>>,
    moves: Map<Term, Arc<Edges<Term>>>,
    move_count: usize,
}

/// The cheapest way to a pair so far.
#[derive(Clone, Copy)]
struct Arrival {
    cost: u32,
    from: usize,
    step: Option<Step>,
}

impl Search {
    pub fn new(flow: &Flow, alphabet: &Arc<Alphabet>, limits: Limits) -> Result<Self, Limit> {
        let mut stepper = Stepper::new(alphabet.clone(), limits);
        let start = stepper.lower(&[flow], View::Words)?[0];
        Ok(Self { stepper, start, needs: Map::default(), moves: Map::default(), move_count: 0 })
    }

    fn memory(&self) -> usize {
        self.needs.len() * (100 + 8 * self.stepper.alphabet.len())
            + 100 * self.moves.len()
            + 12 * self.move_count
    }

    pub fn align(&mut self, trace: &[Letter]) -> Result<Option<Vec<Step>>, Limit> {
        let (limits, size) = (self.stepper.budget.limits(), self.stepper.alphabet.len());
        if self.memory() + self.stepper.memory() > limits.memory / 8 {
            self.stepper.retain(&mut []);
            (self.needs, self.moves, self.move_count) = Default::default();
        }
        (self.stepper.budget, self.stepper.outside_memory) =
            (Budget::new(limits), self.memory() + 4 * size * trace.len());
        self.stepper.spend(trace.len())?;
        if self.stepper.has_word(self.start) == Ok(false) {
            return Ok(None);
        }
        // For each place, how many of each letter are still to come.
        let mut left = vec![0; size * (trace.len() + 1)];
        for (at, letter) in trace.iter().enumerate().rev() {
            left.copy_within((at + 1) * size..(at + 2) * size, at * size);
            left[at * size + letter.index()] += 1;
        }
        let mut arrivals =
            OrderedMap::from_iter([((0, self.start), Arrival { cost: 0, from: 0, step: None })]);
        // Among equals, the one that is furthest on.
        let mut pending = BinaryHeap::from([(Reverse(0), 0, 0, 0)]);
        while let Some((Reverse(bound), _, cost, from)) = pending.pop() {
            let Some((&(at, term), _)) =
                arrivals.get_index(from).filter(|entry| entry.1.cost == cost)
            else {
                continue;
            };
            if at == trace.len() && self.stepper.is_final(&term)? {
                let backwards = std::iter::successors(Some(from), |&pair| {
                    (pair > 0).then(|| arrivals[pair].from)
                });
                let mut steps: Vec<Step> =
                    backwards.filter_map(|pair| arrivals[pair].step).collect();
                steps.reverse();
                return Ok(Some(steps));
            }
            let moves = self.moves_of(term)?;
            let of_flow = moves.iter().flat_map(|&(label, target)| match label {
                Label::Silent(_) => [Some((at, target, 0, None)), None],
                Label::Event(letter) => [
                    (trace.get(at) == Some(&letter)).then_some((
                        at + 1,
                        target,
                        0,
                        Some(Step::Keep),
                    )),
                    Some((at, target, 1, Some(Step::Insert(letter)))),
                ],
            });
            let deletion = (at < trace.len()).then_some((at + 1, term, 1, Some(Step::Delete)));
            for (at, term, price, step) in of_flow.chain([deletion]).flatten() {
                let arrival = Arrival { cost: cost + price, from, step };
                let entry = arrivals.entry((at, term));
                let index = entry.index();
                let known = entry.or_insert(Arrival { cost: u32::MAX, ..arrival });
                if arrival.cost < known.cost {
                    *known = arrival;
                    let estimate = estimate(
                        &*self.stepper.needs(term, &mut self.needs)?,
                        &left[at * size..][..size],
                    );
                    pending.push((
                        Reverse(bound.max(u64::from(arrival.cost) + estimate)),
                        at,
                        arrival.cost,
                        index,
                    ));
                }
            }
            self.stepper.outside_memory =
                self.memory() + 4 * left.len() + 72 * arrivals.len() + 32 * pending.len();
            self.stepper.spend(1 + moves.len())?;
        }
        Ok(None)
    }

    fn moves_of(&mut self, term: Term) -> Result<Arc<Edges<Term>>, Limit> {
        if let Some(known) = self.moves.get(&term) {
            return Ok(known.clone());
        }
        let mut moves = Vec::new();
        self.stepper.edges(&term, On::Any, &mut moves)?;
        self.move_count += moves.len();
        Ok(self.moves.entry(term).or_insert(moves.into()).clone())
    }
}

/// No repair costs less.
fn estimate(needs: &Needs, left: &[u32]) -> u64 {
    let (mut excess, mut lacking, mut usable) = (0, 0, 0);
    for (&[fewest, most], &left) in needs.letters.iter().zip(left) {
        excess += u64::from(left.saturating_sub(most));
        lacking += u64::from(fewest.saturating_sub(left));
        usable += u64::from(left.min(most));
    }
    excess + lacking.max(u64::from(needs.shortest).saturating_sub(usable))
}
