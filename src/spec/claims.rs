//! Claims with their flows resolved.

use std::sync::Arc;

use super::elaborator::{Elaborating, Elaborator, Frame};
use super::events::Role;
use super::program::Program;
use super::rules::Tick;
use crate::action::Model;
use crate::base::{Diagnostic, Event, EventSet, Set, Span, Word, descend};
use crate::flow::{Bounds, Flow, Kind, Ownership};
use crate::logic::{Formula, Invariant, Part, Quantity};
use crate::syntax::ast;

#[derive(Clone, Debug)]
pub(crate) enum Claim {
    In(Word, Flow),
    Subset(Flow, Flow),
    Equal(Flow, Flow),
    Refines(Flow, Flow),
    Never(Flow, Flow),
    DeadlockFree(Flow),
    CanFinish(Flow),
    Satisfies(Flow, Arc<Formula>, Option<Tick>),
    Models(Arc<Model>, Arc<Formula>),
}

/// A `check` statement or a `spec`, ready to [`decide`](Self::decide).
#[derive(Clone, Debug)]
pub struct Check {
    line: usize,
    text: String,
    pub(crate) is_negated: bool,
    pub(crate) claim: Claim,
    /// The file's fluents, to show beside a run.
    pub(crate) fluents: Arc<Invariant>,
}

impl Check {
    /// The check `left <= right`, on line 0 of no file.
    pub fn subset(left: Flow, right: Flow) -> Self {
        Self::new(0, "A <= B".into(), Claim::Subset(left, right))
    }

    /// The check `left == right`, on line 0 of no file.
    pub fn equal(left: Flow, right: Flow) -> Self {
        Self::new(0, "A == B".into(), Claim::Equal(left, right))
    }

    pub(super) fn new(line: usize, text: String, claim: Claim) -> Self {
        Self { line, text, is_negated: false, claim, fluents: Arc::default() }
    }

    /// The line that it starts on, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The claim as written, with its `not`, on one line.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Elaborator<'_> {
    pub fn check(
        &mut self,
        check: &ast::Check,
        line: usize,
        fluents: Arc<Invariant>,
    ) -> Elaborating<Check> {
        let frame = Frame { role: Role::Claims, ..Frame::top(Program::ROOT) };
        let role =
            if matches!(check.claim, ast::Claim::In(_)) { Role::Spells } else { Role::Claims };
        let left = self.flow(&check.left, &Frame { role, ..frame.clone() })?;
        let claim = match &check.claim {
            ast::Claim::In(right) => {
                let mut word = Word::default();
                self.spell(&left, &mut word, check.left.span)?;
                Claim::In(word, self.flow(right, &frame)?)
            }
            ast::Claim::Subset(right) => Claim::Subset(left, self.flow(right, &frame)?),
            ast::Claim::Equal(right) => Claim::Equal(left, self.flow(right, &frame)?),
            ast::Claim::Refines(right) => Claim::Refines(left, self.flow(right, &frame)?),
            ast::Claim::Never(piece) => {
                let forbidden = self.flow(piece, &Frame { role: Role::AsksAbout, ..frame })?;
                if forbidden.facts().has_cycle {
                    return Err(Diagnostic::at(
                        piece.span,
                        "no run is long enough to hold a word of `^ω`",
                    )
                    .help("say it with `satisfies`, as in `always eventually e`"));
                }
                Claim::Never(left, forbidden)
            }
            ast::Claim::DeadlockFree => Claim::DeadlockFree(left),
            ast::Claim::CanFinish => Claim::CanFinish(left),
            ast::Claim::Satisfies(formula) => {
                let claimed = self.formula(
                    formula,
                    &Frame { role: Role::AsksAbout, sees_properties: true, ..frame },
                )?;
                let claimed = claimed.linear().ok_or_else(|| {
                    Diagnostic::at(
                        formula.span,
                        "this formula of CTL needs a model, as it is not about one path at a time",
                    )
                    .help("of a flow, ask `can-finish`, or `not … never …` for what can happen")
                })?;
                self.refuse_undecidable(&claimed, formula.span)?;
                Claim::Satisfies(left, claimed.into(), self.rules.tick.clone())
            }
        };
        self.warn_if_idle(&claim, &check.left);
        Ok(Check { line, text: check.text.clone(), is_negated: check.is_negated, claim, fluents })
    }

