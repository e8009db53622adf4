//! `always P`, where P is about the events, the fluents and the counts of one step.

use super::formula::{Fluent, Formula, Logic, Part};
use super::test::{Quantity, Test};
use crate::base::{EventSet, OrderedMap, descend};
use crate::syntax::ast::Comparison;

pub(crate) type Condition = Logic<Fact>;

#[derive(Clone, Debug)]
pub(crate) enum Fact {
    /// The step's event is in the set of this number.
    Event(usize),
    Fluent(usize),
    /// The sum of this number, against a constant.
    Compare(usize, Comparison, i128),
}

/// With the atoms that the condition refers to by number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Invariant {
    pub condition: Condition,
    pub events: Vec<EventSet>,
    pub fluents: OrderedMap<String, Fluent>,
    /// Counts of events, each times a factor, added up.
    pub sums: OrderedMap<String, Vec<(EventSet, i64)>>,
}

impl Invariant {
    /// If the formula is an invariant, or a conjunction of them.
    pub fn of(formula: &Formula) -> Option<Self> {
        let mut invariant = Self::default();
        invariant.condition = invariant.conjunction(formula)?;
        Some(invariant)
    }

    /// The fluents of a formula, with nothing to hold.
    pub fn showing(formula: &Formula) -> Self {
        let mut shown = Self::default();
        formula.each_part(&mut |part| {
            if let Part::Fluent(name, fluent) = part {
                shown.fluents.insert(name.clone(), fluent.clone());
            }
        });
        shown
    }

    /// The sets of events that it tells apart.
    pub fn event_sets(&self) -> Vec<EventSet> {
        let of_fluents = self.fluents.values().flat_map(|fluent| [&fluent.on, &fluent.off]);
        let of_sums = self.sums.values().flatten().map(|(events, _)| events);
        self.events.iter().chain(of_fluents).chain(of_sums).cloned().collect()
    }

    fn conjunction(&mut self, formula: &Formula) -> Option<Condition> {
        match formula.unnamed() {
            Logic::And(each) => {
                let each = each.iter().map(|each| descend(|| self.conjunction(each)));
                each.collect::<Option<_>>().map(Logic::And)
            }
            other => self.condition(other.under_always()?),
        }
    }

    fn condition(&mut self, formula: &Formula) -> Option<Condition> {
        formula.replaced(&mut |part| {
            Some(Logic::Atom(match part {
                Part::Named(_, inner) => return self.condition(inner),
                Part::Events(events) => {
                    self.events.push(events.clone());
                    Fact::Event(self.events.len() - 1)
                }
                Part::Fluent(name, fluent) => {
                    Fact::Fluent(self.fluents.insert_full(name.clone(), fluent.clone()).0)
                }
                Part::Test(test) => self.comparison(test)?,
                _ => return None,
            }))
        })
    }

    fn comparison(&mut self, test: &Test) -> Option<Fact> {
        let Test::Linear(sum, comparison) = test else { return None };
        let places = sum.terms.iter().map(|term| term.1.scale()).fold(sum.number.scale(), u32::max);
        let whole = |number: rust_decimal::Decimal| {
            number.mantissa().checked_mul(10i128.pow(places - number.scale()))
        };
        let (mut counts, mut title) = (Vec::new(), String::new());
        for (quantity, factor) in &sum.terms {
            let (Quantity::Count(events), factor) = (quantity, whole(*factor)?) else {
                return None;
            };
            let sign = if factor < 0 { " - " } else { " + " };
            let scale =
                if factor.abs() == 1 { String::new() } else { format!("{}*", factor.abs()) };
            title += &format!("{sign}{scale}{quantity}");
            counts.push((events.clone(), factor.try_into().ok()?));
        }
        let index = self.sums.insert_full(title.trim_start_matches([' ', '+']).into(), counts).0;
        Some(Fact::Compare(index, *comparison, -whole(sum.number)?))
    }
}
