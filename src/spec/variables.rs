//! From the names and the comparisons of a model to linear constraints on its variables.

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::instances::{Declared, Meaning};
use super::spelling::suggestion;
use crate::action::{next, now};
use crate::arith::{Linear, Variable as Slot};
use crate::base::{Diagnostic, Span, descend, joined};
use crate::logic::runtime::gate::Window;
use crate::logic::{Formula, Logic, Part, compared};
use crate::syntax::PRIMES;
use crate::syntax::ast::{Arithmetic, Comparison, Integer, IntegerKind, Temporal};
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

impl Elaborator<'_> {
    /// The slot and the type of a variable, perhaps primed; `None` if the name is none.
    fn slot(&mut self, text: &str, span: Span) -> Elaborating<Option<(Slot, Sort)>> {
        let (name, model) = (text.trim_end_matches(PRIMES), &mut self.model);
        let Some(Meaning::Variable(variable, may_write)) = model.meaning(name, span)? else {
            return Ok(None);
        };
        let Declared { declaration, exporter, .. } = &model.variables[variable];
        let is_exporters =
            |exporter: usize| model.upwards(model.current).any(|own| own.number == exporter);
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

    fn unknown(&self, text: &str, wanted: &str, span: Span) -> Diagnostic {
        let (name, names) = (
            text.trim_end_matches(PRIMES),
            self.model.variables.iter().map(|own| &own.declaration.name.value),
        );
        match suggestion(name, names.clone()) {
            _ if names.clone().any(|own| own == name) => {
                Diagnostic::at(span, format!("`{name}` is not {wanted}"))
            }
            hint => Diagnostic::at(span, format!("no variable is named `{name}`"))
                .help(hint.unwrap_or(format!("declare it, as in `integer {name};`"))),
        }
    }

    /// A name that stands alone.
    pub fn model_atom(&mut self, text: &str, span: Span) -> Elaborating<Formula> {
        self.truth_named(text, span)?.ok_or_else(|| self.unknown(text, "a Boolean", span))
    }

    fn truth_named(&mut self, text: &str, span: Span) -> Elaborating<Option<Formula>> {
        let (name, current) =
            (self.member_named(text.trim_end_matches(PRIMES), span)?, self.model.current);
        if let Some((formula, owner)) = self.model.formula_named(&name) {
            let frame = self.model.all[owner].frame.clone();
            self.model.current = owner;
            let body = self.formula(formula, &frame)?;
            self.model.current = current;
            return Ok(Some(if !text.ends_with(PRIMES) {
                body
            } else {
                Logic::Atom(Part::Temporal(Temporal::Next, Window::steps(1, 1), vec![body]))
            }));
        }
        match (self.slot(text, span)?, &*name) {
            (Some((slot, Sort::Boolean)), _) => is(slot, 1).map(Some),
            (None, word @ ("true" | "false")) => Ok(Some(Logic::constant(word == "true"))),
            _ => Ok(None),
        }
    }

    /// The argument that a name stands for, or else the name.
    fn member_named(&self, text: &str, span: Span) -> Elaborating<String> {
        Ok(if let Some(Meaning::Member(member)) = self.model.meaning(text, span)? {
            member
        } else {
            text.into()
        })
    }

    fn truth(&mut self, side: &Integer, frame: &Frame) -> Elaborating<Option<Formula>> {
        match &side.value {
            IntegerKind::Truth(formula) => self.formula(formula, frame).map(Some),
            IntegerKind::Variable(name) => self.truth_named(name, side.span),
            _ => Ok(None),
        }
    }

    fn enumeration(&mut self, side: &Integer) -> Elaborating<Option<(Slot, Sort)>> {
        let slot = name_in(side).map(|name| self.slot(name, side.span)).transpose()?.flatten();
        Ok(slot.filter(|(_, sort)| matches!(sort, Sort::Enumerated(_))))
    }

    /// That two sides are equal, if they are Booleans or enumerations.
    fn equality(&mut self, sides: [&Integer; 2], frame: &Frame) -> Elaborating<Option<Formula>> {
        for [own, other] in [sides, [sides[1], sides[0]]] {
            let Some((slot, sort)) = self.enumeration(own)? else { continue };
            let (members, text) =
                (sort.members(), self.program.modules[frame.module].source.slice(other.span));
            let name = self.member_named(name_in(other).unwrap_or(text), other.span)?;
            return match (members.iter().find(|member| member.0 == name), self.enumeration(other)?)
            {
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
            IntegerKind::Variable(name) => match (frame.binding(name), self.slot(name, span)?) {
                (None, Some((slot, sort))) if sort.is_numeric() => Linear::variable(slot),
                _ => Linear::number(
                    self.variable(name, frame)?
                        .ok_or_else(|| self.unknown(name, "a number", span))?,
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
                        .help("variables can be added, subtracted, and multiplied by a constant"));
                }
            },
            _ => Linear::number(self.integer(integer, frame)?),
        })
    }
}
