//! Proofs for any number of copies and rounds: the question becomes a counter system for `arith`.
//!
//! The side that must have a word is taken from above, and the side that must lack it from below.
//! So a proof always stands, and a run to the goal is a counterexample only once it is confirmed.

mod follower;
mod product;
mod progress;
mod reasons;

pub(in crate::prove) use self::progress::runs;

use self::follower::{Follower, Strategy};
use self::product::{Goal, Product};
use crate::arith::{Outcome, avoids_goal};
use crate::automaton::Label;
use crate::base::{Limit, Word};
use crate::flow::{Effort, Flow, Side, Stepper};
use crate::logic::{Invariant, Observer};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::question::Question;
use crate::prove::replay::Replay;

const STRATEGIES: [Strategy; 7] = [
    Strategy::Choose { prefers_new: false, prefers_late: false },
    Strategy::Cap(1),
    Strategy::Choose { prefers_new: true, prefers_late: false },
    Strategy::Choose { prefers_new: false, prefers_late: true },
    Strategy::Choose { prefers_new: true, prefers_late: true },
    Strategy::Cap(3),
    Strategy::Cap(8),
];

/// Steps, and how many times they are taken.
type Run = Vec<(Vec<Label>, u64)>;

pub(in crate::prove) fn words(question: &Question, effort: &mut Effort) -> Attempt {
    if !question.left.facts().has_counts() && !question.right.facts().has_counts() {
        return Ok(Finding::NoUse);
    }
    let (left, right) = question.as_inclusion();
    effort.with_stepper(&[&left, &right], &[], |effort, stepper| {
        let (leader, is_left_exact) = stepper.lower_approximately(&left, Side::Above)?;
        let (follower, is_right_exact) = stepper.lower_approximately(&right, Side::Below)?;
        let starts = [leader, follower];
        each_strategy(stepper, |stepper, strategy| {
            let mut product =
                Product::new(stepper, &starts, Follower::new(strategy, false), Goal::Escape);
            let Some(run) = prove(&mut product, effort)? else { return Ok(Some(Finding::Holds)) };
            let (has_dropped, word) = (product.follower.has_dropped, word_of(stepper, &run));
            let is_word_of = |flow| Replay::new(flow, &word, effort.limits).is_word();
            if !is_left_exact && is_word_of(&left) != Some(true) {
                return Ok(Some(Finding::NoUse).filter(|_| !has_dropped));
            }
            Ok(match (is_right_exact && !has_dropped) || is_word_of(&right) == Some(false) {
                true => Some(Finding::of_word(word)),
                false => Some(Finding::NoUse).filter(|_| !has_dropped && is_right_exact),
            })
        })
    })
}

/// For an invariant that compares counts.
pub(in crate::prove) fn observed(
    flow: &Flow,
    invariant: &Invariant,
    effort: &mut Effort,
) -> Attempt {
    effort.with_stepper(&[flow], &invariant.event_sets(), |effort, stepper| {
        let (leader, is_exact) = stepper.lower_approximately(&flow.clone().runs(), Side::Above)?;
        let observer = Observer::new(invariant, &stepper.alphabet);
        let follower = Follower::new(STRATEGIES[0], false);
        let mut product = Product::new(stepper, &[leader], follower, Goal::Violation(&observer));
        let Some(run) = prove(&mut product, effort)? else { return Ok(Finding::Holds) };
        let word = word_of(stepper, &run);
        let is_run = is_exact || Replay::new(flow, &word, effort.limits).is_run() == Some(true);
        Ok(if is_run { Finding::of_word(word) } else { Finding::NoUse })
    })
}

/// The first finding that a strategy gives. Each gets half of the work that is left.
fn each_strategy(
    stepper: &mut Stepper,
    mut attempt: impl FnMut(&mut Stepper, Strategy) -> Result<Option<Finding>, Limit>,
) -> Attempt {
    let mut otherwise = Ok(Finding::NoUse);
    for strategy in STRATEGIES {
        let horizon = stepper.budget.narrow(stepper.budget.left() / 2);
        let found = attempt(stepper, strategy);
        stepper.budget.restore(horizon);
        match found {
            Ok(Some(found)) => return Ok(found),
            Ok(None) | Err(Limit::Overflow) => {}
            Err(Limit::Unbounded) => otherwise = Err(Limit::Unbounded),
            Err(limit) => return Err(limit),
        }
    }
    otherwise
}

/// A run to the goal; `None` if there is none, and `effort` then has the reasons.
fn prove(product: &mut Product, effort: &mut Effort) -> Result<Option<Run>, Limit> {
    let outcome = avoids_goal(product);
    explained(outcome, product, effort)
}

fn explained(
    outcome: Result<Outcome, Limit>,
    product: &Product,
    effort: &mut Effort,
) -> Result<Option<Run>, Limit> {
    effort.explored += product.len();
    match outcome? {
        Outcome::Run(run) => product.labels(&run).map(Some),
        Outcome::Proved(invariant) => {
            effort.reasons.extend(reasons::reasons(product, &invariant)?);
            Ok(None)
        }
    }
}

fn word_of(stepper: &Stepper, run: &Run) -> Word {
    let mut word = Word::default();
    for (labels, times) in run {
        let letters = labels.iter().filter_map(|label| label.letter());
        word.push(
            &letters.map(|letter| stepper.alphabet.example(letter)).collect::<Vec<_>>(),
            *times,
        );
    }
    word
}
