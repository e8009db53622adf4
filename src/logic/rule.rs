//! Real-time logic with quantifiers, in the shapes that a monitor can follow.

use super::formula::{Formula, Logic, Part};
use super::test::{Ordinal, Quantity, Sum, Test};
use crate::base::descend;
use crate::syntax::ast::{Comparison, Quantifier};

/// For every `i`, for every or some `j`, the body. Either quantifier may be left out.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub has_outer: bool,
    pub inner: Option<Quantifier>,
    /// The occurrences that must exist for their variables to range over a number.
    pub domains: Vec<Quantity>,
    /// With no negations.
    pub body: Logic<(Sum, Comparison)>,
}

impl Rule {
    /// The rules that together say the formula, if it has such a shape.
    pub fn all_of(formula: &Formula) -> Option<Vec<Self>> {
        let top =
            Self { has_outer: false, inner: None, domains: Vec::new(), body: Logic::default() };
        let mut rules = Vec::new();
        top.split(formula, true, &mut rules).map(|()| rules)
    }

    fn split(&self, formula: &Formula, is_wanted: bool, rules: &mut Vec<Self>) -> Option<()> {
        if !formula.has(|part| matches!(part, Part::Quantified(..))) {
            let rule = Self { body: comparisons(formula, is_wanted)?, ..self.clone() };
            return rule.uses_its_variables().then(|| rules.push(rule));
        }
        descend(|| match (formula.unnamed(), is_wanted, self.inner) {
            (Logic::Not(operand), ..) => self.split(operand, !is_wanted, rules),
            (Logic::And(each), true, None) | (Logic::Or(each), false, None) => {
                each.iter().try_for_each(|each| self.split(each, is_wanted, rules))
            }
            (Logic::Atom(Part::Quantified(quantifier, domain, body)), _, None) => {
                let mut rule = self.clone();
                rule.domains.extend(domain.clone());
                match ((*quantifier == Quantifier::All) == is_wanted, self.has_outer) {
                    (true, false) => rule.has_outer = true,
                    (true, true) => rule.inner = Some(Quantifier::All),
                    (false, _) => rule.inner = Some(Quantifier::Some),
                }
                rule.split(body, is_wanted, rules)
            }
            _ => None,
        })
    }

    pub fn occurrences(&self) -> Vec<&Quantity> {
        let mut all = Vec::from_iter(&self.domains);
        self.body.each_atom(&mut |(sum, _)| all.extend(sum.terms.iter().map(|term| &term.0)));
        all
    }

    fn uses_its_variables(&self) -> bool {
        let (all, variables) =
            (self.occurrences(), usize::from(self.has_outer) + usize::from(self.inner.is_some()));
        (0..variables).all(|depth| {
            all.iter().any(|each| matches!(each, Quantity::Occurrence(_, Ordinal::Bound(own, _)) if *own == depth))
        })
    }
}

fn comparisons(formula: &Formula, is_wanted: bool) -> Option<Logic<(Sum, Comparison)>> {
    let each = |operands: &[Formula]| {
        operands
            .iter()
            .map(|operand| descend(|| comparisons(operand, is_wanted)))
            .collect::<Option<_>>()
    };
    Some(match (formula.unnamed(), is_wanted) {
        (Logic::Not(operand), _) => descend(|| comparisons(operand, !is_wanted))?,
        (Logic::And(operands), true) | (Logic::Or(operands), false) => Logic::And(each(operands)?),
        (Logic::And(operands) | Logic::Or(operands), _) => Logic::Or(each(operands)?),
        (Logic::Atom(Part::Test(test)), _) => {
            let Test::Linear(sum, comparison) = &**test else { return None };
            let is_fixed = |term: &(Quantity, _)| {
                matches!(term.0, Quantity::Occurrence(_, Ordinal::Nth(_) | Ordinal::Bound(..)))
            };
            let comparison = if is_wanted { *comparison } else { comparison.negated() };
            Logic::Atom(sum.terms.iter().all(is_fixed).then(|| (sum.clone(), comparison))?)
        }
        _ => return None,
    })
}
