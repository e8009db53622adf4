//! Why a claim that holds may say little.

use std::time::Duration;

use super::decision::Fault;
use super::finding::Finding;
use super::methods;
use super::portfolio::Prover;
use super::question::{Ending, Question, Relation};
use crate::base::{Progress, descend};
use crate::flow::{Flow, Kind};
use crate::logic::runtime::gate::Window;
use crate::logic::{Formula, Logic, Part};
use crate::spec::Claim;
use crate::syntax::ast::Temporal;

/// The triggers of one formula that are looked at.
const MOST_TRIGGERS: usize = 16;
const EVENTLESS: &str = "has no word with an event in it";

impl Prover {
    /// `took` is how long the proof did, and a look at its triggers gets about as long again.
    pub fn vacuity(&self, claim: &Claim, took: Duration) -> Option<String> {
        let (flow, formula) = match claim {
            Claim::Equal(left, _) => {
                return self.is_eventless(left).then(|| format!("each side {EVENTLESS}"));
            }
            Claim::Refines(flow, _) | Claim::Never(flow, _) => (Some(flow), None),
            Claim::Satisfies(flow, formula, _) => (Some(flow), Some(formula)),
            Claim::Models(_, formula) => (None, Some(formula)),
            _ => return None,
        };
        if flow.is_some_and(|flow| self.is_eventless(&flow.clone().runs())) {
            return Some("the left side has no run with an event in it".into());
        }
        let (mut triggers, brief) = (
            Vec::new(),
            Self::new(self.limits.timeout(took + Duration::from_millis(200)), Progress::default()),
        );
        collect_triggers(formula?, false, &mut triggers);
        let idle = triggers.into_iter().take(MOST_TRIGGERS).find(|&trigger| {
            let never = Logic::Atom(Part::Temporal(
                Temporal::Always,
                Window::steps(0, Window::ENDLESS),
                vec![trigger.clone().negated()],
            ))
            .into();
            let claim = match claim {
                Claim::Satisfies(flow, _, tick) => {
                    Claim::Satisfies(flow.clone(), never, tick.clone())
                }
                Claim::Models(model, _) => Claim::Models(model.clone(), never),
                other => other.clone(),
            };
            brief.decide(&claim, &Default::default()).holds()
        })?;
        let text = match idle {
            Logic::Atom(Part::Named(text, _)) => format!("`{text}`"),
            Logic::Atom(Part::Fluent(name, _)) => format!("`{name}`"),
            Logic::Atom(Part::Events(events)) => format!("`{}`", events.as_class()),
            _ => "the left side of an implication".into(),
        };
        Some(format!("its trigger never occurs: {text} is false at every step"))
    }

    /// Why it says little that this flow is included in another, if a glance shows a reason.
    pub fn weakness(&self, flow: &Flow) -> Option<&'static str> {
        if self.is_eventless(flow) {
            return Some(EVENTLESS);
        }
        let is_worth_a_look = flow.facts().may_get_stuck
            && !flow.facts().has_cycle
            && !matches!(flow.unnamed().kind(), Kind::Automaton(_));
        (is_worth_a_look
            && matches!(
                methods::search::runs(flow, Ending::Doomed, &mut self.glance()),
                Ok(Finding::Fails(_))
            ))
        .then_some("can get stuck")
    }

    fn is_eventless(&self, flow: &Flow) -> bool {
        if let Kind::Automaton(listed) = flow.unnamed().kind() {
            let seconds = listed
                .nfa
                .starts
                .iter()
                .flat_map(|&start| listed.nfa.edges_of(start))
                .map(|edge| edge.1);
            return !listed.nfa.reachable_from(seconds).any(|state| listed.nfa.is_final(state));
        }
        let only_empty =
            Question { left: flow.clone(), right: Flow::empty(), relation: Relation::Within };
        let has_no_endless_word = || {
            !flow.facts().has_cycle
                || self
                    .endless_words_within(flow, &Flow::nothing(), &Fault::WordOfLeft)
                    .is_ok_and(|own| own.holds())
        };
        matches!(methods::directed::words(&only_empty, &mut self.glance()), Ok(Finding::Holds))
            && has_no_endless_word()
    }
}

/// The `T` of each `always (T -> F)` that the formula asks for, where `T` does not look ahead.
fn collect_triggers<'a>(
    formula: &'a Formula,
    is_under_always: bool,
    triggers: &mut Vec<&'a Formula>,
) {
    let mut each = |operands: &'a [Formula], is_under_always| {
        operands
            .iter()
            .for_each(|operand| descend(|| collect_triggers(operand, is_under_always, triggers)))
    };
    match formula.unnamed() {
        Logic::And(operands) => each(operands, is_under_always),
        Logic::Atom(Part::Temporal(Temporal::Always, _, body)) => each(body, true),
        Logic::Atom(Part::Path(_, body)) => each(std::slice::from_ref(body), is_under_always),
        Logic::Or(sides) if is_under_always => {
            if let [Logic::Not(trigger), asked] = &sides[..]
                && !trigger.has(|part| part.looks_ahead() || part.is_branching())
                && !matches!(asked, Logic::Or(none) if none.is_empty())
            {
                triggers.push(trigger);
            }
        }
        _ => {}
    }
}
