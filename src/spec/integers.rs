//! Integer arithmetic. It is exact, and refuses to overflow.

use std::ops::RangeInclusive;

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::program::Place;
use super::spelling::suggestion;
use crate::base::{Diagnostic, Span, descend};
use crate::syntax::ast::{Arithmetic, Integer, IntegerKind, Range, Statement};

impl<'p> Elaborator<'p> {
    pub fn integer(&mut self, integer: &Integer, frame: &Frame) -> Elaborating<i128> {
        let span = integer.span;
        match &integer.value {
            IntegerKind::Literal(value) => Ok(*value),
            IntegerKind::Variable(name) => self.variable(name, frame)?.ok_or_else(|| {
                let consts = self.program.scopes[frame.module].consts.keys().map(String::as_str);
                let known = consts.chain(frame.bindings.iter().map(|binding| binding.0));
                Diagnostic::at(span, format!("`{name}` is not a const or a parameter")).help(
                    suggestion(name, known)
                        .unwrap_or(format!("an integer is needed here: `const {name} = …`")),
                )
            }),
            IntegerKind::Negate(operand) => {
                calculate(Arithmetic::Subtract, 0, descend(|| self.integer(operand, frame))?, span)
            }
            IntegerKind::Arithmetic(operator, left, right) => {
                let left = descend(|| self.integer(left, frame))?;
                calculate(*operator, left, descend(|| self.integer(right, frame))?, span)
            }
            IntegerKind::Count(_) => Err(Diagnostic::at(span, "`count` is known only along a run")
                .help("it can be added, subtracted, scaled and compared in a formula")),
            IntegerKind::Compare(..)
            | IntegerKind::Not(_)
            | IntegerKind::And(_)
            | IntegerKind::Or(_) => {
                Err(Diagnostic::at(span, "expected an integer, found a condition"))
            }
            _ => Err(Diagnostic::at(span, "expected an integer that is known in advance")),
        }
    }

    pub fn integers(&mut self, integers: &[Integer], frame: &Frame) -> Elaborating<Vec<i128>> {
        integers.iter().map(|integer| self.integer(integer, frame)).collect()
    }

    pub fn condition(&mut self, condition: &Integer, frame: &Frame) -> Elaborating<bool> {
        let (operands, settling) = match &condition.value {
            IntegerKind::Compare(comparison, left, right) => {
                return Ok(
                    comparison.holds(self.integer(left, frame)?, self.integer(right, frame)?)
                );
            }
            IntegerKind::Not(operand) => return Ok(!descend(|| self.condition(operand, frame))?),
            IntegerKind::And(operands) => (operands, false),
            IntegerKind::Or(operands) => (operands, true),
            _ => {
                return Err(Diagnostic::at(
                    condition.span,
                    "expected a condition, such as `i < n`",
                ));
            }
        };
        for operand in operands {
            if descend(|| self.condition(operand, frame))? == settling {
                return Ok(settling);
            }
        }
        Ok(!settling)
    }

    /// The value of a parameter or a const, if one has this name.
    pub fn variable(&mut self, name: &str, frame: &Frame) -> Elaborating<Option<i128>> {
        match (frame.binding(name), self.program.scopes[frame.module].consts.get(name)) {
            (None, Some(&place)) => self.constant(place),
            (bound, _) => Ok(bound),
        }
    }

    pub fn constant(&mut self, place: Place) -> Elaborating<Option<i128>> {
        let Statement::Const(definition) = self.program.statement(place) else { return Ok(None) };
        let name = &definition.name;
        match self.consts.get(&place) {
            Some(None) => {
                return Err(self.program.error(
                    place.module,
                    name,
                    format!("`{}` depends on itself", name.value),
                ));
            }
            Some(&known) => return Ok(known),
            None => self.consts.insert(place, None),
        };
        let value = match self.program.overrides.get(&name.value) {
            Some(&value) => value,
            None => descend(|| {
                self.in_module(place.module, |own| {
                    own.integer(&definition.body, &Frame::top(place.module))
                })
            })?,
        };
        self.consts.insert(place, Some(value));
        Ok(Some(value))
    }

    /// `body` for each value of the range's variable.
    pub fn for_each<'f, T>(
        &mut self,
        range: &'f Range,
        frame: &Frame<'f>,
        mut body: impl FnMut(&mut Self, &Frame<'f>) -> Elaborating<T>,
    ) -> Elaborating<Vec<T>> {
        let values: RangeInclusive<i128> =
            self.integer(&range.first, frame)?..=self.integer(&range.last, frame)?;
        let len = if values.is_empty() { 0 } else { values.end().abs_diff(*values.start()) };
        self.expand(0, len, range.first.span.to(range.last.span))?;
        let mut inner = frame.clone();
        let results = values.map(|value| {
            inner.bindings.truncate(frame.bindings.len());
            inner.bindings.push((&range.variable.value, value));
            body(self, &inner)
        });
        results.collect()
    }
}

/// Division rounds so that the remainder is never negative: `(i-1) % n` goes round a ring.
fn calculate(operator: Arithmetic, left: i128, right: i128, span: Span) -> Elaborating<i128> {
    let value = match operator {
        Arithmetic::Divide | Arithmetic::Remainder if right == 0 => {
            return Err(Diagnostic::at(span, "this divides by zero"));
        }
        Arithmetic::Power if right < 0 => {
            return Err(Diagnostic::at(span, "this power is negative"));
        }
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Subtract => left.checked_sub(right),
        Arithmetic::Multiply => left.checked_mul(right),
        Arithmetic::Divide => left.checked_div_euclid(right),
        Arithmetic::Remainder => left.checked_rem_euclid(right),
        Arithmetic::Power => u32::try_from(right).ok().and_then(|power| left.checked_pow(power)),
    };
    value.ok_or_else(|| Diagnostic::at(span, "this number is too large"))
}
