//! Comparisons of counts, fields and the times of occurrences.

use std::fmt;

use rust_decimal::Decimal;

use crate::base::EventSet;
use crate::syntax::ast::Comparison;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    /// The sum against zero.
    Linear(Sum, Comparison),
    /// Whether the field is equal to the other, or else unequal.
    Match(Quantity, Other, bool),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Other {
    Text(String),
    Flag(bool),
    Field(Quantity),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sum {
    pub terms: Vec<(Quantity, Decimal)>,
    pub number: Decimal,
    /// The part that was written with a unit.
    pub nanoseconds: Option<Decimal>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quantity {
    Count(EventSet),
    Field(String),
    Occurrence(EventSet, Ordinal),
    /// The variable of the quantifier at this depth. It stands only in an ordinal.
    Variable(usize),
}

/// Which occurrence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ordinal {
    /// From 1.
    Nth(i64),
    /// The count of these events, plus an offset. The latest is its own count.
    Counted(EventSet, i64),
    /// The variable of the quantifier at this depth, plus an offset.
    Bound(usize, i64),
}

impl Quantity {
    pub fn event_sets(&self) -> impl Iterator<Item = &EventSet> {
        let sets = match self {
            Self::Occurrence(events, Ordinal::Counted(counted, _)) => [Some(events), Some(counted)],
            Self::Count(events) | Self::Occurrence(events, _) => [Some(events), None],
            Self::Field(_) | Self::Variable(_) => [None, None],
        };
        sets.into_iter().flatten()
    }

    pub fn is_occurrence(&self) -> bool {
        matches!(self, Self::Occurrence(..))
    }
}

impl Test {
    pub fn quantities(&self) -> impl Iterator<Item = &Quantity> {
        let (terms, fields) = match self {
            Self::Linear(sum, _) => (&sum.terms[..], [None, None]),
            Self::Match(field, Other::Field(other), _) => (&[][..], [Some(field), Some(other)]),
            Self::Match(field, ..) => (&[][..], [Some(field), None]),
        };
        terms.iter().map(|term| &term.0).chain(fields.into_iter().flatten())
    }

    pub fn reads_occurrences(&self) -> bool {
        self.quantities().any(Quantity::is_occurrence)
    }

    /// True where this is false and all that it reads is defined.
    pub fn opposite(&self) -> Self {
        match self.clone() {
            Self::Linear(sum, comparison) => Self::Linear(sum, comparison.negated()),
            Self::Match(field, other, is_equal) => Self::Match(field, other, !is_equal),
        }
    }

    /// Before the first step, when only the counts are defined.
    pub fn holds_at_zero(&self) -> bool {
        let Self::Linear(sum, comparison) = self else { return false };
        self.quantities().all(|quantity| matches!(quantity, Quantity::Count(_)))
            && comparison.holds(sum.number, Decimal::ZERO)
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plus = |offset: i64| if offset == 0 { String::new() } else { format!("{offset:+}") };
        match self {
            Self::Count(events) => write!(f, "count({})", events.as_class()),
            Self::Field(name) => f.write_str(name),
            Self::Variable(depth) => f.write_str(if *depth == 0 { "i" } else { "j" }),
            Self::Occurrence(events, ordinal) => {
                let ordinal = match ordinal {
                    Ordinal::Nth(number) => number.to_string(),
                    Ordinal::Counted(own, offset @ ..=0) if own == events => {
                        (offset - 1).to_string()
                    }
                    Ordinal::Counted(other, offset) => {
                        Self::Count(other.clone()).to_string() + &plus(*offset)
                    }
                    Ordinal::Bound(depth, offset) => {
                        Self::Variable(*depth).to_string() + &plus(*offset)
                    }
                };
                write!(f, "@({}, {ordinal})", events.as_class())
            }
        }
    }
}
