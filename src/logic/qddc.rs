//! QDDC to a minimal DFA, one operator at a time.
//!
//! A letter gives a value to each of a few wires, from which the propositions follow. No stretch is
//! empty, so whether a start accepts means nothing.

use super::formula::{Formula, Logic, Qddc, Stretch};
use super::runtime::gate::{Gate, Wire};
use crate::automaton::{Label, Nfa, State};
use crate::base::{Budget, Letter, Limit, OrderedSet, descend};
use crate::syntax::ast::{Comparison, Reach};

const MOST_WIRES: usize = 16;

type WireOf<'a> = dyn Fn(&Formula) -> Wire + 'a;

struct Compiler<'a> {
    wire_of: &'a WireOf<'a>,
    gates: &'a OrderedSet<Gate>,
    /// The gates that a letter gives values to.
    read: OrderedSet<usize>,
    budget: &'a mut Budget,
}

pub(super) fn table(
    body: &Qddc,
    wire_of: &WireOf,
    gates: &OrderedSet<Gate>,
    budget: &mut Budget,
) -> Result<Gate, Limit> {
    // The propositions themselves, or else what their connectives join, if that is fewer.
    let mut propositions = OrderedSet::default();
    body.each_proposition(&mut |proposition| propositions.extend([wire_of(proposition).gate()]));
    let (mut leaves, mut next) = (propositions.clone(), 0);
    while let Some(&gate) = leaves.get_index(next) {
        if let Gate::And(left, right) = gates[gate] {
            leaves.extend([left.gate(), right.gate()]);
        }
        next += 1;
    }
    leaves.retain(|&gate| !matches!(gates[gate], Gate::And(..) | Gate::True));
    propositions.retain(|&gate| gates[gate] != Gate::True);
    let read = if leaves.len() <= propositions.len() { leaves } else { propositions };
    if read.len() > MOST_WIRES {
        return Err(Limit::Observer);
    }
    let mut compiler = Compiler { wire_of, gates, read, budget };
    let dfa = compiler.dfa(body)?;
    let entries = dfa.all_edges().map(|(.., to)| 2 * to + u32::from(dfa.is_final(to)));
    Ok(Gate::Table(
        compiler.read.iter().map(|&gate| Wire(2 * gate as u32)).collect(),
        entries.collect(),
    ))
}

/// Every DFA here has an edge for each letter, and starts in state 0.
fn after(dfa: &Nfa, state: State, letter: Letter) -> State {
    dfa.edges_of(state)[letter.index()].1
}

impl Compiler<'_> {
    fn letters(&self) -> usize {
        1 << self.read.len()
    }

    fn is_true(&self, wire: Wire, letter: usize) -> bool {
        let value = match (self.read.get_index_of(&wire.gate()), &self.gates[wire.gate()]) {
            (Some(bit), _) => letter >> bit & 1 == 1,
            (None, &Gate::And(left, right)) => {
                descend(|| self.is_true(left, letter) && self.is_true(right, letter))
            }
            _ => true,
        };
        value != wire.is_negated()
    }

    fn dfa(&mut self, formula: &Qddc) -> Result<Nfa, Limit> {
        descend(|| match formula {
            Logic::Atom(Stretch::Count(proposition, reach, comparison, number)) => {
                self.count((self.wire_of)(proposition), *reach, *comparison, *number)
            }
            // From the right, where a trailing `true` lets many states stand for one.
            Logic::Atom(Stretch::Chop(parts)) => {
                let point = self.count(Wire::TRUE, Reach::AllButLast, Comparison::Equal, 0)?;
                parts.iter().try_rfold(point, |rest, part| {
                    self.dfa(part).and_then(|first| self.chop(&first, &rest))
                })
            }
            Logic::Not(operand) => {
                let mut dfa = self.dfa(operand)?;
                dfa.finals = (0..dfa.len()).filter(|&state| !dfa.finals.contains(state)).collect();
                Ok(dfa)
            }
            Logic::And(operands) => self.combine(true, operands, |a, b| a && b),
            Logic::Or(operands) => self.combine(false, operands, |a, b| a || b),
            Logic::Iff(left, right) => self.combine(true, [&**left, right], |a, b| a == b),
        })
    }

    fn count(
        &mut self,
        wire: Wire,
        reach: Reach,
        comparison: Comparison,
        number: i128,
    ) -> Result<Nfa, Limit> {
        let counts: Vec<bool> =
            (0..self.letters()).map(|letter| self.is_true(wire, letter)).collect();
        // The count before the last step, as far as it matters, and whether the last step counts.
        let next = |&(count, last): &(i128, bool), letter: Letter, _: &mut Budget| {
            Ok([(
                (count + i128::from(last)).min(number.max(0).saturating_add(1)),
                counts[letter.index()],
            )])
        };
        let accepts = |&(count, last): &(i128, bool)| {
            comparison.holds(count + i128::from(last && reach == Reach::EveryStep), number)
        };
        Ok(Nfa::described((0, false), counts.len(), self.budget, next, accepts)?.merged())
    }

    fn combine<'q>(
        &mut self,
        neutral: bool,
        operands: impl IntoIterator<Item = &'q Qddc>,
        join: fn(bool, bool) -> bool,
    ) -> Result<Nfa, Limit> {
        let letters = self.letters();
        let constant = Nfa::described((), letters, self.budget, |_, _, _| Ok([()]), |_| neutral)?;
        operands.into_iter().try_fold(constant, |left, operand| {
            let right = self.dfa(operand)?;
            let next = |&(a, b): &(State, State), letter, _: &mut Budget| {
                Ok([(after(&left, a, letter), after(&right, b, letter))])
            };
            let accepts = |&(a, b): &(State, State)| join(left.is_final(a), right.is_final(b));
            Ok(Nfa::described((0, 0), letters, self.budget, next, accepts)?.merged())
        })
    }

    /// The letter that ends a stretch of `first` is also the one that starts `second`.
    fn chop(&mut self, first: &Nfa, second: &Nfa) -> Result<Nfa, Limit> {
        let base = first.len() as State;
        let mut edges: Vec<(State, Label, State)> = first.all_edges().collect();
        for (from, label, _) in first.all_edges().filter(|edge| first.is_final(edge.2)) {
            edges.extend(second.after(0, label).map(|to| (from, label, base + to)));
        }
        edges.extend(second.all_edges().map(|(from, label, to)| (base + from, label, base + to)));
        let finals = second.finals.iter().map(|state| base as usize + state).collect();
        Nfa::new(first.len() + second.len(), vec![0], finals, &edges)
            .minimal(self.letters(), self.budget)
    }
}
