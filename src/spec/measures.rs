//! From the arithmetic in a formula to tests and windows.

use rust_decimal::Decimal;

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::events::Role;
use crate::base::{Diagnostic, Span, descend};
use crate::logic::runtime::gate::Window;
use crate::logic::{Ordinal, Other, Quantity, Sum, Test};
use crate::syntax::ast::{Arithmetic, Bounds, Comparison, Integer, IntegerKind};

fn too_large(span: Span) -> Diagnostic {
    Diagnostic::at(span, "this number is too large")
}

/// `sum + factor * other`
fn plus(mut sum: Sum, factor: Decimal, other: Sum, span: Span) -> Elaborating<Sum> {
    let add = |own: Decimal, more: Decimal| {
        let total = factor.checked_mul(more).and_then(|more| own.checked_add(more));
        total.map(|total| total.normalize()).ok_or_else(|| too_large(span))
    };
    sum.number = add(sum.number, other.number)?;
    if let Some(more) = other.nanoseconds {
        sum.nanoseconds = Some(add(sum.nanoseconds.unwrap_or_default(), more)?);
    }
    for (quantity, more) in other.terms {
        match sum.terms.iter_mut().find(|term| term.0 == quantity) {
            Some((_, own)) => *own = add(*own, more)?,
            None => sum.terms.push((quantity, add(Decimal::ZERO, more)?)),
        }
    }
    Ok(sum)
}

fn whole(number: Decimal) -> Option<i64> {
    number.is_integer().then(|| number.try_into().ok()).flatten()
}

/// A whole number, perhaps added to one quantity.
fn offset_from(sum: &Sum) -> Option<(Option<&Quantity>, i64)> {
    let quantity = match &sum.terms[..] {
        [] => None,
        [(quantity, factor)] if *factor == Decimal::ONE => Some(quantity),
        _ => return None,
    };
    Some((quantity, whole(sum.number).filter(|_| sum.nanoseconds.is_none())?))
}

fn is_number(sum: &Sum) -> bool {
    sum.terms.is_empty() && sum.nanoseconds.is_none()
}

