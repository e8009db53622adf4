//! From formulas as written to invariants.

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::events::Role;
use super::flows::{call_text, check_arity};
use super::integers::calculate;
use super::program::Program;
use crate::base::{Diagnostic, EventSet, Set, Span, descend};
use crate::logic::{Fluent, Formula, Invariant};
use crate::syntax::ast::{
    self, Arithmetic, Comparison, FormulaKind, Integer, IntegerKind, Name, Statement,
};

/// Past the parser's own limit, only a `let` that leads back to itself gets this deep.
const DEEPEST_FORMULA: usize = 2000;

/// Where a formula stands.
#[derive(Clone, Copy)]
struct Position {
    /// Above the `always`, where only conjunctions may stand.
    is_outermost: bool,
    depth: usize,
}

/// Counts with their factors, plus a constant.
#[derive(Default)]
struct Linear {
    counts: Vec<(EventSet, i128)>,
    constant: i128,
}

impl Linear {
    fn plus(mut self, factor: i128, other: Self, span: Span) -> Elaborating<Self> {
        let scaled = |value| calculate(Arithmetic::Multiply, factor, value, span);
        self.constant = calculate(Arithmetic::Add, self.constant, scaled(other.constant)?, span)?;
        for (events, own) in other.counts {
            self.counts.push((events, scaled(own)?));
        }
        Ok(self)
    }
}

