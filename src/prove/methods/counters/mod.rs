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

const FEW_UNROLLED: u64 = 16;
const MOST_UNROLLED: u64 = 190;

/// A longer run is not taken step by step.
const LONGEST_WALKED: u64 = 100_000;

/// Steps, and how many times they are taken.
type Run = Vec<(Vec<Label>, u64)>;

pub(in crate::prove) fn words(question: &Question, effort: &mut Effort) -> Attempt {
    if !question.has_counts() {
        return Ok(Finding::NoUse);
    }
    unrolling(&question.left, |most_unrolled| inclusion(question, most_unrolled, effort))
}

/// Tries with the large counts inside copies loosened, and then with as many unrolled as can be.
fn unrolling(flow: &Flow, mut attempt: impl FnMut(u64) -> Attempt) -> Attempt {
    match attempt(FEW_UNROLLED)? {
        Finding::NoUse if flow.facts().has_large_count => attempt(MOST_UNROLLED),
        found => Ok(found),
    }
}

fn inclusion(question: &Question, most_unrolled: u64, effort: &mut Effort) -> Attempt {
    let (left, right) = question.as_inclusion();
    effort.with_stepper(&[&left, &right], &[], |effort, stepper| {
        let (leader, is_left_exact) =
            stepper.lower_approximately(&left, Side::Above, most_unrolled)?;
        let (follower, is_right_exact) =
            stepper.lower_approximately(&right, Side::Below, most_unrolled)?;
        let starts = [leader, follower];
        each_strategy(stepper, |stepper, strategy| {
            let mut product =
                Product::new(stepper, &starts, Follower::new(strategy, false), Goal::Escape);
            let earlier = effort.reasons.len();
            let Some(run) = prove(&mut product, effort)? else {
                question.head(&mut effort.reasons, earlier);
                return Ok(Some(Finding::Holds));
            };
            let (has_dropped, word) = (product.follower.has_dropped, word_of(stepper, &run));
            if !is_left_exact && Replay::new(&left, &word, effort.limits).is_word() != Some(true) {
                return Ok(Some(Finding::NoUse).filter(|_| !has_dropped));
            }
            let is_exact = is_right_exact && !has_dropped;
            Ok((is_exact || lacks(&right, &word, effort)?).then(|| Finding::of_word(word)))
        })
    })
}

/// Whether `word` is sure not to be a word of `flow`. The matcher cannot tell where silent steps
/// start copies without end, but an invariant may.
pub(in crate::prove) fn lacks(
    flow: &Flow,
    word: &Word,
    effort: &mut Effort,
) -> Result<bool, Limit> {
    if let Some(is_word) = Replay::new(flow, word, effort.limits).is_word() {
        return Ok(!is_word);
    }
    let blocks =
        word.blocks().map(|(events, times)| Flow::word(events.to_vec()).repeat(times..=times));
    let both = flow.clone() & Flow::sequence(blocks);
    effort.with_stepper(&[&both], &[], |_, stepper| {
        let (start, _) = stepper.lower_approximately(&both, Side::Above, FEW_UNROLLED)?;
        Ok(matches!(
            avoids_goal(&mut Product::alone(stepper, start, Goal::Escape))?,
            Outcome::Proved(_)
        ))
    })
}

/// For an invariant that compares counts.
pub(in crate::prove) fn observed(
    flow: &Flow,
    invariant: &Invariant,
    effort: &mut Effort,
) -> Attempt {
    unrolling(flow, |most_unrolled| violation(flow, invariant, most_unrolled, effort))
}

fn violation(
    flow: &Flow,
    invariant: &Invariant,
    most_unrolled: u64,
    effort: &mut Effort,
) -> Attempt {
    effort.with_stepper(&[flow], &invariant.event_sets(), |effort, stepper| {
        let (leader, is_exact) =
            stepper.lower_approximately(&flow.clone().runs(), Side::Above, most_unrolled)?;
        let observer = Observer::new(invariant, &stepper.alphabet);
        let mut product = Product::alone(stepper, leader, Goal::Violation(&observer));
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
    effort.explored += product.locations().len();
    match outcome? {
        Outcome::Run(run) => product.labels(&run).map(Some),
        Outcome::Proved(proof) => {
            effort.reasons.extend(reasons::reasons(product, &proof)?);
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
    // Collecting folds the repeats among the steps that were taken one by one.
    if word.len() <= LONGEST_WALKED { word.events().cloned().collect() } else { word }
}
