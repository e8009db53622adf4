//! What the syntax of formulas shows: that one implies another, or that no prefix matters to one.
//!
//! The rules are those of Somenzi and Bloem (2000), and of Etessami and Holzmann (2000).

use super::simplified::{Shape, Simplifier};
use crate::base::descend;
use crate::logic::predicates::Predicate;
use crate::logic::runtime::gate::Wire;

/// Past this many questions, no more implications are found.
const MOST_QUESTIONS: usize = 1_000_000;

impl Simplifier<'_> {
    /// Whether it is true at every step before one where it is.
    pub(super) fn is_eventual(&self, wire: Wire) -> bool {
        self.eventual[wire.0 as usize]
    }

    /// For a wire whose operands are known.
    pub(super) fn seems_eventual(&self, wire: Wire) -> bool {
        match self.shape(wire) {
            Shape::And(left, right) | Shape::Or(left, right) | Shape::Release(left, right) => {
                self.is_eventual(left) && self.is_eventual(right)
            }
            Shape::Until(held, goal) => held == Wire::TRUE || self.is_eventual(goal),
            Shape::Next(operand) => self.is_eventual(operand),
            Shape::Other => false,
        }
    }

    /// Whether it has the same value at every step.
    pub(super) fn is_timeless(&self, wire: Wire) -> bool {
        self.is_eventual(wire) && self.is_eventual(!wire)
    }

    pub(super) fn implies(&mut self, one: Wire, other: Wire) -> bool {
        if one == other || one == Wire::FALSE || other == Wire::TRUE {
            return true;
        } else if let (Some(one), Some(other)) = (self.predicate(one), self.predicate(other)) {
            return self.predicates.minus(one, other) == Predicate::FALSE;
        } else if let Some(&known) = self.implications.get(&(one, other)) {
            return known;
        }
        let is_shown = self.implications.len() < MOST_QUESTIONS
            && descend(|| self.leads_to(one, other) || self.leads_to(!other, !one));
        self.implications.extend([((one, other), is_shown), ((!other, !one), is_shown)]);
        is_shown
    }

    /// Half of the rules. The others are their duals.
    fn leads_to(&mut self, one: Wire, other: Wire) -> bool {
        let by_the_left = match self.shape(one) {
            Shape::Until(_, later) | Shape::Next(later) if self.is_eventual(other) => {
                self.implies(later, other)
            }
            Shape::Until(held, goal) => self.implies(held, other) && self.implies(goal, other),
            _ => false,
        };
        by_the_left
            || match (self.shape(one), self.shape(other)) {
                (_, Shape::And(left, right)) => self.implies(one, left) && self.implies(one, right),
                (_, Shape::Or(left, right)) => self.implies(one, left) || self.implies(one, right),
                (Shape::Next(one), Shape::Next(other)) => self.implies(one, other),
                (shape, Shape::Until(held, goal)) => {
                    self.implies(one, goal)
                        || matches!(shape, Shape::Until(own, end) if self.implies(own, held) && self.implies(end, other))
                }
                _ => false,
            }
    }
}
