//! `satisfies`, for a formula that is no invariant. A counterexample is a run that a monitor would
//! report, or a behaviour of which the formula is false: a word, an endless word, a dead end or a spin.

use super::decision::{Decision, Fault, Verdict};
use super::doom::dead_ends_and_spins;
use super::lassos::Found;
use super::portfolio::Prover;
use super::question::{Ending, Question, Relation};
use super::replay::Replay;
use super::timeline::Timeline;
use crate::automaton::{Product, Walked};
use crate::base::{Budget, Event, Limit};
use crate::flow::{Flow, Words, alphabet_of};
use crate::logic::{Breaches, Breaking, Formula, Input, Invariant, Reading, Tableau};
use crate::spec::Tick;

impl Prover {
    pub fn satisfies(&self, flow: &Flow, formula: &Formula, tick: Option<&Tick>) -> Decision {
        self.refute(flow, formula, tick)
            .unwrap_or_else(|limit| Decision::bare(Verdict::Unknown(limit)))
    }

    fn refute(
        &self,
        flow: &Flow,
        formula: &Formula,
        tick: Option<&Tick>,
    ) -> Result<Decision, Limit> {
        let mut budget = Budget::new(self.limits);
        let mut sets = formula.event_sets();
        sets.extend(tick.map(Tick::events));
        let (alphabet, mut tableau) =
            (alphabet_of(&[], &sets), Tableau::new(formula, &mut budget)?);
        let readings = alphabet
            .letters()
            .map(|letter| reading(&tableau.inputs, &alphabet.example(letter), tick));
        let Breaches { nfa: ends, reported, is_safety } =
            tableau.breaches(&Vec::from_iter(readings), &mut budget)?;
        let mut reports = ends.clone();
        reports.finals = reported.into_iter().collect();
        let only_reports = reports.finals.iter().eq(&ends.finals) && is_safety;
        let [reports, ends] =
            [reports, ends].map(|nfa| Flow::of_letters(&nfa.trimmed().merged(), &alphabet));

        let shown = Invariant::showing(formula);
        let apart = |left: &Flow, right: &Flow, fault: Fault| {
            let question =
                Question { left: left.clone(), right: right.clone(), relation: Relation::Apart };
            self.words(&[question]).judge(|found| {
                let own = Replay::new(flow, &found.word, self.limits);
                let is_own = if fault == Fault::FalseOfWord { own.is_word() } else { own.is_run() };
                let is_breach = Replay::new(right, &found.word, self.limits).is_word();
                (is_own != Some(false) && is_breach != Some(false))
                    .then(|| (fault, Some(Timeline::of_events(&found.word, &shown).0)))
            })
        };
        let mut decision = apart(&flow.clone().runs(), &reports, Fault::Violation);
        if only_reports || decision.witness.is_some() {
            return Ok(decision);
        }
        decision = decision.and(apart(flow, &ends, Fault::FalseOfWord));
        let has_endless_words = flow.facts().has_cycle && !is_safety;
        let letters = alphabet_of(&[flow], &sets);
        let breaking = |formula: &Formula| {
            let read = |inputs: &[Input], letter| reading(inputs, &letters.example(letter), tick);
            Breaking::new(formula, read, &mut Budget::new(self.limits))
        };
        // The opposite formula has an automaton of its own, which must not accept a witness too.
        let confirm = |found: &Found, fault: Fault| {
            let is_true = found
                .automaton()
                .meets(breaking(&formula.clone().negated())?, &mut Budget::new(self.limits))?;
            Ok((!is_true).then_some(fault))
        };
        let (subject, words) =
            ((flow, &*letters, &shown), || Words::new(flow, letters.clone(), self.limits));
        if decision.witness.is_none() && has_endless_words {
            let found =
                self.lasso(subject, Product::new(&mut words()?, breaking(formula)?), |found| {
                    confirm(found, Fault::FalseOfWord)
                });
            decision = decision.and(found);
        }
        let may_be_doomed = || match flow.facts().has_cycle {
            true => !flow.never_gets_stuck(),
            false => !self.progresses(flow, Ending::Doomed, &shown).holds(),
        };
        if decision.holds()
            && may_be_doomed()
            && let Some(doomed) = dead_ends_and_spins(&mut words()?)?
        {
            let fault = |found: &Found| {
                if found.cycle.is_empty() { Fault::FalseOfDeadEnd } else { Fault::FalseOfSpin }
            };
            let found = self.lasso(
                subject,
                Product::new(&mut Walked(&doomed, &mut budget), breaking(formula)?),
                |found| confirm(found, fault(found)),
            );
            decision = decision.and(found);
        }
        Ok(decision)
    }
}

pub(super) fn reading(inputs: &[Input], event: &Event, tick: Option<&Tick>) -> Reading {
    let is_on = |input: &Input| matches!(input, Input::Events(set) if set.contains(event.as_str()));
    (
        inputs.iter().map(is_on).collect(),
        tick.filter(|tick| tick.event == *event).map_or(0, |tick| tick.nanoseconds as i64),
    )
}
