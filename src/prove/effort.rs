//! What one attempt at a claim may spend, and what it can come back with.

use super::timeline::{Step, word_of};
use crate::automaton::{Automaton, Label, Outcome, Pruning, Search};
use crate::base::{Budget, EventSet, Limit, Limits, Progress, Word};
use crate::flow::{Flow, Stepper, Term, View, alphabet_of};

pub(super) enum Finding {
    Holds,
    Fails(Counterexample),
    /// The method does not apply, and more effort would not change that.
    NoUse,
}

pub(super) struct Counterexample {
    pub word: Word,
    /// With its silent steps, where the method knows them.
    pub steps: Option<Vec<Step>>,
    pub is_shortest: bool,
}

/// [`Limit::Unbounded`] means that the effort ran out.
pub(super) type Attempt = Result<Finding, Limit>;

impl Finding {
    pub fn of_word(word: Word) -> Self {
        Self::Fails(Counterexample { word, steps: None, is_shortest: false })
    }

    /// For the whole question, where this was found of a part of it.
    pub fn perhaps_not_shortest(self) -> Self {
        match self {
            Self::Fails(found) => Self::Fails(Counterexample { is_shortest: false, ..found }),
            other => other,
        }
    }
}

pub(super) struct Effort {
    limits: Limits,
    pub progress: Progress,
    /// The work that is left, in the units of [`Budget::spend`].
    pub left: u64,
    pub explored: usize,
    /// No counterexample has this many events or fewer, by the last search that stopped short.
    pub cleared: Option<u64>,
}

impl Effort {
    pub fn new(limits: Limits, progress: Progress, work: u64) -> Self {
        Self { limits, progress, left: work, explored: 0, cleared: None }
    }

    /// A budget for all the work that is left. Hand it back to [`Self::settle`].
    pub fn budget(&self) -> Budget {
        let mut budget = Budget::new(self.limits);
        budget.set_horizon(Some(self.left));
        budget.progress = Some(self.progress.clone());
        budget
    }

    pub fn settle(&mut self, budget: &Budget) {
        self.left = self.left.saturating_sub(budget.work());
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Limit> {
        self.left = self.left.checked_sub(work as u64).ok_or(Limit::Unbounded)?;
        Ok(())
    }

    /// Runs `attempt` on at most `work`. Running out of that is `None`.
    pub fn at_most<T>(
        &mut self,
        work: u64,
        attempt: impl FnOnce(&mut Self) -> Result<T, Limit>,
    ) -> Result<Option<T>, Limit> {
        let reserve = self.left.saturating_sub(work);
        self.left -= reserve;
        let result = attempt(self);
        self.left += reserve;
        match result {
            Err(Limit::Unbounded) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Runs `body` on a store whose letters serve `flows` and the sets in `also`.
    pub fn with_stepper<T>(
        &mut self,
        flows: &[&Flow],
        also: &[EventSet],
        body: impl FnOnce(&mut Self, &mut Stepper) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        let mut stepper = Stepper::new(alphabet_of(flows, also), self.limits);
        self.spend(20 + stepper.alphabet.len())?;
        stepper.budget = self.budget();
        let result = stepper.budget.look_at_clock().and_then(|()| body(self, &mut stepper));
        self.settle(&stepper.budget);
        result
    }

    /// The same, with each flow lowered.
    pub fn with_terms<T>(
        &mut self,
        flows: &[&Flow],
        view: View,
        body: impl FnOnce(&mut Self, &mut Stepper, Vec<Term>) -> Result<T, Limit>,
    ) -> Result<T, Limit> {
        self.with_stepper(flows, &[], |effort, stepper| {
            let terms = stepper.lower(flows, view)?;
            body(effort, stepper, terms)
        })
    }

    /// The path with the fewest events to a final state, if there is one.
    pub fn search<A: Automaton>(
        &mut self,
        automaton: A,
        pruning: impl Pruning<A>,
        starts: Vec<A::State>,
    ) -> Result<Option<Path>, Limit> {
        let mut search = Search::new(automaton, pruning, starts);
        let outcome = search.run();
        self.path_of(outcome, search.visited())
    }

    pub fn path_of(&mut self, outcome: Outcome, visited: usize) -> Result<Option<Path>, Limit> {
        self.explored += visited;
        match outcome {
            Outcome::Found { path, is_shortest } => Ok(Some(Path { labels: path, is_shortest })),
            Outcome::Exhausted => Ok(None),
            Outcome::Stopped { limit, cleared } => {
                self.cleared = cleared;
                Err(limit)
            }
        }
    }
}

pub(super) struct Path {
    pub labels: Vec<Label>,
    pub is_shortest: bool,
}

/// What a search that ended means, given what each label stands for.
pub(super) fn finding(path: Option<Path>, step: impl Fn(Label) -> Step) -> Finding {
    path.map_or(Finding::Holds, |Path { labels, is_shortest }| {
        let steps: Vec<Step> = labels.into_iter().map(step).collect();
        Finding::Fails(Counterexample { word: word_of(&steps), steps: Some(steps), is_shortest })
    })
}

pub(super) fn step_in(stepper: &Stepper) -> impl Fn(Label) -> Step {
    |label| match label {
        Label::Event(letter) => Step::Event(stepper.alphabet.example(letter)),
        Label::Silent(_) => Step::Silent(stepper.describe(label)),
    }
}