impl Elaborator<'_> {
    pub fn test(
        &mut self,
        comparison: Comparison,
        [left, right]: [&Integer; 2],
        frame: &Frame,
    ) -> Elaborating<Test> {
        let span = left.span.to(right.span);
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        match (self.plain(left, frame)?, self.plain(right, frame)?) {
            (Some(Other::Field(field)), Some(other)) | (Some(other), Some(Other::Field(field)))
                if is_equality =>
            {
                return Ok(Test::Match(field, other, comparison == Comparison::Equal));
            }
            _ => {}
        }
        let sum =
            plus(self.sum(left, frame)?, Decimal::NEGATIVE_ONE, self.sum(right, frame)?, span)?;
        if sum.terms.iter().any(|term| matches!(term.0, Quantity::Variable(_))) {
            return Err(Diagnostic::at(
                span,
                "a variable over occurrences stands only in `@(e, i)`",
            ));
        }
        if sum.nanoseconds.is_some() && !sum.terms.iter().any(|term| term.0.is_occurrence()) {
            return Err(Diagnostic::at(
                span,
                "only `@(e, i)` can be compared with a length of time",
            )
            .help("a field is a plain number, so leave the unit out"));
        }
        Ok(Test::Linear(sum, comparison))
    }

    /// What can be equal to a field without being a number.
    fn plain(&mut self, integer: &Integer, frame: &Frame) -> Elaborating<Option<Other>> {
        Ok(match &integer.value {
            IntegerKind::Text(text) => Some(Other::Text(text.clone())),
            IntegerKind::Variable(name) if matches!(name.as_str(), "true" | "false") => {
                Some(Other::Flag(name == "true"))
            }
            IntegerKind::Variable(_) | IntegerKind::Field(_) => {
                let term = self.sum(integer, frame)?.terms.pop().map(|term| term.0);
                term.filter(|term| matches!(term, Quantity::Field(_))).map(Other::Field)
            }
            _ => None,
        })
    }

    fn sum(&mut self, integer: &Integer, frame: &Frame) -> Elaborating<Sum> {
        use Arithmetic::{Add, Multiply, Subtract};
        let span = integer.span;
        let one = |quantity| Ok(Sum { terms: vec![(quantity, Decimal::ONE)], ..Sum::default() });
        let mut sum = |operand| descend(|| self.sum(operand, frame));
        match &integer.value {
            IntegerKind::Count(class) => {
                one(Quantity::Count(self.event_set(class, frame, frame.role)?))
            }
            IntegerKind::Fraction(number) => Ok(Sum { number: *number, ..Sum::default() }),
            &IntegerKind::Nanoseconds(length) => {
                Ok(Sum { nanoseconds: Some(length.into()), ..Sum::default() })
            }
            IntegerKind::Text(_) => {
                Err(Diagnostic::at(span, "text can only be equal or unequal to a field")
                    .help("for a field with such a name, write `field(\"…\")`"))
            }
            IntegerKind::Field(name) => one(Quantity::Field(name.clone())),
            IntegerKind::Occurrence(class, number) => {
                let number = sum(number)?;
                let events = self.event_set(class, frame, frame.role)?;
                let ordinal = match offset_from(&number) {
                    Some((None, number @ 1..)) => Ordinal::Nth(number),
                    Some((None, back @ ..=-1)) => Ordinal::Counted(events.clone(), back + 1),
                    Some((Some(Quantity::Count(other)), offset)) => {
                        Ordinal::Counted(other.clone(), offset)
                    }
                    Some((Some(&Quantity::Variable(depth)), offset)) => {
                        Ordinal::Bound(depth, offset)
                    }
                    _ => {
                        return Err(Diagnostic::at(span, "this names no occurrence").help(
                            "the first is 1 and the latest is -1; a quantifier's variable or a `count` may have a number added",
                        ));
                    }
                };
                one(Quantity::Occurrence(events, ordinal))
            }
            IntegerKind::Negate(operand) => {
                plus(Sum::default(), Decimal::NEGATIVE_ONE, sum(operand)?, span)
            }
            IntegerKind::Arithmetic(Add, left, right) => {
                plus(sum(left)?, Decimal::ONE, sum(right)?, span)
            }
            IntegerKind::Arithmetic(Subtract, left, right) => {
                plus(sum(left)?, Decimal::NEGATIVE_ONE, sum(right)?, span)
            }
            IntegerKind::Arithmetic(Multiply, left, right) => match (sum(left)?, sum(right)?) {
                (factor, other) | (other, factor) if is_number(&factor) => {
                    plus(Sum::default(), factor.number, other, span)
                }
                _ => Err(Diagnostic::at(
                    span,
                    "a count, a field or a time can only be multiplied by a constant",
                )),
            },
            IntegerKind::Arithmetic(_, left, right)
                if !is_number(&sum(left)?) || !is_number(&sum(right)?) =>
            {
                Err(Diagnostic::at(
                    span,
                    "only integers that are known in advance have `/`, `%` and `^`",
                )
                .help("in place of dividing, multiply the other side"))
            }
            IntegerKind::Variable(name) if frame.occurrences.contains(&name.as_str()) => {
                one(Quantity::Variable(
                    frame.occurrences.iter().rposition(|own| own == name).unwrap_or(0),
                ))
            }
            // A claim has no fields, and the integer's own error then suggests a const.
            IntegerKind::Variable(name)
                if frame.role == Role::Spells && self.variable(name, frame)?.is_none() =>
            {
                one(Quantity::Field(name.clone()))
            }
            _ => {
                let number = Decimal::try_from_i128_with_scale(self.integer(integer, frame)?, 0);
                Ok(Sum { number: number.map_err(|_| too_large(span))?, ..Sum::default() })
            }
        }
    }

    /// The last of `1..count(e)`, as the occurrence that must exist for the variable at `depth`.
    pub fn domain(
        &mut self,
        last: &Integer,
        depth: usize,
        frame: &Frame,
    ) -> Elaborating<Option<Quantity>> {
        let last = self.sum(last, frame)?;
        Ok(match offset_from(&last) {
            Some((Some(Quantity::Count(events)), offset)) => Some(Quantity::Occurrence(
                events.clone(),
                Ordinal::Bound(depth, offset.saturating_neg()),
            )),
            _ => None,
        })
    }

    pub fn window(&mut self, bounds: &Bounds, frame: &Frame) -> Elaborating<Window> {
        let (mut ends, mut kinds) = ([0, Window::ENDLESS], [None; 2]);
        for (at, end) in [&bounds.first, &bounds.last].into_iter().enumerate() {
            let Some(end) = end else { continue };
            let Sum { terms, number, nanoseconds } =
                self.sum(end, &Frame { role: Role::AsksAbout, ..frame.clone() })?;
            let is_plain = terms.is_empty() && (number.is_zero() || nanoseconds.is_none());
            ends[at] = whole(nanoseconds.unwrap_or(number))
                .filter(|&end| is_plain && end >= 0)
                .ok_or_else(|| {
                    Diagnostic::at(
                        end.span,
                        "a bound is a whole number of steps, or a length of time",
                    )
                    .help("it lies from 0 to 2^63; time has a unit, as in `1.5s`")
                })?;
            kinds[at] = (ends[at] > 0 || nanoseconds.is_some()).then_some(nanoseconds.is_some());
        }
        match (ends, kinds) {
            (_, [Some(first), Some(last)]) if first != last => {
                Err(Diagnostic::at(bounds.span, "one bound counts steps, and the other time")
                    .help("give both a unit, or neither"))
            }
            ([near, far], _) if near > far => {
                Err(Diagnostic::at(bounds.span, "these bounds run backwards"))
            }
            ([near, far], _) => Ok(Window { near, far, is_timed: kinds.contains(&Some(true)) }),
        }
    }
}
