//! What an attempt at a question can come back with.

use super::timeline::word_of;
use crate::automaton::{Automaton, Label, Outcome, Pruning, Search};
use crate::base::{Limit, Word};
use crate::flow::{Effort, Step, Stepper};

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

impl Effort {
    /// The path with the fewest events to a final state, if there is one.
    pub(super) fn search<A: Automaton>(
        &mut self,
        automaton: A,
        pruning: impl Pruning<A>,
        starts: Vec<A::State>,
    ) -> Result<Option<Path>, Limit> {
        let mut search = Search::new(automaton, pruning, starts);
        let outcome = search.run();
        self.path_of(outcome, search.visited())
    }

    pub(super) fn path_of(
        &mut self,
        outcome: Outcome,
        visited: usize,
    ) -> Result<Option<Path>, Limit> {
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