    pub fn refuse_undecidable(&self, formula: &Formula, span: Span) -> Elaborating<()> {
        let reads = |is_wanted: fn(&Quantity) -> bool| {
            formula.has(|part| matches!(part, Part::Test(test) if test.quantities().any(is_wanted)))
        };
        let (cause, mend) = if reads(|quantity| matches!(quantity, Quantity::Field(_))) {
            ("a flow has no fields to compare", "a claim is about events, fluents and counts")
        } else if reads(Quantity::is_occurrence)
            || formula.has(|part| matches!(part, Part::Quantified(..)))
        {
            ("a claim cannot compare the times of occurrences", "use a bound, as in `once[0,5s] e`")
        } else if formula.has(|part| matches!(part, Part::Test(_)))
            && Invariant::of(formula).is_none()
        {
            (
                "a claim can compare counts only in `always P`, with factors of 64 bits",
                "P has no temporal operator; `dc{ }` counts up to a bound",
            )
        } else if formula.has(Part::needs_a_clock) && self.rules.tick.is_none() {
            (
                "this formula has a length of time, and the spec has no tick",
                "say how long one is: `tick t = 1s`",
            )
        } else {
            return Ok(());
        };
        Err(Diagnostic::at(span, cause).help(mend))
    }

    /// A safety claim about events that its flow never has, or about one event, is likely a slip.
    fn warn_if_idle(&mut self, claim: &Claim, subject: &ast::Expr) {
        let (flow, asked) = match claim {
            Claim::Never(flow, piece) => (flow, vec![Ownership::default().of(piece)]),
            Claim::Satisfies(flow, formula, _) => (flow, formula.event_sets()),
            Claim::DeadlockFree(flow) | Claim::CanFinish(flow) => (flow, Vec::new()),
            _ => return,
        };
        let owned = Ownership::default().of(flow);
        let known: Set<&Event> = owned.listed().iter().collect();
        let mut listed =
            asked.iter().filter(|events| !events.is_complement()).flat_map(EventSet::listed);
        let message = match (
            &subject.value,
            listed.find(|event| !owned.is_complement() && !known.contains(event)),
        ) {
            (ast::ExprKind::Event(name), _) if !name.is_quoted => {
                format!("`{}` is one event, as no flow has that name", owned.as_class())
            }
            (_, Some(absent)) => {
                format!("the claim is about `{absent}`, which never occurs in this flow")
            }
            _ => return,
        };
        self.warnings.push(
            Diagnostic::at(subject.span, message)
                .within(&self.program.modules[Program::ROOT].source)
                .into_warning(),
        );
    }

    /// Appends the one word that `flow` spells.
    fn spell(&mut self, flow: &Flow, word: &mut Word, span: Span) -> Elaborating<()> {
        self.expand(1, 0, span)?;
        match flow.unnamed().kind() {
            Kind::Empty => {}
            Kind::Events(events) if events.listed().len() == 1 && !flow.facts().has_wildcard => {
                word.push(events.listed(), 1)
            }
            Kind::Sequence(parts) => {
                parts.iter().try_for_each(|part| descend(|| self.spell(part, word, span)))?
            }
            &Kind::Repeat(ref body, Bounds { min: times, max }) if max == Some(times) => {
                let mut round = Word::default();
                descend(|| self.spell(body, &mut round, span))?;
                let cost = round.cost_of_repeating(times);
                self.expand(0, cost, span)?;
                self.expand(cost as usize, 0, span)?;
                word.push_word(&round, times);
            }
            _ => {
                return Err(Diagnostic::at(
                    span,
                    "the left of `in` must be one word: events, and exact counts of them",
                )
                .help("to ask about every word of a flow, use `<=`"));
            }
        }
        Ok(())
    }
}
