//! `never` and `satisfies always`: claims about every run.

use super::decision::{Decision, Fault, Witness};
use super::hunt::{HORIZON, Hunt, Replay, or_unknown, search};
use super::timeline::{Step, Timeline, word_of};
use crate::automaton::{Automaton, Edges, Label, On, Unseen, inherit_resources};
use crate::base::{EventSet, Id, Interner, Letter, Limit, Limits, Map};
use crate::flow::{Flow, Stepper, Term, View};
use crate::logic::{Invariant, Observer, Valuation};

pub(super) fn never(flow: &Flow, piece: &Flow, shown: &Invariant, limits: Limits) -> Decision {
    let ends_in_piece = Flow::one_of(EventSet::all()).repeat(..).then(piece.clone());
    let offending_runs = flow.clone().runs() & ends_in_piece.clone();
    or_unknown(|| {
        let mut hunt = Hunt::new(&[&offending_runs], &[], View::Words, limits)?;
        let found = search(&mut hunt.stepper, Unseen::default(), hunt.terms.clone());
        Ok(hunt.judge(found, |steps| {
            let (witness, _) =
                replay_run(flow, &events_only(steps), Fault::Forbidden, shown, limits)?;
            (Replay::new(&ends_in_piece, &witness.word, limits).is_word() != Some(false))
                .then_some(witness)
        }))
    })
}

pub(super) fn always(flow: &Flow, invariant: &Invariant, limits: Limits) -> Decision {
    or_unknown(|| {
        let mut hunt = Hunt::new(&[flow], &invariant.event_sets(), View::Runs, limits)?;
        if !invariant.sums.is_empty() {
            hunt.stepper.budget.set_horizon(Some(HORIZON));
        }
        let observer = Observer::new(invariant, &hunt.stepper.alphabet);
        let valuations = Interner::starting_with([observer.start()]);
        let observed = Observed {
            stepper: &mut hunt.stepper,
            observer,
            valuations,
            successors: Map::default(),
        };
        let found = search(observed, Unseen::default(), vec![(hunt.terms[0], Some(Id::at(0)))]);
        Ok(hunt.judge(found, |steps| {
            let (witness, holds) =
                replay_run(flow, &events_only(steps), Fault::Violation, invariant, limits)?;
            (!holds).then_some(witness)
        }))
    })
}

/// These searches leave most silent steps out, so the few that remain would only mislead.
fn events_only(mut steps: Vec<Step>) -> Vec<Step> {
    steps.retain(|step| matches!(step, Step::Event(_)));
    steps
}

/// The witness, if `steps` are a run of the flow, and whether `shown` holds at its last event.
pub(super) fn replay_run(
    flow: &Flow,
    steps: &[Step],
    fault: Fault,
    shown: &Invariant,
    limits: Limits,
) -> Option<(Witness, bool)> {
    let (word, (timeline, holds)) = (word_of(steps), Timeline::new(steps, shown));
    let is_run = Replay::new(flow, &word, limits).may_be_run();
    is_run.then_some((Witness { word, fault, is_shortest: true, timeline: Some(timeline) }, holds))
}

/// A flow beside the observer of an invariant. The observer's state is `None` once it is broken.
struct Observed<'a> {
    stepper: &'a mut Stepper,
    observer: Observer<'a>,
    valuations: Interner<Valuation>,
    successors: Map<(Id<Valuation>, Letter), Option<Id<Valuation>>>,
}

impl Automaton for Observed<'_> {
    type State = (Term, Option<Id<Valuation>>);

    fn edges(
        &mut self,
        &(term, valuation): &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        let Some(valuation) = valuation else { return Ok(()) };
        let mut edges = Vec::new();
        self.stepper.edges(&term, on, &mut edges)?;
        for (label, term) in edges {
            let next = match label {
                Label::Silent(_) => Some(valuation),
                Label::Event(letter) => {
                    *self.successors.entry((valuation, letter)).or_insert_with(|| {
                        let mut next = self.valuations[valuation].clone();
                        self.observer.step(&mut next, letter).then(|| self.valuations.intern(next))
                    })
                }
            };
            out.push((label, (term, next)));
        }
        self.stepper.outside_memory = 2 * self.valuations.memory() + 32 * self.successors.len();
        Ok(())
    }

    fn is_final(&mut self, (_, valuation): &Self::State) -> Result<bool, Limit> {
        Ok(valuation.is_none())
    }

    inherit_resources!(stepper);
}
