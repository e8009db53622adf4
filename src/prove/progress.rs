//! `deadlock-free` and `can-finish`.
//!
//! A choice is made only by a step, so both look at the subset of states that a sequence of steps
//! could have led to. It is bad only if every state in it is.

use super::decision::{Decision, Fault};
use super::hunt::{Hunt, or_unknown, search};
use super::safety::replay_run;
use crate::automaton::{
    Automaton, Edges, On, Outcome, Subset, Subsets, Unseen, Watching, inherit_resources,
};
use crate::base::{Limit, Limits};
use crate::flow::{Flow, Stepper, Term, View};
use crate::logic::Invariant;

type IsBad = fn(&mut Stepper, Term) -> Result<bool, Limit>;

fn is_stuck(stepper: &mut Stepper, term: Term) -> Result<bool, Limit> {
    let mut edges = Vec::new();
    stepper.edges(&term, On::Any, &mut edges)?;
    Ok(edges.is_empty() && !stepper.is_final(&term)?)
}

fn is_doomed(stepper: &mut Stepper, term: Term) -> Result<bool, Limit> {
    Ok(!stepper.has_word(term)?)
}

pub(super) fn deadlock_free(flow: &Flow, shown: &Invariant, limits: Limits) -> Decision {
    decide(flow, is_stuck, Fault::Deadlock, shown, limits)
}

pub(super) fn can_finish(flow: &Flow, shown: &Invariant, limits: Limits) -> Decision {
    decide(flow, is_doomed, Fault::CannotFinish, shown, limits)
}

/// A glance, which answers no if it cannot tell.
pub(super) fn is_seen_to_get_stuck(flow: &Flow, limits: Limits) -> bool {
    let glance = || {
        let mut hunt = Hunt::new(&[flow], &[], View::Steps, limits)?;
        hunt.glance();
        find(&mut hunt, is_doomed)
    };
    flow.facts().may_get_stuck && matches!(glance(), Ok((Outcome::Found { .. }, _)))
}

fn decide(flow: &Flow, is_bad: IsBad, fault: Fault, shown: &Invariant, limits: Limits) -> Decision {
    if !flow.facts().may_get_stuck {
        return Decision::bare(super::Verdict::Holds);
    }
    or_unknown(|| {
        let mut hunt = Hunt::new(&[flow], &[], View::Steps, limits)?;
        let found = find(&mut hunt, is_bad)?;
        Ok(hunt.judge(found, |steps| Some(replay_run(flow, &steps, fault, shown, limits)?.0)))
    })
}

fn find(hunt: &mut Hunt, is_bad: IsBad) -> Result<(Outcome, usize), Limit> {
    let mut subsets = Subsets::new(&mut hunt.stepper, Watching::Steps);
    let start = subsets.subset(hunt.terms.clone())?;
    Ok(search(AllBad { subsets, is_bad }, Unseen::default(), vec![start]))
}

struct AllBad<'a> {
    subsets: Subsets<&'a mut Stepper>,
    is_bad: IsBad,
}

impl Automaton for AllBad<'_> {
    type State = Subset<Term>;

    fn edges(
        &mut self,
        from: &Self::State,
        on: On,
        out: &mut Edges<Self::State>,
    ) -> Result<(), Limit> {
        self.subsets.edges(from, on, out)
    }

    fn is_final(&mut self, subset: &Self::State) -> Result<bool, Limit> {
        for term in self.subsets.members(*subset).to_vec() {
            if !(self.is_bad)(self.subsets.inner, term)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    inherit_resources!(subsets);
}
