//! A wide shuffle or `sync` in the middle of a sequential flow, as parts that wait to be forked.

use std::convert::Infallible;

use crate::automaton::{Nfa, State};
use crate::base::{Event, Map};
use crate::flow::{Flow, Kind, shuffled_operands};

/// Fewer operands than this are no trouble to list as part of the flow around them.
/// Tests fork all that they can.
const FEWEST_FORKED: usize = if cfg!(test) { 2 } else { 4 };
/// Each fork around a part adds a state to it.
const MOST_FORKS: usize = 100;

pub(super) const FORK: u32 = 0;
pub(super) const JOIN: u32 = 1;

/// The event with which the controlling part forks or joins.
pub(super) fn marker(number: usize, kind: u32) -> Event {
    Event::reserved(&format!("{number} {kind}"))
}

/// A label that no part has of its own, for the fork whose parts start at `first_part`.
pub(super) fn number_of(first_part: usize, kind: u32) -> u32 {
    u32::MAX - 2 * first_part as u32 - kind
}

#[derive(Default)]
pub(super) struct Forks {
    pub forked: Vec<Flow>,
    known: Map<usize, Flow>,
}

impl Forks {
    /// The flow with two markers in place of each wide operator. Only one of those can be running
    /// at a time, as nothing but sequential operators is looked into.
    pub fn replaced(&mut self, flow: &Flow) -> Result<Flow, Infallible> {
        if let Some(known) = self.known.get(&flow.identity()) {
            return Ok(known.clone());
        }
        let width = match flow.kind() {
            Kind::Shuffle(_) => shuffled_operands(flow).len(),
            Kind::Sync(operands) => operands.len(),
            _ => 0,
        };
        let replaced = match flow.kind() {
            Kind::Sequence(_)
            | Kind::Union(_)
            | Kind::Repeat(..)
            | Kind::Lock(..)
            | Kind::Named(..)
            | Kind::Machine(..) => flow.try_map(|child| self.replaced(child))?,
            _ if width >= FEWEST_FORKED && self.forked.len() < MOST_FORKS => {
                self.forked.push(flow.clone());
                Flow::word([FORK, JOIN].map(|kind| marker(self.forked.len() - 1, kind)))
            }
            _ => flow.clone(),
        };
        self.known.insert(flow.identity(), replaced.clone());
        Ok(replaced)
    }
}

/// The part, idle until `fork` starts it, and again once `join` has found it finished.
pub(super) fn restartable(
    part: &Nfa<u32>,
    fork: u32,
    join: u32,
    may_end_anywhere: bool,
) -> Nfa<u32> {
    let idle = part.len();
    let joins = part.finals.iter().map(|state| (state as State, join, idle as State));
    let edges: Vec<_> =
        part.all_edges().chain(joins).chain([(idle as State, fork, part.starts[0])]).collect();
    let finals = if may_end_anywhere { 0..idle + 1 } else { idle..idle + 1 };
    Nfa::new(idle + 1, vec![idle as State], finals.collect(), &edges)
}
