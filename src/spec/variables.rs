//! From the names and the comparisons of a model to linear constraints on its variables.

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::scopes::{Declared, Meaning};
use super::spelling::suggestion;
use crate::action::{next, now};
use crate::arith::{Linear, Variable as Slot};
use crate::base::{Diagnostic, Span, descend, joined};
use crate::logic::runtime::gate::Window;
use crate::logic::{Formula, Logic, Part, compared};
use crate::syntax::PRIMES;
use crate::syntax::ast::{
    self, Arithmetic, Comparison, FormulaKind, Integer, IntegerKind, Temporal,
};
use crate::syntax::model_ast::{Role, Sort};

pub(super) fn constrained(difference: Linear, comparison: Comparison) -> Elaborating<Formula> {
    let mut cases = Vec::from_iter(
        compared(difference, comparison, true)?
            .concat()
            .into_iter()
            .map(|own| Logic::Atom(Part::Constraint(own))),
    );
    Ok(if cases.len() == 1 { cases.remove(0) } else { Logic::Or(cases) })
}

pub(super) fn is(slot: Slot, value: i128) -> Elaborating<Formula> {
    constrained(Linear::variable(slot).plus(value.saturating_neg())?, Comparison::Equal)
}

fn name_in(integer: &Integer) -> Option<&str> {
    if let IntegerKind::Variable(name) = &integer.value { Some(name) } else { None }
}

