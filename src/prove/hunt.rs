//! What the searches for all claims have in common: setting one up, and judging what it finds.

use super::decision::{Decision, Verdict, Witness};
use super::timeline::Step;
use crate::automaton::{Automaton, Label, Outcome, Pruning, Search};
use crate::base::{EventSet, Limit, Limits, Word, counted};
use crate::flow::{Flow, Stepper, Term, View, alphabet_of};
use crate::matching::{Matcher, Standing};

/// The work after which a search among infinitely many states gives up: about a second.
pub(super) const HORIZON: u64 = 8_000_000;

pub(super) struct Hunt {
    pub stepper: Stepper,
    /// One for each flow.
    pub terms: Vec<Term>,
}

impl Hunt {
    /// Lowers `flows` into one store, whose letters also tell apart the sets in `also`.
    pub fn new(
        flows: &[&Flow],
        also: &[EventSet],
        view: View,
        limits: Limits,
    ) -> Result<Self, Limit> {
        let mut stepper = Stepper::new(alphabet_of(flows, also), limits);
        let terms = stepper.lower(flows, view)?;
        stepper.budget.set_horizon(stepper.traits.has_closure.then_some(HORIZON));
        Ok(Self { stepper, terms })
    }

    /// Allows only a few milliseconds of work, for a question that merely adds a note.
    pub fn glance(&mut self) {
        self.stepper.budget.set_horizon(Some(HORIZON / 200));
    }

    /// `replay` makes a witness of the steps that were found, or refuses them.
    pub fn judge(
        &self,
        (outcome, explored): (Outcome, usize),
        replay: impl FnOnce(Vec<Step>) -> Option<Witness>,
    ) -> Decision {
        let decision = match outcome {
            Outcome::Exhausted => Decision::bare(Verdict::Holds),
            Outcome::Stopped { limit, cleared } => Decision {
                note: cleared.map(|events| {
                    format!("there is no counterexample of up to {}", counted(events, "event"))
                }),
                ..Decision::bare(Verdict::Unknown(limit))
            },
            Outcome::Found { path, is_shortest } => {
                let steps = path.into_iter().map(|label| match label {
                    Label::Event(letter) => Step::Event(self.stepper.alphabet.example(letter)),
                    Label::Silent(_) => Step::Silent(self.stepper.describe(label)),
                });
                match replay(steps.collect()) {
                    None => Decision::bare(Verdict::Unknown(Limit::Replay)),
                    Some(witness) => Decision {
                        witness: Some(Witness { is_shortest, ..witness }),
                        ..Decision::bare(Verdict::Fails)
                    },
                }
            }
        };
        Decision { explored, ..decision }
    }
}

pub(super) fn search<A: Automaton>(
    automaton: A,
    pruning: impl Pruning<A>,
    starts: Vec<A::State>,
) -> (Outcome, usize) {
    let mut search = Search::new(automaton, pruning);
    (search.run(starts), search.visited())
}

pub(super) fn or_unknown(decide: impl FnOnce() -> Result<Decision, Limit>) -> Decision {
    decide().unwrap_or_else(|limit| Decision::bare(Verdict::Unknown(limit)))
}

/// What the matcher says of a witness. Where it cannot tell, the path that was found stands.
pub(super) struct Replay(Standing);

impl Replay {
    pub fn new(flow: &Flow, word: &Word, limits: Limits) -> Self {
        let mut matcher = Matcher::new(flow, limits);
        matcher.feed_word(word);
        Self(matcher.standing())
    }

    /// Whether the witness is a word, if the matcher can tell.
    pub fn is_word(&self) -> Option<bool> {
        (!matches!(self.0, Standing::Unknown(_))).then_some(self.0 == Standing::Accepted)
    }

    pub fn may_be_run(&self) -> bool {
        self.0 != Standing::Rejected
    }
}
