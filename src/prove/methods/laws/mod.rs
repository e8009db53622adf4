//! Proofs from the shape of the two sides.
//!
//! Nearly every operator keeps inclusion: if each operand on the left is within its partner on the
//! right, so is the whole. `rules` has those laws, and `splits` finds the partners. A pair that no
//! law settles is a smaller question for the other methods. A law that does not apply refutes nothing.

mod progress;
mod rules;
mod splits;

pub(in crate::prove) use self::progress::runs;

use super::search;
use crate::base::{Limit, Map, descend};
use crate::flow::{Effort, Flow, Kind, Normaliser, Openness};
use crate::prove::finding::{Attempt, Finding};
use crate::prove::question::{Question, Relation};

/// One pair of operands gets at most this share of the effort that is left.
const SHARES: u64 = 20;
/// The search that weeds out a false pair, before any law is tried on it.
const PEEK: u64 = 1500;

/// No more of a proof than this is put in words.
const MOST_STEPS: usize = 40;

type Settle = fn(&Question, &mut Effort) -> Attempt;

/// `settle` answers the smaller questions.
pub(in crate::prove) fn words(question: &Question, effort: &mut Effort, settle: Settle) -> Attempt {
    if question.relation != Relation::Within {
        return Ok(Finding::NoUse);
    }
    let mut forms = Normaliser::new([&question.left, &question.right]);
    let (left, right) = (forms.normal(&question.left), forms.normal(&question.right));
    let mut laws = Laws {
        effort,
        settle,
        forms,
        known: Map::default(),
        steps: Vec::new(),
        was_cut_short: false,
        is_in_induction: false,
    };
    if !laws.by_shape(&left, &right, Sense::WORDS)? {
        return if laws.was_cut_short { Err(Limit::Unbounded) } else { Ok(Finding::NoUse) };
    }
    if question.has_counts() {
        let first = laws.effort.reasons.len();
        let rests_on = if laws.steps.is_empty() { "" } else { ", given that" };
        laws.effort.reasons.push(format!("by the laws of its operators{rests_on}"));
        laws.effort.reasons.append(&mut laws.steps);
        question.head(&mut laws.effort.reasons, first);
    }
    Ok(Finding::Holds)
}

/// What it takes for one flow to be within another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sense {
    /// The runs must be included as well as the words.
    with_runs: bool,
    /// Nothing beside them uses their locks and semaphores. If something may, the left side's steps
    /// on those must ask as much as the right side's, and give no more.
    is_alone: bool,
}

impl Sense {
    const WORDS: Self = Self { with_runs: false, is_alone: true };
    const RUNS: Self = Self { with_runs: true, is_alone: true };

    fn among_others(self) -> Self {
        Self { is_alone: false, ..self }
    }
}

struct Laws<'a> {
    effort: &'a mut Effort,
    settle: Settle,
    forms: Normaliser,
    /// For a pair that is proved, the steps of its proof.
    known: Map<(usize, usize, Sense), Option<Vec<String>>>,
    /// The smaller questions that the proof in hand rests on.
    steps: Vec<String>,
    was_cut_short: bool,
    /// An induction makes a larger left side, so there is only one at a time.
    is_in_induction: bool,
}

impl Laws<'_> {
    /// True only if `left` is within `right`. Both are in normal form.
    fn within(&mut self, left: &Flow, right: &Flow, mut sense: Sense) -> Result<bool, Limit> {
        let (own, other) = (self.forms.traits(left), self.forms.traits(right));
        if left.identity() == right.identity()
            || (matches!(left.kind(), Kind::Empty) && other.is_nullable)
        {
            return Ok(true);
        }
        sense.with_runs &= left.facts().may_get_stuck;
        // Others can only hold up a lock, so a left side with locks has most words alone.
        sense.is_alone |= own.openness <= Openness::Locks && other.openness == Openness::Closed;
        let key = (left.identity(), right.identity(), sense);
        if !self.known.contains_key(&key) {
            self.effort.spend(4)?;
            // A pair that comes up again in its own proof is not proved there.
            self.known.insert(key, None);
            let outer = std::mem::take(&mut self.steps);
            let is_within = descend(|| self.decide(left, right, sense))?;
            let steps = std::mem::replace(&mut self.steps, outer);
            self.known.insert(key, is_within.then_some(steps));
        }
        let Some(steps) = &self.known[&key] else { return Ok(false) };
        let fresh = steps.iter().filter(|step| !self.steps.contains(step));
        self.steps.extend(
            fresh.take(MOST_STEPS.saturating_sub(self.steps.len())).cloned().collect::<Vec<_>>(),
        );
        Ok(true)
    }

    fn decide(&mut self, left: &Flow, right: &Flow, sense: Sense) -> Result<bool, Limit> {
        let question = |left, right| Question { left, right, relation: Relation::Within };
        let mut questions = vec![question(left.clone(), right.clone())];
        questions
            .extend(sense.with_runs.then(|| question(left.clone().runs(), right.clone().runs())));
        match self.effort.at_most(PEEK, |effort| search::words(&questions, effort))? {
            Some(Finding::Fails(_)) => return Ok(false),
            Some(Finding::Holds) if sense.is_alone => {
                if questions[0].has_counts() {
                    questions[0].head(&mut self.steps, 0);
                }
                return Ok(true);
            }
            _ => {}
        }
        if self.by_shape(left, right, sense)? {
            return Ok(true);
        }
        self.steps.clear();
        Ok(sense.is_alone && self.are_settled(&questions)?)
    }

    fn are_settled(&mut self, questions: &[Question]) -> Result<bool, Limit> {
        for question in questions {
            let (work, settle) = (self.effort.left / SHARES, self.settle);
            let earlier = self.effort.reasons.len();
            let found = self.effort.at_most(work, |effort| settle(question, effort))?;
            self.steps.extend(self.effort.reasons.drain(earlier..));
            self.was_cut_short |= found.is_none();
            if !matches!(found, Some(Finding::Holds)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn all_within<'f>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'f Flow, &'f Flow)>,
        sense: Sense,
    ) -> Result<bool, Limit> {
        let proved = self.steps.len();
        for (left, right) in pairs {
            if !self.within(left, right, sense)? {
                self.steps.truncate(proved);
                return Ok(false);
            }
        }
        Ok(true)
    }
}
