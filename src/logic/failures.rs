//! The values of an invariant's sums at which it is false, as polyhedra.

use super::formula::Logic;
use super::invariant::Fact;
use super::polyhedra::compared;
use super::{Observer, Valuation};
use crate::arith::{Linear, Polyhedron};
use crate::base::{Budget, Letter, Limit};

/// A step of a run: its event, the fluents after it, and a form for each sum.
pub(crate) struct SymbolicStep<'a> {
    pub observer: &'a Observer<'a>,
    pub letter: Letter,
    pub valuation: &'a Valuation,
    pub sums: &'a [Linear],
}

impl SymbolicStep<'_> {
    pub fn failures(&self, budget: &mut Budget) -> Result<Vec<Polyhedron>, Limit> {
        let cases = |fact: &Fact, truth| match *fact {
            Fact::Compare(sum, comparison, constant) => {
                compared(self.sums[sum].minus(&Linear::number(constant))?, comparison, truth)
            }
            _ => {
                let is_so =
                    self.observer.holds(&Logic::Atom(fact.clone()), self.valuation, self.letter)
                        == truth;
                Ok(Vec::from_iter(is_so.then(Polyhedron::new)))
            }
        };
        self.observer.invariant.condition.polyhedra(false, &cases, budget)
    }
}
