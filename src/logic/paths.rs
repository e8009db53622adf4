//! Formulas about the paths of a model: which are LTL in disguise, and their parts as numbered propositions.

use super::circuit::Input;
use super::formula::{Formula, Logic, Part, Qddc, Stretch};
use super::tableau::Reading;
use crate::base::{EventSet, Letter, Limit, OrderedSet, descend};
use crate::syntax::ast::{Quantifier, Temporal};

impl Qddc {
    fn with_propositions(&self, map: &mut dyn FnMut(&Formula) -> Formula) -> Self {
        let mut mapped = |stretch: &Stretch| match stretch {
            Stretch::Count(counted, reach, comparison, number) => {
                Stretch::Count(map(counted), *reach, *comparison, *number)
            }
            Stretch::Chop(parts) => {
                Stretch::Chop(parts.iter().map(|part| part.with_propositions(map)).collect())
            }
        };
        self.replaced(&mut |stretch| Some(Logic::Atom(mapped(stretch)))).unwrap_or_default()
    }
}

impl Formula {
    /// The same outermost operator, over what `map` makes of its operands.
    fn with_operands(&self, map: &mut dyn FnMut(&Self) -> Self) -> Self {
        let mut map = |operand: &Self| descend(|| map(operand));
        match self.unnamed() {
            Self::Not(operand) => map(operand).negated(),
            Self::And(operands) => Self::And(operands.iter().map(map).collect()),
            Self::Or(operands) => Self::Or(operands.iter().map(map).collect()),
            Self::Iff(left, right) => Self::Iff(map(left).into(), map(right).into()),
            Self::Atom(Part::Temporal(operator, window, operands)) => {
                Self::Atom(Part::Temporal(*operator, *window, operands.iter().map(map).collect()))
            }
            Self::Atom(Part::Duration(body)) => {
                Self::Atom(Part::Duration(body.with_propositions(&mut map).into()))
            }
            Self::Atom(Part::Path(quantifier, body)) => {
                Self::Atom(Part::Path(*quantifier, map(body).into()))
            }
            atom => atom.clone(),
        }
    }

    /// The formula with no path quantifier that is true of all paths exactly if this one is, if its form shows one.
    pub fn linear(&self) -> Option<Self> {
        self.is_linear(true).then(|| self.unquantified())
    }

    fn unquantified(&self) -> Self {
        match self.unnamed() {
            _ if !self.has(Part::is_branching) => self.clone(),
            Self::Atom(Part::Path(_, body)) => descend(|| body.unquantified()),
            other => other.with_operands(&mut Self::unquantified),
        }
    }

    /// Whether "on all paths" passes from outside down to each of its quantifiers.
    fn is_linear(&self, is_wanted: bool) -> bool {
        let is_linear = |operand: &Self| descend(|| operand.is_linear(is_wanted));
        !self.has(Part::is_branching)
            || match (self.unnamed(), is_wanted) {
                (Self::Not(operand), _) => descend(|| operand.is_linear(!is_wanted)),
                (Self::And(operands), true) | (Self::Or(operands), false) => {
                    operands.iter().all(is_linear)
                }
                (Self::And(operands) | Self::Or(operands), _) => {
                    let mut open = operands.iter().filter(|operand| {
                        operand.has(|part| part.looks_ahead() || part.is_branching())
                    });
                    open.next().is_some_and(is_linear) && open.next().is_none()
                }
                (Self::Atom(Part::Path(quantifier, body)), _) => {
                    ((*quantifier == Quantifier::All) == is_wanted || body.asks_for_a_step())
                        && is_linear(body)
                }
                (Self::Atom(Part::Temporal(Temporal::Always | Temporal::Next, _, body)), true)
                | (
                    Self::Atom(Part::Temporal(Temporal::Eventually | Temporal::Next, _, body)),
                    false,
                ) => body.iter().all(is_linear),
                _ => false,
            }
    }

    /// `next true`, which all the paths from a state agree on.
    fn asks_for_a_step(&self) -> bool {
        matches!(self.unnamed(), Self::Atom(Part::Temporal(Temporal::Next, window, body)) if window.far == 1 && matches!(&body[..], [Self::And(none)] if none.is_empty()))
    }

    /// Whether its value at a state is the same on every path.
    pub fn is_about_a_state(&self) -> bool {
        let mut is_so = true;
        self.each_atom(&mut |part| {
            is_so &= if let Part::Named(_, inner) = part {
                inner.is_about_a_state()
            } else {
                !part.looks_ahead()
            }
        });
        is_so
    }

    /// With a numbered proposition in place of each largest part that `is_atom`, and those parts.
    pub fn abstracted(&self, is_atom: &dyn Fn(&Self) -> bool) -> Result<(Self, Vec<Self>), Limit> {
        let mut atoms = OrderedSet::default();
        let formula = self.numbered(is_atom, &mut atoms);
        if atoms.len() > u32::BITS as usize {
            Err(Limit::Observer)
        } else {
            Ok((formula, Vec::from_iter(atoms)))
        }
    }

    fn numbered(&self, is_atom: &dyn Fn(&Self) -> bool, atoms: &mut OrderedSet<Self>) -> Self {
        match self.unnamed() {
            Self::Not(_) => self.with_operands(&mut |operand| operand.numbered(is_atom, atoms)),
            atom if is_atom(atom) && atom.has(|_| true) => {
                Self::Atom(Part::Events(EventSet::of([atoms
                    .insert_full(atom.clone())
                    .0
                    .to_string()])))
            }
            other => other.with_operands(&mut |operand| operand.numbered(is_atom, atoms)),
        }
    }
}

/// The number of a proposition that [`Formula::abstracted`] has made.
pub(crate) fn number_of(proposition: &EventSet) -> usize {
    proposition.listed().first().and_then(|name| name.as_str().parse().ok()).unwrap_or(0)
}

/// A letter has one bit for each numbered proposition.
pub(crate) fn read_bits(inputs: &[Input], letter: Letter) -> Reading {
    let is_set = |input: &Input| matches!(input, Input::Events(proposition) if letter.0 >> number_of(proposition) & 1 == 1);
    (inputs.iter().map(is_set).collect(), 0)
}
