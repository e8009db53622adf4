//! `satisfies`, for a formula that is no invariant. A counterexample is a run that a monitor would
//! report, or a word or a dead end of which the formula is false.

use bit_set::BitSet;

use super::decision::{Decision, Fault, Verdict};
use super::portfolio::Prover;
use super::question::{Ending, Question, Relation};
use super::replay::Replay;
use super::timeline::Timeline;
use crate::automaton::{Nfa, Watching};
use crate::base::{Budget, EventSet, Limit};
use crate::flow::{Flow, Stepper, View, alphabet_of};
use crate::logic::{Breaches, Formula, Input, Invariant, Tableau};
use crate::spec::Tick;

/// The most states of a flow that is listed for its dead ends.
const MOST_STATES: usize = 1_000_000;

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
        sets.extend(tick.map(|tick| EventSet::of([tick.event.clone()])));
        let (alphabet, mut tableau) =
            (alphabet_of(&[], &sets), Tableau::new(formula, &mut budget)?);
        let readings = alphabet.letters().map(|letter| {
            let event = alphabet.example(letter);
            let is_on =
                |input: &Input| matches!(input, Input::Events(set) if set.contains(event.as_str()));
            let elapsed =
                tick.filter(|tick| tick.event == event).map_or(0, |tick| tick.nanoseconds as i64);
            (tableau.inputs.iter().map(is_on).collect(), elapsed)
        });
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
        if !decision.holds() || self.progresses(flow, Ending::Doomed, &shown).holds() {
            return Ok(decision);
        }
        let (dead_ends, spins) = self.dead_ends(flow)?;
        decision = decision.and(apart(&dead_ends, &ends, Fault::FalseOfDeadEnd));
        if decision.holds() && spins && !is_safety { Err(Limit::Unbounded) } else { Ok(decision) }
    }

    /// The runs that can never finish and after which no event need come, and whether any that can
    /// never finish has events without end.
    fn dead_ends(&self, flow: &Flow) -> Result<(Flow, bool), Limit> {
        let mut stepper = Stepper::new(alphabet_of(&[flow], &[]), self.limits);
        let start = stepper.lower(&[flow], View::Steps)?[0];
        stepper.budget.set_horizon(stepper.traits.has_closure.then_some(10 * MOST_STATES as u64));
        let mut dfa =
            stepper.deterministic(start, Watching::Steps, MOST_STATES)?.ok_or(Limit::Unbounded)?;
        let live = dfa.live();
        let doomed = || dfa.states().filter(|&state| !live.contains(state as usize));
        let silent = endless(&dfa.relabeled(|label| label.letter().is_none().then_some(label)));
        let all = endless(&dfa);
        let spins = doomed().any(|state| all.contains(state as usize));
        let is_end =
            |state: &u32| dfa.edges_of(*state).is_empty() || silent.contains(*state as usize);
        dfa.finals = doomed().filter(is_end).map(|state| state as usize).collect();
        let mut walker = crate::automaton::Walker::new(&dfa, Budget::new(self.limits));
        let mut subsets = crate::automaton::Subsets::new(&mut walker, Watching::Events);
        let start = subsets.subset([0])?;
        let visible = Nfa::explore(&mut subsets, start, MOST_STATES)?.ok_or(Limit::Unbounded)?;
        Ok((Flow::of_letters(&visible.trimmed(), &stepper.alphabet), spins))
    }
}

/// The states from which a path never ends.
fn endless(nfa: &Nfa) -> BitSet {
    let (backwards, mut ways) =
        (nfa.reversed(), Vec::from_iter(nfa.states().map(|state| nfa.edges_of(state).len())));
    let mut ended = Vec::from_iter(nfa.states().filter(|&state| ways[state as usize] == 0));
    while let Some(state) = ended.pop() {
        for &(_, source) in backwards.edges_of(state) {
            ways[source as usize] -= 1;
            ended.extend((ways[source as usize] == 0).then_some(source));
        }
    }
    (0..nfa.len()).filter(|&state| ways[state] > 0).collect()
}
