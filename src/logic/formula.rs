//! Formulas with their names resolved.

use std::sync::Arc;

use super::runtime::gate::Window;
use super::test::{Quantity, Test};
use crate::arith::Constraint;
use crate::base::{EventSet, descend};
use crate::syntax::ast::{Comparison, Quantifier, Reach, Temporal};

/// The connectives, over any kind of atom.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Logic<Atom> {
    Atom(Atom),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Iff(Box<Self>, Box<Self>),
}

/// True or false at each step of a trace.
pub(crate) type Formula = Logic<Part>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Events(EventSet),
    Fluent(String, Fluent),
    Test(Arc<Test>),
    Temporal(Temporal, Window, Vec<Formula>),
    Duration(Box<Qddc>),
    /// Over the numbers of occurrences, or only of those that one quantity has.
    Quantified(Quantifier, Option<Quantity>, Box<Formula>),
    /// On the variables of a model.
    Constraint(Constraint),
    /// On all the paths from a state of a model, or on some.
    Path(Quantifier, Box<Formula>),
    /// With the text that a report shows beside its value.
    Named(Arc<str>, Box<Formula>),
}

/// True or false of a stretch of one or more steps.
pub(crate) type Qddc = Logic<Stretch>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stretch {
    /// The steps at which the formula is true, against a number.
    Count(Formula, Reach, Comparison, i128),
    /// Each starts at the step where the one before it ends.
    Chop(Vec<Qddc>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fluent {
    pub on: EventSet,
    pub off: EventSet,
    pub initially: bool,
}

impl<Atom> Logic<Atom> {
    pub fn constant(value: bool) -> Self {
        if value { Self::And(Vec::new()) } else { Self::Or(Vec::new()) }
    }

    pub fn negated(self) -> Self {
        Self::Not(self.into())
    }

    pub fn holds(&self, atom: &impl Fn(&Atom) -> bool) -> bool {
        let holds = |operand: &Self| descend(|| operand.holds(atom));
        match self {
            Self::Atom(own) => atom(own),
            Self::Not(operand) => !holds(operand),
            Self::And(operands) => operands.iter().all(holds),
            Self::Or(operands) => operands.iter().any(holds),
            Self::Iff(left, right) => holds(left) == holds(right),
        }
    }

    /// With a formula in place of each atom; `None` if an atom has none.
    pub fn replaced<New>(
        &self,
        atom: &mut dyn FnMut(&Atom) -> Option<Logic<New>>,
    ) -> Option<Logic<New>> {
        let mut replaced = |operand: &Self| descend(|| operand.replaced(atom));
        Some(match self {
            Self::Atom(own) => atom(own)?,
            Self::Not(operand) => replaced(operand)?.negated(),
            Self::And(operands) => {
                Logic::And(operands.iter().map(replaced).collect::<Option<_>>()?)
            }
            Self::Or(operands) => Logic::Or(operands.iter().map(replaced).collect::<Option<_>>()?),
            Self::Iff(left, right) => Logic::Iff(replaced(left)?.into(), replaced(right)?.into()),
        })
    }

    pub fn each_atom<'a>(&'a self, visit: &mut dyn FnMut(&'a Atom)) {
        descend(|| match self {
            Self::Atom(own) => visit(own),
            Self::Not(operand) => operand.each_atom(visit),
            Self::And(all) | Self::Or(all) => all.iter().for_each(|each| each.each_atom(visit)),
            Self::Iff(left, right) => [left, right].iter().for_each(|each| each.each_atom(visit)),
        });
    }
}

impl<Atom> Default for Logic<Atom> {
    fn default() -> Self {
        Self::constant(true)
    }
}

impl Qddc {
    pub fn each_proposition<'a>(&'a self, visit: &mut dyn FnMut(&'a Formula)) {
        self.each_atom(&mut |stretch| match stretch {
            Stretch::Count(proposition, ..) => visit(proposition),
            Stretch::Chop(parts) => parts.iter().for_each(|part| part.each_proposition(visit)),
        });
    }
}

impl Formula {
    pub fn unnamed(&self) -> &Self {
        let mut formula = self;
        while let Self::Atom(Part::Named(_, inner)) = formula {
            formula = inner;
        }
        formula
    }

    /// The `F` of `always F`.
    pub fn under_always(&self) -> Option<&Self> {
        match self.unnamed() {
            Self::Atom(Part::Temporal(Temporal::Always, window, body)) if window.is_whole() => {
                body.first()
            }
            _ => None,
        }
    }

    /// Its parts at any depth.
    pub fn each_part<'a>(&'a self, visit: &mut dyn FnMut(&'a Part)) {
        self.each_atom(&mut |part| {
            visit(part);
            match part {
                Part::Temporal(.., operands) => {
                    operands.iter().for_each(|each| each.each_part(visit))
                }
                Part::Duration(body) => body.each_proposition(&mut |each| each.each_part(visit)),
                Part::Quantified(.., body) | Part::Named(_, body) | Part::Path(_, body) => {
                    body.each_part(visit)
                }
                Part::Events(_) | Part::Fluent(..) | Part::Test(_) | Part::Constraint(_) => {}
            }
        });
    }

    pub fn has(&self, is_wanted: impl Fn(&Part) -> bool) -> bool {
        let mut has = false;
        self.each_part(&mut |part| has |= is_wanted(part));
        has
    }

    /// The sets of events that it tells apart.
    pub fn event_sets(&self) -> Vec<EventSet> {
        let mut sets = Vec::new();
        self.each_part(&mut |part| match part {
            Part::Events(events) => sets.push(events.clone()),
            Part::Fluent(_, Fluent { on, off, .. }) => sets.extend([on.clone(), off.clone()]),
            Part::Test(test) => {
                sets.extend(test.quantities().flat_map(Quantity::event_sets).cloned())
            }
            Part::Quantified(_, Some(domain), _) => sets.extend(domain.event_sets().cloned()),
            _ => {}
        });
        sets
    }

    pub fn is_true_of_no_steps(&self) -> bool {
        use Temporal::{Always, Historically, Release, Unless};
        self.holds(&|part| match part {
            Part::Events(_) | Part::Duration(_) | Part::Constraint(_) => false,
            Part::Fluent(_, fluent) => fluent.initially,
            Part::Test(test) => test.holds_at_zero(),
            Part::Temporal(operator, ..) => {
                matches!(operator, Always | Historically | Release | Unless)
            }
            Part::Quantified(quantifier, ..) => *quantifier == Quantifier::All,
            Part::Named(_, inner) | Part::Path(_, inner) => inner.is_true_of_no_steps(),
        })
    }
}

impl Part {
    pub fn looks_ahead(&self) -> bool {
        matches!(self, Self::Temporal(operator, ..) if !operator.is_past())
    }

    pub fn is_branching(&self) -> bool {
        matches!(self, Self::Path(..))
    }

    pub fn reads_occurrences(&self) -> bool {
        matches!(self, Self::Test(test) if test.reads_occurrences())
    }

    /// Whether it has a length of time with a unit.
    pub fn needs_a_clock(&self) -> bool {
        match self {
            Self::Temporal(_, window, _) => window.is_timed,
            Self::Test(test) => {
                matches!(&**test, Test::Linear(sum, _) if sum.nanoseconds.is_some())
            }
            _ => false,
        }
    }
}
