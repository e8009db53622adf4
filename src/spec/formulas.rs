//! From formulas as written to formulas with their names resolved. The frame's role says whether a
//! flow must name their events.

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::events::Role;
use super::flows::{call_text, check_arity};
use super::program::Program;
use crate::base::{Diagnostic, EventSet, Set, Span, descend, joined};
use crate::logic::runtime::gate::Window;
use crate::logic::{Fluent, Formula, Invariant, Logic, Ordinal, Part, Qddc, Quantity, Stretch};
use crate::syntax::ast::{
    self, Comparison, FormulaKind, Integer, Name, QddcKind, Quantifier, Reach, Statement, Temporal,
};

/// Past the parser's own limit, only a `let` that leads back to itself gets this deep.
const DEEPEST_FORMULA: usize = 2000;
/// A part of a formula takes as much memory as this many of a flow.
const WEIGHT: usize = 6;
/// A longer part has no place in a report.
const LONGEST_NAME: usize = 100;

impl Elaborator<'_> {
    pub fn formula<'f>(
        &mut self,
        formula: &'f ast::Formula,
        frame: &Frame<'f>,
    ) -> Elaborating<Formula> {
        self.expand(WEIGHT, 0, formula.span)?;
        if self.formula_depth > DEEPEST_FORMULA {
            return Err(Diagnostic::at(formula.span, "this formula is nested too deep")
                .help("does a `let` lead back to itself?"));
        }
        self.formula_depth += 1;
        let resolved = descend(|| self.resolved(formula, frame));
        self.formula_depth -= 1;
        resolved
    }

    fn formulas<'f>(
        &mut self,
        all: &'f [ast::Formula],
        frame: &Frame<'f>,
    ) -> Elaborating<Vec<Formula>> {
        all.iter().map(|each| self.formula(each, frame)).collect()
    }

    fn resolved<'f>(
        &mut self,
        formula: &'f ast::Formula,
        frame: &Frame<'f>,
    ) -> Elaborating<Formula> {
        let is_in_model = !self.model.all.is_empty();
        if let FormulaKind::And(operands) | FormulaKind::Or(operands) = &formula.value
            && is_in_model
        {
            self.refuse_open_assignment(operands, frame)?;
        }
        let within = Frame { sees_properties: false, ..frame.clone() };
        let part = match &formula.value {
            FormulaKind::Constant(value) => return Ok(Logic::constant(*value)),
            FormulaKind::Not(body) => return Ok(self.formula(body, frame)?.negated()),
            FormulaKind::And(operands) => return self.formulas(operands, frame).map(Logic::And),
            FormulaKind::Or(operands) => return self.formulas(operands, frame).map(Logic::Or),
            FormulaKind::Implies(left, right) => {
                return Ok(Logic::Or(vec![
                    self.formula(left, frame)?.negated(),
                    self.formula(right, frame)?,
                ]));
            }
            FormulaKind::Iff(left, right) => {
                return Ok(Logic::Iff(
                    self.formula(left, frame)?.into(),
                    self.formula(right, frame)?.into(),
                ));
            }
            FormulaKind::Atom(name, arguments) if is_in_model && arguments.is_empty() => {
                return self.model_atom(
                    self.program.modules[frame.module].source.slice(name.span),
                    name.span,
                    frame,
                );
            }
            FormulaKind::Compare(comparison, left, right) if is_in_model => {
                return self.model_comparison(*comparison, [left, right], frame);
            }
            FormulaKind::Atom(..) | FormulaKind::Class(_) | FormulaKind::OverOccurrences(..)
                if is_in_model =>
            {
                return Err(Diagnostic::at(
                    formula.span,
                    "a model's formula is about its variables",
                ));
            }
            FormulaKind::Path(quantifier, body) => {
                Part::Path(*quantifier, self.formula(body, &within)?.into())
            }
            FormulaKind::Atom(name, arguments) => return self.atom(name, arguments, frame),
            FormulaKind::Class(class) => {
                return Ok(Logic::Atom(Part::Events(self.event_set(class, frame, frame.role)?)));
            }
            FormulaKind::Quantified(quantifier, range, body) => {
                let Some(domain) = self.domain(&range.last, frame.occurrences.len(), frame)? else {
                    let each =
                        self.for_each(range, frame, |own, frame| own.formula(body, frame))?;
                    return Ok(if *quantifier == Quantifier::All {
                        Logic::And(each)
                    } else {
                        Logic::Or(each)
                    });
                };
                if self.integer(&range.first, frame)? != 1 {
                    return Err(Diagnostic::at(range.first.span, "a range of occurrences starts at 1")
                        .help("leave the range out: `forall(i, …)` skips an `i` for which `@(e, i-1)` cannot exist"));
                }
                return self.quantified(
                    *quantifier,
                    &range.variable.value,
                    Some(domain),
                    body,
                    frame,
                );
            }
            FormulaKind::OverOccurrences(quantifier, variable, class, body) => {
                let events = class
                    .as_ref()
                    .map(|class| self.event_set(class, frame, frame.role))
                    .transpose()?;
                let domain = events.map(|events| {
                    Quantity::Occurrence(events, Ordinal::Bound(frame.occurrences.len(), 0))
                });
                return self.quantified(*quantifier, &variable.value, domain, body, frame);
            }
            FormulaKind::Compare(comparison, left, right) => {
                Part::Test(self.test(*comparison, [left, right], frame)?.into())
            }
            FormulaKind::Temporal(operator, bounds, operands) => {
                let is_neighbour = matches!(operator, Temporal::Next | Temporal::Previous);
                let window = match bounds {
                    None if is_neighbour => Window::steps(1, 1),
                    None => Window::steps(0, Window::ENDLESS),
                    Some(bounds) => self.window(bounds, frame)?,
                };
                if let Some(bounds) = bounds
                    .as_ref()
                    .filter(|_| is_neighbour && window != Window::steps(window.near, window.near))
                {
                    return Err(Diagnostic::at(
                        bounds.span,
                        "this takes one number of steps, as in `next[3]`",
                    )
                    .help("for a window, use `eventually` or `once`"));
                }
                Part::Temporal(*operator, window, self.formulas(operands, &within)?)
            }
            FormulaKind::Duration(body) => Part::Duration(self.qddc(body, &within)?.into()),
        };
        Ok(self.named(Logic::Atom(part), formula.span, frame))
    }

    fn named(&self, formula: Formula, span: Span, frame: &Frame) -> Formula {
        let text = self.program.modules[frame.module].source.slice(span);
        if text.len() > LONGEST_NAME && !matches!(formula, Logic::Atom(Part::Test(_))) {
            return formula;
        }
        let mut name = joined(text.split_whitespace(), " ");
        if !frame.bindings.is_empty() {
            let bindings = frame.bindings.iter().map(|(name, value)| format!("{name} = {value}"));
            name += &format!(" ({})", joined(bindings, ", "));
        }
        Logic::Atom(Part::Named(name.into(), formula.into()))
    }

    fn quantified<'f>(
        &mut self,
        quantifier: Quantifier,
        variable: &'f str,
        domain: Option<Quantity>,
        body: &'f ast::Formula,
        frame: &Frame<'f>,
    ) -> Elaborating<Formula> {
        let mut inner = frame.clone();
        inner.occurrences.push(variable);
        Ok(Logic::Atom(Part::Quantified(quantifier, domain, self.formula(body, &inner)?.into())))
    }

    /// A `let`, a property or a fluent, and failing those an event.
    fn atom(&mut self, name: &Name, arguments: &[Integer], frame: &Frame) -> Elaborating<Formula> {
        let program = self.program;
        let text = program.modules[frame.module].source.slice(name.span);
        let arguments = self.integers(arguments, frame)?;
        let scope = &program.scopes[frame.module];
        let place = scope
            .formulas
            .get(text)
            .or(scope.properties.get(text).filter(|_| frame.sees_properties));
        let inner = |module, parameters| {
            check_arity(text, parameters, &arguments, name.span)?;
            let occurrences = vec![""; frame.occurrences.len()];
            Elaborating::Ok(Frame {
                role: frame.role,
                occurrences,
                ..Frame::new(module, parameters, &arguments)
            })
        };
        Ok(Logic::Atom(match place.map(|&place| (place.module, program.statement(place))) {
            Some((module, Statement::Let(definition) | Statement::Property(definition))) => {
                let frame = inner(module, &definition.parameters)?;
                let body = self.in_module(module, |own| own.formula(&definition.body, &frame))?;
                Part::Named(call_text(text, &arguments).into(), body.into())
            }
            Some((module, Statement::Fluent(definition))) => {
                let frame = inner(module, &definition.parameters)?;
                let fluent = self.in_module(module, |own| own.fluent(&definition.body, &frame))?;
                Part::Fluent(call_text(text, &arguments), fluent)
            }
            _ => {
                check_arity(text, &[], &arguments, name.span)?;
                Part::Events(EventSet::of(self.events_of(name, frame, frame.role)?))
            }
        }))
    }

    fn qddc<'f>(&mut self, formula: &'f ast::Qddc, frame: &Frame<'f>) -> Elaborating<Qddc> {
        let mut inner = |operand| descend(|| self.qddc(operand, frame));
        let count = |counted, reach, comparison, number| {
            Logic::Atom(Stretch::Count(counted, reach, comparison, number))
        };
        Ok(match &formula.value {
            QddcKind::Constant(value) => Logic::constant(*value),
            QddcKind::Not(operand) => inner(operand)?.negated(),
            QddcKind::And(operands) => {
                Logic::And(operands.iter().map(inner).collect::<Result<_, _>>()?)
            }
            QddcKind::Or(operands) => {
                Logic::Or(operands.iter().map(inner).collect::<Result<_, _>>()?)
            }
            QddcKind::Iff(left, right) => Logic::Iff(inner(left)?.into(), inner(right)?.into()),
            QddcKind::Chop(parts) => {
                Logic::Atom(Stretch::Chop(parts.iter().map(inner).collect::<Result<_, _>>()?))
            }
            QddcKind::Somewhere(part) => Logic::Atom(Stretch::Chop(vec![
                Logic::constant(true),
                inner(part)?,
                Logic::constant(true),
            ])),
            QddcKind::Point(proposition) => Logic::And(vec![
                count(Logic::constant(true), Reach::EveryStep, Comparison::Equal, 1),
                count(
                    self.proposition(proposition, frame)?,
                    Reach::EveryStep,
                    Comparison::Equal,
                    1,
                ),
            ]),
            QddcKind::Throughout(proposition, reach) => {
                count(self.proposition(proposition, frame)?.negated(), *reach, Comparison::Equal, 0)
            }
            QddcKind::Count(proposition, reach, comparison, number) => count(
                self.proposition(proposition, frame)?,
                *reach,
                *comparison,
                self.integer(number, frame)?,
            ),
        })
    }

    fn proposition<'f>(
        &mut self,
        formula: &'f ast::Formula,
        frame: &Frame<'f>,
    ) -> Elaborating<Formula> {
        let proposition = self.formula(formula, frame)?;
        match proposition
            .has(|part| part.looks_ahead() || part.is_branching() || part.reads_occurrences())
        {
            true => Err(Diagnostic::at(
                formula.span,
                "a proposition in `dc{ }` has no future operator and no `@`",
            )),
            false => Ok(proposition),
        }
    }

    /// The fluents that the root module can see and that take no parameters, with nothing to hold.
    pub fn plain_fluents(&mut self) -> Elaborating<Invariant> {
        // A property is about a log, whose events no flow need name.
        let statements = self.program.modules.iter().flat_map(|module| &module.statements);
        let has_property = { statements }
            .any(|each| matches!(each, Statement::Property(_) | Statement::Assertion(_)));
        let role = if has_property { Role::Spells } else { Role::AsksAbout };
        let mut shown = Invariant::default();
        for (name, &place) in &self.program.scopes[Program::ROOT].formulas {
            if let Statement::Fluent(definition) = self.program.statement(place)
                && definition.parameters.is_empty()
            {
                let frame = Frame { role, ..Frame::top(place.module) };
                let fluent =
                    self.in_module(place.module, |own| own.fluent(&definition.body, &frame))?;
                shown.fluents.insert(name.clone(), fluent);
            }
        }
        Ok(shown)
    }

    fn fluent(&mut self, fluent: &ast::Fluent, frame: &Frame) -> Elaborating<Fluent> {
        let on = self.event_set(&fluent.on, frame, frame.role)?;
        let off = self.event_set(&fluent.off, frame, frame.role)?;
        let (finite, other) = if on.is_complement() { (&off, &on) } else { (&on, &off) };
        let listed: Set<_> = other.listed().iter().collect();
        if finite.is_complement()
            || finite.listed().iter().any(|event| listed.contains(event) != other.is_complement())
        {
            return Err(Diagnostic::at(
                fluent.on.span.to(fluent.off.span),
                "one event would turn this fluent both on and off",
            ));
        }
        Ok(Fluent { on, off, initially: fluent.initially })
    }
}