impl<'p> Elaborator<'p> {
    /// Of a name, perhaps primed. A number that is bound in the frame hides all else.
    fn meaning(&self, text: &str, span: Span, frame: &Frame) -> Elaborating<Option<Meaning<'p>>> {
        let name = text.trim_end_matches(PRIMES);
        if frame.binding(name).is_some() {
            Ok(None)
        } else {
            self.model.meaning(name, self.model.current, span)
        }
    }

    /// The slot and the type of a variable; `None` if the name is none.
    fn slot(&mut self, text: &str, span: Span, frame: &Frame) -> Elaborating<Option<(Slot, Sort)>> {
        let Some(Meaning::Variable(variable, may_write)) = self.meaning(text, span, frame)? else {
            return Ok(None);
        };
        let (name, model) = (text.trim_end_matches(PRIMES), &mut self.model);
        let Declared { declaration, exporter, .. } = &model.variables[variable];
        let is_exporters =
            |exporter: usize| model.upwards(model.current).any(|own| own == exporter);
        let cause = match declaration.role {
            _ if name == text => return Ok(Some((now(variable), declaration.sort.clone()))),
            _ if model.primed.is_none() => "has a next value only in an action",
            Role::Parameter => "is a parameter, and never changes",
            Role::State if !may_write || !exporter.is_none_or(is_exporters) => {
                "belongs to another module, and only that can change it"
            }
            _ => {
                model.primed.iter_mut().for_each(|primed| primed.extend([variable]));
                return Ok(Some((next(variable), declaration.sort.clone())));
            }
        };
        Err(Diagnostic::at(span, format!("`{name}` {cause}")))
    }

    fn unknown(&self, text: &str, wanted: &str, span: Span, frame: &Frame) -> Diagnostic {
        let (name, names) = (
            text.trim_end_matches(PRIMES),
            self.model.variables.iter().map(|own| &own.declaration.name.value),
        );
        let error = Diagnostic::at(span, format!("no variable is named `{name}` here"));
        match self.meaning(text, span, frame) {
            Ok(Some(Meaning::Argument(given, _))) => Diagnostic::at(
                span,
                format!("`{name}` stands for `{given}`, which is not {wanted}"),
            ),
            Ok(Some(_)) => Diagnostic::at(span, format!("`{name}` is not {wanted}")),
            _ if names.clone().any(|own| own == name) => {
                error.help("for that of another module, declare it here as `shared` or `imported`")
            }
            _ => error.help(
                suggestion(name, names).unwrap_or(format!("declare it, as in `integer {name};`")),
            ),
        }
    }

    /// A name that stands alone. `Mode.On` is `Mode = On`.
    pub fn model_atom(&mut self, text: &str, span: Span, frame: &Frame) -> Elaborating<Formula> {
        if let Some(truth) = self.truth_named(text, span, frame)? {
            return Ok(truth);
        }
        let (variable, member) = text.rsplit_once('.').unwrap_or_default();
        let chosen = self.slot(variable, span, frame)?.and_then(|(slot, sort)| {
            Some((slot, sort.members().into_iter().find(|own| own.0 == member)?.1))
        });
        chosen.map_or_else(
            || Err(self.unknown(text, "a Boolean", span, frame)),
            |(slot, value)| is(slot, value),
        )
    }

    fn truth_named(
        &mut self,
        text: &str,
        span: Span,
        frame: &Frame,
    ) -> Elaborating<Option<Formula>> {
        Ok(match (self.meaning(text, span, frame)?, text) {
            (Some(Meaning::Truth(formula, owner)), _) => {
                let (current, frame) = (
                    std::mem::replace(&mut self.model.current, owner),
                    self.model.all[owner].frame.clone(),
                );
                let body = self.formula(formula, &frame)?;
                self.model.current = current;
                Some(if text.ends_with(PRIMES) {
                    Logic::Atom(Part::Temporal(Temporal::Next, Window::steps(1, 1), vec![body]))
                } else {
                    body
                })
            }
            (Some(Meaning::Argument(word @ ("true" | "false"), _)), _)
            | (None, word @ ("true" | "false")) => Some(Logic::constant(word == "true")),
            _ => self
                .slot(text, span, frame)?
                .filter(|own| own.1 == Sort::Boolean)
                .map(|(slot, _)| is(slot, 1))
                .transpose()?,
        })
    }

    fn truth(&mut self, side: &Integer, frame: &Frame) -> Elaborating<Option<Formula>> {
        match &side.value {
            IntegerKind::Truth(formula) => self.formula(formula, frame).map(Some),
            IntegerKind::Variable(name) => self.truth_named(name, side.span, frame),
            _ => Ok(None),
        }
    }

    fn enumeration(&mut self, side: &Integer, frame: &Frame) -> Elaborating<Option<(Slot, Sort)>> {
        let slot =
            name_in(side).map(|name| self.slot(name, side.span, frame)).transpose()?.flatten();
        Ok(slot.filter(|(_, sort)| matches!(sort, Sort::Enumerated(_))))
    }

    /// That two sides are equal, if they are Booleans or enumerations.
    fn equality(&mut self, sides: [&Integer; 2], frame: &Frame) -> Elaborating<Option<Formula>> {
        for [own, other] in [sides, [sides[1], sides[0]]] {
            let Some((slot, sort)) = self.enumeration(own, frame)? else { continue };
            let (members, text) = (
                sort.members(),
                name_in(other)
                    .unwrap_or(self.program.modules[frame.module].source.slice(other.span)),
            );
            let name =
                if let Some(Meaning::Argument(given, _)) = self.meaning(text, other.span, frame)? {
                    given
                } else {
                    text
                };
            let name = name
                .strip_prefix(name_in(own).unwrap_or_default().trim_end_matches(PRIMES))
                .and_then(|rest| rest.strip_prefix('.'))
                .unwrap_or(name);
            return match (
                members.iter().find(|member| member.0 == name),
                self.enumeration(other, frame)?,
            ) {
                (Some(_), Some(_)) => Err(Diagnostic::at(
                    other.span,
                    format!("`{name}` is both a value and a variable"),
                )),
                (Some(member), _) => is(slot, member.1).map(Some),
                _ if sort.is_numeric() => Ok(None),
                (_, Some((theirs, same))) if same == sort => constrained(
                    Linear::variable(slot).minus(&Linear::variable(theirs))?,
                    Comparison::Equal,
                )
                .map(Some),
                (_, Some((theirs, other)))
                    if other
                        .members()
                        .iter()
                        .any(|one| members.iter().any(|own| own.0 == one.0)) =>
                {
                    let pairs = other.members().into_iter().filter_map(|(name, value)| {
                        Some((members.iter().find(|own| own.0 == name)?.1, value))
                    });
                    pairs
                        .map(|(own, value)| {
                            Ok(Logic::And(vec![is(slot, own)?, is(theirs, value)?]))
                        })
                        .collect::<Elaborating<_>>()
                        .map(|all| Some(Logic::Or(all)))
                }
                _ => Err(Diagnostic::at(
                    other.span,
                    format!(
                        "expected one of: {}",
                        joined(members.iter().map(|member| &member.0), ", ")
                    ),
                )),
            };
        }
        match [self.truth(sides[0], frame)?, self.truth(sides[1], frame)?] {
            [Some(left), Some(right)] => Ok(Some(Logic::Iff(left.into(), right.into()))),
            [None, None] => Ok(None),
            [left, _] => {
                Err(Diagnostic::at(sides[usize::from(left.is_some())].span, "expected a Boolean")
                    .help("a comparison on one side of `=` goes in parentheses"))
            }
        }
    }

    /// In `b' = p and q`, the `q` could be a part of the value, or else a guard.
    pub fn refuse_open_assignment(
        &mut self,
        operands: &[ast::Formula],
        frame: &Frame,
    ) -> Elaborating<()> {
        let source = &self.program.modules[frame.module].source;
        for (first, rest) in operands.iter().zip(&operands[1.min(operands.len())..]) {
            let FormulaKind::Compare(Comparison::Equal, left, right) = &first.value else {
                continue;
            };
            let is_closed = first.span.start < left.span.start
                || source.slice(right.span).starts_with('(')
                || matches!(name_in(right), Some("true" | "false"));
            let Some(name) = name_in(left).filter(|name| {
                name.ends_with(PRIMES) && !is_closed && !source.slice(rest.span).contains(PRIMES)
            }) else {
                continue;
            };
            if matches!(self.slot(name, left.span, frame)?, Some((_, Sort::Boolean))) {
                return Err(Diagnostic::at(first.span.to(rest.span), "this reads two ways")
                    .help(format!(
                        "for all of it as the value, write `{name} = ({})`",
                        source.slice(right.span.to(rest.span))
                    ))
                    .help(format!("otherwise write `({})`", source.slice(first.span))));
            }
        }
        Ok(())
    }

    pub fn model_comparison(
        &mut self,
        comparison: Comparison,
        sides: [&Integer; 2],
        frame: &Frame,
    ) -> Elaborating<Formula> {
        if matches!(comparison, Comparison::Equal | Comparison::Unequal)
            && let Some(equal) = self.equality(sides, frame)?
        {
            return Ok(if comparison == Comparison::Equal { equal } else { equal.negated() });
        }
        constrained(
            self.linear(sides[0], frame)?.minus(&self.linear(sides[1], frame)?)?,
            comparison,
        )
    }

    fn linear(&mut self, integer: &Integer, frame: &Frame) -> Elaborating<Linear> {
        let (span, is_number) = (integer.span, |form: &Linear| form.terms().is_empty());
        Ok(match &integer.value {
            IntegerKind::Variable(name) => match self.slot(name, span, frame)? {
                Some((slot, sort)) if sort.is_numeric() => Linear::variable(slot),
                _ => Linear::number(
                    self.variable(name, frame)?
                        .ok_or_else(|| self.unknown(name, "a number", span, frame))?,
                ),
            },
            IntegerKind::Negate(operand) => descend(|| self.linear(operand, frame))?.times(-1)?,
            IntegerKind::Arithmetic(operator, left, right) => match (
                operator,
                descend(|| self.linear(left, frame))?,
                descend(|| self.linear(right, frame))?,
            ) {
                (Arithmetic::Add, left, right) => left.combined(1, &right, 1)?,
                (Arithmetic::Subtract, left, right) => left.minus(&right)?,
                (Arithmetic::Multiply, factor, other) | (Arithmetic::Multiply, other, factor)
                    if is_number(&factor) =>
                {
                    other.times(factor.constant)?
                }
                (_, left, right) if is_number(&left) && is_number(&right) => {
                    Linear::number(self.integer(integer, frame)?)
                }
                _ => {
                    return Err(Diagnostic::at(span, "this is not linear")
                        .help("variables can be added, subtracted, and multiplied by a constant")
                        .help("a ring is `x < 2 and x' = x + 1 or x = 2 and x' = 0`"));
                }
            },
            _ => Linear::number(self.integer(integer, frame)?),
        })
    }
}