impl Elaborator<'_> {
    pub fn invariant(&mut self, formula: &ast::Formula, frame: &Frame) -> Elaborating<Invariant> {
        let mut invariant = Invariant::default();
        let condition = self.formula(
            formula,
            frame,
            Position { is_outermost: true, depth: 0 },
            &mut invariant,
        )?;
        Ok(Invariant { condition, ..invariant })
    }

    fn formula<'f>(
        &mut self,
        formula: &'f ast::Formula,
        frame: &Frame<'f>,
        position: Position,
        atoms: &mut Invariant,
    ) -> Elaborating<Formula> {
        let span = formula.span;
        self.expand(1, 0, span)?;
        if position.depth > DEEPEST_FORMULA {
            return Err(Diagnostic::at(span, "this formula is nested too deep")
                .help("does a `let` lead back to itself?"));
        }
        let same = Position { depth: position.depth + 1, ..position };
        let inside = Position { is_outermost: false, ..same };
        if let FormulaKind::Atom(name, arguments) = &formula.value
            && let Some(defined) = self.defined_atom(name, arguments, frame, same, atoms)?
        {
            return Ok(defined);
        }
        let mut operand = |own: &mut Self, operand, frame: &Frame<'f>, position| {
            descend(|| own.formula(operand, frame, position, atoms))
        };
        Ok(match (&formula.value, position.is_outermost) {
            (FormulaKind::Always(body), true) => operand(self, body, frame, inside)?,
            (FormulaKind::And(operands), _) => Formula::And(
                operands
                    .iter()
                    .map(|each| operand(self, each, frame, same))
                    .collect::<Result<_, _>>()?,
            ),
            (FormulaKind::ForAll(range, body), _) => {
                Formula::And(
                    self.for_each(range, frame, |own, frame| operand(own, body, frame, same))?,
                )
            }
            (_, true) | (FormulaKind::Always(_), _) => return Err(not_an_invariant(span)),
            (FormulaKind::Constant(true), _) => Formula::And(Vec::new()),
            (FormulaKind::Constant(false), _) => Formula::Or(Vec::new()),
            (FormulaKind::Not(body), _) => Formula::Not(operand(self, body, frame, same)?.into()),
            (FormulaKind::Or(operands), _) => Formula::Or(
                operands
                    .iter()
                    .map(|each| operand(self, each, frame, same))
                    .collect::<Result<_, _>>()?,
            ),
            (FormulaKind::Exists(range, body), _) => {
                Formula::Or(
                    self.for_each(range, frame, |own, frame| operand(own, body, frame, same))?,
                )
            }
            (FormulaKind::Implies(left, right), _) => Formula::Or(vec![
                Formula::Not(operand(self, left, frame, same)?.into()),
                operand(self, right, frame, same)?,
            ]),
            (FormulaKind::Iff(left, right), _) => Formula::Iff(
                operand(self, left, frame, same)?.into(),
                operand(self, right, frame, same)?.into(),
            ),
            (FormulaKind::Atom(name, _), _) => {
                event_atom(EventSet::of(self.events_of(name, frame, Role::AsksAbout)?), atoms)
            }
            (FormulaKind::Class(class), _) => {
                event_atom(self.event_set(class, frame, Role::AsksAbout)?, atoms)
            }
            (FormulaKind::Compare(comparison, left, right), _) => {
                let difference =
                    self.linear(left, frame)?.plus(-1, self.linear(right, frame)?, span)?;
                compare_atom(difference, *comparison, span, atoms)?
            }
        })
    }

    /// The fluent or the `let` of this name, if there is one.
    fn defined_atom(
        &mut self,
        name: &Name,
        arguments: &[Integer],
        frame: &Frame,
        position: Position,
        atoms: &mut Invariant,
    ) -> Elaborating<Option<Formula>> {
        let program = self.program;
        let text = program.modules[frame.module].source.slice(name.span);
        let arguments = self.integers(arguments, frame)?;
        let Some(&place) = program.scopes[frame.module].formulas.get(text) else {
            return check_arity(text, &[], &arguments, name.span).map(|()| None);
        };
        let frame = |parameters| {
            check_arity(text, parameters, &arguments, name.span)?;
            Elaborating::Ok(Frame::new(place.module, parameters, &arguments))
        };
        match program.statement(place) {
            Statement::Let(definition) => {
                let frame = frame(&definition.parameters)?;
                descend(|| {
                    self.in_module(place.module, |own| {
                        own.formula(&definition.body, &frame, position, atoms)
                    })
                })
                .map(Some)
            }
            Statement::Fluent(definition) if !position.is_outermost => {
                let frame = frame(&definition.parameters)?;
                let fluent =
                    self.in_module(place.module, |own| own.fluent(&definition.body, &frame))?;
                Ok(Some(Formula::Fluent(
                    atoms.fluents.insert_full(call_text(text, &arguments), fluent).0,
                )))
            }
            _ => Err(not_an_invariant(name.span)),
        }
    }

    /// The fluents that the root module can see and that take no parameters, with nothing to hold.
    pub fn plain_fluents(&mut self) -> Elaborating<Invariant> {
        let mut shown = Invariant::default();
        for (name, &place) in &self.program.scopes[Program::ROOT].formulas {
            if let Statement::Fluent(definition) = self.program.statement(place)
                && definition.parameters.is_empty()
            {
                let fluent = self.in_module(place.module, |own| {
                    own.fluent(&definition.body, &Frame::top(place.module))
                })?;
                shown.fluents.insert(name.clone(), fluent);
            }
        }
        Ok(shown)
    }

    fn fluent(&mut self, fluent: &ast::Fluent, frame: &Frame) -> Elaborating<Fluent> {
        let on = self.event_set(&fluent.on, frame, Role::AsksAbout)?;
        let off = self.event_set(&fluent.off, frame, Role::AsksAbout)?;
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

    fn linear(&mut self, integer: &Integer, frame: &Frame) -> Elaborating<Linear> {
        use Arithmetic::{Add, Multiply, Subtract};
        let span = integer.span;
        let mut linear = |operand| descend(|| self.linear(operand, frame));
        match &integer.value {
            IntegerKind::Count(class) => Ok(Linear {
                counts: vec![(self.event_set(class, frame, Role::AsksAbout)?, 1)],
                constant: 0,
            }),
            IntegerKind::Negate(operand) => Linear::default().plus(-1, linear(operand)?, span),
            IntegerKind::Arithmetic(Add, left, right) => {
                linear(left)?.plus(1, linear(right)?, span)
            }
            IntegerKind::Arithmetic(Subtract, left, right) => {
                linear(left)?.plus(-1, linear(right)?, span)
            }
            IntegerKind::Arithmetic(Multiply, left, right) => match (linear(left)?, linear(right)?)
            {
                (factor, other) | (other, factor) if factor.counts.is_empty() => {
                    Linear::default().plus(factor.constant, other, span)
                }
                _ => Err(Diagnostic::at(span, "a count can only be multiplied by a constant")),
            },
            _ => Ok(Linear { counts: Vec::new(), constant: self.integer(integer, frame)? }),
        }
    }
}

fn not_an_invariant(span: Span) -> Diagnostic {
    Diagnostic::at(span, "`satisfies` takes a formula of the form `always P`")
        .help("P is about events, fluents and counts, with no `always` of its own")
}

fn event_atom(events: EventSet, atoms: &mut Invariant) -> Formula {
    atoms.events.push(events);
    Formula::Event(atoms.events.len() - 1)
}

/// `difference` against zero.
fn compare_atom(
    difference: Linear,
    comparison: Comparison,
    span: Span,
    atoms: &mut Invariant,
) -> Elaborating<Formula> {
    let mut sum = Vec::new();
    let mut title = String::new();
    for (events, factor) in difference.counts {
        let sign = if factor < 0 { " - " } else { " + " };
        let scale = if factor.unsigned_abs() == 1 {
            String::new()
        } else {
            format!("{}*", factor.unsigned_abs())
        };
        title += &format!("{sign}{scale}count({})", events.as_class());
        sum.push((
            events,
            factor.try_into().map_err(|_| Diagnostic::at(span, "a factor here is too large"))?,
        ));
    }
    let index = atoms.sums.insert_full(title.trim_start_matches([' ', '+']).to_owned(), sum).0;
    Ok(Formula::Compare(
        index,
        comparison,
        calculate(Arithmetic::Subtract, 0, difference.constant, span)?,
    ))
}
