//! From what a method found to a decision. No witness gets past here until the matcher agrees.

use super::decision::{Decision, Fault, Verdict, Witness};
use super::effort::{Counterexample, Finding};
use super::portfolio::Conclusion;
use super::timeline::Timeline;
use crate::base::{Limit, Limits, Word, counted};
use crate::flow::Flow;
use crate::matching::{Matcher, Standing};

impl Conclusion {
    /// `confirm` says what a counterexample shows, or refuses it.
    pub fn judge(
        self,
        confirm: impl FnOnce(&Counterexample) -> Option<(Fault, Option<Timeline>)>,
    ) -> Decision {
        let decision = match self.finding {
            Ok(Finding::Holds) => Decision::bare(Verdict::Holds),
            Ok(Finding::NoUse) => Decision::bare(Verdict::Unknown(Limit::Unbounded)),
            Ok(Finding::Fails(found)) => match confirm(&found) {
                None => Decision::bare(Verdict::Unknown(Limit::Replay)),
                Some((fault, timeline)) => {
                    let witness = Witness {
                        word: found.word,
                        fault,
                        is_shortest: found.is_shortest,
                        timeline,
                    };
                    Decision { witness: Some(witness), ..Decision::bare(Verdict::Fails) }
                }
            },
            Err(limit) => Decision {
                note: self.cleared.map(|events| {
                    format!("there is no counterexample of up to {}", counted(events, "event"))
                }),
                ..Decision::bare(Verdict::Unknown(limit))
            },
        };
        let methods =
            if matches!(decision.verdict, Verdict::Unknown(_)) { Vec::new() } else { self.methods };
        Decision { methods, explored: self.explored, ..decision }
    }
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

    pub fn is_run(&self) -> Option<bool> {
        match self.0 {
            Standing::Unknown(_) | Standing::Incomplete { is_exact: false } => None,
            standing => Some(standing != Standing::Rejected),
        }
    }
}
