//! Formulas with their names resolved.

use crate::base::{EventSet, OrderedMap, descend};
use crate::syntax::ast::Comparison;

/// True or false at each step of a run.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    /// The step's event is in the set of this number.
    Event(usize),
    Fluent(usize),
    /// The sum of this number, against a constant.
    Compare(usize, Comparison, i128),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Iff(Box<Formula>, Box<Formula>),
}

impl Formula {
    pub fn size(&self) -> usize {
        1 + descend(|| match self {
            Self::Event(_) | Self::Fluent(_) | Self::Compare(..) => 0,
            Self::Not(operand) => operand.size(),
            Self::And(operands) | Self::Or(operands) => operands.iter().map(Self::size).sum(),
            Self::Iff(left, right) => left.size() + right.size(),
        })
    }
}

impl Default for Formula {
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Fluent {
    pub on: EventSet,
    pub off: EventSet,
    pub initially: bool,
}

/// Counts of events, each times a factor, added up.
pub(crate) type Sum = Vec<(EventSet, i64)>;

/// `always P`, with the atoms that `P` refers to by number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Invariant {
    pub condition: Formula,
    pub events: Vec<EventSet>,
    pub fluents: OrderedMap<String, Fluent>,
    pub sums: OrderedMap<String, Sum>,
}

impl Invariant {
    /// The sets of events that it tells apart.
    pub fn event_sets(&self) -> Vec<EventSet> {
        let of_fluents = self.fluents.values().flat_map(|fluent| [&fluent.on, &fluent.off]);
        let of_sums = self.sums.values().flatten().map(|(events, _)| events);
        self.events.iter().chain(of_fluents).chain(of_sums).cloned().collect()
    }
}
