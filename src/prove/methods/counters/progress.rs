//! `deadlock-free` and `can-finish`, on counters. An approximation could hide that nothing can move,
//! so these take the flow as it is.

use super::follower::Follower;
use super::product::{Goal, Product};
use super::{LONGEST_WALKED, Run, each_strategy, explained, word_of};
use crate::arith::{Outcome, avoids_goal, can_always_reach_goal, stays_within};
use crate::automaton::{Automaton, Label, On};
use crate::base::Limit;
use crate::flow::{Effort, Flow, Stepper, Term, View};
use crate::prove::finding::{Attempt, Counterexample, Finding, step_in};
use crate::prove::question::Ending;

pub(in crate::prove) fn runs(flow: &Flow, ending: Ending, effort: &mut Effort) -> Attempt {
    if !flow.facts().has_counts() {
        return Ok(Finding::NoUse);
    }
    effort.with_terms(&[flow], View::Steps, |effort, stepper, terms| {
        let start = terms[0];
        if ending == Ending::Doomed {
            let mut product = Product::alone(stepper, start, Goal::Escape);
            let outcome = can_always_reach_goal(&mut product, Product::work_left);
            let Some(run) = explained(outcome, &product, effort)? else {
                effort
                    .reasons
                    .insert(0, "from every state it can finish, or get nearer to finishing".into());
                return Ok(Finding::Holds);
            };
            return Ok(confirmed(stepper, start, &run, ending)?.unwrap_or(Finding::NoUse));
        }
        // A choice stays open, so a state that is stuck is a deadlock only if all that the same steps
        // lead to are. The follower keeps track of those.
        let Some(run) = never_stuck(&mut Product::alone(stepper, start, Goal::None), effort)?
        else {
            return Ok(Finding::Holds);
        };
        if let Some(found) = confirmed(stepper, start, &run, ending)? {
            return Ok(found);
        }
        each_strategy(stepper, |stepper, strategy| {
            let follower = Follower::new(strategy, true);
            let mut product = Product::new(stepper, &[start, start], follower, Goal::None);
            match never_stuck(&mut product, effort)? {
                None => Ok(Some(Finding::Holds)),
                Some(run) if product.follower.has_dropped => {
                    confirmed(stepper, start, &run, ending)
                }
                Some(run) => Ok(Some(counterexample(stepper, &run))),
            }
        })
    })
}

fn never_stuck(product: &mut Product, effort: &mut Effort) -> Result<Option<Run>, Limit> {
    let outcome = stays_within(product, Product::signs_of_life);
    explained(outcome, product, effort)
}

/// The run as a counterexample, if every term that its steps lead to has ended badly.
fn confirmed(
    stepper: &mut Stepper,
    start: Term,
    run: &Run,
    ending: Ending,
) -> Result<Option<Finding>, Limit> {
    let Some(labels) = unfolded(run) else { return Ok(None) };
    let (mut terms, mut edges) = (vec![start], Vec::new());
    for label in labels {
        for term in terms.drain(..) {
            stepper.edges(&term, label.letter().map_or(On::Silent, On::Event), &mut edges)?;
        }
        terms.extend(edges.drain(..).filter(|edge| edge.0 == label).map(|edge| edge.1));
        terms.sort_unstable();
        terms.dedup();
    }
    for term in terms {
        let is_sound = match ending {
            Ending::Stuck => stepper.is_final(&term)? || stepper.can_move(term)?,
            Ending::Doomed => {
                matches!(
                    avoids_goal(&mut Product::alone(stepper, term, Goal::Escape))?,
                    Outcome::Run(_)
                )
            }
        };
        if is_sound {
            return Ok(None);
        }
    }
    Ok(Some(counterexample(stepper, run)))
}

fn unfolded(run: &Run) -> Option<impl Iterator<Item = Label>> {
    let lengths = run.iter().map(|(labels, times)| times.saturating_mul(labels.len() as u64));
    let labels = run.iter().flat_map(|(labels, times)| (0..*times).flat_map(move |_| labels));
    (lengths.fold(0, u64::saturating_add) <= LONGEST_WALKED).then(|| labels.copied())
}

fn counterexample(stepper: &Stepper, run: &Run) -> Finding {
    let steps = unfolded(run).map(|labels| labels.map(step_in(stepper)).collect());
    Finding::Fails(Counterexample { word: word_of(stepper, run), steps, is_shortest: false })
}
